//! The comparison with a stored run, in words.

use std::fmt;

use crate::analysis::drift::{Change, Drift, Sample, Step};
use crate::report::table::{Table, or_blank};
use crate::text::number::{counted, grouped, percent};

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Against the stored run:\n\n{}\n\n{}", table(self), last_line(self))
    }
}

pub fn table(drift: &Drift) -> Table {
    let header = ["Step", "Games before", "Score before", "Games", "Score", "Change"];
    Table::new(&header, drift.steps.iter().map(row))
}

pub fn row(step: &Step) -> [String; 6] {
    let games = |sample: Option<Sample>| or_blank(sample.map(|s| grouped(s.games)));
    let score = |sample: Option<Sample>| or_blank(sample.map(|s| percent(s.score)));
    let Step { before, now, .. } = *step;
    let name = format!("{} vs {}", step.a, step.b);
    [name, games(before), score(before), games(now), score(now), words(step.change).to_owned()]
}

fn words(change: Change) -> &'static str {
    match change {
        Change::Identical => "identical games",
        Change::WithinNoise => "within noise",
        Change::Up => "moved up",
        Change::Down => "moved down",
        Change::Added => "only in this run",
        Change::Removed => "only in the stored run",
        Change::NotCompared => "not compared",
    }
}

pub fn last_line(drift: &Drift) -> String {
    let count = |is: fn(Change) -> bool| drift.steps.iter().filter(|s| is(s.change)).count() as u64;
    let compared = count(Change::is_compared);
    let steps = counted(compared, "step");
    match count(Change::is_move) {
        0 if compared == 0 => "NOT COMPARED: no step has usable games in both runs.".to_owned(),
        0 if count(|change| change == Change::Identical) == compared => {
            format!("NO DRIFT: the games are identical in the {steps} compared.")
        }
        0 => format!("NO DRIFT: of the {steps} compared, none moved by more than noise."),
        moved => {
            format!("DRIFT: {moved} of {steps} moved by more than noise, which fails the run.")
        }
    }
}
