//! Searches for the settings of the requested ladder, writes it, and confirms it on fresh seeds.
//!
//! Start with `stages`, which has those three stages in order. The search is a loop over one runner,
//! which keeps its engines between rounds. Each round is an ordinary match with a journal of its own,
//! and depends only on the games before it. A search therefore resumes like any other run, with
//! byte-identical results.

mod anchors;
mod budget;
mod event;
mod explain;
mod folder;
mod library;
mod notes;
mod options;
pub(crate) mod outcome;
mod people;
mod proof;
mod ratings;
mod report;
mod request;
mod results;
mod retuning;
mod rounds;
mod search;
mod source;
mod stages;
mod sweeps;
mod targets;
mod turning_point;

pub(crate) use event::CalibrationEvent;
pub(crate) use explain::finding;
pub use library::{Calibrated, CalibratedRung};
pub(crate) use notes::THIN_MARGIN;
pub use options::CalibrateOptions;
pub(crate) use options::{MAX_RUNGS, TOLERANCES, retuning_tolerance};
pub(crate) use report::html::write_page;
pub(crate) use report::stored::rated;
pub(crate) use request::CalibrationRequest;
pub(crate) use search::TOLERANCE;
pub(crate) use stages::FinishedCalibration;
