//! `rungs check --equal-time`: measures the speed before the first game, or takes the stored figure.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::ProgressBar;

use crate::analysis::Warning;
use crate::cancel::lock;
use crate::cli::run_args::RunArgs;
use crate::cli::{Output, console};
use crate::error::{Error, ErrorKind, Result};
use crate::spec::RunSpec;
use crate::speed::equal_time::{Equalizer, Reading};
use crate::stats::elo::Z95;
use crate::stats::sprt::EqualTime;
use crate::store::{self, Folder, Manifest};
use crate::text::number::grouped;

/// How often the measurement gets a line if there is no terminal.
const LINE_INTERVAL: Duration = Duration::from_secs(20);

/// The run folder of `spec` at equal time. It must be known before the measurement, which the run's
/// own hash covers, so it is named after the spec as the user gave it.
pub fn default_folder(spec: &RunSpec) -> PathBuf {
    let mut path = store::default_path(spec).into_os_string();
    path.push("-equal-time");
    path.into()
}

/// `spec` with the candidate's nodes scaled, for a run in `folder`.
pub fn scale(
    spec: &RunSpec,
    folder: &Path,
    time_limit: Duration,
    run_args: &RunArgs,
    output: Output,
) -> Result<RunSpec> {
    let equalizer = Equalizer::new(spec, time_limit)?;
    // A folder that cannot be used is refused before a minute is spent.
    let stored = {
        let existing = folder.exists().then(|| Folder::lock(folder)).transpose()?;
        let to_resume = existing.filter(|_| !run_args.is_fresh());
        to_resume.map(|folder| folder.stored_run()).transpose()?.flatten()
    };
    let equal_time = match stored {
        Some(manifest) => stored_measurement(&manifest, folder, output)?,
        None => measure(&equalizer, run_args, output)?,
    };
    Ok(equalizer.apply(equal_time))
}

fn stored_measurement(manifest: &Manifest, folder: &Path, output: Output) -> Result<EqualTime> {
    let Some(equal_time) = manifest.spec.sprt().and_then(|sprt| sprt.equal_time) else {
        return Err(Error::input(format!("{} holds a run without --equal-time", folder.display()))
            .help("choose another folder with --out, or run with --fresh to set that run aside"));
    };
    output.note("Using the stored measurement of speed. --fresh measures again.");
    Ok(equal_time)
}

fn measure(equalizer: &Equalizer, run_args: &RunArgs, output: Output) -> Result<EqualTime> {
    output.note("Measuring speed.");
    let line = if output.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    let due = Mutex::new(LINE_INTERVAL);
    let show = |Reading { nodes, time_ratio, error, elapsed }| {
        let text = format!(
            "With {} nodes, the candidate takes {time_ratio:.3} ± {:.3} times the baseline's time",
            grouped(nodes),
            Z95 * error * time_ratio,
        );
        let mut due = lock(&due);
        if !line.is_hidden() {
            line.set_message(text);
        } else if elapsed >= *due {
            *due = elapsed + LINE_INTERVAL;
            output.note(text);
        }
    };
    let measured = equalizer.measure(&run_args.cancellation(), &show);
    line.finish_and_clear();

    match measured {
        // A candidate that crashes must fail, and only a stored game can show why.
        Err(error) if error.kind() == ErrorKind::Broken => {
            let message = format!(
                "A player failed while it was timed: {}. A few games are played to catch the fault, \
                 and they cannot pass.",
                error.message().trim_end_matches('.'),
            );
            console::warning(&Warning { code: "speed-unmeasured", message });
            Ok(equalizer.unmeasured())
        }
        measured => measured,
    }
}
