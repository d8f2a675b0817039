"""A whole driver for rungs: it reads one JSON line, plays one game, and writes one line.

The game is a race to 21 by steps of 1, 2 or 3. Put your own in `play`, and keep these rules:

- Take all chance from the seeds.
- Count nodes, never seconds.
- Apply a seat's `random_moves`, if it has any.
- Write only replies to stdout, and flush each. Logs go to stderr.
"""

import json
import random
import sys
from typing import Any

GOAL = 21


def choose(total: int, nodes: int, rng: random.Random) -> int:
    """The bot: it tries as many random playouts as it has nodes."""
    wins = {1: 0, 2: 0, 3: 0}
    for node in range(nodes):
        step = 1 + node % 3
        reached, mine = total + step, True
        while reached < GOAL:
            reached, mine = reached + rng.randint(1, 3), not mine
        wins[step] += mine
    return max(rng.sample([1, 2, 3], 3), key=lambda step: wins[step])


def play(request: dict[str, Any]) -> tuple[str, list[int]]:
    """The winner, which is "first", "second" or "draw", and the opening with every move."""
    seats = [request["first"], request["second"]]
    rngs = [random.Random(seat["seed"]) for seat in seats]
    # Both games of a pair get this seed, with the players swapped.
    moves = [random.Random(request["opening_seed"]).randrange(8)]
    while True:
        for name, seat, rng in zip(["first", "second"], seats, rngs):
            if rng.random() < seat.get("random_moves", 0):
                moves.append(rng.randint(1, 3))
            else:
                moves.append(choose(sum(moves), seat["nodes"], rng))
            if sum(moves) >= GOAL:
                return name, moves


for line in sys.stdin:
    request = json.loads(line)
    winner, moves = play(request)
    reply = {"id": request["id"], "winner": winner, "moves": " ".join(map(str, moves))}
    print(json.dumps(reply), flush=True)
