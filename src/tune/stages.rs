//! A tuning in its folder, from the first pair to the confirmation.
//!
//! The folder is the confirmation's run folder, with the tuning's own games in a subfolder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::games::{Games, confirmation_openings, tuning_spec};
use super::journal::Journal;
use super::method::{Domain, METHOD};
use super::outcome::{self, TuningOutcome};
use super::search::TuningSearch;
use super::subject::{CONFIRMED, Subject};
use super::{page, trials};
use crate::analysis::{Summary, Warning};
use crate::error::{Error, Result};
use crate::option::{FRESH, OUT};
use crate::run::{Event, FolderOptions, Observer, Runner};
use crate::spec::{Openings, PlayerSpec, RunSpec};
use crate::store::{self, EARLIER, Folder, Manifest};
use crate::text::number::{chosen_percent, counted};
use crate::text::{digest, wrap};

/// The subfolder for the tuning's own games.
const GAMES_FOLDER: &str = "tuning";
const SETTINGS_JSON: &str = "settings.json";

const RESTARTS: &str = "The engine plays differently once it has played at other values, so it \
    gets a new process for each game. It may read an option only as it starts, or keep a table \
    from game to game.";

/// What is stored before the tuning's first pair.
#[derive(Serialize, Deserialize)]
struct TuningSettings {
    format: u64,
    /// The digest of all that decides the tuning's games.
    id: String,
    /// Whether the engine gets a new process for each game.
    restarts: bool,
}

pub struct Tuning {
    /// Its spec has the confirmation's SPRT and cap.
    pub subject: Subject,
    pub pairs: u64,
}

pub struct FinishedTuning {
    pub outcome: TuningOutcome,
    /// `None` if the tuned values are the starting ones.
    pub confirmation: Option<Summary>,
    pub folder: PathBuf,
}

impl Tuning {
    /// Plays what the folder lacks, and writes the reports. `progress` is told now and then how many
    /// of the tuning's pairs have been played.
    pub fn run(
        &self,
        runner: &Runner,
        observe: Observer,
        progress: &dyn Fn(u64),
    ) -> Result<FinishedTuning> {
        let spec = tuning_spec(&self.subject, self.pairs)?;
        let mut games = Games::new(&self.subject, &spec, runner)?;
        let id = self.id(&spec);
        let default_path = || Path::new("results").join(&spec.name).join(&id[..12]);
        let path = runner.options.out.clone().unwrap_or_else(default_path);

        let folder = Folder::lock(&path)?;
        if runner.options.fresh {
            set_aside(&folder, &[&outcome::FILES[..], &[GAMES_FOLDER]].concat(), observe)?;
        }
        let games_folder = open_games_folder(&path, &id, &mut games)?;
        if games.restarts {
            observe(Event::Note(&wrap(RESTARTS)));
        }
        let search = TuningSearch::new(&games, Journal::open(games_folder.path())?, self.pairs)?;
        trials::check_unchanged(&games, &search)?;

        let total_games = self.pairs * spec.games_per_pair();
        let stored = TuningOutcome::read(&path).ok().flatten().filter(|stored| {
            stored.is_of(&id, total_games, &self.subject) && search.tuner.pairs() == self.pairs
        });
        let mut outcome = if let Some(stored) = stored {
            stored
        } else {
            // The verdict on other values must not stand beside an unfinished tuning.
            set_aside(&folder, &outcome::FILES, observe)?;
            observe(Event::Note(&announcement(&search, &spec, &path)));
            let search = search.play(&games, &games_folder, observe, progress)?;
            let values = search.tuner.values();
            let inert = trials::find_inert(&games, &search, &values)?;
            spec.sources.inputs.check()?;
            TuningOutcome::new(id, &games, &search, values, inert)
        };
        runner.processes.shut_down();

        let check = self.confirmation(&outcome.values(), games.restarts)?;
        outcome.confirmation_id = check.as_ref().map(RunSpec::id);
        if Manifest::read(&path).is_ok_and(|run| Some(run.id) != outcome.confirmation_id) {
            set_aside(&folder, &[], observe)?;
        }
        outcome.write(&folder, &self.subject)?;
        let Some(check) = check else {
            page::unconfirmed_page(&outcome).write(&folder)?;
            return Ok(FinishedTuning { outcome, confirmation: None, folder: path });
        };

        // The confirmation locks the folder itself. The lock on the subfolder keeps other tunings out.
        drop(folder);
        observe(Event::Note("Testing the tuned values against the starting ones, on fresh games."));
        let options = FolderOptions { is_whole_run: true, ..FolderOptions::new(&path) };
        let run = runner.play_in(&check, options, observe)?.report(page::write_page)?;
        Ok(FinishedTuning { outcome, confirmation: Some(run.summary), folder: path })
    }

    fn id(&self, spec: &RunSpec) -> String {
        let mut parameters = Vec::new();
        for parameter in &self.subject.parameters {
            let Domain { start, min, max, step, is_integer } = parameter.domain;
            parameters.push(json!([parameter.name, start, min, max, step, is_integer]));
        }
        digest(json!([METHOD, spec.id(), parameters]).to_string())
    }

    /// The check of `values` against the starting ones, unless they are the same.
    ///
    /// Its seeds do not depend on how long the tuning was, so the same values get the same verdict.
    fn confirmation(&self, values: &[f64], restarts: bool) -> Result<Option<RunSpec>> {
        let start = self.subject.start_values();
        if values == start {
            return Ok(None);
        }
        let mut spec = self.subject.spec.clone();
        spec.players = self.subject.players(CONFIRMED, [values, &start])?;
        for engine in spec.players.iter_mut().filter_map(PlayerSpec::engine_mut) {
            engine.options.restart |= restarts;
        }
        if let Openings::Book { count, .. } = &mut spec.openings {
            *count = confirmation_openings(*count);
        }
        Ok(Some(spec))
    }
}

/// Moves the confirmation and the entries named in `others` to `earlier/`.
fn set_aside(folder: &Folder, others: &[&str], observe: Observer) -> Result<()> {
    if let Some(aside) = folder.set_aside_with(others)? {
        observe(Event::SetAside(&aside));
    }
    Ok(())
}

/// Locks the subfolder of the tuning with this `id`, and settles whether `games` restart the engine.
/// Refuses a folder at `path` that holds anything else.
fn open_games_folder(path: &Path, id: &str, games: &mut Games) -> Result<Folder> {
    let refuse = |what: &str| {
        let help = format!("choose another folder with {OUT}, or run with {FRESH} to set it aside");
        Err(Error::input(format!("{} holds {what}", path.display())).help(help))
    };
    let games_path = path.join(GAMES_FOLDER);
    let settings_path = games_path.join(SETTINGS_JSON);
    if settings_path.exists() {
        let help = format!("restore the file, or run with {FRESH} to start again");
        let settings: TuningSettings =
            store::read_json(&settings_path, "tuning's settings", &help)?;
        if settings.id != id {
            return refuse("a tuning with another player, game, seed or list of parameters");
        }
        games.restarts = settings.restarts;
        return Folder::lock(&games_path);
    }

    let has_journal = games_path.join(store::journal::NAME).exists();
    let mut results = outcome::FILES.iter().chain([&store::REPORT_HTML]);
    if Manifest::exists(path) || has_journal || results.any(|name| path.join(name).exists()) {
        return refuse("other results");
    }
    let folder = Folder::lock(&games_path)?;
    games.restarts = trials::needs_restarts(games)?;
    let settings =
        TuningSettings { format: store::FORMAT, id: id.to_owned(), restarts: games.restarts };
    folder.write_json(SETTINGS_JSON, &settings)?;
    Ok(folder)
}

fn announcement(search: &TuningSearch, spec: &RunSpec, path: &Path) -> String {
    let path = path.display();
    match search.tuner.pairs() * spec.games_per_pair() {
        0 => format!("Tuning in {path}"),
        games => format!("Resuming the tuning after {} in {path}", counted(games, "game")),
    }
}

/// Warns if the confirmation in `folder` follows others of the same start, each of which was another
/// chance of a false pass.
pub fn repeated_confirmation(folder: &Path) -> Option<Warning> {
    let own = Manifest::read(folder).ok()?;
    let is_other_try = |other: &Manifest| {
        let has_other_games = other.spec.players != own.spec.players
            || other.spec.seed != own.spec.seed
            || !own.spec.is_replayable(0);
        other.spec.players.get(1) == own.spec.players.get(1) && has_other_games
    };
    let earlier = store::folders_in(&folder.join(EARLIER));
    let others = earlier.iter().filter_map(|path| Manifest::read(path).ok()).filter(is_other_try);
    let tries = 1 + others.count();
    let risk = (tries as f64 * own.spec.sprt()?.alpha).min(1.0);
    let message = format!(
        "This is confirmation {tries} against these starting values. If none of the tuned values \
         were better, the chance that one of them passes is up to {}. To allow for that, divide \
         alpha by {tries}.",
        chosen_percent(risk),
    );
    (tries > 1).then_some(Warning { code: "repeated-confirmation", message })
}
