//! Progress on stderr: a bar for each step on a terminal, and a few plain lines anywhere else.

use std::path::Path;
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
/// The most characters of a pairing's name that stand before its progress bar.
const MAX_NAME_WIDTH: usize = 32;
/// With more pairings than this, each has one line on a terminal.
const MAX_DETAILED: usize = 8;

/// The time left is estimated only after this many new pairs. The first pairs are slow to finish,
/// and say little about how many will be needed.
const MIN_PAIRS_FOR_ETA: u64 = 5;

/// Warn during a step once it has this many repeated games, if they are most of its games.
const MANY_REPEATS: u64 = 16;

const SLOW_DRIVER: &str = "Still waiting for the driver's first games. If they should be quick, \
                           check that it ends each reply with a line feed and flushes stdout.";

/// Shows the events of a run as they happen.
pub struct Progress {
    output: Output,
    bars: MultiProgress,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The bar for the replay of stored games.
    checking: Option<ProgressBar>,
    steps: Vec<Step>,
    /// The status line for a cluster's queue.
    queue: Option<ProgressBar>,
    /// When to print the queue's next line, if there is no terminal.
    queue_timer: Option<QueueTimer>,
    /// The warnings that have been shown.
    warned: Vec<Warning>,
    /// How many games have had a forfeit or a restart.
    failures: u32,
    warned_of_repeats: bool,
    warned_of_slow_driver: bool,
}

struct QueueTimer {
    /// The time of the first queue event.
    began: Instant,
    /// How long after `began` the next line is due.
    due: Duration,
}

/// The progress of one pairing.
struct Step {
    name: String,
    players: [String; 2],
    /// Whether the results and faults get lines of their own under the bar.
    is_detailed: bool,
    /// `None` if there is no terminal.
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
                console::say(format!("The old run is now in {}", path.display()));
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
            Event::DriverIsSlow => {
                if !state.warned_of_slow_driver {
                    state.warned_of_slow_driver = true;
                    self.bars.suspend(|| console::say(wrap(SLOW_DRIVER)));
                }
            }
            Event::Queue(text) => self.show_queue(&mut state, text),
            Event::Retrying => console::say("Replaying the pairs that had a forfeit or a restart."),
            Event::Verified(games) => {
                if let Some(bar) = &state.checking {
                    bar.inc(games);
                }
            }
            Event::Playing { spec, tallies, waiting, folder } => {
                state.clear();
                announce_start(folder, tallies, waiting);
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
        let Some(transcript) = &game.record.transcript.0 else { return };
        if self.output.quiet {
            return;
        }
        let mut state = lock(&self.state);
        state.failures += 1;
        if state.failures > MAX_FAILURES_SHOWN {
            return;
        }

        let (_, pair) = game.key;
        let heading = transcript.lines().next().unwrap_or_default();
        let mut text = format!("Pair {}: {heading}", pair + 1);
        if state.failures == MAX_FAILURES_SHOWN {
            text += " Later faults are only counted.";
        }
        self.bars.suspend(|| console::say(wrap(&text)));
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
        if (are_left_out || are_alike) && tally.end.is_none() && !state.warned_of_repeats {
            state.warned_of_repeats = true;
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
        if state.queue.is_none() {
            state.queue = self.bar("{wide_msg}", 0);
        }
        if let Some(line) = &state.queue {
            line.set_message(text.to_owned());
            return;
        }
        let first_timer = || QueueTimer { began: Instant::now(), due: FIRST_LINE_DELAY };
        let timer = state.queue_timer.get_or_insert_with(first_timer);
        if timer.began.elapsed() >= timer.due {
            console::say(text);
            timer.due = 2 * timer.began.elapsed();
        }
    }

    /// Adds a progress bar, unless there is no terminal to draw it on.
    fn bar(&self, template: &str, length: u64) -> Option<ProgressBar> {
        if self.bars.is_hidden() {
            return None;
        }
        let style = ProgressStyle::with_template(template).ok()?.progress_chars("=> ");
        Some(self.bars.add(ProgressBar::new(length).with_style(style)))
    }

    /// Starts to show the progress of each pairing.
    fn steps(&self, spec: &RunSpec, tallies: &[Tally]) -> Vec<Step> {
        let names: Vec<String> =
            (0..tallies.len()).map(|pairing| spec.names(pairing).join(" vs ")).collect();
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let width = longest.min(MAX_NAME_WIDTH);
        let template = format!("{{prefix:{width}!}} [{{bar:12}}] {{msg}}");

        let mut steps = Vec::new();
        for (pairing, name) in names.into_iter().enumerate() {
            let tally = &tallies[pairing];
            let bar = self.bar(&template, tally.max_pairs).map(|bar| bar.with_prefix(name.clone()));
            let due = if bar.is_some() { Duration::ZERO } else { FIRST_LINE_DELAY };
            let mut step = Step {
                name,
                players: spec.names(pairing).map(String::from),
                is_detailed: tallies.len() <= MAX_DETAILED,
                bar,
                began: Instant::now(),
                resumed: tally.played,
                due,
            };
            step.update(tally);
            steps.push(step);
        }
        steps
    }
}

/// Says where a run plays and what it resumes from. `waiting` stored games are in no tally yet.
fn announce_start(folder: &Path, tallies: &[Tally], waiting: u64) {
    let folder = folder.display();
    let stored: u64 = tallies.iter().map(Tally::games_played).sum();
    if stored == 0 {
        console::say(format!("Playing in {folder}"));
    } else {
        console::say(format!("Resuming after {} in {folder}", counted(stored, "game")));
    }
    if waiting > 0 {
        let games = counted(waiting, "later game");
        console::say(format!("{games} had finished too, and will not be played again."));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

impl State {
    fn clear(&mut self) {
        let step_bars = self.steps.drain(..).map(|step| step.bar);
        for bar in step_bars.chain([self.checking.take(), self.queue.take()]).flatten() {
            bar.finish_and_clear();
        }
    }
}

impl Step {
    /// Redraws the bar or prints a line, if an update is due or the pairing has ended.
    fn update(&mut self, tally: &Tally) {
        let elapsed = self.began.elapsed();
        if tally.end.is_none() && elapsed < self.due {
            return;
        }
        let pairs_left = pairs_left(tally);
        let mut text = self.first_line(tally, pairs_left, elapsed);
        let details = self.details(tally);

        if let Some(bar) = &self.bar {
            if self.is_detailed {
                for line in details {
                    text += &format!("\n  {line}");
                }
            }
            bar.set_length(tally.played + pairs_left);
            bar.set_position(tally.played);
            bar.set_message(text);
            self.due = elapsed + REDRAW_INTERVAL;
        } else {
            for line in details {
                text += &format!("; {line}");
            }
            console::say(format!("{}: {text}", self.name));
            self.due = elapsed + elapsed.min(MAX_LINE_DELAY);
        }
    }

    /// The games and the score so far, and then the verdict or the time left.
    fn first_line(&self, tally: &Tally, pairs_left: u64, elapsed: Duration) -> String {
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
        text
    }

    /// The results so far, and then any faults.
    fn details(&self, tally: &Tally) -> Vec<String> {
        let mut lines = Vec::new();
        if tally.games() > 0 {
            lines.push(results_in_words(tally));
        }
        let players = self.players.each_ref().map(String::as_str);
        let faults: FaultTotals = tally.faults.by_party(players).collect();
        if !faults.0.is_empty() {
            lines.push(faults.in_words());
        }
        lines
    }
}

/// An estimate of how many more pairs a pairing will play.
fn pairs_left(tally: &Tally) -> u64 {
    if tally.end.is_some() {
        return 0;
    }
    let to_cap = tally.max_pairs.saturating_sub(tally.played);
    match tally.games_to_come() {
        Some(games) => to_cap.min(games / tally.games_per_pair),
        None => to_cap,
    }
}

fn results_in_words(tally: &Tally) -> String {
    let [losses, draws, wins] = tally.results;
    let counts = if tally.games_per_pair <= 2 {
        format!("W {wins} D {draws} L {losses}")
    } else {
        format!("first in {wins}, tied for first in {draws}")
    };
    let is_self_play = tally.games_per_pair <= 1;
    if is_self_play {
        return counts;
    }

    let elo = running_elo(&tally.scores);
    match tally.scores.pentanomial() {
        Some(pairs) => format!("Elo {elo}, {counts}, pentanomial {pairs:?}"),
        None => format!("Elo {elo}, {counts}"),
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
