//! Plays a tournament, and prints and writes each game as it ends.
//!
//! OpenBench stops reading at a blank line, so none is printed before the last game. Fishtest counts
//! each line that has `disconnect`, `stall`, `on time` or `timeout`, so only a game's own line may.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use chrono::{DateTime, Local};

use super::config::{Config, Progress, tournament_id};
use super::description::{Description, describe};
use super::files::GameFiles;
use super::game::FinishedGame;
use super::handshake::introduce;
use super::output::{self, Faults, Output};
use super::pgn::hours_minutes_seconds;
use super::settings::Settings;
use super::terminal::Terminal;
use super::tool::Tool;
use crate::analysis::{Variety, few_distinct_games};
use crate::arena::{GameRecord, Termination};
use crate::cancel::lock;
use crate::error::{ErrorKind, Result};
use crate::game_api::Referee;
use crate::protocol::EngineInfo;
use crate::run::{GameSchedule, Runner, ScheduledGame};

/// How a command ended, if not with an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completion {
    /// Every game was played, or the SPRT decided.
    Finished,
    /// Ctrl-C, a crash without `-recover` or a warning under `-strict` stopped the tournament.
    CutShort,
}

/// Plays the games that `config` does not have yet. `command` is how the user started this program.
pub fn play(
    mut settings: Settings,
    config: &Config,
    command: &str,
    terminal: &dyn Terminal,
) -> Result<Completion> {
    let began = Instant::now();
    settings.options.stop = terminal.stop_on_interrupt();
    if settings.spec.sources.book.is_none() && settings.tool == Tool::Fastchess {
        terminal.print(
            "Warning: No opening book specified! Every game starts from the usual position.",
        );
    }

    let introductions = introduce(&mut settings)?;
    let tournament = Tournament::open(&settings, &introductions.engines, config, terminal)?;
    tournament.begin(&introductions.warnings);

    let runner = Runner::new(settings.options.clone());
    let played = runner.play_schedule(&settings.spec, tournament.games_to_play(), &tournament);
    let completion = tournament.end(played, command)?;
    // The engines are shut down before the match is called finished.
    drop(runner);

    terminal.print("Finished match");
    if settings.tool == Tool::Fastchess {
        let time = hours_minutes_seconds(began.elapsed().as_secs());
        terminal.print(&format!("Total Time: {time} (hours:minutes:seconds)\n"));
    }
    Ok(completion)
}

struct Tournament<'a> {
    settings: &'a Settings,
    engines: &'a [EngineInfo],
    config: &'a Config,
    terminal: &'a dyn Terminal,
    output: Box<dyn Output + 'a>,
    referee: Box<dyn Referee>,
    /// The [`tournament_id`], which is saved with the results.
    id: String,
    state: Mutex<State>,
}

/// What changes as games are played. A worker holds its lock while it prints, so that the lines of
/// two games do not mix.
struct State {
    progress: Progress,
    files: GameFiles,
    /// When each game in progress began, by its number.
    start_times: BTreeMap<u64, DateTime<Local>>,
    /// The forfeits of each player that has any.
    faults: BTreeMap<usize, Faults>,
    /// How much the games of each pairing differ from each other.
    varieties: Vec<Variety>,
    /// The pairing of the game that ended last.
    latest_pairing: usize,
    /// Set once no more games are to count, though some may be unplayed.
    stopped: Option<Completion>,
    has_failed_to_save: bool,
}

impl GameSchedule for Tournament<'_> {
    fn start(&self, number: u64) -> ScheduledGame<'_> {
        let Settings { order, spec, .. } = self.settings;
        let game = order.game(number, spec);
        let [white, black] = game.players.map(|player| &spec.players[player].name);

        let mut state = lock(&self.state);
        state.start_times.insert(number, Local::now());
        self.say(&format!("Started game {} of {} ({white} vs {black})", number + 1, order.games()));
        game
    }

    fn finish(
        &self,
        number: u64,
        scheduled: ScheduledGame,
        record: GameRecord,
    ) -> Result<ControlFlow<()>> {
        let began = lock(&self.state).start_times.remove(&number).unwrap_or_else(Local::now);
        let game = FinishedGame {
            settings: self.settings,
            engines: self.engines,
            number,
            scheduled,
            opening: self.referee.history(scheduled.opening)?,
            record: &record,
            began,
        };
        // Replaying the game is the slow part, so it is done without the lock.
        let description = describe(&game)?;

        let mut state = lock(&self.state);
        if state.stopped.is_none() {
            state.files.add_game(&description)?;
            self.print_game(&mut state, &game, &description);
            self.note_forfeit(&mut state, &game);
            self.count_game(&mut state, &game);
        }
        if state.stopped.is_some() {
            return Ok(ControlFlow::Break(()));
        }
        drop(state);

        std::thread::sleep(self.settings.wait);
        Ok(ControlFlow::Continue(()))
    }
}

impl<'a> Tournament<'a> {
    /// Takes up the saved results, if there are any, and opens the output files.
    fn open(
        settings: &'a Settings,
        engines: &'a [EngineInfo],
        config: &'a Config,
        terminal: &'a dyn Terminal,
    ) -> Result<Self> {
        let id = tournament_id(settings);
        let progress = config.restore(settings, &id)?;
        let state = State {
            files: GameFiles::open(settings, &progress)?,
            progress,
            start_times: BTreeMap::new(),
            faults: BTreeMap::new(),
            varieties: vec![Variety::default(); settings.spec.pairings.len()],
            latest_pairing: 0,
            stopped: None,
            has_failed_to_save: false,
        };
        Ok(Self {
            settings,
            engines,
            config,
            terminal,
            output: output::select(settings, engines),
            referee: settings.spec.referee()?,
            id,
            state: Mutex::new(state),
        })
    }

    /// Prints and logs what comes before the first game.
    fn begin(&self, warnings: &[String]) {
        let state = &mut *lock(&self.state);
        for warning in warnings {
            self.warn(state, warning);
        }
        self.settings.log.write_info(&self.settings.tool.version());
        self.settings.log.write_info(&format!("Setting seed to: {}", self.settings.spec.seed));
        self.print_result_if_over(state);
    }

    /// Prints the result of a resumed tournament that has no more games to play.
    fn print_result_if_over(&self, state: &mut State) {
        for pairing in 0..self.settings.spec.pairings.len() {
            if let Some(hypothesis) = self.accepted_hypothesis(state, pairing) {
                self.print_ratings(state, pairing);
                self.conclude_sprt(state, hypothesis);
                return;
            }
        }
        if state.progress.finished.count() >= self.settings.order.games() {
            self.print_ratings(state, 0);
        }
    }

    /// The numbers of the games that have no result yet. They run out early if the tournament stops.
    fn games_to_play(&self) -> impl Iterator<Item = u64> + Send {
        let finished = lock(&self.state).progress.finished.clone();
        let missing = finished.missing(self.settings.order.games());
        missing.take_while(|_| lock(&self.state).stopped.is_none())
    }

    /// Prints the warnings about a game, and its line `Finished game`.
    fn print_game(&self, state: &mut State, game: &FinishedGame, description: &Description) {
        if let Some(line) = state.files.crc_line() {
            self.say(&line);
        }
        for warning in &description.warnings {
            self.warn(state, warning);
        }
        for line in &description.latencies {
            self.settings.log.write_info(line);
        }

        let [white, black] = game.names();
        self.say(&format!(
            "Finished game {} ({white} vs {black}): {} {{{}}}",
            game.number + 1,
            game.record.winner().as_pgn(),
            game.reason()
        ));
    }

    /// Logs and counts a forfeit. A crash stops the tournament unless `-recover` was given.
    fn note_forfeit(&self, state: &mut State, game: &FinishedGame) {
        let record = game.record;
        let number = game.number + 1;
        if let Some(transcript) = &record.transcript.0 {
            let heading = transcript.lines().next().unwrap_or_default();
            self.log_warning(state, &format!("Game {number}: {heading}"));
        }

        let [white, black] = game.scheduled.players;
        let loser = if record.is_forfeited_by(1) { black } else { white };
        let has_crashed = record.termination.may_be_transient();
        if has_crashed {
            state.faults.entry(loser).or_default().crashes += 1;
        } else if record.termination == Termination::TimeForfeit {
            state.faults.entry(loser).or_default().timeouts += 1;
        }

        if has_crashed && !self.settings.recovers {
            self.say(&format!(
                "An engine crashed in game {number}, and -recover was not given. Stopping the \
                 tournament."
            ));
            state.stopped = Some(Completion::CutShort);
        }
    }

    /// Adds a game to the results. Prints the score and the ratings, and saves, if any is due.
    fn count_game(&self, state: &mut State, game: &FinishedGame) {
        let Settings { spec, order, report, .. } = self.settings;
        let pairing = order.pairing(game.number);
        let [white, _] = game.scheduled.players;
        let seat_of_first = if white == spec.pairings[pairing].a { 0 } else { 1 };
        let half_points = game.record.winner().half_points(seat_of_first);

        let counts_changed = state.progress.scoreboard.add(self.settings, game.number, half_points);
        state.progress.finished.add(game.number);
        let white_name = spec.players[white].name.as_str();
        state.varieties[pairing].add_game([white_name, game.scheduled.opening, &game.record.moves]);
        state.latest_pairing = pairing;

        let accepted = if counts_changed { self.accepted_hypothesis(state, pairing) } else { None };
        let games_played = state.progress.finished.count();
        let is_last = games_played == order.games() || accepted.is_some();

        if (is_last || games_played.is_multiple_of(report.score_interval))
            && let Some(line) = self.output.score_line(&state.progress.scoreboard, pairing)
        {
            self.say(&line);
        }
        let samples =
            if report.has_pairs { order.encounter(game.number) + 1 } else { games_played };
        if is_last || (counts_changed && samples.is_multiple_of(report.rating_interval)) {
            self.print_ratings(state, pairing);
        }
        if let Some(hypothesis) = accepted {
            self.conclude_sprt(state, hypothesis);
        }
        if games_played.is_multiple_of(self.settings.autosave_interval) {
            self.save(state);
        }
    }

    fn accepted_hypothesis(&self, state: &State, pairing: usize) -> Option<&'static str> {
        state.progress.scoreboard.counts[pairing].accepted_hypothesis(&self.settings.report)
    }

    /// Stops the tournament because its SPRT has accepted `hypothesis`.
    fn conclude_sprt(&self, state: &mut State, hypothesis: &str) {
        state.stopped.get_or_insert(Completion::Finished);
        // cutechess says no more than its line of the SPRT does.
        if self.settings.tool == Tool::Fastchess
            && let Some(sprt) = &self.settings.report.sprt
        {
            self.say(&self.output.sprt_completed(sprt, hypothesis));
        }
    }

    /// Writes the `-config` file, which only fastchess has. A failure is reported once, and the games
    /// go on.
    fn save(&self, state: &mut State) {
        if self.settings.tool != Tool::Fastchess {
            return;
        }
        if let Err(cause) = self.config.save(self.settings, &self.id, &state.progress)
            && !state.has_failed_to_save
        {
            state.has_failed_to_save = true;
            let path = self.config.path.display();
            self.terminal
                .note(&format!("Cannot write {path}, so this run cannot be resumed: {cause}"));
        }
    }

    /// Saves the tournament, and prints what comes after its last game. `played` is the runner's result.
    fn end(&self, played: Result<()>, command: &str) -> Result<Completion> {
        let settings = self.settings;
        let state = &mut *lock(&self.state);
        self.save(state);

        let is_cut_short = played.is_err() || state.stopped == Some(Completion::CutShort);
        let has_results = state.progress.scoreboard.counts[state.latest_pairing].games() > 0;
        if is_cut_short && has_results {
            self.print_ratings(state, state.latest_pairing);
        }
        for (pairing, variety) in state.varieties.iter().enumerate() {
            if let Some(warning) = few_distinct_games(settings.spec.names(pairing), variety) {
                self.terminal.warning(&warning);
            }
        }
        if let Some(summary) = self.output.fault_summary(&state.faults) {
            self.terminal.print(&summary);
        }
        if is_cut_short && settings.tool == Tool::Fastchess && !state.has_failed_to_save {
            let path = self.config.path.display();
            self.say(&format!(
                "Tournament was interrupted. To resume the tournament, run: {command} -config \
                 file={path}"
            ));
        }

        match played {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ if is_cut_short => Ok(Completion::CutShort),
            _ => Ok(Completion::Finished),
        }
    }

    fn print_ratings(&self, state: &State, pairing: usize) {
        self.say(&self.output.ratings(&state.progress.scoreboard, pairing));
    }

    /// Prints lines, and logs them as information.
    fn say(&self, lines: &str) {
        self.terminal.print(lines);
        self.settings.log.write_info(lines);
    }

    /// Prints a warning and logs it. It may quote an engine, so control characters are left out.
    fn warn(&self, state: &mut State, warning: &str) {
        self.terminal.print(&warning.replace(|c: char| c.is_control() && c != '\n', " "));
        self.log_warning(state, warning);
    }

    /// Logs a warning. Under `-strict`, that stops the tournament.
    fn log_warning(&self, state: &mut State, warning: &str) {
        self.settings.log.write_warning(warning);
        if self.settings.is_strict {
            state.stopped.get_or_insert(Completion::CutShort);
        }
    }
}
