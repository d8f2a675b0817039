//! What a run is called at the head of its reports.

use crate::analysis::Summary;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::listed;
use crate::text::number::counted;

pub struct Title {
    /// The kind of run, such as `Check`.
    pub kind: &'static str,
    /// What follows the kind: the run's name, who played, or both.
    pub subject: String,
}

impl Title {
    /// The title of the run in `summary`, with each name wrapped in `quote`.
    pub fn new(summary: &Summary, quote: &str) -> Self {
        let kind = match summary.stopping_rule {
            Some(StoppingRule::Bar(_)) => "Ladder",
            Some(StoppingRule::Sprt(_)) => "Check",
            Some(StoppingRule::Lock(_)) => "Lock",
            None if summary.is_self_play() => "Self-play",
            None => "Match",
        };
        let who = who_played(summary, quote);
        let subject = match custom_name(&summary.name) {
            Some(name) if summary.is_ladder() => format!("{quote}{name}{quote}"),
            Some(name) => format!("{quote}{name}{quote} ({who})"),
            None => who,
        };
        Self { kind, subject }
    }
}

/// The players, in words that can follow the kind of run. Each name is wrapped in `quote`.
fn who_played(summary: &Summary, quote: &str) -> String {
    let quoted = |name: &str| format!("{quote}{name}{quote}");
    let players = &summary.players;
    let has_stopping_rule = summary.stopping_rule.is_some();

    if let Some(StoppingRule::Bar(_)) = summary.stopping_rule
        && let [lowest, .., highest] = &players[..]
    {
        format!("from {} to {}", quoted(&lowest.name), quoted(&highest.name))
    } else if !has_stopping_rule && summary.is_self_play() {
        format!("of {}", listed(players.iter().map(|player| quoted(&player.name))))
    } else if let [pairing] = &summary.pairings[..] {
        format!("{} against {}", quoted(&pairing.a), quoted(&pairing.b))
    } else if has_stopping_rule {
        format!("{} rungs against their baselines", summary.pairings.len())
    } else {
        format!("among {}", counted(players.len() as u64, "player"))
    }
}

/// The run's name, or `None` if it is a generic default such as `ladder`, taken from the command or
/// the file name.
pub fn custom_name(name: &str) -> Option<&str> {
    let kinds = ["ladder", "check", "match", "tournament", "calibration", "tune"];
    let is_generic = kinds.iter().any(|kind| name.eq_ignore_ascii_case(kind));
    if is_generic { None } else { Some(name) }
}
