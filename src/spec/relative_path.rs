//! The relative path from one folder to another.

use std::path::{self, Path, PathBuf};

use crate::error::{Error, Result};

/// It is absolute only if the two folders are on different drives.
#[derive(Default)]
pub struct RelativePath(PathBuf);

impl RelativePath {
    /// Both folders must exist, since symbolic links decide where `..` leads.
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

    /// Rewrites a path that is relative to `to` so that it is relative to `from`. The result has
    /// forward slashes, which every system reads.
    pub fn join(&self, path: impl AsRef<Path>) -> String {
        let whole: PathBuf = self.0.join(path).components().collect();
        whole.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
    }
}
