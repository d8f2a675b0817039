//! All that a command line asks of a tournament, with its tool's defaults filled in.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use regex_lite::Regex;

use super::order::Order;
use super::tool::Tool;
use crate::protocol::ProtocolLog;
use crate::run::RunOptions;
use crate::spec::RunSpec;
use crate::stats::sprt::Sprt;

pub struct Settings {
    pub tool: Tool,
    /// The command line, which is saved so that the tournament can be resumed.
    pub words: Vec<String>,
    /// The players, the book and the adjudication. The handshake gives the engines their names and
    /// options.
    pub spec: RunSpec,
    /// What was asked of each of the spec's players.
    pub engines: Vec<RequestedEngine>,
    pub options: RunOptions,
    /// How long an engine may take to introduce itself.
    pub startup_timeout: Duration,
    pub order: Order,
    pub report: ReportSettings,
    pub pgn_format: PgnFormat,
    pub pgn_file: Option<OutputFile>,
    pub epd_file: Option<OutputFile>,
    /// Whether the PGN file's CRC-32 is printed after each game.
    pub prints_crc: bool,
    pub log: Log,
    /// The games between two saves of the `-config` file. With 0 it is saved only at the end.
    pub autosave_interval: u64,
    /// The pause after each game.
    pub wait: Duration,
    /// Whether the tournament goes on after an engine has crashed.
    pub recovers: bool,
    /// Whether any warning stops the tournament.
    pub is_strict: bool,
    /// Whether the PV of a mate score must end in that mate.
    pub checks_mate_pvs: bool,
    /// Whether each warning is printed as one line, as Fishtest needs.
    pub is_test_env: bool,
}

/// What was asked of an engine, and can be settled only once it has introduced itself.
pub struct RequestedEngine {
    pub name: Option<String>,
    /// The name and the value of each option.
    pub options: Vec<(String, String)>,
}

pub struct ReportSettings {
    /// The tool whose lines the results are printed as.
    pub format: Tool,
    /// Whether games count only in whole pairs, with a pentanomial.
    pub has_pairs: bool,
    pub sprt: Option<Sprt>,
    pub elo_model: EloModel,
    /// The games, or the pairs if there are any, between two blocks of ratings. With 0 there is only
    /// the last block.
    pub rating_interval: u64,
    /// The games between two lines of the score. With 0 there is only the last line.
    pub score_interval: u64,
    /// The games between two of cutechess's lists of endings. With 0 there is only the last list.
    pub outcome_interval: u64,
    /// The columns of cutechess's ranking.
    pub result_format: String,
    /// How many players head cutechess's ranking as the seeds of a gauntlet. It is 0 in a round robin.
    pub gauntlet_seeds: usize,
}

/// The scale of the SPRT's bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EloModel {
    Normalized,
    Logistic,
    /// BayesElo, which is defined for single games only.
    Bayesian,
}

pub struct PgnFormat {
    pub event: String,
    pub site: String,
    pub notation: Notation,
    /// Whether the moves' comments and the optional tags are left out.
    pub is_minimal: bool,
    /// What each move's comment has after the score, the depth and the time.
    pub comment_fields: Vec<CommentField>,
    /// For each pattern, a move's comment quotes the engine's last line that matches it.
    pub line_patterns: Vec<Regex>,
}

#[derive(Clone, Copy)]
pub enum Notation {
    /// Standard algebraic, such as `Nxf3+`.
    San,
    /// Long algebraic, such as `Ng1xf3+`.
    Lan,
    /// UCI's coordinates, such as `g1f3`.
    Uci,
}

#[derive(Clone, Copy)]
pub enum CommentField {
    TimeLeft,
    Latency,
    Nodes,
    Seldepth,
    Nps,
    Hashfull,
    Tbhits,
    Pv,
}

/// The file of `-pgnout` or `-epdout`.
pub struct OutputFile {
    pub path: PathBuf,
    /// Whether what the file holds already is kept.
    pub appends: bool,
}

/// Where each kind of line is logged, if it is.
#[derive(Default)]
pub struct Log {
    pub warnings: Option<Arc<ProtocolLog>>,
    pub info: Option<Arc<ProtocolLog>>,
    /// All that is sent to the engines and read from them.
    pub traffic: Option<Arc<ProtocolLog>>,
    /// Whether `info` gets a line with the latency of each search.
    pub has_latency: bool,
}

impl Log {
    pub fn write_info(&self, lines: &str) {
        if let Some(log) = &self.info {
            log.write("INFO", "", lines);
        }
    }

    pub fn write_warning(&self, lines: &str) {
        if let Some(log) = &self.warnings {
            log.write("WARN", "", lines);
        }
    }
}
