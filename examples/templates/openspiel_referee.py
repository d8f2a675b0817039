"""A referee for rungs of a two-player game of OpenSpiel, such as `referee.py connect_four`.

A move is written as OpenSpiel names it, without spaces. A bot's `position` has the `actions` that
lead to the state, those of chance included, and the `ids` of the legal moves. If the game has hidden
information, the actions are of another deal, which the side to move cannot tell from the true one.
"""

import contextlib
import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyspiel
from openspiel_search import Kind, draw, is_open, redeal, replay

# A move may have 100 bytes, and a name may need a number after it.
MAX_NAME_BYTES = 80

# How many positions are remembered, so that a request need not replay its whole game.
CACHE_SIZE = 2000

# How often a deal is tried, since OpenSpiel now and then makes one that cannot be played on.
DEALS = 20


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
        print(json.dumps({"id": asked["id"], **answer}), flush=True)
