//! Any [`Game`] behind two object-safe traits, so that the rest of the crate is not generic.
//!
//! Moves and positions cross these traits as text. A bot is the exception: it is handed the game's
//! own view through [`GameState::play_bot`], so dispatch stays static inside its search.

use serde::{Deserialize, Serialize};

use super::one_move::hides_nothing;
use super::outside::Restart;
use super::player::{BoxedPlayer, Factory};
use super::{Bot, Choice, Game, History, Outcome, Picture, Protocol, RecordFormat, Request, Seat};
use super::{Settings, loses_in_one, set_up, walk, winning_move};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::seed::Rng;
use crate::text::unknown;

/// The bot that every game has, which plays any legal move.
pub const RANDOM_BOT: BotInfo =
    BotInfo { name: "random", version: 1, needs_limit: false, applies_softmax: false };

/// What is known of a bot before it reads its settings.
#[derive(Clone, Copy)]
pub struct BotInfo {
    pub name: &'static str,
    pub version: u32,
    /// Whether a player of it must set `nodes` or `depth`.
    pub needs_limit: bool,
    /// Whether a player of it may set `temperature` and `max_loss`.
    pub applies_softmax: bool,
}

/// A bot that has been added to a referee, with its settings.
#[derive(Clone, Copy)]
pub struct BotId(pub(super) usize);

/// The versions of a game's own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub rules: u32,
    pub openings: u32,
}

/// One game's rules, under the choices made in `[rules]`.
pub trait Referee: Send + Sync {
    /// Whether the rules are in a program of the user's.
    fn is_outside(&self) -> bool {
        false
    }

    /// Whether a position's text shows nothing that the side to move may not know.
    fn hides_nothing(&self) -> bool {
        false
    }

    fn versions(&self) -> Versions;

    fn seat_names(&self) -> [&'static str; 2];

    /// The engine protocols, the default first.
    fn protocols(&self) -> Vec<Protocol>;

    fn record_format(&self) -> Option<RecordFormat>;

    /// The bots that may be added, the default first.
    fn bots(&self) -> Vec<BotInfo>;

    /// Lets the bot called `name` read its settings, and keeps it for [`GameState::play_bot`].
    fn add_bot(&mut self, name: &str, settings: &mut Settings) -> Result<(BotId, BotInfo)>;

    /// The generated opening of `seed`.
    fn opening(&self, seed: u64) -> String;

    /// Where a person's game starts: at the usual position, unless the game begins with chance.
    fn start_for_people(&self, seed: u64) -> String;

    /// Hands `add` each opening of a book, cut to `plies` moves. It may yet fail to be set up.
    fn read_book(
        &self,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()>;

    /// The game at `position`, which is `POSITION` or `POSITION moves MOVE...`.
    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>>;

    /// The same for a game of a run. An outside referee is sent its `seed`, and waited for as `cancel` says.
    fn set_up_game(
        &self,
        position: &str,
        _seed: u64,
        _: &Cancellation,
    ) -> Result<Box<dyn GameState + '_>> {
        self.set_up(position)
    }

    /// The same text, as an engine is told of it.
    fn history(&self, position: &str) -> Result<History>;

    /// Hands `visit` each move in `position` as a printed record has it, with the seat that made it.
    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()>;
}

impl dyn Referee + '_ {
    /// The protocols that a player may speak: those of the game, and then JSON.
    pub fn player_protocols(&self) -> Result<Vec<Protocol>> {
        match self.hides_nothing() {
            true => Ok([self.protocols(), vec![Protocol::JSON]].concat()),
            false => self.required_protocols(),
        }
    }

    /// As [`Referee::protocols`], but refuses a game that has none.
    pub fn required_protocols(&self) -> Result<Vec<Protocol>> {
        Some(self.protocols()).filter(|protocols| !protocols.is_empty()).ok_or_else(|| {
            Error::input("no engine protocol exists for this game")
                .help("use a `bot`, or let your program play whole games as a driver")
        })
    }
}

/// A game in progress. Each `play` method makes a move, and returns it as the game writes it.
pub trait GameState {
    fn turn(&self) -> Seat;

    fn plies(&self) -> u32;

    fn outcome(&self) -> Option<Outcome>;

    fn legal_moves(&self) -> Vec<String>;

    fn is_legal(&self, mv: &str) -> bool;

    /// Refuses an illegal move, and then changes nothing.
    fn play(&mut self, mv: &str) -> Result<String>;

    /// A legal move that wins at once. `None` if trying moves could show hidden information.
    fn winning_move(&self) -> Option<String> {
        None
    }

    /// Whether `mv` loses at once, or lets the opponent win with its next move. False if trying moves
    /// could show hidden information.
    fn loses_in_one(&self, _mv: &str) -> bool {
        false
    }

    fn halfmove_clock(&self) -> Option<u32> {
        None
    }

    fn can_win(&self, _: Seat) -> bool {
        true
    }

    fn banned_moves(&self) -> Vec<String> {
        Vec::new()
    }

    fn is_foul(&self, _mv: &str) -> bool {
        false
    }

    fn is_drawn_for_some_engines(&self) -> bool {
        false
    }

    fn final_margin(&self) -> Option<f64> {
        None
    }

    fn play_on(&mut self) {}

    /// `mv` as the game writes it.
    fn normalize(&self, mv: &str) -> Option<String>;

    fn polyglot_key(&self) -> Option<u64> {
        None
    }

    fn polyglot_move(&self, _bits: u16) -> Option<String> {
        None
    }

    /// The game as an engine is told of it, if that is not simply the opening and the moves since.
    fn history(&self) -> Option<History> {
        None
    }

    /// Whether the side to move may not be shown its opponent's moves.
    fn hides_moves(&self) -> bool {
        false
    }

    /// Whether an outside referee has failed. The game then has no result, and cannot go on.
    fn has_failed(&self) -> bool {
        false
    }

    /// The failures of an outside referee that a restart made good.
    fn take_restarts(&mut self) -> Vec<Restart> {
        Vec::new()
    }

    /// What a bot that speaks JSON is sent.
    fn position_as_json(&self) -> serde_json::Value {
        self.write_position().into()
    }

    /// Plays the move of [`random_move_for`].
    fn play_random(&mut self, request: Request) -> Result<String>;

    /// Each seat's bot is made at its first move and kept for the game, so it may remember things.
    fn play_bot(&mut self, bot: BotId, request: &Request) -> Result<Choice<String>>;

    fn write_position(&self) -> String;

    fn diagram(&self) -> String;

    fn picture(&self) -> Picture;
    /// The picture without what `seat` may not see. `None` if that cannot be told apart.
    fn picture_for(&self, seat: Seat) -> Option<Picture>;

    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        None
    }

    /// `None` under an outside referee.
    fn perft(&self, _depth: u32) -> Option<u64> {
        None
    }
}

/// The [`Referee`] of the game `G`.
pub struct RefereeOf<G: Game> {
    pub rules: G::Rules,
    bots: Vec<Bot<G>>,
    /// By [`BotId`]. `None` is the random bot.
    added: Vec<Option<Factory<G>>>,
}

impl<G: Game> RefereeOf<G> {
    pub fn new(rules: G::Rules, bots: Vec<Bot<G>>) -> Self {
        Self { rules, bots, added: Vec::new() }
    }

    /// The move of `bot` in a game that is not over. `player` holds the bot between its moves of one
    /// game, and is `None` before the first.
    pub fn choose(
        &self,
        bot: BotId,
        player: &mut Option<BoxedPlayer<G>>,
        game: &G,
        request: &Request,
    ) -> Result<Choice<G::Move>> {
        if let Some(win) = required_win(game, request) {
            return Ok(Choice::new(win, 0));
        }
        Ok(match &self.added[bot.0] {
            Some(make) => player.get_or_insert_with(make).choose(game.view(game.turn()), request),
            None => Choice::new(random_move(game, request)?, 0),
        })
    }
}

/// The win in one that a rung with `temperature` or `max_loss` must take.
fn required_win<G: Game>(game: &G, request: &Request) -> Option<G::Move> {
    request.has_softmax().then(|| winning_move(game))?.filter(|&mv| request.allows(game, mv))
}

/// One of a rung's `random_moves`. Even this takes a win in one if the rung has `temperature` or
/// `max_loss`, and under `max_loss` avoids a loss in one where it can.
pub fn random_move_for<G: Game>(game: &G, request: &Request) -> Result<G::Move> {
    let safe_move = || {
        let mut moves = request.max_loss.map(|_| game.legal_moves())?;
        Rng::new(request.seed).shuffle(&mut moves);
        moves.into_iter().find(|&mv| request.allows(game, mv) && !loses_in_one(game, mv))
    };
    required_win(game, request).or_else(safe_move).map_or_else(|| random_move(game, request), Ok)
}

fn random_move<G: Game>(game: &G, request: &Request) -> Result<G::Move> {
    let mut moves = game.legal_moves();
    moves.retain(|&mv| request.allows(game, mv));
    let mv = Rng::new(request.seed).pick(&moves).copied();
    mv.ok_or_else(|| Error::broken("the game has neither a legal move nor an outcome"))
}

impl<G: Game> Referee for RefereeOf<G> {
    fn hides_nothing(&self) -> bool {
        hides_nothing::<G>()
    }

    fn versions(&self) -> Versions {
        Versions { rules: G::RULES_VERSION, openings: G::OPENINGS_VERSION }
    }

    fn seat_names(&self) -> [&'static str; 2] {
        G::SEAT_NAMES
    }

    fn protocols(&self) -> Vec<Protocol> {
        G::protocols(&self.rules)
    }

    fn record_format(&self) -> Option<RecordFormat> {
        G::record_format(&self.rules)
    }

    fn bots(&self) -> Vec<BotInfo> {
        self.bots.iter().map(|bot| bot.info).chain([RANDOM_BOT]).collect()
    }

    fn add_bot(&mut self, name: &str, settings: &mut Settings) -> Result<(BotId, BotInfo)> {
        let infos = self.bots();
        let Some(at) = infos.iter().position(|info| info.name.eq_ignore_ascii_case(name)) else {
            let names: Vec<&str> = infos.iter().map(|info| info.name).collect();
            return Err(unknown(&format!("{} bot", G::NAME), name, &names));
        };
        self.added.push(self.bots.get(at).map(|bot| (bot.configure)(settings)).transpose()?);
        Ok((BotId(self.added.len() - 1), infos[at]))
    }

    fn opening(&self, seed: u64) -> String {
        G::opening(&self.rules, seed).write_position()
    }

    fn start_for_people(&self, seed: u64) -> String {
        let is_shuffled = matches!(self.record_format(), Some(RecordFormat::PgnVariant(_)));
        if is_shuffled || !hides_nothing::<G>() {
            self.opening(seed)
        } else {
            G::new(&self.rules).write_position()
        }
    }

    fn read_book(
        &self,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        G::read_book_to(&self.rules, text, plies, add)
    }

    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>> {
        let game = set_up(&self.rules, position)?;
        Ok(Box::new(StateOf { referee: self, game, players: [None, None] }))
    }

    fn history(&self, position: &str) -> Result<History> {
        let (mut start, mut moves) = (None, String::new());
        let describe = |game: &G| (game.write_position(), game.turn());
        let game = walk(&self.rules, position, |game: &G, mv| {
            start.get_or_insert_with(|| describe(game));
            moves.extend([" ", &game.write_move(mv)]);
        })?;
        let (start, first_to_move) = start.unwrap_or_else(|| describe(&game));
        let is_usual_start = start == G::new(&self.rules).write_position();
        Ok(History { start, is_usual_start, first_to_move, moves })
    }

    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()> {
        let visit = |game: &G, mv| visit(game.turn(), &game.write_move_for_people(mv));
        walk(&self.rules, position, visit).map(drop)
    }
}

struct StateOf<'a, G: Game> {
    referee: &'a RefereeOf<G>,
    game: G,
    /// By seat.
    players: [Option<BoxedPlayer<G>>; 2],
}

impl<G: Game> StateOf<'_, G> {
    fn make(&mut self, mv: G::Move) -> Result<String> {
        let text = self.game.write_move(mv);
        self.game.play(mv).map(|()| text)
    }
}

impl<G: Game> GameState for StateOf<'_, G> {
    fn turn(&self) -> Seat {
        self.game.turn()
    }

    fn plies(&self) -> u32 {
        self.game.plies()
    }

    fn outcome(&self) -> Option<Outcome> {
        self.game.outcome()
    }

    fn legal_moves(&self) -> Vec<String> {
        self.game.legal_moves().into_iter().map(|mv| self.game.write_move(mv)).collect()
    }

    fn is_legal(&self, mv: &str) -> bool {
        self.game.read_move(mv).is_ok_and(|mv| self.game.legal_moves().contains(&mv))
    }

    fn play(&mut self, mv: &str) -> Result<String> {
        self.make(self.game.read_move(mv)?)
    }

    fn winning_move(&self) -> Option<String> {
        winning_move(&self.game).map(|mv| self.game.write_move(mv))
    }

    fn loses_in_one(&self, mv: &str) -> bool {
        self.game.read_move(mv).is_ok_and(|mv| loses_in_one(&self.game, mv))
    }

    fn halfmove_clock(&self) -> Option<u32> {
        self.game.halfmove_clock()
    }

    fn can_win(&self, seat: Seat) -> bool {
        self.game.can_win(seat)
    }

    fn banned_moves(&self) -> Vec<String> {
        self.game.banned_moves().into_iter().map(|mv| self.game.write_move(mv)).collect()
    }

    fn is_foul(&self, mv: &str) -> bool {
        self.game.read_move(mv).is_ok_and(|mv| self.game.is_foul(mv))
    }

    fn is_drawn_for_some_engines(&self) -> bool {
        self.game.is_drawn_for_some_engines()
    }

    fn final_margin(&self) -> Option<f64> {
        self.game.final_margin()
    }

    fn play_on(&mut self) {
        self.game.play_on();
    }

    fn normalize(&self, mv: &str) -> Option<String> {
        self.game.read_move(mv).ok().map(|mv| self.game.write_move(mv))
    }

    fn polyglot_key(&self) -> Option<u64> {
        self.game.polyglot_key()
    }

    fn polyglot_move(&self, bits: u16) -> Option<String> {
        self.game.polyglot_move(bits).map(|mv| self.game.write_move(mv))
    }

    fn play_random(&mut self, request: Request) -> Result<String> {
        self.make(random_move_for(&self.game, &request)?)
    }

    fn play_bot(&mut self, bot: BotId, request: &Request) -> Result<Choice<String>> {
        let player = &mut self.players[self.game.turn().index()];
        let choice = self.referee.choose(bot, player, &self.game, request)?;
        let text = self.make(choice.mv).map_err(|error| {
            Error::broken(format!("{:.300}, in {}", error.message(), self.game.write_position()))
                .help("this is a bug in the bot")
        })?;
        Ok(choice.map(|_| text))
    }

    fn write_position(&self) -> String {
        self.game.write_position()
    }

    fn diagram(&self) -> String {
        self.game.diagram()
    }

    fn picture(&self) -> Picture {
        self.game.picture()
    }

    fn picture_for(&self, seat: Seat) -> Option<Picture> {
        if hides_nothing::<G>() { Some(self.picture()) } else { self.picture().seen_by(seat) }
    }

    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        self.game.probability_map()
    }

    fn perft(&self, depth: u32) -> Option<u64> {
        Some(self.game.perft(depth))
    }
}
