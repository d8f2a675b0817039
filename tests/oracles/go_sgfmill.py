"""Answers for Go positions by sgfmill: the legal moves, the area score, and what an SGF file holds."""

import json
import sys
from typing import Any

from sgfmill import boards, common, sgf  # type: ignore[import-untyped]


def examine(size: int, moves: list[str], is_situational: bool) -> list[dict[str, Any]]:
    """One answer for the position before each move. sgfmill leaves superko to its caller."""
    board, seen, answers = boards.Board(size), set(), []

    def situation(of: Any, to_move: int) -> tuple[str, int]:
        return str(of.board), to_move % 2 if is_situational else 0

    for ply, move in enumerate(moves):
        seen.add(situation(board, ply))
        colour, legal = "bw"[ply % 2], ["pass"]
        for point in board.board_points:
            if board.get(*point) is None:
                after = board.copy()
                after.play(*point, colour)
                if after.get(*point) and situation(after, ply + 1) not in seen:
                    legal.append(common.format_vertex(point))
        answers.append({"legal": sorted(legal), "lead": board.area_score()})
        if move != "pass":
            board.play(*common.move_from_vertex(move, size), colour)
    return answers


def read_sgf(text: str) -> dict[str, Any]:
    game = sgf.Sgf_game.from_string(text)
    moves = [node.get_move()[1] for node in game.get_main_sequence()[1:]]
    return {
        "moves": [common.format_vertex(move) for move in moves],
        "komi": game.get_komi(),
        "winner": game.get_winner(),
    }


for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps(read_sgf(asked) if isinstance(asked, str) else examine(*asked)))
