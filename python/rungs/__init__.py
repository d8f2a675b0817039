"""Validates and calibrates the difficulty levels of a game bot.

`run`, `check`, `calibrate` and `rate` call the `rungs` program, which this package carries. Their
keyword arguments are its flags: `max_games=400` is `--max-games 400`. `serve` makes a driver.
"""

from ._commands import (
    Ratings,
    Result,
    RungsError,
    calibrate,
    check,
    executable,
    rate,
    run,
)
from ._driver import Reply, Request, Seat, serve

__all__ = [
    "Ratings",
    "Reply",
    "Request",
    "Result",
    "RungsError",
    "Seat",
    "calibrate",
    "check",
    "executable",
    "rate",
    "run",
    "serve",
]
