"""Holds the Python runtime to vectors.json, and prints how many vectors it passed."""

import json
from pathlib import Path
from typing import Any

from rungs_levels import Turn, choose_move, load

text = Path("vectors.json").read_text(encoding="utf-8")
levels, adaptive = load(text)
vectors = json.loads(text)


def check_move(vector: dict[str, Any]) -> None:
    searches = list(vector["searches"])

    def bot(request: dict[str, Any]) -> Any:
        search = searches.pop(0)
        assert search["request"].items() <= request.items(), vector
        return search["reply"]

    turn = Turn(*(vector[field] for field in Turn._fields))
    assert choose_move(levels[vector["level"]], turn, bot) == vector["move"], vector
    assert not searches, vector


for vector in vectors["moves"]:
    check_move(vector)
assert adaptive.start() == vectors["start"]
for vector in vectors["updates"]:
    after = adaptive.update(vector["state"], vector["level"], vector["score"])
    assert after == vector["after"], vector
print(len(vectors["moves"]) + len(vectors["updates"]))
