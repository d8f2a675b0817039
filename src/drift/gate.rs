//! The comparison with a stored run, as a gate: its verdict, its table and its sentences.

use serde_json::json;

use super::comparison::{Change, Drift, Sample, Step};
use crate::analysis::{Gate, GateRow};
use crate::option::{BASELINE, WITHIN};
use crate::report::table::or_blank;
use crate::stats::Verdict;
use crate::text::number::{counted, grouped, percent};

const COLUMNS: [&str; 6] = ["Step", "Games before", "Score before", "Games", "Score", "Change"];

impl Drift {
    pub fn gate(&self) -> Gate {
        Gate {
            name: "drift".to_owned(),
            title: "Against the stored run".to_owned(),
            verdict: if self.moved { Verdict::Fail } else { Verdict::Pass },
            finding: self.finding(),
            details: self.blind_spot().into_iter().collect(),
            columns: COLUMNS.map(String::from).into(),
            rows: self.steps.iter().map(row).collect(),
            warnings: self.warnings.clone(),
            figures: json!(self),
        }
    }

    fn count(&self, is_counted: fn(Change) -> bool) -> u64 {
        self.steps.iter().filter(|step| is_counted(step.change)).count() as u64
    }

    fn has_other_games(&self) -> bool {
        self.count(|change| change == Change::Identical) < self.count(Change::is_compared)
    }

    fn finding(&self) -> String {
        let compared = self.count(Change::is_compared);
        let moved = self.count(Change::is_move);
        let steps = counted(compared, "step");
        if compared == 0 {
            "no step has usable games in both runs".to_owned()
        } else if moved > 0 {
            format!("{moved} of {steps} moved by more than noise since the stored run")
        } else if self.has_other_games() {
            format!("of the {steps} compared, none moved by more than noise")
        } else {
            format!("the games are identical in the {steps} compared")
        }
    }

    /// Says what a comparison of steps cannot show. Identical games leave nothing unseen.
    fn blind_spot(&self) -> Option<String> {
        self.has_other_games().then(|| {
            format!(
                "The games differ from the stored ones. This compares the steps between levels, so \
                 it cannot see all levels moving together. `rungs check LADDER {BASELINE} \
                 KEY=VALUE {WITHIN} 50` can: it plays each level against its older self, as with `{}`.",
                self.baseline_example,
            )
        })
    }
}

fn row(step: &Step) -> GateRow {
    let games = |sample: Option<Sample>| or_blank(sample.map(|sample| grouped(sample.games)));
    let score = |sample: Option<Sample>| or_blank(sample.map(|sample| percent(sample.score)));
    let change = in_words(step.change);
    let before = score(step.before);
    let now = score(step.now);

    let verdict = match step.change {
        Change::Up | Change::Down => Some(Verdict::Fail),
        Change::Identical | Change::WithinNoise => Some(Verdict::Pass),
        Change::Added | Change::Removed | Change::NotCompared => None,
    };
    let message = match verdict {
        Some(Verdict::Pass) => String::new(),
        Some(_) => format!("The score {change} from {before} to {now}, by more than noise."),
        None => change.to_owned(),
    };
    let name = format!("{} vs {}", step.a, step.b);
    let cells = vec![name, games(step.before), before, games(step.now), now, change.to_owned()];
    GateRow { cells, verdict, message }
}

fn in_words(change: Change) -> &'static str {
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
