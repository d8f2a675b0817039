//! The arena of a game whose rules are in this process.

use std::collections::BTreeMap;

use super::contestant::Contestant;
use super::{Arena, BotInfo, Fixture, GameRecord, Query, Snapshot, Strength, Versions};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Bot, Choice, Game, Outcome, Settings, set_up};
use crate::text::number::grouped;
use crate::text::unknown;
use crate::watch::Watch;

/// The bot that every game has, which plays any legal move.
const RANDOM: BotInfo = BotInfo { name: "random", version: 1, budgeted: false };

/// No game is this long unless its rules never end it.
const MAX_PLIES: u32 = 100_000;

pub struct Referee<G: Game> {
    pub rules: G::Rules,
    bots: Vec<Bot<G>>,
    contestants: Vec<Contestant<G>>,
}

impl<G: Game> Referee<G> {
    pub fn new(rules: G::Rules, bots: Vec<Bot<G>>) -> Self {
        Self { rules, bots, contestants: Vec::new() }
    }

    /// The move that `player` makes here in the game of `seed`, unless the game is over.
    pub fn choose(&self, player: usize, game: &G, seed: u64) -> Option<Choice<G::Move>> {
        game.outcome().is_none().then(|| self.contestants[player].sit(seed).choose(game))?
    }
}

impl<G: Game> Arena for Referee<G> {
    fn versions(&self) -> Versions {
        Versions { rules: G::RULES_VERSION, openings: G::OPENINGS_VERSION }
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
        self.contestants.push(Contestant { factory, strength });
        Ok(infos[at])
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
        let choice = query.move_with_seed.and_then(|seed| self.choose(0, &game, seed));
        Ok(Snapshot {
            position: game.write_position(),
            diagram: game.diagram(),
            seat_names: G::SEAT_NAMES,
            probability_map: game.probability_map(),
            turn: game.turn(),
            legal_moves: game.legal_moves().into_iter().map(|mv| game.write_move(mv)).collect(),
            outcome: game.outcome(),
            perft: query.perft.map(|depth| game.perft(depth)),
            choice: choice.map(|choice| choice.map(|mv| game.write_move(mv))),
        })
    }

    fn play(&self, fixture: &Fixture, watch: &Watch) -> Result<GameRecord> {
        let broken = |error: Error| error.with_kind(ErrorKind::Broken);
        let mut game: G = set_up(&self.rules, fixture.opening).map_err(broken)?;
        let mut seats = fixture.players.map(|player| self.contestants[player].sit(fixture.seed));
        let (mut nodes_used, mut depths) = ([0u64; 2], [BTreeMap::new(), BTreeMap::new()]);
        let mut moves = String::new();
        for plies in 0..MAX_PLIES {
            if let Some(outcome) = game.outcome() {
                moves.pop();
                let (winner, termination) = (outcome.winner.into(), outcome.termination.into());
                let (plies, nodes_used) = (Some(plies), nodes_used.map(Some));
                return Ok(GameRecord { winner, termination, plies, nodes_used, depths, moves });
            }
            if watch.is_called_off() {
                return Err(Error::interrupted());
            }
            let seat = game.turn().index();
            let stuck = || Error::broken("the game has neither a legal move nor an outcome");
            let choice = seats[seat].choose(&game).ok_or_else(stuck)?;
            nodes_used[seat] = nodes_used[seat].saturating_add(choice.nodes);
            if let Some(depth) = choice.depth {
                *depths[seat].entry(depth).or_default() += 1;
            }
            moves.push_str(&game.write_move(choice.mv));
            moves.push(' ');
            game.play(choice.mv).map_err(|error| {
                let side = ["first", "second"][seat];
                broken(
                    error.context(format!("the {side} seat's move in {}", game.write_position())),
                )
            })?;
        }
        Err(Error::broken(format!(
            "the game is not over after {} plies",
            grouped(MAX_PLIES.into())
        ))
        .help("its rules need a way to end every game"))
    }
}
