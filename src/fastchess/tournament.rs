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
use super::cutechess::pgn::PgnQueue;
use super::cutechess::{self, CutechessReporter};
use super::description::{Description, describe};
use super::files::{Addition, GameFiles};
use super::game::FinishedGame;
use super::handshake::introduce;
use super::output::FastchessReporter;
use super::pgn::hours_minutes_seconds;
use super::reporter::{Announcement, Reporter};
use super::settings::Settings;
use super::terminal::Terminal;
use super::tool::Tool;
use crate::analysis::{Variety, few_distinct_games};
use crate::arena::GameRecord;
use crate::cancel::lock;
use crate::error::{Error, ErrorKind, Result};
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
    referee: Box<dyn Referee>,
    /// The [`tournament_id`], which is saved with the results.
    id: String,
    state: Mutex<State<'a>>,
}

/// What changes as games are played. A worker holds its lock while it prints, so that the lines of
/// two games do not mix.
struct State<'a> {
    progress: Progress,
    reporter: Box<dyn Reporter + 'a>,
    files: GameFiles,
    /// cutechess writes its PGN in the order of the games' numbers, and fastchess as they end.
    pgn_queue: Option<PgnQueue>,
    /// When each game in progress began, by its number.
    start_times: BTreeMap<u64, DateTime<Local>>,
    /// How much the games of each pairing differ from each other.
    varieties: Vec<Variety>,
    /// Set once no more games are to count, though some may be unplayed.
    stopped: Option<Completion>,
    /// Whether there is a `-config` file that this tournament could be resumed from.
    is_saved: bool,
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
        mut record: GameRecord,
    ) -> Result<ControlFlow<()>> {
        if self.settings.tool == Tool::Cutechess {
            cutechess::ending::rule_on_forfeit(&mut record, scheduled.opening, &*self.referee)?;
        }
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
        let mut description = match self.settings.tool {
            Tool::Fastchess => describe(&game)?,
            Tool::Cutechess => cutechess::pgn::describe(&game)?,
        };

        let mut state = lock(&self.state);
        if state.stopped.is_none() {
            self.store_game(&mut state, &game, &mut description)?;
            self.print_game(&mut state, &game, &description);
            self.note_forfeit(&mut state, &game);
            self.report_game(&mut state, &game);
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
        config.complete_last_game()?;
        let reporter: Box<dyn Reporter> = match settings.tool {
            Tool::Fastchess => Box::new(FastchessReporter::new(settings, engines)),
            Tool::Cutechess => Box::new(CutechessReporter::new(settings)),
        };
        let state = State {
            files: GameFiles::open(settings, &progress)?,
            pgn_queue: (settings.tool == Tool::Cutechess).then(PgnQueue::default),
            progress,
            reporter,
            start_times: BTreeMap::new(),
            varieties: vec![Variety::default(); settings.spec.pairings.len()],
            stopped: None,
            is_saved: config.is_resumed() && config.path.is_file(),
            has_failed_to_save: false,
        };
        Ok(Self {
            settings,
            engines,
            config,
            terminal,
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
        let announcement = state.reporter.at_start(&state.progress);
        self.announce(state, announcement);
    }

    /// The numbers of the games that have no result yet. They run out early if the tournament stops.
    fn games_to_play(&self) -> impl Iterator<Item = u64> + Send {
        let finished = lock(&self.state).progress.finished.clone();
        let missing = finished.missing(self.settings.order.games());
        missing.take_while(|_| lock(&self.state).stopped.is_none())
    }

    /// Adds a game to the results and to the files. If that fails, the tournament stops without it.
    fn store_game(
        &self,
        state: &mut State,
        game: &FinishedGame,
        description: &mut Description,
    ) -> Result<()> {
        if let Some(queue) = &mut state.pgn_queue {
            description.pgn = queue.pass(game.number, std::mem::take(&mut description.pgn));
        }
        let earlier_progress = state.progress.clone();
        state.progress.add(game);

        let additions = state.files.additions(description);
        let saved = self.autosave(state, &additions);
        let stored = saved.and_then(|()| state.files.add_game(description, &additions));
        if stored.is_err() {
            state.progress = earlier_progress;
            state.stopped = Some(Completion::CutShort);
        }
        stored
    }

    /// Saves the tournament if that is due before the `additions` of its latest game are written.
    ///
    /// A game that is in the files but not in the saved tournament would be there twice after resuming.
    /// So once there can be a saved tournament, no game is written unless it has been saved.
    fn autosave(&self, state: &mut State, additions: &[Addition]) -> Result<()> {
        let interval = self.settings.autosave_interval;
        if additions.is_empty() || (interval == 0 && !state.is_saved) {
            if state.progress.finished.count().is_multiple_of(interval) {
                self.save_or_say_so(state, &[]);
            }
            return Ok(());
        }
        if !state.is_saved {
            self.save_or_say_so(state, additions);
            return Ok(());
        }
        self.config.save(self.settings, &self.id, &state.progress, additions).map_err(|cause| {
            Error::unwritable(&self.config.path, &cause)
                .help("check the free space, or name another file with -config outname=FILE")
        })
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
        let reason = match self.settings.tool {
            Tool::Fastchess => game.reason(),
            Tool::Cutechess => cutechess::ending::reason(game),
        };
        self.say(&format!(
            "Finished game {} ({white} vs {black}): {} {{{reason}}}",
            game.number + 1,
            game.record.winner().as_pgn()
        ));
    }

    /// Logs a forfeit. A crash stops the tournament unless `-recover` was given.
    fn note_forfeit(&self, state: &mut State, game: &FinishedGame) {
        let record = game.record;
        let number = game.number + 1;
        if let Some(transcript) = &record.transcript.0 {
            let heading = transcript.lines().next().unwrap_or_default();
            self.log_warning(state, &format!("Game {number}: {heading}"));
        }

        if record.termination.may_be_transient() && !self.settings.recovers {
            let line = format!(
                "An engine crashed in game {number}, and -recover was not given. Stopping the \
                 tournament."
            );
            match self.settings.tool {
                Tool::Fastchess => self.say(&line),
                Tool::Cutechess => self.terminal.note(&line),
            }
            state.stopped = Some(Completion::CutShort);
        }
    }

    /// Prints the results that are due after a game.
    fn report_game(&self, state: &mut State, game: &FinishedGame) {
        let [white, _] = game.names();
        let pairing = self.settings.order.pairing(game.number);
        state.varieties[pairing].add_game([white, game.scheduled.opening, &game.record.moves]);

        let announcement = state.reporter.after_game(game, &state.progress);
        self.announce(state, announcement);
    }

    /// Prints results, and stops the tournament if they decide its SPRT.
    fn announce(&self, state: &mut State, announcement: Announcement) {
        for lines in &announcement.lines {
            self.say(lines);
        }
        if announcement.is_decided {
            state.stopped.get_or_insert(Completion::Finished);
        }
    }

    /// Writes the `-config` file, which only fastchess has. A failure is reported once, and the games
    /// go on.
    fn save_or_say_so(&self, state: &mut State, additions: &[Addition]) {
        if self.settings.tool != Tool::Fastchess {
            return;
        }
        match self.config.save(self.settings, &self.id, &state.progress, additions) {
            Ok(()) => state.is_saved = true,
            Err(_) if state.has_failed_to_save => {}
            Err(cause) => {
                state.has_failed_to_save = true;
                let path = self.config.path.display();
                let consequence = if state.is_saved {
                    "it stays as it was last saved"
                } else {
                    "this run cannot be resumed"
                };
                self.terminal.note(&format!("Cannot write {path}, so {consequence}: {cause}"));
            }
        }
    }

    /// Saves the tournament, and prints what comes after its last game. `played` is the runner's result.
    fn end(&self, played: Result<()>, command: &str) -> Result<Completion> {
        let settings = self.settings;
        let state = &mut *lock(&self.state);
        self.save_or_say_so(state, &[]);
        let played = write_waiting_games(state).and(played);

        let is_cut_short = played.is_err() || state.stopped == Some(Completion::CutShort);
        for lines in state.reporter.at_end(&state.progress, is_cut_short) {
            self.say(&lines);
        }
        for (pairing, variety) in state.varieties.iter().enumerate() {
            if let Some(warning) = few_distinct_games(settings.spec.names(pairing), variety) {
                self.terminal.warning(&warning);
            }
        }
        if is_cut_short && state.is_saved {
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

    /// Prints lines, and logs them as information.
    fn say(&self, lines: &str) {
        self.terminal.print(lines);
        self.settings.log.write_info(lines);
    }

    /// Prints a warning and logs it. It may quote an engine, so control characters are left out.
    fn warn(&self, state: &mut State, warning: &str) {
        let printable = warning.replace(|c: char| c.is_control() && c != '\n', " ");
        match self.settings.tool {
            Tool::Fastchess => self.terminal.print(&printable),
            Tool::Cutechess => self.terminal.note(&printable),
        }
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

/// Writes the games that were held back for an earlier one, which the tournament has stopped without.
fn write_waiting_games(state: &mut State) -> Result<()> {
    let Some(queue) = &mut state.pgn_queue else {
        return Ok(());
    };
    let waiting = Description { pgn: queue.take_rest(), ..Description::default() };
    let additions = state.files.additions(&waiting);
    state.files.add_game(&waiting, &additions)
}
