//! The ladder file that a calibration starts from: its rungs, and the grid of settings that passes
//! through them.

mod dial;
mod grid;
mod keys;
mod names;
mod paths;
mod rewrite;
mod setting;
mod waypoints;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use dial::Dial;
pub use rewrite::{NewLadder, with_remark};
pub use setting::Setting;

use self::waypoints::{Rungs, Waypoints};
use super::CalibrateOptions;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::spec::section::{self, Section};
use crate::spec::{Ladder, Openings, Order, Pairing, PlayerSpec, RunSpec};
use crate::stats::bar::Bar;
use crate::text::listed;

/// A player whose rating the ladder file states.
pub struct Anchor {
    pub elo: f64,
    /// `None` if the anchor is the file's lowest rung.
    pub player: Option<PlayerSpec>,
}

/// The ladder file that is being calibrated, with its dials and its grid of settings.
pub struct SourceLadder {
    pub path: PathBuf,
    text: String,
    pub spec: RunSpec,
    pub bar: Bar,
    pub dials: Vec<Dial>,
    /// The settings that the grid was made to pass through, unless its ends and its dial imply them.
    pub waypoints: Vec<String>,
    /// Weakest first.
    pub settings: Vec<Setting>,
    pub anchor: Option<Anchor>,
    /// The player that ratings count from.
    pub origin: usize,
    /// The file's rungs that the grid passes through.
    rungs: Vec<usize>,
    /// Overrides the file's forfeit limit, and is written to the new file.
    max_forfeits: Option<f64>,
}

impl SourceLadder {
    pub fn load(path: &Path, options: &CalibrateOptions, catalog: &Catalog) -> Result<Self> {
        let text = section::load(path)?;
        let mut ladder = Ladder::parse(&text, path, catalog)?;
        if let Some(seed) = options.seed {
            ladder = ladder.with_seed(seed);
        }
        options.max_forfeits.into_iter().for_each(|share| ladder.spec.set_max_forfeits(share));
        section::read(&text, path, |top| Self::read(top, path, &text, ladder.spec, options))
    }

    fn read(
        top: &Section,
        path: &Path,
        text: &str,
        spec: RunSpec,
        options: &CalibrateOptions,
    ) -> Result<Self> {
        let RunSpec { players, anchors, .. } = &spec;
        let bar = spec.bar().ok_or_else(|| Error::input("the ladder declares no bar"))?;
        // The search asks only that each rung is the stronger, and leaves a margin to the confirmation.
        let bar =
            bar.points.map_or(bar, |_| Bar { score: 0.5, max_score: None, points: None, ..bar });
        let (tables, defaults) = (top.tables("rung")?, top.table("player")?);
        let file = Rungs { spec: &spec, tables, defaults, options };
        let anchored = file.anchored()?;
        let rungs = file.to_interpolate(anchored)?;
        let Waypoints { dials, settings: waypoints, is_direct } = file.waypoints(&rungs)?;
        let (settings, first) = (grid::through(&waypoints), rungs[0]);
        check_distinct(&settings)?;
        // `random_moves` adds settings below the file's lowest rung, but ratings still count from
        // that rung.
        let distance = |at: &usize| {
            (settings[*at].random_moves() - players[first].strength.random_moves).abs()
        };
        let lowest = (0..settings.len())
            .min_by(|one, two| distance(one).total_cmp(&distance(two)))
            .unwrap_or(0);
        let anchored = anchored.filter(|&at| !options.elo.is_empty() || at == first);
        let anchor = anchored.map(|at| Anchor {
            elo: anchors[&players[at].name],
            player: (at != first).then(|| players[at].clone()),
        });
        let origin = match &anchor {
            Some(Anchor { player: Some(_), .. }) => settings.len(),
            None if options.elo.is_empty() => 0,
            _ => lowest,
        };
        Ok(Self {
            path: path.to_owned(),
            text: text.to_owned(),
            spec,
            bar,
            dials,
            waypoints: waypoints.iter().filter(|_| !is_direct).map(Setting::describe).collect(),
            settings,
            anchor,
            origin,
            rungs,
            max_forfeits: options.max_forfeits,
        })
    }

    /// The dials in words. This text is hashed into the search's id, so it must not change.
    pub fn dial_names(&self) -> String {
        listed(self.dials.iter().map(Dial::to_string))
    }

    /// The names of the file's rungs, each with the setting that is nearest to it.
    pub fn rungs_on_grid(&self) -> Vec<(&str, usize)> {
        let place = |player: &PlayerSpec| {
            let own = Setting::of(player, &self.dials);
            let scaled = |setting: &Setting, dial| (100.0 * setting.number(dial)).asinh();
            let distance = |at: usize| -> f64 {
                self.dials
                    .iter()
                    .map(|dial| (scaled(&self.settings[at], dial) - scaled(&own, dial)).abs())
                    .sum()
            };
            (0..self.settings.len())
                .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
                .unwrap_or(0)
        };
        self.rungs
            .iter()
            .map(|&at| &self.spec.players[at])
            .map(|it| (&*it.name, place(it)))
            .collect()
    }

    /// How many players a search has: the settings, and then any anchor other than the lowest rung.
    pub fn players(&self) -> usize {
        self.settings.len() + self.anchor.iter().filter(|anchor| anchor.player.is_some()).count()
    }

    pub fn player(&self, at: usize) -> PlayerSpec {
        let mut player = self.spec.players[self.rungs[self.rungs.len() - 1]].clone();
        if let Some(setting) = self.settings.get(at) {
            setting.apply_to(&mut player);
            player.name = setting.describe();
        } else if let Some(anchor) = self.anchor.as_ref().and_then(|anchor| anchor.player.as_ref())
        {
            player = PlayerSpec { name: format!("anchor {}", anchor.name), ..anchor.clone() };
        }
        player
    }

    /// The spec that identifies a search, together with its dials, its waypoints and its goal.
    pub fn search_spec(&self) -> RunSpec {
        let named = [0].into_iter().chain(self.settings.len() - 1..self.players());
        let players = named.map(|at| self.player(at)).collect();
        RunSpec { players, pairings: Vec::new(), ..self.spec.clone() }
    }

    /// One round of the search, with no stopping rule. Each of `matches` is two players and the
    /// number of pairs that they play.
    pub fn round(&self, matches: &[([usize; 2], u64)], seed: u64) -> RunSpec {
        let mut entrants: Vec<usize> = matches.iter().flat_map(|(players, _)| *players).collect();
        entrants.sort_unstable();
        entrants.dedup();
        let place = |player| entrants.partition_point(|&other| other < player);
        let pairing = |&([a, b], pairs): &([usize; 2], u64)| Pairing {
            a: place(a),
            b: place(b),
            pairs: Some(pairs),
        };
        let mut spec = RunSpec {
            seed,
            players: entrants.iter().map(|&at| self.player(at)).collect(),
            pairings: matches.iter().map(pairing).collect(),
            stopping_rule: None,
            max_games: self.spec.games_per_pair()
                * matches.iter().map(|(_, pairs)| *pairs).max().unwrap_or(1),
            anchors: Default::default(),
            ..self.spec.clone()
        };
        // In the book's own order, every round would begin with the same openings.
        if let Openings::Book { order, .. } = &mut spec.openings {
            *order = Order::Random;
        }
        spec
    }
}

/// Refuses a grid of one setting, or one that comes back to an earlier setting.
fn check_distinct(settings: &[Setting]) -> Result<()> {
    let mut seen = BTreeSet::new();
    match settings.iter().map(Setting::describe).find(|label| !seen.insert(label.clone())) {
        Some(label) => Err(Error::input(format!("the way through the rungs passes {label} twice"))
            .help("list the rungs weakest first, and remove any that turns back")),
        None if settings.len() < 2 => Err(waypoints::no_range()),
        None => Ok(()),
    }
}
