//! Reads the flags of the files that a tournament writes: `-pgnout`, `-epdout` and `-log`.

use std::sync::Arc;

use regex_lite::Regex;

use super::arguments::Arguments;
use crate::error::{Error, Result};
use crate::fastchess::settings::{CommentField, Log, Notation, OutputFile, PgnFormat};
use crate::fastchess::terminal::Terminal;
use crate::fastchess::tool::Tool;
use crate::protocol::ProtocolLog;
use crate::spec::Section;

/// The keys of `-pgnout` that add a field to each move's comment, in the order of the fields.
const COMMENT_KEYS: [(&str, CommentField); 8] = [
    ("timeleft", CommentField::TimeLeft),
    ("latency", CommentField::Latency),
    ("nodes", CommentField::Nodes),
    ("seldepth", CommentField::Seldepth),
    ("nps", CommentField::Nps),
    ("hashfull", CommentField::Hashfull),
    ("tbhits", CommentField::Tbhits),
    ("pv", CommentField::Pv),
];

const OTHER_PGN_KEYS: [&str; 5] = ["file", "append", "notation", "min", "match_line"];

/// The least severe of our own lines that `-log` wants. We log nothing above a warning.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum LogLevel {
    Info,
    Warning,
    Error,
}

/// How games are written as PGN, and the file that they go to if `-pgnout` was given.
pub fn read_pgn(arguments: &mut Arguments) -> Result<(PgnFormat, Option<OutputFile>)> {
    let words = match arguments.tool {
        Tool::Fastchess => arguments.words("-pgnout"),
        Tool::Cutechess => cutechess_pgn_words(arguments),
    };
    let keys: Vec<&str> = COMMENT_KEYS.iter().map(|&(key, _)| key).chain(OTHER_PGN_KEYS).collect();
    let table = arguments.table_of_words("-pgnout", &words, &keys)?;

    let default_event = match arguments.tool {
        Tool::Fastchess => "Fastchess Tournament",
        Tool::Cutechess => "?",
    };
    let notations = [("san", Notation::San), ("lan", Notation::Lan), ("uci", Notation::Uci)];
    let format = PgnFormat {
        event: read_tag_value(arguments, "-event", default_event),
        site: read_tag_value(arguments, "-site", "?"),
        notation: table.choice("notation", "san", &notations)?,
        is_minimal: table.flag("min")?.unwrap_or(false),
        line_patterns: read_line_patterns(&words, &table)?,
        comment_fields: read_comment_fields(&table)?,
    };

    let file = read_output_file(&table, "pgn")?;
    Ok((format, arguments.has("-pgnout").then_some(file)))
}

/// cutechess's `-pgnout FILE [min] [fi]` as fastchess's `KEY=VALUE` words.
fn cutechess_pgn_words(arguments: &Arguments) -> Vec<String> {
    let mut words = Vec::new();
    for occurrence in arguments.occurrences("-pgnout") {
        let Some((file, switches)) = occurrence.split_first() else {
            continue;
        };
        words.push(format!("file={file}"));
        for switch in switches {
            match switch.as_str() {
                "min" => words.push("min=true".to_owned()),
                // `fi` asks for finished games only, and no others are ever written.
                "fi" => {}
                _ => words.push(switch.clone()),
            }
        }
    }
    words
}

/// The words of the last occurrence of `flag`, joined without spaces as fastchess joins them.
fn read_tag_value(arguments: &Arguments, flag: &str, default: &str) -> String {
    match arguments.occurrences(flag).last() {
        Some(words) => words.concat(),
        None => default.to_owned(),
    }
}

/// The pattern of every `match_line=`. They are read from the words, as a table keeps only the last.
fn read_line_patterns(words: &[String], table: &Section) -> Result<Vec<Regex>> {
    let mut patterns = Vec::new();
    for pattern in words.iter().filter_map(|word| word.strip_prefix("match_line=")) {
        let regex = Regex::new(pattern).map_err(|cause| {
            let error = Error::input(format!("`{pattern}` is not a regular expression: {cause}"))
                .help("look-around and back-references are not supported");
            table.error_at("match_line", error)
        })?;
        patterns.push(regex);
    }
    Ok(patterns)
}

fn read_comment_fields(table: &Section) -> Result<Vec<CommentField>> {
    let mut fields = Vec::new();
    for (key, field) in COMMENT_KEYS {
        if table.flag(key)? == Some(true) {
            fields.push(field);
        }
    }
    Ok(fields)
}

/// The file that each game's last position goes to, if `-epdout` was given.
pub fn read_epd(arguments: &mut Arguments) -> Result<Option<OutputFile>> {
    if arguments.tool == Tool::Cutechess {
        let name = arguments.last_word("-epdout");
        return Ok(name.map(|name| OutputFile { path: name.into(), appends: true }));
    }
    let table = arguments.table("-epdout", &["file", "append"])?;
    let file = read_output_file(&table, "epd")?;
    Ok(arguments.has("-epdout").then_some(file))
}

/// Reads `file=` and `append=`. Without `file=`, the file is named after the time.
fn read_output_file(table: &Section, extension: &str) -> Result<OutputFile> {
    let name = table.text("file")?.unwrap_or_else(|| {
        let time = chrono::Local::now().format("%Y%m%d_%H%M%S");
        format!("fastchess_{time}.{extension}")
    });
    Ok(OutputFile { path: name.into(), appends: table.flag("append")?.unwrap_or(true) })
}

/// Opens the file of fastchess's `-log`. cutechess's `-debug` logs the engines' traffic to the terminal.
pub fn open_log(arguments: &mut Arguments, terminal: &dyn Terminal) -> Result<Log> {
    if arguments.has("-debug") {
        let traffic = Arc::new(ProtocolLog::as_cutechess(terminal.output_stream()));
        return Ok(Log { traffic: Some(traffic), ..Log::default() });
    }

    let keys = ["file", "level", "append", "compress", "realtime", "engine"];
    let table = arguments.table("-log", &keys)?;
    if table.flag("compress")? == Some(true) {
        terminal.note("The log is written as plain text, in spite of compress=true.");
    }
    // Every line is written at once, which `realtime=false` allows too, so the key is only checked.
    table.flag("realtime")?;

    let levels = [
        ("trace", LogLevel::Info),
        ("info", LogLevel::Info),
        ("warn", LogLevel::Warning),
        ("err", LogLevel::Error),
        ("fatal", LogLevel::Error),
    ];
    let level = table.choice("level", "warn", &levels)?;
    let has_traffic = table.flag("engine")?.unwrap_or(false);
    let appends = table.flag("append")?.unwrap_or(true);
    let file = match table.text("file")? {
        Some(name) => Some(Arc::new(ProtocolLog::open(name.as_ref(), appends)?)),
        None => None,
    };

    let file_if = |is_wanted: bool| if is_wanted { file.clone() } else { None };
    Ok(Log {
        warnings: file_if(level <= LogLevel::Warning),
        info: file_if(level <= LogLevel::Info),
        traffic: file_if(has_traffic),
        has_latency: arguments.has("-show-latency"),
    })
}
