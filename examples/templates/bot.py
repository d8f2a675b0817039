"""A whole bot for rungs. It reads a position as one line of JSON, and writes its move.

It plays the game of referee.py, by random playouts. Put your own bot in `choose`. Take all chance
from `seed`, and count nodes, never seconds.
"""

import json
import random
import sys
from typing import Any


def play_out(row: list[int], moves: list[str]) -> int:
    """The points of the side that makes the first of the moves."""
    rest = row.copy()
    return sum([rest.pop(0 if move == "left" else -1) for move in moves][::2])


def choose(request: dict[str, Any]) -> dict[str, Any]:
    rng, position = random.Random(request["seed"]), request["position"]
    moves, rounds = request["legal_moves"], request["nodes"] // 2
    rng.shuffle(moves)
    scores = dict.fromkeys(moves, 0.0)
    for _ in range(rounds):
        later = rng.choices(moves, k=position["picks"] - 1)
        for move in moves:
            scores[move] += 100 * play_out(position["row"], [move, *later]) / rounds
    # `move_scores` is optional. It lets a rung have a `temperature`, in the same units.
    return {"move": max(moves, key=lambda move: scores[move]), "move_scores": scores}


if __name__ == "__main__":
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **choose(asked)}), flush=True)
