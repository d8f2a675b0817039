"""Answers questions about xiangqi with pyffish, one JSON value a line.

{"fen": F} gets the sorted legal moves. {"fen": F, "moves": [...]} gets the ruling on
a repetition after those moves: "first", "second", "draw", or null if play goes on.
{"fen": F, "wxf": true} gets each legal move in WXF notation.
Moves are ICCS, with ranks from 0; pyffish counts from 1.
"""

import json
import re
import sys

import pyffish


def shift_ranks(move: str, by: int) -> str:
    """Renumber both ranks of a move."""
    return re.sub(r"\d+", lambda rank: str(int(rank[0]) + by), move)


def legal_moves(fen: str) -> list[str]:
    """List the legal moves in ICCS."""
    moves = pyffish.legal_moves("xiangqi", fen, [])
    return sorted(shift_ranks(move, -1) for move in moves)


def wxf(fen: str) -> dict[str, str]:
    """Map each legal move to its WXF notation."""
    notation = pyffish.NOTATION_XIANGQI_WXF
    return {
        shift_ranks(move, -1): pyffish.get_san("xiangqi", fen, move, False, notation)
        for move in pyffish.legal_moves("xiangqi", fen, [])
    }


def ruling(fen: str, moves: list[str]) -> str | None:
    """Name the winner by repetition, if the game has ended so."""
    line = [shift_ranks(move, 1) for move in moves]
    ended, score = pyffish.is_optional_game_end("xiangqi", fen, line)
    if not ended:
        return None
    if score == pyffish.VALUE_DRAW:
        return "draw"
    red_to_move = (fen.split()[1] == "w") == (len(moves) % 2 == 0)
    return "first" if (score > 0) == red_to_move else "second"


def main() -> None:
    """Answer each line of standard input."""
    for line in sys.stdin:
        question = json.loads(line)
        if "moves" in question:
            print(json.dumps(ruling(question["fen"], question["moves"])))
        elif "wxf" in question:
            print(json.dumps(wxf(question["fen"])))
        else:
            print(json.dumps(legal_moves(question["fen"])))


if __name__ == "__main__":
    main()
