"""A referee for shogi, crazyhouse, makruk and the other variants that pyffish knows.

rungs starts it for `referee = { variant = "shogi" }`. It is a program of its own, and nothing
imports it, because pyffish is under the GPL.
"""

import functools
import json
import random
import re
import sys
from typing import Any

import pyffish

START = "startpos"
OPENING_PLIES = 4

# A game with drops may have no rule that ends it. Computer shogi draws at this length.
MAX_PLIES_WITH_DROPS = 512

Moves = tuple[str, ...]


class RefusalError(Exception):
    """The variant or the opening cannot be played."""


@functools.cache
def board_size(variant: str) -> tuple[int, int]:
    """The files and the ranks."""
    if variant not in pyffish.variants() or pyffish.two_boards(variant):
        raise RefusalError(f"pyffish has no variant `{variant}` for two players")
    ranks = rows(pyffish.start_fen(variant))
    return len(ranks[0]), len(ranks)


def rows(fen: str) -> list[list[str]]:
    """The pieces of each rank from the top, with a dot for an empty square."""
    board = re.sub(r"\d+", lambda gap: "." * int(gap[0]), re.split(r"[\[ ]", fen)[0])
    return [re.findall(r"\+?[^+~]~?", rank) for rank in board.split("/")]


@functools.cache
def to_usi(variant: str, move: str) -> str:
    """USI numbers the files from the right, and letters the ranks from the top."""
    files, ranks = board_size(variant)

    def square(found: re.Match[str]) -> str:
        return f"{files - (ord(found[1]) - ord('a'))}{chr(ord('a') + ranks - int(found[2]))}"

    return re.sub(r"([a-z])(\d+)", square, move).replace("@", "*")


@functools.lru_cache(maxsize=1000)
def read_position(variant: str, text: str, is_usi: bool) -> str:
    """The FEN of a position, which over USI is an SFEN."""
    if text == START:
        return str(pyffish.start_fen(variant))
    fen, fields = text, text.split()
    if is_usi and len(fields) >= 3 and fields[1] in ("b", "w"):
        counts = re.findall(r"(\d{0,2})([A-Za-z])", fields[2])
        hand = "".join(piece * int(count or 1) for count, piece in counts)
        fen = f"{fields[0]}[{hand}] {'w' if fields[1] == 'b' else 'b'} - - 0 1"
    if pyffish.validate_fen(fen, variant) != pyffish.FEN_OK:
        raise RefusalError(f"`{text}` is not a position of {variant}")
    return fen


def may_declare_win(fen: str) -> bool:
    """Shogi's rule of 27 points for an entering king, apart from being in check."""
    is_sente = fen.split()[1] == "w"
    zone = rows(fen)[:3] if is_sente else rows(fen)[-3:]

    def own(pieces: str) -> list[str]:
        return [
            it.upper() for it in pieces if it.isalpha() and it.isupper() == is_sente
        ]

    entered = own("".join(piece for rank in zone for piece in rank))
    counted = entered + own(fen.partition("[")[2].partition("]")[0])
    points = sum({"K": 0, "R": 5, "B": 5}.get(piece, 1) for piece in counted)
    return "K" in entered and len(entered) > 10 and points >= (28 if is_sente else 27)


@functools.lru_cache(maxsize=2000)
def stand(variant: str, start: str, moves: Moves) -> tuple[str, list[str], int, str]:
    """The FEN and the legal moves. With none, the value for the side to move, and the reason."""
    game = (variant, start, list(moves))
    fen, legal = pyffish.get_fen(*game), sorted(pyffish.legal_moves(*game))
    if not legal:
        reason = "checkmate" if pyffish.gives_check(*game) else "variant-rule"
        return fen, [], pyffish.game_result(*game), reason
    has_ended, value = pyffish.is_optional_game_end(*game)
    if has_ended:
        return fen, [], value, "repetition-or-move-count"
    if pyffish.captures_to_hand(variant):
        if len(moves) >= MAX_PLIES_WITH_DROPS:
            return fen, [], 0, "move-limit"
    elif all(pyffish.has_insufficient_material(*game)):
        return fen, [], 0, "insufficient-material"
    if variant == "shogi" and may_declare_win(fen) and not pyffish.gives_check(*game):
        legal.append("win")
    return fen, legal, 0, ""


@functools.lru_cache(maxsize=100)
def generated_opening(variant: str, seed: int) -> Moves:
    rng, start = random.Random(seed), pyffish.start_fen(variant)
    moves: Moves = ()
    for _ in range(OPENING_PLIES):
        longer = (*moves, rng.choice(stand(variant, start, moves)[1]))
        moves = longer if stand(variant, start, longer)[1] else moves
    return moves


@functools.cache
def from_usi(variant: str, move: str) -> str:
    files, ranks = board_size(variant)

    def square(found: re.Match[str]) -> str:
        return f"{chr(ord('a') + files - int(found[1]))}{ranks - (ord(found[2]) - ord('a'))}"

    return re.sub(r"(\d+)([a-z])", square, move).replace("*", "@")


def judge(request: dict[str, Any]) -> dict[str, Any]:
    variant, is_usi = request.get("variant", ""), request.get("protocol") == "usi"
    board_size(variant)
    # A line of EPD has operations after a semicolon, and one of a shogi book starts as a command.
    opening = (request["opening"] or START).partition(";")[0].strip()
    opening = re.sub(r"^(position )?(s?fen )?", "", opening)
    start, moves = read_position(variant, opening, is_usi), tuple(request["moves"])
    moves = tuple(from_usi(variant, move) for move in moves) if is_usi else moves
    if request["opening"] is None:
        moves = generated_opening(variant, request["opening_seed"]) + moves
    legal: list[str]
    if moves[-1:] == ("win",):
        fen, legal, value, reason = (
            stand(variant, start, moves[:-1])[0],
            [],
            1,
            "declaration",
        )
    else:
        fen, legal, value, reason = stand(variant, start, moves)
    turn, hand = int(fen.split()[1] == "b"), "".join(re.findall(r"\[\w+\]", fen))
    ranks = ["".join(f"{piece:>3}" for piece in rank) for rank in rows(fen)]
    shown = {"position": fen, "diagram": "\n".join([*ranks, hand])}
    if not legal:
        scores = [-value, value] if turn else [value, -value]
        return {"scores": scores, "termination": reason, **shown}
    history = list(moves)
    if is_usi:
        legal, history = (
            [to_usi(variant, it) for it in each] for each in (legal, history)
        )
    return {
        "turn": turn,
        "legal_moves": legal,
        "start": opening,
        "history": history,
        **shown,
    }


if __name__ == "__main__":
    for line in sys.stdin:
        asked = json.loads(line)
        try:
            reply = judge(asked)
        except RefusalError as refusal:
            reply = {"error": str(refusal)}
        print(json.dumps({"id": asked["id"], **reply}), flush=True)
