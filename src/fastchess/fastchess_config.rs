//! Reads the `config.json` that fastchess itself writes, as the command line that it stands for.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Deserialize;

use super::scoreboard::Counts;
use crate::error::{Error, Result};

/// The file of fastchess 1.8. A choice among several words is stored as the index of the word.
#[derive(Deserialize)]
pub struct FastchessConfig {
    pub seed: u64,
    /// Each pairing's results, under the key `A vs B`.
    pub stats: BTreeMap<String, Counts>,
    engines: Vec<Engine>,
    games: u64,
    rounds: u64,
    #[serde(rename = "type")]
    tournament: usize,
    gauntlet_seeds: u64,
    variant: usize,
    noswap: bool,
    reverse: bool,
    opening: Opening,
    resign: Resign,
    draw: Draw,
    maxmoves: MaxMoves,
    tb_adjudication: Tablebases,
    sprt: Sprt,
    report_penta: bool,
    output: usize,
    ratinginterval: i64,
    scoreinterval: i64,
    autosaveinterval: u64,
    concurrency: i64,
    force_concurrency: bool,
    affinity: bool,
    wait: u64,
    recover: bool,
    #[serde(default)]
    check_mate_pvs: bool,
    show_latency: bool,
    pgn: Pgn,
    epd: Epd,
    log: Log,
}

#[derive(Deserialize)]
struct Engine {
    name: String,
    cmd: String,
    dir: String,
    args: String,
    restart: bool,
    options: Vec<(String, String)>,
    limit: Limit,
}

#[derive(Deserialize)]
struct Limit {
    tc: TimeControl,
    nodes: u64,
    plies: u64,
}

/// The times are in milliseconds.
#[derive(Deserialize)]
struct TimeControl {
    moves: u64,
    time: u64,
    increment: u64,
    fixed_time: u64,
    timemargin: u64,
}

#[derive(Deserialize)]
struct Opening {
    file: String,
    format: usize,
    order: usize,
    plies: i64,
    start: u64,
}

#[derive(Deserialize)]
struct Resign {
    enabled: bool,
    move_count: u64,
    score: u64,
    twosided: bool,
}

#[derive(Deserialize)]
struct Draw {
    enabled: bool,
    move_number: u64,
    move_count: u64,
    score: u64,
}

#[derive(Deserialize)]
struct MaxMoves {
    enabled: bool,
    move_count: u64,
}

#[derive(Deserialize)]
struct Tablebases {
    enabled: bool,
    syzygy_dirs: String,
    max_pieces: u64,
    ignore_50_move_rule: bool,
}

#[derive(Deserialize)]
struct Sprt {
    enabled: bool,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    model: String,
}

#[derive(Deserialize)]
struct Pgn {
    file: String,
    append_file: bool,
    event_name: String,
    site: String,
    notation: usize,
    min: bool,
    crc: bool,
    additional_lines_rgx: Vec<String>,
    /// A switch such as `track_nodes` for each field that a comment may have.
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

#[derive(Deserialize)]
struct Epd {
    file: String,
    append_file: bool,
}

#[derive(Deserialize)]
struct Log {
    file: String,
    level: usize,
    append_file: bool,
    engine_coms: bool,
}

/// A command line that is being written.
#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    fn flag(&mut self, name: &str) {
        self.0.push(name.to_owned());
    }

    fn flag_with(&mut self, name: &str, value: impl Display) {
        self.flag(name);
        self.0.push(value.to_string());
    }

    /// Adds `KEY=VALUE` to the latest flag.
    fn key(&mut self, key: &str, value: impl Display) {
        self.0.push(format!("{key}={value}"));
    }
}

/// The word that `index` stands for. An unknown index stays a number, which its flag then refuses.
fn choice(index: usize, words: &[&str]) -> String {
    words.get(index).map_or_else(|| index.to_string(), |word| (*word).to_owned())
}

fn seconds(milliseconds: u64) -> String {
    format!("{}.{:03}", milliseconds / 1000, milliseconds % 1000)
}

impl FastchessConfig {
    /// Errors point into `text`.
    pub fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|cause| {
            Error::json(&cause, text)
                .context("fastchess wrote this -config file, but not in the form of fastchess 1.8")
                .help("finish the run with the fastchess that began it, or start anew")
        })
    }

    pub fn engine_count(&self) -> usize {
        self.engines.len()
    }

    /// The flags that give the same tournament, but for the seed.
    pub fn words(&self) -> Vec<String> {
        let mut words = Words::default();
        for engine in &self.engines {
            engine.add_to(&mut words);
        }
        self.add_schedule(&mut words);
        self.add_adjudication(&mut words);
        self.add_report(&mut words);
        self.add_files(&mut words);

        for (flag, is_on) in [
            ("-noswap", self.noswap),
            ("-reverse", self.reverse),
            ("-force-concurrency", self.force_concurrency),
            ("-use-affinity", self.affinity),
            ("-recover", self.recover),
            ("-check-mate-pvs", self.check_mate_pvs),
            ("-show-latency", self.show_latency),
            ("-tbignore50", self.tb_adjudication.ignore_50_move_rule),
        ] {
            if is_on {
                words.flag(flag);
            }
        }
        words.0
    }

    fn add_schedule(&self, words: &mut Words) {
        words.flag_with("-games", self.games);
        words.flag_with("-rounds", self.rounds);
        words.flag_with("-tournament", choice(self.tournament, &["roundrobin", "gauntlet"]));
        words.flag_with("-seeds", self.gauntlet_seeds);
        words.flag_with("-variant", choice(self.variant, &["standard", "fischerandom"]));
        words.flag_with("-concurrency", self.concurrency);
        words.flag_with("-wait", self.wait);

        // fastchess plays without a book whose format it was not told.
        let Opening { file, format, order, plies, start } = &self.opening;
        if let Some(format) = ["epd", "pgn"].get(*format)
            && !file.is_empty()
        {
            words.flag("-openings");
            words.key("file", file);
            words.key("format", format);
            words.key("order", choice(*order, &["random", "sequential"]));
            words.key("plies", plies);
            words.key("start", start);
        }
    }

    fn add_adjudication(&self, words: &mut Words) {
        if self.resign.enabled {
            words.flag("-resign");
            words.key("movecount", self.resign.move_count);
            words.key("score", self.resign.score);
            words.key("twosided", self.resign.twosided);
        }
        if self.draw.enabled {
            words.flag("-draw");
            words.key("movenumber", self.draw.move_number);
            words.key("movecount", self.draw.move_count);
            words.key("score", self.draw.score);
        }
        if self.maxmoves.enabled {
            words.flag_with("-maxmoves", self.maxmoves.move_count);
        }
        if self.tb_adjudication.enabled {
            words.flag_with("-tb", &self.tb_adjudication.syzygy_dirs);
            words.flag_with("-tbpieces", self.tb_adjudication.max_pieces);
        }
    }

    fn add_report(&self, words: &mut Words) {
        if self.sprt.enabled {
            words.flag("-sprt");
            words.key("elo0", self.sprt.elo0);
            words.key("elo1", self.sprt.elo1);
            words.key("alpha", self.sprt.alpha);
            words.key("beta", self.sprt.beta);
            words.key("model", &self.sprt.model);
        }
        words.flag("-report");
        words.key("penta", self.report_penta);
        words.flag("-output");
        words.key("format", choice(self.output, &["fastchess", "cutechess"]));
        words.flag_with("-ratinginterval", self.ratinginterval);
        words.flag_with("-scoreinterval", self.scoreinterval);
        words.flag_with("-autosaveinterval", self.autosaveinterval);
    }

    fn add_files(&self, words: &mut Words) {
        if !self.pgn.file.is_empty() {
            self.pgn.add_to(words);
        }
        if !self.epd.file.is_empty() {
            words.flag("-epdout");
            words.key("file", &self.epd.file);
            words.key("append", self.epd.append_file);
        }
        if !self.log.file.is_empty() {
            let levels = ["trace", "trace", "info", "warn", "err", "fatal"];
            words.flag("-log");
            words.key("file", &self.log.file);
            words.key("level", choice(self.log.level, &levels));
            words.key("append", self.log.append_file);
            words.key("engine", self.log.engine_coms);
        }
    }
}

impl Engine {
    fn add_to(&self, words: &mut Words) {
        words.flag("-engine");
        for (key, text) in
            [("name", &self.name), ("cmd", &self.cmd), ("dir", &self.dir), ("args", &self.args)]
        {
            if !text.is_empty() {
                words.key(key, text);
            }
        }
        words.key("restart", if self.restart { "on" } else { "off" });
        for (name, value) in &self.options {
            words.key(&format!("option.{name}"), value);
        }

        words.key("nodes", self.limit.nodes);
        words.key("depth", self.limit.plies);
        let TimeControl { moves, time, increment, fixed_time, timemargin } = self.limit.tc;
        words.key("timemargin", timemargin);
        if fixed_time > 0 {
            words.key("st", seconds(fixed_time));
        } else if time > 0 || increment > 0 {
            let moves = if moves > 0 { format!("{moves}/") } else { String::new() };
            words.key("tc", format!("{moves}{}+{}", seconds(time), seconds(increment)));
        }
    }
}

impl Pgn {
    fn add_to(&self, words: &mut Words) {
        words.flag_with("-event", &self.event_name);
        words.flag_with("-site", &self.site);
        words.flag("-crc32");
        words.key("pgn", self.crc);

        words.flag("-pgnout");
        words.key("file", &self.file);
        words.key("append", self.append_file);
        words.key("notation", choice(self.notation, &["san", "lan", "uci"]));
        words.key("min", self.min);
        for pattern in &self.additional_lines_rgx {
            words.key("match_line", pattern);
        }
        for (name, value) in &self.others {
            if let Some(field) = name.strip_prefix("track_") {
                words.key(field, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    const SAVED: &str = include_str!("../../tests/data/fastchess/config.json");

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_command_line() {
        let line = FastchessConfig::parse(SAVED).unwrap().words().join(" ");
        assert!(line.contains("timemargin=5000 tc=40/600.000+0.250"), "{line}");
        for text in mutants(&[SAVED], 500) {
            match FastchessConfig::parse(&text) {
                Ok(config) => assert!(config.words().contains(&"-rounds".to_owned())),
                Err(error) => assert!(error.to_string().contains("fastchess wrote"), "{error}"),
            }
        }
    }
}
