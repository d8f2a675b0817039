//! `rungs doctor`: its flags, and its report as text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::{Output, Status, TimeoutArgs, stop_on_interrupt};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::doctor::{BudgetCheck, Diagnosis, EngineUnderTest, diagnose_driver};
use crate::error::{Error, Result};
use crate::spec::flags::{Flags, has_limit};
use crate::spec::{Ladder, RunSpec, Section};
use crate::text::number::grouped;
use crate::text::wrap;

/// The timeout for an engine whose limits the doctor chooses. Those searches are all small, so an
/// engine that takes longer is ignoring its limit.
const SMALL_SEARCH_TIMEOUT: Duration = Duration::from_secs(10);

/// Check an engine or a driver: does it start, play soundly and repeat itself?
#[derive(Args)]
#[command(
    after_help = "The exit status is 1 if a check finds a problem, and 4 if a program does not start.
An engine that is given no limit gets 10 seconds a move, unless --move-timeout says otherwise.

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
        let diagnoses = doctor.examine_ladder(file)?;
        let descriptions: Vec<String> = diagnoses.iter().map(describe).collect();
        output.print(&diagnoses, descriptions.join("\n\n\n"))?;
        diagnoses.iter().all(Diagnosis::passed)
    } else {
        let diagnosis = doctor.examine_flags(&arguments)?;
        output.print(&diagnosis, describe(&diagnosis))?;
        diagnosis.passed()
    };
    Ok(if is_sound { Status::Pass } else { Status::Fail })
}

impl Doctor<'_> {
    /// Examines the driver of a ladder file, or each of its engines.
    fn examine_ladder(&self, file: &Path) -> Result<Vec<Diagnosis>> {
        let spec = Ladder::load_with(file, self.catalog)?.spec;
        if spec.driver().is_some() {
            return Ok(vec![self.examine_driver(&spec)?]);
        }
        let engines = EngineUnderTest::all_in(&spec);
        if engines.is_empty() {
            return Err(Error::input(format!("{} has no engine and no driver", file.display()))
                .help("built-in bots need no check: play them with `rungs run`"));
        }
        let mut diagnoses = Vec::new();
        for engine in &engines {
            let mut diagnosis = self.examine_engine(engine, Timeouts::default().answer)?;
            if diagnosis.name != engine.name {
                diagnosis.name += &format!(", as `{}`", engine.name);
            }
            diagnoses.push(diagnosis);
        }
        Ok(diagnoses)
    }

    /// Examines the driver or the engine that the flags describe.
    fn examine_flags(&self, arguments: &Arguments) -> Result<Diagnosis> {
        let game = arguments.game()?;
        let mut flags = Flags::default();
        flags.value("--game", &["game"], Some(game));
        flags.table("--rules", &["rules"], &arguments.rules);
        flags.table("--driver", &["driver"], &arguments.driver);
        flags.table("--referee", &["referee"], &arguments.referee);

        let mut player = flags.read_words("--engine", &arguments.engine);
        // GTP has no limits, so its engines need none.
        let speaks_gtp = match player.text("protocol")? {
            Some(protocol) => protocol == "gtp",
            None => game.eq_ignore_ascii_case("go"),
        };
        let needs_limit = !has_limit(&player) && !speaks_gtp;
        if needs_limit {
            insert_usual_limit(game, &mut player);
        }
        flags.push_engine(player.clone());

        if !arguments.driver.is_empty() {
            // The driver's player meets itself, under another name.
            player.remove("name");
            flags.push_engine(player);
            flags.insert(&["games"], 2);
            let read = |top: &Section| RunSpec::read_match(top, "match".as_ref(), self.catalog);
            return self.examine_driver(&flags.read(read)?);
        }

        let spec = flags.read(|top| RunSpec::read_players(top, self.catalog))?;
        let player = spec.players[0].clone();
        let budget_check = match player.strength.limits.nodes {
            _ if needs_limit => BudgetCheck::AnyBudget,
            Some(nodes) => BudgetCheck::Within(nodes..=nodes),
            None if player.engine().is_some_and(|engine| engine.options.protocol == "gtp") => {
                BudgetCheck::Skipped
            }
            None => BudgetCheck::Optional,
        };
        let timeout = if needs_limit { SMALL_SEARCH_TIMEOUT } else { Timeouts::default().answer };
        self.examine_engine(&EngineUnderTest::new(&spec, player, budget_check), timeout)
    }

    fn examine_engine(
        &self,
        engine: &EngineUnderTest,
        move_timeout: Duration,
    ) -> Result<Diagnosis> {
        let cancel = self.begin(&engine.name, move_timeout);
        engine.diagnose(&cancel, &|check| self.announce(check))
    }

    fn examine_driver(&self, spec: &RunSpec) -> Result<Diagnosis> {
        let name = match spec.driver() {
            Some(driver) => [std::slice::from_ref(&driver.cmd), &driver.args].concat().join(" "),
            None => String::new(),
        };
        let cancel = self.begin(&name, Timeouts::default().answer);
        let on_slow = |why: &str| self.output.note(wrap(why));
        diagnose_driver(spec, &name, &cancel, &|check| self.announce(check), on_slow)
    }

    /// Says that the program `name` is being examined, and returns its timeouts. It gets
    /// `move_timeout` for an answer, unless a flag says otherwise.
    fn begin(&self, name: &str, move_timeout: Duration) -> Cancellation {
        self.output.note(format!("Examining {name}"));
        Cancellation { timeouts: self.timeouts.or(move_timeout), ..self.cancel.clone() }
    }

    fn announce(&self, check: &str) {
        self.output.note(format!("  Checking: {check}"));
    }
}

impl Arguments {
    /// The game that `--game` names, or that `--referee` or `--driver` implies.
    fn game(&self) -> Result<&str> {
        if let Some(game) = &self.game {
            Ok(game)
        } else if !self.referee.is_empty() {
            Ok(REFEREE)
        } else if !self.driver.is_empty() {
            Ok(DRIVER)
        } else {
            Err(Error::input("the engine has no game").help("add --game, as in --game chess"))
        }
    }
}

/// Gives `player` a small limit, of a kind that its protocol is sure to have.
fn insert_usual_limit(game: &str, player: &mut Section) {
    let protocol = player.text("protocol").ok().flatten().unwrap_or_default();
    if protocol.eq_ignore_ascii_case("xboard") {
        player.insert(&["depth"], 3u64.into());
    } else if game.eq_ignore_ascii_case("gomoku") && player.has("cmd") {
        player.insert(&["movetime"], 200u64.into());
    } else {
        player.insert(&["nodes"], 1000u64.into());
    }
}

/// A diagnosis as text: a paragraph for each finding, and a table of the budgets.
fn describe(diagnosis: &Diagnosis) -> String {
    let mut paragraphs = vec![diagnosis.name.clone()];
    for finding in &diagnosis.findings {
        let mark = if finding.ok { "ok" } else { "PROBLEM" };
        let advice = finding.advice.unwrap_or_default();
        let text = format!("{}: {mark}. {} {advice}", finding.check, finding.message);
        paragraphs.push(wrap(text.trim_end()));
    }
    if !diagnosis.budgets.is_empty() {
        let row = |asked: &str, used: &str| format!("{asked:>11}  {used:>11}");
        let mut rows = vec![row("Nodes asked", "Median used")];
        for usage in &diagnosis.budgets {
            let used = usage.used.map_or("not said".into(), grouped);
            rows.push(row(&grouped(usage.asked), &used));
        }
        paragraphs.push(rows.join("\n"));
    }
    paragraphs.join("\n\n")
}
