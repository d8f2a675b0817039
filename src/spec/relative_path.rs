//! The relative path from one folder to another.

use std::path::{self, Path, PathBuf};

use crate::error::{Error, Result};

/// The path that leads from one folder to another. It is absolute only if the two are on different
/// drives.
#[derive(Default)]
pub struct RelativePath(PathBuf);

impl RelativePath {
    /// The path from the folder `from` to the folder `to`. Both must exist, since symbolic links
    /// decide where `..` leads.
    pub fn between(from: &Path, to: &Path) -> Result<Self> {
        let real = |folder: &Path| {
            let real = dunce::canonicalize(Path::new(".").join(folder));
            real.map_err(|cause| Error::unusable(folder, &cause))
        };
        let from = real(from)?;
        let to = real(to)?;
        if from.components().next() != to.components().next() {
            return Ok(Self(to));
        }
        Ok(Self(pathdiff::diff_paths(&to, from).unwrap_or(to)))
    }

    /// Whether the path starts and ends in the same folder.
    pub fn is_empty(&self) -> bool {
        self.0.as_os_str().is_empty()
    }

    /// Rewrites a `path` that is relative to the end of this one, so that it is relative to the
    /// start. The result has forward slashes, which every system reads.
    pub fn join(&self, path: impl AsRef<Path>) -> String {
        let whole: PathBuf = self.0.join(path).components().collect();
        whole.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
    }
}
