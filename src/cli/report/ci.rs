//! The flags that write a run's results for a CI system.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use clap::Args;

use crate::cli::progress::Progress;
use crate::cli::{Output, Status};
use crate::error::{Error, Result};
use crate::report::ci::{Results, junit, markdown};
use crate::report::review::Review;

/// The suffixes of ladder files and of a run's own files, which a mistyped flag must not overwrite.
const PROTECTED_SUFFIXES: [&str; 6] =
    [".toml", "manifest.json", "journal.txt", "summary.json", "review.json", ".csv"];

const UNFINISHED: &str = "The run stopped before it had results.";

/// Wrap a command in [`CiFiles::around`], and end it with [`CiFiles::present`].
#[derive(Args, Default)]
pub struct CiFiles {
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,
    /// Also write a summary in Markdown; $GITHUB_STEP_SUMMARY is appended to, not replaced
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    markdown: Option<PathBuf>,
}

impl CiFiles {
    /// Marks the files as unfinished, which checks that they are writable, and then runs `command`.
    /// If it fails or is killed, the files therefore never show an earlier run's pass.
    pub fn around(&self, command: impl FnOnce() -> Result<Status>) -> Result<Status> {
        self.check_names()?;
        self.write(Error::unusable, |path, format| {
            // Skip logs and pipes, where the placeholder could not be overwritten later.
            let can_overwrite = !path.exists() || (path.is_file() && !is_log(path));
            if can_overwrite { (format.unfinished)(UNFINISHED) } else { String::new() }
        })?;

        let outcome = command();
        if let Err(error) = &outcome {
            // The command's error is the one to report, even if the files cannot be written either.
            let _ = self.write_no_results(&error.to_string());
        }
        outcome
    }

    /// Writes `why` a command failed before it had a run to show.
    pub fn write_failure(&self, why: &str) -> Result<()> {
        self.write(Error::unwritable, |_, format| (format.failed)(why))
    }

    /// Writes `why` there are no results.
    pub fn write_no_results(&self, why: &str) -> Result<()> {
        self.write(Error::unwritable, |_, format| (format.unfinished)(why))
    }

    /// Shows a run's results, writes the files, and returns the exit status.
    pub fn present(
        &self,
        results: &Results,
        progress: &Progress,
        output: Output,
    ) -> Result<Status> {
        let status = super::show(results, progress, output)?;
        self.write_results(results)?;
        Ok(status)
    }

    pub fn write_results(&self, results: &Results) -> Result<()> {
        self.write(Error::unwritable, |_, format| (format.results)(results))
    }

    /// Writes a `review` of the run called `name`.
    pub fn write_review(&self, name: &str, review: &Review) -> Result<()> {
        self.write(Error::unwritable, |_, format| (format.review)(name, review))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().map(|(path, _)| path.to_owned()).collect()
    }

    /// The files that the flags ask for.
    fn files(&self) -> impl Iterator<Item = (&Path, Format)> {
        let junit = Format {
            flag: "--junit",
            results: junit::render,
            review: junit::review,
            failed: junit::failed,
            unfinished: junit::unfinished,
        };
        let markdown = Format {
            flag: "--markdown",
            results: markdown::render,
            review: markdown::review,
            failed: markdown::failed,
            unfinished: markdown::unfinished,
        };
        let files = [(&self.junit, junit), (&self.markdown, markdown)];
        files.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    fn check_names(&self) -> Result<()> {
        let help = "choose a separate file, such as rungs.xml or rungs.md";
        for (path, Format { flag, .. }) in self.files() {
            if PROTECTED_SUFFIXES.iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
                let message =
                    format!("{flag} {} could overwrite a ladder or a run", path.display());
                return Err(Error::input(message).help(help));
            }
        }
        let paths: Vec<_> = self.files().map(|(path, _)| path::absolute(path).ok()).collect();
        if matches!(&paths[..], [one, two] if one == two) {
            return Err(Error::input("--junit and --markdown name the same file").help(help));
        }
        Ok(())
    }

    /// Writes into each file the `text` for its path and format.
    fn write(
        &self,
        to_error: fn(&Path, &io::Error) -> Error,
        text: impl Fn(&Path, Format) -> String,
    ) -> Result<()> {
        for (path, format) in self.files() {
            write_in_place(path, &text(path, format)).map_err(|cause| to_error(path, &cause))?;
        }
        Ok(())
    }
}

/// A kind of file: its flag, and what it holds in each of the ways that a command can end.
#[derive(Clone, Copy)]
struct Format {
    flag: &'static str,
    results: fn(&Results) -> String,
    review: fn(&str, &Review) -> String,
    failed: fn(&str) -> String,
    unfinished: fn(&str) -> String,
}

/// Whether `path` has other writers and must be appended to: GitHub's step summary, or this
/// process's own output.
fn is_log(path: &Path) -> bool {
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY");
    summary.is_some_and(|summary| path == summary)
        || path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || path == "/dev/stderr"
}

/// Writes in place, since the path may be a device, or a file that a CI runner has mounted.
fn write_in_place(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if !is_log(path) {
        return fs::write(path, text);
    }
    let mut log = File::options().create(true).append(true).open(path)?;
    let gap = if text.is_empty() || log.metadata()?.len() == 0 { "" } else { "\n" };
    write!(log, "{gap}{text}")
}
