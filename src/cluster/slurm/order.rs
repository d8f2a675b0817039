//! `order.json`: all that the tasks of one job need to know. They never see the user's command.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::{self, Manifest, Shard, Share};

pub const NAME: &str = "order.json";

/// A line for each task, with the book's openings of its pairs. No task reads the whole book.
pub const OPENINGS: &str = "openings.txt";

/// The openings of a task, by the index of the pair.
pub type Openings = BTreeMap<u64, String>;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub format: u64,
    pub manifest: Manifest,
    /// The folder that programs are found from.
    pub home: PathBuf,
    pub threads: Option<usize>,
    pub move_timeout: Duration,
    pub start_timeout: Duration,
    pub tasks: Vec<Task>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    /// Its number within the wave, from 1. A task that is submitted again keeps it.
    pub number: usize,
    #[serde(flatten)]
    pub share: Share,
    /// The bytes of its line in [`OPENINGS`].
    pub openings: Option<Range<u64>>,
}

impl Order {
    pub fn read(job: &Path) -> Result<Self> {
        let help = "run with --fresh, or remove its folder once its job has ended";
        let order: Self = store::read_json(&job.join(NAME), "order", help)?;
        let pairings = order.manifest.spec.pairings.len();
        if order.manifest.is_intact() && order.tasks.iter().all(|task| task.share.fits(pairings)) {
            return Ok(order);
        }
        Err(Error::input(format!("{} was edited", job.join(NAME).display())).help(help))
    }

    /// The manifest that a task's journal is written under.
    pub fn manifest_of(&self, task: &Task) -> Manifest {
        let shard = Shard { share: task.share.clone(), ..Shard::default() };
        Manifest { shard: Some(shard), ..self.manifest.clone() }
    }
}

impl Task {
    pub fn read_openings(&self, job: &Path) -> Result<Openings> {
        let Some(Range { start, end }) = self.openings else { return Ok(Openings::new()) };
        let path = job.join(OPENINGS);
        let read = || -> io::Result<Openings> {
            let mut file = File::open(&path)?;
            file.seek(SeekFrom::Start(start))?;
            Ok(serde_json::from_reader(io::BufReader::new(file.take(end.saturating_sub(start))))?)
        };
        read().map_err(|cause| Error::unreadable(&path, &cause))
    }
}
