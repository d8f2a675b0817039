"""Turns a function that plays one game into a driver."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypedDict

# numpy takes no seed of over 32 bits, and OpenSpiel none of over 31.
_SEEDS = 2**31


class _UsualSeat(TypedDict):
    name: str
    nodes: int
    seed: int
    options: dict[str, Any]


class Seat(_UsualSeat, total=False):
    """A seat's rung. `seed` is for its bot's choices. The last keys are there if the rung sets them."""

    depth: int
    random_moves: float
    temperature: float
    max_loss: float
    prior_weight: float
    opening_temperature: float
    finish: int
    finish_lead: int
    finish_after: int


class Request(TypedDict):
    """One game. `opening_seed` is for the deal, and is the same in every game of a round."""

    id: int
    opening_seed: int
    seats: list[Seat]


class _Scores(TypedDict):
    scores: Iterable[float]


class Reply(_Scores, total=False):
    """Each seat's points, of which more is better. `moves` should include the deal."""

    moves: str | Iterable[object]
    termination: str
    plies: int
    nodes_used: Iterable[int]
    time_per_move_ms: Iterable[float]


def _plain(value: Any) -> Any:
    """What `json` can write in place of an array or a number of numpy's."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def answer_lines(answer: Callable[[dict[str, Any]], Mapping[str, Any]]) -> None:
    """Answers each line of JSON on stdin. Whatever else is printed goes to stderr."""
    with open(os.dup(1), "w", encoding="utf-8") as replies:
        os.dup2(2, 1)
        requests: Iterator[dict[str, Any]] = map(json.loads, sys.stdin.buffer)
        for request in requests:
            reply = {"id": request["id"], **answer(request)}
            print(
                json.dumps(reply, default=_plain, allow_nan=False),
                file=replies,
                flush=True,
            )


def serve(play: Callable[[Request], Mapping[str, Any] | Iterable[float]]) -> None:
    """Plays games for rungs until it has no more. `play` returns the points, or a `Reply`.

    Seeds are under 2**31. `play` may print: that goes to stderr.
    """

    def answer(request: dict[str, Any]) -> dict[str, Any]:
        seats = request.get("seats") or [request["first"], request["second"]]
        for seat in seats:
            seat["seed"] %= _SEEDS
        seed = request["opening_seed"] % _SEEDS
        played = play({"id": request["id"], "opening_seed": seed, "seats": seats})
        reply: dict[str, Any]
        reply = dict(played) if isinstance(played, Mapping) else {"scores": played}
        if not isinstance(reply.get("moves", ""), str):
            reply["moves"] = " ".join(map(str, reply["moves"]))
        if "scores" in reply:
            reply["scores"] = [float(points) for points in reply["scores"]]
        if "seats" not in request and "scores" in reply:
            # A ladder without `seats` takes only a winner.
            first, second = reply.pop("scores")
            reply["winner"] = (
                "first" if first > second else "second" if first < second else "draw"
            )
            used = reply.pop("nodes_used", (None, None))
            reply["first_nodes_used"], reply["second_nodes_used"] = used
        return reply

    answer_lines(answer)
