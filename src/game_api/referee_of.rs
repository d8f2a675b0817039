//! The [`Referee`] and the [`GameState`] of any type that implements [`Game`].
//!
//! They turn moves and positions into text and back. A bot is the exception: it is handed the
//! game's own view, so dispatch stays static inside its search.

use super::finish;
use super::one_move::{hides_nothing, loses_in_one, winning_move};
use super::player::{BoxedPlayer, Factory};
use super::random_move::{random_move_for, required_win, uniform_move};
use super::set_up::walk;
use super::{
    AddOpening, Bot, BotId, BotInfo, Choice, Game, GameState, History, HookTable, Hooks, Outcome,
    OwnBook, Picture, Protocol, RANDOM_BOT, RecordFormat, Referee, Request, Scene, Seat, Settings,
    ShownMove, Versions,
};
use crate::error::{Error, Result};
use crate::text::unknown;

/// The [`Referee`] of the game `G`.
pub struct RefereeOf<G: Game> {
    pub rules: G::Rules,
    hooks: HookTable<G>,
    /// The game's own bots, which a player may name besides [`RANDOM_BOT`].
    bots: Vec<Bot<G>>,
    /// The bots that players have named, indexed by [`BotId`].
    added: Vec<AddedBot<G>>,
}

/// A bot that has read its settings.
enum AddedBot<G: Game> {
    Random,
    Own { make_player: Factory<G>, book: Option<OwnBook> },
}

impl<G: Game> RefereeOf<G> {
    /// A referee with the default [`Hooks`], which is enough to choose moves.
    pub fn new(rules: G::Rules, bots: Vec<Bot<G>>) -> Self {
        Self { rules, hooks: HookTable::default(), bots, added: Vec::new() }
    }

    /// Replaces the default [`Hooks`].
    pub fn with_hooks(self, hooks: HookTable<G>) -> Self {
        Self { hooks, ..self }
    }

    /// What else is known of `game`, if it is a built-in one.
    pub fn hooks_of<'a>(&self, game: &'a G) -> &'a dyn Hooks {
        (self.hooks.queries)(game)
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
        let choice = self.first_choice(bot, player, game, request)?;
        if request.prior_weight > Some(0.0)
            && let Some(text) = self.hooks_of(game).more_natural(&game.write_move(choice.mv))
            && let Ok(mv) = game.read_move(&text)
            && request.allows(game, mv)
        {
            return Ok(Choice { mv, ..choice });
        }
        Ok(choice)
    }

    /// The move of [`RefereeOf::choose`], before a more natural one may take its place.
    fn first_choice(
        &self,
        bot: BotId,
        player: &mut Option<BoxedPlayer<G>>,
        game: &G,
        request: &Request,
    ) -> Result<Choice<G::Move>> {
        if let Some(win) = required_win(game, request) {
            return Ok(Choice::new(win, 0));
        }
        match &self.added[bot.0] {
            AddedBot::Random => Ok(Choice::new(uniform_move(game, request)?, 0)),
            AddedBot::Own { make_player, book } => {
                if let Some(book) = book
                    && let Some(mv) = self.book_move(book, game, request)
                {
                    return Ok(Choice::new(mv, 0));
                }
                let player = player.get_or_insert_with(make_player);
                let view = game.view(game.turn());
                let search = |request: &Request, _| Ok::<_, Error>(player.choose(view, request));
                match finish::choose(request, search)? {
                    Some(choice) => Ok(choice),
                    None => Ok(Choice::new(random_move_for(game, request)?, 0)),
                }
            }
        }
    }

    /// A move of `book` that may be played in `game`, if it has one.
    fn book_move(&self, book: &OwnBook, game: &G, request: &Request) -> Option<G::Move> {
        let hooks = self.hooks_of(game);
        let plies = game.plies().max(hooks.plies_since_start().unwrap_or(0));
        let text = book.pick(&game.write_position(), hooks, plies / 2, request.seed)?;
        let mv = game.read_move(&text).ok()?;
        (game.legal_moves().contains(&mv) && request.allows(game, mv)).then_some(mv)
    }
}

impl<G: Game> Referee for RefereeOf<G> {
    fn hides_nothing(&self) -> bool {
        hides_nothing::<G>()
    }

    fn has_prior(&self) -> bool {
        (self.hooks.queries)(&G::new(&self.rules)).log_priors(&[]).is_some()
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
        let Some(index) = infos.iter().position(|info| info.name.eq_ignore_ascii_case(name)) else {
            let names: Vec<&str> = infos.iter().map(|info| info.name).collect();
            return Err(unknown(&format!("{} bot", G::NAME), name, &names));
        };

        // The random bot is listed after the game's own.
        let added = match self.bots.get(index) {
            Some(bot) => {
                let make_player = (bot.configure)(settings)?;
                // A book is looked up by the whole position, so it would see what is hidden.
                let may_have_book = hides_nothing::<G>() && !OwnBook::is_left_to_bot(settings);
                let book = if may_have_book { OwnBook::of_bot(settings, self)? } else { None };
                AddedBot::Own { make_player, book }
            }
            None => AddedBot::Random,
        };
        let id = BotId(self.added.len());
        self.added.push(added);
        Ok((id, infos[index]))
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

    fn read_book(&self, text: &str, plies: u32, add: AddOpening) -> Result<()> {
        (self.hooks.read_book_to)(&self.rules, text, plies, add)
    }

    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>> {
        let game = walk(&self.rules, &self.hooks, position, |_, _| {})?;
        Ok(Box::new(StateOf { referee: self, game, players: [None, None] }))
    }

    fn history(&self, position: &str) -> Result<History> {
        let without_moves = |game: &G| History {
            start: game.write_position(),
            first_to_move: game.turn(),
            ..History::default()
        };

        let mut history = None;
        let end = walk(&self.rules, &self.hooks, position, |game: &G, mv| {
            let history = history.get_or_insert_with(|| without_moves(game));
            history.moves.push(' ');
            history.moves.push_str(&game.write_move(mv));
        })?;

        let mut history = history.unwrap_or_else(|| without_moves(&end));
        history.is_usual_start = history.start == G::new(&self.rules).write_position();
        Ok(history)
    }

    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()> {
        let visit = |game: &G, mv| visit(game.turn(), &game.write_move_for_people(mv));
        walk(&self.rules, &self.hooks, position, visit)?;
        Ok(())
    }
}

/// The [`GameState`] of the game `G`.
struct StateOf<'a, G: Game> {
    referee: &'a RefereeOf<G>,
    game: G,
    /// Each seat's bot, once it has moved.
    players: [Option<BoxedPlayer<G>>; 2],
}

impl<G: Game> StateOf<'_, G> {
    /// Plays `mv`, and returns its text. The move resumes a game whose rules allow that.
    fn make(&mut self, mv: G::Move) -> Result<String> {
        let text = self.game.write_move(mv);
        if self.hooks().may_resume() {
            let mut resumed = self.game.clone();
            (self.referee.hooks.play_on)(&mut resumed);
            resumed.play(mv)?;
            self.game = resumed;
        } else {
            self.game.play(mv)?;
        }
        Ok(text)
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

    fn hooks(&self) -> &dyn Hooks {
        self.referee.hooks_of(&self.game)
    }

    fn play_on(&mut self) {
        (self.referee.hooks.play_on)(&mut self.game);
    }

    fn normalize(&self, mv: &str) -> Option<String> {
        self.game.read_move(mv).ok().map(|mv| self.game.write_move(mv))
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
        self.hooks().picture().unwrap_or_else(|| Picture::of_text(self.diagram()))
    }

    fn scene(&self, seat: Option<Seat>) -> Result<Option<Scene>> {
        let picture = match seat {
            Some(seat) if !hides_nothing::<G>() => self.picture().seen_by(seat),
            _ => Some(self.picture()),
        };
        let Some(picture) = picture else { return Ok(None) };

        let mut scene = Scene { caption: self.hooks().caption(), ..picture.into() };
        if self.hooks().is_in_check() {
            scene.mark_check(self.turn());
        }
        Ok(Some(scene))
    }

    fn shown_move(&self, mv: &str) -> Result<ShownMove> {
        let mv = self.game.read_move(mv)?;
        let written = self.game.write_move(mv);
        let text = self.game.write_move_for_people(mv);
        Ok(match self.hooks().picture() {
            Some(picture) => ShownMove::of_built_in(&written, &text, &picture, self.turn()),
            None => ShownMove::without_squares(&written, &text),
        })
    }

    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        self.game.probability_map()
    }

    fn perft(&self, depth: u32) -> Option<u64> {
        Some(self.game.perft(depth))
    }
}
