"""Lets rungs calibrate connect4.py. Usage: serve.py referee | serve.py bot"""

import json
import sys
from typing import Any

from connect4 import EMPTY, drop, open_columns, search, turn, wins


def judge(game: dict[str, Any]) -> dict[str, Any]:
    board = EMPTY
    for column in map(int, game["moves"]):
        if wins(board, column):
            return {"scores": [1 - turn(board), turn(board)]}
        board = drop(board, column)
    legal_moves = [str(column) for column in open_columns(board)]
    if not legal_moves:
        return {"scores": [0, 0]}
    return {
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
