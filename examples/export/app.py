"""An app that plays exported levels against each other, and prints each game's moves.

Each line of its input is a seed and the names of two levels, as in `2024 easy hard`.
"""

import sys
from functools import partial
from pathlib import Path

from connect4 import EMPTY, drop, open_columns, search, turn, wins
from rungs_levels import Level, Turn, choose_move, load


def play(seed: int, seats: list[Level]) -> list[str]:
    board = EMPTY
    moves: list[str] = []
    while columns := open_columns(board):
        legal_moves = [str(column) for column in columns]
        win = next((str(column) for column in columns if wins(board, column)), None)
        now = Turn(seed, turn(board), len(moves), legal_moves, win)
        moves.append(choose_move(seats[now.seat], now, partial(search, board)))
        if wins(board, int(moves[-1])):
            break
        board = drop(board, int(moves[-1]))
    return moves


if __name__ == "__main__":
    levels, _ = load(Path("levels.json").read_text(encoding="utf-8"))
    by_name = {level["name"]: level for level in levels}
    for line in sys.stdin:
        seed, *names = line.split()
        print(*play(int(seed), [by_name[name] for name in names]))
