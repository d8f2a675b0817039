//! UCI, for chess and its variants, such as Chess960 and xiangqi. UCCI and USI share its client.

mod client;
pub mod info;
mod output;
mod position;

use std::fmt::Write;

use client::MultiPv;
pub(super) use client::{Dialect, UciClient};
pub(super) use output::read_info;
pub use position::shift_ranks;
pub(super) use position::{FirstRank, with_h_and_e};

use super::client::{Connected, EngineInfo};
use super::fault::Fault;
use super::options::{DeclaredOptions, Setting, TRUE_FALSE};
use super::pipes::Pipes;
use super::reply::Reply;
use super::search::{Answer, Go, increment_of};
use super::setup::EngineSetup;

/// In this position Red has only its general, so any move shows whether the engine numbers the back
/// rank 0 or 1.
const RANK_PROBE: &str = "position fen 3k5/9/9/p8/9/9/9/9/9/4K4 w - - 0 1\ngo depth 1\n";

/// The option by which Fairy-Stockfish loads a `variants.ini`.
const VARIANT_PATH: &str = "VariantPath";

struct Uci;

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (mut info, mut declared) = identify_with_variants(pipes, "uci", setup)?;
    if setup.conventions.sends_fractions {
        declared.allow_fractions();
    }
    let multipv = configure(pipes, setup, &declared, &[])?;
    let first_rank = find_first_rank(pipes, setup)?;
    info.options = Some(declared);

    let mut client = UciClient::new(Uci, info, "ucinewgame\nisready\n".to_owned(), setup);
    client.position.first_rank = first_rank;
    client.multipv = multipv;
    Ok(Box::new(client))
}

/// The replies of UCI, UCCI and USI.
pub fn reply_in(line: &str) -> Option<Reply> {
    let mut words = line.split_ascii_whitespace();
    match words.next()? {
        "bestmove" | "nobestmove" => Some(Reply::Move(words.next().unwrap_or_default().to_owned())),
        "uciok" | "ucciok" | "usiok" | "readyok" => Some(Reply::Other),
        _ => None,
    }
}

/// Sends `command` (`uci`, `ucci` or `usi`), and returns who the engine is and the options that it
/// declares. The name of each option follows `option_prefix`.
pub(super) fn identify(
    pipes: &mut Pipes,
    command: &str,
    option_prefix: &str,
) -> Result<(EngineInfo, DeclaredOptions), Fault> {
    let mut info = EngineInfo::default();
    let mut declared = DeclaredOptions::default();
    pipes.send(&format!("{command}\n"));
    loop {
        // Any white space separates words.
        let line = pipes.line()?.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.strip_prefix(command) == Some("ok") {
            return Ok((info, declared));
        } else if let Some(text) = line.strip_prefix(option_prefix) {
            declared.add_uci(text);
        } else if let Some(text) = line.strip_prefix("id name ") {
            info.name = format!("{text:.100}");
        } else if let Some(text) = line.strip_prefix("id author ") {
            info.author = format!("{text:.200}");
        }
    }
}

/// As [`identify`], for `uci` or `usi`. If there is a file of variants for the engine, it loads that
/// and declares its options again, since `UCI_Variant` has more choices then.
pub(super) fn identify_with_variants(
    pipes: &mut Pipes,
    command: &str,
    setup: &EngineSetup,
) -> Result<(EngineInfo, DeclaredOptions), Fault> {
    let (info, declared) = identify(pipes, command, "option name ")?;
    let of_referee = setup.variants_file.as_ref().map(|path| path.to_string_lossy());
    match setup.options.value(VARIANT_PATH).or(of_referee.as_deref()) {
        Some(path) if declared.has(VARIANT_PATH) => {
            let path = path.replace(char::is_control, " ");
            pipes.send(&format!("setoption name {VARIANT_PATH} value {path}\n"));
            identify(pipes, command, "option name ")
        }
        _ => Ok((info, declared)),
    }
}

/// Sets the engine's options, and waits until it is ready. Returns the state of the option MultiPV,
/// if the engine's lines are to be read.
///
/// `dialect_defaults` are values for options that the user has not set, besides those of UCI.
pub(super) fn configure(
    pipes: &mut Pipes,
    setup: &EngineSetup,
    declared: &DeclaredOptions,
    dialect_defaults: &[(&str, &str)],
) -> Result<Option<MultiPv>, Fault> {
    let options = &setup.options;
    let multipv = if setup.uses_multipv {
        Some(MultiPv::new(declared, options)?)
    } else {
        MultiPv::new(declared, options).ok().filter(|_| setup.asks_for_scores)
    };

    let mut defaults = Vec::new();
    if !setup.conventions.leaves_options_alone {
        defaults.push(("OwnBook", "false"));
        defaults.extend_from_slice(dialect_defaults);
        // The runner gives each game one core, and a search on several threads does not replay.
        if declared.default_differs("Threads", "1") {
            defaults.push(("Threads", "1"));
        }
    }
    if options.ponder {
        defaults.push(("Ponder", "true"));
    }
    match setup.protocol.variant {
        None => {}
        Some("chess960") if !declared.has("UCI_Chess960") => {
            let help = "use it for standard chess only";
            return Err(Fault::unsupported("it has no option UCI_Chess960", help));
        }
        Some("chess960") => defaults.push(("UCI_Chess960", "true")),
        // An engine that plays nothing but this variant need not have the option.
        Some(variant) => defaults.push(("UCI_Variant", variant)),
    }

    let mut commands = String::new();
    if options.debug {
        commands.push_str("debug on\n");
    }
    for Setting { name, value } in declared.settings(&defaults, options, TRUE_FALSE)? {
        let _ = match value {
            Some(value) => writeln!(commands, "setoption name {name} value {value}"),
            None => writeln!(commands, "setoption name {name}"),
        };
    }
    commands.push_str("isready\n");
    pipes.send(&commands);
    pipes.wait_for("readyok")?;
    Ok(multipv)
}

/// How the engine numbers ranks. A xiangqi engine is tested, unless the user has said.
fn find_first_rank(pipes: &mut Pipes, setup: &EngineSetup) -> Result<FirstRank, Fault> {
    if !setup.protocol.is_variant("xiangqi") {
        return Ok(FirstRank::AsOurs);
    }
    if let Some(number) = setup.options.first_rank {
        return Ok(if number == 1 { FirstRank::OneHigher } else { FirstRank::AsOurs });
    }

    pipes.send(RANK_PROBE);
    let mut answer = Answer::default();
    while !output::parse_line(&pipes.line()?, &mut answer) {}
    match answer.mv.as_str() {
        "e0e1" | "e0f0" => Ok(FirstRank::AsOurs),
        "e1e2" | "e1f1" => Ok(FirstRank::OneHigher),
        other => Err(Fault::Refused(format!(
            "it does not seem to play xiangqi: with only a general left, it played `{other:.20}`"
        ))),
    }
}

impl Dialect for Uci {
    fn write_limits(&self, command: &mut String, go: &Go, first_rank: FirstRank) {
        if let Some(own) = go.clock {
            if own.control().is_some() {
                let [white, black] = go.clocks_by_seat(own);
                let _ = write!(command, " wtime {} btime {}", white.left(), black.left());
                let _ =
                    write!(command, " winc {} binc {}", increment_of(white), increment_of(black));
            } else {
                let _ = write!(command, " movetime {}", own.left());
            }
            if let Some(moves) = own.moves_to_go() {
                let _ = write!(command, " movestogo {moves}");
            }
        }
        if let Some(ban) = go.ban {
            command.push_str(" searchmoves");
            for mv in &ban.legal {
                first_rank.push_move(command, mv);
            }
        }
    }
}
