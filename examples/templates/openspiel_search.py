"""A search for any turn-based game of OpenSpiel, which the driver or the bot beside it imports.

With one simulation it moves at random. Games of full information are searched by MCTS. In the
others, it deals anew what it cannot see, and tries each of its moves in a random playout of that deal.

Run with a game's name, it prints the game's seats and a ladder's budgets, or why it cannot be played.
"""

import contextlib
import json
import random
import sys
from dataclasses import dataclass, field
from typing import Any

import pyspiel

Kind = pyspiel.GameType
CHANCE = int(pyspiel.PlayerId.CHANCE)
TERMINAL = int(pyspiel.PlayerId.TERMINAL)

# OpenSpiel takes no larger seed.
SEEDS = 2**31

# In these games the seats that sit opposite are partners.
PARTNERSHIPS = {"bridge", "euchre"}


@dataclass
class Result:
    """What a search found. It has no figures for a move that it did not try."""

    best: int
    # Each move's worth to the side to move, from -1 for the game's worst result to 1 for its best.
    values: dict[int, float] = field(default_factory=dict)
    # How many simulations began with each move.
    visits: dict[int, int] = field(default_factory=dict)


def is_open(game: pyspiel.Game) -> bool:
    """Whether every player sees the whole state."""
    return bool(game.get_type().information == Kind.Information.PERFECT_INFORMATION)


def replay(game: pyspiel.Game, actions: list[int]) -> pyspiel.State:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def redeal(state: pyspiel.State, rng: random.Random) -> pyspiel.State:
    """A state that the player to move cannot tell from this one."""
    if is_open(state.get_game()):
        return state.clone()
    sampler = pyspiel.UniformProbabilitySampler(rng.randrange(SEEDS), 0.0, 1.0)
    return state.resample_from_infostate(state.current_player(), sampler)


def search(state: pyspiel.State, simulations: int, rng: random.Random) -> Result:
    game, moves = state.get_game(), state.legal_actions()
    rng.shuffle(moves)
    if simulations == 1 or len(moves) == 1:
        return Result(moves[0])
    if is_open(game) and game.get_type().reward_model == Kind.RewardModel.TERMINAL:
        return search_tree(state, simulations, rng)
    return search_deals(state, moves[:simulations], simulations, rng)


def search_tree(state: pyspiel.State, simulations: int, rng: random.Random) -> Result:
    game = state.get_game()
    playouts = pyspiel.RandomRolloutEvaluator(1, rng.randrange(SEEDS))
    exploration = 0.7 * (game.max_utility() - game.min_utility())
    seed = rng.randrange(SEEDS)
    bot = pyspiel.MCTSBot(
        game, playouts, exploration, simulations, 1000, True, seed, False
    )
    root = bot.mcts_search(state)

    result = Result(root.best_child().action)
    for child in root.children:
        if child.outcome:
            mean = child.outcome[state.current_player()]
        else:
            # One loss is added, so that a lucky playout does not outrank a well-tried move.
            mean = (child.total_reward + game.min_utility()) / (child.explore_count + 1)
        result.values[child.action] = worth(game, mean)
        result.visits[child.action] = child.explore_count
    return result


def search_deals(
    state: pyspiel.State, moves: list[int], simulations: int, rng: random.Random
) -> Result:
    totals, deals = dict.fromkeys(moves, 0.0), 0
    for _ in range(simulations // len(moves)):
        # Now and then OpenSpiel makes a deal that cannot be played on. It counts for no move.
        with contextlib.suppress(pyspiel.SpielError, IndexError):
            world = redeal(state, rng)
            if world.legal_actions() == state.legal_actions():
                ends = {move: play_out(world.child(move), rng) for move in moves}
                deals += 1
                for move, returns in ends.items():
                    totals[move] += returns[state.current_player()]
    if deals == 0:
        return Result(moves[0])
    values = {
        move: worth(state.get_game(), total / deals) for move, total in totals.items()
    }
    return Result(
        max(moves, key=totals.__getitem__), values, dict.fromkeys(moves, deals)
    )


def worth(game: pyspiel.Game, points: float) -> float:
    """The `points` of a player on the scale from -1 to 1."""
    span = game.max_utility() - game.min_utility()
    return float(2 * (points - game.min_utility()) / span - 1) if span > 0 else 0.0


def draw(state: pyspiel.State, rng: random.Random) -> int:
    outcomes, chances = zip(*state.chance_outcomes())
    return int(rng.choices(outcomes, chances)[0])


def play_out(state: pyspiel.State, rng: random.Random) -> list[float]:
    # OpenSpiel's own random bots are faster, but crash the process on a deal that cannot be played on.
    while (player := state.current_player()) != TERMINAL:
        if player == CHANCE:
            state.apply_action(draw(state, rng))
        else:
            moves = state.legal_actions()
            state.apply_action(moves[int(rng.random() * len(moves))])
    return list(state.returns())


def describe(name: str) -> dict[str, Any]:
    if name.partition("(")[0] not in pyspiel.registered_names():
        return {"refused": "OpenSpiel has no such game"}
    game, rng = pyspiel.load_game(name), random.Random(1)
    kind = game.get_type()
    if kind.dynamics != Kind.Dynamics.SEQUENTIAL:
        return {"refused": "its players do not take turns"}
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        return {
            "refused": "it draws its own random numbers, which a search would foresee"
        }
    peeks = not is_open(game)
    state, decisions = game.new_initial_state(), 0
    for _ in range(5):
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(draw(state, rng))
                continue
            try:
                peeks = peeks and redeal(state, rng).history() == state.history()
            except pyspiel.SpielError:
                return {"refused": "OpenSpiel cannot deal its hidden information anew"}
            state.apply_action(rng.choice(state.legal_actions()))
            decisions += 1
    if peeks:
        return {"refused": "a search of it would see hidden information"}
    teams = [[0, 2], [1, 3]] if kind.short_name in PARTNERSHIPS else None
    budgets = [1, 10, 100] if decisions < 5 * 75 else [1, 6, 36]
    return {"seats": game.num_players(), "teams": teams, "budgets": budgets}


if __name__ == "__main__":
    print(json.dumps(describe(sys.argv[1])))
