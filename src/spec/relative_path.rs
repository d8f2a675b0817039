//! The way from one folder to another.

use std::path::{self, Path, PathBuf};

use crate::error::{Error, Result};

/// Relative, wherever the two are on one drive.
#[derive(Default)]
pub struct RelativePath(PathBuf);

impl RelativePath {
    /// Both folders must exist, since links decide where `..` leads.
    pub fn between(from: &Path, to: &Path) -> Result<Self> {
        let real = |folder: &Path| {
            let real = Path::new(".").join(folder).canonicalize();
            real.map_err(|cause| Error::unusable(folder, &cause))
        };
        let (from, to) = (real(from)?, real(to)?);
        Ok(Self(pathdiff::diff_paths(&to, from).unwrap_or(to)))
    }

    /// Whether the two are one folder.
    pub fn is_empty(&self) -> bool {
        self.0.as_os_str().is_empty()
    }

    /// A path that starts at the way's end, as it is written at its start. It has forward slashes,
    /// which every system reads. `join("")` is the way itself.
    pub fn join(&self, path: impl AsRef<Path>) -> String {
        let whole: PathBuf = self.0.join(path).components().collect();
        whole.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
    }
}
