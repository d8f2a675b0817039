"""The rules of Connect Four, and a small bot."""

from typing import Any

ROWS = 6
COLUMNS = 7
WIN = 1000
# What a stone in each column is worth. The bot's priors are the same numbers.
WORTH = [1, 2, 4, 7, 4, 2, 1]

# Each column lists the seats of its stones, from the bottom up.
Board = tuple[tuple[int, ...], ...]
EMPTY: Board = ((),) * COLUMNS


def turn(board: Board) -> int:
    return sum(map(len, board)) % 2


def open_columns(board: Board) -> list[int]:
    return [column for column in range(COLUMNS) if len(board[column]) < ROWS]


def drop(board: Board, column: int) -> Board:
    return (*board[:column], (*board[column], turn(board)), *board[column + 1 :])


def wins(board: Board, column: int) -> bool:
    """Whether the side to move makes four in a row in this column."""
    seat = turn(board)

    def run(across: int, up: int) -> int:
        length = 0
        x = column + across
        y = len(board[column]) + up
        while 0 <= x < COLUMNS and 0 <= y < len(board[x]) and board[x][y] == seat:
            length += 1
            x += across
            y += up
        return length

    return any(
        run(x, y) + run(-x, -y) >= 3 for x, y in [(1, 0), (0, 1), (1, 1), (1, -1)]
    )


def score(board: Board, column: int, nodes: int) -> int:
    """What a move is worth to its player. Each ply divides the budget by seven."""
    if wins(board, column):
        return WIN
    worth = 10 * WORTH[column]
    if nodes < COLUMNS:
        return worth
    after = drop(board, column)
    replies = [score(after, reply, nodes // COLUMNS) for reply in open_columns(after)]
    return worth - max(replies, default=0)


def search(board: Board, request: dict[str, Any]) -> dict[str, Any]:
    columns = open_columns(board)
    scores = {
        str(column): score(board, column, request["nodes"] // COLUMNS)
        for column in columns
    }
    best = [move for move in scores if scores[move] == max(scores.values())]
    return {
        "move": best[request["seed"] % len(best)],
        "move_scores": scores,
        "move_priors": {str(column): WORTH[column] for column in columns},
    }
