"""A whole driver for rungs: it reads one JSON line, plays one game, and writes one line.

In this game, for any number of seats, the players take turns at picking a card from either end
of a row, and score what they pick. Put your own game in `play`, and keep these rules:

- Keep `seats` under `[driver]` in the ladder, also for two players.
- Take all chance from the seeds.
- Count nodes, never seconds.
- Apply a seat's `random_moves`, if it has any.
- Write only replies to stdout, and flush each. Logs go to stderr.
"""

import json
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any

TURNS = 6


def choose(
    row: list[int], seats: int, picks: int, nodes: int, rng: random.Random
) -> int:
    """The bot: it tries each end in as many random playouts as it has nodes."""
    totals = {0: 0, -1: 0}
    for _ in range(nodes // 2):
        later = [rng.choice([0, -1]) for _ in range(picks - 1)]
        for end in totals:
            rest = row.copy()
            taken = [rest.pop(pick) for pick in [end, *later]]
            totals[end] += sum(taken[::seats])
    return max(rng.sample([0, -1], 2), key=lambda end: totals[end])


def play(request: Mapping[str, Any]) -> dict[str, Any]:
    """Each seat's points, of which more is better, and the deal with every move."""
    seats = request["seats"]
    rngs = [random.Random(seat["seed"]) for seat in seats]
    # Every game of a round gets this seed, with the players in other seats.
    deal = random.Random(request["opening_seed"])
    picks = TURNS * max(2, len(seats))
    row = [deal.randrange(10) for _ in range(2 * picks)]
    scores, moves = [0] * len(seats), ["".join(map(str, row))]
    for pick in range(picks):
        at = pick % len(seats)
        if rngs[at].random() < seats[at].get("random_moves", 0):
            end = rngs[at].choice([0, -1])
        else:
            end = choose(row, len(seats), picks - pick, seats[at]["nodes"], rngs[at])
        scores[at] += row.pop(end)
        moves.append("left" if end == 0 else "right")
    return {"scores": scores, "moves": " ".join(moves)}


def serve_alone(play: Callable[[Mapping[str, Any]], dict[str, Any]]) -> None:
    """What `rungs.serve` does, for where that package is not installed."""
    for line in sys.stdin:
        request = json.loads(line)
        # numpy and many other libraries take no seed of over 31 bits.
        request["opening_seed"] %= 2**31
        for seat in request["seats"]:
            seat["seed"] %= 2**31
        print(json.dumps({"id": request["id"], **play(request)}), flush=True)


if __name__ == "__main__":
    try:
        from rungs import serve
    except ImportError:
        serve_alone(play)
    else:
        serve(play)
