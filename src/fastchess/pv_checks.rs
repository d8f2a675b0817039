//! fastchess's warnings about what an engine printed in a search, above all about its principal
//! variations (PVs). Fishtest fails a run on these warnings.

use std::cmp::Ordering;

use super::game::{EngineSearch, FinishedGame};
use super::info::{Info, is_uci_move};
use crate::game_api::{Game, History, Score, Seat};
use crate::games::chess::{Chess, Move};

/// Checks the searches of one game, in order.
pub struct PvChecker<'a> {
    /// The engines' names, by seat.
    names: [&'a str; 2],
    checks_mates: bool,
    /// What comes between the parts of a warning.
    separator: &'static str,
    /// The game so far, which a warning quotes.
    history: History,
    /// The mate that the opponent's latest search claimed, if it claimed one.
    previous_mate: Option<MateClaim<'a>>,
    warnings: Vec<String>,
}

#[derive(Clone, Copy)]
struct MateClaim<'a> {
    /// The moves to the mate. Negative if the engine says that it is mated.
    moves: i32,
    line: &'a str,
}

impl<'a> PvChecker<'a> {
    /// A checker for the position after the game's opening.
    pub fn new(game: &FinishedGame<'a>) -> Self {
        Self {
            names: game.names(),
            checks_mates: game.settings.checks_mate_pvs,
            separator: if game.settings.is_test_env { " :: " } else { "\n" },
            history: game.opening.clone(),
            previous_mate: None,
            warnings: Vec::new(),
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }

    /// Adds a move to the game so far.
    pub fn add_move(&mut self, mv: &str) {
        self.history.moves.extend([" ", mv]);
    }

    /// Checks a search of `position` after which the move `played` was made, and adds that move.
    pub fn check_played(&mut self, position: &Chess, search: &EngineSearch<'a>, played: &str) {
        let Some(best_move) = search.best_move() else {
            return;
        };
        let seat = position.turn();
        self.check_score(seat, search);
        if has_pv(search) {
            self.check_pvs(position, search);
            self.check_last_pv_starts_with(best_move, seat, search);
        }
        self.add_move(played);
        self.check_mate_sign(seat, search);
    }

    /// Checks a search of `position` whose move was not accepted.
    pub fn check_failed(&mut self, position: &Chess, search: &EngineSearch) {
        if search.best_move().is_none() {
            return;
        }
        self.check_score(position.turn(), search);
        if has_pv(search) {
            self.check_pvs(position, search);
        }
    }

    /// Adds the warnings for a search whose move was illegal, or missing.
    pub fn warn_of_illegal_move(&mut self, seat: Seat, search: &EngineSearch) {
        let name = self.names[seat.index()];
        let best_move = search.best_move();
        if let Some(mv) = best_move
            && !is_uci_move(mv)
        {
            let problem = "Move does not match uci move format, lowercase and 4/5 chars";
            self.warnings.push(format!("Warning; {problem}. Move {mv:.100} played by {name}"));
        }
        let mv = best_move.unwrap_or("<none>");
        self.warnings.push(format!("Warning; Illegal move {mv:.100} played by {name}"));
    }

    /// Warns if the score is malformed, or is missing though more than `bestmove` was printed.
    fn check_score(&mut self, seat: Seat, search: &EngineSearch) {
        let name = self.names[seat.index()];
        let problem = match search.summary {
            None if search.output.lines().nth(1).is_some() => {
                format!("No info line available to extract score from engine {name}")
            }
            Some(Info { score: None, line, .. }) => {
                format!("Could not extract score from engine {name}: {line}")
            }
            _ => return,
        };
        self.warnings.push(format!("Warning; {problem}"));
    }

    fn check_pvs(&mut self, position: &Chess, search: &EngineSearch) {
        let name = self.names[position.turn().index()];
        for info in Info::all(search.output) {
            if let Some(problem) = self.pv_problem(position, &info) {
                self.warn(&format!("{problem} from {name}"), &format!("Info; {}", info.line));
            }
        }
    }

    fn check_last_pv_starts_with(&mut self, best_move: &str, seat: Seat, search: &EngineSearch) {
        let Some(last) = Info::all(search.output).rfind(|info| !info.is_secondary) else {
            return;
        };
        if !last.is_bound && last.pv().next().is_some_and(|first| first != best_move) {
            let name = self.names[seat.index()];
            let problem = format!(
                "Bestmove does not match beginning of last PV - move {best_move} from {name}"
            );
            self.warn(&problem, &format!("Info; {}", last.line));
        }
    }

    /// Plays the PV of `info` from `position`, and says what is wrong with it, if anything.
    fn pv_problem(&self, position: &Chess, info: &Info) -> Option<String> {
        let mut pv = info.pv().peekable();
        pv.peek()?;

        let mut position = position.clone();
        for text in pv {
            if let Some(ending) = ending_that_stops_a_pv(&position) {
                return Some(format!("PV continues after {ending} - move {text}"));
            }
            // A PV may go on after any other ending, such as insufficient material.
            position.play_on();
            if !play_if_legal(&mut position, text) {
                return Some(format!("Illegal PV move - move {text}"));
            }
        }

        match info.score {
            Some(Score::Mate(moves)) if self.checks_mates && !info.is_bound => {
                let problem = mating_pv_problem(moves, info.pv().count(), &position)?;
                Some(format!("{problem} -"))
            }
            _ => None,
        }
    }

    /// Warns if both sides say that they mate, or both that they are mated.
    fn check_mate_sign(&mut self, seat: Seat, search: &EngineSearch<'a>) {
        let mate = match search.summary {
            Some(Info { score: Some(Score::Mate(moves)), line, .. }) => {
                Some(MateClaim { moves, line })
            }
            _ => None,
        };
        let previous_mate = std::mem::replace(&mut self.previous_mate, mate);

        if let Some(theirs) = previous_mate
            && let Some(ours) = mate
            && theirs.moves.signum() * ours.moves.signum() > 0
        {
            let problem = format!(
                "Sign mismatch in mate scores {} and {} from {} and {}",
                theirs.moves,
                ours.moves,
                self.name_with_colour(seat.other()),
                self.name_with_colour(seat)
            );
            self.warn(&problem, &format!("Infos; {} ; {}", theirs.line, ours.line));
        }
    }

    fn name_with_colour(&self, seat: Seat) -> String {
        format!("{} ({})", self.names[seat.index()], Chess::SEAT_NAMES[seat.index()])
    }

    /// Adds a warning that gives the `problem`, the engine's `quoted_lines` and the game so far.
    fn warn(&mut self, problem: &str, quoted_lines: &str) {
        let History { start, is_usual_start, moves, .. } = &self.history;
        let position = if *is_usual_start { "startpos".to_owned() } else { format!("fen {start}") };
        let parts = [
            format!("Warning; {problem}"),
            quoted_lines.to_owned(),
            format!("Position; {position}"),
            format!("Moves; {}", moves.trim_start()),
        ];
        self.warnings.push(parts.join(self.separator));
    }
}

/// Whether any line has a PV. Parsing every line is the costliest part of the checks, and is needless
/// without one.
fn has_pv(search: &EngineSearch) -> bool {
    search.output.contains(" pv ")
}

/// fastchess's name for the way that the game has ended in `position`, if a PV must stop there.
fn ending_that_stops_a_pv(position: &Chess) -> Option<&'static str> {
    match &*position.outcome()?.termination {
        "repetition" => Some("threefold repetition"),
        "fifty-moves" => Some("fifty-move rule"),
        "checkmate" => Some("checkmate"),
        "stalemate" => Some("stalemate"),
        _ => None,
    }
}

/// Plays the move `text` if it is legal and in exactly UCI's form, and returns whether it did.
fn play_if_legal(position: &mut Chess, text: &str) -> bool {
    let Ok(mv) = text.parse::<Move>() else {
        return false;
    };
    // `read_move` also takes the other way to write castling, and gives another move for it.
    let is_exact = position.read_move(text).is_ok_and(|read| read == mv);
    is_exact && position.play(mv).is_ok()
}

/// What is wrong with a PV of `plies` plies that leads to `end`, for a score of mate in `moves`.
fn mating_pv_problem(moves: i32, plies: usize, end: &Chess) -> Option<&'static str> {
    // To mate in N takes 2N - 1 plies, and to be mated in N takes 2N.
    let full_plies = 2 * moves.unsigned_abs() as usize;
    let expected_plies = if moves > 0 { full_plies - 1 } else { full_plies };
    let is_checkmate = end.outcome().is_some_and(|outcome| outcome.winner.is_some());
    match plies.cmp(&expected_plies) {
        Ordering::Less => Some("Incomplete mating PV"),
        Ordering::Greater => Some("Too long mating PV"),
        Ordering::Equal if is_checkmate => None,
        Ordering::Equal => Some("Mating PV does not end with checkmate"),
    }
}
