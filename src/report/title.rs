//! What a run is called at the head of its reports.

use crate::analysis::Summary;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::listed;
use crate::text::number::counted;

pub struct Title {
    /// Such as `Check`.
    pub kind: &'static str,
    /// What follows the kind: the run's name, who played, or both.
    pub subject: String,
}

impl Title {
    /// Each name is wrapped in `quote`.
    pub fn new(summary: &Summary, quote: &str) -> Self {
        let quoted = |name: &str| format!("{quote}{name}{quote}");
        let (stopping_rule, players) = (summary.stopping_rule, &summary.players);
        let kind = match stopping_rule {
            Some(StoppingRule::Bar(_)) => "Ladder",
            Some(StoppingRule::Sprt(_)) => "Check",
            None if summary.is_self_play() => "Self-play",
            None => "Match",
        };
        let who = match (stopping_rule, &summary.pairings[..], &players[..]) {
            (Some(StoppingRule::Bar(_)), _, [low, .., top]) => {
                format!("from {} to {}", quoted(&low.name), quoted(&top.name))
            }
            (None, ..) if summary.is_self_play() => {
                format!("of {}", listed(players.iter().map(|it| quoted(&it.name))))
            }
            (_, [only], _) => format!("{} against {}", quoted(&only.a), quoted(&only.b)),
            (Some(_), rungs, _) => format!("{} rungs against their baselines", rungs.len()),
            (None, ..) => format!("among {}", counted(players.len() as u64, "player")),
        };
        let subject = match custom_name(&summary.name) {
            Some(name) if summary.is_ladder() => quoted(name),
            Some(name) => format!("{} ({who})", quoted(name)),
            None => who,
        };
        Self { kind, subject }
    }
}

/// The run's name, or `None` if it is a generic default such as `ladder`, taken from the command or
/// the file name.
pub fn custom_name(name: &str) -> Option<&str> {
    let kinds = ["ladder", "check", "match", "tournament", "calibration"];
    (!kinds.iter().any(|kind| name.eq_ignore_ascii_case(kind))).then_some(name)
}
