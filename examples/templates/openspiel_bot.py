"""A bot for rungs that plays a game of OpenSpiel under referee.py, such as `bot.py connect_four`.

It runs the search of openspiel_search.py, with a rung's `nodes` as its number of simulations. It
scores its moves, so a rung may have a `temperature`, and the bot can judge a review. For
`prior_weight`, a move's prior is in proportion to its simulations.
"""

import json
import random
import sys
from typing import Any

import pyspiel
from openspiel_search import Result, search

# The score of the best result that the game has. A review takes 1,000 for a won position.
SURE_WIN = 1200


class Board:
    """The state of the last request. The next is usually a few actions on, so it is kept."""

    def __init__(self, game: pyspiel.Game) -> None:
        self.game = game
        self.state = game.new_initial_state()
        self.actions: list[int] = []

    def after(self, actions: list[int]) -> pyspiel.State:
        if actions[: len(self.actions)] != self.actions:
            self.state, self.actions = self.game.new_initial_state(), []
        for action in actions[len(self.actions) :]:
            self.state.apply_action(action)
        self.actions = actions
        return self.state


def choose(board: Board, request: dict[str, Any]) -> dict[str, Any]:
    rng, position = random.Random(request["seed"]), request["position"]
    ids = {move: position["ids"][move] for move in request["legal_moves"]}
    if position["actions"] is None:
        result = Result(rng.choice(list(ids.values())))
    else:
        result = search(board.after(position["actions"]), request["nodes"] or 1, rng)

    reply: dict[str, Any] = {
        "move": next(move for move, action in ids.items() if action == result.best),
        "nodes": max(1, sum(result.visits.values())),
    }
    if result.values:
        reply["move_scores"] = {
            move: SURE_WIN * result.values[action]
            for move, action in ids.items()
            if action in result.values
        }
    elif request.get("move_scores"):
        reply["move_scores"] = dict.fromkeys(ids, 0)
    if request.get("move_priors"):
        reply["move_priors"] = {
            move: result.visits.get(action, 0) + 1 for move, action in ids.items()
        }
    return reply


if __name__ == "__main__":
    kept = Board(pyspiel.load_game(sys.argv[1]))
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **choose(kept, asked)}), flush=True)
