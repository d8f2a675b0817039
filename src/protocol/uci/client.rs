//! Games and searches over UCI, UCCI or USI, with pondering.

use std::borrow::Cow;
use std::fmt::Write;

use super::output::{self, MAX_LINES};
use super::position::{FirstRank, Position, shift_ranks};
use crate::game_api::History;
use crate::protocol::client::{Client, EngineInfo, GameResult, Next};
use crate::protocol::fault::Fault;
use crate::protocol::options::DeclaredOptions;
use crate::protocol::pipes::Pipes;
use crate::protocol::search::{Answer, GameLimits, Go};
use crate::protocol::setup::EngineSetup;
use crate::spec::EngineOptions;

/// What differs between UCI, UCCI and USI once the handshake is over.
pub trait Dialect: Send {
    /// Whether `isready` may be sent between two moves.
    const ALLOWS_ISREADY_IN_GAME: bool = true;

    /// The line that sets an option.
    fn option_command(name: &str, value: &str) -> String {
        format!("setoption name {name} value {value}\n")
    }

    /// Sends whatever must follow the `readyok` before a game.
    fn begin_game(&mut self, _: &mut Pipes) {}

    /// Tells the engine that its game is over, unless it has been told already.
    fn end_game(&mut self, _: &mut Pipes, _: GameResult) {}

    /// Refuses limits that the engine cannot take.
    fn check(&self, _: GameLimits) -> Result<(), Fault> {
        Ok(())
    }

    /// Appends any lines that come between `position` and `go`, each after a line end.
    fn write_before_go(&self, _command: &mut String, _: &Go, _: FirstRank) {}

    /// Appends what follows the nodes and the depth in `go`.
    fn write_limits(&self, command: &mut String, go: &Go, first_rank: FirstRank);

    /// A line of the engine's output, with its score as over UCI and its moves as the game writes them.
    fn normalize_line<'a>(&self, line: &'a str) -> Cow<'a, str> {
        line.into()
    }

    /// Turns the engine's whole answer into what it would mean over UCI.
    fn translate(&self, _: &mut Answer) {}
}

/// The state of the search on the opponent's time.
#[derive(Default, PartialEq)]
enum Pondering {
    #[default]
    No,
    /// The engine is searching the position after these moves, in the form of `History::moves`.
    On(String),
    /// The engine has been told to stop, and its `bestmove` is yet to be read.
    Stopping,
}

/// The names of the option MultiPV: UCI's, which many USI engines keep, and USI's.
const MULTIPV_NAMES: [&str; 2] = ["MultiPV", "USI_MultiPV"];

/// The option MultiPV of an engine whose lines are read.
pub enum MultiPv {
    /// The user has set the option to this number, so it is left alone.
    Fixed(usize),
    /// The option is set before each search that needs another number of lines.
    PerSearch { name: &'static str, most: usize, current: Option<usize> },
}

impl MultiPv {
    /// Refuses an engine that cannot search several lines.
    pub fn new(declared: &DeclaredOptions, options: &EngineOptions) -> Result<Self, Fault> {
        let declared_name = MULTIPV_NAMES.into_iter().find(|name| declared.has(name));
        let name = declared_name.unwrap_or(MULTIPV_NAMES[0]);
        let most = declared.maximum(name).unwrap_or(0).clamp(0, MAX_LINES as i64) as usize;
        if most < 2 {
            let message = "it has no option MultiPV, which `temperature` and `max_loss` need";
            return Err(Fault::unsupported(message, "weaken it with `random_moves`"));
        }
        Ok(match options.value(name) {
            // A value that is no number is refused when the options are checked.
            Some(value) => Self::Fixed(value.parse().unwrap_or(1).min(most)),
            None => Self::PerSearch { name, most, current: None },
        })
    }

    /// Asks the engine for `wanted` lines, or for as many as it can search.
    fn ask_for(&mut self, pipes: &mut Pipes, wanted: usize) {
        let Self::PerSearch { name, most, current } = self else { return };
        let lines = wanted.min(*most);
        if *current != Some(lines) {
            *current = Some(lines);
            pipes.send(&format!("setoption name {name} value {lines}\n"));
        }
    }

    /// How many lines the engine has been asked for.
    fn value(&self) -> usize {
        match *self {
            Self::Fixed(lines) => lines,
            Self::PerSearch { current, .. } => current.unwrap_or(1),
        }
    }
}

pub struct UciClient<D> {
    dialect: D,
    info: EngineInfo,
    /// The commands that start a game. One of them is `isready`.
    new_game: String,
    pub(in crate::protocol) position: Position,
    /// `None` unless the engine's lines are read.
    pub(in crate::protocol) multipv: Option<MultiPv>,
    may_ponder: bool,
    pondering: Pondering,
}

impl<D: Dialect> UciClient<D> {
    pub fn new(dialect: D, info: EngineInfo, new_game: String, setup: &EngineSetup) -> Self {
        let mut position = Position::default();
        position.notation = "fen";
        // Sjaak II stops answering after a FEN with N or B, so it cannot be probed.
        position.wants_h_and_e = setup.protocol.is_variant("xiangqi") && info.is_sjaak();
        Self {
            dialect,
            info,
            new_game,
            position,
            multipv: None,
            may_ponder: setup.options.ponder,
            pondering: Pondering::No,
        }
    }

    /// Sends the position and `go`. If there are `ponder_moves`, the engine is to ponder after them.
    fn search(&mut self, pipes: &mut Pipes, history: &History, go: &Go, ponder_moves: &[&str]) {
        if let Some(multipv) = &mut self.multipv {
            multipv.ask_for(pipes, go.lines);
        }
        let first_rank = self.position.first_rank;
        self.position.with_command(history, ponder_moves, |command| {
            self.dialect.write_before_go(command, go, first_rank);
            command.push_str(if ponder_moves.is_empty() { "\ngo" } else { "\ngo ponder" });
            if let Some(nodes) = go.limits.nodes {
                let _ = write!(command, " nodes {nodes}");
            }
            if let Some(depth) = go.limits.depth {
                let _ = write!(command, " depth {depth}");
            }
            self.dialect.write_limits(command, go, first_rank);
            command.push('\n');
            pipes.send(command);
        });
    }

    /// Tells a pondering engine to stop, without waiting for it.
    fn send_stop(&mut self, pipes: &mut Pipes) {
        if let Pondering::On(_) = self.pondering {
            pipes.send("stop\n");
            self.pondering = Pondering::Stopping;
        }
    }

    /// Stops any pondering, and reads all of its output.
    fn stop_pondering(&mut self, pipes: &mut Pipes) -> Result<(), Fault> {
        self.send_stop(pipes);
        if std::mem::take(&mut self.pondering) == Pondering::Stopping {
            while !output::parse_line(&pipes.line()?, &mut Answer::default()) {}
            // If its search had just ended by itself, ElephantEye answers the `stop` too.
            if D::ALLOWS_ISREADY_IN_GAME {
                pipes.send("isready\n");
                pipes.wait_for("readyok")?;
            }
        }
        Ok(())
    }
}

impl<D: Dialect> Client for UciClient<D> {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn set_tuned_options(&mut self, pipes: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault> {
        self.end_game(pipes);
        self.stop_pondering(pipes)?;
        for (name, value) in setup.options.tuned_values() {
            pipes.send(&D::option_command(name, value));
        }
        Ok(())
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        self.dialect.check(limits)?;
        self.end_game(pipes);
        self.stop_pondering(pipes)?;
        self.position.reset(history);
        pipes.send(&self.new_game);
        pipes.wait_for("readyok")?;
        self.dialect.begin_game(pipes);
        Ok(())
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault> {
        let Pondering::On(expected_moves) = &self.pondering else {
            pipes.discard()?;
            return Ok(Answer::default());
        };
        let is_ponder_hit = *expected_moves == history.moves && go.ban.is_none();

        let mut answer = Answer::default();
        let mut has_ended = false;
        pipes.drain(|line| {
            has_ended |= output::parse_line(&self.dialect.normalize_line(line), &mut answer);
        })?;
        if has_ended {
            // The engine should have waited for `ponderhit`, so it is asked to search again.
            self.pondering = Pondering::No;
        } else if is_ponder_hit {
            return Ok(answer);
        }
        self.stop_pondering(pipes)?;
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) {
        match std::mem::take(&mut self.pondering) {
            Pondering::On(_) => pipes.send("ponderhit\n"),
            Pondering::No | Pondering::Stopping => self.search(pipes, history, go, &[]),
        }
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        let line = &*self.dialect.normalize_line(line);
        if let Some(multipv) = &self.multipv {
            answer.lines_asked = multipv.value();
            output::read_multipv(line, answer);
        }
        let has_ended = output::parse_line(line, answer);
        if !has_ended {
            return Ok(Next::Read);
        }

        self.dialect.translate(answer);
        if self.may_ponder {
            answer.ponder = output::word_after("ponder", line).map(String::from);
        }
        if self.position.first_rank == FirstRank::OneHigher {
            let of_lines = answer.lines.iter_mut().flatten().map(|line| &mut line.mv);
            for mv in of_lines.chain([&mut answer.mv]).chain(&mut answer.ponder) {
                *mv = shift_ranks(mv, -1);
            }
        }
        Ok(Next::Done)
    }

    fn ponder(&mut self, pipes: &mut Pipes, history: &History, go: &Go, moves: [&str; 2]) {
        self.search(pipes, history, go, &moves);
        self.pondering = Pondering::On(format!("{} {}", history.moves, moves.join(" ")));
    }

    fn tell_result(&mut self, pipes: &mut Pipes, result: GameResult) {
        self.send_stop(pipes);
        self.dialect.end_game(pipes, result);
    }

    /// No protocol has a word for a game that is abandoned, so it counts as drawn.
    fn end_game(&mut self, pipes: &mut Pipes) {
        self.tell_result(pipes, GameResult::Drawn);
    }
}
