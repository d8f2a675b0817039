//! Calibration as a library user calls it.

use std::path::{Path, PathBuf};

use super::event::CalibrationEvent;
use super::options::CalibrateOptions;
use super::request::CalibrationRequest;
use super::stages::FinishedCalibration;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::run::{Run, RunEvent, Runner};
use crate::spec::{Baselines, Section};

/// A finished calibration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibrated {
    /// The best rungs found, weakest first.
    pub rungs: Vec<CalibratedRung>,
    /// How the search ended, in a few sentences.
    pub explanation: String,
    /// The run of the new ladder on fresh seeds, with its verdict, which is a failure if its games
    /// show that a rating in `elo` was missed. With `like`, it is the lock against the old levels.
    /// There is none if the goal cannot be met, or the search
    /// stopped before it had placed the rungs.
    pub confirmation: Option<Run>,
    /// Where the search, `calibration.json` and the reports are.
    pub folder: PathBuf,
}

/// One rung of a calibrated ladder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibratedRung {
    /// The rung's setting, such as `1,200 nodes`.
    pub setting: String,
    /// The rung's estimated rating.
    pub elo: f64,
    /// Half the width of that rating's 95% interval.
    pub error: f64,
}

impl Runner {
    /// Finds the settings that make an even ladder between the lowest and the highest rung of the
    /// file `ladder`, writes that ladder to `write`, and confirms it on fresh seeds.
    pub fn calibrate(
        &self,
        ladder: impl AsRef<Path>,
        write: impl AsRef<Path>,
        options: &CalibrateOptions,
        catalog: &Catalog,
        on_event: impl Fn(RunEvent) + Sync,
    ) -> Result<Calibrated> {
        let unchanged =
            Baselines { old: None, changes: &Section::default(), in_changes: &|error| error };
        let request =
            CalibrationRequest::new(ladder.as_ref(), write.as_ref(), options, &unchanged, catalog)?;
        self.prepare_for(&request.source.spec);

        let publish = |event: CalibrationEvent| {
            if let CalibrationEvent::InRound(event) | CalibrationEvent::InConfirmation(event) =
                event
            {
                event.publish(&on_event);
            }
        };
        let FinishedCalibration { calibration, confirmation, folder } =
            request.run(self, &publish)?;

        let rungs = calibration.rungs.into_iter().map(|rung| CalibratedRung {
            setting: rung.label,
            elo: rung.elo,
            error: rung.error,
        });
        Ok(Calibrated {
            rungs: rungs.collect(),
            explanation: calibration.explanation,
            confirmation,
            folder,
        })
    }
}
