//! Plays the schedule, and prints and writes each game as it ends.
//!
//! OpenBench stops reading at a blank line, so none is printed before the last game. Fishtest counts
//! each line that has `disconnect`, `stall`, `on time` or `timeout`, so only a game's own line may.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use chrono::{DateTime, Local};

use super::config::{self, Config, Finished};
use super::pgn::{Description, FinishedGame};
use super::scoreboard::Scoreboard;
use super::settings::{OutputFile, Settings};
use super::{Tool, engines, print};
use crate::analysis::{Variety, few_distinct_games};
use crate::arena::{GameRecord, Termination};
use crate::cancel::lock;
use crate::cli::play_args::stop_on_interrupt_then;
use crate::cli::{Status, console};
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::Referee;
use crate::protocol::EngineInfo;
use crate::run::{Runner, Schedule, ScheduledGame};

struct Tournament<'a> {
    settings: &'a Settings,
    engines: Vec<EngineInfo>,
    referee: Box<dyn Referee>,
    config: Config,
    id: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    finished: Finished,
    scoreboard: Scoreboard,
    /// When each game in progress began.
    began: BTreeMap<u64, DateTime<Local>>,
    pgn: Option<File>,
    epd: Option<File>,
    /// Of all that the PGN file holds.
    crc: crc32fast::Hasher,
    /// By player, its losses on time and its crashes.
    faults: BTreeMap<usize, [u64; 2]>,
    /// By pairing.
    varieties: Vec<Variety>,
    /// The pairing of the latest game.
    latest: usize,
    /// Set once no more games are to count. It is a failure unless an SPRT has decided.
    stopped: Option<Status>,
    has_failed_to_save: bool,
}

pub fn play(mut settings: Settings, config: Config, command: &str) -> Result<Status> {
    let (began, mut warnings) = (Instant::now(), Vec::new());
    settings.options.stop = stop_on_interrupt_then(|| {});
    if settings.spec.sources.book.is_none() && settings.tool == Tool::Fastchess {
        print("Warning: No opening book specified! Every game starts from the usual position.");
    }
    let engines = engines::introduce(&mut settings, |warning| warnings.push(warning))?;
    let (settings, id) = (&settings, config::id(&settings));
    let (finished, scoreboard) = config.restore(settings, &id)?;
    let state = Mutex::new(State::open(settings, finished.clone(), scoreboard)?);
    let tournament =
        Tournament { settings, engines, referee: settings.spec.referee()?, config, id, state };
    warnings.iter().for_each(|warning| tournament.warn(&mut lock(&tournament.state), warning));
    tournament.log_info(&settings.tool.version());
    tournament.log_info(&format!("Setting seed to: {}", settings.spec.seed));
    tournament.report_if_over_already();

    let numbers =
        (finished.below..settings.order.games()).filter(|game| !finished.later.contains(game));
    let numbers = numbers.take_while(|_| lock(&tournament.state).stopped.is_none());
    let runner = Runner::new(settings.options.clone());
    let played = runner.play_schedule(&settings.spec, numbers, &tournament);
    let status = tournament.end(played, command)?;
    drop(runner);
    let seconds = began.elapsed().as_secs();
    print("Finished match");
    if settings.tool == Tool::Fastchess {
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        print(&format!(
            "Total Time: {hours:02}:{minutes:02}:{seconds:02} (hours:minutes:seconds)\n"
        ));
    }
    Ok(status)
}

impl State {
    /// Opens the output files. A resumed tournament appends to them, whatever it was told.
    fn open(settings: &Settings, finished: Finished, scoreboard: Scoreboard) -> Result<Self> {
        let open = |OutputFile { path, appends }: &OutputFile| {
            let appends = *appends || finished.count() > 0;
            let file = File::options()
                .create(true)
                .write(true)
                .append(appends)
                .truncate(!appends)
                .open(path);
            file.map_err(|cause| Error::unusable(path, &cause))
        };
        let (pgn, epd) = (
            settings.pgn_file.as_ref().map(open).transpose()?,
            settings.epd_file.as_ref().map(open).transpose()?,
        );
        let mut crc = crc32fast::Hasher::new();
        if let Some(OutputFile { path, .. }) =
            settings.pgn_file.as_ref().filter(|it| settings.prints_crc && it.path.is_file())
        {
            let mut block = vec![0; 1 << 16];
            let hash_all = |mut file: File| -> io::Result<()> {
                while let count @ 1.. = file.read(&mut block)? {
                    crc.update(&block[..count]);
                }
                Ok(())
            };
            File::open(path).and_then(hash_all).map_err(|cause| Error::unreadable(path, &cause))?;
        }
        let varieties = vec![Variety::default(); settings.spec.pairings.len()];
        Ok(Self { finished, scoreboard, pgn, epd, crc, varieties, ..Self::default() })
    }
}

impl Schedule for Tournament<'_> {
    fn start(&self, number: u64) -> ScheduledGame<'_> {
        let Settings { order, spec, .. } = self.settings;
        let (game, mut state) = (order.game(number, spec), lock(&self.state));
        let [white, black] = game.players.map(|player| &spec.players[player].name);
        state.began.insert(number, Local::now());
        self.say(&format!("Started game {} of {} ({white} vs {black})", number + 1, order.games()));
        game
    }

    fn finish(
        &self,
        number: u64,
        scheduled: ScheduledGame,
        record: GameRecord,
    ) -> Result<ControlFlow<()>> {
        let began = lock(&self.state).began.remove(&number).unwrap_or_else(Local::now);
        let (settings, engines, referee) = (self.settings, &self.engines[..], &*self.referee);
        let game =
            FinishedGame { settings, engines, referee, number, scheduled, record: &record, began };
        let (description, mut state) = (game.describe()?, lock(&self.state));
        if state.stopped.is_none() {
            self.write_files(&mut state, &description)?;
            self.report(&mut state, &game, &description);
        }
        if state.stopped.is_some() {
            return Ok(ControlFlow::Break(()));
        }
        drop(state);
        std::thread::sleep(settings.wait);
        Ok(ControlFlow::Continue(()))
    }
}

impl Tournament<'_> {
    fn log_info(&self, lines: &str) {
        self.settings.log.info.iter().for_each(|log| log.write("INFO", "", lines));
    }

    fn say(&self, lines: &str) {
        print(lines);
        self.log_info(lines);
    }

    fn warn(&self, state: &mut State, warning: &str) {
        print(&warning.replace(|c: char| c.is_control() && c != '\n', " "));
        self.log_warning(state, warning);
    }

    fn log_warning(&self, state: &mut State, warning: &str) {
        self.settings.log.warnings.iter().for_each(|log| log.write("WARN", "", warning));
        state.stopped = state.stopped.or(self.settings.is_strict.then_some(Status::Fail));
    }

    fn write_files(
        &self,
        state: &mut State,
        Description { pgn, epd, .. }: &Description,
    ) -> Result<()> {
        let files = [
            (&mut state.pgn, &self.settings.pgn_file, pgn),
            (&mut state.epd, &self.settings.epd_file, epd),
        ];
        for (file, output, text) in files {
            if let Some((file, OutputFile { path, .. })) = file.as_mut().zip(output.as_ref()) {
                file.write_all(text.as_bytes())
                    .map_err(|it| Error::unwritable(path, &it).help("check the free space"))?;
            }
        }
        if let Some(OutputFile { path, .. }) =
            self.settings.pgn_file.as_ref().filter(|_| self.settings.prints_crc)
        {
            state.crc.update(pgn.as_bytes());
            self.say(&format!(
                "File {} has CRC32: {:#x}",
                path.display(),
                state.crc.clone().finalize()
            ));
        }
        Ok(())
    }

    fn report(&self, state: &mut State, game: &FinishedGame, description: &Description) {
        let (settings, FinishedGame { number, record, scheduled, .. }) = (self.settings, game);
        let (pairing, [white, black], result) =
            (settings.order.pairing(*number), game.names(), record.winner());
        description.warnings.iter().for_each(|warning| self.warn(state, warning));
        description.latencies.iter().for_each(|line| self.log_info(line));
        self.say(&format!(
            "Finished game {} ({white} vs {black}): {} {{{}}}",
            number + 1,
            result.as_pgn(),
            description.reason
        ));
        self.note_forfeit(state, game);

        let seat_of_first = usize::from(scheduled.players[0] != settings.spec.pairings[pairing].a);
        let has_counted =
            state.scoreboard.add(settings, *number, result.half_points(seat_of_first));
        state.varieties[pairing].add_game([white, scheduled.opening, &record.moves]);
        state.finished.add(*number);
        state.latest = pairing;

        let (count, report) = (state.finished.count(), &settings.report);
        let accepted = has_counted.then(|| state.scoreboard.accepted(settings, pairing)).flatten();
        let is_last = count == settings.order.games() || accepted.is_some();
        let rating_count =
            if report.has_pairs { settings.order.encounter(*number) + 1 } else { count };
        if is_last || count.is_multiple_of(report.score_interval) {
            state.scoreboard.score_line(settings, pairing).inspect(|line| self.say(line));
        }
        if is_last || has_counted && rating_count.is_multiple_of(report.rating_interval) {
            self.say(&state.scoreboard.block(settings, &self.engines, pairing));
        }
        self.announce(state, accepted);
        if count.is_multiple_of(settings.autosave_interval) {
            self.save(state);
        }
    }

    /// Ends the tournament if the SPRT has `accepted` a hypothesis.
    fn announce(&self, state: &mut State, accepted: Option<&str>) {
        let Some((hypothesis, sprt)) = accepted.zip(self.settings.report.sprt) else { return };
        state.stopped.get_or_insert(Status::Pass);
        if self.settings.tool == Tool::Fastchess && self.settings.report.is_cutechess_format {
            self.say("Tournament finished");
        } else if self.settings.tool == Tool::Fastchess {
            self.say(&format!(
                "SPRT ([{:.2}, {:.2}]) completed - {hypothesis} was accepted",
                sprt.elo0, sprt.elo1
            ));
        }
    }

    /// Prints the result of a resumed tournament that has no more games to play.
    fn report_if_over_already(&self) {
        let (settings, state) = (self.settings, &mut *lock(&self.state));
        let decided = (0..settings.spec.pairings.len())
            .find_map(|at| Some((at, state.scoreboard.accepted(settings, at)?)));
        if decided.is_some() || state.finished.count() >= settings.order.games() {
            self.say(&state.scoreboard.block(
                settings,
                &self.engines,
                decided.map_or(0, |(at, _)| at),
            ));
            self.announce(state, decided.map(|(_, hypothesis)| hypothesis));
        }
    }

    fn note_forfeit(&self, state: &mut State, game: &FinishedGame) {
        let (record, number) = (game.record, game.number + 1);
        if let Some(transcript) = &record.transcript.0 {
            self.log_warning(
                state,
                &format!("Game {number}: {}", transcript.lines().next().unwrap_or_default()),
            );
        }
        let has_crashed = record.termination.may_be_transient();
        if has_crashed || record.termination == Termination::TimeForfeit {
            let loser = game.scheduled.players[usize::from(record.is_forfeited_by(1))];
            state.faults.entry(loser).or_default()[usize::from(has_crashed)] += 1;
        }
        if has_crashed && !self.settings.recovers {
            self.say(&format!("An engine crashed in game {number}, and -recover was not given. Stopping the tournament."));
            state.stopped = Some(Status::Fail);
        }
    }

    fn save(&self, state: &mut State) {
        if self.settings.tool == Tool::Fastchess
            && let Err(cause) =
                self.config.save(self.settings, &self.id, &state.finished, &state.scoreboard)
            && !std::mem::replace(&mut state.has_failed_to_save, true)
        {
            console::say(format!(
                "Cannot write {}, so this run cannot be resumed: {cause}",
                self.config.path.display()
            ));
        }
    }

    /// Saves the tournament, and prints what comes after its last game.
    fn end(&self, played: Result<()>, command: &str) -> Result<Status> {
        let (settings, state) = (self.settings, &mut *lock(&self.state));
        self.save(state);
        let is_cut_short = played.is_err() || matches!(state.stopped, Some(Status::Fail));
        if is_cut_short && state.scoreboard.has_results(state.latest) {
            self.say(&state.scoreboard.block(settings, &self.engines, state.latest));
        }
        for (pairing, variety) in state.varieties.iter().enumerate() {
            few_distinct_games(settings.spec.names(pairing), variety).inspect(console::warning);
        }
        if !state.faults.is_empty() && !settings.report.is_cutechess_format {
            let lines = state.faults.iter().map(|(&player, [late, crashed])| {
                format!(
                    "Player: {}\n  Timeouts: {late}\n  Crashed: {crashed}\n",
                    settings.spec.players[player].name
                )
            });
            print(&format!("\n{}", String::from_iter(lines)));
        }
        if is_cut_short && settings.tool == Tool::Fastchess && !state.has_failed_to_save {
            let path = self.config.path.display();
            self.say(&format!("Tournament was interrupted. To resume the tournament, run: {command} -config file={path}"));
        }
        match played {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => Ok(if is_cut_short { Status::Fail } else { Status::Pass }),
        }
    }
}
