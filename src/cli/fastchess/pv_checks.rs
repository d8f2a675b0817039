//! fastchess's warnings about what an engine printed in a search. Fishtest fails a run on them.

use super::info::{Info, best_move, is_uci_move};
use crate::game_api::{Game, History, Score, Seat};
use crate::games::chess::{Chess, Move};

/// Checks the searches of one game, in order.
pub struct PvChecker<'a> {
    /// By seat.
    pub names: [&'a str; 2],
    pub checks_mates: bool,
    /// What comes between the parts of a warning.
    pub separator: &'static str,
    /// The game so far.
    pub history: History,
    pub warnings: Vec<String>,
    /// The line of the search before, if it gave a mate.
    pub last_mate: Option<(i32, &'a str)>,
}

impl<'a> PvChecker<'a> {
    /// Checks the `output` of a search of `game`, whose `last` line stands for it. It chose `played`,
    /// unless its move was not accepted.
    pub fn check(
        &mut self,
        game: &Chess,
        output: &'a str,
        last: Option<Info<'a>>,
        played: Option<&str>,
    ) {
        let (name, Some(best)) = (self.names[game.turn().index()], best_move(output)) else {
            return;
        };
        match last {
            None if output.lines().nth(1).is_some() => {
                self.warnings.push(format!(
                    "Warning; No info line available to extract score from engine {name}"
                ));
            }
            Some(Info { score: None, line, .. }) => {
                self.warnings
                    .push(format!("Warning; Could not extract score from engine {name}: {line}"));
            }
            _ => {}
        }
        // Parsing every line again is the costliest part, and is needless without a PV.
        let infos = || Info::all(if output.contains(" pv ") { output } else { "" });
        for info in infos() {
            if let Some(problem) = self.problem_of(game, &info) {
                self.warn(format!("{problem} from {name}"), format!("Info; {}", info.line));
            }
        }
        if let Some(info) =
            infos().rfind(|info| !info.is_secondary).filter(|it| !it.is_bound && played.is_some())
            && info.pv().next().is_some_and(|first| first != best)
        {
            let problem =
                format!("Bestmove does not match beginning of last PV - move {best} from {name}");
            self.warn(problem, format!("Info; {}", info.line));
        }
        if let Some(mv) = played {
            self.history.moves.extend([" ", mv]);
            self.check_mate_sign(game.turn(), last);
        }
    }

    /// The warnings for a search whose move was illegal, or missing.
    pub fn illegal_move(&mut self, seat: Seat, output: &str) {
        let (name, mv) = (self.names[seat.index()], best_move(output));
        if let Some(mv) = mv.filter(|mv| !is_uci_move(mv)) {
            let form = "Move does not match uci move format, lowercase and 4/5 chars";
            self.warnings.push(format!("Warning; {form}. Move {mv:.100} played by {name}"));
        }
        self.warnings.push(format!(
            "Warning; Illegal move {:.100} played by {name}",
            mv.unwrap_or("<none>")
        ));
    }

    fn problem_of(&self, game: &Chess, info: &Info) -> Option<String> {
        let mut game = info.pv().next().map(|_| game.clone())?;
        for word in info.pv() {
            let after = match game.outcome().as_ref().map(|outcome| &*outcome.termination) {
                Some("repetition") => Some("threefold repetition"),
                Some("fifty-moves") => Some("fifty-move rule"),
                Some("checkmate") => Some("checkmate"),
                Some("stalemate") => Some("stalemate"),
                _ => None,
            };
            if let Some(ending) = after {
                return Some(format!("PV continues after {ending} - move {word}"));
            }
            game.play_on();
            let mv = word
                .parse::<Move>()
                .ok()
                .filter(|&mv| game.read_move(word).is_ok_and(|it| it == mv));
            if mv.is_none_or(|mv| game.play(mv).is_err()) {
                return Some(format!("Illegal PV move - move {word}"));
            }
        }
        let Some(Score::Mate(moves)) = info.score.filter(|_| self.checks_mates && !info.is_bound)
        else {
            return None;
        };
        let problem = match info
            .pv()
            .count()
            .cmp(&(2 * moves.unsigned_abs() as usize - usize::from(moves > 0)))
        {
            std::cmp::Ordering::Less => "Incomplete mating PV",
            std::cmp::Ordering::Greater => "Too long mating PV",
            _ if game.outcome().is_some_and(|it| it.winner.is_some()) => return None,
            _ => "Mating PV does not end with checkmate",
        };
        Some(format!("{problem} -"))
    }

    /// Warns if both sides say that they mate, or that they are mated.
    fn check_mate_sign(&mut self, seat: Seat, info: Option<Info<'a>>) {
        let mate = info.and_then(|it| {
            if let Score::Mate(moves) = it.score? { Some((moves, it.line)) } else { None }
        });
        if let Some(((theirs, their_line), (ours, line))) =
            std::mem::replace(&mut self.last_mate, mate).zip(mate)
            && theirs.signum() * ours.signum() > 0
        {
            let [them, us] = [seat.other(), seat].map(|it| {
                format!("{} ({})", self.names[it.index()], Chess::SEAT_NAMES[it.index()])
            });
            let problem =
                format!("Sign mismatch in mate scores {theirs} and {ours} from {them} and {us}");
            self.warn(problem, format!("Infos; {their_line} ; {line}"));
        }
    }

    fn warn(&mut self, problem: String, lines: String) {
        let History { start, is_usual_start, moves, .. } = &self.history;
        let position = if *is_usual_start { "startpos".to_owned() } else { format!("fen {start}") };
        let parts = [
            format!("Warning; {problem}"),
            lines,
            format!("Position; {position}"),
            format!("Moves; {}", moves.trim_start()),
        ];
        self.warnings.push(parts.join(self.separator));
    }
}
