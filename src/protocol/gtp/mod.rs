//! GTP, the Go Text Protocol. It has no options and no budget, so a player's options are commands.

mod abilities;
mod analysis;
mod exchange;
mod setup;
mod time;

use self::abilities::Abilities;
use self::exchange::{Response, ask, ask_list, ask_optional};
use self::setup::{GameSetup, require};
use self::time::TimeCommands;
use super::client::{Client, Connected, EngineInfo, Next};
use super::fault::Fault;
use super::pipes::Pipes;
use super::reply::Reply;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use crate::game_api::{Count, History, Opinion, PASS, START, Seat};

/// The most points in one `restricted_genmove`. GNU Go takes the rest of a line of over 1,000 bytes
/// for another command.
const MAX_RESTRICTED_POINTS: usize = 200;

struct GtpClient {
    info: EngineInfo,
    abilities: Abilities,
    /// Whether the engine is asked for a score with each move.
    gives_scores: bool,
    setup: GameSetup,
    time: Option<TimeCommands>,
    board: EngineBoard,
    /// How the next move is to be asked for.
    request: MoveRequest,
}

/// How much of the game is on the engine's board.
struct EngineBoard {
    /// How many bytes of the history's moves are on it.
    sent_bytes: usize,
    /// The side to move after those moves.
    to_move: Seat,
    /// Whether the next move of the history is on it already, as the engine's own.
    has_own_move: bool,
    ends_in_pass: bool,
    /// Whether there have been two passes in a row. If the game goes on, the sides differed on the
    /// dead stones.
    was_stopped: bool,
}

enum MoveRequest {
    /// The engine chooses any move, and plays it.
    Free,
    /// As `Free`, and the engine gives its analysis too.
    Analysed,
    /// The engine chooses one of these points or a pass, and does not play it.
    Among(Vec<String>),
    /// Only a pass is legal, so the engine is told to pass.
    Pass,
}

/// A response does not say what it answers, so one that reads as a move is taken for one.
pub fn reply_in(line: &str) -> Option<Reply> {
    let text = match Response::parse(line) {
        Some(Response::Success(text)) => text,
        Some(Response::Failure(_)) => return Some(Reply::Other),
        None => line.strip_prefix("play ")?.trim(),
    };
    let text = text.to_ascii_lowercase();
    let row = text.strip_prefix(|column: char| column.is_ascii_alphabetic());
    let is_point = row.is_some_and(|row| row.parse::<u8>().is_ok());
    let is_move = is_point || text == PASS || text == "resign";
    Some(if is_move { Reply::Move(text) } else { Reply::Other })
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let name = ask_optional(pipes, "name")?.unwrap_or_default();
    let version = ask_optional(pipes, "version")?.unwrap_or_default();
    Ok(Box::new(GtpClient {
        info: EngineInfo::named(format!("{name:.100} {version:.100}").trim()),
        abilities: Abilities::ask(pipes, &name)?,
        gives_scores: setup.options.is_judge && Abilities::can_analyse(pipes)?,
        setup: GameSetup::new(setup)?,
        time: None,
        board: EngineBoard::empty(),
        request: MoveRequest::Free,
    }))
}

fn colour(seat: Seat) -> &'static str {
    match seat {
        Seat::First => "black",
        Seat::Second => "white",
    }
}

fn restricted_genmove(seat: Seat, points: &[String]) -> String {
    format!("restricted_genmove {} {}", colour(seat), points.join(" "))
}

impl EngineBoard {
    fn empty() -> Self {
        Self {
            sent_bytes: 0,
            to_move: Seat::First,
            has_own_move: false,
            ends_in_pass: false,
            was_stopped: false,
        }
    }

    /// Adds the next move of the game.
    fn play(&mut self, pipes: &mut Pipes, mv: &str) -> Result<(), Fault> {
        if self.has_own_move {
            self.has_own_move = false;
        } else {
            ask(pipes, &format!("play {} {mv}", colour(self.to_move)))?;
        }
        self.to_move = self.to_move.other();
        self.was_stopped |= self.ends_in_pass && mv == PASS;
        self.ends_in_pass = mv == PASS;
        Ok(())
    }

    /// Adds the moves of `history` that are not on the board yet.
    fn catch_up(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        for mv in history.since(&mut self.sent_bytes) {
            self.play(pipes, mv)?;
        }
        Ok(())
    }
}

impl GtpClient {
    /// Puts the stones of the position before the history's moves on the empty board.
    fn set_up_stones(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        let handicap = usize::from(self.setup.protocol.handicap);
        if history.start == START || (history.is_usual_start && handicap == 0) {
            return Ok(());
        }

        let mut moves = history.start.split(',');
        if handicap > 0 {
            // The position has White's passes between the handicap stones.
            let stones: Vec<&str> = moves.by_ref().take(2 * handicap - 1).step_by(2).collect();
            if self.abilities.has("set_free_handicap") {
                require(pipes, &format!("set_free_handicap {}", stones.join(" ")))?;
            } else {
                for stone in stones {
                    require(pipes, &format!("play black {stone}"))?;
                }
            }
            self.board.to_move = Seat::Second;
        }
        for mv in moves {
            self.board.play(pipes, mv)?;
        }
        Ok(())
    }

    /// Decides how to ask for the move of `go`, so that the engine plays no banned move.
    fn move_request(&self, pipes: &mut Pipes, go: &Go) -> Result<MoveRequest, Fault> {
        // KataGo has been told our ko rule, so it needs no list of the legal moves.
        if self.gives_scores {
            ask_optional(pipes, "kata-set-param allowResignation false")?;
            return Ok(MoveRequest::Analysed);
        }
        let Some(ban) = go.ban else { return Ok(MoveRequest::Free) };
        if ban.legal == [PASS] {
            return Ok(MoveRequest::Pass);
        }
        if !self.abilities.has("restricted_genmove") {
            return Ok(MoveRequest::Free);
        }

        let mut points = ban.legal.clone();
        points.retain(|mv| mv != PASS);
        // Of too long a list, a part at a time is replaced by the engine's choice from that part.
        while points.len() > MAX_RESTRICTED_POINTS {
            let part: Vec<String> = points.drain(..MAX_RESTRICTED_POINTS).collect();
            let choice = ask(pipes, &restricted_genmove(go.seat, &part))?;
            points.extend(part.into_iter().find(|point| point.eq_ignore_ascii_case(&choice)));
        }
        Ok(MoveRequest::Among(points))
    }

    /// Whether to ask for moves by `kgs-genmove_cleanup`, under which an engine passes only once it
    /// has captured the dead stones. It must do so unless they may yet be removed by agreement.
    fn cleans_up(&self) -> bool {
        let may_agree = self.abilities.has("final_status_list")
            && !self.setup.protocol.has_outside_referee
            && !self.board.was_stopped;
        self.abilities.has("kgs-genmove_cleanup") && !may_agree
    }
}

impl Client for GtpClient {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn keeps_limits(&self) -> bool {
        true
    }

    fn answers_once(&self) -> bool {
        true
    }

    fn set_tuned_options(&mut self, _: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault> {
        self.setup = GameSetup::new(setup)?;
        Ok(())
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        let time = limits.timing.map(|timing| TimeCommands::new(timing, &self.abilities));
        self.time = time.transpose()?;
        self.setup.send(pipes, &self.abilities, limits.search, self.time.as_ref())?;

        self.board = EngineBoard::empty();
        self.set_up_stones(pipes, history)?;
        self.board.to_move = history.first_to_move;
        Ok(())
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault> {
        self.board.catch_up(pipes, history)?;
        if let Some((time, clock)) = self.time.as_ref().zip(go.clock)
            && self.abilities.has("time_left")
        {
            ask_optional(pipes, &time.time_left(colour(go.seat), clock))?;
        }
        self.request = self.move_request(pipes, go)?;
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        let colour = colour(go.seat);
        let command = match &self.request {
            MoveRequest::Free if self.cleans_up() => format!("kgs-genmove_cleanup {colour}"),
            MoveRequest::Free => format!("genmove {colour}"),
            MoveRequest::Analysed => format!("{} {colour} maxmoves 1", analysis::COMMAND),
            MoveRequest::Among(points) => restricted_genmove(go.seat, points),
            MoveRequest::Pass => format!("play {colour} {PASS}"),
        };
        self.board.has_own_move = !matches!(self.request, MoveRequest::Among(_));
        pipes.send(&(command + "\n"));
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        let is_analysed = matches!(self.request, MoveRequest::Analysed);
        let mut end_with = |mv: &str| {
            answer.resigns = mv.eq_ignore_ascii_case("resign");
            answer.mv = format!("{mv:.20}");
            Ok(Next::Done)
        };
        match Response::parse(line) {
            Some(Response::Success(_)) if is_analysed => Ok(Next::Read),
            Some(Response::Success(text)) => {
                end_with(if let MoveRequest::Pass = self.request { PASS } else { text })
            }
            Some(Response::Failure(why)) => {
                Err(Fault::Refused(format!("it refuses to move: {why:.100}")))
            }
            None if is_analysed => match line.strip_prefix("play ") {
                Some(mv) => end_with(mv.trim()),
                None => {
                    answer.score = analysis::read_score(line).or(answer.score);
                    Ok(Next::Read)
                }
            },
            None => Ok(Next::Read),
        }
    }

    fn dead_stones(&mut self, pipes: &mut Pipes, history: &History) -> Result<Opinion, Fault> {
        if !self.abilities.has("final_status_list") {
            return Ok(Opinion::Silent);
        }
        self.board.catch_up(pipes, history)?;

        // KataGo plays by rules under which it captures dead stones before it passes. Under those it
        // calls a stone dead only if no play could save it, so they are lifted for the question.
        if self.abilities.is_katago() {
            ask_optional(pipes, "kata-set-rule friendlyPassOk true")?;
        }
        let points = ask_list(pipes, "final_status_list dead")?;
        if self.abilities.is_katago() {
            ask_optional(pipes, "kata-set-rule friendlyPassOk false")?;
        }
        Ok(points.map_or(Opinion::Unclear, Opinion::Dead))
    }

    fn final_margin(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        count: &Count,
    ) -> Result<Option<f64>, Fault> {
        let removes_dead_stones =
            self.abilities.has("final_status_list") && !self.abilities.is_katago();
        let counts_same_board = removes_dead_stones || count.dead_stones.is_empty();
        if !self.abilities.has("final_score") || !counts_same_board {
            return Ok(None);
        }
        self.board.catch_up(pipes, history)?;
        let score = ask_optional(pipes, "final_score")?;
        Ok(score.as_deref().and_then(read_score))
    }
}

/// Black's lead in a score such as `W+2.5` or `0`.
fn read_score(score: &str) -> Option<f64> {
    let (winner, margin) = score.split_once('+').unwrap_or(("B", score));
    let points: f64 = margin.split_whitespace().next()?.parse().ok()?;
    if !points.is_finite() {
        return None;
    }
    Some(if winner.eq_ignore_ascii_case("w") { -points } else { points })
}
