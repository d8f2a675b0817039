//! The run folder: its manifest, its journal and the lock on both.

mod folder;
mod gates;
mod half_pairs;
mod held;
pub mod journal;
mod manifest;
mod neighbours;
mod shard;
mod transcript;

use std::path::Path;

pub use folder::{
    BOARDS_JSON, CALIBRATION_JSON, CURVE_CSV, EARLIER, Folder, GAMES_CSV, PAIRINGS_CSV, PLAY_JSON,
    REPORT_HTML, REVIEW_JSON, SLURM_WORK, SUMMARY_JSON, default_path, has_transcripts,
    read_transcripts, replace,
};
pub use gates::read_gates;
pub use half_pairs::HalfPairs;
pub use manifest::{Manifest, this_build};
pub use neighbours::{earlier_bars, folders_in};
pub use shard::{SHARDS, Shard, Share};
pub use transcript::{TranscriptEnd, TranscriptPart};

use crate::error::{Error, Result};
use crate::text::file;

/// The format of the run folder's files.
pub const FORMAT: u64 = 2;

/// The size limit of a stored JSON file. It is far above the size of a manifest with the maximum
/// number of rungs, each with its own input file.
const JSON_MIB: u64 = 512;

/// The `format` field, which every version of every stored file has. It is checked before the rest
/// is parsed.
#[derive(serde::Deserialize)]
struct Format {
    format: u64,
}

impl Format {
    fn check(&self, what: &str) -> Result<()> {
        if self.format > FORMAT {
            return Err(Error::newer_format(what, self.format, FORMAT));
        }
        Ok(())
    }
}

/// Reads a stored JSON file, and rejects one of a newer format. `what` names the file in errors.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path, what: &str, help: &str) -> Result<T> {
    let text = &file::read_stored(path, JSON_MIB)?;
    let damaged =
        |cause| Error::json(&cause, text).context(format!("the {what} is damaged")).help(help);
    let in_file = |error: Error| error.within(path.display(), text);

    let format: Format = serde_json::from_str(text).map_err(damaged).map_err(in_file)?;
    format.check("run folder").map_err(in_file)?;
    serde_json::from_str(text).map_err(damaged).map_err(in_file)
}
