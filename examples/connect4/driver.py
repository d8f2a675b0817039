"""Connect four with a node-bounded search, as a driver for rungs.

To bring a game of your own, keep main() and replace the rest.
"""

from __future__ import annotations

import json
import random
import sys
from typing import Any, NamedTuple

# A board is a bit for each cell: seven bits a column, of which the top one stays empty.
BOTTOM = sum(1 << 7 * column for column in range(7))
CELLS = BOTTOM * 0b111111
CENTRE = 0b111111 << 21
CENTRE_FIRST = [3, 2, 4, 1, 5, 0, 6]
WIN = 1000


class Position(NamedTuple):
    """The stones of the side to move, and those of the other side."""

    own: int = 0
    other: int = 0

    def drop(self, column: int) -> int:
        """Give the cell where a stone would land, or 0 if the column is full."""
        return ((self.own | self.other) + BOTTOM) & (0b111111 << 7 * column)

    def moves(self) -> list[int]:
        """List the columns that have room."""
        return [column for column in CENTRE_FIRST if self.drop(column)]

    def play(self, column: int) -> Position:
        """Drop a stone, and hand the turn over."""
        return Position(self.other, self.own | self.drop(column))

    def is_lost(self) -> bool:
        """Tell whether the last move made four in a row."""
        pairs = [(self.other & self.other >> step, step) for step in (1, 6, 7, 8)]
        return any(two & two >> 2 * step for two, step in pairs)

    def evaluate(self) -> int:
        """Score for the side to move: cells that would make four, then the centre."""
        empty = CELLS & ~(self.own | self.other)
        own, other = (
            4 * (fourth_cells(stones) & empty).bit_count()
            + (stones & CENTRE).bit_count()
            for stones in self
        )
        return own - other


def fourth_cells(stones: int) -> int:
    """Find the cells that would complete four in a row."""
    cells = stones << 1 & stones << 2 & stones << 3
    for step in (6, 7, 8):
        before, after = stones << step, stones >> step
        cells |= before & before << step & (before << 2 * step | after)
        cells |= after & after >> step & (after >> 2 * step | before)
    return cells


class OutOfNodes(Exception):
    """The budget is spent."""


class Bot:
    """One seat's player. It counts nodes, never seconds, so its games replay."""

    def __init__(self, seat: dict[str, Any]) -> None:
        self.rng = random.Random(seat["seed"])
        self.budget: int = seat["nodes"] or 10**6
        self.depth: int = seat.get("depth", 42)
        self.random_moves: float = seat.get("random_moves", 0)
        self.used = 0
        self.limit = 0

    def choose(self, position: Position) -> int:
        """Search deeper and deeper until the budget is spent."""
        moves = position.moves()
        self.rng.shuffle(moves)
        if self.rng.random() < self.random_moves:
            return moves[0]
        self.limit = self.used + self.budget
        try:
            for depth in range(self.depth):
                best = -2 * WIN
                for move in list(moves):
                    score = -self.search(position.play(move), depth, -2 * WIN, -best)
                    if score > best:
                        best = score
                        moves.insert(0, moves.pop(moves.index(move)))
                if abs(best) >= WIN:
                    break
        except OutOfNodes:
            pass
        return moves[0]

    def search(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        """Score a position by alpha-beta, for one node."""
        if self.used == self.limit:
            raise OutOfNodes
        self.used += 1
        if position.is_lost():
            return -WIN - depth
        if position.own | position.other == CELLS:
            return 0
        if depth == 0:
            return position.evaluate()
        for move in position.moves():
            score = -self.search(position.play(move), depth - 1, -beta, -alpha)
            alpha = max(alpha, score)
            if alpha >= beta:
                break
        return alpha


def play(request: dict[str, Any]) -> dict[str, Any]:
    """Play one whole game, and say who won."""
    opening = random.Random(request["opening_seed"])
    bots = [Bot(request["first"]), Bot(request["second"])]
    position = Position()
    moves: list[int] = []
    while position.moves() and not position.is_lost():
        if len(moves) < 4:
            move = opening.choice(position.moves())
        else:
            move = bots[len(moves) % 2].choose(position)
        position = position.play(move)
        moves.append(move)
    last_mover = "first" if len(moves) % 2 else "second"
    return {
        "winner": last_mover if position.is_lost() else "draw",
        "termination": "four" if position.is_lost() else "full-board",
        "plies": len(moves),
        "moves": " ".join(str(move + 1) for move in moves),
        "first_nodes_used": bots[0].used,
        "second_nodes_used": bots[1].used,
    }


def main() -> None:
    """Answer each request with one line, until rungs closes stdin."""
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **play(request)}), flush=True)


if __name__ == "__main__":
    main()
