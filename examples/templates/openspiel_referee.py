"""A referee for rungs of a two-player game of OpenSpiel, such as `referee.py connect_four`.

A move is written as OpenSpiel names it, without spaces. A bot's `position` has the `actions` that
lead to the state, those of chance included, and the `ids` of the legal moves. If the game has hidden
information, the actions are of another deal, which the side to move cannot tell from the true one.

The games in `LOOKS` have a board to click on, and the others are shown as OpenSpiel prints them.
"""

import contextlib
import json
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pyspiel
from openspiel_search import Kind, draw, is_open, redeal, replay

# A move may have 100 bytes, and a name may need a number after it.
MAX_NAME_BYTES = 80

# How many positions are remembered, so that a request need not replay its whole game.
CACHE_SIZE = 2000

# How often a deal is tried, since OpenSpiel now and then makes one that cannot be played on.
DEALS = 20

# The most rows or columns of a board that rungs draws.
MAX_SIDE = 26


class Look(NamedTuple):
    """How a game's board is printed by OpenSpiel, and how it is to be drawn."""

    # The character of an empty square.
    empty: str
    # The characters of each seat's pieces. Any after the first are crowned.
    men: tuple[str, str]
    colours: tuple[str, str]
    style: str
    # Where the first seat's side of the board is printed, if the seats have sides.
    home: str = ""


BLACK_FIRST = ("black", "white")
WHITE_FIRST = ("white", "black")

LOOKS = {
    "breakthrough": Look(".", ("b", "w"), BLACK_FIRST, "checkered", "top"),
    "checkers": Look(".", ("o8", "+*"), WHITE_FIRST, "checkered", "bottom"),
    # In OpenSpiel's chess, Black has the first seat.
    "chess": Look(".", ("kqrbnp", "KQRBNP"), BLACK_FIRST, "checkered", "top"),
    "clobber": Look(".", ("o", "x"), WHITE_FIRST, "squares"),
    "connect_four": Look(".", ("x", "o"), ("red", "yellow"), "holes"),
    "go": Look("+", ("X", "O"), BLACK_FIRST, "points"),
    "gomoku": Look(".", ("b", "w"), BLACK_FIRST, "points"),
    "lines_of_action": Look(".", ("x", "o"), BLACK_FIRST, "checkered"),
    "mnk": Look(".", ("x", "o"), BLACK_FIRST, "points"),
    "othello": Look("-", ("x", "o"), BLACK_FIRST, "squares"),
    "tic_tac_toe": Look(".", ("x", "o"), BLACK_FIRST, "squares"),
}

CHESSMEN = ("king", "queen", "rook", "bishop", "knight", "pawn")


@dataclass
class Node:
    """A state in which a player is to move, or in which the game is over."""

    state: pyspiel.State
    seed: int
    # How many outcomes of chance came before it.
    draws: int = 0

    def __post_init__(self) -> None:
        # The n-th roll or card depends only on the seed, so both games of a pair have the same luck.
        while self.state.is_chance_node():
            rng = random.Random(f"{self.seed} {self.draws}")
            self.state.apply_action(draw(self.state, rng))
            self.draws += 1

    @cached_property
    def ids(self) -> dict[str, int]:
        """OpenSpiel's action for each legal move. Moves of one name are told apart by number."""
        names = {action: self.name(action) for action in self.state.legal_actions()}
        uses = Counter(names.values())
        return {
            name if uses[name] == 1 else f"{name}@{action}": action
            for action, name in names.items()
        }

    def name(self, action: int) -> str:
        # Backgammon's names begin with the action's number.
        words = self.state.action_to_string(action).removeprefix(f"{action} - ").split()
        name = "_".join(words)
        return name if 0 < len(name.encode()) <= MAX_NAME_BYTES else str(action)

    def after(self, move: str) -> "Node":
        return Node(self.state.child(self.ids[move]), self.seed, self.draws)


class Referee:
    def __init__(self, game: pyspiel.Game) -> None:
        self.game = game
        self.name: str = game.get_type().short_name
        self.cache: dict[tuple[int, tuple[str, ...]], Node] = {}

    def node(self, seed: int, moves: tuple[str, ...]) -> Node:
        if len(self.cache) > CACHE_SIZE:
            self.cache.clear()
        known = len(moves)
        while known > 0 and (seed, moves[:known]) not in self.cache:
            known -= 1
        if known > 0:
            node = self.cache[seed, moves[:known]]
        else:
            node = Node(self.game.new_initial_state(), seed)
        for count in range(known + 1, len(moves) + 1):
            node = self.cache[seed, moves[:count]] = node.after(moves[count - 1])
        return node

    def show(self, asked: dict[str, Any]) -> dict[str, Any]:
        """The fields of a reply that concern its board."""
        if self.name not in LOOKS:
            return {}
        if "board_for" in asked:
            node = self.node(asked["opening_seed"], tuple(asked["moves"]))
            return {"board": board(self.name, node)}
        return {} if asked["moves"] else {"has_board": True}

    def judge(self, seed: int, opening: str | None, moves: list[str]) -> dict[str, Any]:
        if opening not in (None, "startpos"):
            return {"error": "an opening is `startpos`, and then any `moves`"}
        node = self.node(seed, tuple(moves))
        state = node.state
        if state.is_terminal():
            return {"scores": state.returns(), "diagram": str(state)}
        reply = {"turn": state.current_player(), "legal_moves": list(node.ids)}
        if not is_open(self.game):
            actions = disguise(state, random.Random(f"{seed} {len(moves)} deal"))
            position = {"actions": actions, "ids": node.ids}
            return {
                **reply,
                "position": position,
                "diagram": view(state),
                "hidden": True,
            }
        return {
            **reply,
            "position": {"actions": state.history(), "ids": node.ids},
            "diagram": str(state),
            "history": moves,
            # Trying a move would show the next roll.
            "hidden": self.game.get_type().chance_mode != Kind.ChanceMode.DETERMINISTIC,
        }


def read_rows(name: str, state: pyspiel.State) -> list[str]:
    """The rows of a printed board from the top, with a dot for an empty square."""
    look = LOOKS[name]
    text = str(state)
    if name == "chess":
        ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), text.split()[0])
        return ranks.split("/")
    if name == "checkers":
        # A king is printed as an 8, which must not be taken for a part of its row's number.
        width = state.get_game().get_parameters()["columns"]
        return [line[-width:] for line in text.splitlines()[:-1]]
    # A row's number comes before it, and in Othello after it too.
    squares = re.escape(look.empty + "".join(look.men))
    row = re.compile(rf"([{squares}]+)\d*")
    lines = [
        re.sub(r"^\s*\d+", "", line).replace(" ", "") for line in text.splitlines()
    ]
    rows = [found[1] for found in map(row.fullmatch, lines) if found]
    return [cells.replace(look.empty, ".") for cells in rows]


def describe_pieces(name: str) -> dict[str, Any]:
    look = LOOKS[name]
    pieces: dict[str, Any] = {}
    for men, colour in zip(look.men, look.colours, strict=True):
        for rank, symbol in enumerate(men):
            if name == "chess":
                piece = {"name": f"{colour} {CHESSMEN[rank]}", "shape": CHESSMEN[rank]}
            elif rank > 0:
                piece = {"name": f"{colour} king", "text": "K"}
            else:
                piece = {"name": f"{colour} piece"}
            pieces[symbol] = {**piece, "colour": colour}
    return pieces


def describe_move(name: str, node: Node, move: str, rows: list[str]) -> dict[str, Any]:
    """The squares of a legal move, each as its name or its index from the top left."""
    action = node.ids[move]
    width = len(rows[0])
    if name == "connect_four":
        column = list(range(action, width * len(rows), width))
        landing = max(cell for cell in column if rows[cell // width][action] == ".")
        column.remove(landing)
        return {"squares": [landing], "also": column, "text": str(action)}
    if name in ("gomoku", "mnk", "tic_tac_toe"):
        square = f"{chr(ord('a') + action % width)}{len(rows) - action // width}"
        return {"squares": [square], "text": square}
    if name == "chess":
        written = pyspiel.chess.action_to_move(action, node.state.board()).to_lan()
        return {"squares": [written[:2], written[2:4]]}
    return {"squares": re.findall(r"[a-z]\d+", move.partition("@")[0])}


def board(name: str, node: Node) -> dict[str, Any] | None:
    """The position for people to see and click on. docs/reference/boards.md has every field.

    With unusual parameters a game may print no grid that can be drawn.
    """
    rows = read_rows(name, node.state)
    if len({len(row) for row in rows}) != 1 or max(len(rows), len(rows[0])) > MAX_SIDE:
        return None
    look = LOOKS[name]
    columns: list[Any] = list("abcdefghijklmnopqrstuvwxyz"[: len(rows[0])])
    numbers: list[Any] = list(range(len(rows), 0, -1))
    if name == "go":
        columns = list("abcdefghjklmnopqrstuvwxyz"[: len(rows[0])])
    elif name == "othello":
        numbers.reverse()
    elif name == "connect_four":
        columns, numbers = list(range(len(columns))), [chr(96 + row) for row in numbers]
    moves = {move: describe_move(name, node, move, rows) for move in node.ids}
    if look.home == "top":
        rows = [row[::-1] for row in reversed(rows)]
        columns.reverse()
        numbers.reverse()
    return {
        "cells": rows,
        "columns": columns,
        "rows": numbers,
        "style": look.style,
        "flips": bool(look.home),
        "pieces": describe_pieces(name),
        "seats": [colour.capitalize() for colour in look.colours],
        "moves": moves,
    }


def disguise(state: pyspiel.State, rng: random.Random) -> list[int] | None:
    """The actions of a game that looks the same to the side to move, if one can be dealt."""
    for _ in range(DEALS):
        with contextlib.suppress(pyspiel.SpielError, IndexError):
            actions: list[int] = redeal(state, rng).history()
            world = replay(state.get_game(), actions)
            is_same_turn = world.current_player() == state.current_player()
            if is_same_turn and world.legal_actions() == state.legal_actions():
                return actions
    return None


def view(state: pyspiel.State) -> str:
    """What the side to move knows, as text."""
    kind = state.get_game().get_type()
    if kind.provides_information_state_string:
        return str(state.information_state_string())
    if kind.provides_observation_string:
        return str(state.observation_string())
    return "OpenSpiel cannot show this game to one side."


if __name__ == "__main__":
    referee = Referee(pyspiel.load_game(sys.argv[1]))
    for line in sys.stdin:
        asked = json.loads(line)
        answer = referee.judge(asked["opening_seed"], asked["opening"], asked["moves"])
        if "error" not in answer:
            answer.update(referee.show(asked))
        print(json.dumps({"id": asked["id"], **answer}), flush=True)
