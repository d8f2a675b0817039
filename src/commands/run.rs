//! Runs a ladder or a match: opens or resumes its folder, plays what is missing, and writes the
//! outputs.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::Observer;
use super::fill::{Filled, Filling};
use crate::analysis::Summary;
use crate::cancel::{Stop, Timeouts};
use crate::cluster::Sharding;
use crate::cluster::slurm::Slurm;
use crate::error::Result;
use crate::report;
use crate::runner::Workers;
use crate::spec::{Contest, Ladder, RunSpec};
use crate::store::{self, Folder, Manifest};
use crate::text::composed;

/// How to run a ladder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder. The default is `results/NAME/HASH` under the current folder.
    pub out: Option<PathBuf>,
    /// How many games to play at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How long an engine without a clock may take over a move, or a driver over a game. The
    /// default is a minute.
    pub move_timeout: Option<Duration>,
    /// How long an engine may take to get ready. The default is ten seconds.
    pub start_timeout: Option<Duration>,
    /// Whether to play the stored pairs that have a forfeit or a restart again.
    pub retry_forfeits: bool,
    /// Whether to set a stored run aside and play again.
    pub fresh: bool,
    /// Keep a clone of this to interrupt the run.
    pub stop: Stop,
    /// Whether to leave the folder with its manifest and its journal alone.
    pub(crate) without_outputs: bool,
    /// Whether these players have just been shown to be unchanged, in an earlier round of a search.
    pub(crate) players_confirmed: bool,
    /// The cluster that plays the new games, if this machine does not.
    pub(crate) slurm: Option<Slurm>,
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The results.
    pub summary: Summary,
    /// Where the games and the outputs are.
    pub folder: PathBuf,
    /// How many games this call added to the results.
    pub new_games: u64,
    /// False if a neighbouring run had judged the same games by another bar first.
    pub bar_declared_beforehand: bool,
}

impl Run {
    pub(super) fn new(
        summary: Summary,
        folder: &Folder,
        manifest: &Manifest,
        new_games: u64,
    ) -> Self {
        let bar_declared_beforehand = manifest.earlier_bars.is_empty();
        Self { summary, folder: folder.path().to_owned(), new_games, bar_declared_beforehand }
    }
}

/// A shard that has played its share.
pub struct PlayedShard {
    /// The run folder that its own is in.
    pub out: PathBuf,
    pub games: u64,
    pub new_games: u64,
}

impl Ladder {
    /// Plays every step to its verdict, resuming from the games that the folder holds.
    ///
    /// ```
    /// use rungs::{Catalog, Ladder, RunOptions, Verdict};
    ///
    /// let text = r#"
    ///     game = "xiangqi"
    ///     rung = [{ bot = "random" }, { nodes = 400 }]
    ///     bar = { score = "60%" }
    /// "#;
    /// let folder = tempfile::tempdir()?;
    /// let mut options = RunOptions::default();
    /// options.out = Some(folder.path().join("run"));
    /// let run = Ladder::parse(text, "quick.toml", &Catalog::default())?.run(&options)?;
    /// assert_eq!(run.summary.verdict, Some(Verdict::Pass));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, options: &RunOptions) -> Result<Run> {
        self.contest.inputs.forget_stale_loaded_files();
        self.contest.run(options, &|_| {})
    }
}

impl RunOptions {
    pub(crate) fn workers(&self) -> Workers {
        let usual = Timeouts::default();
        let start = self.start_timeout.unwrap_or(usual.start);
        let timeouts = Timeouts { start, answer: self.move_timeout.unwrap_or(usual.answer) };
        Workers::new(self.threads, timeouts, self.stop.clone())
    }
}

impl Contest {
    pub(crate) fn run(&self, options: &RunOptions, observe: Observer) -> Result<Run> {
        let contest = &self.as_stored(options, None);
        let Filled { folder, manifest, tallies, new_games } =
            Filling { contest, out: &contest.out(options), sharding: None, options, observe }
                .finish()?;
        let summary = if options.without_outputs {
            Summary::new(&manifest.spec, &tallies)
        } else {
            report::write_all(&folder, &manifest, &tallies, Some(&*self.arena))?
        };
        Ok(Run::new(summary, &folder, &manifest, new_games))
    }

    pub(crate) fn run_shard(
        &self,
        sharding: &Sharding,
        options: &RunOptions,
        observe: Observer,
    ) -> Result<PlayedShard> {
        let contest = &self.as_stored(options, Some(sharding));
        let out = contest.out(options);
        let Filled { tallies, new_games, .. } =
            Filling { contest, out: &out, sharding: Some(sharding), options, observe }.finish()?;
        Ok(PlayedShard {
            out,
            games: tallies.iter().map(|tally| 2 * tally.played).sum(),
            new_games,
        })
    }

    /// This contest, with its players' names spelt as in a stored run of it. Format 1 kept a name
    /// whose accents were stored apart from their letters, and its seeds derive from that spelling.
    fn as_stored(&self, options: &RunOptions, sharding: Option<&Sharding>) -> Cow<'_, Self> {
        let (declared, out) = (&self.spec, self.out(options));
        if options.fresh || declared.players.iter().all(|player| player.name.is_ascii()) {
            return Cow::Borrowed(self);
        }
        let siblings = options.out.is_none().then(|| store::folders_in(&out.with_file_name("")));
        let read = |out: PathBuf| match sharding {
            Some(sharding) => Manifest::read_shard(&sharding.folder(&out)).ok(),
            None => Manifest::read(&out).ok(),
        };
        let is_same = |stored: &Manifest| {
            let mut theirs = stored.spec.clone();
            theirs.players.iter_mut().for_each(|it| it.name = composed(&it.name).into_owned());
            theirs.id() == declared.id()
        };
        let folders = [out].into_iter().chain(siblings.into_iter().flatten());
        let Some(stored) = folders.filter_map(read).find(is_same) else {
            return Cow::Borrowed(self);
        };
        let mut contest = self.clone();
        let RunSpec { players, anchors, .. } = &mut contest.spec;
        for (ours, theirs) in players.iter_mut().zip(stored.spec.players) {
            let anchor = anchors.remove(&ours.name);
            anchors.extend(anchor.map(|elo| (theirs.name.clone(), elo)));
            ours.name = theirs.name;
        }
        Cow::Owned(contest)
    }

    fn out(&self, options: &RunOptions) -> PathBuf {
        options.out.clone().unwrap_or_else(|| store::default_path(&self.spec))
    }
}
