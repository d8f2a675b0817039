"""A whole referee for rungs. It reads a game so far as one line of JSON, and says how it stands.

In this game two players take turns at picking a card from either end of a row, and score what
they pick. Put your own rules in `judge`, and keep to these:

- Take all chance from `opening_seed`.
- Put in `position` only what the side to move may know.
- Add `"hidden": True` to each reply if trying a move could reveal a card or a roll.
- Write each move as one word.
- Write only replies to stdout, and flush each. Logs go to stderr.
"""

import json
import random
import sys
from typing import Any

PICKS = 12


def judge(seed: int, opening: str | None, moves: list[str]) -> dict[str, Any]:
    """`opening` is a line of the book, if there is one. Every move was a legal one."""
    deal = random.Random(seed)
    row = [deal.randrange(10) for _ in range(2 * PICKS)]
    if opening is not None:
        row = [int(card) for card in opening if card.isdecimal()]
    if len(row) < PICKS:
        return {"error": f"an opening is a row of at least {PICKS} digits"}
    scores = [0, 0]
    for pick, move in enumerate(moves):
        scores[pick % 2] += row.pop(0 if move == "left" else -1)
    diagram = f"{' '.join(map(str, row))}\nFirst has {scores[0]}, Second {scores[1]}."
    if len(moves) == PICKS:
        return {"scores": scores, "diagram": diagram}
    return {
        "turn": len(moves) % 2,
        "position": {"row": row, "picks": PICKS - len(moves)},
        "legal_moves": ["left", "right"],
        # These two are for `rungs play`. Leave `history` out if moves are secret.
        "diagram": diagram,
        "history": moves,
    }


if __name__ == "__main__":
    for line in sys.stdin:
        game = json.loads(line)
        reply = judge(game["opening_seed"], game["opening"], game["moves"])
        print(json.dumps({"id": game["id"], **reply}), flush=True)
