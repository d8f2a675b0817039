//! Where a calibration writes: its folder, and the new ladder file.
//!
//! The folder is the confirmation's run folder, with the search's rounds in `search`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Observer, Order, Stage, explain};
use crate::analysis::calibration::Calibration;
use crate::commands::{Event, RunOptions};
use crate::error::{Error, Result};
use crate::play::Catalog;
use crate::report;
use crate::spec::RunSpec;
use crate::spec::calibration::Draft;
use crate::store::{self, CALIBRATION_JSON, Folder, Manifest};
use crate::text::{digest, file};

const SEARCH: &str = "search";
const SEARCH_JSON: &str = "search.json";
const CURVE_CSV: &str = "curve.csv";

/// `search.json`: what was asked before the first game.
#[derive(Serialize, Deserialize)]
struct Charter {
    format: u64,
    /// Its players are the two ends and any anchor.
    #[serde(with = "crate::spec::stored::hashed_part")]
    declaration: RunSpec,
    dial: String,
    goal: String,
    /// The digests of the ladder files that this calibration has written or adopted, and so may
    /// replace.
    written: Vec<String>,
}

pub struct Site {
    folder: Folder,
    charter: Charter,
}

impl Charter {
    fn id(&self) -> String {
        digest([&*self.declaration.id(), &self.dial, &self.goal].join("\n"))
    }

    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(SEARCH_JSON);
        let help = "restore the file, or run with --fresh to set the calibration aside";
        path.exists().then(|| store::read_json(&path, "record of the search", help)).transpose()
    }

    fn differences(&self, stored: &Self) -> Vec<String> {
        let own = [("the dial", &stored.dial, &self.dial), ("the goal", &stored.goal, &self.goal)];
        let own = own
            .into_iter()
            .filter(|(_, was, now)| was != now)
            .map(|(what, was, now)| format!("{what} was {was}, now {now}"));
        own.chain(self.declaration.differences(&stored.declaration)).collect()
    }

    /// Takes the `ladder` file for its own, if it is just as a calibration of the same game and top
    /// rung, beside `folder`, wrote it. Ladders that share a name share that place too.
    fn adopt(&mut self, ladder: &Path, folder: &Path) {
        let Ok(digest) = file::digest(ladder) else { return };
        let siblings = folder.parent().and_then(|parent| parent.read_dir().ok());
        let mut charters = (siblings.into_iter().flatten().flatten())
            .filter_map(|entry| Self::read(&entry.path()).ok().flatten());
        let is_author = |other: Self| other.written.contains(&digest) && self.is_kin(&other);
        if !self.written.contains(&digest) && charters.any(is_author) {
            self.written.push(digest);
        }
    }

    fn is_kin(&self, other: &Self) -> bool {
        let [one, two] = [&self.declaration, &other.declaration];
        (&one.game, &one.rules, &one.driver, one.players.get(1))
            == (&two.game, &two.rules, &two.driver, two.players.get(1))
    }

    /// Refuses to overwrite a file of the user's.
    fn check_may_write(&self, order: &Order) -> Result<()> {
        let is_own =
            || file::digest(&order.write).is_ok_and(|digest| self.written.contains(&digest));
        if order.write.is_dir() {
            Err(Error::input(format!("{} is a folder", order.write.display()))
                .help("give --write the name of a file"))
        } else if order.force || fs::symlink_metadata(&order.write).is_err() || is_own() {
            Ok(())
        } else {
            Err(Error::input(format!("{} exists already", order.write.display()))
                .help("give --write another name, or add --force to replace the file"))
        }
    }
}

impl Site {
    /// Locks the folder, and makes sure before any game that the new file can be written.
    pub fn open(
        order: &Order,
        options: &RunOptions,
        catalog: &Catalog,
        observe: Observer,
    ) -> Result<Self> {
        let source = &order.source;
        let (declaration, dial, goal) =
            (source.declaration(), source.dial.to_string(), explain::goal(order));
        let mut charter =
            Charter { format: store::FORMAT, declaration, dial, goal, written: Vec::new() };
        let usual =
            || store::default_path(&source.contest.spec).with_file_name(&charter.id()[..12]);
        let path = options.out.clone().unwrap_or_else(usual);
        let stored = Charter::read(&path)
            .or_else(|error| if options.fresh { Ok(None) } else { Err(error) })?;
        charter.written = stored.iter().flat_map(|stored| stored.written.clone()).collect();
        if options.out.is_none() {
            charter.adopt(&order.write, &path);
        }
        charter.check_may_write(order)?;
        draft_beside(&order.write)?;
        let ends = Draft { rungs: &[0, source.settings.len() - 1], anchor: None, remark: "" };
        source.rewrite(&ends, &order.write, catalog)?;

        let folder = Folder::lock(&path)?;
        let otherwise =
            "choose another folder with --out, or run with --fresh to set that one aside";
        if options.fresh {
            if let Some(aside) =
                folder.set_aside_with(&[CURVE_CSV, CALIBRATION_JSON, SEARCH, SEARCH_JSON])?
            {
                observe(Stage::InRun(Event::SetAside(&aside)));
            }
        } else if let Some(stored) = stored {
            if stored.id() != charter.id() {
                let differences = charter.differences(&stored).join("\n");
                let message = format!(
                    "{} holds a calibration that was declared otherwise:\n{differences}",
                    path.display()
                );
                return Err(Error::input(message).help(otherwise));
            }
        } else if folder.stored_run()?.is_some()
            || [CURVE_CSV, CALIBRATION_JSON].iter().any(|name| path.join(name).exists())
        {
            return Err(Error::input(format!(
                "{} holds results that are not this calibration's",
                path.display()
            ))
            .help(otherwise));
        }
        folder.write_json(SEARCH_JSON, &charter)?;
        Ok(Self { folder, charter })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn search_path(&self) -> PathBuf {
        self.path().join(SEARCH)
    }

    pub fn write_ladder(&mut self, order: &Order, text: &str) -> Result<()> {
        // The digest is noted first, so that the file is known as ours whenever we are stopped.
        if !self.charter.written.contains(&digest(text)) {
            self.charter.written.push(digest(text));
            self.folder.write_json(SEARCH_JSON, &self.charter)?;
        }
        self.charter.check_may_write(order)?;
        let mut draft = draft_beside(&order.write)?;
        let written = draft.write_all(text.as_bytes()).and_then(|()| draft.as_file().sync_data());
        let written = written
            .and_then(|()| draft.persist(&order.write).map(drop).map_err(|failure| failure.error));
        written.map_err(|cause| Error::unwritable(&order.write, &cause))
    }

    /// Writes the search's results, and makes way for the confirmation. One of other rungs is set
    /// aside, so that its verdict is never taken for that of these.
    pub fn close(self, calibration: &Calibration, observe: Observer) -> Result<()> {
        let folder = &self.folder;
        if !Manifest::exists(folder.path()) {
            folder.remove_outputs()?;
        } else if Some(Manifest::read(folder.path())?.id) != calibration.confirmation_id
            && let Some(aside) = folder.set_aside_with(&[CURVE_CSV, CALIBRATION_JSON])?
        {
            observe(Stage::InRun(Event::SetAside(&aside)));
        }
        folder.replace(CURVE_CSV, |out| report::curve::write_csv(out, calibration))?;
        folder.write_json(CALIBRATION_JSON, calibration)?;
        if calibration.confirmation_id.is_none() {
            report::html::write_unconfirmed(folder, calibration)?;
        }
        Ok(())
    }
}

/// Writes the results again, now that the confirmation has ended.
pub fn update(path: &Path, calibration: &Calibration) -> Result<()> {
    Folder::lock(path)?.write_json(CALIBRATION_JSON, calibration)
}

/// A temporary file that can take the place of `path`, whose folder is made if need be.
fn draft_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    // A temporary file would be private, which a ladder file has no reason to be.
    let draft = || tempfile::Builder::new().make_in(&folder, |path| fs::File::create_new(path));
    fs::create_dir_all(&folder)
        .and_then(|()| draft())
        .map_err(|cause| Error::unusable(path, &cause))
}
