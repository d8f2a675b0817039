"""Runs the program, and turns its JSON into results."""

import json
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas

File = str | os.PathLike[str]

# These flags are given once for each item of a list, or for each key of a dictionary.
_REPEATED = {"engine", "anchor"}


class RungsError(Exception):
    """Bad input (`status` 2), a broken run (4) or a failed build (5). `details` is its JSON."""

    def __init__(self, status: int, details: Mapping[str, Any]) -> None:
        self.status, self.details = status, details
        place = f"{details['file']}:{details['line']}: " if details.get("file") else ""
        advice = f"\nhelp: {details['help']}" if details.get("help") else ""
        super().__init__(f"{place}{details['message']}{advice}")


@dataclass(frozen=True, repr=False)
class Result:
    """The results of a run, a check or a calibration. It is true only if the verdict is a pass.

    `players` and `pairings` are lists of dictionaries, which `pandas.DataFrame` takes.
    """

    summary: dict[str, Any]
    """All of the command's JSON."""
    status: int

    @property
    def verdict(self) -> Literal["pass", "fail", "inconclusive"] | None:
        """That of the whole command, so a step that has drifted is a fail."""
        verdicts: dict[int, Literal["pass", "fail", "inconclusive"]]
        verdicts = {0: "pass", 1: "fail", 3: "inconclusive"}
        return verdicts.get(self.status) if self.summary.get("verdict") else None

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def players(self) -> list[dict[str, Any]]:
        return list(self.summary["players"])

    @property
    def pairings(self) -> list[dict[str, Any]]:
        return list(self.summary["pairings"])

    @property
    def warnings(self) -> list[dict[str, str]]:
        return list(self.summary["warnings"])

    @property
    def folder(self) -> Path:
        return Path(self.summary["folder"])

    def games(self) -> "pandas.DataFrame":
        """The run's `games.csv`. This needs pandas."""
        import pandas

        return pandas.read_csv(
            self.folder / "games.csv", keep_default_na=False, na_values=[""]
        )

    def assert_passed(self) -> None:
        """Raises an `AssertionError` that says what to do about each step that did not pass."""
        __tracebackhide__ = True
        if not self.passed:
            advice = [step["advice"] for step in self.pairings if step["advice"]]
            advice += [self.summary.get("calibration", {}).get("explanation", "")]
            raise AssertionError(
                "\n".join([repr(self), *advice, f"See {self.folder}."])
            )

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        steps = [
            f"{it['a']} vs {it['b']} {it['score']:.1%} {it['verdict']}"
            for it in self.pairings
        ]
        return f"<rungs {self.verdict or 'without a verdict'}: {'; '.join(steps)}>"


@dataclass(frozen=True)
class Ratings:
    """The results of `rate`. `players` is a list of dictionaries, which `pandas.DataFrame` takes."""

    summary: dict[str, Any]

    @property
    def players(self) -> list[dict[str, Any]]:
        """The strongest first. With `ladder` or `levels`, the levels alone, the weakest first."""
        return list(self.summary["levels" if "levels" in self.summary else "players"])

    @property
    def warnings(self) -> list[dict[str, str]]:
        return list(self.summary["warnings"])

    def __getitem__(self, name: str) -> dict[str, Any]:
        return {player["name"]: player for player in self.players}[name]


def executable() -> Path:
    """The `rungs` program that was installed with this package."""
    files = metadata.distribution("rungs").files or []
    program = next(file for file in files if file.name in ("rungs", "rungs.exe"))
    return Path(str(program.locate())).resolve()


def wait_for(arguments: Sequence[str], stdout: int | None) -> tuple[int, bytes]:
    """Runs the program. An interrupt lets it store its games first."""
    with subprocess.Popen([executable(), *arguments], stdout=stdout) as process:
        try:
            output = process.communicate()[0]
        except KeyboardInterrupt:
            process.send_signal(signal.SIGTERM)
            process.communicate()
            raise
    return process.returncode, output


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _flag(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        words = [f"{key}={_text(item)}" for key, item in value.items()]
        return (
            [f"{flag}={word}" for word in words] if name == "anchor" else [flag, *words]
        )
    if isinstance(value, (list, tuple)):
        if name in _REPEATED:
            return [word for item in value for word in _flag(name, item)]
        value = ",".join(map(_text, value))
    return [f"{flag}={_text(value)}"]


def _call(
    command: str, files: Sequence[File], flags: Mapping[str, object]
) -> tuple[Any, int]:
    words = [word for item in {"quiet": True, **flags}.items() for word in _flag(*item)]
    paths = ["--", *map(_text, files)] if files else []
    status, output = wait_for([command, "--json", *words, *paths], subprocess.PIPE)
    printed: dict[str, Any]
    printed = (
        json.loads(output)
        if output
        else {"error": {"message": f"exit status {status}"}}
    )
    if "error" in printed:
        raise RungsError(status, printed["error"])
    if "folder" in printed:
        printed["folder"] = os.path.abspath(printed["folder"])
    return printed, status


def run(ladder: File, **flags: object) -> Result:
    """Plays a ladder file, or resumes its run."""
    return Result(*_call("run", [ladder], flags))


def check(file: File | None = None, **flags: object) -> Result:
    """Tests a candidate against its baseline: `check("ladder.toml", baseline={"cmd": "./old"})`.

    Without a file, give `game` and `engine=[{"cmd": "./new"}, {"cmd": "./old"}]`.
    """
    return Result(*_call("check", [] if file is None else [file], flags))


def calibrate(ladder: File, write: File, **flags: object) -> Result:
    """Writes a ladder of even rungs, and confirms it. The search is `summary["calibration"]`."""
    return Result(*_call("calibrate", [ladder], {"write": write, **flags}))


def rate(*files: File, **flags: object) -> Ratings:
    """Rates the players of CSV or PGN files, or of run folders."""
    return Ratings(_call("rate", files, flags)[0])
