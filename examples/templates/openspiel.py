"""A driver for rungs that plays a game of OpenSpiel, such as `driver.py "oh_hell(players=4)"`.

A seat's `nodes` is its number of simulations a move, and with one it moves at random. Games of
full information are searched by MCTS. In the others, the bot deals anew what it cannot see, and
tries each of its moves in a random playout of that deal.

With `--describe`, it prints the game's seats and a ladder's budgets, or why it cannot be played.
"""

import contextlib
import json
import random
import sys
from typing import Any

import pyspiel

Kind = pyspiel.GameType

# OpenSpiel takes no larger seed.
SEEDS = 2**31

# In these games the seats that sit opposite are partners.
PARTNERSHIPS = {"bridge", "euchre"}


def redeal(state: pyspiel.State, rng: random.Random) -> pyspiel.State:
    """A state that the player to move cannot tell from this one."""
    if state.get_game().get_type().information == Kind.Information.PERFECT_INFORMATION:
        return state.clone()
    sampler = pyspiel.UniformProbabilitySampler(rng.randrange(SEEDS), 0.0, 1.0)
    return state.resample_from_infostate(state.current_player(), sampler)


def choose(state: pyspiel.State, simulations: int, rng: random.Random) -> int:
    game, moves = state.get_game(), state.legal_actions()
    rng.shuffle(moves)
    if simulations == 1 or len(moves) == 1:
        return int(moves[0])
    kind = game.get_type()
    is_open = kind.information == Kind.Information.PERFECT_INFORMATION
    if is_open and kind.reward_model == Kind.RewardModel.TERMINAL:
        playouts = pyspiel.RandomRolloutEvaluator(1, rng.randrange(SEEDS))
        exploration = 0.7 * (game.max_utility() - game.min_utility())
        seed = rng.randrange(SEEDS)
        bot = pyspiel.MCTSBot(
            game, playouts, exploration, simulations, 1000, True, seed, False
        )
        return int(bot.step(state))
    totals = dict.fromkeys(moves[:simulations], 0.0)
    for _ in range(simulations // len(totals)):
        # Now and then OpenSpiel makes a deal that cannot be played on. It counts for no move.
        with contextlib.suppress(pyspiel.SpielError, IndexError):
            world = redeal(state, rng)
            if world.legal_actions() == state.legal_actions():
                ends = {move: play_out(world.child(move), rng) for move in totals}
                for move, returns in ends.items():
                    totals[move] += returns[state.current_player()]
    return int(max(totals, key=lambda move: totals[move]))


def draw(state: pyspiel.State, rng: random.Random) -> int:
    outcomes, chances = zip(*state.chance_outcomes())
    return int(rng.choices(outcomes, chances)[0])


def play_out(state: pyspiel.State, rng: random.Random) -> list[float]:
    while not state.is_terminal():
        is_chance = state.is_chance_node()
        state.apply_action(
            draw(state, rng) if is_chance else rng.choice(state.legal_actions())
        )
    return list(state.returns())


def play(game: pyspiel.Game, request: dict[str, Any]) -> dict[str, Any]:
    state, seats = game.new_initial_state(), request["seats"]
    chance = random.Random(request["opening_seed"])
    rngs = [random.Random(seat["seed"]) for seat in seats]
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(draw(state, chance))
            continue
        seat, rng = seats[state.current_player()], rngs[state.current_player()]
        is_random = rng.random() < seat.get("random_moves", 0)
        state.apply_action(choose(state, 1 if is_random else seat["nodes"], rng))
    return {"scores": state.returns(), "moves": " ".join(map(str, state.history()))}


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
    peeks = kind.information != Kind.Information.PERFECT_INFORMATION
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
    if sys.argv[2:] == ["--describe"]:
        print(json.dumps(describe(sys.argv[1])))
    else:
        loaded = pyspiel.load_game(sys.argv[1])
        for line in sys.stdin:
            asked = json.loads(line)
            print(json.dumps({"id": asked["id"], **play(loaded, asked)}), flush=True)
