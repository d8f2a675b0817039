"""The OpenSpiel template."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


@pytest.mark.parametrize(
    ("game", "seats"), [("connect_four", 2), ("backgammon", 2), ("hearts", 4)]
)
def test_the_ladder_passes_as_it_is_written(
    tmp_path: Path, game: str, seats: int
) -> None:
    result = rungs.run(init(tmp_path, game)[0])
    result.assert_passed()
    assert len(result.summary["seats"]) == seats and not result.warnings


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
        rungs_ = "[[rung]]\nnodes = 1\n[[rung]]\nnodes = 3\n"
        file.write_text(
            head + rungs_ + "[bar]\nscore = 0.5\nrule = 'observed'\ngames = 2\n"
        )
        result = rungs.run(file, out=file.parent / "out", threads=1)
        assert result.pairings[0]["rounds"] == 1, game
        assert "driver-varies" not in [
            warning["code"] for warning in result.warnings
        ], game
        return True

    games = [
        kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable
    ]
    with ThreadPoolExecutor(2) as pool:
        offered = {
            game for game, is_it in zip(games, pool.map(is_offered, games)) if is_it
        }
    assert len(offered) > 40 and {"2048", "euchre", "go", "oh_hell"} <= offered
    assert not offered & {"goofspiel", "hanabi", "kriegspiel", "stones_and_gems"}
