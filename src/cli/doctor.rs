//! `rungs doctor`.

use std::time::Duration;

use clap::Args;

use super::{Output, Patience, Status, stop_on_interrupt};
use crate::arena::Catalog;
use crate::commands::{Diagnosis, examine};
use crate::error::Result;
use crate::plan::Flags;
use crate::text::number::grouped;
use crate::text::wrap;
use crate::watch::Watch;

/// The searches are all small, so an engine that takes longer is ignoring its limit.
const MOVE_TIMEOUT: Duration = Duration::from_secs(10);

/// Check an engine: does it start, play legally, honour node budgets and repeat itself?
#[derive(Args)]
#[command(
    after_help = "The exit status is 1 if a check finds a problem, and 4 if the engine does not start.

Examples:
  rungs doctor --game chess --engine cmd=stockfish
  rungs doctor --game xiangqi --engine cmd=sjaakii proto=xboard"
)]
pub struct Arguments {
    /// The game: xiangqi, chess or gomoku
    #[arg(long)]
    game: String,
    /// The engine, in the words of `rungs match`: cmd= args= dir= proto= option.NAME=
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., required = true)]
    engine: Vec<String>,
    /// Rule choices, such as variant=960
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
    #[command(flatten)]
    patience: Patience,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { game, mut engine, rules, patience } = arguments;
    if !Flags::has_limit(&engine) {
        // Any engine can play these games within a limit that its protocol is sure to have.
        let says =
            |words: [&str; 2]| engine.iter().any(|word| words.contains(&&*word.to_lowercase()));
        let limit = match () {
            () if says(["proto=xboard", "protocol=xboard"]) => "depth=3",
            () if game.eq_ignore_ascii_case("gomoku")
                && engine.iter().any(|w| w.starts_with("cmd=")) =>
            {
                "st=0.2"
            }
            () => "nodes=1000",
        };
        engine.extend([limit.to_owned()]);
    }
    let mut flags = Flags::default();
    flags.value("--game", &["game"], Some(game));
    flags.table("--rules", &["rules"], &rules);
    flags.engine("--engine", &engine);
    flags.engine("--engine", &["bot=random".to_owned()]);
    let (arena, players) = flags.arena(catalog)?;
    let mut watch = Watch { run: stop_on_interrupt(), ..Watch::default() };
    watch.timeouts.start = patience.start_timeout.unwrap_or(watch.timeouts.start);
    watch.timeouts.answer = patience.move_timeout.unwrap_or(MOVE_TIMEOUT);
    output.note(format!("Examining {}", players[0].name));
    let diagnosis = examine(&*arena, &players[0].name, &watch);
    arena.dismiss();
    let diagnosis = diagnosis?;
    output.print(&diagnosis, describe(&diagnosis))?;
    Ok(if diagnosis.findings.iter().all(|finding| finding.ok) {
        Status::Pass
    } else {
        Status::Fail
    })
}

fn describe(diagnosis: &Diagnosis) -> String {
    let mut parts = vec![diagnosis.name.clone()];
    for finding in &diagnosis.findings {
        let mark = if finding.ok { "ok" } else { "PROBLEM" };
        let advice = finding.advice.as_deref().unwrap_or_default();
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
