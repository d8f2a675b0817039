"""The referee on pyffish, at the rules of shogi that games between engines seldom reach."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest


def ask(
    opening: str,
    moves: str = "",
    variant: str = "shogi",
    protocol: str = "usi",
    files: tuple[Path, ...] = (),
    **more: int,
) -> Any:
    game = {"opening": opening, "opening_seed": 0, "moves": moves.split(), **more}
    request = json.dumps({"id": 1, "variant": variant, "protocol": protocol, **game})
    command = [sys.executable, "-m", "rungs.variants", *map(str, files)]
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


def test_a_dropped_pawn_may_check_and_may_not_mate() -> None:
    legal = ask("7nk/9/7G1/9/9/9/9/9/K8 b GP 1")["legal_moves"]
    assert "P*1b" not in legal
    assert "G*1b" in legal
    assert "P*9h" not in ask("8k/9/9/9/9/9/1g7/9/KN7 w p 1")["legal_moves"]
    assert "P*1b" in ask("8k/9/7G1/9/9/9/9/9/K8 b P 1")["legal_moves"]


def test_a_fen_and_an_sfen_give_the_same_side_to_move_over_either_protocol() -> None:
    board = "4k4/9/9/9/9/9/9/9/4K4"
    fen = f"{board}[PPp] b - - 0 1"
    for line in (
        fen,
        f"fen {fen}",
        f"{board} w 2Pp 2",
        f"position sfen {board} w 2Pp 2",
    ):
        over_usi = ask(line)
        over_uci = ask(line, protocol="uci")
        assert (over_usi["turn"], over_usi["start"]) == (1, f"{board} w 2Pp 2")
        assert (over_uci["turn"], over_uci["start"]) == (1, fen)
    assert ask(f"{board} b - 1", protocol="uci")["turn"] == 0
    assert ask(f"{board} b - - 0 1")["turn"] == 1


def test_a_position_in_which_the_king_can_be_taken_is_refused() -> None:
    assert "not to move is in check" in ask("4k4/9/9/9/4R4/9/9/9/K8 b - 1")["error"]


def test_a_file_of_variants_is_loaded_with_its_rule_on_dropped_pawns(
    tmp_path: Path,
) -> None:
    ini = tmp_path / "variants.ini"
    ini.write_bytes(
        b"[strict:shogi]\r\n[lax:shogi]\r\nshogiPawnDropMateIllegal = false\r\n"
    )
    position = "7nk/9/7G1/9/9/9/9/9/K8 b P 1"
    assert "P*1b" not in ask(position, variant="strict", files=(ini,))["legal_moves"]
    assert "P*1b" in ask(position, variant="lax", files=(ini,))["legal_moves"]
    assert "no variant `lax`" in ask(position, variant="lax")["error"]


def board(
    opening: str, moves: str = "", variant: str = "shogi", protocol: str = "usi"
) -> Any:
    return ask(opening, moves, variant, protocol, board_for=0)["board"]


def test_a_board_is_announced_at_the_start_and_sent_only_on_request() -> None:
    first, later = ask("startpos"), ask("startpos", "7g7f")
    assert (first["has_board"], first["usual_start"]) == (True, "startpos")
    assert "board" not in first and not {"board", "has_board"} & later.keys()


def test_shogi_has_its_hands_its_promotions_and_its_check() -> None:
    moves = board("startpos", "7g7f 3c3d")["moves"]
    assert moves["8h2b+"] == {
        "squares": ["8h", "2b"],
        "text": "B8hx2b+",
        "choice": "Promote",
    }
    assert moves["8h2b"]["choice"] == "Do not promote"

    promoted = board("startpos", "7g7f 3c3d 8h2b+")
    assert (promoted["hands"], promoted["check"]) == (["B", ""], False)
    assert promoted["pieces"][promoted["cells"][1][7]]["name"] == "Sente's horse"
    assert board("startpos", "7g7f 3c3d 8h3c+")["check"] == "5a"
    drop = board("startpos", "7g7f 3c3d 8h2b+ 3a2b 2g2f")["moves"]["B*5e"]
    assert (drop["hand"], drop["squares"]) == ("b", ["5e"])


def test_each_forbidden_drop_has_its_rule() -> None:
    moves = board("7nk/9/7G1/9/9/9/4P4/9/K8 b NP 1")["moves"]
    for move, words in {
        "P*1b": "may not give mate",
        "P*5e": "unpromoted pawn",
        "P*9a": "never move",
        "N*9b": "never move",
    }.items():
        assert words in moves[move]["refusal"]
    assert "refusal" not in moves["P*9b"]
    assert "check" in board("r7k/9/9/9/9/9/9/9/K8 b G 1")["moves"]["G*5e"]["refusal"]


@pytest.mark.parametrize(
    "variant",
    ["amazons", "ataxx", "janggi", "kyotoshogi", "placement", "seirawan", "troitzky"],
)
def test_clicks_tell_every_legal_move_from_the_others(variant: str) -> None:
    reply = ask("startpos", "", variant, "uci", board_for=0)
    shown = reply["board"]
    names = {column + row for column in shown["columns"] for row in shown["rows"]}
    clicks = set()
    for move in reply["legal_moves"]:
        told = shown["moves"][move]
        assert set(told.get("squares", [])) <= names
        assert "squares" in told or told["choice"] == "Pass"
        clicks.add((told.get("hand"), *told.get("squares", []), told["choice"]))
    assert len(clicks) == len(reply["legal_moves"])
