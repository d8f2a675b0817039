//! Progress on stderr: a bar for each step on a terminal, and a few plain lines anywhere else.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use super::{Output, console, interruption};
use crate::analysis::{FaultTotals, Tally, Warning};
use crate::cancel::lock;
use crate::report::terminal::elo_difference;
use crate::run::{Event, GameOfPair};
use crate::spec::RunSpec;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::elo::{self, Estimate};
use crate::stats::{self, Counts, Figures, Histogram};
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

/// How often a progress bar's figures are recomputed.
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// Without a terminal, the delay before an unfinished step's first progress line. Each later line
/// comes when the elapsed time has doubled, or after [`MAX_LINE_DELAY`].
const FIRST_LINE_DELAY: Duration = Duration::from_secs(30);
const MAX_LINE_DELAY: Duration = Duration::from_secs(300);
/// How many forfeits and restarts get a line of their own.
const MAX_FAILURES_SHOWN: u32 = 10;
/// With more pairings than this, each has one line on a terminal.
const MAX_DETAILED: usize = 8;

/// The time left is estimated only after this many new pairs. The first pairs are slow to finish,
/// and say little about how many will be needed.
const MIN_PAIRS_FOR_ETA: u64 = 5;

/// Warn during a step once it has this many repeated games, if they are most of its games.
const MANY_REPEATS: u64 = 16;

const SLOW_DRIVER: &str = "Still waiting for the driver's first games. If they should be quick, \
                           check that it ends each reply with a line feed and flushes stdout.";

pub struct Progress {
    output: Output,
    bars: MultiProgress,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    checking: Option<ProgressBar>,
    steps: Vec<Step>,
    /// The status line for a cluster's queue.
    queue: Option<ProgressBar>,
    /// Without a terminal: the time of the first queue event, and how long after it the next line
    /// is due.
    queue_due: Option<(Instant, Duration)>,
    warned: Vec<Warning>,
    failures: u32,
    warned_of_repeats: bool,
    warned_of_slow_driver: bool,
}

struct Step {
    name: String,
    players: [String; 2],
    is_detailed: bool,
    bar: Option<ProgressBar>,
    began: Instant,
    /// The pairs that were stored before this process began.
    resumed: u64,
    /// How long after `began` the next update is due.
    due: Duration,
}

impl Progress {
    pub fn new(output: Output) -> Self {
        Self { output, bars: MultiProgress::new(), state: Mutex::default() }
    }

    pub fn observe(&self, event: Event) {
        if let Event::GameEnded(game) = event {
            return self.show_failure(&game);
        }
        interruption::count_games(&event);
        let mut state = lock(&self.state);
        match event {
            Event::Warning(warning) if !state.warned.contains(warning) => {
                self.bars.suspend(|| console::warning(warning));
                state.warned.push(warning.clone());
            }
            _ if self.output.quiet => {}
            Event::Warning(_) | Event::GameEnded(_) | Event::Stopped { .. } => {}
            Event::SetAside(path) => {
                console::say(format!("The old run is now in {}", path.display()))
            }
            Event::Checking { games, new_build } => {
                let why = if new_build { "Another build played this run. " } else { "" };
                console::say(format!(
                    "{why}Playing {} again to confirm them.",
                    counted(games, "stored game")
                ));
                state.checking = self.bar("{bar:24} {pos}/{len} games, {eta} left", games);
            }
            Event::Note(text) => self.bars.suspend(|| console::say(text)),
            Event::DriverIsSlow if std::mem::replace(&mut state.warned_of_slow_driver, true) => {}
            Event::DriverIsSlow => self.bars.suspend(|| console::say(wrap(SLOW_DRIVER))),
            Event::Queue(text) => self.show_queue(&mut state, text),
            Event::Retrying => console::say("Replaying the pairs that had a forfeit or a restart."),
            Event::Verified(games) => state.checking.iter().for_each(|bar| bar.inc(games)),
            Event::Playing { spec, tallies, waiting, folder } => {
                state.clear();
                let stored: u64 = tallies.iter().map(|tally| tally.games_played()).sum();
                console::say(match stored {
                    0 => format!("Playing in {}", folder.display()),
                    _ => format!(
                        "Resuming after {} in {}",
                        counted(stored, "game"),
                        folder.display()
                    ),
                });
                if waiting > 0 {
                    let games = counted(waiting, "later game");
                    console::say(format!(
                        "{games} had finished too, and will not be played again."
                    ));
                }
                state.steps = self.steps(spec, tallies);
            }
            Event::Folded { pairing, tally } => {
                state.steps[pairing].update(tally);
                self.warn_of_repeats(&mut state, pairing, tally);
            }
        }
    }

    /// Says at once that a program failed in a game, so that a broken setup is not found only at the end.
    fn show_failure(&self, game: &GameOfPair) {
        let Some(transcript) = game.record.transcript.0.as_ref().filter(|_| !self.output.quiet)
        else {
            return;
        };
        let mut state = lock(&self.state);
        state.failures += 1;
        if state.failures <= MAX_FAILURES_SHOWN {
            let last = if state.failures == MAX_FAILURES_SHOWN {
                " Later faults are only counted."
            } else {
                ""
            };
            let heading = transcript.lines().next().unwrap_or_default();
            self.bars.suspend(|| {
                console::say(wrap(&format!("Pair {}: {heading}{last}", game.key.1 + 1)))
            });
        }
    }

    /// Removes the progress bars from the terminal, before the results are printed.
    pub fn clear(&self) {
        lock(&self.state).clear();
    }

    /// Warns about repeated games early, because the step might otherwise play them for hours
    /// before it reaches its game limit.
    fn warn_of_repeats(&self, state: &mut State, pairing: usize, tally: &Tally) {
        let are_left_out = tally.repeated_games() >= MANY_REPEATS.max(tally.games());
        let are_alike = tally.games() >= MANY_REPEATS && tally.variety.is_insufficient();
        if (are_left_out || are_alike)
            && tally.end.is_none()
            && !std::mem::replace(&mut state.warned_of_repeats, true)
        {
            let text = format!(
                "{}: most of the {} so far repeated earlier ones. The openings are too few, or a \
                 driver ignores its seeds. The run continues; press Ctrl-C to stop it.",
                state.steps[pairing].name,
                counted(tally.games_played(), "game"),
            );
            self.bars.suspend(|| console::say(wrap(&text)));
        }
    }

    fn show_queue(&self, state: &mut State, text: &str) {
        state.queue = state.queue.take().or_else(|| self.bar("{wide_msg}", 0));
        let (began, due) =
            state.queue_due.get_or_insert_with(|| (Instant::now(), FIRST_LINE_DELAY));
        if let Some(line) = &state.queue {
            line.set_message(text.to_owned());
        } else if began.elapsed() >= *due {
            console::say(text);
            *due = 2 * began.elapsed();
        }
    }

    fn bar(&self, template: &str, length: u64) -> Option<ProgressBar> {
        let style =
            ProgressStyle::with_template(template).ok().filter(|_| !self.bars.is_hidden())?;
        Some(self.bars.add(ProgressBar::new(length).with_style(style.progress_chars("=> "))))
    }

    fn steps(&self, spec: &RunSpec, tallies: &[Tally]) -> Vec<Step> {
        let names: Vec<String> =
            (0..tallies.len()).map(|pairing| spec.names(pairing).join(" vs ")).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(32);
        let template = format!("{{prefix:{width}!}} [{{bar:12}}] {{msg}}");
        let step = |(pairing, (name, tally)): (usize, (String, &Tally))| {
            let (players, is_detailed) =
                (spec.names(pairing).map(String::from), tallies.len() <= MAX_DETAILED);
            let bar = self.bar(&template, tally.max_pairs).map(|bar| bar.with_prefix(name.clone()));
            let due = if bar.is_some() { Duration::ZERO } else { FIRST_LINE_DELAY };
            let mut step = Step {
                name,
                players,
                is_detailed,
                bar,
                began: Instant::now(),
                resumed: tally.played,
                due,
            };
            step.update(tally);
            step
        };
        names.into_iter().zip(tallies).enumerate().map(step).collect()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

impl State {
    fn clear(&mut self) {
        let bars = self.steps.drain(..).filter_map(|step| step.bar).chain(self.checking.take());
        bars.chain(self.queue.take()).for_each(|bar| bar.finish_and_clear());
    }
}

impl Step {
    fn update(&mut self, tally: &Tally) {
        let elapsed = self.began.elapsed();
        if tally.end.is_none() && elapsed < self.due {
            return;
        }
        let to_cap = tally.max_pairs.saturating_sub(tally.played);
        let pairs_left = match tally.end {
            Some(_) => 0,
            None => tally
                .games_to_come()
                .map_or(to_cap, |games| to_cap.min(games / tally.games_per_pair)),
        };
        let mut text = counted(tally.games_played(), "game");
        if tally.repeated_games() > 0 {
            text += &format!(" ({} repeated)", grouped(tally.repeated_games()));
        }
        if tally.played > 0 {
            text += &format!(", score {}", percent(stats::score(&tally.scores)));
        }
        if let Some((llr, (fail, pass))) = tally.llr() {
            text += &format!(", LLR {llr:.2} ({fail:.2}, {pass:.2})");
        }
        if let Some(verdict) = tally.verdict() {
            text += &format!(", {verdict}");
        } else if tally.end.is_none() && tally.played >= self.resumed + MIN_PAIRS_FOR_ETA {
            let left = elapsed.mul_f64(pairs_left as f64 / (tally.played - self.resumed) as f64);
            text += &format!(", about {:#} left", HumanDuration(left));
        }
        let details = self.details(tally);
        if let Some(bar) = &self.bar {
            text.extend(
                details.iter().filter(|_| self.is_detailed).map(|line| format!("\n  {line}")),
            );
            bar.set_length(tally.played + pairs_left);
            bar.set_position(tally.played);
            bar.set_message(text);
            self.due = elapsed + REDRAW_INTERVAL;
        } else {
            text.extend(details.iter().map(|line| format!("; {line}")));
            console::say(format!("{}: {text}", self.name));
            self.due = elapsed + elapsed.min(MAX_LINE_DELAY);
        }
    }

    /// The results so far, and then any faults.
    fn details(&self, tally: &Tally) -> Vec<String> {
        let [losses, draws, wins] = tally.results;
        let mut results = match tally.games_per_pair {
            ..=2 => format!("W {wins} D {draws} L {losses}"),
            _ => format!("first in {wins}, tied for first in {draws}"),
        };
        if tally.games_per_pair > 1 {
            results = format!("Elo {}, {results}", running_elo(&tally.scores));
            if let Some(pairs) = tally.scores.pentanomial() {
                results += &format!(", pentanomial {pairs:?}");
            }
        }
        let faults =
            FaultTotals::from_iter(tally.faults.by_party(self.players.each_ref().map(|it| &**it)));
        let lines = [
            (tally.games() > 0).then_some(results),
            (!faults.0.is_empty()).then(|| faults.in_words()),
        ];
        lines.into_iter().flatten().collect()
    }
}

/// The Elo so far with its error, or its bound after a clean sweep.
fn running_elo(scores: &Histogram) -> String {
    let score = stats::score(scores);
    if score == 0.0 || score == 1.0 {
        return elo_difference(&Figures::new(scores, DEFAULT_RISK));
    }
    // The bounds of `Figures` are too slow to compute at every redraw.
    let Estimate { elo, error, .. } = elo::estimate(scores);
    let error = error.max(elo::min_error(score, scores.samples()));
    format!("{:+.2} ± {error:.2}", elo::rounded(elo, 2))
}
