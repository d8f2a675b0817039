//! Where a calibration writes: its folder, and the new ladder file.
//!
//! The folder is the confirmation's run folder, with the search's rounds in `search`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::event::{CalibrationEvent, Observer};
use super::outcome::Calibration;
use super::report;
use super::request::CalibrationRequest;
use super::search::{Goal, METHOD};
use super::source::NewLadder;
use crate::error::{Error, Result};
use crate::option::{FORCE, FRESH, OUT, WRITE};
use crate::run::{Event, RunOptions};
use crate::spec::RunSpec;
use crate::store::{self, CALIBRATION_JSON, CURVE_CSV, Folder, Manifest};
use crate::text::{digest, file};

const SEARCH: &str = "search";
const SEARCH_JSON: &str = "search.json";

/// The files that hold the search's results.
const RESULT_FILES: [&str; 2] = [CURVE_CSV, CALIBRATION_JSON];

/// `search.json`: the search's configuration, written before the first game.
#[derive(Serialize, Deserialize)]
pub struct SearchManifest {
    format: u64,
    /// The old ladder's spec. Its players are the two ends of the grid and any anchor.
    #[serde(rename = "declaration", with = "crate::spec::stored::hashed_part")]
    spec: RunSpec,
    dial: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waypoints: Vec<String>,
    goal: String,
    /// The name of the method that planned the rounds. Format 1 stored none.
    #[serde(default)]
    method: String,
    /// The digests of the ladder files that this calibration has written or adopted, and so may
    /// replace.
    written: Vec<String>,
}

impl SearchManifest {
    fn new(request: &CalibrationRequest) -> Self {
        let source = &request.source;
        Self {
            format: store::FORMAT,
            spec: source.search_spec(),
            dial: source.dial_names(),
            waypoints: source.waypoints.clone(),
            goal: request.goal_in_full(),
            method: METHOD.to_owned(),
            written: Vec::new(),
        }
    }

    /// The manifest in `folder`, if it has one.
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(SEARCH_JSON);
        if !path.exists() {
            return Ok(None);
        }
        // Without the manifest, nothing shows that the new ladder file is this calibration's.
        let help = format!(
            "restore the file, or run with {FRESH} to set the calibration aside, and with {FORCE} \
             to replace the ladder file that it wrote"
        );
        store::read_json(&path, "search manifest", &help).map(Some)
    }

    /// A hash of what was asked, which names the default folder.
    fn id(&self) -> String {
        let mut parts = vec![self.spec.id(), self.dial.clone(), self.goal.clone()];
        parts.extend_from_slice(&self.waypoints);
        digest(parts.join("\n"))
    }

    /// Refuses to go on with the search that is `stored` in `folder`, unless it is this one.
    fn check_continues(&self, stored: &Self, folder: &Path) -> Result<()> {
        let folder = folder.display();
        if stored.id() != self.id() {
            let differences = self.differences(stored).join("\n");
            let message =
                format!("{folder} holds a calibration with different settings:\n{differences}");
            return Err(Error::input(message).help(other_folder_help()));
        }
        if stored.method != self.method {
            let message = format!(
                "{folder} holds a calibration that cannot be continued, because its rounds were \
                 planned by another method than today's"
            );
            let help = format!(
                "run with {FRESH} to search again; that sets the stored calibration aside, and \
                 deletes nothing"
            );
            return Err(Error::input(message).help(help));
        }
        Ok(())
    }

    /// A line for each thing in which the `stored` search differs from this one.
    fn differences(&self, stored: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        let mut compare = |what: &str, was: &str, now: &str| {
            if was != now {
                differences.push(format!("{what} was {was}, now {now}"));
            }
        };
        compare("the dial", &stored.dial, &self.dial);
        compare("the way between the ends", &stored.way_in_words(), &self.way_in_words());
        compare("the goal", &stored.goal, &self.goal);
        differences.extend(self.spec.differences(&stored.spec));
        differences
    }

    fn way_in_words(&self) -> String {
        if self.waypoints.is_empty() {
            "direct".to_owned()
        } else {
            format!("through {}", self.waypoints.join("; "))
        }
    }

    /// Allows the `ladder` file to be overwritten if it is the unedited output of a calibration in
    /// a sibling of `folder`, with the same game and top rung. Those two are compared because
    /// unrelated ladders with the same name share a parent folder.
    fn adopt(&mut self, ladder: &Path, folder: &Path) {
        let Ok(digest) = file::digest(ladder) else { return };
        if self.written.contains(&digest) {
            return;
        }
        let Some(Ok(siblings)) = folder.parent().map(Path::read_dir) else { return };
        for sibling in siblings.flatten() {
            if let Ok(Some(other)) = Self::read(&sibling.path())
                && other.written.contains(&digest)
                && self.has_same_game_and_top_rung(&other)
            {
                self.written.push(digest);
                return;
            }
        }
    }

    fn has_same_game_and_top_rung(&self, other: &Self) -> bool {
        let ours = &self.spec;
        let theirs = &other.spec;
        ours.game == theirs.game
            && ours.rules == theirs.rules
            && ours.played_by.program() == theirs.played_by.program()
            && ours.players.get(1) == theirs.players.get(1)
    }

    /// Whether `path` is an unedited file of this calibration's.
    pub fn has_written(&self, path: &Path) -> bool {
        file::digest(path).is_ok_and(|digest| self.written.contains(&digest))
    }

    /// Writes the new ladder file, and records it in this manifest, which is stored in `folder`.
    pub fn write_ladder(
        &mut self,
        folder: &Folder,
        request: &CalibrationRequest,
        text: &str,
    ) -> Result<()> {
        // Store the digest first, so that the file is recognised as this calibration's even if the
        // process is killed right after writing it.
        let digest = digest(text);
        if !self.written.contains(&digest) {
            self.written.push(digest);
            folder.write_json(SEARCH_JSON, self)?;
        }
        self.check_may_write(request)?;
        let path = &request.write;
        fill_and_rename(temp_file_beside(path)?, text, path)
            .map_err(|cause| Error::unwritable(path, &cause))
    }

    /// Refuses to overwrite a file that the user wrote or edited, unless forced.
    fn check_may_write(&self, request: &CalibrationRequest) -> Result<()> {
        let path = &request.write;
        if path.is_dir() {
            return Err(Error::input(format!("{} is a folder", path.display()))
                .help(format!("give {WRITE} the name of a file")));
        }
        let exists = fs::symlink_metadata(path).is_ok();
        if exists && !request.force && !self.has_written(path) {
            return Err(Error::input(format!("{} exists already", path.display()))
                .help(format!("give {WRITE} another name, or add {FORCE} to replace the file")));
        }
        Ok(())
    }
}

/// A calibration's folder, locked for the search.
pub struct CalibrationFolder {
    folder: Folder,
    manifest: SearchManifest,
}

impl CalibrationFolder {
    /// Locks the folder, and makes sure before any game that the new file can be written.
    pub fn open(
        request: &CalibrationRequest,
        options: &RunOptions,
        observe: Observer,
    ) -> Result<Self> {
        let mut manifest = SearchManifest::new(request);
        let path = match &options.out {
            Some(out) => out.clone(),
            None => store::default_path(&request.source.spec).with_file_name(&manifest.id()[..12]),
        };
        let stored = match SearchManifest::read(&path) {
            Err(_) if options.fresh => None,
            stored => stored?,
        };

        if let Some(stored) = &stored {
            manifest.written.clone_from(&stored.written);
        }
        if options.out.is_none() {
            manifest.adopt(&request.write, &path);
        }
        manifest.check_may_write(request)?;
        rehearse_writing(request)?;

        let folder = Folder::lock(&path)?;
        if options.fresh {
            set_aside(&folder, &[CURVE_CSV, CALIBRATION_JSON, SEARCH, SEARCH_JSON], observe)?;
        } else if let Some(stored) = &stored {
            manifest.check_continues(stored, &path)?;
        } else if folder.stored_run()?.is_some()
            || RESULT_FILES.iter().any(|name| path.join(name).exists())
        {
            let message =
                format!("{} holds results that are not this calibration's", path.display());
            return Err(Error::input(message).help(other_folder_help()));
        }
        folder.write_json(SEARCH_JSON, &manifest)?;
        Ok(Self { folder, manifest })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The parent of the rounds' folders.
    pub fn search_path(&self) -> PathBuf {
        self.path().join(SEARCH)
    }

    pub fn write_ladder(&mut self, request: &CalibrationRequest, text: &str) -> Result<()> {
        self.manifest.write_ladder(&self.folder, request, text)
    }

    /// Writes the search's results, and releases the folder for the confirmation run. A stored
    /// confirmation of different rungs is set aside, so that its verdict is not mistaken for
    /// theirs.
    pub fn close(self, calibration: &Calibration, observe: Observer) -> Result<SearchManifest> {
        let folder = &self.folder;
        if !Manifest::exists(folder.path()) {
            folder.remove_outputs()?;
        } else if Some(Manifest::read(folder.path())?.id) != calibration.confirmation_id {
            set_aside(folder, &RESULT_FILES, observe)?;
        }

        folder.replace(CURVE_CSV, |out| report::csv::write_curve(out, calibration))?;
        folder.write_json(CALIBRATION_JSON, calibration)?;
        if calibration.confirmation_id.is_none() {
            report::html::unconfirmed_page(calibration).write(folder)?;
        }
        Ok(self.manifest)
    }
}

fn other_folder_help() -> String {
    format!("choose another folder with {OUT}, or run with {FRESH} to set that one aside")
}

/// Sets aside the run in `folder`, together with these other `files`.
fn set_aside(folder: &Folder, files: &[&str], observe: Observer) -> Result<()> {
    if let Some(aside) = folder.set_aside_with(files)? {
        observe(CalibrationEvent::InConfirmation(Event::SetAside(&aside)));
    }
    Ok(())
}

/// Makes a ladder of the grid's two ends, or of a retuning's first guesses, and a file
/// to hold it, and discards both.
fn rehearse_writing(request: &CalibrationRequest) -> Result<()> {
    temp_file_beside(&request.write)?;
    let rungs = match &request.goal {
        Goal::Like(goal) => goal.guesses.clone(),
        _ => vec![0, request.source.settings.len() - 1],
    };
    let ladder = NewLadder { rungs: &rungs, anchors: &[], names: None, remark: "", proof: None };
    request.source.rewrite(&ladder, &request.write)?;
    Ok(())
}

/// Creates a temporary file that can be renamed to `path`, and the parent folder if it is missing.
fn temp_file_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    let unusable = |cause: io::Error| Error::unusable(path, &cause);
    fs::create_dir_all(&folder).map_err(unusable)?;
    // `tempfile` defaults to owner-only permissions, and a ladder file should have the usual ones.
    tempfile::Builder::new().make_in(&folder, |name| fs::File::create_new(name)).map_err(unusable)
}

/// Writes `text` to the disk, and only then gives the file the name `path`.
fn fill_and_rename(mut temp_file: NamedTempFile, text: &str, path: &Path) -> io::Result<()> {
    temp_file.write_all(text.as_bytes())?;
    temp_file.as_file().sync_data()?;
    temp_file.persist(path)?;
    Ok(())
}
