"""A whole referee for rungs. It reads a game so far as one line of JSON, and says how it stands.

In this game two players take turns at picking a card from either end of a row, and score what
they pick. Put your own rules in `judge`, and keep to these:

- Take all chance from `opening_seed`.
- Put in `position` only what the side to move may know.
- Add `"hidden": True` to each reply if trying a move could reveal a card or a roll.
- Write each move as one word.
- Put your own board in `board`, or take it out with `has_board`. The pages then show `diagram`.
- Write only replies to stdout, and flush each. Logs go to stderr.
"""

import json
import random
import sys
from typing import Any

PICKS = 12

# The row is laid out in lines of this many cards.
COLUMNS = 8


def board(row: list[int], moves: list[str], caption: str) -> dict[str, Any]:
    """The position for people to see and click on. docs/reference/boards.md has every field."""
    first = moves.count("left")
    cells = "." * first + "".join(map(str, row)) + "." * moves.count("right")
    cells += "." * (-len(cells) % COLUMNS)
    return {
        "cells": [cells[at : at + COLUMNS] for at in range(0, len(cells), COLUMNS)],
        "style": "plain",
        "caption": f"Pick an end. {caption}",
        "moves": {
            "left": {"squares": [first]},
            "right": {"squares": [first + len(row) - 1]},
        },
    }


def judge(game: dict[str, Any]) -> dict[str, Any]:
    """The `opening` is a line of the book, if there is one. Every move was a legal one."""
    opening, moves = game["opening"], game["moves"]
    deal = random.Random(game["opening_seed"])
    row = [deal.randrange(10) for _ in range(2 * PICKS)]
    if opening is not None:
        row = [int(card) for card in opening if card.isdecimal()]
    if len(row) < PICKS:
        return {"error": f"an opening is a row of at least {PICKS} digits"}
    scores = [0, 0]
    for pick, move in enumerate(moves):
        scores[pick % 2] += row.pop(0 if move == "left" else -1)

    # These fields are only for people. A board is asked for when one of them is to see it.
    standing = f"First has {scores[0]}, Second {scores[1]}."
    shown: dict[str, Any] = {"diagram": f"{' '.join(map(str, row))}\n{standing}"}
    if not moves:
        shown["has_board"] = True
    if "board_for" in game:
        shown["board"] = board(row, moves, standing)

    if len(moves) == PICKS:
        return {"scores": scores, **shown}
    return {
        "turn": len(moves) % 2,
        "position": {"row": row, "picks": PICKS - len(moves)},
        "legal_moves": ["left", "right"],
        # Leave `history` out if moves are secret.
        "history": moves,
        **shown,
    }


if __name__ == "__main__":
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **judge(asked)}), flush=True)
