//! `rungs doctor`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::flags::{Flags, has_limit};
use super::{Output, Status, TimeoutArgs, stop_on_interrupt};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::doctor::{Diagnosis, EngineUnderTest, diagnose_driver};
use crate::error::{Error, Result};
use crate::spec::{Ladder, RunSpec, Section};
use crate::text::number::grouped;
use crate::text::wrap;

/// The searches are all small, so an engine that takes longer is ignoring its limit.
const MOVE_TIMEOUT: Duration = Duration::from_secs(10);

/// Check an engine or a driver: does it start, play soundly and repeat itself?
#[derive(Args)]
#[command(
    after_help = "The exit status is 1 if a check finds a problem, and 4 if a program does not start.
An engine gets 10 seconds a move here, unless --move-timeout says otherwise.

Examples:
  rungs doctor ladder.toml
  rungs doctor --game chess --engine cmd=stockfish
  rungs doctor --game xiangqi --engine cmd=sjaakii proto=xboard
  rungs doctor --driver cmd=python3 args=driver.py"
)]
#[command(group = ArgGroup::new("program").required(true).multiple(true))]
pub struct Arguments {
    /// A ladder file, whose driver or engines are checked
    #[arg(group = "program", conflicts_with_all = ["game", "engine", "rules", "driver", "referee"])]
    file: Option<PathBuf>,
    /// The engine's game: xiangqi, chess, gomoku or go
    #[arg(long)]
    game: Option<String>,
    /// The engine, in the words of `rungs match`: cmd= args= dir= proto= option.NAME=. With
    /// --driver, what its seats get [default there: nodes=1000]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., group = "program")]
    engine: Vec<String>,
    /// Rule choices, such as variant=960
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
    /// The program that plays whole games: cmd= args= dir=
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., group = "program")]
    driver: Vec<String>,
    /// The program that knows the rules: cmd= args= dir= proto=, or variant= for pyffish's
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., requires = "engine")]
    referee: Vec<String>,
    #[command(flatten)]
    timeouts: TimeoutArgs,
}

struct Doctor<'a> {
    catalog: &'a Catalog,
    output: Output,
    timeouts: &'a TimeoutArgs,
    cancel: Cancellation,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let cancel = Cancellation { run: stop_on_interrupt(), ..Cancellation::default() };
    let doctor = Doctor { catalog, output, timeouts: &arguments.timeouts, cancel };
    let is_sound = if let Some(file) = &arguments.file {
        let all = doctor.ladder(file)?;
        output.print(&all, Vec::from_iter(all.iter().map(describe)).join("\n\n\n"))?;
        all.iter().all(Diagnosis::passed)
    } else {
        let diagnosis = doctor.flags(&arguments)?;
        output.print(&diagnosis, describe(&diagnosis))?;
        diagnosis.passed()
    };
    Ok(if is_sound { Status::Pass } else { Status::Fail })
}

impl Doctor<'_> {
    fn ladder(&self, file: &Path) -> Result<Vec<Diagnosis>> {
        let spec = Ladder::load_with(file, self.catalog)?.spec;
        if spec.driver.is_some() {
            return Ok(vec![self.driver(&spec)?]);
        }
        let engines = EngineUnderTest::all_in(&spec);
        if engines.is_empty() {
            return Err(Error::input(format!("{} has no engine and no driver", file.display()))
                .help("built-in bots need no check: play them with `rungs run`"));
        }
        let examine = |engine: &EngineUnderTest| {
            let mut diagnosis = self.engine(engine)?;
            if diagnosis.name != engine.name {
                diagnosis.name += &format!(", as `{}`", engine.name);
            }
            Ok(diagnosis)
        };
        engines.iter().map(examine).collect()
    }

    fn flags(&self, arguments: &Arguments) -> Result<Diagnosis> {
        let Arguments { game, engine, rules, driver, referee, .. } = arguments;
        let game = game
            .as_deref()
            .or((!referee.is_empty()).then_some(REFEREE))
            .or((!driver.is_empty()).then_some(DRIVER))
            .ok_or_else(|| {
                Error::input("the engine has no game").help("add --game, as in --game chess")
            })?;
        let mut flags = Flags::default();
        flags.value("--game", &["game"], Some(game));
        flags.table("--rules", &["rules"], rules);
        flags.table("--driver", &["driver"], driver);
        flags.table("--referee", &["referee"], referee);
        let mut player = flags.read_words("--engine", engine);
        // GTP has no limits.
        let is_limited = has_limit(&player)
            || game.eq_ignore_ascii_case("go") && !player.has("protocol")
            || player.text("protocol")?.as_deref() == Some("gtp");
        let needs_budgets = player.has("nodes") || !is_limited;
        if !is_limited {
            let (key, value) = usual_limit(game, &player);
            player.insert(&[key], value.into());
        }
        flags.push_engine(player.clone());
        if !driver.is_empty() {
            // It plays itself, under another name.
            player.remove("name");
            flags.push_engine(player);
            flags.insert(&["games"], 2);
            let read = |top: &Section| RunSpec::read_match(top, "match".as_ref(), self.catalog);
            return self.driver(&flags.read(read)?);
        }
        let spec = flags.read(|top| RunSpec::read_players(top, self.catalog))?;
        let mut engine = EngineUnderTest::new(&spec, spec.players[0].clone());
        engine.needs_budgets = needs_budgets;
        engine.checks_budgets =
            needs_budgets || spec.players[0].engine().is_none_or(|it| it.options.protocol != "gtp");
        self.engine(&engine)
    }

    fn engine(&self, engine: &EngineUnderTest) -> Result<Diagnosis> {
        engine.diagnose(&self.begin(&engine.name, MOVE_TIMEOUT), &|check| self.report(check))
    }

    fn report(&self, check: &str) {
        self.output.note(format!("  Checking: {check}"));
    }

    fn driver(&self, spec: &RunSpec) -> Result<Diagnosis> {
        let programs = spec.driver.iter();
        let words = programs.flat_map(|it| [&it.cmd].into_iter().chain(&it.args));
        let name = Vec::from_iter(words.map(String::as_str)).join(" ");
        let cancel = self.begin(&name, Timeouts::default().answer);
        diagnose_driver(spec, &name, &cancel, &|check| self.report(check), |why| {
            self.output.note(wrap(why))
        })
    }

    /// The timeouts for a program that usually gets so long for an `answer`.
    fn begin(&self, name: &str, answer: Duration) -> Cancellation {
        self.output.note(format!("Examining {name}"));
        Cancellation { timeouts: self.timeouts.or(answer), ..self.cancel.clone() }
    }
}

/// A limit that the protocol of the engine `player` is sure to have, as a key and its value.
fn usual_limit(game: &str, player: &Section) -> (&'static str, u64) {
    let protocol = player.text("protocol").ok().flatten().unwrap_or_default();
    if protocol.eq_ignore_ascii_case("xboard") {
        ("depth", 3)
    } else if game.eq_ignore_ascii_case("gomoku") && player.has("cmd") {
        ("movetime", 200)
    } else {
        ("nodes", 1000)
    }
}

fn describe(diagnosis: &Diagnosis) -> String {
    let mut parts = vec![diagnosis.name.clone()];
    for finding in &diagnosis.findings {
        let mark = if finding.ok { "ok" } else { "PROBLEM" };
        let advice = finding.advice.unwrap_or_default();
        parts.push(wrap(
            format!("{}: {mark}. {} {advice}", finding.check, finding.message).trim_end(),
        ));
    }
    if !diagnosis.budgets.is_empty() {
        let row = |asked: &str, used: &str| format!("{asked:>11}  {used:>11}");
        let rows = diagnosis
            .budgets
            .iter()
            .map(|b| row(&grouped(b.asked), &b.used.map_or("not said".into(), grouped)));
        parts.push(
            [row("Nodes asked", "Median used")]
                .into_iter()
                .chain(rows)
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    parts.join("\n\n")
}
