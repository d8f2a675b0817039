//! The flags that say how a commit is built, and the progress of a build.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::play_args::seconds;
use super::{Output, stop_on_interrupt};
use crate::builds::{BuildEvent, Builder, Built, Recipe, Repository, Source};
use crate::error::Result;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(3600);

/// How often the line of a running build is drawn on a terminal.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// How often a running build gets a line anywhere else.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct BuildArgs {
    /// The shell command that builds the engine in a new checkout, and writes it to {out}
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    #[arg(help_heading = "Builds")]
    build: Option<String>,
    /// The program that the build makes, if it cannot take {out}, such as target/release/engine; or
    /// a script that needs no build
    #[arg(long, value_name = "PATH", alias = "artifact", help_heading = "Builds")]
    product: Option<PathBuf>,
    /// Copy this file or folder into every checkout, such as a network that git ignores
    #[arg(long, value_name = "PATH", help_heading = "Builds")]
    build_input: Vec<PathBuf>,
    /// Where builds are kept [default: $RUNGS_CACHE, or rungs in the user's cache folder]
    #[arg(long, value_name = "DIR", help_heading = "Builds")]
    build_cache: Option<PathBuf>,
    /// How long one build may take [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Builds")]
    build_timeout: Option<Duration>,
}

impl BuildArgs {
    pub fn is_given(&self) -> bool {
        self.build.is_some()
            || self.product.is_some()
            || !self.build_input.is_empty()
            || self.build_cache.is_some()
            || self.build_timeout.is_some()
    }

    pub fn command(&self) -> Option<&str> {
        self.build.as_deref()
    }

    /// The path of the product, if a command makes it there.
    pub fn built_product(&self) -> Option<PathBuf> {
        self.product.clone().filter(|_| self.build.is_some())
    }

    pub fn builder(&self, repository: &Repository) -> Result<Builder> {
        let recipe = Recipe {
            command: self.build.clone(),
            product: self.product.clone(),
            inputs: self.build_input.clone(),
            time_limit: self.build_timeout.unwrap_or(DEFAULT_TIME_LIMIT),
        };
        Builder::new(repository, recipe, self.build_cache.as_deref())
    }
}

/// Builds `source`, or finds it in the cache, and shows the progress. Also installs the Ctrl-C handler.
pub fn build(builder: &Builder, source: &Source, output: Output) -> Result<Built> {
    let progress = BuildProgress { source, output, line: OnceCell::new(), due: Cell::default() };
    let built = builder.build(source, &stop_on_interrupt(), &|event| progress.observe(&event));
    if let Some(line) = progress.line.get() {
        line.finish_and_clear();
    }
    built
}

struct BuildProgress<'a> {
    source: &'a Source,
    output: Output,
    /// The line on a terminal that shows the build's latest output.
    line: OnceCell<ProgressBar>,
    /// How long after the start of the command the next update is due.
    due: Cell<Duration>,
}

impl BuildProgress<'_> {
    fn observe(&self, event: &BuildEvent) {
        let Self { source, output, .. } = self;
        match event {
            BuildEvent::Cached => output.note(format!("Using the cached build of {source}")),
            BuildEvent::Waiting => output.note("Waiting for another run's build to end"),
            BuildEvent::Started => output.note(format!("Building {source}")),
            BuildEvent::Running { elapsed, .. } if !output.quiet && *elapsed >= self.due.get() => {
                self.show_running(*elapsed, &event.last_line().unwrap_or_default());
            }
            BuildEvent::Running { .. } => {}
        }
    }

    fn show_running(&self, elapsed: Duration, last_line: &str) {
        let line = self.line.get_or_init(|| {
            let style = ProgressStyle::with_template("{wide_msg}");
            ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_spinner()))
        });
        let text = format!("Building for {:#}: {last_line:.200}", HumanDuration(elapsed));
        if !line.is_hidden() {
            line.set_message(text);
            self.due.set(elapsed + REDRAW_INTERVAL);
            return;
        }
        if elapsed >= LINE_INTERVAL {
            self.output.note(text);
        }
        self.due.set(elapsed + LINE_INTERVAL);
    }
}
