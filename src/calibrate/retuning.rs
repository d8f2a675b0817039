//! The results of a retuning, and the sentences that explain them.

use super::outcome::{Calibration, Note, Reach, RetunedLevel, Retuning};
use super::search::LevelFit;
use super::source::SourceLadder;
use crate::option::{RANDOM_MOVES, WITHIN};
use crate::stats::elo::{Z95, rounded};
use crate::text::listed;

/// The rung keys that `--like` takes from the new file, although a user may think of them as the
/// level's own.
const STYLE_KEYS: [&str; 3] = ["finish", "opening_temperature", "prior_weight"];

/// The state of each old level of the `source`. `None` unless it is being retuned.
pub fn results(source: &SourceLadder, fits: &[LevelFit]) -> Option<Retuning> {
    let old = source.old_levels.as_ref()?;
    let levels = old.rungs().iter().zip(fits).map(|(rung, fit)| RetunedLevel {
        name: rung.name.clone(),
        change: rounded(fit.gap, 1),
        error: rounded(Z95 * fit.standard_error, 1),
        reach: fit.reach,
    });
    Some(Retuning { within: old.within, levels: levels.collect() })
}

/// Says which levels of a `calibration` are out of the new bot's reach, and what to do.
pub fn out_of_reach(calibration: &Calibration) -> String {
    let Some(Retuning { within, levels }) = &calibration.retuning else { return String::new() };
    let curve = &calibration.curve;
    let names = |reach: Reach| {
        let levels = levels.iter().filter(|level| level.reach == reach);
        let names: Vec<String> = levels.map(|level| format!("`{}`", level.name)).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        (!names.is_empty()).then(|| format!("{} {verb} out of the new bot's reach", listed(names)))
    };

    let mut sentences = Vec::new();
    if let Some(levels) = names(Reach::AboveHighest) {
        sentences.push(format!(
            "{levels}: at its strongest setting, {}, it is still more than {within} Elo weaker. Raise \
             the highest rung of the new file.",
            curve[curve.len() - 1].label,
        ));
    }
    if let Some(levels) = names(Reach::BelowLowest) {
        sentences.push(format!(
            "{levels}: at its weakest setting, {}, it is still more than {within} Elo stronger. Lower \
             the lowest rung of the new file, give it a `temperature`, or go below it with \
             {RANDOM_MOVES}.",
            curve[0].label,
        ));
    }
    if let Some(levels) = names(Reach::InJump) {
        sentences.push(format!(
            "{levels}: its strength jumps from more than {within} Elo weaker to more than {within} \
             stronger between two settings. Use a finer dial, such as `nodes` or `temperature`, or \
             allow more with {WITHIN}."
        ));
    }
    sentences.join(" ")
}

/// A note if the old levels have a key of style that no rung of the new file has.
pub fn note_on_lost_keys(source: &SourceLadder) -> Option<Note> {
    let old = source.old_levels.as_ref()?;
    let is_lost = |key: &&&str| old.file.has_rung_key(key) && !source.has_rung_key(key);
    let lost = listed(STYLE_KEYS.iter().filter(is_lost).map(|key| format!("`{key}`")));
    let message = format!(
        "The old levels set {lost}, and the new file does not. The retuned levels are as strong, but \
         will not play in the same style."
    );
    (!lost.is_empty()).then(|| Note::new("keys-differ", message))
}
