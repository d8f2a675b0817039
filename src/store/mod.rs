//! The run folder: its manifest, its journal and the lock on both.

mod folder;
pub mod journal;
mod manifest;

pub use folder::{Folder, GAMES_CSV, PAIRINGS_CSV, REPORT_HTML, SUMMARY_JSON, default_path};
pub use manifest::{Manifest, this_build};

/// The format of the run folder's files.
pub const FORMAT: u64 = 1;

/// What every stored file says first, whatever its format.
#[derive(serde::Deserialize)]
struct Format {
    format: u64,
}

impl Format {
    fn check(&self, what: &str) -> crate::error::Result<()> {
        if self.format > FORMAT {
            return Err(crate::error::Error::newer_format(what, self.format, FORMAT));
        }
        Ok(())
    }
}
