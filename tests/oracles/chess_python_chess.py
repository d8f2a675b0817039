"""Referees games of chess with python-chess, one JSON value a line.

{"fen": F, "chess960": B, "moves": [...], "notate": B} gets the first ending along those
UCI moves: its "plies", "winner", "termination", "fen" and Polyglot "key", and whether
each side "can_win". Under "notate" it also gets "legal", which maps each legal move of
each position before that to its SAN.
"""

import json
import sys

import chess
import chess.polyglot


def termination(board: chess.Board) -> str | None:
    """Name the ending, where a draw that could be claimed ends the game at once."""
    if board.is_checkmate():
        return "checkmate"
    if board.is_stalemate():
        return "stalemate"
    if board.is_repetition(3):
        return "repetition"
    if board.is_fifty_moves():
        return "fifty-moves"
    if board.is_insufficient_material():
        return "insufficient-material"
    return None


def referee(board: chess.Board, moves: list[str], notate: bool) -> dict[str, object]:
    """Play the moves until the game ends. An illegal one raises."""
    legal = []
    for word in moves:
        if termination(board):
            break
        if notate:
            legal.append({board.uci(mv): board.san(mv) for mv in board.legal_moves})
        board.push_uci(word)
    mover = "second" if board.turn == chess.WHITE else "first"
    return {
        "plies": len(board.move_stack),
        "winner": mover if board.is_checkmate() else None,
        "termination": termination(board),
        "fen": board.fen(),
        "key": None if board.chess960 else chess.polyglot.zobrist_hash(board),
        "can_win": [not board.has_insufficient_material(side) for side in chess.COLORS],
        "legal": legal,
    }


def main() -> None:
    """Answer each line of standard input."""
    for line in sys.stdin:
        question = json.loads(line)
        board = chess.Board(question["fen"], chess960=question["chess960"])
        print(json.dumps(referee(board, question["moves"], question["notate"])))


if __name__ == "__main__":
    main()
