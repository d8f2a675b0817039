//! What a command line asks for, with its tool's defaults.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::arguments::Arguments;
use super::pgn::PgnFormat;
use super::schedule::Order;
use super::{Tool, engines};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::protocol::{ProtocolLog, affinity};
use crate::run::{MAX_THREADS, RunOptions};
use crate::spec::{Draw, Openings, Pairing, Resign, RunSpec};
use crate::stats::bar::RISKS;
use crate::stats::sprt::{HYPOTHESES, Model, Sprt};

/// The most rounds, games of a round, or games between two reports.
const MAX_COUNT: u64 = i32::MAX as u64;

pub struct Settings {
    pub tool: Tool,
    /// The command line, for a later resume.
    pub words: Vec<String>,
    /// The players, the book and the adjudication. Its engines have no names or options yet.
    pub spec: RunSpec,
    pub engines: Vec<engines::Requested>,
    pub options: RunOptions,
    pub startup_timeout: Duration,
    pub order: Order,
    pub report: Report,
    pub pgn: PgnFormat,
    pub pgn_file: Option<OutputFile>,
    pub epd_file: Option<OutputFile>,
    pub prints_crc: bool,
    pub log: Log,
    /// In games. 0 is never.
    pub autosave_interval: u64,
    pub wait: Duration,
    pub recovers: bool,
    pub is_strict: bool,
    pub checks_mate_pvs: bool,
    /// Whether each warning is one line.
    pub is_test_env: bool,
}

pub struct Report {
    pub is_cutechess_format: bool,
    /// Whether games count only in whole pairs, with a pentanomial.
    pub has_pairs: bool,
    pub sprt: Option<Sprt>,
    pub is_bayes_elo: bool,
    /// 0 is never.
    pub rating_interval: u64,
    pub score_interval: u64,
}

pub struct OutputFile {
    pub path: PathBuf,
    pub appends: bool,
}

/// The file of `-log`, and which of our own lines go there.
#[derive(Default)]
pub struct Log {
    pub warnings: Option<Arc<ProtocolLog>>,
    pub info: Option<Arc<ProtocolLog>>,
    pub has_latency: bool,
}

impl Settings {
    /// Without `-srand`, the seed is `default_seed`.
    pub fn read(mut arguments: Arguments, default_seed: u64, catalog: &Catalog) -> Result<Self> {
        let read = Self::read_unlocated(&mut arguments, default_seed, catalog);
        read.map_err(|error| arguments.flags.locate(error))
    }

    fn read_unlocated(
        arguments: &mut Arguments,
        default_seed: u64,
        catalog: &Catalog,
    ) -> Result<Self> {
        let (tool, words) = (arguments.tool, arguments.to_words());
        expand_quick(arguments)?;
        let engines = engines::read(arguments)?;
        let mut spec = read_spec(arguments, catalog)?;
        // Older releases of fastchess needed `-randomseed` for what is now the default.
        let seed = arguments.count("-srand", 0..=u64::MAX)?;
        spec.seed = seed.filter(|_| !arguments.has("-randomseed")).unwrap_or(default_seed);
        let order = Order::read(arguments, &mut spec)?;
        let mut milliseconds = |flag, default| {
            Ok::<_, Error>(Duration::from_millis(
                arguments.count(flag, 0..=MAX_COUNT)?.unwrap_or(default),
            ))
        };
        let (startup_timeout, wait) =
            (milliseconds("-startup-ms", 10_000)?, milliseconds("-wait", 0)?);
        let ready_timeout =
            milliseconds("-ucinewgame-ms", 60_000)?.max(milliseconds("-ping-ms", 0)?);
        let ((pgn, pgn_file), epd_file) = (PgnFormat::read(arguments)?, read_epd_file(arguments)?);
        let cpus = arguments
            .has("-use-affinity")
            .then(|| affinity::choose_cpus(&arguments.words("-use-affinity").join(",")));
        let (threads, report) = (read_concurrency(arguments)?, read_report(arguments, &order)?);
        arguments.single("-bookmode").choice("-bookmode", "ram", &[("ram", ()), ("disk", ())])?;
        let prints_crc = arguments.table("-crc32", &["pgn"])?.flag("pgn")?.unwrap_or(false);
        let autosave_interval = arguments.count("-autosaveinterval", 0..=MAX_COUNT)?.unwrap_or(20);
        let cpus = cpus.transpose()?.unwrap_or_default();
        // This comes last, since it may empty a file.
        let (log, engine_log) = read_log(arguments)?;
        let options = RunOptions {
            threads: Some(threads),
            // Both tools wait for ever for an engine that has no clock.
            move_timeout: Some(Duration::from_secs(MAX_COUNT)),
            start_timeout: Some(startup_timeout + ready_timeout),
            cpus,
            log: engine_log,
            keeps_searches: true,
            ..RunOptions::default()
        };
        Ok(Self {
            tool,
            words,
            spec,
            engines,
            options,
            startup_timeout,
            order,
            report,
            pgn,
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
}

/// Replaces `-quick` with the flags that it stands for.
fn expand_quick(arguments: &mut Arguments) -> Result<()> {
    let Some(at) = arguments.given.iter().position(|(name, _)| *name == "-quick") else {
        return Ok(());
    };
    let (book, words) =
        (arguments.table("-quick", &["cmd", "book"])?.text("book")?, arguments.words("-quick"));
    let commands = Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix("cmd=")));
    let (Some(book), &[first, second]) = (book, &commands[..]) else {
        return Err(Error::input("`-quick` needs two engines and a book")
            .help("write -quick cmd=A cmd=B book=FILE"));
    };
    let threads = affinity::hardware_threads().saturating_sub(2).max(1);
    let usual = format!(
        "-games 2 -rounds 25000 -concurrency {threads} -recover -draw movenumber=30 movecount=8 score=8 \
         -output format=cutechess -openings order=random"
    );
    let mut words =
        Vec::from_iter(usual.split(' ').map(String::from).chain([format!("file={book}")]));
    for (cmd, number) in [(first, "1"), (second, "2")] {
        let name = format!("name={cmd}{}", if first == second { number } else { "" });
        words.extend(["-engine".to_owned(), format!("cmd={cmd}"), name, "tc=10+0.1".to_owned()]);
    }
    arguments.given.splice(at..=at, Arguments::split(arguments.tool, words)?.given);
    Ok(())
}

/// Reads the game, the book and the adjudication. The engines are among the flags already.
fn read_spec(arguments: &mut Arguments, catalog: &Catalog) -> Result<RunSpec> {
    let variants = [("standard", "standard"), ("fischerandom", "960")];
    let variant = arguments.single("-variant").choice("-variant", "standard", &variants)?;
    arguments.flags.insert(&["game"], "chess");
    arguments.flags.insert(&["games"], 2);
    arguments.flags.insert(&["rules", "variant"], variant);
    // The order and the start are the schedule's.
    let mut book = arguments.words("-openings");
    book.retain(|word| !["order=", "start=", "policy="].iter().any(|key| word.starts_with(key)));
    arguments.flags.table("-openings", &["openings"], &book);
    if arguments.has("-tb") {
        let pieces = arguments.count("-tbpieces", 0..=32)?.filter(|&pieces| pieces > 0);
        for (flag, key) in [("-tb", "path"), ("-tbadjudicate", "adjudicate")] {
            arguments.flags.value(flag, &["adjudication", "tb", key], arguments.words(flag).pop());
        }
        arguments.flags.insert(&["adjudication", "tb", "pieces"], pieces.unwrap_or(7).clamp(3, 7));
        arguments.flags.insert(&["adjudication", "tb", "ignore50"], arguments.has("-tbignore50"));
    }
    let mut spec =
        arguments.flags.read(|top| RunSpec::read_match(top, "match".as_ref(), catalog))?;
    if variant == "960" && spec.openings == Openings::Seed && arguments.tool == Tool::Fastchess {
        return Err(Error::input("Chess960 needs a book").help("give -openings"));
    }
    let kinds = [("roundrobin", false), ("round-robin", false), ("gauntlet", true)];
    let is_gauntlet =
        arguments.single("-tournament").choice("-tournament", "roundrobin", &kinds)?;
    let (seeds, players) =
        (arguments.count("-seeds", 0..=100)?.unwrap_or(1).max(1), spec.players.len());
    spec.pairings = Pairing::of_hosts(if is_gauntlet { seeds as usize } else { players }, players);
    read_adjudication(arguments, &mut spec).map(|()| spec)
}

/// Every key has a default in fastchess. In cutechess, a count of 0 switches a rule off.
fn read_adjudication(arguments: &mut Arguments, spec: &mut RunSpec) -> Result<()> {
    let (is_cutechess, adjudication) = (arguments.tool == Tool::Cutechess, &mut spec.adjudication);
    let mut rule = |flag, third| -> Result<_> {
        let table = arguments.table(flag, &["score", "movecount", third])?;
        let count = |key, default| {
            Ok::<_, Error>(table.count(key, 0..=1_000_000)?.unwrap_or(default) as u32)
        };
        let numbers = (count("score", 0)? as i32, count("movecount", 1)?, count("movenumber", 0)?);
        Ok(arguments.has(flag).then_some((numbers, table.flag("twosided")?.unwrap_or(false))))
    };
    adjudication.resign = (rule("-resign", "twosided")?)
        .map(|((score, movecount, _), twosided)| Resign { score, movecount, twosided })
        .filter(|it| !is_cutechess || it.movecount > 0);
    adjudication.draw = (rule("-draw", "movenumber")?)
        .map(|((score, movecount, movenumber), _)| Draw { score, movecount, movenumber })
        .filter(|it| !is_cutechess || it.movenumber > 0);
    let max_moves = arguments.count("-maxmoves", 0..=MAX_COUNT)?;
    adjudication.max_moves = max_moves.filter(|&it| !is_cutechess || it > 0).map(|it| it as u32);
    adjudication.conventions = arguments.tool.conventions();
    Ok(())
}

/// In fastchess, 0 or less leaves that many hardware threads free.
fn read_concurrency(arguments: &mut Arguments) -> Result<NonZeroUsize> {
    let (table, cpus) = (arguments.single("-concurrency"), affinity::hardware_threads());
    let given = table.number("-concurrency", -1e3..=MAX_THREADS as f64)?.unwrap_or(1.0) as isize;
    let threads = if given > 0 { given as usize } else { cpus.saturating_add_signed(given) };
    if threads > cpus && arguments.tool == Tool::Fastchess && !arguments.has("-force-concurrency") {
        let error = Error::input(format!("that is more games at once than the {cpus} CPUs"));
        return Err(
            table.error_at("-concurrency", error.help("lower it, or add -force-concurrency"))
        );
    }
    Ok(NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN))
}

fn read_report(arguments: &mut Arguments, order: &Order) -> Result<Report> {
    let is_cutechess = arguments.tool == Tool::Cutechess;
    let formats = [("fastchess", false), ("cutechess", true)];
    let is_cutechess_format = is_cutechess
        || arguments.table("-output", &["format"])?.choice("format", "fastchess", &formats)?;
    let table = arguments.table("-sprt", &["elo0", "elo1", "alpha", "beta", "model"])?;
    let models = [
        ("normalized", Some(Model::Normalized)),
        ("logistic", Some(Model::Logistic)),
        ("bayesian", None),
    ];
    let model =
        table.choice("model", if is_cutechess { "logistic" } else { "normalized" }, &models)?;
    let read_sprt = || {
        let risk = |key| {
            table.share(key, RISKS)?.ok_or_else(|| {
                Error::input(format!("`-sprt` needs `{key}`")).help(format!("add {key}=0.05"))
            })
        };
        let elo = |key| table.number(key, HYPOTHESES).map(Option::unwrap_or_default);
        let (model, max_forfeits) = (model.unwrap_or(Model::Logistic), None);
        Sprt {
            elo0: elo("elo0")?,
            elo1: elo("elo1")?,
            model,
            alpha: risk("alpha")?,
            beta: risk("beta")?,
            max_forfeits,
        }
        .checked()
    };
    let wants_pairs = arguments.table("-report", &["penta"])?.flag("penta")?.unwrap_or(true);
    Ok(Report {
        is_cutechess_format,
        has_pairs: wants_pairs
            && !is_cutechess_format
            && order.games_per_encounter == 2
            && model.is_some(),
        sprt: arguments.has("-sprt").then(read_sprt).transpose()?,
        is_bayes_elo: model.is_none(),
        rating_interval: arguments
            .count("-ratinginterval", 0..=MAX_COUNT)?
            .unwrap_or(if is_cutechess { 0 } else { 10 }),
        score_interval: arguments.count("-scoreinterval", 0..=MAX_COUNT)?.unwrap_or(1),
    })
}

impl OutputFile {
    /// The file of `-pgnout` or `-epdout`. Without a name, it is named after the time.
    pub fn new(name: Option<String>, extension: &str, appends: Option<bool>) -> Self {
        let dated =
            || format!("fastchess_{}.{extension}", chrono::Local::now().format("%Y%m%d_%H%M%S"));
        Self { path: name.unwrap_or_else(dated).into(), appends: appends.unwrap_or(true) }
    }
}

fn read_epd_file(arguments: &mut Arguments) -> Result<Option<OutputFile>> {
    if arguments.tool == Tool::Cutechess {
        return Ok(arguments
            .words("-epdout")
            .pop()
            .map(|name| OutputFile::new(Some(name), "epd", None)));
    }
    let table = arguments.table("-epdout", &["file", "append"])?;
    let file = OutputFile::new(table.text("file")?, "epd", table.flag("append")?);
    Ok(arguments.has("-epdout").then_some(file))
}

/// Our own log, and that of the engines' traffic.
fn read_log(arguments: &mut Arguments) -> Result<(Log, Option<Arc<ProtocolLog>>)> {
    if arguments.has("-debug") {
        return Ok((Log::default(), Some(Arc::new(ProtocolLog::new(std::io::stdout())))));
    }
    let table =
        arguments.table("-log", &["file", "level", "append", "compress", "realtime", "engine"])?;
    if table.flag("compress")? == Some(true) {
        let error = Error::input("rungs does not honour `compress=true`")
            .help("run gzip on the log afterwards");
        return Err(table.error_at("compress", error));
    }
    // Every line is written at once, which `realtime=false` allows too.
    table.flag("realtime")?;
    let levels = [("trace", 0), ("info", 0), ("warn", 1), ("err", 2), ("fatal", 2)];
    let (level, has_engines) =
        (table.choice("level", "warn", &levels)?, table.flag("engine")? == Some(true));
    let appends = table.flag("append")?.unwrap_or(true);
    let file = table
        .text("file")?
        .map(|name| ProtocolLog::open(name.as_ref(), appends).map(Arc::new))
        .transpose()?;
    let file_if = |is_wanted: bool| file.clone().filter(|_| is_wanted);
    let log = Log {
        warnings: file_if(level <= 1),
        info: file_if(level == 0),
        has_latency: arguments.has("-show-latency"),
    };
    Ok((log, file_if(has_engines)))
}
