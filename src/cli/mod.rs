//! The command line. It is the only code that prints, shows progress or decides an exit status.

mod builds;
mod calibrate;
mod check;
mod console;
mod debug;
mod doctor;
mod editors;
mod engine;
mod export;
mod extra_file;
mod fastchess;
mod history;
mod init;
mod interruption;
mod r#match;
mod merge;
mod play;
mod play_args;
mod players;
mod position;
mod progress;
mod rate;
mod replay;
mod report;
mod review;
mod run;
mod run_args;
mod starter;
mod stats;
mod status;
mod templates;
mod tune;
mod work;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{Args, Parser, Subcommand};
use encoding_rs::Encoding;

use self::play_args::{ForfeitLimit, PlayArgs, TimeoutArgs, stop_on_interrupt};
use self::status::Status;
use crate::analysis::Warning;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::fastchess::{Invocation, our_flag_for};
use crate::text::number::{ShareRange, parse_count};
use crate::text::{notice, stream};

const EXAMPLES: &str = "Examples:
  rungs init --engine cmd=stockfish
  rungs run ladder.toml
  rungs calibrate ladder.toml --rungs 5 --write even.toml
  rungs check --game chess --each nodes=5000 --engine cmd=./new --engine cmd=./old";

/// Validates and calibrates the difficulty levels of a game bot, with seeded matches that replay.
#[derive(Parser)]
#[command(name = "rungs", version, max_term_width = 100)]
#[command(after_help = format!("{EXAMPLES}\n\n{}", status::HELP))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
    /// Read input files that are not UTF-8 in this encoding, such as gbk, big5 or latin1 [default:
    /// detected]
    #[arg(long, global = true, value_name = "LABEL", value_parser = encoding)]
    #[arg(help_heading = "Input")]
    encoding: Option<&'static Encoding>,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Arguments),
    Run(run::Arguments),
    Calibrate(calibrate::Arguments),
    Check(Box<check::Arguments>),
    Tune(tune::Arguments),
    History(history::Arguments),
    Match(r#match::Arguments),
    Export(export::Arguments),
    Fastchess(fastchess::Subcommand),
    Play(play::Arguments),
    Rate(rate::Arguments),
    Merge(merge::Arguments),
    Work(work::Arguments),
    Doctor(doctor::Arguments),
    Debug(debug::Arguments),
    Engine(engine::Arguments),
    Report(report::Arguments),
    Review(review::Arguments),
    Replay(replay::Arguments),
    Stats(stats::Arguments),
    Position(position::Arguments),
    Completions(editors::Completions),
    Schema(editors::Schema),
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
struct Output {
    /// Print only JSON on stdout
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress; results, warnings and errors still appear
    #[arg(long, short, global = true)]
    quiet: bool,
}

/// Runs the `rungs` command line on this process's arguments, for the games in `catalog`.
///
/// A program that adds a game or a bot gets every command by returning this from its `main`. It
/// takes over the process's panic hook and its handling of Ctrl-C.
pub fn main(catalog: &Catalog) -> ExitCode {
    // A panic is reported as an error below, so Rust's own message is wanted only for a backtrace.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        panic::set_hook(Box::new(|_| {}));
    }
    notice::listen(print_notice);

    let args: Vec<OsString> = std::env::args_os().collect();
    let status = match Invocation::detect(&args) {
        Some(invocation) => run_as_other_tool(&invocation, catalog),
        None => run_own_command(&args, catalog),
    };
    ExitCode::from(status as u8)
}

/// Prints a warning that comes from below the commands, such as from the reading of a file.
fn print_notice(code: &'static str, mut message: String) {
    if code == notice::GUESSED_ENCODING {
        message.push_str(" Or name its encoding with --encoding, as in `--encoding gbk`.");
    }
    console::warning(&Warning { code, message });
}

/// Stands in for fastchess or cutechess-cli, both of which exit with 1 on any error.
fn run_as_other_tool(invocation: &Invocation, catalog: &Catalog) -> Status {
    match catching_panics(|| fastchess::execute(invocation, catalog)) {
        Ok(status) => status,
        Err(error) => {
            console::error(&error);
            Status::Fail
        }
    }
}

fn run_own_command(args: &[OsString], catalog: &Catalog) -> Status {
    match catching_panics(|| execute(parse(args)?, catalog)) {
        Ok(status) => status,
        Err(error) => {
            console::error(&error);
            if wants_json(args) {
                console::error_as_json(&error);
            }
            error.kind().into()
        }
    }
}

/// Runs `command`, and turns a panic in it into an error.
fn catching_panics(command: impl FnOnce() -> Result<Status>) -> Result<Status> {
    match panic::catch_unwind(AssertUnwindSafe(command)) {
        Ok(result) => result,
        Err(payload) => Err(Error::panicked(&*payload)),
    }
}

/// Whether `--json` is among the arguments, which need not be valid otherwise.
fn wants_json(args: &[OsString]) -> bool {
    args.iter().take_while(|word| *word != "--").any(|word| word == "--json")
}

/// Parses the arguments. clap itself prints help, the version and most usage errors, and exits.
///
/// Two usage errors are returned instead: a flag of fastchess, whose error names our own flag, and any
/// error under `--json`, which must appear as JSON too.
fn parse(args: &[OsString]) -> Result<Cli> {
    let error = match Cli::try_parse_from(args) {
        Ok(cli) => return Ok(cli),
        Err(error) => error,
    };
    if let Some(explained) = explain_other_tools_flag(&error, args) {
        return Err(explained);
    }
    if error.use_stderr() && wants_json(args) {
        let text = error.to_string();
        return Err(Error::input(text.trim_start_matches("error: ").trim_end()));
    }
    error.exit()
}

/// A better error than clap's, if the unknown argument is a flag of fastchess or cutechess-cli.
fn explain_other_tools_flag(error: &clap::Error, args: &[OsString]) -> Option<Error> {
    if error.kind() != clap::error::ErrorKind::UnknownArgument {
        return None;
    }
    let unknown = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    // clap reports `-rounds` as `-r`, and takes `-quick` for `-q -u`, so any word that is not a long
    // flag may be the cause.
    args.iter()
        .filter_map(|word| word.to_str())
        .filter(|word| *word == unknown || !word.starts_with("--"))
        .find_map(our_flag_for)
}

fn execute(cli: Cli, catalog: &Catalog) -> Result<Status> {
    let Cli { command, output, encoding } = cli;
    crate::option::set_spelling(|name| format!("--{}", name.replace('_', "-")));
    if let Some(encoding) = encoding {
        stream::override_guess(encoding);
    }

    match command {
        // `Invocation::detect` takes a command line that starts with `fastchess`, so here a flag of
        // ours came before it.
        Command::Fastchess(_) => {
            Err(Error::input("`fastchess` takes none of our own flags").help("put it first"))
        }
        Command::Run(arguments) => run::execute(arguments, catalog, output),
        Command::Match(arguments) => r#match::execute(arguments, catalog, output),
        Command::Calibrate(arguments) => calibrate::execute(arguments, catalog, output),
        Command::Check(arguments) => check::execute(*arguments, catalog, output),
        Command::History(arguments) => history::execute(&arguments, catalog, output),
        Command::Export(arguments) => export::execute(&arguments, catalog, output),
        Command::Play(arguments) => play::execute(arguments, catalog, output),
        Command::Rate(arguments) => rate::execute(arguments, catalog, output),
        Command::Merge(arguments) => merge::execute(arguments, catalog, output),
        Command::Work(arguments) => work::execute(arguments, catalog, output),
        Command::Init(arguments) => init::execute(&arguments, catalog, output),
        Command::Completions(arguments) => editors::completions(&arguments, output),
        Command::Schema(_) => editors::schema(catalog, output),
        Command::Doctor(arguments) => doctor::execute(arguments, catalog, output),
        Command::Debug(arguments) => debug::execute(&arguments, catalog, output),
        Command::Engine(arguments) => engine::execute(arguments, catalog),
        Command::Report(arguments) => report::execute(&arguments, catalog, output),
        Command::Review(arguments) => review::execute(&arguments, catalog, output),
        Command::Replay(arguments) => replay::execute(&arguments, catalog, output),
        Command::Tune(arguments) => tune::execute(&arguments, catalog, output),
        Command::Stats(arguments) => stats::execute(&arguments, output),
        Command::Position(arguments) => position::execute(&arguments, catalog, output),
    }
}

/// Parses an encoding's label for clap.
fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or(
        "unknown encoding; give a label such as gbk, big5, shift_jis, euc-kr, windows-1251, latin1 \
         or utf-16le",
    )
}

/// Parses a share from 0 to 1 for clap.
fn share(text: &str) -> Result<f64, String> {
    ShareRange(0.0, 1.0).parse(text)
}

/// Parses a count for clap, in any form that a ladder file accepts.
fn count(text: &str) -> Result<u64, &'static str> {
    parse_count(text).ok_or("give a whole number, such as 6000 or 6k")
}
