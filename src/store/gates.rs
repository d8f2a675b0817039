//! `gates.json`: the results of a run's gates, which cannot be computed again from its journal.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FORMAT, Folder, read_json};
use crate::analysis::{Gate, Gates};
use crate::error::{Error, Result};

pub const NAME: &str = "gates.json";

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    #[serde(flatten)]
    gates: Gates,
}

/// The gates of the run in `folder`. Most runs have none.
pub fn read_gates(folder: &Path) -> Result<Gates> {
    let path = folder.join(NAME);
    if !path.exists() {
        return Ok(Gates::default());
    }
    let help = "remove the file, and run the command that made this folder again";
    let stored: Stored = read_json(&path, "list of gates", help)?;
    let is_intact = stored.gates.results.iter().all(Gate::is_intact);
    if !is_intact {
        let error = Error::input("a row of a gate does not match its columns");
        return Err(error.context(path.display()).help(help));
    }
    Ok(stored.gates)
}

impl Folder {
    /// Replaces the stored gates. The outputs go first, so that they never show another verdict.
    pub fn write_gates(&self, gates: &Gates) -> Result<()> {
        let has_gates = self.path().join(NAME).exists();
        if gates.is_empty() && !has_gates {
            return Ok(());
        }
        self.remove_outputs()?;
        if gates.is_empty() {
            return self.remove(NAME);
        }
        self.write_json(NAME, &Stored { format: FORMAT, gates: gates.clone() })
    }
}
