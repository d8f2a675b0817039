//! An older ladder file, whose rungs are the baselines of a newer one's.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::keys::DEFAULT_WEIGHT;
use super::{Ladder, PathRewriter, ProgramSpec, RunSpec, Section, section};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::BASELINE;

pub struct OldLadder {
    pub path: PathBuf,
    pub ladder: Ladder,
    top: Section,
}

impl OldLadder {
    /// Reads the file at `path`. If that is a pipe, its paths start at the folder of the `new` file.
    pub fn load(path: &Path, new: &Path, catalog: &Catalog) -> Result<Self> {
        let text = section::load(path)?;
        let place = if path.is_file() {
            path.to_owned()
        } else {
            new.with_file_name(path.file_name().unwrap_or_default())
        };
        let ladder = Ladder::parse(&text, place, catalog)?;
        let top = Section::from_toml(&text)?.without_spans();
        Ok(Self { path: path.to_owned(), ladder, top })
    }

    /// The rungs in `top`, which came from the file at `path`. Its paths start at the folder of the
    /// `new` file.
    pub fn of_rungs(top: &Section, path: &Path, new: &Path, catalog: &Catalog) -> Result<Self> {
        let spec = super::ladder::read_rungs(top, new, catalog)?.spec;
        let ladder = Ladder { weights: vec![DEFAULT_WEIGHT; spec.players.len()], spec };
        Ok(Self { path: path.to_owned(), ladder, top: top.without_spans() })
    }

    /// All the keys of each rung, with their paths as a file in `folder` would write them. `new` is
    /// the spec of that file.
    pub(super) fn rung_keys(&self, folder: &Path, new: &RunSpec) -> Result<Vec<Section>> {
        let old = &self.ladder.spec;
        // A driver's rung has paths only in its options, which start at the driver's working folder.
        let driver_dir = |spec: &RunSpec| spec.driver().map(|driver| driver.dir.clone());
        let origin = old.sources.folder.join(driver_dir(old).unwrap_or_default());
        let working = folder.join(driver_dir(new).unwrap_or_default());
        let rewriter = PathRewriter { folder, working: &working };

        let defaults = self.top.table("player")?;
        let mut all_keys = Vec::new();
        for (table, rung) in self.top.tables("rung")?.iter().zip(&old.players) {
            let mut keys = table.over(&defaults);
            if let Some(engine) = rung.engine() {
                // In its own working folder, the engine finds the files that its arguments name.
                keys.insert(&["dir"], json!(engine.program.dir));
                let inputs = [self.top.texts("inputs")?, keys.texts("inputs")?].concat();
                keys.insert(&["inputs"], json!(inputs));
            } else {
                keys.remove("cmd");
            }
            all_keys.push(rewriter.rewrite_from(&origin, &keys)?);
        }
        Ok(all_keys)
    }

    /// Whether any rung has this `key`.
    pub fn has_rung_key(&self, key: &str) -> bool {
        self.top.has_rung_key(key)
    }

    /// Refuses a `new` ladder of another game, or of other rules.
    pub(super) fn check_same_game(&self, new: &RunSpec) -> Result<()> {
        let old = &self.ladder.spec;
        let path = self.path.display();
        if old.game != new.game {
            let message = format!("{path} is a ladder of {}, not of {}", old.game, new.game);
            return Err(Error::input(message).help("give an older version of the same ladder"));
        }
        if old.rules != new.rules || old.seating() != new.seating() {
            return Err(Error::input(format!(
                "{path} has other rules or seats than the new ladder"
            ))
            .help("a level meets its old self in one game: give both files the same rules"));
        }
        Ok(())
    }

    /// Refuses a `new` ladder with another driver. That driver would play the old rungs too, and so
    /// compare the new bot with itself.
    pub(super) fn check_same_driver(&self, new: &RunSpec) -> Result<()> {
        let Some((old, new)) = self.ladder.spec.driver().zip(new.driver()) else { return Ok(()) };
        let is_known = |digest: &String| new.digests.values().any(|known| known.contains(digest));
        if command_line(old) == command_line(new) && old.digests.values().all(is_known) {
            return Ok(());
        }
        let message = format!(
            "{} has another driver than the new ladder, but one driver plays both sides of a game",
            self.path.display()
        );
        Err(Error::input(message).help(format!(
            "let the new driver play the old bot too, and add the option that tells it to, as in \
             {BASELINE} option.build=old"
        )))
    }
}

impl Section {
    /// Whether any rung of this ladder file has this `key`, itself or from `[player]`.
    pub fn has_rung_key(&self, key: &str) -> bool {
        self.table("player").is_ok_and(|defaults| defaults.has(key))
            || self.tables("rung").is_ok_and(|rungs| rungs.iter().any(|rung| rung.has(key)))
    }
}

/// A program's command and arguments, with the digest of each file in place of its name.
fn command_line(program: &ProgramSpec) -> Vec<&String> {
    let words = [&program.cmd].into_iter().chain(&program.args);
    words.map(|word| program.digests.get(word).unwrap_or(word)).collect()
}
