"""A referee for shogi, crazyhouse, makruk and the other variants that pyffish knows.

rungs starts it for `referee = { variant = "shogi" }`. Its one argument, if any, is a file of more
variants, in the format of Fairy-Stockfish's variants.ini. It is a program of its own, and nothing
imports it, because pyffish is under the GPL.
"""

import functools
import json
import random
import re
import string
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pyffish

START = "startpos"
OPENING_PLIES = 4

# A game with drops may have no rule that ends it. Computer shogi draws at this length.
MAX_PLIES_WITH_DROPS = 512

MAX_VARIANTS_FILE_BYTES = 1 << 20

BUILT_IN_VARIANTS = frozenset(pyffish.variants())

# The board, the side to move, the pieces in hand, and perhaps the number of the ply.
SFEN = re.compile(r"([^\s\[]+)\s+([bw])\s+(-|(?:\d{0,2}[A-Za-z])+)(?:\s+(\d{1,6}))?")

# The side to move in a FEN or an SFEN. The first player is `w` in a FEN, and `b` in an SFEN.
OTHER_SIDE = {"w": "b", "b": "w"}

# The letters that a king may have. A file of variants may add to them.
king_letters = {"K"}

# A move as Fairy-Stockfish writes it: a drop or a square, a square, any promotion or gated piece
# with its square, and any square that is then blocked.
MOVE = re.compile(
    r"(?:(?P<drop>\+?[A-Z])@|(?P<origin>[a-z]\d+))(?P<target>[a-z]\d+)"
    r"(?P<suffix>[a-z+-]?)(?P<gate>[a-z]\d+)?(?:,[a-z]\d+(?P<wall>[a-z]\d+))?"
)

CHESSMEN = {
    "K": "king",
    "Q": "queen",
    "R": "rook",
    "B": "bishop",
    "N": "knight",
    "P": "pawn",
}

# The character and the name of each piece.
SHOGI_PIECES = {
    "K": ("玉", "king"),
    "R": ("飛", "rook"),
    "B": ("角", "bishop"),
    "G": ("金", "gold"),
    "S": ("銀", "silver"),
    "N": ("桂", "knight"),
    "L": ("香", "lance"),
    "P": ("歩", "pawn"),
    "+R": ("竜", "dragon"),
    "+B": ("馬", "horse"),
    "+S": ("全", "promoted silver"),
    "+N": ("圭", "promoted knight"),
    "+L": ("杏", "promoted lance"),
    "+P": ("と", "tokin"),
}

# The first seat's character, the second's, and the name of each piece.
XIANGQI_PIECES = {
    "K": ("帥", "將", "general"),
    "A": ("仕", "士", "advisor"),
    "B": ("相", "象", "elephant"),
    "N": ("馬", "馬", "horse"),
    "R": ("車", "車", "chariot"),
    "C": ("炮", "炮", "cannon"),
    "P": ("兵", "卒", "soldier"),
}

# The variants whose pieces are all those of shogi, and promote as they do there.
SHOGI_SETS = {
    "shogi",
    "checkshogi",
    "euroshogi",
    "gorogoro",
    "judkins",
    "mini",
    "minishogi",
    "okisakishogi",
    "shoshogi",
}

# The variants that are played with plain stones, and whose hands are only a supply of those.
STONE_GAMES = ("ataxx", "clobber", "flip")

Moves = tuple[str, ...]


class RefusalError(Exception):
    """The variant or the opening cannot be played."""


class Start(NamedTuple):
    """The position before a game's moves."""

    fen: str
    # As it is written for engines: `startpos`, an SFEN over USI, or else a FEN.
    for_engines: str


class Standing(NamedTuple):
    """A position, and whether the game goes on from it."""

    fen: str
    legal_moves: list[str]
    # If there is no legal move: the result for the side to move, and how the game ended.
    value: int = 0
    termination: str = ""


@functools.cache
def load_variants(path: str) -> None:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_VARIANTS_FILE_BYTES + 1)
    except OSError as cause:
        raise RefusalError(f"cannot read {path}: {cause.strerror}") from cause
    if len(content) > MAX_VARIANTS_FILE_BYTES:
        raise RefusalError(f"{path} is over the limit of 1 MiB")
    # Engines read the same file, and would silently find other variants in it than we did.
    if b"\0" in content or content.startswith(b"\xef\xbb\xbf["):
        raise RefusalError(f"save {path} as UTF-8 without a byte order mark")

    text = "\n".join(content.decode("utf-8-sig", errors="replace").splitlines())
    pyffish.load_variant_config(text + "\n")
    kings = re.findall(r"^\s*king\s*=\s*([A-Za-z])", text, re.MULTILINE)
    king_letters.update(letter.upper() for letter in kings)


@functools.cache
def board_size(variant: str) -> tuple[int, int]:
    """The files and the ranks."""
    if variant not in pyffish.variants() or pyffish.two_boards(variant):
        raise RefusalError(
            f"pyffish has no variant `{variant}` for two players, "
            "and no file under `variants` defines one"
        )
    ranks = rows(pyffish.start_fen(variant))
    return len(ranks[0]), len(ranks)


def rows(fen: str) -> list[list[str]]:
    """The pieces of each rank from the top, with a dot for an empty square."""
    board = re.sub(r"\d+", lambda gap: "." * int(gap[0]), re.split(r"[\[ ]", fen)[0])
    return [re.findall(r"\+?[^+~]~?", rank) for rank in board.split("/")]


def is_first_to_move(fen: str) -> bool:
    return fen.split()[1] == "w"


@functools.cache
def to_usi(variant: str, move: str) -> str:
    """USI numbers the files from the right, and letters the ranks from the top."""
    files, ranks = board_size(variant)

    def square(found: re.Match[str]) -> str:
        return f"{files - (ord(found[1]) - ord('a'))}{chr(ord('a') + ranks - int(found[2]))}"

    return re.sub(r"([a-z])(\d+)", square, move).replace("@", "*")


@functools.cache
def from_usi(variant: str, move: str) -> str:
    files, ranks = board_size(variant)

    def square(found: re.Match[str]) -> str:
        return f"{chr(ord('a') + files - int(found[1]))}{ranks - (ord(found[2]) - ord('a'))}"

    return re.sub(r"(\d+)([a-z])", square, move).replace("*", "@")


def match_sfen(variant: str, label: str, text: str) -> re.Match[str] | None:
    """The fields of a position, if it is an SFEN. `label` is any `fen` or `sfen` before it.

    Only the position decides, never the protocol. A FEN has its hands in brackets, and has
    castling rights or a count of plies where an SFEN has its hands.
    """
    found = SFEN.fullmatch(text)
    if found is None or label == "sfen":
        return found
    hands = found[3]
    is_short_fen = "K" in hands.upper() or (label == "fen" and hands == "-")
    return found if pyffish.captures_to_hand(variant) and not is_short_fen else None


def fen_of(sfen: re.Match[str]) -> str:
    board, side, hands, ply = sfen.groups(default="1")
    counts = re.findall(r"(\d*)([A-Za-z])", hands)
    pieces = "".join(piece * int(count or 1) for count, piece in counts)
    return f"{board}[{pieces}] {OTHER_SIDE[side]} - - 0 {max(1, (int(ply) + 1) // 2)}"


def check_position(variant: str, fen: str, text: str) -> None:
    """Refuses a `fen` that no game can go on from. `text` is how the user wrote it."""
    if not fen.isascii() or pyffish.validate_fen(fen, variant) != pyffish.FEN_OK:
        raise RefusalError(f"`{text}` is not a position of {variant}")
    # Taking the king would be among the legal moves.
    board, side, *_ = pyffish.get_fen(variant, fen, []).split()
    if pyffish.gives_check(variant, f"{board} {OTHER_SIDE[side]}", []):
        raise RefusalError(f"in `{text}`, the side that is not to move is in check")


@functools.lru_cache(maxsize=1000)
def read_start(variant: str, line: str, is_usi: bool) -> Start:
    """Reads a line of a book, without its moves."""
    # A line of EPD has operations after a semicolon, and one of a shogi book starts as a command.
    words = line.partition(";")[0].split()
    if words[:1] == ["position"]:
        del words[0]
    label = words.pop(0) if words[:1] in (["fen"], ["sfen"]) else ""
    text = " ".join(words)
    if text == START:
        return Start(pyffish.start_fen(variant), START)

    sfen = match_sfen(variant, label, text)
    fen = fen_of(sfen) if sfen else text
    check_position(variant, fen, text)
    if not is_usi:
        return Start(fen, fen)
    if sfen:
        return Start(fen, " ".join(sfen.groups(default="1")))
    is_chess960, as_sfen = False, True
    return Start(fen, pyffish.get_fen(variant, fen, [], is_chess960, as_sfen))


def may_declare_win(fen: str) -> bool:
    """Shogi's rule of 27 points for an entering king, apart from being in check."""
    is_sente = is_first_to_move(fen)
    zone = rows(fen)[:3] if is_sente else rows(fen)[-3:]

    def own(pieces: str) -> list[str]:
        letters = filter(str.isalpha, pieces)
        return [letter.upper() for letter in letters if letter.isupper() == is_sente]

    entered = own("".join(piece for rank in zone for piece in rank))
    counted = entered + own(held_pieces(fen))
    points = sum({"K": 0, "R": 5, "B": 5}.get(piece, 1) for piece in counted)
    return "K" in entered and len(entered) > 10 and points >= (28 if is_sente else 27)


def squares_before_enemy_king(fen: str) -> set[str]:
    """The squares from which a shogi pawn of the side to move would give check."""
    is_first = is_first_to_move(fen)
    step_back = -1 if is_first else 1
    squares = set()
    for rank, pieces in enumerate(reversed(rows(fen)), start=1):
        for file, piece in enumerate(pieces):
            if piece.upper() in king_letters and piece.islower() == is_first:
                squares.add(f"{chr(ord('a') + file)}{rank + step_back}")
    return squares


def may_be_shogi_pawn(variant: str, letter: str) -> bool:
    if variant not in BUILT_IN_VARIANTS:
        return True
    return letter == ("S" if variant == "torishogi" else "P")


def without_pawn_drop_mates(variant: str, fen: str, moves: list[str]) -> list[str]:
    """Where a dropped pawn may not mate, pyffish lists that drop, and lets the mated side win."""
    squares = squares_before_enemy_king(fen)

    def is_foul(move: str) -> bool:
        letter, _, square = move.partition("@")
        if square not in squares or not may_be_shogi_pawn(variant, letter):
            return False
        after = (variant, fen, [move])
        if pyffish.legal_moves(*after) or pyffish.is_immediate_game_end(*after)[0]:
            return False
        return bool(pyffish.gives_check(*after) and pyffish.game_result(*after) > 0)

    return [move for move in moves if not is_foul(move)]


@functools.lru_cache(maxsize=2000)
def stand(variant: str, start: str, moves: Moves) -> Standing:
    game = (variant, start, list(moves))
    fen = pyffish.get_fen(*game)
    legal = sorted(pyffish.legal_moves(*game))
    if not legal:
        reason = "checkmate" if pyffish.gives_check(*game) else "variant-rule"
        return Standing(fen, [], pyffish.game_result(*game), reason)
    has_ended, value = pyffish.is_optional_game_end(*game)
    if has_ended:
        return Standing(fen, [], value, "repetition-or-move-count")

    if pyffish.captures_to_hand(variant):
        legal = without_pawn_drop_mates(variant, fen, legal)
        if not legal:
            return Standing(fen, [], -pyffish.VALUE_MATE, "variant-rule")
        if len(moves) >= MAX_PLIES_WITH_DROPS:
            return Standing(fen, [], 0, "move-limit")
    elif all(pyffish.has_insufficient_material(*game)):
        return Standing(fen, [], 0, "insufficient-material")

    if variant == "shogi" and may_declare_win(fen) and not pyffish.gives_check(*game):
        legal.append("win")
    return Standing(fen, legal)


@functools.lru_cache(maxsize=100)
def generated_opening(variant: str, seed: int) -> Moves:
    rng = random.Random(seed)
    start = pyffish.start_fen(variant)
    moves: Moves = ()
    for _ in range(OPENING_PLIES):
        legal = stand(variant, start, moves).legal_moves
        if not legal:
            raise RefusalError(f"{variant} has no move in its starting position")
        longer = (*moves, rng.choice(legal))
        if stand(variant, start, longer).legal_moves:
            moves = longer
    return moves


def held_pieces(fen: str) -> str:
    """The letters of the pieces in both hands."""
    return fen.partition("[")[2].partition("]")[0].strip("-")


@functools.cache
def coordinates(variant: str, is_usi: bool) -> tuple[list[str], list[str]]:
    """The labels of the files from the left, and of the ranks from the top."""
    files, ranks = board_size(variant)
    if is_usi:
        numbers = [str(files - file) for file in range(files)]
        return numbers, list(string.ascii_lowercase[:ranks])
    numbers = [str(ranks - rank) for rank in range(ranks)]
    return list(string.ascii_lowercase[:files]), numbers


def diagram(variant: str, fen: str, is_usi: bool) -> str:
    files, ranks = coordinates(variant, is_usi)
    lines = [[rank, *pieces] for rank, pieces in zip(ranks, rows(fen), strict=True)]
    text = [" ".join(f"{word:>2}" for word in line) for line in [*lines, ["", *files]]]
    if held_pieces(fen):
        text.append(f"In hand: {held_pieces(fen)}")
    return "\n".join(text)


@functools.cache
def family(variant: str) -> str:
    """Which game's board and pieces suit the variant: shogi, xiangqi, stones or chess."""
    if "shogi" in variant or variant in SHOGI_SETS | {"dobutsu", "micro"}:
        return "shogi"
    if "xiangqi" in variant or variant.startswith(("janggi", "manchu")):
        return "xiangqi"
    if variant.startswith(STONE_GAMES):
        return "stones"
    first_rank = "".join(rows(pyffish.start_fen(variant))[-1])
    return "shogi" if "SGKGS" in first_rank else "chess"


def seat_names(variant: str) -> tuple[str, str]:
    names = {"shogi": ("Sente", "Gote"), "xiangqi": ("Red", "Black")}
    return names.get(family(variant), ("White", "Black"))


def symbol_of(piece: str) -> str:
    """One character for a piece of a FEN. A promoted piece, such as `+P`, gets a circled letter."""
    letter = piece.strip("+~")
    if not piece.startswith("+"):
        return letter
    circled = chr(ord("Ⓐ") + ord(letter.upper()) - ord("A"))
    return circled if letter.isupper() else circled.lower()


def describe_piece(variant: str, piece: str) -> dict[str, Any]:
    """What a piece of a FEN looks like, and what it is called."""
    if piece == "*":
        return {"shape": "wall", "name": "wall"}
    seat = 0 if piece.isupper() else 1
    kind = piece.rstrip("~").upper()
    look: dict[str, Any] = {"text": kind, "promoted": kind.startswith("+")}
    name = kind

    if family(variant) == "shogi":
        look["shape"] = "wedge"
        has_usual_pieces = variant in SHOGI_SETS or variant not in BUILT_IN_VARIANTS
        if has_usual_pieces and kind in SHOGI_PIECES:
            look["text"], name = SHOGI_PIECES[kind]
            look["note"] = kind
    elif family(variant) == "xiangqi":
        look["colour"] = "black" if seat else "red"
        if kind in XIANGQI_PIECES:
            *characters, name = XIANGQI_PIECES[kind]
            look["text"] = characters[seat]
    elif family(variant) == "stones":
        look = {}
        name = "stone"
    elif kind in CHESSMEN:
        name = CHESSMEN[kind]
        look = {"shape": name}
    return {**look, "seat": seat, "name": f"{seat_names(variant)[seat]}'s {name}"}


class BoardWriter:
    """Describes one position for the pages of rungs, as docs/reference/boards.md lays down."""

    def __init__(self, variant: str, fen: str, is_usi: bool) -> None:
        self.variant = variant
        self.fen = fen
        self.is_usi = is_usi
        self.is_first = is_first_to_move(fen)
        self.has_hands = "[" in fen and family(variant) != "stones"
        self.held = held_pieces(fen) if self.has_hands else ""
        # The piece on each square, by Fairy-Stockfish's name for the square.
        self.pieces = {
            f"{string.ascii_lowercase[file]}{rank}": piece.rstrip("~")
            for rank, pieces in enumerate(reversed(rows(fen)), start=1)
            for file, piece in enumerate(pieces)
        }

    def write(self, text: str) -> str:
        """A move or a square, in the protocol's notation."""
        return to_usi(self.variant, text) if self.is_usi else text

    def own(self, letter: str) -> str:
        """The letter of a piece, in the case of the side to move."""
        return letter.upper() if self.is_first else letter.lower()

    def board(self, legal: list[str], is_check: bool) -> dict[str, Any]:
        files, ranks = coordinates(self.variant, self.is_usi)
        kinds = {*self.pieces.values(), *self.held} - {"."}
        styles = {"chess": "checkered", "xiangqi": "points"}
        kings = [
            square
            for square, piece in self.pieces.items()
            if piece in map(self.own, king_letters)
        ]
        board: dict[str, Any] = {
            "cells": ["".join(map(symbol_of, rank)) for rank in rows(self.fen)],
            "columns": files,
            "rows": ranks,
            "style": styles.get(family(self.variant), "squares"),
            "pieces": {
                symbol_of(kind): describe_piece(self.variant, kind) for kind in kinds
            },
            "seats": seat_names(self.variant),
            "flips": family(self.variant) != "stones",
            "check": self.write(kings[0]) if is_check and len(kings) == 1 else is_check,
            "moves": {self.write(move): self.move(move) for move in legal},
        }
        if self.has_hands:
            held = sorted(self.held)
            board["hands"] = [
                "".join(filter(is_of_seat, held))
                for is_of_seat in (str.isupper, str.islower)
            ]
        if legal and self.variant == "shogi":
            board["moves"].update(self.refused_drops(legal, is_check))
        return board

    def move(self, move: str) -> dict[str, Any]:
        """The squares of a legal move, and how it is told."""
        found = MOVE.fullmatch(move)
        if found is None:
            return {"choice": "Declare a win"} if move == "win" else {}
        drop, origin, target, suffix, gate, wall = found.groups(default="")
        if origin == target and not suffix and not wall:
            return {"text": "pass", "choice": "Pass"}

        squares = [self.write(square) for square in (origin, target, wall) if square]
        described: dict[str, Any] = {"squares": squares}
        if drop:
            described["text"] = self.write(move)
            described["choice"] = "Promoted" if "+" in drop else "Unpromoted"
            if self.own(drop[-1]) in self.held:
                described["hand"] = self.own(drop[-1])
            return described

        piece = self.pieces[origin].upper()
        taken = self.pieces[target]
        is_capture = taken != self.own(taken)
        shows_letter = piece != "P" or family(self.variant) in ("shogi", "xiangqi")
        text = piece if shows_letter else ""
        text += squares[0] + ("x" if is_capture else "-") + squares[1]
        text += f"={suffix.upper()}" if suffix.isalpha() else suffix
        text += gate + (f"/{squares[2]}" if wall else "")
        return {**described, "text": text, "choice": self.choice(suffix, gate)}

    def choice(self, suffix: str, gate: str) -> str:
        """What tells a move from others between the same squares."""
        if suffix.isalpha():
            piece = CHESSMEN.get(suffix.upper(), suffix).capitalize()
            return f"{piece} on {gate}" if gate else piece
        plain = "Do not promote" if family(self.variant) == "shogi" else "Plain move"
        return {"+": "Promote", "-": "Demote", "": plain}[suffix]

    def refused_drops(self, legal: list[str], is_check: bool) -> dict[str, Any]:
        """The drops on empty squares that shogi forbids, each with its rule."""
        refused = {}
        empty = [square for square, piece in self.pieces.items() if piece == "."]
        for letter in {letter for letter in self.held if letter == self.own(letter)}:
            for square in empty:
                move = f"{letter.upper()}@{square}"
                if move not in legal:
                    refused[self.write(move)] = {
                        "hand": letter,
                        "squares": [self.write(square)],
                        "refusal": self.rule_against_drop(letter, square, is_check),
                    }
        return refused

    def rule_against_drop(self, letter: str, square: str, is_check: bool) -> str:
        file, rank = square[0], int(square[1:])
        ranks_ahead = 9 - rank if self.is_first else rank - 1
        if ranks_ahead < {"P": 1, "L": 1, "N": 2}.get(letter.upper(), 0):
            return "the piece could never move from there"
        on_file = [self.pieces[f"{file}{other}"] for other in range(1, 10)]
        if letter.upper() == "P" and letter in on_file:
            return "that file has an unpromoted pawn of yours already"
        if is_check:
            return "it leaves your king in check"
        return "a dropped pawn may not give mate"


def judge(request: dict[str, Any]) -> dict[str, Any]:
    variant = request.get("variant", "")
    is_usi = request.get("protocol") == "usi"
    board_size(variant)

    start = read_start(variant, request["opening"] or START, is_usi)
    moves = tuple(request["moves"])
    if is_usi:
        moves = tuple(from_usi(variant, move) for move in moves)
    if request["opening"] is None:
        moves = generated_opening(variant, request["opening_seed"]) + moves

    if moves[-1:] == ("win",):
        before = stand(variant, start.fen, moves[:-1])
        standing = Standing(before.fen, [], 1, "declaration")
    else:
        standing = stand(variant, start.fen, moves)
    fen, legal, value, termination = standing
    turn = 0 if is_first_to_move(fen) else 1
    shown: dict[str, Any] = {"position": fen, "diagram": diagram(variant, fen, is_usi)}
    if not request["moves"]:
        shown.update(has_board=True, usual_start=START)
    if "board_for" in request:
        is_check = pyffish.gives_check(variant, fen, [])
        shown["board"] = BoardWriter(variant, fen, is_usi).board(legal, is_check)
    if not legal:
        scores = [-value, value] if turn else [value, -value]
        return {"scores": scores, "termination": termination, **shown}

    history = list(moves)
    if is_usi:
        legal = [to_usi(variant, move) for move in legal]
        history = [to_usi(variant, move) for move in history]
    return {
        "turn": turn,
        "legal_moves": legal,
        "start": start.for_engines,
        "history": history,
        **shown,
    }


def serve(variants_files: list[str]) -> None:
    for line in sys.stdin:
        asked = json.loads(line)
        try:
            for path in variants_files:
                load_variants(path)
            reply = judge(asked)
        except RefusalError as refusal:
            reply = {"error": str(refusal)}
        print(json.dumps({"id": asked["id"], **reply}), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1:])
