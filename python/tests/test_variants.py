"""The referee on pyffish, at the rules of shogi that games between engines seldom reach."""

import json
import subprocess
import sys
from typing import Any


def ask(opening: str, moves: str = "") -> Any:
    game = {"opening": opening, "opening_seed": 0, "moves": moves.split()}
    request = json.dumps({"id": 1, "variant": "shogi", "protocol": "usi", **game})
    command = [sys.executable, "-m", "rungs.variants"]
    return json.loads(subprocess.check_output(command, input=request.encode()))


def test_sente_declares_a_win_with_28_points_and_gote_with_27() -> None:
    sente, gote = (
        "RRBB1GGGG/SS2K4/9/9/9/9/9/9/4k4 b",
        "4K4/9/9/9/9/9/9/ss2k4/rrbb1gggg w",
    )
    assert "win" not in ask(f"{sente} P 1")["legal_moves"]
    assert ask(f"{sente} 2P 1", "win")["scores"] == [1, -1]
    assert "win" in ask(f"{sente} 2P 1")["legal_moves"]
    assert "win" in ask(f"{gote} p 1")["legal_moves"]
    assert "win" not in ask(f"{gote} - 1")["legal_moves"]


def test_a_fourfold_repetition_draws_unless_one_side_gave_check_throughout() -> None:
    shuffle = "2h3h 8b7b 3h2h 7b8b "
    assert len(ask("startpos", 2 * shuffle)["legal_moves"]) == 30
    assert ask("startpos", 3 * shuffle)["scores"] == [0, 0]
    checks = ask("4k4/9/9/9/9/9/9/5R3/K8 b - 1", 3 * "4h5h 5a4a 5h4h 4a5a " + "4h5h")
    assert checks["scores"][0] < checks["scores"][1]


def test_mate_by_a_dropped_pawn_does_not_win() -> None:
    position = "7nk/7l1/8G/9/9/9/9/9/K8 b P 1"
    reply = ask(position, "P*1b") if "P*1b" in ask(position)["legal_moves"] else None
    assert reply is None or reply["scores"][0] < reply["scores"][1]
