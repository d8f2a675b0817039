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

/// Writes a position as [`read`] reads it.
pub fn write(game: &Battleship, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for ship in game.fleet(Seat::First) {
        write!(f, "{ship} ")?;
    }
    f.write_str("/")?;
    for ship in game.fleet(Seat::Second) {
        write!(f, " {ship}")?;
    }
    if !game.shots.is_empty() {
        f.write_str(" /")?;
    }
    for shot in &game.shots {
        write!(f, " {shot}")?;
    }
    Ok(())
}

/// Reads a position: two fleets, and optionally the shots, with slashes between the three.
pub fn read(rules: &Rules, text: &str) -> Result<Battleship> {
    let mut parts = text.splitn(4, '/');
    let first_fleet = parts.next().unwrap_or("");
    let Some(second_fleet) = parts.next() else {
        let error = Error::input("the position needs two fleets").help(FORMAT_HELP);
        return Err(error.at(0..text.len()));
    };
    let shots = parts.next().unwrap_or("");
    if let Some(extra) = parts.next() {
        let slash = span_of(extra, text).start - 1;
        let error = Error::input("the position has more than three parts").help(FORMAT_HELP);
        return Err(error.at(slash..text.len()));
    }

    let fleet = |part: &str| {
        let part = part.trim();
        read_fleet(rules, part).map_err(|error| error.inside(span_of(part, text)))
    };
    let mut game = Battleship::with_fleets(rules, [fleet(first_fleet)?, fleet(second_fleet)?]);
    for word in shots.split_whitespace() {
        let at_word = |error: Error| error.at(span_of(word, text));
        let shot = word.parse().map_err(at_word)?;
        game.play(shot).map_err(at_word)?;
    }
    Ok(game)
}

fn read_fleet(rules: &Rules, text: &str) -> Result<Vec<Ship>> {
    let mut ships = Vec::new();
    for word in text.split_whitespace() {
        let ship = read_ship(rules, word, &ships).map_err(|error| error.at(span_of(word, text)))?;
        ships.push(ship);
    }
    for &length in rules.fleet() {
        if is_missing(rules, &ships, length) {
            return Err(fleet_error(rules, "this fleet lacks a ship", length));
        }
    }
    Ok(ships)
}

/// Reads a ship, and checks that it can be added to a fleet that already has `others`.
fn read_ship(rules: &Rules, word: &str, others: &[Ship]) -> Result<Ship> {
    let grid = rules.grid();
    let ship: Ship = word.parse()?;
    grid.check(ship.stern)?;
    if !is_missing(rules, others, ship.length()) {
        return Err(fleet_error(rules, &format!("{ship} is an extra ship"), ship.length()));
    }

    let body = grid.body(ship);
    let exclusion_zone = grid.exclusion_zone(body);
    for &other in others {
        let other_body = grid.body(other);
        if other_body.intersects(body) {
            return Err(Error::input(format!("{ship} overlaps {other}")).help("move one of them"));
        }
        if other_body.intersects(exclusion_zone) {
            return Err(Error::input(format!("{ship} touches {other}"))
                .help("leave a cell between them, at corners too, or set `touching = true`"));
        }
    }
    Ok(ship)
}

/// Whether the rules have more ships of `length` than `ships` has.
fn is_missing(rules: &Rules, ships: &[Ship], length: usize) -> bool {
    let present = ships.iter().filter(|ship| ship.length() == length).count();
    let required = rules.fleet().iter().filter(|&&required| required == length).count();
    present < required
}

/// The error for a fleet with too many or too few ships of `length`.
fn fleet_error(rules: &Rules, problem: &str, length: usize) -> Error {
    let lengths: Vec<String> = rules.fleet().iter().map(usize::to_string).collect();
    Error::input(format!("{problem} of {}", counted(length as u64, "cell")))
        .help(format!("give each side ships of these lengths: {}", lengths.join(", ")))
}

/// Both grids, each with the shots that it has taken.
pub fn picture(game: &Battleship) -> Picture {
    let rules = game.view(Seat::First).rules();
    let width = rules.width();
    let height = rules.height();

    let mut ships = Vec::new();
    let mut cells = String::new();
    for owner in SEATS {
        // The cells of the second grid are numbered after those of the first.
        let grid_start = owner.index() * width * height;
        for ship in game.fleet(owner) {
            ships.push(ship.cells().map(|cell| grid_start + rules.grid().index(cell)).collect());
        }
        for index in 0..width * height {
            let cell = rules.grid().cell(index);
            cells.push(shot_symbol(game, owner, cell).unwrap_or('.'));
        }
    }
    Picture { board: BoardKind::Battleship { width, height, ships }, cells }
}

/// The symbol for the shot at `cell` of the grid of `owner`, if there has been one.
fn shot_symbol(game: &Battleship, owner: Seat, cell: Cell) -> Option<char> {
    match game.view(owner.other()).answer(cell)? {
        Answer::Miss => Some('o'),
        Answer::Hit => Some('x'),
        Answer::Sunk(_) => Some('#'),
    }
}

/// Both fleets side by side, each with the shots fired at it.
pub fn diagram(game: &Battleship) -> String {
    let left_lines = draw_fleet(game, Seat::First);
    let right_lines = draw_fleet(game, Seat::Second);
    let width = left_lines.iter().map(String::len).max().unwrap_or(0);

    let mut text = String::new();
    for (left, right) in left_lines.iter().zip(right_lines) {
        text += &format!("{left:width$}    {right}\n");
    }
    text + "   S ship, o miss, x hit, # sunk"
}

/// The lines that show the grid of `owner`: a title, the columns' letters, and the rows.
fn draw_fleet(game: &Battleship, owner: Seat) -> Vec<String> {
    let rules = game.view(owner).rules();
    let title = format!("   {}'s fleet", Battleship::SEAT_NAMES[owner.index()]);
    let mut letters = String::from("  ");
    for column in 0..rules.width() {
        letters.push(' ');
        letters.push(letter(column));
    }

    let mut lines = vec![title, letters];
    for row in 0..rules.height() {
        let mut line = format!("{:2}", row + 1);
        for column in 0..rules.width() {
            let cell = Cell::at(column, row);
            let has_ship = game.fleet(owner).iter().any(|ship| ship.covers(cell));
            let unshot_symbol = if has_ship { 'S' } else { '.' };
            line.push(' ');
            line.push(shot_symbol(game, owner, cell).unwrap_or(unshot_symbol));
        }
        lines.push(line);
    }
    lines
}
