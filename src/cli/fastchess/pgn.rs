//! A finished game in fastchess's words: why it ended, its PGN, its last position and its warnings.

use chrono::{DateTime, Local};
use regex_lite::Regex;

use super::Tool;
use super::arguments::Arguments;
use super::info::{Info, best_move};
use super::pv_checks::PvChecker;
use super::settings::{OutputFile, Settings};
use crate::arena::pgn::{
    Movetext, in_comment, push_number, push_score, push_seconds, termination_tag,
    time_control_tags, write_tag,
};
use crate::arena::{GameRecord, Search, Termination};
use crate::error::{Error, Result};
use crate::game_api::{Game, History, Referee, Seat, set_up};
use crate::games::chess::{Chess, Move, Rules, Variant};
use crate::protocol::EngineInfo;
use crate::run::ScheduledGame;

const LINE_WIDTH: usize = 80;
/// The keys of `-pgnout` that add to each move's comment, in the order that they are written.
const EXTRAS: [&str; 8] =
    ["timeleft", "latency", "nodes", "seldepth", "nps", "hashfull", "tbhits", "pv"];

#[derive(Clone, Copy)]
enum Notation {
    San,
    Lan,
    Uci,
}

pub struct PgnFormat {
    event: String,
    site: String,
    notation: Notation,
    is_minimal: bool,
    /// Which of the [`EXTRAS`] are wanted.
    extras: Vec<&'static str>,
    line_patterns: Vec<Regex>,
}

impl PgnFormat {
    pub fn read(arguments: &mut Arguments) -> Result<(Self, Option<OutputFile>)> {
        let is_cutechess = arguments.tool == Tool::Cutechess;
        let patterns = arguments.words("-pgnout");
        for (_, words) in
            arguments.given.iter_mut().filter(|(name, _)| *name == "-pgnout" && is_cutechess)
        {
            // It is `FILE [min] [fi]`. Only finished games are ever written, as `fi` asks.
            let as_key = |(at, word): (usize, &String)| match (at, &**word) {
                (0, _) => Some(format!("file={word}")),
                (_, "min") => Some("min=true".to_owned()),
                (_, "fi") => None,
                _ => Some(word.clone()),
            };
            *words = words.iter().enumerate().filter_map(as_key).collect();
        }
        let table = arguments.table(
            "-pgnout",
            &[&EXTRAS[..], &["file", "append", "notation", "min", "match_line"]].concat(),
        )?;
        let compile = |pattern: &str| {
            Regex::new(pattern).map_err(|cause| {
                let error =
                    Error::input(format!("`{pattern}` is not a regular expression: {cause}"));
                table.error_at(
                    "match_line",
                    error.help("look-around and back-references are not supported"),
                )
            })
        };
        let text = |flag, default: &str| {
            arguments.each(flag).last().map_or(default.to_owned(), |words| words.concat())
        };
        let notations = [("san", Notation::San), ("lan", Notation::Lan), ("uci", Notation::Uci)];
        let mut format = Self {
            event: text("-event", if is_cutechess { "?" } else { "Fastchess Tournament" }),
            site: text("-site", "?"),
            notation: table.choice("notation", "san", &notations)?,
            is_minimal: table.flag("min")?.unwrap_or(false),
            extras: Vec::new(),
            line_patterns: patterns
                .iter()
                .filter_map(|it| it.strip_prefix("match_line="))
                .map(compile)
                .collect::<Result<_>>()?,
        };
        for key in EXTRAS {
            format.extras.extend(table.flag(key)?.filter(|&is_on| is_on).map(|_| key));
        }
        let file = OutputFile::new(table.text("file")?, "pgn", table.flag("append")?);
        Ok((format, arguments.has("-pgnout").then_some(file)))
    }

    fn write_move(&self, game: &Chess, mv: Move) -> Result<String> {
        let (san, uci) = (|| game.write_san(mv), || mv.to_string());
        Ok(match self.notation {
            Notation::San => san()?,
            Notation::Uci => uci(),
            Notation::Lan => match san()? {
                castling if castling.starts_with('O') => castling,
                san => {
                    let (piece, uci) =
                        (&san[..usize::from(san.starts_with(char::is_uppercase))], uci());
                    let from_target = &san[san.rfind(&uci[2..4]).unwrap_or(0)..];
                    [piece, &uci[..2], if san.contains('x') { "x" } else { "" }, from_target]
                        .concat()
                }
            },
        })
    }

    fn write_comment(&self, out: &mut String, search: Search, output: &str, info: Info) {
        info.score.into_iter().for_each(|score| push_score(out, score));
        out.push('/');
        push_number(out, info.depth);
        out.push(' ');
        push_seconds(out, search.elapsed_ms as i64);
        for &key in &self.extras {
            let (name, number) = match key {
                "timeleft" => ("tl", 0),
                "nodes" => ("n", info.nodes),
                "seldepth" => ("sd", info.seldepth),
                "nps" => (key, info.nps),
                "hashfull" => (key, info.hashfull),
                _ => (key, info.tbhits),
            };
            out.extend([", ", name, "="]);
            match key {
                "timeleft" => push_seconds(out, search.left_ms.unwrap_or(0)),
                "latency" => push_seconds(out, latency(search, info)),
                "pv" => out.extend(["\"", &Vec::from_iter(info.pv()).join(" "), "\""]),
                _ => push_number(out, number),
            }
        }
        for pattern in &self.line_patterns {
            if let Some(line) = output.lines().rfind(|line| pattern.is_match(line)) {
                out.extend([", line=\"", &in_comment(line), "\""]);
            }
        }
    }
}

/// How much longer a search took than its engine said.
fn latency(search: Search, info: Info) -> i64 {
    (search.elapsed_ms as i64).saturating_sub_unsigned(info.time)
}

pub struct FinishedGame<'a> {
    pub settings: &'a Settings,
    pub engines: &'a [EngineInfo],
    pub referee: &'a dyn Referee,
    pub number: u64,
    pub scheduled: ScheduledGame<'a>,
    pub record: &'a GameRecord,
    pub began: DateTime<Local>,
}

/// What is printed and written of a game.
#[derive(Default)]
pub struct Description {
    pub reason: String,
    /// Each is empty unless its file was asked for.
    pub pgn: String,
    pub epd: String,
    pub warnings: Vec<String>,
    pub latencies: Vec<String>,
}

impl<'a> FinishedGame<'a> {
    pub fn names(&self) -> [&'a str; 2] {
        self.scheduled.players.map(|player| &*self.settings.spec.players[player].name)
    }

    fn search(&self, seat: Seat, ply: u32) -> Option<(Search, &'a str)> {
        self.record.searches.as_ref()?[seat.index()].at(ply)
    }

    fn is_960(&self) -> bool {
        self.settings.spec.rules.get("variant").is_some_and(|variant| variant == "960")
    }

    fn is_illegal_move(&self) -> bool {
        matches!(
            self.record.termination,
            Termination::IllegalMove | Termination::NullMove | Termination::Refusal
        )
    }

    /// Replays the game once, for all of its description.
    pub fn describe(&self) -> Result<Description> {
        let (settings, format, record) = (self.settings, &self.settings.pgn, self.record);
        let opening = self.referee.history(self.scheduled.opening)?;
        let rules =
            Rules { variant: if self.is_960() { Variant::Chess960 } else { Variant::Standard } };
        let mut game: Chess = set_up(&rules, &opening.start)?;
        let (book_plies, plies) = (opening.plies(), opening.plies() + record.plies.unwrap_or(0));
        let last_seat =
            if plies % 2 == 0 { opening.first_to_move } else { opening.first_to_move.other() };
        // A search that ended the game without a move.
        let last_search = self.search(last_seat, plies);
        let mut description =
            Description { reason: self.reason(last_search), ..Description::default() };
        let refused = last_search
            .and_then(|(_, output)| best_move(output))
            .filter(|_| self.is_illegal_move());
        let ending = description.reason.clone()
            + &refused.map(|mv| format!(": {mv:.100}")).unwrap_or_default();

        let has_pgn = settings.pgn_file.is_some();
        if has_pgn {
            self.write_tags(&opening, plies, &mut description.pgn);
        }
        let mut text = Movetext::new(&opening, LINE_WIDTH, &mut description.pgn);
        let mut checker = self.checker(&opening);
        for (word, ply) in opening
            .moves
            .split_ascii_whitespace()
            .chain(record.moves.split_ascii_whitespace())
            .zip(0..)
        {
            let (seat, mv) = (game.turn(), word.parse()?);
            let search = self.search(seat, ply);
            let info = search.and_then(|(_, output)| Info::last(output));
            match search {
                Some((_, output)) => checker.check(&game, output, info, Some(word)),
                None if ply >= book_plies => checker.history.moves.extend([" ", word]),
                None => {}
            }
            if let Some((search, _)) = search.filter(|_| settings.log.has_latency) {
                let (name, info) = (self.names()[seat.index()], info.unwrap_or_default());
                let (latency, elapsed, reported) =
                    (latency(search, info), search.elapsed_ms, info.time);
                description.latencies.push(format!(
                    "Engine {name} latency: {latency}ms (elapsed: {elapsed}, reported: {reported})"
                ));
            }
            if has_pgn {
                text.add_move(seat, &format.write_move(&game, mv)?, |comment| match search {
                    _ if format.is_minimal => {}
                    None => comment.push_str("book"),
                    Some((search, output)) => {
                        format.write_comment(comment, search, output, info.unwrap_or_default());
                        comment.extend(
                            (ply + 1 == plies).then(|| format!(", {}", in_comment(&ending))),
                        );
                    }
                });
            }
            game.play(mv)?;
        }
        // No move of an engine carries the ending. fastchess then gives it only for an illegal move.
        if plies == book_plies && self.is_illegal_move() {
            text.add_comment(&ending);
        }
        text.end(record.winner().as_pgn());
        if let Some((_, output)) = last_search {
            checker.check(&game, output, Info::last(output), None);
            if self.is_illegal_move() {
                checker.illegal_move(last_seat, output);
            }
        }
        description.epd =
            settings.epd_file.as_ref().map(|_| epd(&game, settings.tool)).unwrap_or_default();
        // cutechess checks no PV, and its scripts expect no such lines.
        description.warnings =
            if settings.tool == Tool::Fastchess { checker.warnings } else { Vec::new() };
        Ok(description)
    }

    fn checker(&self, opening: &History) -> PvChecker<'a> {
        PvChecker {
            names: self.names(),
            checks_mates: self.settings.checks_mate_pvs,
            separator: if self.settings.is_test_env { " :: " } else { "\n" },
            history: opening.clone(),
            warnings: Vec::new(),
            last_mate: None,
        }
    }

    fn reason(&self, last_search: Option<(Search, &str)>) -> String {
        let words = self.record.ending_in_words(Chess::SEAT_NAMES);
        if self.record.termination != Termination::TimeForfeit
            || self.settings.tool == Tool::Cutechess
        {
            return words;
        }
        let left = last_search.and_then(|(search, _)| search.left_ms).unwrap_or(0);
        format!("{words} ({}ms overrun)", -left)
    }

    fn write_tags(&self, opening: &History, plies: u32, out: &mut String) {
        let (settings, format, now) = (self.settings, &self.settings.pgn, Local::now());
        let mut tag = |name: &str, value: &str| {
            if !value.is_empty() {
                write_tag(out, name, value);
            }
        };
        let [began, ended] =
            [self.began, now].map(|time| time.format("%Y-%m-%dT%H:%M:%S %z").to_string());
        tag("Event", &format.event);
        tag("Site", &format.site);
        tag("Date", &began[..10].replace('-', "."));
        tag("Round", &settings.order.round(self.number).to_string());
        Chess::SEAT_NAMES.into_iter().zip(self.names()).for_each(|(side, name)| tag(side, name));
        tag("Result", self.record.winner().as_pgn());
        for (side, player) in
            Chess::SEAT_NAMES.into_iter().zip(self.scheduled.players).filter(|_| !format.is_minimal)
        {
            tag(&format!("Engine{side}Name"), &self.engines[player].name);
            tag(&format!("Engine{side}Author"), &self.engines[player].author);
        }
        if !opening.is_usual_start || self.is_960() {
            tag("SetUp", "1");
            tag("FEN", &opening.start);
        }
        if self.is_960() {
            tag(
                "Variant",
                if settings.tool == Tool::Fastchess { "Chess960" } else { "fischerandom" },
            );
        }
        if !format.is_minimal {
            let seconds = (now - self.began).num_seconds().max(0);
            tag(
                "GameDuration",
                &format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
            );
            tag("GameStartTime", &began);
            tag("GameEndTime", &ended);
            tag("PlyCount", &plies.to_string());
            tag(
                "Termination",
                if self.is_illegal_move() {
                    "illegal move"
                } else {
                    termination_tag(&self.record.termination)
                },
            );
            let timings =
                self.scheduled.players.map(|player| settings.spec.players[player].engine()?.timing);
            time_control_tags(timings).iter().for_each(|(name, value)| tag(name, value));
        }
        out.push('\n');
    }
}

/// The line of `-epdout`, which in cutechess is a FEN.
fn epd(game: &Chess, tool: Tool) -> String {
    let fen = game.write_position();
    match (tool, &Vec::from_iter(fen.rsplitn(3, ' '))[..]) {
        (Tool::Fastchess, [number, clock, position]) => {
            format!("{position} hmvc {clock}; fmvn {number};\n")
        }
        _ => fen + "\n",
    }
}
