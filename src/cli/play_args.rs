//! The flags shared by every command that plays games, and the Ctrl-C handler.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;

use super::{Status, console};
use crate::cancel::{Stop, Timeouts};
use crate::error::Error;
use crate::run::{MAX_THREADS, RunOptions};
use crate::text::number::ShareRange;

/// After Ctrl-C, the handler waits this long for the run to stop by itself.
const STOP_WAIT: Duration = Duration::from_millis(500);

/// While jobs on a cluster are being cancelled, the handler repeats its wait up to this many times,
/// which is a minute in all.
const MAX_STOP_WAITS: u32 = 120;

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
    /// The timeouts that the flags give. Without `--move-timeout`, an answer may take `default_answer`.
    pub fn or(&self, default_answer: Duration) -> Timeouts {
        Timeouts {
            start: self.start_timeout.unwrap_or(Timeouts::default().start),
            answer: self.move_timeout.unwrap_or(default_answer),
        }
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
        RunOptions {
            threads: self.threads.and_then(NonZeroUsize::new),
            move_timeout: self.timeouts.move_timeout,
            start_timeout: self.timeouts.start_timeout,
            stop: stop_on_interrupt(),
            ..RunOptions::default()
        }
    }
}

/// Installs a Ctrl-C handler that triggers the returned `Stop`. If a long search delays the stop,
/// the handler exits the process. That is safe, because the run folder is always consistent.
pub fn stop_on_interrupt() -> Stop {
    stop_on_interrupt_then(|| {
        for _ in 0..MAX_STOP_WAITS {
            std::thread::sleep(STOP_WAIT);
            if !crate::run::executor::slurm::has_jobs() {
                break;
            }
        }
        console::error(&Error::interrupted());
        std::process::exit(Status::Interrupted as i32);
    })
}

/// Installs a Ctrl-C handler that triggers the returned `Stop`, and then calls `afterwards`. Also sees
/// to it that a kill, which no handler gets, leaves no engine behind. A process has one handler, so
/// any later call returns the `Stop` of the first.
pub fn stop_on_interrupt_then(afterwards: fn()) -> Stop {
    static INSTALLED: OnceLock<Stop> = OnceLock::new();
    INSTALLED.get_or_init(|| install_handler(afterwards)).clone()
}

fn install_handler(afterwards: fn()) -> Stop {
    crate::protocol::guard_starting_children();

    let stop = Stop::default();
    let handlers_stop = stop.clone();
    let handler = move || {
        handlers_stop.request();
        afterwards();
    };
    keeping_sighup_ignored(|| {
        // If no handler can be set, the signal ends the process at once, which loses nothing either.
        let _ = ctrlc::set_handler(handler);
    });
    stop
}

/// Calls `install` to set signal handlers, but leaves SIGHUP ignored if it was, as it is under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_sighup_ignored(install: impl FnOnce()) {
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
fn keeping_sighup_ignored(install: impl FnOnce()) {
    install();
}

/// Parses a positive number of seconds for clap.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if (0.001..=1e9).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds above 0"),
    }
}
