//! UCI, for chess and its variants, such as Chess960 and xiangqi. UCCI and USI share its [`Client`].

mod client;
mod output;
mod position;

use std::fmt::Write;

pub(super) use client::{Dialect, UciClient};
pub(super) use output::read_info;
pub use position::shift_ranks;
pub(super) use position::{push_move, with_h_and_e};

use super::options::{DeclaredOptions, TRUE_FALSE};
use super::pipes::Pipes;
use super::protocol::{Connected, unsupported};
use super::{Answer, EngineInfo, EngineSetup, Fault, Go};

/// In this position Red has only its general, so any move shows whether the engine numbers the back
/// rank 0 or 1.
const RANK_PROBE: &str = "position fen 3k5/9/9/p8/9/9/9/9/9/4K4 w - - 0 1\ngo depth 1\n";

struct Uci;

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (info, declared) = identify(pipes, "uci", "option name ")?;
    let multipv = configure(pipes, setup, &declared, &[])?;
    let from_one = match setup.options.first_rank {
        _ if !setup.protocol.is_variant("xiangqi") => false,
        Some(first) => first == 1,
        None => counts_ranks_from_one(pipes)?,
    };
    let info = EngineInfo { options: Some(declared), ..info };
    let mut client = UciClient::new(Uci, info, "ucinewgame\nisready\n".to_owned(), setup);
    (client.position.from_one, client.multipv) = (from_one, multipv);
    Ok(Box::new(client))
}

/// Sets the options, over `more_defaults` too, and waits until the engine is ready.
pub(super) fn configure(
    pipes: &mut Pipes,
    setup: &EngineSetup,
    declared: &DeclaredOptions,
    more_defaults: &[(&str, &str)],
) -> Result<Option<client::MultiPv>, Fault> {
    let EngineSetup { options, protocol, .. } = setup;
    let mut defaults = [&[("OwnBook", "false")], more_defaults].concat();
    // The runner gives each game one core, and a search on several threads does not replay.
    let sets_threads = declared.default_differs("Threads", "1") && !setup.rulings.is_first();
    defaults.extend(sets_threads.then_some(("Threads", "1")));
    defaults.extend(options.ponder.then_some(("Ponder", "true")));
    let most_lines =
        declared.maximum("MultiPV").map(|most| most.clamp(0, output::MAX_LINES as i64) as usize);
    if setup.uses_multipv && most_lines < Some(2) {
        let message = "it has no option MultiPV, which `temperature` and `max_loss` need";
        return Err(unsupported(message, "weaken it with `random_moves`"));
    }
    match protocol.variant {
        None => {}
        Some("chess960") if !declared.has("UCI_Chess960") => {
            return Err(unsupported(
                "it has no option UCI_Chess960",
                "use it for standard chess only",
            ));
        }
        Some("chess960") => defaults.push(("UCI_Chess960", "true")),
        // An engine that plays nothing but this variant need not have the option.
        Some(variant) => defaults.push(("UCI_Variant", variant)),
    }
    let mut commands = String::from(if options.debug { "debug on\n" } else { "" });
    for (name, value) in declared.settings(&defaults, &options.values, TRUE_FALSE)? {
        let value = value.map_or(String::new(), |value| format!(" value {value}"));
        let _ = writeln!(commands, "setoption name {name}{value}");
    }
    pipes.send(&(commands + "isready\n"));
    pipes.wait_for("readyok")?;
    let is_set = options.values.iter().any(|(name, _)| name.eq_ignore_ascii_case("MultiPV"));
    let most = most_lines.filter(|_| !is_set);
    Ok(setup.uses_multipv.then_some(client::MultiPv { most, current: None }))
}

/// Sends `command` (`uci`, `ucci` or `usi`), and returns who the engine is and the options that it
/// declares.
pub(super) fn identify(
    pipes: &mut Pipes,
    command: &str,
    option: &str,
) -> Result<(EngineInfo, DeclaredOptions), Fault> {
    let (mut info, mut declared) = (EngineInfo::default(), DeclaredOptions::default());
    pipes.send(&format!("{command}\n"));
    loop {
        // Any white space separates words.
        let line = Vec::from_iter(pipes.line()?.split_whitespace()).join(" ");
        if line.strip_prefix(command) == Some("ok") {
            return Ok((info, declared));
        } else if let Some(text) = line.strip_prefix(option) {
            declared.add_uci(text);
        } else if let Some(text) = line.strip_prefix("id name ") {
            info.name = format!("{text:.100}");
        } else if let Some(text) = line.strip_prefix("id author ") {
            info.author = format!("{text:.200}");
        }
    }
}

fn counts_ranks_from_one(pipes: &mut Pipes) -> Result<bool, Fault> {
    pipes.send(RANK_PROBE);
    let mut answer = Answer::default();
    while !output::parse_line(&pipes.line()?, &mut answer) {}
    match answer.mv.as_str() {
        "e0e1" | "e0f0" => Ok(false),
        "e1e2" | "e1f1" => Ok(true),
        other => Err(Fault::Refused(format!(
            "it does not seem to play xiangqi: with only a general left, it played `{other:.20}`"
        ))),
    }
}

impl Dialect for Uci {
    fn write_limits(&self, command: &mut String, go: &Go, from_one: bool) {
        if let Some(own) = go.clock {
            let clocks = go.clocks_by_seat(own);
            let [white, black] = clocks.map(|clock| clock.left());
            let [winc, binc] =
                clocks.map(|clock| clock.control().map_or(0, |control| control.increment));
            let _ = match own.control() {
                Some(_) => write!(command, " wtime {white} btime {black} winc {winc} binc {binc}"),
                None => write!(command, " movetime {}", own.left()),
            };
            let _ = own.moves_to_go().map(|moves| write!(command, " movestogo {moves}"));
        }
        if let Some(ban) = go.ban {
            command.push_str(" searchmoves");
            ban.legal.iter().for_each(|mv| push_move(command, mv, from_one));
        }
    }
}
