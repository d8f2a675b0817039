//! Writes a game as PGN.

use std::fmt::Write;

use super::{GameToWrite, Termination, Winner, escaped};
use crate::error::Result;
use crate::game::{History, RecordFormat, Referee, Seat, with_moves};

/// The most characters of a line of moves, as PGN's export format has it.
const LINE_WIDTH: usize = 79;

pub fn write(
    referee: &dyn Referee,
    format: RecordFormat,
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let (history, game) = (referee.history(entry.opening)?, entry.game);
    let result = match game.winner() {
        Winner::First => "1-0",
        Winner::Second => "0-1",
        Winner::Draw => "1/2-1/2",
    };
    write_tags(format, entry, &history, result, out);

    let mut line_start = out.len();
    let mut put = |word: &str| {
        if out.len() + 1 + word.len() - line_start > LINE_WIDTH {
            out.push('\n');
            line_start = out.len();
        } else if out.len() > line_start {
            out.push(' ');
        }
        out.push_str(word);
    };
    let mut number: u32 =
        history.start.rsplit(' ').next().and_then(|n| n.parse().ok()).unwrap_or(1);
    let mut numbered = String::new();
    if history.first_to_move == Seat::Second {
        put(&format!("{number}..."));
    }
    referee.moves_for_people(&with_moves(entry.opening, &game.moves), &mut |seat, mv| {
        numbered.clear();
        if seat == Seat::First {
            let _ = write!(numbered, "{number}. ");
        }
        number += u32::from(seat == Seat::Second);
        numbered.push_str(mv);
        put(&numbered);
    })?;
    put(&format!("{{{}}}", game.termination.as_str().replace('}', ")")));
    put(result);
    out.push_str("\n\n");
    Ok(())
}

fn write_tags(
    format: RecordFormat,
    entry: &GameToWrite,
    history: &History,
    result: &str,
    out: &mut String,
) {
    let mut tag = |name: &str, value: &str| {
        let _ = writeln!(out, "[{name} \"{}\"]", escaped(value, '"'));
    };
    let is_xiangqi = format == RecordFormat::XiangqiPgn;
    let variant = if let RecordFormat::PgnVariant(name) = format { Some(name) } else { None };
    if is_xiangqi {
        tag("Game", "Chinese Chess");
    }
    tag("Event", entry.event);
    tag("Site", "?");
    tag("Date", "????.??.??");
    tag("Round", &entry.round.to_string());
    tag(if is_xiangqi { "Red" } else { "White" }, entry.names[0]);
    tag("Black", entry.names[1]);
    tag("Result", result);
    // PGN's export format has the other tags in ASCII order.
    if !entry.counted {
        tag("Counted", "false");
    }
    let is_set_up = !history.is_usual_start || variant.is_some();
    if is_set_up {
        tag("FEN", &history.start);
    }
    if is_xiangqi {
        tag("Format", "ICCS");
    }
    if is_set_up {
        tag("SetUp", "1");
    }
    let termination = match entry.game.termination {
        Termination::TimeForfeit | Termination::TimeoutDraw => "time forfeit",
        Termination::IllegalMove | Termination::NullMove | Termination::Refusal => {
            "rules infraction"
        }
        Termination::Crash | Termination::Hang | Termination::EndlessOutput => "abandoned",
        Termination::AdjudicatedResign
        | Termination::AdjudicatedDraw
        | Termination::MoveCap
        | Termination::EngineDraw
        | Termination::TrustedClaim => "adjudication",
        Termination::Resignation | Termination::Foul | Termination::Rules(_) => "normal",
    };
    tag("Termination", termination);
    if let Some(name) = variant {
        tag("Variant", name);
    }
    out.push('\n');
}
