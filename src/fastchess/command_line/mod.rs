//! Reads a command line of fastchess or cutechess-cli into [`Settings`], with that tool's defaults.

mod arguments;
mod engines;
mod files;
pub mod flag_table;
mod order;
mod report;
mod spec;

use std::num::NonZeroUsize;
use std::time::Duration;

pub use self::arguments::Arguments;
use self::arguments::MAX_COUNT;
pub use self::engines::program_path;
use self::flag_table::MOVE_TIMEOUT;
use super::settings::Settings;
use super::terminal::Terminal;
use super::tool::Tool;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::protocol::affinity;
use crate::run::{MAX_THREADS, RunOptions};

/// How long an engine without a clock may take for a move. Both tools wait for ever, so this is far
/// longer than any search of a match.
const DEFAULT_MOVE_TIMEOUT: Duration = Duration::from_secs(3600);

/// How long an engine may take to introduce itself in cutechess, which has no flag for that.
const CUTECHESS_STARTUP_MS: u64 = 35_000;

/// Reads every flag but `-config`. Without `-srand`, the seed is `default_seed`.
pub fn read(
    mut arguments: Arguments,
    default_seed: u64,
    catalog: &Catalog,
    terminal: &dyn Terminal,
) -> Result<Settings> {
    let settings = read_settings(&mut arguments, default_seed, catalog, terminal);
    settings.map_err(|error| arguments.flags.locate(error))
}

fn read_settings(
    arguments: &mut Arguments,
    default_seed: u64,
    catalog: &Catalog,
    terminal: &dyn Terminal,
) -> Result<Settings> {
    let words = arguments.to_words();
    expand_quick(arguments)?;

    let engines = engines::read(arguments)?;
    let mut spec = spec::read(arguments, catalog)?;
    spec.seed = match arguments.count("-srand", 0..=u64::MAX)? {
        Some(seed) if !arguments.has("-randomseed") => seed,
        _ => default_seed,
    };
    let order = order::read(arguments, &mut spec, terminal)?;

    let default_startup_ms = match arguments.tool {
        Tool::Fastchess => 10_000,
        Tool::Cutechess => CUTECHESS_STARTUP_MS,
    };
    let startup_timeout = read_milliseconds(arguments, "-startup-ms", default_startup_ms)?;
    let move_timeout = read_move_timeout(arguments)?;
    let wait = read_milliseconds(arguments, "-wait", 0)?;
    let new_game_timeout = read_milliseconds(arguments, "-ucinewgame-ms", 60_000)?;
    let ping_timeout = read_milliseconds(arguments, "-ping-ms", 60_000)?;

    let (pgn_format, pgn_file) = files::read_pgn(arguments)?;
    let epd_file = files::read_epd(arguments)?;
    let threads = read_concurrency(arguments)?;
    let report = report::read(arguments, &order, spec.players.len())?;
    // A book is always read into memory, so the mode is only checked.
    arguments.choice("-bookmode", "ram", &[("ram", ()), ("disk", ())])?;
    let prints_crc = arguments.table("-crc32", &["pgn"])?.flag("pgn")?.unwrap_or(false);
    let autosave_interval = arguments.count("-autosaveinterval", 0..=MAX_COUNT)?.unwrap_or(20);
    let cpus = read_affinity(arguments)?;
    // Opening the log may empty its file, so every other flag is checked first.
    let log = files::open_log(arguments, terminal)?;

    let options = RunOptions {
        threads: Some(threads),
        move_timeout: Some(move_timeout),
        start_timeout: Some(startup_timeout + new_game_timeout.max(ping_timeout)),
        cpus,
        log: log.traffic.clone(),
        keeps_searches: true,
        ..RunOptions::default()
    };
    Ok(Settings {
        tool: arguments.tool,
        words,
        spec,
        engines,
        options,
        startup_timeout,
        order,
        report,
        pgn_format,
        pgn_file,
        epd_file,
        prints_crc,
        log,
        autosave_interval,
        wait,
        recovers: arguments.has("-recover"),
        is_strict: arguments.has("-strict"),
        checks_mate_pvs: arguments.has("-check-mate-pvs"),
        is_test_env: arguments.has("-testEnv"),
    })
}

/// Replaces `-quick` with the flags that it stands for.
fn expand_quick(arguments: &mut Arguments) -> Result<()> {
    let Some(index) = arguments.given.iter().position(|flag| flag.name == "-quick") else {
        return Ok(());
    };
    let book = arguments.table("-quick", &["cmd", "book"])?.text("book")?;
    let words = arguments.words("-quick");
    let programs: Vec<&str> = words.iter().filter_map(|word| word.strip_prefix("cmd=")).collect();
    let incomplete = || {
        Error::input("`-quick` needs two engines and a book")
            .help("write -quick cmd=A cmd=B book=FILE")
    };
    let book = book.ok_or_else(incomplete)?;
    let [first, second] = programs[..] else {
        return Err(incomplete());
    };

    let threads = affinity::hardware_threads().saturating_sub(2).max(1);
    let fixed_flags = format!(
        "-games 2 -rounds 25000 -concurrency {threads} -recover -draw movenumber=30 movecount=8 score=8 \
         -output format=cutechess -openings order=random"
    );
    let mut expansion: Vec<String> = fixed_flags.split(' ').map(String::from).collect();
    expansion.push(format!("file={book}"));
    for (program, number) in [(first, 1), (second, 2)] {
        let name = if first == second { format!("{program}{number}") } else { program.to_owned() };
        expansion.push("-engine".to_owned());
        expansion.push(format!("cmd={program}"));
        expansion.push(format!("name={name}"));
        expansion.push("tc=10+0.1".to_owned());
    }

    let expansion = Arguments::split(arguments.tool, expansion)?;
    arguments.given.splice(index..=index, expansion.given);
    Ok(())
}

fn read_milliseconds(arguments: &mut Arguments, flag: &str, default: u64) -> Result<Duration> {
    let milliseconds = arguments.count(flag, 0..=MAX_COUNT)?.unwrap_or(default);
    Ok(Duration::from_millis(milliseconds))
}

fn read_move_timeout(arguments: &mut Arguments) -> Result<Duration> {
    let seconds = arguments.single(MOVE_TIMEOUT).number(MOVE_TIMEOUT, 0.001..=MAX_COUNT as f64)?;
    Ok(seconds.map_or(DEFAULT_MOVE_TIMEOUT, Duration::from_secs_f64))
}

/// The number of games to play at once. As in fastchess, `-concurrency -N` leaves N hardware threads
/// free, and 0 uses them all.
fn read_concurrency(arguments: &mut Arguments) -> Result<NonZeroUsize> {
    let table = arguments.single("-concurrency");
    let given = table.number("-concurrency", -1e3..=MAX_THREADS as f64)?.unwrap_or(1.0) as isize;
    let cpus = affinity::hardware_threads();
    let threads = if given > 0 { given as usize } else { cpus.saturating_add_signed(given) };

    let may_exceed_cpus = arguments.tool == Tool::Cutechess || arguments.has("-force-concurrency");
    if threads > cpus && !may_exceed_cpus {
        let error = Error::input(format!("that is more games at once than the {cpus} CPUs"))
            .help("lower it, or add -force-concurrency");
        return Err(table.error_at("-concurrency", error));
    }
    Ok(NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN))
}

/// The CPUs that games are pinned to. Empty without `-use-affinity`.
fn read_affinity(arguments: &Arguments) -> Result<Vec<usize>> {
    if !arguments.has("-use-affinity") {
        return Ok(Vec::new());
    }
    affinity::choose_cpus(&arguments.words("-use-affinity").join(","))
}
