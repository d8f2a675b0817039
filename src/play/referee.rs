//! The arena of a game whose rules are in this process.

use std::sync::Arc;

use super::contestant::{Contestant, Forfeit, Kind, Mishap, Played};
use super::game_loop::Restarts;
use super::{Arena, BotInfo, GameRecord, GameSpec, Query, Sheet, Snapshot};
use super::{Consultation, Frames, Strength, Versions, game_loop, sheet};
use crate::cancel::Cancellation;
use crate::engine::{EngineOptions, History, Pool, Program, Setup, Timing};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Bot, Family, Game, Outcome, START, Settings, set_up};
use crate::games;
use crate::text::unknown;

/// The bot that every game has, which plays any legal move.
const RANDOM: BotInfo = BotInfo { name: "random", version: 1, budgeted: false };

pub struct Referee<G: Game> {
    pub rules: G::Rules,
    bots: Vec<Bot<G>>,
    contestants: Vec<Contestant<G>>,
    pool: Pool,
}

impl<G: Game> Referee<G> {
    pub fn new(rules: G::Rules, bots: Vec<Bot<G>>) -> Self {
        Self { rules, bots, contestants: Vec::new(), pool: Pool::default() }
    }

    /// The move that a bot makes here in the game of `seed`, unless the game is over.
    pub fn choose(&self, bot: usize, game: &G, seed: u64) -> Option<G::Move> {
        // A bot looks at neither.
        let (history, cancel) = (History::default(), Cancellation::default());
        let mut seated = self.contestants[bot].sit(&self.pool, &history, seed, &cancel).ok()?;
        let played =
            game.outcome().is_none().then(|| seated.choose(game, &history, None, &cancel))?;
        played.ok().map(|played| played.mv)
    }

    fn play_once(
        &self,
        game_spec: &GameSpec,
        restarts: &mut Restarts,
        cancel: &Cancellation,
    ) -> Result<(GameRecord, Option<Forfeit>)> {
        let is_engine = |&player: &usize| matches!(self.contestants[player].kind, Kind::Engine(..));
        let (game, history) = if game_spec.players.iter().any(is_engine) {
            game_loop::begin::<G>(&self.rules, game_spec.opening)?
        } else {
            (set_up(&self.rules, game_spec.opening)?, History::default())
        };
        let sit = |seat: usize| {
            let seated = self.contestants[game_spec.players[seat]].sit(
                &self.pool,
                &history,
                game_spec.seed,
                cancel,
            );
            seated.map_err(|error| error.about(game_spec.names[seat]))
        };
        let mut seats = [sit(0)?, sit(1)?];
        for (seat, seated) in seats.iter_mut().enumerate() {
            if let Some((fault, traffic)) = seated.take_restart() {
                let name = game_spec.names[seat];
                restarts.counts[seat] += 1;
                let heading =
                    format!("`{name}` failed before the game, and was restarted: {fault}.");
                restarts.transcript.add(&heading, &traffic);
            }
        }
        game_loop::play(game, history, seats, game_spec, cancel)
    }
}

impl<G: Game> Arena for Referee<G> {
    fn versions(&self) -> Versions {
        Versions { rules: G::RULES_VERSION, openings: G::OPENINGS_VERSION }
    }

    fn family(&self) -> Option<Family> {
        games::family::<G>(&self.rules)
    }

    fn bots(&self) -> Vec<BotInfo> {
        let info =
            |bot: &Bot<G>| BotInfo { name: bot.name, version: bot.version, budgeted: bot.budgeted };
        self.bots.iter().map(info).chain([RANDOM]).collect()
    }

    fn enter(&mut self, bot: &str, settings: &mut Settings, strength: Strength) -> Result<BotInfo> {
        let infos = self.bots();
        let Some(at) = infos.iter().position(|info| info.name.eq_ignore_ascii_case(bot)) else {
            let names: Vec<&str> = infos.iter().map(|info| info.name).collect();
            return Err(unknown(&format!("{} bot", G::NAME), bot, &names));
        };
        let factory = self.bots.get(at).map(|bot| (bot.configure)(settings)).transpose()?;
        self.contestants
            .push(Contestant { kind: factory.map_or(Kind::Random, Kind::Bot), strength });
        Ok(infos[at])
    }

    fn enter_engine(
        &mut self,
        program: Program,
        manner: EngineOptions,
        timing: Option<Timing>,
        strength: Strength,
    ) -> Result<()> {
        let setup = Arc::new(Setup { program, manner, family: self.family_for_engines()? });
        self.contestants.push(Contestant { kind: Kind::Engine(setup, timing), strength });
        Ok(())
    }

    fn greet(&self, player: usize, cancel: &Cancellation) -> Result<String> {
        let (_, history) = game_loop::begin::<G>(&self.rules, START)?;
        Ok(self.contestants[player].sit(&self.pool, &history, 0, cancel)?.name().to_owned())
    }

    fn opening(&self, seed: u64) -> String {
        G::opening(&self.rules, seed).write_position()
    }

    fn read_book(&self, text: &str, add: &mut dyn FnMut(&str)) -> Result<()> {
        G::read_book(&self.rules, text, &mut |opening| {
            if let Some(Outcome { termination, .. }) = set_up::<G>(&self.rules, opening)?.outcome()
            {
                return Err(Error::input(format!("this game is over already, by {termination}"))
                    .help("an opening must leave moves to play"));
            }
            add(opening);
            Ok(())
        })
    }

    fn inspect(&self, position: &str, query: &Query) -> Result<Snapshot> {
        let game: G = set_up(&self.rules, position)?;
        Ok(Snapshot {
            position: game.write_position(),
            diagram: game.diagram(),
            seat_names: G::SEAT_NAMES,
            probability_map: game.probability_map(),
            turn: game.turn(),
            legal_moves: game.legal_moves().into_iter().map(|mv| game.write_move(mv)).collect(),
            outcome: game.outcome(),
            perft: query.perft.map(|depth| game.perft(depth)),
        })
    }

    fn consult(
        &self,
        question: &Consultation,
        cancel: &Cancellation,
    ) -> Result<Option<Played<String>>> {
        let (mut game, history) = game_loop::begin::<G>(&self.rules, question.position)?;
        if game.outcome().is_some() {
            return Ok(None);
        }
        let mut seated =
            self.contestants[question.player].sit(&self.pool, &history, question.seed, cancel)?;
        question.limits.map_or(Ok(()), |limits| seated.limit(limits))?;
        match seated.play(&mut game, &history, None, cancel) {
            Ok(played) => Ok(Some(played)),
            Err(Mishap::Resigns) => Ok(None),
            Err(Mishap::Forfeits(forfeit)) => Err(Error::broken(forfeit.account)),
            Err(Mishap::Error(error)) => Err(error),
        }
    }

    fn play(&self, game_spec: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let play = |restarts: &mut Restarts| {
            self.play_once(game_spec, restarts, cancel).map_err(|error| match error.kind() {
                ErrorKind::Input => error.with_kind(ErrorKind::Broken),
                _ => error,
            })
        };
        let at_fault = |record: &GameRecord| usize::from(record.is_forfeited_by(1));
        let mut restarts = Restarts::default();
        let (mut record, mut forfeit) = play(&mut restarts)?;
        if let Some(first) = forfeit.take_if(|fault| game_spec.second_chance && fault.may_pass()) {
            let (seat, Forfeit { account, transcript, .. }) = (at_fault(&record), first);
            let name = game_spec.names[seat];
            let heading = format!("`{name}` failed, so the game was played again: {account}.");
            restarts.transcript.add(&heading, &transcript);
            (record, forfeit) = play(&mut restarts)?;
            // A fault that recurs is one forfeit, and not a restart as well.
            restarts.counts[seat] += u32::from(!record.is_forfeited_by(seat));
        }
        let Restarts { counts, mut transcript } = restarts;
        if let Some(Forfeit { termination, account, transcript: traffic }) = forfeit {
            let name = game_spec.names[at_fault(&record)];
            transcript.add(&format!("`{name}` forfeits by {termination}: {account}."), &traffic);
        }
        Ok(GameRecord { restarts: counts, transcript, ..record })
    }

    fn write_sheet(&self, sheet: &Sheet, out: &mut String) -> Result<()> {
        sheet::write::<G>(&self.rules, sheet, out)
    }

    fn frames(&self, opening: &str, moves: &str) -> Option<Frames> {
        Frames::new::<G>(&self.rules, opening, moves).ok()
    }

    fn shut_down(&self) {
        self.pool.shut_down();
    }
}
