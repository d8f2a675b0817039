"""A driver for rungs that plays a game of OpenSpiel, such as `driver.py "oh_hell(players=4)"`.

Every seat is played by the search of openspiel_search.py, with the seat's `nodes` as its number of
simulations a move.
"""

import json
import random
import sys
from typing import Any

import pyspiel
from openspiel_search import draw, search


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
        state.apply_action(search(state, 1 if is_random else seat["nodes"], rng).best)
    return {"scores": state.returns(), "moves": " ".join(map(str, state.history()))}


if __name__ == "__main__":
    loaded = pyspiel.load_game(sys.argv[1])
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **play(loaded, asked)}), flush=True)
