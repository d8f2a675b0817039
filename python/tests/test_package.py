"""The installed wheel, as a studio's own tests would use it."""

import subprocess
import sys
from pathlib import Path

import pandas
import pytest
import rungs

DRIVER = """
import numpy
import rungs

def play(request):
    print("This must not reach the replies.")
    dice = numpy.random.RandomState(request["opening_seed"]).randint(20, size=len(request["seats"]))
    nodes = numpy.array([seat["nodes"] for seat in request["seats"]])
    return {"scores": dice + nodes, "moves": [request["opening_seed"]], "nodes_used": nodes}

rungs.serve(play)
"""


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def ladder(seats: str, score: float) -> Path:
    Path("game.py").write_text(DRIVER)
    Path("ladder.toml").write_text(f"""
        game = "driver"
        rung = [{{ name = "easy", nodes = 1 }}, {{ name = "hard", nodes = 9 }}]
        bar.score = {score}
        [driver]
        cmd = '{sys.executable}'
        args = ["game.py"]
        {seats}
    """)
    return Path("ladder.toml")


def test_a_result_asserts_and_loads_into_pandas() -> None:
    result = rungs.run(ladder("seats = 4", 0.6), seed=3)
    assert result and result.verdict == "pass" and result.summary["seed"] == 3
    result.assert_passed()
    steps, games = pandas.DataFrame(result.pairings), result.games()
    assert len(games) == steps["games"].sum() and games["score_3"].max() > 9


def test_a_failure_says_what_to_do() -> None:
    result = rungs.run(ladder("seats = 4", 0.97))
    assert not result and "hard vs easy" in repr(result)
    with pytest.raises(AssertionError, match="under the 97% bar"):
        result.assert_passed()


def test_two_seats_are_checked_and_rated() -> None:
    file = ladder("", 0.6)
    assert rungs.check(file, baseline={"nodes": 15}, elo0=-30).verdict == "fail"
    engines = [{"nodes": 400}, {"nodes": 20}]
    assert rungs.check(game="gomoku", engine=engines, elo0=-50)
    ratings = rungs.rate(rungs.run(file).folder, anchor={"easy": 1000})
    assert ratings["easy"]["elo"] == 1000 < ratings["hard"]["elo"]
    assert list(pandas.DataFrame(ratings.players)["name"]) == ["hard", "easy"]


def test_a_variant_needs_one_line() -> None:
    Path("ladder.toml").write_text("""
        game = "referee"
        referee = { variant = "minishogi" }
        rung = [{ bot = "random" }, { cmd = "fairy-stockfish", nodes = 500 }]
        bar = { score = 0.7, min_games = 10 }
    """)
    result = rungs.run("ladder.toml")
    assert result and not result.warnings


def test_errors_are_exceptions() -> None:
    with pytest.raises(
        rungs.RungsError, match=r"ladder.toml:\d+: .*\n.*from 1 to 16"
    ) as caught:
        rungs.run(ladder("seats = 40", 0.6))
    assert caught.value.status == 2
    with pytest.raises(rungs.RungsError, match="--sede"):
        rungs.run("ladder.toml", sede=1)


def test_the_template_plays_the_same_games_with_the_helper_and_without() -> None:
    init = [sys.executable, "-m", "rungs", "init", "--driver", "seats=3"]
    subprocess.run(init, check=True)
    helped = rungs.run("ladder.toml").games()
    file = Path("ladder.toml")
    file.write_text(file.read_text().replace('["driver.py"]', '["-S", "driver.py"]'))
    assert helped.equals(rungs.run(file).games())
