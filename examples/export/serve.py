"""Lets rungs calibrate connect4.py. Usage: serve.py referee | serve.py bot"""

import json
import sys
from typing import Any

from connect4 import COLUMNS, EMPTY, ROWS, Board, drop, open_columns, search, turn, wins


def picture(board: Board) -> dict[str, Any]:
    """The board for people to see and click on. A click anywhere in a column plays there."""
    columns = [
        "".join("RY"[seat] for seat in discs).ljust(ROWS, ".") for discs in board
    ]
    moves = {}
    for column in open_columns(board):
        squares = [f"{column}{row}" for row in "abcdef"]
        landing = squares.pop(len(board[column]))
        moves[str(column)] = {"squares": [landing], "also": squares}
    return {
        "cells": ["".join(discs[row] for discs in columns) for row in range(ROWS)][
            ::-1
        ],
        "columns": list(range(COLUMNS)),
        "rows": list("fedcba"),
        "style": "holes",
        "pieces": {
            "R": {"name": "red disc", "colour": "red"},
            "Y": {"name": "yellow disc", "colour": "yellow"},
        },
        "seats": ["Red", "Yellow"],
        "moves": moves,
    }


def judge(game: dict[str, Any]) -> dict[str, Any]:
    board = EMPTY
    is_won = False
    for column in map(int, game["moves"]):
        is_won = wins(board, column)
        board = drop(board, column)

    shown: dict[str, Any] = {} if game["moves"] else {"has_board": True}
    if "board_for" in game:
        shown["board"] = picture(board)
    if is_won:
        scores = [turn(board), 1 - turn(board)]
        return {"scores": scores, "termination": "four-in-a-row", **shown}
    legal_moves = [str(column) for column in open_columns(board)]
    if not legal_moves:
        return {"scores": [0, 0], "termination": "full-board", **shown}
    return {
        **shown,
        "turn": turn(board),
        "position": board,
        "legal_moves": legal_moves,
        "history": game["moves"],
    }


def choose(request: dict[str, Any]) -> dict[str, Any]:
    return search(tuple(map(tuple, request["position"])), request)


if __name__ == "__main__":
    answer = judge if sys.argv[1] == "referee" else choose
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **answer(asked)}), flush=True)
