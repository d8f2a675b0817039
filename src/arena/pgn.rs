//! Writes a game as PGN. A move's comment has the form that cutechess and fastchess write.

use std::fmt::Write;

use super::export::{GameToWrite, escaped};
use super::move_data::MoveData;
use super::termination::Termination;
use crate::clock::Timing;
use crate::error::Result;
use crate::game_api::{History, RecordFormat, Referee, Score, Seat, with_moves};

/// The most characters of a line of moves, as PGN's export format has it.
const LINE_WIDTH: usize = 79;

/// Appends a game to `out`, with its tags.
pub fn write(
    referee: &dyn Referee,
    format: RecordFormat,
    entry: &GameToWrite,
    out: &mut String,
) -> Result<()> {
    let history = referee.history(entry.opening)?;
    let game = entry.game;
    write_tags(format, entry, &history, out);

    let mut text = Movetext::new(&history, LINE_WIDTH, out);
    let mut book_plies = history.plies();
    let mut move_data = game.move_data.iter();
    referee.moves_for_people(&with_moves(entry.opening, &game.moves), &mut |seat, mv| {
        text.add_move(seat, mv, |comment| {
            if book_plies > 0 {
                book_plies -= 1;
                comment.push_str("book");
            } else if let Some(data) = move_data.next() {
                write_comment(comment, &data);
            }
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
    /// Where the current line begins in `out`.
    line_start: usize,
    /// The number of the next move.
    number: u32,
    is_first_move: bool,
}

impl<'a> Movetext<'a> {
    pub fn new(history: &History, width: usize, out: &'a mut String) -> Self {
        let line_start = out.len();
        Self { out, width, line_start, number: history.first_move_number(), is_first_move: true }
    }

    /// Adds a move, with any comment that `comment` appends to the text. They share a line.
    pub fn add_move(&mut self, seat: Seat, mv: &str, comment: impl FnOnce(&mut String)) {
        let number = self.number;
        let is_numbered = seat == Seat::First || self.is_first_move;
        self.is_first_move = false;
        if seat == Seat::Second {
            self.number = number.saturating_add(1);
        }

        self.add(|out| {
            if is_numbered {
                push_number(out, number);
                out.push_str(if seat == Seat::First { ". " } else { "... " });
            }
            out.push_str(mv);
            let end_of_move = out.len();
            out.push_str(" {");
            let start_of_comment = out.len();
            comment(out);
            if out.len() == start_of_comment {
                out.truncate(end_of_move);
            } else {
                out.push('}');
            }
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
            write(self.out);
            return;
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

/// Appends a whole number. `write!` takes several times as long, and a run may write millions.
pub fn push_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// Appends `number` divided by ten to the power of `places`.
fn push_decimal(out: &mut String, number: u64, places: u32) {
    push_number(out, number / 10u64.pow(places));
    out.push('.');
    for place in (0..places).rev() {
        let digit = number / 10u64.pow(place) % 10;
        out.push(char::from(b'0' + digit as u8));
    }
}

/// Appends a time such as `0.045s`.
pub fn push_seconds(out: &mut String, milliseconds: i64) {
    if milliseconds < 0 {
        out.push('-');
    }
    push_decimal(out, milliseconds.unsigned_abs(), 3);
    out.push('s');
}

/// Appends points as pawns, such as `+0.31`, and a mate by its plies, such as `-M4`.
pub fn push_score(out: &mut String, score: Score) {
    match score {
        Score::Points(points) => {
            out.push_str(match points {
                ..0 => "-",
                0 => "",
                1.. => "+",
            });
            push_decimal(out, points.unsigned_abs().into(), 2);
        }
        Score::Mate(moves) => {
            out.push_str(if moves > 0 { "+M" } else { "-M" });
            // The side that mates makes the last move, so its mate is one ply shorter.
            let plies = 2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0);
            push_number(out, plies);
        }
    }
}

/// Appends a move's comment, such as `+0.31/12 0.045s, n=5120, sd=14`. What the player did not report
/// is left out.
fn write_comment(out: &mut String, data: &MoveData) {
    let start = out.len();
    let separate = |out: &mut String, separator: &str| {
        if out.len() > start {
            out.push_str(separator);
        }
    };
    if let Some(score) = data.score {
        push_score(out, score);
    }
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
            if control.hourglass {
                text.push('*');
            }
            let _ = write!(text, "{}", seconds(control.base));
            if control.increment > 0 {
                let _ = write!(text, "+{}", seconds(control.increment));
            }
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

    for (name, value) in supplemental_tags(format, entry, history) {
        tag(name, &value);
    }
    out.push('\n');
}

/// The tags that follow PGN's seven required ones, in ASCII order, as its export format has them.
fn supplemental_tags(
    format: RecordFormat,
    entry: &GameToWrite,
    history: &History,
) -> Vec<(&'static str, String)> {
    let mut tags = time_control_tags(entry.timings);
    let mut add = |name, value: &str| tags.push((name, value.to_owned()));
    add("Termination", termination_tag(&entry.game.termination));
    if !entry.counted {
        add("Counted", "false");
    }
    if !history.is_usual_start || matches!(format, RecordFormat::PgnVariant(_)) {
        add("FEN", &history.start);
        add("SetUp", "1");
    }
    match format {
        RecordFormat::XiangqiPgn => add("Format", "ICCS"),
        RecordFormat::PgnVariant(variant) => add("Variant", variant),
        _ => {}
    }
    tags.sort();
    tags
}

/// The value of the tag `Termination`, in the words of PGN's standard.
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
