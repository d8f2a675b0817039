"""Finds Black's forbidden points with the renju package, one JSON value a line.

{"size": N, "stones": ["h8", ...]}, with the stones in the order of play, gets an object
from each forbidden point to its foul. The package is a port of Piskvork's judge.
"""

import json
import sys

from renju.check_forbid import ForbidChecker  # type: ignore[import-untyped]

FOULS = {1: "a double three", 2: "a double four", 3: "an overline"}


def forbidden_points(size: int, stones: list[str]) -> dict[str, str]:
    """Judge every empty point."""
    board = [[0] * size for _ in range(size)]
    for ply, stone in enumerate(stones):
        board[ord(stone[0]) - ord("a")][int(stone[1:]) - 1] = 1 + ply % 2
    checker = ForbidChecker(board, 0, 0)
    return {
        f"{chr(ord('a') + x)}{y + 1}": FOULS[foul]
        for x in range(size)
        for y in range(size)
        if board[x][y] == 0 and (foul := checker.foulr(x, y, five=0))
    }


def main() -> None:
    """Answer each line of standard input."""
    for line in sys.stdin:
        question = json.loads(line)
        print(json.dumps(forbidden_points(question["size"], question["stones"])))


if __name__ == "__main__":
    main()
