"""The referee and the bot of vectors.toml, and the test vectors of a run between them.

Usage: record.py referee | record.py bot | record.py vectors GAMES.csv LEVELS.json

The game's moves and the bot's replies are random, and as awkward as the protocol allows.
"""

import csv
import json
import random
import sys
from pathlib import Path
from typing import Any

LOG = Path("exchanges.jsonl")
PLIES = 16
WINNING_MOVE = "win"


def legal_moves(seed: int, ply: int) -> list[str]:
    rng = random.Random(seed * 100 + ply)
    moves = rng.sample(["a", "B", "c1", "c10", "c2", "é", "10", "9"], rng.randint(2, 5))
    if ply > 11 and rng.random() < 0.3:
        moves.append(WINNING_MOVE)
    return moves


def judge(game: dict[str, Any]) -> dict[str, Any]:
    seed = game["opening_seed"]
    ply = len(game["moves"])
    if game["moves"][-1:] == [WINNING_MOVE]:
        return {"scores": [ply % 2, 1 - ply % 2]}
    if ply == PLIES:
        return {"scores": [0, 0]}
    return {
        "turn": ply % 2,
        "position": [seed, game["moves"]],
        "legal_moves": legal_moves(seed, ply),
        "history": game["moves"],
    }


def reply_to(request: dict[str, Any]) -> dict[str, Any]:
    """It has ties, halves, huge scores, unscored and illegal moves, and may not play its best."""
    rng = random.Random(request["seed"] + request["nodes"])
    legal = request["legal_moves"]
    listed = [move for move in legal if rng.random() < 0.9] or legal
    if rng.random() < 0.3:
        listed = [*listed, "illegal"]
    values = [-7000, -300, -80.5, 0, 0, 49.5, 49.5, 120, 120.4, 260, 6000]
    scores = {move: rng.choice(values) for move in listed}
    move = max(legal, key=lambda move: scores.get(move, -9000))
    reply: dict[str, Any] = {"move": move if rng.random() < 0.8 else rng.choice(legal)}
    if request.get("move_scores"):
        reply["move_scores"] = scores
    if request.get("move_priors"):
        reply["move_priors"] = {move: rng.choice([0, 0.05, 0.3, 2]) for move in listed}
    return reply


def answer_and_log(request: dict[str, Any]) -> dict[str, Any]:
    reply = reply_to(request)
    with LOG.open("a", encoding="utf-8") as log:
        log.write(json.dumps([request, reply]) + "\n")
    return reply


def move_vectors(games_file: str, levels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    exchanges: dict[str, list[dict[str, Any]]] = {}
    for line in LOG.read_text(encoding="utf-8").splitlines():
        asked, reply = json.loads(line)
        level = levels[asked["options"]["tag"]]
        assert asked["options"] == level["options"]
        assert asked.get("move_scores", False) == level["move_scores"]
        assert asked.get("move_priors", False) == level["move_priors"]
        request = {key: asked.get(key) for key in ("nodes", "depth", "seed")}
        turn = json.dumps([level["name"], asked["position"]])
        exchanges.setdefault(turn, []).append({"request": request, "reply": reply})

    names = [level["name"] for level in levels]
    vectors = []
    with Path(games_file).open(encoding="utf-8-sig", newline="") as file:
        games = list(csv.DictReader(file))
    for game in games:
        opening_seed = int(game["opening"].removeprefix("seed "))
        moves = game["moves"].split()
        for ply, move in enumerate(moves):
            name = game["second" if ply % 2 else "first"]
            legal = legal_moves(opening_seed, ply)
            vector = {
                "level": names.index(name),
                "seed": int(game["seed"]),
                "seat": ply % 2,
                "ply": ply,
                "legal_moves": legal,
                "winning_move": WINNING_MOVE if WINNING_MOVE in legal else None,
                "searches": exchanges.get(
                    json.dumps([name, [opening_seed, moves[:ply]]]), []
                ),
                "move": move,
            }
            vectors.append(vector)
    return vectors


def main() -> None:
    if sys.argv[1] == "vectors":
        levels = json.loads(Path(sys.argv[3]).read_text(encoding="utf-8"))["levels"]
        print(json.dumps(move_vectors(sys.argv[2], levels)))
        return
    answer = judge if sys.argv[1] == "referee" else answer_and_log
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request)}), flush=True)


if __name__ == "__main__":
    main()
