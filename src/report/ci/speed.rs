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

/// The verdict of the speed, or the worse one of the `games`.
pub fn last_line(speed: &Speed, games: Option<Verdict>) -> String {
    let limit = chosen_percent(speed.max_slowdown);
    let finding = match speed.verdict {
        Verdict::Pass => format!("the candidate is less than {limit} slower, if at all"),
        Verdict::Fail => format!("the candidate is more than {limit} slower"),
        Verdict::Inconclusive => format!(
            "the slowdown may be over or under {limit}. A larger {SPEED_TIME} narrows the interval"
        ),
    };
    let whole = Verdict::worst(games.into_iter().chain([speed.verdict]));
    let label = whole.to_string().to_uppercase();
    if whole == speed.verdict {
        format!("{label}: {finding}.")
    } else {
        format!("{label}, by the games. As for speed, {finding}.")
    }
}
