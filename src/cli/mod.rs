//! The command line. It is the only code that prints, shows progress or decides an exit status.

mod calibrate;
mod check;
mod console;
mod doctor;
mod editors;
mod engine;
mod engine_words;
mod export;
mod fastchess;
mod flags;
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
mod work;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{Args, Parser, Subcommand};
use encoding_rs::Encoding;

use self::play_args::{ForfeitLimit, PlayArgs, TimeoutArgs, stop_on_interrupt};
use self::status::Status;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::text::number::parse_count;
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
    Check(check::Arguments),
    Match(r#match::Arguments),
    Fastchess(fastchess::Subcommand),
    Play(play::Arguments),
    Rate(rate::Arguments),
    Merge(merge::Arguments),
    Work(work::Arguments),
    Doctor(doctor::Arguments),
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
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        panic::set_hook(Box::new(|_| {}));
    }
    notice::listen(|code, mut message| {
        if code == notice::GUESSED_ENCODING {
            message.push_str(" Or name its encoding with --encoding, as in `--encoding gbk`.");
        }
        console::warning(&crate::analysis::Warning { code, message });
    });
    let args = Vec::from_iter(std::env::args_os());
    let other_tool = fastchess::Invocation::detect(&args);
    let result = panic::catch_unwind(AssertUnwindSafe(|| match &other_tool {
        Some(invocation) => invocation.execute(catalog),
        None => execute(parse(&args)?, catalog),
    }));
    let result: Result<Status> = result.unwrap_or_else(|panic| Err(Error::panicked(&*panic)));
    let status = result.unwrap_or_else(|error| {
        console::error(&error);
        if other_tool.is_none() && wants_json(&args) {
            console::error_as_json(&error);
        }
        // The other tools exit with 1 on any error.
        if other_tool.is_some() { Status::Fail } else { error.kind().into() }
    });
    ExitCode::from(status as u8)
}

fn wants_json(args: &[OsString]) -> bool {
    args.iter().take_while(|word| *word != "--").any(|word| word == "--json")
}

/// Exits on bad usage, unless a flag of fastchess is the cause. That is answered with ours.
fn parse(args: &[OsString]) -> Result<Cli> {
    Cli::try_parse_from(args).map_err(|error| {
        let unknown =
            error.get(ContextKind::InvalidArg).map(|it| it.to_string()).unwrap_or_default();
        // clap reports `-rounds` as `-r`, and takes `-quick` for `-q -u`.
        let is_suspect = |word: &&str| *word == unknown || !word.starts_with("--");
        let words = args.iter().filter_map(|word| word.to_str()).filter(is_suspect);
        let answer = words.filter_map(fastchess::our_flag_for).next();
        answer.filter(|_| error.kind() == clap::error::ErrorKind::UnknownArgument).unwrap_or_else(
            || match error.use_stderr() && wants_json(args) {
                true => Error::input(error.to_string().trim_start_matches("error: ").trim_end()),
                false => error.exit(),
            },
        )
    })
}

fn execute(Cli { command, output, encoding }: Cli, catalog: &Catalog) -> Result<Status> {
    crate::option::set_spelling(|name| format!("--{}", name.replace('_', "-")));
    if let Some(encoding) = encoding {
        stream::override_guess(encoding);
    }
    match command {
        Command::Fastchess(_) => {
            Err(Error::input("`fastchess` takes none of our own flags").help("put it first"))
        }
        Command::Run(arguments) => run::execute(arguments, catalog, output),
        Command::Match(arguments) => r#match::execute(arguments, catalog, output),
        Command::Calibrate(arguments) => calibrate::execute(arguments, catalog, output),
        Command::Check(arguments) => check::execute(arguments, catalog, output),
        Command::Play(arguments) => play::execute(arguments, catalog, output),
        Command::Rate(arguments) => rate::execute(arguments, catalog, output),
        Command::Merge(arguments) => merge::execute(arguments, catalog, output),
        Command::Work(arguments) => work::execute(arguments, catalog, output),
        Command::Init(arguments) => init::execute(&arguments, catalog, output),
        Command::Completions(arguments) => editors::completions(&arguments, output),
        Command::Schema(_) => editors::schema(catalog, output),
        Command::Doctor(arguments) => doctor::execute(arguments, catalog, output),
        Command::Engine(arguments) => engine::execute(arguments, catalog),
        Command::Report(arguments) => report::execute(&arguments, catalog, output),
        Command::Review(arguments) => review::execute(&arguments, catalog, output),
        Command::Replay(arguments) => replay::execute(&arguments, catalog, output),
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

/// Parses a count for clap, in any form that a ladder file accepts.
fn count(text: &str) -> Result<u64, &'static str> {
    parse_count(text).ok_or("give a whole number, such as 6000 or 6k")
}
