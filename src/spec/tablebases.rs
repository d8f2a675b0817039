//! The `[adjudication.tb]` table, and the Syzygy files that it names.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Section;
use crate::error::{Error, Result};
use crate::text::digest;

/// The first bytes of a table of wins, draws and losses.
const MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];

/// Ends a game of chess once a Syzygy table has its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tablebases {
    /// The folders, relative to the ladder file. The run's hash leaves them out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<PathBuf>,
    /// The digest of the tables' names. Every copy of a table has the same results.
    pub tables: String,
    /// The most pieces, kings included, of a position that is looked up.
    pub pieces: u32,
    /// Whether a win counts even if the fifty-move rule would draw it.
    pub ignore50: bool,
    pub wins: bool,
    pub draws: bool,
}

impl Tablebases {
    pub(super) fn read(section: &Section, folder: &Path) -> Result<Self> {
        section.allow(&["path", "pieces", "ignore50", "adjudicate"])?;
        let paths = section.texts("path").or_else(|_| section.text("path").map(Vec::from_iter))?;
        let folders = paths.iter().flat_map(std::env::split_paths);
        let folders = Vec::from_iter(folders.filter(|it| !it.as_os_str().is_empty()));
        let pieces = section.count("pieces", 3..=7)?.unwrap_or(7) as u32;
        let kinds = [("both", [true; 2]), ("win_loss", [true, false]), ("draw", [false, true])];
        let [wins, draws] = section.choice("adjudicate", "both", &kinds)?;
        let ignore50 = section.flag("ignore50")?.unwrap_or(false);
        let rule = Self { folders, tables: String::new(), pieces, ignore50, wins, draws };
        let (tables, pieces) =
            rule.list(folder).map_err(|error| section.error_at("path", error))?;
        Ok(Self { tables, pieces, ..rule })
    }

    /// Refuses tables other than those that the spec was read with.
    pub fn check(&self, folder: &Path) -> Result<()> {
        if self.list(folder)?.0 != self.tables {
            return Err(Error::input("the Syzygy tables are not those that the run began with")
                .help("every machine needs the same tables, at the same paths"));
        }
        Ok(())
    }

    /// Checks each table of up to `pieces`, and returns the digest of their names and the most pieces
    /// that one has.
    fn list(&self, base: &Path) -> Result<(String, u32)> {
        let mut names = BTreeSet::new();
        for folder in self.folders.iter().map(|folder| base.join(folder)) {
            let unreadable = |cause| Error::unreadable(&folder, &cause);
            for entry in folder.read_dir().map_err(unreadable)? {
                let path = entry.map_err(unreadable)?.path();
                let name = path.file_name().and_then(|it| it.to_str()?.strip_suffix(".rtbw"));
                // A name is a letter for each piece, and a `v`.
                if let Some(name) = name.filter(|name| name.starts_with('K')) {
                    check_table(&path)?;
                    names.extend((name.len() <= self.pieces as usize + 1).then(|| name.to_owned()));
                }
            }
        }
        let Some(longest) = names.iter().map(String::len).max() else {
            return Err(Error::input("no Syzygy table was found")
                .help("name the folders that hold the `.rtbw` files"));
        };
        Ok((digest(Vec::from_iter(names).join(" ")), longest as u32 - 1))
    }
}

/// A whole table is 16 bytes longer than a multiple of 64.
fn check_table(path: &Path) -> Result<()> {
    let mut start = [0; 4];
    let mut file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let is_whole = file.metadata().is_ok_and(|file| file.len() % 64 == 16 && file.len() > 16);
    if !is_whole || file.read_exact(&mut start).is_err() || start != MAGIC {
        return Err(Error::input(format!("{} is not a whole Syzygy table", path.display()))
            .help("download it again, or remove it"));
    }
    Ok(())
}
