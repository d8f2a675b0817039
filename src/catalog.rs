//! The games and bots that a ladder file may name.

use std::any::Any;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::game_api::{Bot, Game, HookTable, Hooks, Referee, RefereeOf, Settings};
use crate::games;
use crate::text::unknown;

/// The value of the `game` key when the user's own program plays whole games.
pub(crate) const DRIVER: &str = "driver";

/// The value of the `game` key when the user's own program knows the rules.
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
    games: Vec<Arc<dyn AnyEntry>>,
}

/// The game `G` in a catalog.
#[derive(Clone)]
struct Entry<G: Game> {
    bots: Vec<Bot<G>>,
    hooks: HookTable<G>,
}

impl<G: Game> Entry<G> {
    /// `G` with its own bots, and with its hooks if it is one of the built-in games.
    fn new() -> Self {
        match Catalog::default().entry::<G>() {
            Some(built_in) => built_in.clone(),
            None => Self { bots: G::bots(), hooks: HookTable::default() },
        }
    }
}

/// An [`Entry`], whatever the type of its game.
trait AnyEntry: Any + Send + Sync {
    fn name(&self) -> &'static str;

    fn referee(&self, rules: &mut Settings) -> Result<Box<dyn Referee>>;
}

impl<G: Game> AnyEntry for Entry<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn referee(&self, rules: &mut Settings) -> Result<Box<dyn Referee>> {
        let referee = RefereeOf::new(G::rules(rules)?, self.bots.clone());
        Ok(Box::new(referee.with_hooks(self.hooks.clone())))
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
    fn visit<G: Game + Hooks>(&mut self) {
        self.put(Entry { bots: G::bots(), hooks: HookTable::built_in() });
    }
}

impl Catalog {
    /// Adds a game with its own bots. It replaces any game of the same name.
    #[must_use]
    pub fn with_game<G: Game>(mut self) -> Self {
        self.put(Entry::<G>::new());
        self
    }

    /// Adds a bot, and its game if that is new. It replaces any bot of the same name.
    #[must_use]
    pub fn with_bot<G: Game>(mut self, bot: Bot<G>) -> Self {
        let mut entry = self.entry::<G>().cloned().unwrap_or_else(Entry::new);
        match entry.bots.iter_mut().find(|known| known.name() == bot.name()) {
            Some(known) => *known = bot,
            None => entry.bots.push(bot),
        }
        self.put(entry);
        self
    }

    /// The bots and the hooks of `G`, if it is one of the games.
    pub(crate) fn bots_and_hooks<G: Game>(&self) -> Option<(Vec<Bot<G>>, HookTable<G>)> {
        self.entry::<G>().map(|entry| (entry.bots.clone(), entry.hooks.clone()))
    }

    /// The entry of the type `G`. Another type's entry under the same name does not count.
    fn entry<G: Game>(&self) -> Option<&Entry<G>> {
        self.games.iter().find_map(|entry| {
            let entry: &dyn Any = entry.as_ref();
            entry.downcast_ref()
        })
    }

    /// Adds `entry`, in place of any game of the same name.
    fn put<G: Game>(&mut self, entry: Entry<G>) {
        self.games.retain(|known| known.name() != G::NAME);
        self.games.push(Arc::new(entry));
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
            self.find(game).map(AnyEntry::name)
        }
    }

    /// Refuses `driver`, which has no referee, and any unknown game.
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

    /// The entry of the game with this name, in any letter case.
    fn find(&self, game: &str) -> Result<&dyn AnyEntry> {
        match self.games.iter().find(|entry| entry.name().eq_ignore_ascii_case(game)) {
            Some(entry) => Ok(entry.as_ref()),
            None => {
                let names: Vec<&str> = self.names().chain([DRIVER, REFEREE]).collect();
                Err(unknown("game", game, &names))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game_api::{BoardKind, START};
    use crate::games::chess::Chess;

    #[test]
    fn a_built_in_game_has_its_hooks_however_it_is_added() {
        let empty = || Catalog { games: Vec::new() };
        let bot = || Chess::bots().remove(0);
        let catalogs = [
            Catalog::default(),
            Catalog::default().with_game::<Chess>(),
            Catalog::default().with_bot(bot()),
            empty().with_game::<Chess>(),
            empty().with_bot(bot()),
        ];
        for catalog in catalogs {
            let referee = catalog.referee("chess", &mut Settings::default()).unwrap();

            let threefold = format!("{START} moves Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8");
            let mut state = referee.set_up(&threefold).unwrap();
            assert_eq!(state.hooks().halfmove_clock(), Some(8));
            assert!(matches!(state.picture().board, BoardKind::Chess));
            assert!(state.outcome().is_some());
            state.play_on();
            assert_eq!(state.outcome(), None);

            // The second `e4` is illegal. Only chess's own hook stops reading at the limit of one
            // ply, so the book would be refused without that hook.
            let mut openings = Vec::new();
            let mut add = |opening: &str| {
                openings.push(opening.to_owned());
                Ok(())
            };
            referee.read_book("1. e4 e4 *", 1, &mut add).unwrap();
            assert_eq!(openings, ["startpos moves e2e4"]);
        }
    }
}
