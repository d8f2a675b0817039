"""The OpenSpiel template."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyspiel
import pytest
import rungs


def init(folder: Path, game: str) -> tuple[Path, str]:
    """The ladder file, and the error if it was refused."""
    file = folder / game / "ladder.toml"
    words = [
        "init",
        str(file),
        "--driver-template",
        "openspiel",
        "--rules",
        f"game={game}",
    ]
    done = subprocess.run(
        [rungs.executable(), *words], capture_output=True, text=True, check=False
    )
    return file, done.stderr if done.returncode else ""


def ask(script: Path, game: str, requests: list[dict[str, Any]]) -> list[Any]:
    """The replies of one of the template's programs."""
    lines = "".join(json.dumps({"id": 1, **request}) + "\n" for request in requests)
    output = subprocess.check_output(
        [sys.executable, script, game], input=lines, text=True
    )
    return [json.loads(line) for line in output.splitlines()]


# The second game has dice, as backgammon does, and the third has hidden cards and four seats, as
# hearts does. The ladders of those two longer games take minutes.
@pytest.mark.parametrize(
    ("game", "kind", "driver_seats"),
    [
        ("connect_four", "referee", 0),
        ("einstein_wurfelt_nicht", "referee", 0),
        ("oh_hell(players=4,num_tricks_fixed=4)", "driver", 4),
    ],
)
def test_the_ladder_passes_as_it_is_written(
    tmp_path: Path, game: str, kind: str, driver_seats: int
) -> None:
    result = rungs.run(init(tmp_path, game)[0], out=tmp_path / "out")
    result.assert_passed()
    assert result.summary["game"] == kind and not result.warnings
    assert len(result.summary.get("seats", [])) == driver_seats


def test_backgammon_has_the_budgets_of_a_long_game(tmp_path: Path) -> None:
    lines = init(tmp_path, "backgammon")[0].read_text().splitlines()
    budgets = [line for line in lines if line.startswith("nodes")]
    assert budgets == ["nodes = 1", "nodes = 6", "nodes = 36"]


def test_a_two_player_game_has_temperature_a_prior_and_a_review(tmp_path: Path) -> None:
    ladder, out = init(tmp_path, "connect_four")[0], tmp_path / "out"
    head = ladder.read_text().partition("[[rung]]")[0]
    ladder.write_text(
        head + "[[rung]]\nnodes = 1\n"
        "[[rung]]\nnodes = 30\ntemperature = 600\nprior_weight = 0.5\n"
        "review = { max_wins_in_one_missed = 0 }\n"
        "[[rung]]\nnodes = 200\n"
        "[bar]\nscore = 0.5\nrule = 'observed'\ngames = 20\n"
    )
    rungs.run(ladder, out=out).assert_passed()
    words = ["review", str(out), "--moves", "60", "--games", "20", "--json"]
    review = json.loads(subprocess.check_output([rungs.executable(), *words]))
    random, tempered, plain = review["players"]
    assert review["verdict"] == "pass" and random["wins_in_one_missed"] > 0
    assert min(random["mean_loss"], tempered["mean_loss"]) > plain["mean_loss"]


def test_the_referee_shows_no_side_the_others_card(tmp_path: Path) -> None:
    referee = init(tmp_path, "kuhn_poker")[0].with_name("referee.py")
    deals = [{"opening_seed": seed, "opening": None} for seed in range(60)]
    starts = ask(referee, "kuhn_poker", [{**deal, "moves": []} for deal in deals])
    ends = ask(
        referee, "kuhn_poker", [{**deal, "moves": ["Bet", "Bet"]} for deal in deals]
    )
    guessed = 0
    for start, end in zip(starts, ends):
        own, other = map(int, end["diagram"].split()[:2])
        assert (
            start["hidden"] and "history" not in start and start["diagram"] == str(own)
        )
        assert start["position"]["actions"][0] == own
        guessed += start["position"]["actions"][1] == other
    # Of the two cards that are left, a fair guess is right half of the time.
    assert 18 <= guessed <= 42


def test_a_ladder_is_calibrated(tmp_path: Path) -> None:
    ladder, new = init(tmp_path, "connect_four")[0], tmp_path / "new.toml"
    result = rungs.calibrate(ladder, new, rungs=4, tolerance=40, out=tmp_path / "out")
    result.assert_passed()
    assert len(result.players) == 4


def test_every_game_plays_a_round_that_replays_or_is_refused_by_name(
    tmp_path: Path,
) -> None:
    def is_offered(game: str) -> bool:
        file, refusal = init(tmp_path, game)
        if refusal:
            assert f"`{game}` cannot be played" in refusal
            return False
        head = file.read_text().partition("[[rung]]")[0]
        if "[referee]" in head:
            # Random play of a few games goes on for thousands of plies.
            head += "[adjudication]\nmax_moves = 100\n"
        rungs_ = "[[rung]]\nnodes = 1\n[[rung]]\nnodes = 3\n"
        file.write_text(
            head + rungs_ + "[bar]\nscore = 0.5\nrule = 'observed'\ngames = 2\n"
        )
        result = rungs.run(file, out=file.parent / "out", threads=1)
        assert result.pairings[0]["forfeits"] == 0 < result.pairings[0]["games"], game
        codes = [warning["code"] for warning in result.warnings]
        assert not {"driver-varies", "not-replayable"} & set(codes), game
        return True

    games = [
        kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable
    ]
    with ThreadPoolExecutor(2) as pool:
        offered = {
            game for game, is_it in zip(games, pool.map(is_offered, games)) if is_it
        }
    assert (
        len(offered) > 40
        and {"2048", "backgammon", "euchre", "go", "oh_hell"} <= offered
    )
    assert not offered & {"goofspiel", "hanabi", "kriegspiel", "stones_and_gems"}


# Each game has a legal first move, the squares to click for it, and what then stands on the last.
@pytest.mark.parametrize(
    ("game", "move", "squares", "piece"),
    [
        ("connect_four", "x3", [38], "red piece"),
        ("tic_tac_toe", "x(0,1)", ["b3"], "black piece"),
        ("othello", "d3", ["d3"], "black piece"),
        ("checkers", "a3b4", ["a3", "b4"], "white piece"),
        ("breakthrough", "a7a6", ["a7", "a6"], "black piece"),
        ("chess", "Nf3", ["g1", "f3"], "white knight"),
        ("go(board_size=9)", "B_j9", ["j9"], "black piece"),
    ],
)
def test_a_move_puts_its_piece_on_the_square_that_is_clicked(
    tmp_path: Path, game: str, move: str, squares: list[Any], piece: str
) -> None:
    script = init(tmp_path, "connect_four")[0].with_name("referee.py")
    start = {"opening_seed": 1, "opening": None, "moves": []}
    asked = [
        start,
        {**start, "board_for": 0},
        {**start, "moves": [move], "board_for": 0},
    ]
    plain, before, after = ask(script, game, asked)
    assert plain["has_board"] and "board" not in plain
    assert before["board"]["moves"][move]["squares"] == squares

    board = after["board"]
    names = [f"{column}{row}" for row in board["rows"] for column in board["columns"]]
    cell = squares[-1] if isinstance(squares[-1], int) else names.index(squares[-1])
    assert board["pieces"]["".join(board["cells"])[cell]]["name"] == piece
