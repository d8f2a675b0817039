//! The flags shared by every command that plays games, and the Ctrl-C handler.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;

use super::{Status, console};
use crate::cancel::{Stop, Timeouts};
use crate::error::Error;
use crate::run::MAX_THREADS;
use crate::run::RunOptions;
use crate::text::number::ShareRange;

#[derive(Args)]
pub struct PlayArgs {
    /// How many games to play at once; results do not depend on it [default: one per core]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64).map(usize::from))]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub timeouts: TimeoutArgs,
}

#[derive(Args)]
pub struct TimeoutArgs {
    /// How long an engine without a clock may take for a move, or a driver for a game [default:
    /// 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub move_timeout: Option<Duration>,
    /// How long an engine may take to get ready [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub start_timeout: Option<Duration>,
}

impl TimeoutArgs {
    /// The timeouts of a program that usually gets so long for an `answer`.
    pub fn or(&self, answer: Duration) -> Timeouts {
        let start = self.start_timeout.unwrap_or(Timeouts::default().start);
        Timeouts { start, answer: self.move_timeout.unwrap_or(answer) }
    }
}

/// The flag shared by every command that gives a verdict.
#[derive(Args)]
pub struct ForfeitLimit {
    /// The largest share of a player's games that may have a forfeit or a restart; above it, the
    /// run has no verdict [default: 1%]
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| ShareRange(0.0, 1.0).parse(text))]
    pub max_forfeits: Option<f64>,
}

impl PlayArgs {
    /// The run options for these flags. Also installs the Ctrl-C handler.
    pub fn options(&self) -> RunOptions {
        let TimeoutArgs { move_timeout, start_timeout } = self.timeouts;
        let (threads, stop) = (self.threads.and_then(NonZeroUsize::new), stop_on_interrupt());
        RunOptions { threads, move_timeout, start_timeout, stop, ..RunOptions::default() }
    }
}

/// Installs a Ctrl-C handler that triggers the returned `Stop`. If a long search delays the stop,
/// the handler exits the process. That is safe, because the run folder is always consistent.
pub fn stop_on_interrupt() -> Stop {
    stop_on_interrupt_then(|| {
        // Jobs on a cluster get up to a minute to be cancelled.
        for _ in 0..120 {
            std::thread::sleep(Duration::from_millis(500));
            if !crate::run::executor::slurm::has_jobs() {
                break;
            }
        }
        console::error(&Error::interrupted());
        std::process::exit(Status::Interrupted as i32);
    })
}

/// Installs a Ctrl-C handler that triggers the returned `Stop`, and then calls `afterwards`.
pub fn stop_on_interrupt_then(afterwards: fn()) -> Stop {
    let stop = Stop::default();
    let switch = stop.clone();
    let handler = move || {
        switch.request();
        afterwards();
    };
    // Without a handler, the signal ends the process at once, which loses nothing either.
    unless_hangups_are_ignored(|| drop(ctrlc::set_handler(handler)));
    stop
}

/// Installs signal handlers, but leaves SIGHUP ignored if it was, as it is under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn unless_hangups_are_ignored(install: impl FnOnce()) {
    // SAFETY: all zeros is a valid `sigaction`. With a null action, the call only fills `old` in.
    let old = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut old);
        old
    };
    install();
    if old.sa_sigaction == libc::SIG_IGN {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
fn unless_hangups_are_ignored(install: impl FnOnce()) {
    install();
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds above 0")
}
