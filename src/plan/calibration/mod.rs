//! A ladder file as the start of a calibration: its two ends, and the settings between them.

mod dial;
mod lattice;
mod paths;
mod rewrite;

use std::path::{Path, PathBuf};

pub use dial::Dial;
pub use lattice::Setting;
pub use rewrite::Draft;

use super::section::Section;
use super::{Contest, Declaration, Ladder, Openings, Order, Pairing, Plan, PlayerSpec};
use crate::arena::Catalog;
use crate::error::{Error, Result};
use crate::stats::bar::Bar;
use crate::text::file;

/// What the command line adds to the file.
#[derive(Default)]
pub struct Choices {
    pub dial: Option<String>,
    /// The share of random moves of the weakest setting.
    pub random_moves: Option<f64>,
    pub seed: Option<u64>,
    /// Whether rungs are to stand at ratings, so that an anchor is of use.
    pub has_targets: bool,
}

/// A player of stated rating.
pub struct Anchor {
    pub elo: f64,
    /// It is `None` if it is the file's lowest rung.
    pub player: Option<PlayerSpec>,
}

pub struct Source {
    pub path: PathBuf,
    text: String,
    pub contest: Contest,
    pub bar: Bar,
    pub dial: Dial,
    /// Weakest first.
    pub settings: Vec<Setting>,
    pub anchor: Option<Anchor>,
    /// The player that ratings count from.
    pub origin: usize,
    /// The file's rungs that are settings of the dial.
    rungs: Vec<usize>,
}

impl Source {
    pub fn load(path: &Path, choices: &Choices, catalog: &Catalog) -> Result<Self> {
        let text = file::read(path, file::SETTINGS_MIB)?;
        let mut ladder = Ladder::parse(&text, path, catalog)?;
        if let Some(seed) = choices.seed {
            ladder = ladder.with_seed(seed);
        }
        Self::read(path, &text, ladder.contest, choices)
            .map_err(|error| error.within(path.display(), &text))
    }

    fn read(path: &Path, text: &str, contest: Contest, choices: &Choices) -> Result<Self> {
        let top = Section::from_toml(text)?;
        let (tables, Plan { declaration, anchors, .. }) = (top.tables("rung")?, &contest.plan);
        let players = &declaration.players;
        let blame = |at: usize, key, message: String, help: &str| {
            tables[at].blame(key, Error::input(message).help(help))
        };
        let (anchored, mut rungs): (Vec<usize>, Vec<usize>) =
            (0..players.len()).partition(|&at| anchors.contains_key(&players[at].name));
        if let Some(&second) = anchored.get(1) {
            return Err(blame(
                second,
                "anchor",
                "a calibration takes one anchor".to_owned(),
                "remove this one",
            ));
        }
        // An anchor is a rung like the others if it is the same player, and else a yardstick.
        let is_like = |one: usize, other: usize| {
            let dial = Dial::choose(choices.dial.as_deref(), [&players[one], &players[other]]);
            dial.is_ok_and(|dial| are_one_player(&dial, &players[one], &players[other]))
        };
        let yardstick = anchored
            .first()
            .copied()
            .filter(|&at| rungs.len() > 1 && !rungs.iter().any(|&rung| is_like(at, rung)));
        if let Some(at) = yardstick.filter(|_| !choices.has_targets) {
            let message =
                format!("the anchor `{}` is another player than the rungs", players[at].name);
            return Err(blame(
                at,
                "anchor",
                message,
                "give the ratings that you want with --elo, or remove this rung",
            ));
        }
        rungs.extend(anchored.iter().filter(|_| yardstick.is_none()));
        rungs.sort_unstable();

        let (first, last) = (rungs[0], rungs[rungs.len() - 1]);
        let (mut low, high) = (players[first].clone(), &players[last]);
        low.strength.random_moves =
            choices.random_moves.unwrap_or(0.0).max(low.strength.random_moves);
        if low.bot != high.bot {
            let message = format!(
                "`{}` and `{}` are different players, so no dial leads from one to the other",
                low.name, high.name
            );
            return Err(blame(
                first,
                "bot",
                message,
                "give all rungs one bot or engine; `random_moves = 1` makes any of them a random \
                 mover",
            ));
        }
        let dial = Dial::choose(choices.dial.as_deref(), [&low, high])?;
        if let Some(&odd) = rungs.iter().find(|&&at| !are_one_player(&dial, &players[at], high)) {
            let message = format!(
                "`{}` differs from `{}` in more than `{dial}`",
                players[odd].name, high.name
            );
            return Err(blame(
                odd,
                "",
                message,
                "a calibration turns one dial: set everything else under [player], for all rungs",
            ));
        }
        let shares = [&low, high].map(|player| player.strength.random_moves);
        let values = [&low, high].map(|player| dial.get(player).unwrap_or_else(|| 0.into()));
        let falls = matches!(dial, Dial::Nodes | Dial::Depth | Dial::Movetime)
            && values[0].as_u64() > values[1].as_u64();
        if falls || shares[0] < shares[1] {
            let key = if falls { dial.key() } else { "random_moves" };
            return Err(blame(
                last,
                key,
                format!("by its `{key}`, the last rung is weaker than the first"),
                "list the rungs weakest first",
            ));
        }
        let bar = declaration.bar.ok_or_else(|| Error::input("the ladder declares no bar"))?;
        let settings = lattice::between(&dial, values, shares);
        // --random-moves adds settings below the file's lowest rung, and leaves the scale alone.
        let miss =
            |at: &usize| (settings[*at].random_moves - players[first].strength.random_moves).abs();
        let lowest =
            (0..settings.len()).min_by(|one, two| miss(one).total_cmp(&miss(two))).unwrap_or(0);
        let anchored = anchored.first().copied().filter(|&at| choices.has_targets || at == first);
        let anchor = anchored.map(|at| Anchor {
            elo: anchors[&players[at].name],
            player: (at != first).then(|| players[at].clone()),
        });
        let origin = match &anchor {
            Some(Anchor { player: Some(_), .. }) => settings.len(),
            None if !choices.has_targets => 0,
            _ => lowest,
        };
        Ok(Self {
            path: path.to_owned(),
            text: text.to_owned(),
            contest,
            bar,
            dial,
            settings,
            anchor,
            origin,
            rungs,
        })
    }

    /// How many players a search has: the settings, and then any anchor that is not the first.
    pub fn players(&self) -> usize {
        self.settings.len() + self.anchor.iter().filter(|anchor| anchor.player.is_some()).count()
    }

    pub fn player(&self, at: usize) -> PlayerSpec {
        let mut player =
            self.contest.plan.declaration.players[self.rungs[self.rungs.len() - 1]].clone();
        if let Some(setting) = self.settings.get(at) {
            self.dial.set(&mut player, &setting.value);
            player.strength.random_moves = setting.random_moves;
            player.name = setting.describe(&self.dial);
        } else if let Some(anchor) = self.anchor.as_ref().and_then(|anchor| anchor.player.as_ref())
        {
            player = PlayerSpec { name: format!("anchor {}", anchor.name), ..anchor.clone() };
        }
        player
    }

    /// All that decides a search's games, but for its goal.
    pub fn declaration(&self) -> Declaration {
        let named = [0].into_iter().chain(self.settings.len() - 1..self.players());
        let players = named.map(|at| self.player(at)).collect();
        Declaration { players, pairings: Vec::new(), ..self.contest.plan.declaration.clone() }
    }

    /// A match of so many pairs between each two players. It has no bar.
    pub fn round(
        &self,
        matches: &[([usize; 2], u64)],
        seed: u64,
        catalog: &Catalog,
    ) -> Result<Contest> {
        let mut entrants: Vec<usize> = matches.iter().flat_map(|(players, _)| *players).collect();
        entrants.sort_unstable();
        entrants.dedup();
        let place = |player| entrants.partition_point(|&other| other < player);
        let pairing = |&([a, b], pairs): &([usize; 2], u64)| Pairing {
            a: place(a),
            b: place(b),
            pairs: Some(pairs),
        };
        let mut declaration = Declaration {
            seed,
            players: entrants.iter().map(|&at| self.player(at)).collect(),
            pairings: matches.iter().map(pairing).collect(),
            bar: None,
            ..self.contest.plan.declaration.clone()
        };
        // In the book's own order, every round would begin with the same openings.
        if let Openings::Book { order, .. } = &mut declaration.openings {
            *order = Order::Random;
        }
        let max_games = 2 * matches.iter().map(|(_, pairs)| *pairs).max().unwrap_or(1);
        let plan = Plan {
            max_games,
            declaration,
            anchors: Default::default(),
            ..self.contest.plan.clone()
        };
        let arena = plan.arena(catalog, &self.contest.folder)?.into();
        Ok(Contest { plan, arena, ..self.contest.clone() })
    }
}

/// Whether two players differ in nothing but the dial, their random moves and their names.
fn are_one_player(dial: &Dial, one: &PlayerSpec, other: &PlayerSpec) -> bool {
    let mut turned = PlayerSpec { name: other.name.clone(), ..one.clone() };
    turned.strength.random_moves = other.strength.random_moves;
    dial.get(other).filter(|_| dial.get(one).is_some()).is_some_and(|value| {
        dial.set(&mut turned, &value);
        turned == *other
    })
}
