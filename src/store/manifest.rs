//! `manifest.json`: what a run declared before its first game.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{FORMAT, Format};
use crate::error::{Error, Result};
use crate::plan::{Contest, Plan};
use crate::stats::standard::Standard;
use crate::text::file;

pub const NAME: &str = "manifest.json";

/// Far above what the most rungs, each with a file of its own, can fill.
const MANIFEST_MIB: u64 = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    /// The release that wrote it.
    pub rungs: String,
    /// The declaration's digest.
    pub id: String,
    /// The executable that has played or confirmed every stored game.
    pub build: Option<String>,
    /// The bars or SPRTs that had judged some of these very games before this one was declared.
    pub earlier_bars: Vec<Standard>,
    /// The way from the run folder to the ladder file's, which programs are found from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ladder_folder: Option<String>,
    #[serde(flatten)]
    pub plan: Plan,
}

impl Manifest {
    /// The manifest of a run of `contest` in `folder`.
    pub fn new(contest: &Contest, folder: &Path, earlier_bars: Vec<Standard>) -> Self {
        let plan = &contest.plan;
        let has_program =
            (0..plan.declaration.pairings.len()).any(|at| plan.declaration.has_program(at));
        let way_to_ladder = || {
            let [from, to] = [folder, &contest.folder].map(|path| path.canonicalize().ok());
            Some(pathdiff::diff_paths(to?, from?)?.to_string_lossy().into_owned())
        };
        Self {
            format: FORMAT,
            rungs: env!("CARGO_PKG_VERSION").to_owned(),
            id: plan.declaration.id(),
            build: this_build(),
            earlier_bars,
            ladder_folder: has_program.then(way_to_ladder).flatten(),
            plan: plan.clone(),
        }
    }

    pub fn exists(folder: &Path) -> bool {
        fs::symlink_metadata(folder.join(NAME)).is_ok()
    }

    /// Refuses a folder that holds no run.
    pub fn require(folder: &Path) -> Result<()> {
        if Self::exists(folder) {
            return Ok(());
        }
        Err(Error::input(format!("{} is not a run folder: it has no {NAME}", folder.display()))
            .help("give the folder that `rungs run` named, such as results/NAME/HASH"))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        Self::require(folder)?;
        let path = folder.join(NAME);
        let text = file::read(&path, MANIFEST_MIB)?;
        Self::parse(&text).map_err(|error| error.within(path.display(), &text))
    }

    fn parse(text: &str) -> Result<Self> {
        let help = "restore the file, or run with --fresh to set the run aside and play again";
        let damaged =
            |cause| Error::json(&cause, text).context("the manifest is damaged").help(help);
        serde_json::from_str::<Format>(text).map_err(damaged)?.check("run folder")?;
        let manifest: Self = serde_json::from_str(text).map_err(damaged)?;
        let declared = &manifest.plan.declaration;
        let in_range = declared.pairings.iter().all(|p| p.a.max(p.b) < declared.players.len());
        if declared.id() != manifest.id || !in_range || manifest.plan.max_games < 2 {
            return Err(Error::input("the declaration was edited after the run began").help(help));
        }
        Ok(manifest)
    }
}

/// The digest of the running executable, which holds the code of the bots.
pub fn this_build() -> Option<String> {
    static BUILD: OnceLock<Option<String>> = OnceLock::new();
    // On Linux the first is the running code, even if a newer build has taken its path.
    let digest = || {
        file::digest("/proc/self/exe".as_ref()).or_else(|_| file::digest(&std::env::current_exe()?))
    };
    BUILD.get_or_init(|| digest().ok()).clone()
}
