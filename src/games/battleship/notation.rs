//! A position on one line, and the two boards drawn in text.

use std::fmt;

use super::cell::letter;
use super::{Answer, Battleship, Cell, Rules, Ship};
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Game, Picture, Seat};
use crate::text::number::counted;
use crate::text::span_of;

const SEATS: [Seat; 2] = [Seat::First, Seat::Second];

const FORMAT_HELP: &str = "write SHIPS / SHIPS / SHOTS, as in `a1-c1 e4-e5 / b2-b4 d1-e1 / c3 a1`; \
                           the shots are optional";

pub fn write(game: &Battleship, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    game.fleet(Seat::First).iter().try_for_each(|ship| write!(f, "{ship} "))?;
    f.write_str("/")?;
    game.fleet(Seat::Second).iter().try_for_each(|ship| write!(f, " {ship}"))?;
    if !game.shots.is_empty() {
        f.write_str(" /")?;
    }
    game.shots.iter().try_for_each(|shot| write!(f, " {shot}"))
}

pub fn read(rules: &Rules, text: &str) -> Result<Battleship> {
    let (first, second, shots) = match *text.splitn(4, '/').collect::<Vec<_>>() {
        [first, second] => (first, second, ""),
        [first, second, shots] => (first, second, shots),
        [_, _, _, extra] => {
            let span = span_of(extra, text);
            let error = Error::input("the position has more than three parts");
            return Err(error.help(FORMAT_HELP).at(span.start - 1..span.end));
        }
        _ => {
            return Err(Error::input("the position needs two fleets")
                .help(FORMAT_HELP)
                .at(0..text.len()));
        }
    };
    let fleet = |part: &str| {
        read_fleet(rules, part.trim()).map_err(|error| error.inside(span_of(part.trim(), text)))
    };
    let mut game = Battleship::with_fleets(rules, [fleet(first)?, fleet(second)?]);
    for word in shots.split_whitespace() {
        word.parse().and_then(|shot| game.play(shot)).map_err(|e| e.at(span_of(word, text)))?;
    }
    Ok(game)
}

fn read_fleet(rules: &Rules, text: &str) -> Result<Vec<Ship>> {
    let mut ships = Vec::new();
    for word in text.split_whitespace() {
        let ship = read_ship(rules, word, &ships).map_err(|e| e.at(span_of(word, text)))?;
        ships.push(ship);
    }
    match rules.fleet().iter().find(|&&length| is_missing(rules, &ships, length)) {
        Some(&length) => Err(fleet_error(rules, "this fleet lacks a ship", length)),
        None => Ok(ships),
    }
}

/// Reads a ship, and checks that it can be added to a fleet that already has `others`.
fn read_ship(rules: &Rules, word: &str, others: &[Ship]) -> Result<Ship> {
    let (grid, ship) = (rules.grid(), word.parse::<Ship>()?);
    grid.check(ship.stern)?;
    if !is_missing(rules, others, ship.length()) {
        return Err(fleet_error(rules, &format!("{ship} is an extra ship"), ship.length()));
    }
    let body = grid.body(ship);
    let exclusion_zone = grid.exclusion_zone(body);
    match others.iter().find(|&&other| grid.body(other).intersects(exclusion_zone)) {
        Some(&other) if grid.body(other).intersects(body) => {
            Err(Error::input(format!("{ship} overlaps {other}")).help("move one of them"))
        }
        Some(other) => Err(Error::input(format!("{ship} touches {other}"))
            .help("leave a cell between them, at corners too, or set `touching = true`")),
        None => Ok(ship),
    }
}

/// Whether the rules have more ships of `length` than `ships` has.
fn is_missing(rules: &Rules, ships: &[Ship], length: usize) -> bool {
    ships.iter().filter(|ship| ship.length() == length).count()
        < rules.fleet().iter().filter(|&&other| other == length).count()
}

fn fleet_error(rules: &Rules, problem: &str, length: usize) -> Error {
    let lengths: Vec<String> = rules.fleet().iter().map(usize::to_string).collect();
    Error::input(format!("{problem} of {}", counted(length as u64, "cell")))
        .help(format!("give each side ships of these lengths: {}", lengths.join(", ")))
}

/// Both grids, each with the shots that it has taken.
pub fn picture(game: &Battleship) -> Picture {
    let rules = game.view(Seat::First).rules();
    let (width, height) = (rules.width(), rules.height());
    let fleet = |seat: Seat| {
        let index = move |cell: Cell| (seat.index() * height + cell.row()) * width + cell.column();
        game.fleet(seat).iter().map(move |ship| ship.cells().map(index).collect())
    };
    let sign = |owner: Seat, at: usize| {
        let cell = Cell::new(at % width, at / width);
        match cell.and_then(|cell| game.view(owner.other()).answer(cell)) {
            Some(Answer::Miss) => 'o',
            Some(Answer::Hit) => 'x',
            Some(Answer::Sunk(_)) => '#',
            None => '.',
        }
    };
    let grid = |owner| (0..width * height).map(move |at| sign(owner, at));
    let ships = SEATS.into_iter().flat_map(fleet).collect();
    Picture {
        board: BoardKind::Battleship { width, height, ships },
        cells: SEATS.into_iter().flat_map(grid).collect(),
    }
}

/// Both fleets side by side, each with the shots fired at it.
pub fn diagram(game: &Battleship) -> String {
    let [left, right] = SEATS.map(|seat| draw_fleet(game, seat));
    let width = left.iter().map(String::len).max().unwrap_or(0);
    let rows = left.iter().zip(right).map(|(left, right)| format!("{left:width$}    {right}\n"));
    rows.collect::<String>() + "   S ship, o miss, x hit, # sunk"
}

fn draw_fleet(game: &Battleship, seat: Seat) -> Vec<String> {
    let shots = game.view(seat.other());
    let symbol = |cell| match shots.answer(cell) {
        Some(Answer::Miss) => 'o',
        Some(Answer::Hit) => 'x',
        Some(Answer::Sunk(_)) => '#',
        None if game.fleet(seat).iter().any(|ship| ship.covers(cell)) => 'S',
        None => '.',
    };
    let across = |symbol: &dyn Fn(usize) -> char| -> String {
        (0..shots.rules().width()).flat_map(|column| [' ', symbol(column)]).collect()
    };
    let title = format!("   {}'s fleet", Battleship::SEAT_NAMES[seat.index()]);
    let rows = (0..shots.rules().height())
        .map(|row| format!("{:2}{}", row + 1, across(&|column| symbol(Cell::at(column, row)))));
    [title, format!("  {}", across(&letter))].into_iter().chain(rows).collect()
}
