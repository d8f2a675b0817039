//! Where a calibration writes: its folder, and the new ladder file.
//!
//! The folder is the confirmation's run folder, with the search's rounds in `search`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::search::Method;
use super::{CalibrationEvent, CalibrationRequest, Observer, explain, report};
use crate::calibrate::outcome::Calibration;
use crate::calibrate::source::NewLadder;
use crate::error::{Error, Result};
use crate::option::{FORCE, FRESH, OUT, WRITE};
use crate::run::{Event, RunOptions};
use crate::spec::RunSpec;
use crate::store::{self, CALIBRATION_JSON, Folder, Manifest};
use crate::text::{digest, file};

const SEARCH: &str = "search";
const SEARCH_JSON: &str = "search.json";
const CURVE_CSV: &str = "curve.csv";

/// `search.json`: the search's configuration, written before the first game.
#[derive(Serialize, Deserialize)]
pub struct SearchManifest {
    format: u64,
    /// Its players are the two ends and any anchor.
    #[serde(rename = "declaration", with = "crate::spec::stored::hashed_part")]
    spec: RunSpec,
    dial: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waypoints: Vec<String>,
    goal: String,
    #[serde(default)]
    method: Method,
    /// The digests of the ladder files that this calibration has written or adopted, and so may
    /// replace.
    written: Vec<String>,
}

pub struct CalibrationFolder {
    folder: Folder,
    manifest: SearchManifest,
}

impl SearchManifest {
    fn id(&self) -> String {
        let parts = [self.spec.id(), self.dial.clone(), self.goal.clone()];
        digest([&parts[..], &self.waypoints].concat().join("\n"))
    }

    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(SEARCH_JSON);
        let help = &format!("restore the file, or run with {FRESH} to set the calibration aside");
        path.exists().then(|| store::read_json(&path, "search manifest", help)).transpose()
    }

    fn differences(&self, stored: &Self) -> Vec<String> {
        let [was, now] = [stored, self].map(|it| match &it.waypoints[..] {
            [] => "direct".to_owned(),
            waypoints => format!("through {}", waypoints.join("; ")),
        });
        let own = [
            ("the dial", &stored.dial, &self.dial),
            ("the way between the ends", &was, &now),
            ("the goal", &stored.goal, &self.goal),
        ];
        let own = own
            .into_iter()
            .filter(|(_, was, now)| was != now)
            .map(|(what, was, now)| format!("{what} was {was}, now {now}"));
        own.chain(self.spec.differences(&stored.spec)).collect()
    }

    /// Allows the `ladder` file to be overwritten if it is the unedited output of a calibration in
    /// a sibling of `folder`, with the same game and top rung. Those two are compared because
    /// unrelated ladders with the same name share a parent folder.
    fn adopt(&mut self, ladder: &Path, folder: &Path) {
        let Ok(digest) = file::digest(ladder) else { return };
        let siblings = folder.parent().and_then(|parent| parent.read_dir().ok());
        let mut manifests = (siblings.into_iter().flatten().flatten())
            .filter_map(|entry| Self::read(&entry.path()).ok().flatten());
        let is_author = |other: Self| {
            other.written.contains(&digest) && self.has_same_game_and_top_rung(&other)
        };
        if !self.written.contains(&digest) && manifests.any(is_author) {
            self.written.push(digest);
        }
    }

    fn has_same_game_and_top_rung(&self, other: &Self) -> bool {
        let [one, two] = [&self.spec, &other.spec];
        (&one.game, &one.rules, &one.driver, &one.outside_referee, one.players.get(1))
            == (&two.game, &two.rules, &two.driver, &two.outside_referee, two.players.get(1))
    }

    /// Whether `path` is an unedited file of this calibration's.
    pub fn has_written(&self, path: &Path) -> bool {
        file::digest(path).is_ok_and(|digest| self.written.contains(&digest))
    }

    pub fn write_ladder(
        &mut self,
        folder: &Folder,
        request: &CalibrationRequest,
        text: &str,
    ) -> Result<()> {
        // Store the digest first, so that the file is recognised as this calibration's even if the
        // process is killed right after writing it.
        if !self.written.contains(&digest(text)) {
            self.written.push(digest(text));
            folder.write_json(SEARCH_JSON, self)?;
        }
        self.check_may_write(request)?;
        let mut temp_file = temp_file_beside(&request.write)?;
        let written =
            temp_file.write_all(text.as_bytes()).and_then(|()| temp_file.as_file().sync_data());
        let written = written.and_then(|()| {
            temp_file.persist(&request.write).map(drop).map_err(|failure| failure.error)
        });
        written.map_err(|cause| Error::unwritable(&request.write, &cause))
    }

    /// Refuses to overwrite a file that the user wrote or edited, unless forced.
    fn check_may_write(&self, request: &CalibrationRequest) -> Result<()> {
        let is_own = || self.has_written(&request.write);
        if request.write.is_dir() {
            Err(Error::input(format!("{} is a folder", request.write.display()))
                .help(format!("give {WRITE} the name of a file")))
        } else if request.force || fs::symlink_metadata(&request.write).is_err() || is_own() {
            Ok(())
        } else {
            Err(Error::input(format!("{} exists already", request.write.display()))
                .help(format!("give {WRITE} another name, or add {FORCE} to replace the file")))
        }
    }
}

impl CalibrationFolder {
    /// Locks the folder, and makes sure before any game that the new file can be written.
    pub fn open(
        request: &CalibrationRequest,
        options: &RunOptions,
        observe: Observer,
    ) -> Result<Self> {
        let source = &request.source;
        let mut manifest = SearchManifest {
            format: store::FORMAT,
            spec: source.search_spec(),
            dial: source.dial_names(),
            waypoints: source.waypoints.clone(),
            goal: explain::goal(request),
            method: Method::CURRENT,
            written: Vec::new(),
        };
        let default_path =
            || store::default_path(&source.spec).with_file_name(&manifest.id()[..12]);
        let path = options.out.clone().unwrap_or_else(default_path);
        let stored = SearchManifest::read(&path)
            .or_else(|error| if options.fresh { Ok(None) } else { Err(error) })?;
        manifest.written = stored.iter().flat_map(|stored| stored.written.clone()).collect();
        if options.out.is_none() {
            manifest.adopt(&request.write, &path);
        }
        manifest.check_may_write(request)?;
        temp_file_beside(&request.write)?;
        let ends = NewLadder {
            rungs: &[0, source.settings.len() - 1],
            anchor: None,
            remark: "",
            proof: None,
        };
        source.rewrite(&ends, &request.write)?;

        let folder = Folder::lock(&path)?;
        let help =
            &format!("choose another folder with {OUT}, or run with {FRESH} to set that one aside");
        if options.fresh {
            if let Some(aside) =
                folder.set_aside_with(&[CURVE_CSV, CALIBRATION_JSON, SEARCH, SEARCH_JSON])?
            {
                observe(CalibrationEvent::InConfirmation(Event::SetAside(&aside)));
            }
        } else if let Some(stored) = stored {
            if stored.id() != manifest.id() {
                let differences = manifest.differences(&stored).join("\n");
                let message = format!(
                    "{} holds a calibration with different settings:\n{differences}",
                    path.display()
                );
                return Err(Error::input(message).help(help));
            }
            manifest.method = stored.method;
        } else if folder.stored_run()?.is_some()
            || [CURVE_CSV, CALIBRATION_JSON].iter().any(|name| path.join(name).exists())
        {
            return Err(Error::input(format!(
                "{} holds results that are not this calibration's",
                path.display()
            ))
            .help(help));
        }
        folder.write_json(SEARCH_JSON, &manifest)?;
        Ok(Self { folder, manifest })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn method(&self) -> Method {
        self.manifest.method
    }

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
        } else if Some(Manifest::read(folder.path())?.id) != calibration.confirmation_id
            && let Some(aside) = folder.set_aside_with(&[CURVE_CSV, CALIBRATION_JSON])?
        {
            observe(CalibrationEvent::InConfirmation(Event::SetAside(&aside)));
        }
        folder.replace(CURVE_CSV, |out| report::curve::write_csv(out, calibration))?;
        folder.write_json(CALIBRATION_JSON, calibration)?;
        if calibration.confirmation_id.is_none() {
            report::html::write_unconfirmed(folder, calibration)?;
        }
        Ok(self.manifest)
    }
}

/// Creates a temporary file that can be renamed to `path`, and the parent folder if it is missing.
fn temp_file_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    // `tempfile` defaults to owner-only permissions, and a ladder file should have the usual ones.
    let temp_file = || tempfile::Builder::new().make_in(&folder, |path| fs::File::create_new(path));
    fs::create_dir_all(&folder)
        .and_then(|()| temp_file())
        .map_err(|cause| Error::unusable(path, &cause))
}
