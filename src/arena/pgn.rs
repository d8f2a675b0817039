//! Writes a game as PGN. A move's comment has the form that cutechess and fastchess write.

use std::fmt::Write;

use super::{GameToWrite, MoveData, Termination, escaped};
use crate::clock::Timing;
use crate::error::Result;
use crate::game_api::{History, RecordFormat, Referee, Score, Seat, with_moves};

/// The most characters of a line of moves, as PGN's export format has it.
const LINE_WIDTH: usize = 79;

pub fn write(
    referee: &dyn Referee,
    format: RecordFormat,
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let (history, game) = (referee.history(entry.opening)?, entry.game);
    write_tags(format, entry, &history, out);
    let mut text = Movetext::new(&history, LINE_WIDTH, out);
    let (mut book_plies, mut data) = (history.plies(), game.move_data.iter());
    referee.moves_for_people(&with_moves(entry.opening, &game.moves), &mut |seat, mv| {
        text.add_move(seat, mv, |comment| match book_plies.checked_sub(1) {
            Some(left) => (book_plies, ()) = (left, comment.push_str("book")),
            None => data.next().into_iter().for_each(|data| write_comment(comment, &data)),
        });
    })?;
    text.add_comment(&game.ending_in_words(referee.seat_names()));
    text.end(game.winner().as_pgn());
    Ok(())
}

/// The moves of a game, numbered and broken into lines.
pub struct Movetext<'a> {
    out: &'a mut String,
    width: usize,
    line_start: usize,
    number: u32,
    is_first_move: bool,
}

impl<'a> Movetext<'a> {
    pub fn new(history: &History, width: usize, out: &'a mut String) -> Self {
        let (line_start, number) = (out.len(), history.first_move_number());
        Self { out, width, line_start, number, is_first_move: true }
    }

    /// Adds a move, with any comment that `comment` appends to the text. They share a line.
    pub fn add_move(&mut self, seat: Seat, mv: &str, comment: impl FnOnce(&mut String)) {
        let (number, is_first_move) = (self.number, std::mem::take(&mut self.is_first_move));
        self.number = number.saturating_add(u32::from(seat == Seat::Second));
        self.add(|out| {
            if seat == Seat::First || is_first_move {
                push_number(out, number);
                out.push_str(if seat == Seat::First { ". " } else { "... " });
            }
            out.extend([mv, " {"]);
            let start = out.len();
            comment(out);
            if out.len() == start { out.truncate(start - 2) } else { out.push('}') }
        });
    }

    pub fn add_comment(&mut self, comment: &str) {
        self.add(|out| out.extend(["{", &in_comment(comment), "}"]));
    }

    pub fn end(mut self, result: &str) {
        self.add(|out| out.push_str(result));
        self.out.push_str("\n\n");
    }

    /// Adds what `write` appends, on a new line if it does not fit on this one.
    fn add(&mut self, write: impl FnOnce(&mut String)) {
        let gap = self.out.len();
        if gap == self.line_start {
            return write(self.out);
        }
        self.out.push(' ');
        write(self.out);
        if self.out.len() - self.line_start > self.width {
            self.out.replace_range(gap..=gap, "\n");
            self.line_start = gap + 1;
        }
    }
}

/// `text` on one line, without the braces that would end a comment.
pub fn in_comment(text: &str) -> String {
    text.replace('{', "(").replace('}', ")").replace(char::is_control, " ")
}

pub fn write_tag(out: &mut String, name: &str, value: &str) {
    out.extend(["[", name, " \"", &escaped(value, '"'), "\"]\n"]);
}

/// `{}` takes several times as long, and a run may write millions of numbers.
pub fn push_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// Appends `number` divided by ten to the power of `places`.
fn push_decimal(out: &mut String, number: u64, places: u32) {
    push_number(out, number / 10u64.pow(places));
    out.push('.');
    out.extend(
        (0..places).rev().map(|place| char::from(b'0' + (number / 10u64.pow(place) % 10) as u8)),
    );
}

pub fn push_seconds(out: &mut String, milliseconds: i64) {
    out.extend((milliseconds < 0).then_some('-'));
    push_decimal(out, milliseconds.unsigned_abs(), 3);
    out.push('s');
}

/// Appends points as pawns, such as `+0.31`, and a mate by its plies, such as `-M4`.
pub fn push_score(out: &mut String, score: Score) {
    match score {
        Score::Points(points) => {
            out.push_str(["-", "", "+"][(points.signum() + 1) as usize]);
            push_decimal(out, points.unsigned_abs().into(), 2);
        }
        Score::Mate(moves) => {
            out.push_str(if moves > 0 { "+M" } else { "-M" });
            push_number(out, 2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0));
        }
    }
}

/// Such as `+0.31/12 0.045s, n=5120, sd=14`. What the player did not report is left out.
fn write_comment(out: &mut String, data: &MoveData) {
    let start = out.len();
    let separate =
        |out: &mut String, by: &str| out.push_str(if out.len() > start { by } else { "" });
    data.score.into_iter().for_each(|score| push_score(out, score));
    if let Some(depth) = data.depth {
        out.push('/');
        push_number(out, depth);
    }
    if let Some(time) = data.time_ms {
        separate(out, " ");
        push_seconds(out, time as i64);
    }
    for (name, value) in [("n=", data.nodes), ("sd=", data.seldepth.map(u64::from))] {
        if let Some(value) = value {
            separate(out, ", ");
            out.push_str(name);
            push_number(out, value);
        }
    }
}

/// The value of the tag `TimeControl`. `-` is no clock.
pub fn time_control(timing: Option<Timing>) -> String {
    let seconds = |milliseconds: u64| milliseconds as f64 / 1e3;
    match timing {
        None => "-".to_owned(),
        Some(Timing::Movetime { time, .. }) => format!("{}/move", seconds(time)),
        Some(Timing::Clock { control, .. }) => {
            let mut text = control.moves.map(|moves| format!("{moves}/")).unwrap_or_default();
            let _ = write!(
                text,
                "{}{}",
                ["", "*"][usize::from(control.hourglass)],
                seconds(control.base)
            );
            text.extend(
                (control.increment > 0).then(|| format!("+{}", seconds(control.increment))),
            );
            text
        }
    }
}

/// The tag `TimeControl`, or a tag for each side if their clocks differ.
pub fn time_control_tags(timings: [Option<Timing>; 2]) -> Vec<(&'static str, String)> {
    match timings.map(time_control) {
        [white, black] if white == black => vec![("TimeControl", white)],
        [white, black] => vec![("WhiteTimeControl", white), ("BlackTimeControl", black)],
    }
}

fn write_tags(format: RecordFormat, entry: &GameToWrite, history: &History, out: &mut String) {
    let mut tag = |name: &str, value: &str| write_tag(out, name, value);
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
    tag("Result", entry.game.winner().as_pgn());

    let is_set_up = !history.is_usual_start || variant.is_some();
    let optional = [
        ("Counted", (!entry.counted).then_some("false")),
        ("FEN", is_set_up.then_some(&*history.start)),
        ("Format", is_xiangqi.then_some("ICCS")),
        ("SetUp", is_set_up.then_some("1")),
        ("Termination", Some(termination_tag(&entry.game.termination))),
        ("Variant", variant),
    ];
    let mut others = time_control_tags(entry.timings);
    others.extend(optional.into_iter().filter_map(|(name, it)| Some((name, it?.to_owned()))));
    // PGN's export format has these in ASCII order.
    others.sort();
    others.iter().for_each(|(name, value)| tag(name, value));
    out.push('\n');
}

pub fn termination_tag(termination: &Termination) -> &'static str {
    match termination {
        Termination::TimeForfeit | Termination::TimeoutDraw => "time forfeit",
        Termination::IllegalMove | Termination::NullMove | Termination::Refusal => {
            "rules infraction"
        }
        Termination::Crash | Termination::Hang | Termination::EndlessOutput => "abandoned",
        Termination::AdjudicatedResign
        | Termination::AdjudicatedDraw
        | Termination::Tablebase
        | Termination::MoveCap
        | Termination::EngineDraw
        | Termination::TrustedClaim => "adjudication",
        Termination::Resignation | Termination::Foul | Termination::Rules(_) => "normal",
    }
}
