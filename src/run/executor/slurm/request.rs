//! A job's request, `order.json`: everything that its tasks need to know. They never see the user's
//! command line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::option::FRESH;
use crate::store::{self, Manifest, Shard, Share};

pub const NAME: &str = "order.json";

/// The file with a line for each task, holding the book openings of its pairs, so that no task has
/// to read the whole book.
pub const OPENINGS: &str = "openings.txt";

/// The openings of a task, by their place in the order that the book is played in.
pub type Openings = BTreeMap<u64, String>;

#[derive(Serialize, Deserialize)]
pub struct JobRequest {
    pub format: u64,
    pub manifest: Manifest,
    /// The folder that the paths of programs are resolved from.
    pub home: PathBuf,
    pub threads: Option<usize>,
    pub move_timeout: Duration,
    pub start_timeout: Duration,
    pub tasks: Vec<TaskRequest>,
}

/// What one task of a job is to play.
#[derive(Clone, Serialize, Deserialize)]
pub struct TaskRequest {
    /// The task's number within the wave, from 1. A task that is submitted again keeps it.
    pub number: usize,
    #[serde(flatten)]
    pub share: Share,
    /// The byte range of its line in [`OPENINGS`].
    pub openings: Option<Range<u64>>,
}

impl JobRequest {
    pub fn read(job: &Path) -> Result<Self> {
        let help = &format!("run with {FRESH}, or remove its folder once its job has ended");
        let request: Self = store::read_json(&job.join(NAME), "job request", help)?;
        let pairings = request.manifest.spec.pairings.len();
        let shares_fit = request.tasks.iter().all(|task| task.share.fits(pairings));
        if !request.manifest.is_intact() || !shares_fit {
            return Err(Error::input(format!("{} was edited", job.join(NAME).display())).help(help));
        }
        Ok(request)
    }

    /// The manifest that a task's journal is written under.
    pub fn manifest_of(&self, task: &TaskRequest) -> Manifest {
        let shard = Shard { share: task.share.clone(), ..Shard::default() };
        Manifest { shard: Some(shard), ..self.manifest.clone() }
    }
}

impl TaskRequest {
    /// A task whose openings have not been written yet.
    pub fn new(number: usize, share: Share) -> Self {
        Self { number, share, openings: None }
    }

    pub fn read_openings(&self, job: &Path) -> Result<Openings> {
        let Some(Range { start, end }) = self.openings else { return Ok(Openings::new()) };
        let path = job.join(OPENINGS);
        let read = || -> io::Result<Openings> {
            let mut file = File::open(&path)?;
            file.seek(SeekFrom::Start(start))?;
            let line = file.take(end.saturating_sub(start));
            Ok(serde_json::from_reader(io::BufReader::new(line))?)
        };
        read().map_err(|cause| Error::unreadable(&path, &cause))
    }
}
