//! The lines that report a tournament's results, with a type for each tool's format.

mod cutechess;
mod fastchess;
mod figures;
mod format;
mod ranking;

use self::cutechess::CutechessOutput;
use self::fastchess::FastchessOutput;
pub use self::format::{Faults, Output};
use super::settings::Settings;
use super::tool::Tool;
use crate::protocol::EngineInfo;

/// The output in the format that `settings` ask for.
pub fn select<'a>(settings: &'a Settings, engines: &'a [EngineInfo]) -> Box<dyn Output + 'a> {
    match settings.report.format {
        Tool::Fastchess => Box::new(FastchessOutput { settings, engines }),
        Tool::Cutechess => Box::new(CutechessOutput { settings }),
    }
}
