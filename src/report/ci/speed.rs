//! The sentences of the speed gate.

use crate::analysis::Speed;
use crate::option::SPEED_TIME;
use crate::stats::Verdict;
use crate::text::number::{chosen_percent, counted};

pub fn figures(speed: &Speed) -> String {
    let Speed { candidate, baseline, ratio, lower, upper, .. } = speed;
    format!(
        "Speed: `{candidate}` takes {ratio:.4} times the CPU time of `{baseline}`{}, on {}. The {} \
         interval is {lower:.4} to {upper:.4}.",
        if speed.per_node { " for each node" } else { "" },
        counted(speed.positions, "position"),
        chosen_percent(1.0 - speed.alpha),
    )
}

pub fn last_line(speed: &Speed) -> String {
    let limit = chosen_percent(speed.max_slowdown);
    match speed.verdict {
        Verdict::Pass => format!("PASS: the candidate is less than {limit} slower, if at all."),
        Verdict::Fail => format!("FAIL: the candidate is more than {limit} slower."),
        Verdict::Inconclusive => format!(
            "INCONCLUSIVE: the slowdown may be over or under {limit}. A larger {SPEED_TIME} narrows \
             the interval."
        ),
    }
}
