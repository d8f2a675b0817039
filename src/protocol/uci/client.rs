//! Games and searches over UCI, UCCI or USI, with pondering.

use std::fmt::Write;

use super::output;
use super::position::{Position, shift_ranks};
use crate::game_api::History;
use crate::protocol::pipes::Pipes;
use crate::protocol::protocol::{Client, Next};
use crate::protocol::{Answer, EngineInfo, EngineSetup, Fault, GameLimits, Go};

/// What differs between UCI, UCCI and USI once the handshake is over.
pub trait Dialect: Send {
    /// Refuses limits that the engine cannot take.
    fn check(&self, _: GameLimits) -> Result<(), Fault> {
        Ok(())
    }

    /// Appends any lines that come between `position` and `go`, each after a line end.
    fn write_before_go(&self, _command: &mut String, _: &Go, _from_one: bool) {}

    /// Turns what the engine has said into what it would mean over UCI.
    fn translate(&self, _: &mut Answer) {}

    /// Appends what follows the nodes and the depth in `go`.
    fn write_limits(&self, command: &mut String, go: &Go, from_one: bool);
}

/// The state of the search on the opponent's time.
#[derive(Default, PartialEq)]
enum Pondering {
    #[default]
    No,
    /// On the position after these moves, in the form of `History::moves`.
    On(String),
    /// It has been told to stop, and its `bestmove` is yet to be read.
    Stopping,
}

/// The option MultiPV of an engine whose lines are read.
pub struct MultiPv {
    /// The most lines that it may be set to. `None` if the user has set it.
    pub most: Option<usize>,
    /// What it was last set to.
    pub current: Option<usize>,
}

pub struct UciClient<D> {
    dialect: D,
    info: EngineInfo,
    /// The commands that start a game. One of them is `isready`.
    new_game: String,
    pub(in crate::protocol) position: Position,
    pub(in crate::protocol) multipv: Option<MultiPv>,
    may_ponder: bool,
    pondering: Pondering,
}

impl<D: Dialect> UciClient<D> {
    pub fn new(dialect: D, info: EngineInfo, new_game: String, setup: &EngineSetup) -> Self {
        let (may_ponder, pondering, mut position) =
            (setup.options.ponder, Pondering::No, Position::default());
        position.notation = "fen";
        // Sjaak II stops answering after a FEN with N or B, so it cannot be probed.
        position.wants_h_and_e = setup.protocol.is_variant("xiangqi") && info.is_sjaak();
        Self { dialect, info, new_game, position, multipv: None, may_ponder, pondering }
    }

    /// Sends the position and `go`. If there are `ponder_moves`, it is to ponder after them.
    fn search(&mut self, pipes: &mut Pipes, history: &History, go: &Go, ponder_moves: &[&str]) {
        if let Some(MultiPv { most: Some(most), current }) = &mut self.multipv {
            let lines = go.lines.min(*most);
            if current.replace(lines) != Some(lines) {
                pipes.send(&format!("setoption name MultiPV value {lines}\n"));
            }
        }
        let from_one = self.position.from_one;
        self.position.with_command(history, ponder_moves, |command| {
            self.dialect.write_before_go(command, go, from_one);
            command.push_str(if ponder_moves.is_empty() { "\ngo" } else { "\ngo ponder" });
            let _ = go.limits.nodes.map(|nodes| write!(command, " nodes {nodes}"));
            let _ = go.limits.depth.map(|depth| write!(command, " depth {depth}"));
            self.dialect.write_limits(command, go, from_one);
            command.push('\n');
            pipes.send(command);
        });
    }

    fn stop_pondering(&mut self, pipes: &mut Pipes) -> Result<(), Fault> {
        self.end_game(pipes);
        if std::mem::take(&mut self.pondering) == Pondering::Stopping {
            while !output::parse_line(&pipes.line()?, &mut Answer::default()) {}
            // If its search had just ended by itself, ElephantEye answers the `stop` too.
            pipes.send("isready\n");
            pipes.wait_for("readyok")?;
        }
        Ok(())
    }
}

impl<D: Dialect> Client for UciClient<D> {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        self.dialect.check(limits)?;
        self.stop_pondering(pipes)?;
        self.position.reset(history);
        pipes.send(&self.new_game);
        pipes.wait_for("readyok")
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault> {
        let Pondering::On(moves) = &self.pondering else {
            return pipes.discard().map(|()| Answer::default());
        };
        let (mut answer, mut has_ended) = (Answer::default(), false);
        pipes.drain(|line| has_ended |= output::parse_line(line, &mut answer))?;
        if has_ended {
            // It should have waited for `ponderhit`. It is asked again.
            self.pondering = Pondering::No;
        } else if *moves == history.moves && go.ban.is_none() {
            return Ok(answer);
        }
        self.stop_pondering(pipes).map(|()| Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) {
        match std::mem::take(&mut self.pondering) {
            Pondering::On(_) => pipes.send("ponderhit\n"),
            _ => self.search(pipes, history, go, &[]),
        }
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        if self.multipv.is_some() {
            output::read_multipv(line, answer);
        }
        if !output::parse_line(line, answer) {
            return Ok(Next::Read);
        }
        self.dialect.translate(answer);
        if self.may_ponder {
            let mut words = line.split_ascii_whitespace().skip_while(|word| *word != "ponder");
            answer.ponder = words.nth(1).map(String::from);
        }
        if self.position.from_one {
            let lines = answer.lines.iter_mut().flatten().map(|(mv, _)| mv);
            for mv in lines.chain([&mut answer.mv]).chain(&mut answer.ponder) {
                *mv = shift_ranks(mv, -1);
            }
        }
        Ok(Next::Done)
    }

    fn ponder(&mut self, pipes: &mut Pipes, history: &History, go: &Go, moves: [&str; 2]) {
        self.search(pipes, history, go, &moves);
        self.pondering = Pondering::On(format!("{} {}", history.moves, moves.join(" ")));
    }

    fn end_game(&mut self, pipes: &mut Pipes) {
        if let Pondering::On(_) = self.pondering {
            pipes.send("stop\n");
            self.pondering = Pondering::Stopping;
        }
    }
}
