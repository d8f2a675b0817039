//! The `[adjudication.tb]` table, and the Syzygy files that it names.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Section, keys};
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
    /// Whether a won position ends the game.
    pub wins: bool,
    /// Whether a drawn position ends the game.
    pub draws: bool,
}

/// The values of the key `adjudicate`.
#[derive(Clone, Copy, PartialEq)]
enum Outcomes {
    Both,
    WinLoss,
    Draw,
}

/// The tables that were found in some folders.
struct Inventory {
    /// The digest of the tables' names.
    digest: String,
    /// The most pieces that one of the tables has.
    most_pieces: u32,
}

impl Tablebases {
    /// Reads the table `tb`, whose paths are relative to `folder`, and checks the files that it names.
    pub(super) fn read(section: &Section, folder: &Path) -> Result<Self> {
        section.allow(keys::TABLEBASES)?;
        let folders = read_folders(section)?;
        let piece_limit = section.count("pieces", 3..=7)?.unwrap_or(7) as u32;
        let choices =
            [("both", Outcomes::Both), ("win_loss", Outcomes::WinLoss), ("draw", Outcomes::Draw)];
        let outcomes = section.choice("adjudicate", "both", &choices)?;
        let ignore50 = section.flag("ignore50")?.unwrap_or(false);
        let found = Inventory::take(folder, &folders, piece_limit)
            .map_err(|error| section.error_at("path", error))?;
        Ok(Self {
            folders,
            tables: found.digest,
            pieces: found.most_pieces,
            ignore50,
            wins: outcomes != Outcomes::Draw,
            draws: outcomes != Outcomes::WinLoss,
        })
    }

    /// Refuses tables other than those that the spec was read with.
    pub fn check(&self, folder: &Path) -> Result<()> {
        let found = Inventory::take(folder, &self.folders, self.pieces)?;
        if found.digest != self.tables {
            return Err(Error::input("the Syzygy tables are not those that the run began with")
                .help("every machine needs the same tables, at the same paths"));
        }
        Ok(())
    }
}

/// Reads `path`, which is one string or a list of them. Each may name several folders, as `PATH` does.
fn read_folders(section: &Section) -> Result<Vec<PathBuf>> {
    let paths = match section.texts("path") {
        Ok(paths) => paths,
        Err(_) => section.text("path")?.into_iter().collect(),
    };
    let folders = paths.iter().flat_map(std::env::split_paths);
    Ok(folders.filter(|folder| !folder.as_os_str().is_empty()).collect())
}

impl Inventory {
    /// Checks every table in `folders`, which are relative to `base`, and lists those of up to
    /// `piece_limit` pieces.
    fn take(base: &Path, folders: &[PathBuf], piece_limit: u32) -> Result<Self> {
        let mut names = BTreeSet::new();
        for folder in folders {
            let folder = base.join(folder);
            let unreadable = |cause| Error::unreadable(&folder, &cause);
            for entry in folder.read_dir().map_err(unreadable)? {
                let path = entry.map_err(unreadable)?.path();
                let Some(name) = table_name(&path) else { continue };
                check_table(&path)?;
                if piece_count(name) <= piece_limit {
                    names.insert(name.to_owned());
                }
            }
        }

        let Some(most_pieces) = names.iter().map(|name| piece_count(name)).max() else {
            return Err(Error::input("no Syzygy table was found")
                .help("name the folders that hold the `.rtbw` files"));
        };
        let names: Vec<String> = names.into_iter().collect();
        Ok(Self { digest: digest(names.join(" ")), most_pieces })
    }
}

/// The name of the table at `path`, such as `KQvK`, if that is a table of wins, draws and losses.
fn table_name(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?.strip_suffix(".rtbw")?;
    name.starts_with('K').then_some(name)
}

/// How many pieces a table has. Its name is a letter for each, and a `v`.
fn piece_count(table_name: &str) -> u32 {
    table_name.len() as u32 - 1
}

/// Refuses a file that is cut short or is no table. A whole table is 16 bytes longer than a multiple
/// of 64, and begins with [`MAGIC`].
fn check_table(path: &Path) -> Result<()> {
    let mut start = [0; 4];
    let mut file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let is_whole =
        file.metadata().is_ok_and(|metadata| metadata.len() % 64 == 16 && metadata.len() > 16);
    if !is_whole || file.read_exact(&mut start).is_err() || start != MAGIC {
        return Err(Error::input(format!("{} is not a whole Syzygy table", path.display()))
            .help("download it again, or remove it"));
    }
    Ok(())
}
