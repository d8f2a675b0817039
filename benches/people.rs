//! How often `rungs rate --levels` is right about a ladder, for simulated people who behave in many
//! ways, and what few people against many levels cost. An argument, such as `Adaptive`, runs only the rows
//! that start with it.

#[path = "../tests/suite/rate/crowd.rs"]
mod crowd;
mod support;

use std::io::Write;
use std::process::{Command, ExitCode};

use crowd::{Crowd, Learning, OwnRatings, Path, SPAN};
use serde_json::Value;
use support::{Target, compare, for_each_seed, medians, timed};

const SEEDS: u64 = 100;

/// The share of the reports whose interval must hold the true span, unless they withhold their findings.
const MIN_SOUND: f64 = 0.9;

/// The share of the reports that may withhold their findings, if people are given levels at random or
/// climb.
const MAX_WITHHELD: f64 = 0.05;

const RANDOM: Crowd = Crowd::new(Path::Random);
const CLIMBING: Crowd = Crowd::new(Path::Climb);
const STARTING: Crowd = Crowd::new(Path::ChooseThenClimb);
const ADAPTING: Crowd = Crowd::new(Path::Adaptive(0.5));
const STAYING: Crowd = Crowd::new(Path::ChooseAndStay);

const CROWDS: [(&str, Crowd); 18] = [
    ("Get levels at random", RANDOM),
    ("Climb from one start", CLIMBING),
    ("Choose a start, then climb", STARTING),
    ("The same, with ratings", Crowd { ratings: OwnRatings::Earlier, ..STARTING }),
    ("Climb, rated by these games", Crowd { ratings: OwnRatings::FromTheseGames, ..CLIMBING }),
    ("Climb, and improve steadily", Crowd { learning: Learning::Steady, ..CLIMBING }),
    ("Climb, and improve early", Crowd { learning: Learning::Early, ..CLIMBING }),
    ("Adaptive", ADAPTING),
    ("Adaptive, to win 70%", Crowd::new(Path::Adaptive(0.7))),
    ("Adaptive, 9 levels, 20 games", Crowd { levels: 9, games: 20, people: 200, ..ADAPTING }),
    ("Adaptive, and improve steadily", Crowd { learning: Learning::Steady, ..ADAPTING }),
    ("Choose a level and mostly stay", STAYING),
    ("Try the lowest, then choose", Crowd::new(Path::TryThenChoose)),
    ("At random, quit half of the losses", Crowd { quits: 0.5, ..RANDOM }),
    ("Climb, quit half of the losses", Crowd { quits: 0.5, ..CLIMBING }),
    ("Climb, lose the connection", Crowd { disconnections: 0.2, ..CLIMBING }),
    ("Climb, half as `Anonymous`", Crowd { shared_name: Some("Anonymous"), ..CLIMBING }),
    ("Climb, half as `Player`", Crowd { shared_name: Some("Player"), ..CLIMBING }),
];

/// What one report says of the ladder.
struct Report {
    span: f64,
    error: f64,
    is_withheld: bool,
    /// Whether a step is called a cliff or a waste, which none is.
    has_finding: bool,
    /// The share of the people who would beat the middle level.
    would_win: f64,
}

impl Report {
    fn holds(&self) -> bool {
        (self.span - SPAN).abs() <= self.error
    }
}

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if wanted.is_none() {
        compare_few_people_with_many();
    }

    println!("\n{:36} {:>10} Holds Withheld Findings Would win", "People", "Span");
    let mut are_all_met = true;
    for (name, crowd) in CROWDS {
        if name.starts_with(wanted.as_deref().unwrap_or_default()) {
            are_all_met &= simulate(name, &crowd);
        }
    }
    if are_all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn compare_few_people_with_many() {
    let seconds = |people| {
        let crowd = Crowd { people, games: 20, levels: 60, ..RANDOM };
        let (_, seconds) = timed(|| (0..5).map(|seed| rate(&crowd, seed)).collect::<Vec<_>>());
        seconds / 5.0
    };
    // Fits of this size use one thread, so their time is their CPU time.
    let [few, many] = medians(3, || [seconds(30), seconds(500)]);
    compare("60 levels: 30 people / 500 people", few, many, "s", Target::AtMost(1.0));
}

/// Prints a row of the table, and returns whether it meets the targets.
fn simulate(name: &str, crowd: &Crowd) -> bool {
    let reports = for_each_seed(0..SEEDS, |seed| rate(crowd, seed));
    let mean = |figure: fn(&Report) -> f64| reports.iter().map(figure).sum::<f64>() / SEEDS as f64;
    let sound = mean(|report| f64::from(report.holds() || report.is_withheld));
    let withheld = mean(|report| f64::from(report.is_withheld));
    let keeps_choosing = matches!(crowd.path, Path::ChooseAndStay | Path::TryThenChoose);
    let is_met = sound >= MIN_SOUND && (keeps_choosing || withheld <= MAX_WITHHELD);
    println!(
        "{name:36} {:4.0} ± {:3.0} {:4.0}% {:7.0}% {:7.0}% {:8.0}%  {}",
        mean(|report| report.span),
        mean(|report| report.error),
        100.0 * mean(|report| f64::from(report.holds())),
        100.0 * withheld,
        100.0 * mean(|report| f64::from(report.has_finding)),
        100.0 * mean(|report| report.would_win),
        if is_met { "met" } else { "MISSED" },
    );
    is_met
}

fn rate(crowd: &Crowd, seed: u64) -> Report {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(crowd.export(seed).as_bytes()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(["rate", "--json", "--anchor", "L1=0", "--levels", &crowd.level_names()]);
    let output = command.arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let levels = json["levels"].as_array().unwrap();
    let top = &levels[levels.len() - 1];
    Report {
        span: top["elo"].as_f64().unwrap(),
        error: top["elo_error"].as_f64().unwrap(),
        is_withheld: json["findings_withheld"] == true,
        has_finding: json["steps"]
            .as_array()
            .unwrap()
            .iter()
            .any(|step| !step["finding"].is_null()),
        would_win: levels[levels.len() / 2]["would_win"].as_f64().unwrap(),
    }
}
