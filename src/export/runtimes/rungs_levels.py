"""Plays the levels of levels.json as rungs played them. Written by `rungs export`.

    levels, adaptive = load(Path("levels.json").read_text(encoding="utf-8"))
    state = adaptive.start()
    turn = Turn(seed, seat, ply, legal_moves, winning_move)
    move = choose_move(levels[state["level"]], turn, my_bot)
    state = adaptive.update(state, state["level"], score)

It needs Python 3.9 and no package. Its licence is MIT or Apache 2.0, as you choose.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

FORMAT = 1


class Finish(TypedDict):
    nodes: int
    lead: int
    after: int


class Level(TypedDict):
    """An entry of `levels`. A key that the rung does not set is None."""

    name: str
    nodes: int | None
    depth: int | None
    options: dict[str, Any]
    move_scores: bool
    move_priors: bool
    random_moves: float
    temperature: float | None
    max_loss: float | None
    prior_weight: float | None
    opening_temperature: float | None
    finish: Finish | None


class Turn(NamedTuple):
    """What the rules say of the move that is to be chosen."""

    seed: int  # One for the whole game, from 0 to 2**53.
    seat: int  # 0 or 1.
    ply: int  # How many moves the game has had.
    legal_moves: Sequence[str]  # In the referee's order.
    # The first of them that wins at once. None if the game hides anything.
    winning_move: str | None


# Your bot takes a JSON bot's request, less the position, and gives that bot's reply.
Bot = Callable[[dict[str, Any]], dict[str, Any]]


def load(text: str) -> tuple[list[Level], Adaptive]:
    """Reads levels.json. The levels come weakest first."""
    data = json.loads(text)
    if data["format"] != FORMAT:
        raise ValueError("levels.json is of another format: export both files again")
    return data["levels"], Adaptive(**data["adaptive"])


def choose_move(level: Level, turn: Turn, bot: Bot) -> str:
    """The level's move. The bot is asked once, twice or not at all."""
    seat_seed = (_derive(turn.seed, _SEAT, turn.seat) << 1 | turn.seat) % 2**48
    seed = _derive(seat_seed, _MOVE, turn.ply)
    softmax = _softmax_at(level, turn.ply)
    if softmax and turn.winning_move is not None:
        return turn.winning_move

    draw = _chacha(_derive(seat_seed, _RANDOM_MOVE, turn.ply)) >> 11
    random_move = None
    if draw < int(level["random_moves"] * 2**53):
        random_move = turn.legal_moves[_chacha(seed) * len(turn.legal_moves) >> 64]

    # The longer a game drags on, the likelier a level that is winning is to end it.
    finish = level["finish"]
    if finish:
        chance = (turn.ply - finish["after"]) / (2 * finish["after"])
        if _uniform(_derive(seed, _FINISH, 0)) >= chance:
            finish = None
    if random_move is not None and not finish:
        return random_move

    request = {
        "nodes": level["nodes"],
        "depth": level["depth"],
        "seed": seed % 2**31,
        "options": level["options"],
        "move_scores": level["move_scores"],
        "move_priors": level["move_priors"],
    }
    reply = _ask(bot, request, turn)
    if softmax:
        move, score = _pick(reply, softmax, seed, turn)
    else:
        move, score = _scored_moves(reply)[0]
    if not finish or score is None or score < finish["lead"]:
        return move if random_move is None else random_move

    own_nodes = level["nodes"] or reply.get("nodes") or 0
    if own_nodes >= finish["nodes"] and not softmax:
        return move
    larger = {**request, "nodes": max(own_nodes, finish["nodes"]), "depth": None}
    return str(_ask(bot, larger, turn)["move"])


def _ask(bot: Bot, request: dict[str, Any], turn: Turn) -> dict[str, Any]:
    reply = bot(request)
    if reply["move"] not in turn.legal_moves:
        raise ValueError(f"the bot's move {reply['move']!r} is not legal")
    return reply


class _Softmax(NamedTuple):
    temperature: float
    max_loss: float
    prior_weight: float


def _softmax_at(level: Level, ply: int) -> _Softmax | None:
    """None if the level plays its bot's own move. The first 8 plies may be warmer."""
    temperature = level["temperature"] or 0.0
    max_loss = level["max_loss"]
    opening_temperature = level["opening_temperature"] or 0.0
    if ply < 8 and opening_temperature > temperature:
        if max_loss is not None or temperature == 0:
            max_loss = max(max_loss or 0.0, 3 * opening_temperature)
        temperature = opening_temperature
    elif level["temperature"] is None and max_loss is None:
        return None
    prior_weight = (level["prior_weight"] or 0.0) if temperature > 0 else 0.0
    if max_loss is None:
        max_loss = math.inf
    return _Softmax(temperature, max_loss, prior_weight)


def _scored_moves(reply: dict[str, Any]) -> list[tuple[str, int | None]]:
    """The bot's own move, then its others from the best down, capped at its score."""
    scores = reply.get("move_scores") or {}
    # rungs puts -0.0 after 0.0, and equal scores in the order of their moves.
    ranked = sorted(
        scores, key=lambda move: (-scores[move], -math.copysign(1, scores[move]), move)
    )
    own_move = reply["move"]
    own_score = scores.get(own_move, max(scores.values(), default=reply.get("score")))
    if own_score is None:
        return [(own_move, None)]
    others = [move for move in ranked if move != own_move]
    return [(own_move, _whole(own_score))] + [
        (move, _whole(min(scores[move], own_score))) for move in others
    ]


def _pick(
    reply: dict[str, Any], softmax: _Softmax, seed: int, turn: Turn
) -> tuple[str, int | None]:
    """Adds Gumbel noise and the prior to each score, and takes the highest sum."""
    candidates = _scored_moves(reply)
    if softmax.max_loss == math.inf:
        scored = {move for move, _ in candidates}
        candidates += [(move, None) for move in turn.legal_moves if move not in scored]
    priors = reply.get("move_priors")
    if softmax.prior_weight > 0 and priors is None:
        raise ValueError("the bot gives no move_priors, which this level needs")

    def points(index: int) -> int:
        score = candidates[index][1]
        if score is None:
            return 0 if index == 0 else _UNSCORED
        return max(-_WIN, min(_WIN, score))

    def rank(index: int) -> tuple[float, int]:
        noise = -math.log(-math.log(_uniform(_derive(seed, _NOISE, index))))
        total = points(index) + softmax.temperature * noise
        if softmax.prior_weight > 0 and priors is not None:
            prior = priors.get(candidates[index][0], 0)
            log_prior = math.log(prior) if prior > 0 else -math.inf
            total += softmax.temperature * softmax.prior_weight * log_prior
        return total, points(index)

    while True:
        floor = points(0) - softmax.max_loss
        allowed = [index for index in range(len(candidates)) if points(index) >= floor]
        move, score = candidates.pop(max(allowed, key=rank))
        if move in turn.legal_moves:
            return move, score


def _whole(score: float) -> int:
    """Rounds a half away from zero."""
    return int(math.copysign(math.floor(abs(score) + 0.5), score))


# A score counts for at most _WIN, and a move without one for _UNSCORED.
_WIN = 5000
_UNSCORED = -6900

# What a seed is derived for.
_SEAT = 2
_MOVE = 3
_RANDOM_MOVE = 4
_NOISE = 9
_FINISH = 20


def _mix(value: int) -> int:
    """A step of SplitMix64."""
    z = (value + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def _derive(seed: int, purpose: int, index: int) -> int:
    return _mix(_mix(_mix(seed) ^ purpose) ^ index)


def _uniform(seed: int) -> float:
    return ((seed >> 12) + 0.5) / 2**52


def _chacha(seed: int) -> int:
    """The first 64 bits of ChaCha8, with the seed as its key."""
    constants = [0x61707865, 0x3320646E, 0x79622D32, 0x6B206574]
    start = constants + [seed % 2**32, seed >> 32] + [0] * 10
    words = start.copy()

    def stir(added: int, addend: int, rotated: int, bits: int) -> None:
        words[added] = (words[added] + words[addend]) % 2**32
        word = words[rotated] ^ words[added]
        words[rotated] = (word << bits | word >> 32 - bits) % 2**32

    for round_number in range(8):
        slant = round_number % 2  # Columns, then diagonals.
        for a in range(4):
            b, c, d = (4 * row + (a + row * slant) % 4 for row in (1, 2, 3))
            stir(a, b, d, 16)
            stir(c, d, b, 12)
            stir(a, b, d, 8)
            stir(c, d, b, 7)
    return (words[0] + start[0]) % 2**32 | (words[1] + start[1]) % 2**32 << 32


class PlayerState(TypedDict):
    """What to store for each player. `level` is the index of their next level."""

    level: int
    elo: int
    deviation: int


class Adaptive:
    """Chooses each player's next level, for a chance of winning near `win_chance`."""

    def __init__(self, ratings: Sequence[float], win_chance: float) -> None:
        self.ratings = ratings
        self.win_chance = win_chance

    def start(self) -> PlayerState:
        """The state of a new player."""
        span = max(self.ratings) - min(self.ratings)
        return {
            "level": len(self.ratings) // 4,
            "elo": _nearest(min(self.ratings) + span / 2),
            "deviation": _nearest(max(200, 0.4 * span)),
        }

    def update(self, state: PlayerState, level: int, score: float) -> PlayerState:
        """The state after a game against `level`. The player scored 1, 0.5 or 0."""
        if level < 0 or not 0 <= score <= 1:
            raise ValueError("give a level's index, and a score of 1, 0.5 or 0")
        top = len(self.ratings) - 1
        elo, deviation = self._rate(state, self.ratings[min(level, top)], score)
        flattening = math.sqrt(1 + (deviation / 315) * (deviation / 315))
        chances = [_expected((elo - rating) / flattening) for rating in self.ratings]
        misses = [_nearest(1e6 * abs(chance - self.win_chance)) for chance in chances]
        best = misses.index(min(misses))
        previous = min(state["level"], top)
        if (score > 0.5 and best < previous) or (score < 0.5 and best > previous):
            best = previous
        return {"level": best, "elo": elo, "deviation": deviation}

    def _rate(
        self, state: PlayerState, opponent: float, score: float
    ) -> tuple[int, int]:
        """The posterior's mean and deviation. Players learn, so that gains 35 Elo."""
        lowest = min(self.ratings) - 600
        highest = max(self.ratings) + 600
        mean = max(lowest, min(highest, state["elo"]))
        deviation = state["deviation"]
        total = sum_of_z = sum_of_squares = 0.0
        for point in range(-16, 17):
            z = point / 4
            lead = mean + z * deviation - opponent
            likelihood = _expected(lead) ** score * _expected(-lead) ** (1 - score)
            weight = math.exp(-z * z / 2) * likelihood
            total += weight
            sum_of_z += weight * z
            sum_of_squares += weight * z * z
        shift = sum_of_z / total
        variance = (sum_of_squares / total - shift * shift) * deviation * deviation
        elo = max(lowest, min(highest, mean + shift * deviation))
        return _nearest(elo), _nearest(math.sqrt(variance + 35 * 35))


def _expected(lead: float) -> float:
    return 1 / (1 + math.pow(10, -max(-5000, min(5000, lead)) / 400))


def _nearest(value: float) -> int:
    return math.floor(value + 0.5)
