//! What a calibration says of its anchors, if it has several.

use super::outcome::{Calibration, MeasuredAnchor, Note};
use super::search::{AnchorOffLine, AnchorScale, Curve, Mismatch, StatedRating};
use super::source::SourceLadder;
use crate::stats::elo::rounded;
use crate::text::listed;

const DISAGREE: &str = "anchors-disagree";

/// Where each of the `source`'s anchors lies on the `curve`.
pub fn measured(source: &SourceLadder, curve: &Curve) -> Vec<MeasuredAnchor> {
    let measure = |anchor: &StatedRating| MeasuredAnchor {
        name: source.opponent_name(anchor.player).to_owned(),
        elo: anchor.elo,
        among_bots: rounded(curve.elo[anchor.player], 1),
    };
    source.anchors.iter().map(measure).collect()
}

/// Explains a search that ended because its anchors contradict each other.
pub fn contradiction(source: &SourceLadder, scale: &AnchorScale) -> String {
    let contradictions = scale.mismatches().into_iter().filter(|found| found.is_contradiction);
    let sentences: Vec<String> =
        contradictions.map(|mismatch| describe_mismatch(source, &mismatch)).collect();
    format!(
        "{} No scale holds both. Check their ratings, and that each plays with the limits at which it \
         was rated, or remove one.",
        sentences.join(" ")
    )
}

fn describe_mismatch(source: &SourceLadder, mismatch: &Mismatch) -> String {
    let Mismatch { lower, upper, gap, error, .. } = *mismatch;
    format!(
        "The anchors disagree: `{}` is rated {:.0} above `{}`, but against the settings it is {:.0} ± \
         {error:.0} Elo {}.",
        source.opponent_name(upper.player),
        upper.elo - lower.elo,
        source.opponent_name(lower.player),
        gap.abs(),
        if gap < 0.0 { "weaker" } else { "stronger" },
    )
}

/// The notes on the anchors of a `calibration`, and on its ratings beyond them.
pub fn notes(source: &SourceLadder, scale: &AnchorScale, calibration: &Calibration) -> Vec<Note> {
    let mut notes = Vec::new();
    for mismatch in scale.mismatches().iter().filter(|found| !found.is_contradiction) {
        let finding = describe_mismatch(source, mismatch);
        let message = format!("{finding} The ratings near them are no better than theirs.");
        notes.push(Note::new(DISAGREE, message));
    }
    for AnchorOffLine { anchor, by_neighbours } in scale.anchors_off_line() {
        let message = format!(
            "The anchors disagree: `{}` is rated {}, but the anchors on either side would put it at \
             {by_neighbours:.0}. The scale anchors_off_line to pass through all three.",
            source.opponent_name(anchor.player),
            anchor.elo,
        );
        notes.push(Note::new(DISAGREE, message));
    }
    for anchor in scale.too_far() {
        let message = format!(
            "The anchor `{}` is too far beyond every setting to be measured, and is not used.",
            source.opponent_name(anchor.player),
        );
        notes.push(Note::new("anchor-unused", message));
    }

    let beyond = calibration.rungs.iter().filter(|rung| rung.extrapolated);
    let ratings = listed(beyond.map(|rung| format!("{:.0}", rung.elo)));
    if !ratings.is_empty() {
        let message = format!(
            "Beyond the anchors, ratings are extrapolated: {ratings}. They may be off by far more \
             than their intervals say. Add an anchor nearer to them."
        );
        notes.push(Note::new("extrapolated", message));
    }
    notes
}

/// A sentence on how the anchors' `scale` compares with Elo among the settings.
pub fn describe_stretch(scale: &AnchorScale) -> String {
    match scale.stretch() {
        Some(stretch) => format!(
            "Between the anchors, 100 Elo on their scale are {:.0} among these bots.",
            100.0 * stretch
        ),
        None => "The anchors mark only one point of the scale, so its steps are those among bots, \
                 which are often twice what people find."
            .to_owned(),
    }
}
