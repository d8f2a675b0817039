//! GTP, the Go Text Protocol. It has no options and no budget, so a player's options are commands.

use std::collections::BTreeSet;

use super::pipes::Pipes;
use super::protocol::{Client, Connected, Next, unsupported};
use super::{Answer, EngineInfo, EngineSetup, Fault, GameLimits, Go, Timing};
use crate::game_api::{History, PASS, Seat};

/// The commands that are used if the engine has them.
const OPTIONAL: [&str; 9] = [
    "clear_cache",
    "final_score",
    "kata-set-param",
    "kata-set-rules",
    "kgs-genmove_cleanup",
    "restricted_genmove",
    "set_random_seed",
    "time_left",
    "time_settings",
];

struct GtpClient {
    info: EngineInfo,
    known: BTreeSet<&'static str>,
    /// The commands that clear the board and set the rules.
    new_game: Vec<String>,
    options: Vec<String>,
    /// How much of the history's moves is on its board, and who moves after those.
    sent_bytes: usize,
    to_move: Seat,
    /// Whether the next move of the history is on its board already, as its own.
    has_own_move: bool,
}

/// What follows `=`, or else `?`, if the line begins a response.
fn response(line: &str) -> Option<Result<&str, &str>> {
    let (mark, rest) = line.split_at_checked(1)?;
    let text = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim();
    match mark {
        "=" => Some(Ok(text)),
        "?" => Some(Err(text)),
        _ => None,
    }
}

/// The first line of the response to `command`. A refusal is `Fault::Refused`.
fn ask(pipes: &mut Pipes, command: &str) -> Result<String, Fault> {
    pipes.send(&format!("{command}\n"));
    loop {
        if let Some(response) = response(&pipes.line()?) {
            let refusal = |why| Fault::Refused(format!("it refuses `{command:.100}`: {why:.100}"));
            return response.map(|text| format!("{text:.100}")).map_err(refusal);
        }
    }
}

/// As [`ask`], where a refusal is `None`.
fn try_to_ask(pipes: &mut Pipes, command: &str) -> Result<Option<String>, Fault> {
    match ask(pipes, command) {
        Err(Fault::Refused(_)) => Ok(None),
        response => response.map(Some),
    }
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let name =
        [try_to_ask(pipes, "name")?, try_to_ask(pipes, "version")?].map(Option::unwrap_or_default);
    let mut known = BTreeSet::new();
    for command in OPTIONAL {
        let response = try_to_ask(pipes, &format!("known_command {command}"))?;
        known.extend((response.as_deref() == Some("true")).then_some(command));
    }
    let protocol = setup.protocol;
    let mut new_game = Vec::from_iter(protocol.board_size.map(|size| format!("boardsize {size}")));
    new_game.push("clear_board".to_owned());
    if let Some(komi) = protocol.half_points_of_komi {
        if known.contains("kata-set-rules") {
            let ko = protocol.variant.unwrap_or_default().to_uppercase();
            let rules = ["rules tromp-taylor", "rule suicide false", &format!("rule ko {ko}")];
            new_game.extend(rules.map(|words| format!("kata-set-{words}")));
        }
        new_game.push(format!("komi {}", f64::from(komi) / 2.0));
    }
    // Without these, a game would depend on the games before it.
    new_game.extend(known.get("clear_cache").map(|it| (*it).to_owned()));
    new_game.extend(known.get("set_random_seed").map(|it| format!("{it} 1")));
    Ok(Box::new(GtpClient {
        info: EngineInfo { name: name.join(" ").trim().to_owned(), ..EngineInfo::default() },
        known,
        new_game,
        options: setup
            .options
            .values
            .iter()
            .map(|(name, value)| format!("{name} {value}"))
            .collect(),
        sent_bytes: 0,
        to_move: Seat::First,
        has_own_move: false,
    }))
}

fn colour(seat: Seat) -> &'static str {
    ["black", "white"][seat.index()]
}

impl GtpClient {
    fn limit_commands(
        &self,
        GameLimits { search, timing }: GameLimits,
    ) -> Result<Vec<String>, Fault> {
        if search.depth.is_some()
            || search.nodes.is_some() && !self.known.contains("kata-set-param")
        {
            let help = "set its strength by a command of its own, as in options = { level = 3 } for GNU Go";
            return Err(unsupported("GTP has no `depth`, and only KataGo takes `nodes`", help));
        }
        let mut commands =
            Vec::from_iter(search.nodes.map(|it| format!("kata-set-param maxVisits {it}")));
        let (main, byoyomi) = match timing {
            None => return Ok(commands),
            Some(Timing::Movetime { time, .. }) => (0, time),
            Some(Timing::Clock { control, .. }) => (control.base, control.byoyomi),
        };
        if !self.known.contains("time_settings") || main.max(byoyomi) < 1000 {
            let message =
                "over GTP, a clock needs whole seconds, and an engine with `time_settings`";
            return Err(unsupported(message, "give it a second or more, or no clock"));
        }
        commands.push(format!(
            "time_settings {} {} {}",
            main / 1000,
            byoyomi / 1000,
            u8::from(byoyomi >= 1000)
        ));
        Ok(commands)
    }

    /// Puts the moves that it does not have yet on its board.
    fn catch_up(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        for mv in history.since(&mut self.sent_bytes) {
            if !std::mem::take(&mut self.has_own_move) {
                ask(pipes, &format!("play {} {mv}", colour(self.to_move)))?;
            }
            self.to_move = self.to_move.other();
        }
        Ok(())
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

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        for command in
            self.new_game.iter().chain(&self.limit_commands(limits)?).chain(&self.options)
        {
            ask(pipes, command).map_err(|fault| match fault {
                Fault::Refused(why) => unsupported(
                    why,
                    "check the rules, and that each of its `options` is a command of it",
                ),
                fault => fault,
            })?;
        }
        let stones = history.start.split(',').filter(|_| !history.is_usual_start);
        for (mv, seat) in stones.zip([Seat::First, Seat::Second].into_iter().cycle()) {
            ask(pipes, &format!("play {} {mv}", colour(seat)))?;
        }
        (self.sent_bytes, self.to_move, self.has_own_move) = (0, history.first_to_move, false);
        Ok(())
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault> {
        self.catch_up(pipes, history)?;
        if let Some(clock) = go.clock.filter(|_| self.known.contains("time_left")) {
            let (time, stones) = match clock.control() {
                None => (clock.left(), 1),
                Some(control) if clock.left() < 1000 && control.byoyomi > 0 => (control.byoyomi, 1),
                Some(_) => (clock.left(), 0),
            };
            ask(pipes, &format!("time_left {} {} {stones}", colour(go.seat), time / 1000))?;
        }
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        let ban = go.ban.filter(|_| self.known.contains("restricted_genmove"));
        // That command chooses a move without playing it.
        self.has_own_move = ban.is_none();
        let colour = colour(go.seat);
        pipes.send(&match ban {
            Some(ban) => {
                let points = ban.legal.iter().filter(|mv| *mv != PASS).flat_map(|mv| [" ", mv]);
                format!("restricted_genmove {colour}{}\n", String::from_iter(points))
            }
            // It then passes only once it has captured the dead stones, which would count as alive.
            None if self.known.contains("kgs-genmove_cleanup") => {
                format!("kgs-genmove_cleanup {colour}\n")
            }
            None => format!("genmove {colour}\n"),
        });
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        let Some(response) = response(line) else { return Ok(Next::Read) };
        let mv =
            response.map_err(|why| Fault::Refused(format!("it refuses to move: {why:.100}")))?;
        (answer.resigns, answer.mv) = (mv.eq_ignore_ascii_case("resign"), format!("{mv:.20}"));
        Ok(Next::Done)
    }

    fn final_margin(&mut self, pipes: &mut Pipes, history: &History) -> Result<Option<f64>, Fault> {
        if !self.known.contains("final_score") {
            return Ok(None);
        }
        self.catch_up(pipes, history)?;
        Ok(try_to_ask(pipes, "final_score")?.and_then(|score| read_score(&score)))
    }
}

/// Black's lead in a score such as `W+2.5` or `0`.
fn read_score(score: &str) -> Option<f64> {
    let (winner, points) = score.split_once('+').unwrap_or(("B", score));
    let points =
        points.split_whitespace().next()?.parse::<f64>().ok().filter(|it| it.is_finite())?;
    Some(if winner.eq_ignore_ascii_case("w") { -points } else { points })
}
