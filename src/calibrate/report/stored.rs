//! Reads `calibration.json` back, for the reports of the run that confirms it.

use std::path::Path;

use crate::analysis::Summary;
use crate::calibrate::outcome::Calibration;
use crate::calibrate::targets;
use crate::error::Result;
use crate::stats::elo::RATINGS;
use crate::store::{self, CALIBRATION_JSON, Manifest};

/// The `summary` of the run in `folder`, with the ratings of the calibration that it confirms, if it
/// confirms one and those are the better ratings.
pub fn rated(folder: &Path, summary: Summary) -> Summary {
    let Ok(manifest) = Manifest::read(folder) else { return summary };
    match confirmed_calibration(folder, &manifest, &summary) {
        Ok(Some(calibration)) => calibration.rate(&summary),
        Ok(None) | Err(_) => summary,
    }
}

/// The calibration in `folder`, if the run with this `manifest` and `summary` is its confirmation.
pub fn confirmed_calibration(
    folder: &Path,
    manifest: &Manifest,
    summary: &Summary,
) -> Result<Option<Calibration>> {
    let path = folder.join(CALIBRATION_JSON);
    if !path.exists() {
        return Ok(None);
    }
    let help = "the same `rungs calibrate` command writes it again";
    let mut calibration: Calibration = store::read_json(&path, "calibration", help)?;
    if calibration.confirmation_id.as_ref() != Some(&manifest.id) {
        return Ok(None);
    }

    // A plain run of the new file has the same games as the confirmation, but its verdict leaves out
    // the targets. So it must not be shown as the calibration's verdict.
    let has_judged_targets = summary.gates.results.iter().any(|gate| gate.name == targets::GATE);
    let checks_targets = !calibration.targets.is_empty() && calibration.anchors.is_empty();
    if checks_targets && !has_judged_targets && summary.verdict.is_some() {
        return Ok(None);
    }
    clamp_ratings(&mut calibration);
    Ok(Some(calibration))
}

/// Clamps the ratings and their errors to a range that a chart can draw, since an edited file may
/// hold any number.
fn clamp_ratings(calibration: &mut Calibration) {
    let clamp = |elo: &mut f64| *elo = elo.clamp(*RATINGS.start(), *RATINGS.end());
    for point in calibration.curve.iter_mut().chain(&mut calibration.rungs) {
        clamp(&mut point.elo);
        clamp(&mut point.error);
    }
    for round in &mut calibration.rounds {
        clamp(&mut round.predicted_error);
    }
    clamp(&mut calibration.predicted_error);
}
