//! The games and bots that a ladder file may name.

use std::any::Any;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::game_api::{Bot, Game, Referee, RefereeOf, Settings};
use crate::games;
use crate::text::unknown;

/// What `game` is set to when the user's own program plays whole games.
pub(crate) const DRIVER: &str = "driver";

/// What `game` is set to when the user's own program knows the rules.
pub(crate) const REFEREE: &str = "referee";

/// The games and bots that a ladder file may name. The default has the built-in ones.
///
/// ```
/// use rungs::games::xiangqi::{Move, Xiangqi};
/// use rungs::{Bot, Catalog, Choice, Game, Ladder, Player, Request};
///
/// #[derive(Clone)]
/// struct FirstMove;
///
/// impl Player<Xiangqi> for FirstMove {
///     fn choose(&mut self, game: &Xiangqi, _: &Request) -> Choice<Move> {
///         Choice::new(game.legal_moves()[0], 0)
///     }
/// }
///
/// let bot = Bot::new("first-move", 1, |_| Ok(FirstMove)).without_budget();
/// let catalog = Catalog::default().with_bot(bot);
/// let text = r#"
///     game = "xiangqi"
///     rung = [{ bot = "first-move" }, { nodes = 400 }]
///     bar = { score = 0.6 }
/// "#;
/// Ladder::parse(text, "mine.toml", &catalog)?;
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone)]
pub struct Catalog {
    games: Vec<Arc<dyn Entry>>,
}

/// One game with its bots, whatever its type.
trait Entry: Any + Send + Sync {
    fn name(&self) -> &'static str;

    fn referee(&self, rules: &mut Settings) -> Result<Box<dyn Referee>>;
}

impl<G: Game> Entry for Vec<Bot<G>> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn referee(&self, rules: &mut Settings) -> Result<Box<dyn Referee>> {
        Ok(Box::new(RefereeOf::new(G::rules(rules)?, self.clone())))
    }
}

impl Default for Catalog {
    fn default() -> Self {
        let mut catalog = Self { games: Vec::new() };
        games::visit_all(&mut catalog);
        catalog
    }
}

impl games::Visitor for Catalog {
    fn visit<G: Game>(&mut self) {
        self.put(G::bots());
    }
}

impl Catalog {
    /// Adds a game with its own bots. It replaces any game of the same name.
    #[must_use]
    pub fn with_game<G: Game>(mut self) -> Self {
        self.put(G::bots());
        self
    }

    /// Adds a bot, and its game if that is new. It replaces any bot of the same name.
    #[must_use]
    pub fn with_bot<G: Game>(mut self, bot: Bot<G>) -> Self {
        let mut bots = self.bots::<G>().unwrap_or_else(G::bots);
        match bots.iter_mut().find(|known| known.name() == bot.name()) {
            Some(known) => *known = bot,
            None => bots.push(bot),
        }
        self.put(bots);
        self
    }

    /// The bots of `G`, if it is one of the games.
    pub(crate) fn bots<G: Game>(&self) -> Option<Vec<Bot<G>>> {
        self.games.iter().find_map(|entry| (&**entry as &dyn Any).downcast_ref()).cloned()
    }

    fn put<G: Game>(&mut self, bots: Vec<Bot<G>>) {
        self.games.retain(|entry| entry.name() != G::NAME);
        self.games.push(Arc::new(bots));
    }

    /// The games that have a referee here.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.games.iter().map(|entry| entry.name())
    }

    /// The proper name of `game`, which may be in any letter case.
    pub(crate) fn name_of(&self, game: &str) -> Result<&'static str> {
        if game.eq_ignore_ascii_case(DRIVER) {
            Ok(DRIVER)
        } else if game.eq_ignore_ascii_case(REFEREE) && self.find(game).is_err() {
            Ok(REFEREE)
        } else {
            self.find(game).map(Entry::name)
        }
    }

    /// Refuses a game whose rules are not in this process.
    pub(crate) fn check_refereed(&self, game: &str) -> Result<()> {
        if self.name_of(game)? == DRIVER {
            return Err(Error::input("a driver's rules are known to the driver alone")
                .help("name a game that has a referee here"));
        }
        Ok(())
    }

    /// The referee of `game` under these rules, with no bot added yet.
    pub(crate) fn referee(&self, game: &str, rules: &mut Settings) -> Result<Box<dyn Referee>> {
        self.find(game)?.referee(rules)
    }

    fn find(&self, game: &str) -> Result<&dyn Entry> {
        let found = self.games.iter().find(|entry| entry.name().eq_ignore_ascii_case(game));
        found.map(|entry| &**entry).ok_or_else(|| {
            unknown("game", game, &Vec::from_iter(self.names().chain([DRIVER, REFEREE])))
        })
    }
}
