//! The table that ranks more than two players, with the columns that `-resultformat` names.

use super::figures::fixed;
use super::standings::{Outcome, Standing};

/// Which of a player's games a cell is about.
#[derive(Clone, Copy)]
enum Colours {
    Both,
    White,
    Black,
}

/// What a column shows.
#[derive(Clone, Copy)]
enum Cell {
    Rank,
    Name,
    TimeControl,
    Elo,
    EloError,
    Games,
    Points,
    Wins(Colours),
    Losses(Colours),
    Draws(Colours),
    Score(Colours),
    DrawRatio(Colours),
    Count(Outcome),
    /// The count of an ending that chess between engines does not have.
    Zero,
}

struct Column {
    /// The column's name in `-resultformat`.
    field: &'static str,
    heading: &'static str,
    cell: Cell,
}

const fn column(field: &'static str, heading: &'static str, cell: Cell) -> Column {
    Column { field, heading, cell }
}

const COLUMNS: &[Column] = &[
    column("Rank", "Rank", Cell::Rank),
    column("Name", "Name", Cell::Name),
    column("TC", "TC", Cell::TimeControl),
    column("Elo", "Elo", Cell::Elo),
    column("Error", "+/-", Cell::EloError),
    column("Games", "Games", Cell::Games),
    column("Points", "Points", Cell::Points),
    column("W", "Wins", Cell::Wins(Colours::Both)),
    column("L", "Losses", Cell::Losses(Colours::Both)),
    column("D", "Draws", Cell::Draws(Colours::Both)),
    column("Score", "Score", Cell::Score(Colours::Both)),
    column("DScore", "Draw", Cell::DrawRatio(Colours::Both)),
    column("wW", "WWins", Cell::Wins(Colours::White)),
    column("wL", "WLoss.", Cell::Losses(Colours::White)),
    column("wD", "WDraws", Cell::Draws(Colours::White)),
    column("wScore", "White", Cell::Score(Colours::White)),
    column("wDScore", "WDraw", Cell::DrawRatio(Colours::White)),
    column("bW", "BWins", Cell::Wins(Colours::Black)),
    column("bL", "BLoss.", Cell::Losses(Colours::Black)),
    column("bD", "BDraws", Cell::Draws(Colours::Black)),
    column("bScore", "Black", Cell::Score(Colours::Black)),
    column("bDScore", "BDraw", Cell::DrawRatio(Colours::Black)),
    column("Time", "Time", Cell::Count(Outcome::Timeout)),
    column("Illegal", "Illegal", Cell::Count(Outcome::IllegalMove)),
    column("Discon", "Discon", Cell::Count(Outcome::Disconnection)),
    column("Stall", "Stall", Cell::Count(Outcome::Stall)),
    column("WrClaim", "WrClaim", Cell::Count(Outcome::WrongClaim)),
    column("RegulL", "RegulL", Cell::Count(Outcome::RegularLoss)),
    column("RegulW", "RegulW", Cell::Count(Outcome::RegularWin)),
    column("OtherW", "OtherW", Cell::Count(Outcome::OtherWin)),
    column("DStale", "DStale", Cell::Count(Outcome::Stalemate)),
    column("DMater", "DMater", Cell::Count(Outcome::InsufficientMaterial)),
    column("DRepet", "DRepet", Cell::Count(Outcome::Repetition)),
    column("DMoves", "DMoves", Cell::Count(Outcome::FiftyMoves)),
    column("DAdj", "DAdj", Cell::Count(Outcome::AdjudicatedDraw)),
    column("OtherD", "OtherD", Cell::Count(Outcome::OtherDraw)),
    column("DCount", "DCount", Cell::Zero),
    column("DAgree", "DAgree", Cell::Zero),
];

/// The formats that have a name, each with its fields.
const NAMED_FORMATS: [(&str, &str); 13] = [
    ("minimal", "Rank,Name"),
    ("small", "Rank,Name,Games,Points"),
    ("short", "Rank,Name,Elo,Games"),
    ("concise", "Rank,Name,Elo,Error,Games"),
    ("default", "Rank,Name,Elo,Error,Games,Score,DScore"),
    ("with-points", "Rank,Name,Elo,Error,Games,Points,Score,DScore"),
    ("wide", "Rank,Name,Elo,Error,Games,W,L,D,Points,Score,DScore"),
    ("wide2", "Rank,Name,Elo,Error,Games,W,L,D,Points,Score,DScore,wScore,bScore"),
    ("wide3", "Rank,Name,TC,Elo,Error,Games,WLDStats,DrawStats,Terminations"),
    ("per-color", "Rank,Name,Elo,Error,Games,W,L,D,Points,wW,wL,wD,bW,bL,bD"),
    ("ordo", "Rank,Name,Elo,Points,Games,Score"),
    ("term", "Rank,Name,Elo,Error,Games,Score,Terminations"),
    ("draws", "Rank,Name,Elo,Error,Games,W,L,D,Points,Score,DrawStats"),
];

/// The names that stand for several fields.
const GROUPS: [(&str, &str); 3] = [
    ("WLDStats", "W,L,D,Points,Score,wW,wL,wD,wScore,bW,bL,bD,bScore"),
    ("DrawStats", "DScore,DStale,DMater,DRepet,DMoves,DAdj,DAgree,OtherD"),
    ("Terminations", "Time,Illegal,Discon,Stall,WrClaim"),
];

/// One player's line of the table.
pub struct Row<'a> {
    pub rank: usize,
    pub name: &'a str,
    pub time_control: String,
    pub standing: &'a Standing,
}

/// The table in `format`, which is a name or a list of fields. An unknown field is left out. Each
/// line has its line feed.
pub fn table(format: &str, rows: &[Row]) -> String {
    let format = format.replace(' ', "");
    let fields = expand(&format, &NAMED_FORMATS).flat_map(|field| expand(field, &GROUPS));
    let columns: Vec<&Column> =
        fields.filter_map(|field| COLUMNS.iter().find(|column| column.field == field)).collect();

    let mut table: String = columns.iter().map(|column| column.pad(column.heading)).collect();
    table.push('\n');
    for row in rows {
        table.extend(columns.iter().map(|column| column.pad(&column.text(row))));
        table.push('\n');
    }
    table
}

/// The fields that `text` stands for if it is one of the `names`, and else those that it lists.
fn expand<'a>(text: &'a str, names: &[(&str, &'a str)]) -> impl Iterator<Item = &'a str> {
    let named = names.iter().find(|(name, _)| *name == text);
    named.map_or(text, |(_, fields)| fields).split(',')
}

/// The answer to `-resultformat help`.
pub fn result_format_help() -> String {
    let fields: Vec<&str> = COLUMNS.iter().map(|column| column.field).collect();
    let mut help =
        format!("-resultformat takes fields with commas between:\n  {}", fields.join(" "));
    help += "\n\nOr one of these names. The last three may also stand among fields:";
    for (name, fields) in NAMED_FORMATS.iter().chain(&GROUPS) {
        help += &format!("\n  {name:14}{fields}");
    }
    help
}

impl Column {
    fn pad(&self, text: &str) -> String {
        match self.cell {
            Cell::Rank => format!("{text:>4} "),
            Cell::Name => format!("{text:25} "),
            Cell::TimeControl => format!("{text:>14} "),
            Cell::Points => format!("{text:>8} "),
            _ => format!("{text:>7} "),
        }
    }

    fn text(&self, row: &Row) -> String {
        let standing = row.standing;
        let with = |colours| match colours {
            Colours::Both => standing.total(),
            Colours::White => standing.as_white,
            Colours::Black => standing.as_black,
        };
        let percentage = |share: f64| fixed(100.0 * share, 1) + "%";
        match self.cell {
            Cell::Rank => row.rank.to_string(),
            Cell::Name => row.name.to_owned(),
            Cell::TimeControl => row.time_control.clone(),
            Cell::Elo => fixed(standing.total().elo(), 0),
            Cell::EloError => fixed(standing.total().elo_error(), 0),
            Cell::Games => standing.total().games().to_string(),
            Cell::Points => fixed(standing.total().points(), 1),
            Cell::Wins(colours) => with(colours).wins.to_string(),
            Cell::Losses(colours) => with(colours).losses.to_string(),
            Cell::Draws(colours) => with(colours).draws.to_string(),
            Cell::Score(colours) => percentage(with(colours).score()),
            Cell::DrawRatio(colours) => percentage(with(colours).draw_ratio()),
            Cell::Count(outcome) => standing.outcomes.get(&outcome).unwrap_or(&0).to_string(),
            Cell::Zero => "0".to_owned(),
        }
    }
}
