"""Answers for Go positions by sgfmill: the legal moves, the area score, and SGF read and written."""

import json
import random
import sys
from typing import Any

from sgfmill import ascii_boards, boards, common, sgf, sgf_moves  # type: ignore[import-untyped]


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


def position(board: Any, to_move: str) -> str:
    return f"{to_move} to move\n{ascii_boards.render_board(board)}"


def replay(moves: list[str]) -> str:
    board = boards.Board(9)
    for ply, move in enumerate(moves):
        if move != "pass":
            board.play(*common.move_from_vertex(move, 9), "bw"[ply % 2])
    return position(board, "bw"[len(moves) % 2])


def write_sgf(seed: int) -> dict[str, Any]:
    """A random record on 9x9, with stones set up, variations, and texts that need escapes."""
    rng = random.Random(seed)
    game = sgf.Sgf_game(9)
    root = game.get_root()
    players = dict(
        zip("bw", rng.sample(["a]b", "c\\", "(;d[", "\u672c\u56e0\u574a"], 2))
    )
    root.set("PB", players["b"])
    root.set("PW", players["w"])
    root.set("RE", rng.choice(["B+R", "W+0.5", "B+T", "W+", "0"]))

    # Stones on these points never touch, so every move is legal.
    points = [(row, column) for row in range(9) for column in range(row % 2, 9, 2)]
    rng.shuffle(points)
    black, white = (
        [points.pop() for _ in range(rng.choice([0, 0, 1, 4]))] for _ in "bw"
    )
    root.set_setup_stones(black, white)

    colour = rng.choice("bw")
    for ply in range(rng.randrange(8, 25)):
        node = game.extend_main_sequence()
        node.set_move(colour, None if ply == 3 and rng.random() < 0.3 else points.pop())
        node.set(
            "C", "".join(rng.choices([";B[aa]", "\\", ")", "(", "\n", "]", " "], k=4))
        )
        if rng.random() < 0.3:
            node.parent.new_child().set_move(colour, points[0])
        colour = common.opponent_of(colour)

    text = game.serialise(wrap=rng.choice([None, 30, 79]))
    board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(text))
    for mover, point in moves:
        if point:
            board.play(*point, mover)
    winner = players.get(game.get_winner())
    return {"sgf": text.decode(), "position": position(board, colour), "winner": winner}


def answer(asked: Any) -> Any:
    if isinstance(asked, str):
        return read_sgf(asked)
    if isinstance(asked, int):
        return write_sgf(asked)
    if isinstance(asked, dict):
        return replay(asked["replay"])
    return examine(*asked)


for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))))
