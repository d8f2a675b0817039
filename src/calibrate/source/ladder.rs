//! Reads the ladder file that is being calibrated, and makes the players and the runs of its search.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::dial::Dial;
use super::grid;
use super::setting::Setting;
use super::waypoints::{FileRungs, Waypoints, no_range};
use crate::calibrate::options::CalibrateOptions;
use crate::calibrate::search::RoundPlan;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::spec::section::{self, Section};
use crate::spec::{Ladder, Openings, Order, Pairing, PlayerSpec, RunSpec};
use crate::stats::bar::Bar;
use crate::text::listed;

/// A rating that the ladder file states, from which all others are measured.
pub struct Anchor {
    pub elo: f64,
    /// Half of the rating's 95% interval, as the file states it.
    pub error: f64,
    /// The player that has the rating, if the search plays it as an opponent apart from the
    /// settings. `None` if the rating is that of a setting.
    opponent: Option<PlayerSpec>,
}

/// The ladder file that is being calibrated, with its dials and its grid of settings.
pub struct SourceLadder {
    pub path: PathBuf,
    pub(super) text: String,
    pub spec: RunSpec,
    /// The bar that the search designs its steps for.
    pub bar: Bar,
    pub dials: Vec<Dial>,
    /// The settings that the grid was made to pass through, unless its ends and its dial imply them.
    pub waypoints: Vec<String>,
    /// The grid, weakest first.
    pub settings: Vec<Setting>,
    pub anchor: Option<Anchor>,
    /// The player that ratings count from. It has the anchor's rating, or else 0.
    pub origin: usize,
    /// The indices of the file's rungs that the grid passes through.
    pub(super) rungs: Vec<usize>,
    /// Overrides the file's forfeit limit, and is written to the new file.
    pub(super) max_forfeits: Option<f64>,
}

impl SourceLadder {
    pub fn load(path: &Path, options: &CalibrateOptions, catalog: &Catalog) -> Result<Self> {
        let text = section::load(path)?;
        let mut ladder = Ladder::parse(&text, path, catalog)?;
        if let Some(seed) = options.seed {
            ladder = ladder.with_seed(seed);
        }
        if let Some(share) = options.max_forfeits {
            ladder.spec.set_max_forfeits(share);
        }
        section::read(&text, path, |top| Self::read(top, path, &text, ladder.spec, options))
    }

    fn read(
        top: &Section,
        path: &Path,
        text: &str,
        spec: RunSpec,
        options: &CalibrateOptions,
    ) -> Result<Self> {
        let mut bar = spec.bar().ok_or_else(|| Error::input("the ladder declares no bar"))?;
        if bar.points.is_some() {
            // Points say nothing about Elo. The search asks only that each rung is the stronger, and
            // leaves the margin in points to the confirmation.
            bar = Bar { score: 0.5, max_score: None, points: None, ..bar };
        }

        let tables = top.tables("rung")?;
        let file = FileRungs { spec: &spec, tables, defaults: top.table("player")?, options };
        let anchored = file.anchored()?;
        let rungs = file.to_interpolate(anchored)?;
        let Waypoints { dials, settings: waypoints, is_direct } = file.waypoints(&rungs)?;
        let settings = grid::through(&waypoints);
        check_distinct(&settings)?;

        let waypoints =
            if is_direct { Vec::new() } else { waypoints.iter().map(Setting::describe).collect() };
        let mut source = Self {
            path: path.to_owned(),
            text: text.to_owned(),
            spec,
            bar,
            dials,
            waypoints,
            settings,
            anchor: None,
            origin: 0,
            rungs,
            max_forfeits: options.max_forfeits,
        };
        source.choose_origin(anchored, options);
        Ok(source)
    }

    /// Decides which player the ratings count from, given the file's `anchored` rung. Without an
    /// anchor and without targets, that stays the first setting.
    fn choose_origin(&mut self, anchored: Option<usize>, options: &CalibrateOptions) {
        let has_targets = !options.elo.is_empty();
        let Some(rung) = anchored else {
            if has_targets {
                self.origin = self.setting_of_lowest_rung();
            }
            return;
        };

        let player = &self.spec.players[rung];
        let mut opponent = None;
        if rung == self.rungs[0] {
            self.origin = self.setting_of_lowest_rung();
        } else if has_targets {
            self.origin = self.settings.len();
            opponent = Some(player.clone());
        } else {
            let own = Setting::of(player, &self.dials);
            // An anchor that lies between two settings is not measured, and so gives no scale.
            let on_grid = self.settings.iter().position(|setting| setting.values == own.values);
            let Some(setting) = on_grid else { return };
            self.origin = setting;
        }
        self.anchor = Some(Anchor {
            elo: self.spec.anchors[&player.name],
            error: self.spec.anchor_errors.get(&player.name).copied().unwrap_or(0.0),
            opponent,
        });
    }

    /// The setting of the file's lowest rung. It is the first, unless more random moves extend the
    /// grid below that rung.
    fn setting_of_lowest_rung(&self) -> usize {
        let share = self.spec.players[self.rungs[0]].strength.random_moves;
        self.nearest_setting(|setting| (setting.random_moves() - share).abs())
    }

    /// The first of the settings with the least `distance`.
    fn nearest_setting(&self, distance: impl Fn(&Setting) -> f64) -> usize {
        let distance_of = |at: usize| distance(&self.settings[at]);
        (0..self.settings.len())
            .min_by(|&one, &other| distance_of(one).total_cmp(&distance_of(other)))
            .unwrap_or(0)
    }

    /// The rating of the player that ratings count from.
    pub fn origin_elo(&self) -> f64 {
        self.anchor.as_ref().map_or(0.0, |anchor| anchor.elo)
    }

    /// Half of the 95% interval of [`Self::origin_elo`].
    pub fn origin_error(&self) -> f64 {
        self.anchor.as_ref().map_or(0.0, |anchor| anchor.error)
    }

    /// The dials in words. This text is hashed into the search's id, so it must not change.
    pub fn dial_names(&self) -> String {
        listed(self.dials.iter().map(Dial::to_string))
    }

    /// The names of the file's rungs, each with the setting that is nearest to it.
    pub fn rungs_on_grid(&self) -> Vec<(&str, usize)> {
        // `asinh` compares large values by their ratio, and is still defined at 0 and below.
        let scaled = |setting: &Setting, dial| (100.0 * setting.number(dial)).asinh();
        let mut places = Vec::new();
        for &rung in &self.rungs {
            let player = &self.spec.players[rung];
            let own = Setting::of(player, &self.dials);
            let nearest = self.nearest_setting(|setting| {
                let difference = |dial| (scaled(setting, dial) - scaled(&own, dial)).abs();
                self.dials.iter().map(difference).sum()
            });
            places.push((player.name.as_str(), nearest));
        }
        places
    }

    fn anchor_opponent(&self) -> Option<&PlayerSpec> {
        self.anchor.as_ref()?.opponent.as_ref()
    }

    /// How many players a search has: the settings, and then an anchor that is none of them.
    pub fn players(&self) -> usize {
        self.settings.len() + usize::from(self.anchor_opponent().is_some())
    }

    /// The search's player with this `number`.
    pub fn player(&self, number: usize) -> PlayerSpec {
        if number >= self.settings.len()
            && let Some(anchor) = self.anchor_opponent()
        {
            return PlayerSpec { name: format!("anchor {}", anchor.name), ..anchor.clone() };
        }
        let setting = &self.settings[number];
        let highest_rung = self.rungs[self.rungs.len() - 1];
        let mut player = self.spec.players[highest_rung].clone();
        setting.apply_to(&mut player);
        player.name = setting.describe();
        player
    }

    /// The spec that identifies a search, together with its dials, its waypoints and its goal. Its
    /// players are the two ends of the grid, and an anchor that is no setting.
    pub fn search_spec(&self) -> RunSpec {
        let mut players = vec![self.player(0)];
        players.extend((self.settings.len() - 1..self.players()).map(|number| self.player(number)));
        RunSpec { players, pairings: Vec::new(), ..self.spec.clone() }
    }

    /// One round of the search, as a run with no stopping rule. Its pairings are in the order of
    /// the `plan`.
    pub fn round_spec(&self, plan: &RoundPlan, seed: u64) -> RunSpec {
        let mut entrants: Vec<usize> =
            plan.keys().flat_map(|matchup| [matchup.upper, matchup.lower]).collect();
        entrants.sort_unstable();
        entrants.dedup();
        let place = |player| entrants.partition_point(|&entrant| entrant < player);
        let pairings = plan.iter().map(|(matchup, &pairs)| Pairing {
            a: place(matchup.upper),
            b: place(matchup.lower),
            pairs: Some(pairs),
        });
        let most_pairs = plan.values().copied().max().unwrap_or(1);

        let mut spec = RunSpec {
            seed,
            players: entrants.iter().map(|&number| self.player(number)).collect(),
            pairings: pairings.collect(),
            stopping_rule: None,
            max_games: self.spec.games_per_pair() * most_pairs,
            anchors: BTreeMap::new(),
            anchor_errors: BTreeMap::new(),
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
    for label in settings.iter().map(Setting::describe) {
        if seen.contains(&label) {
            return Err(Error::input(format!("the way through the rungs passes {label} twice"))
                .help("list the rungs weakest first, and remove any that turns back"));
        }
        seen.insert(label);
    }
    if settings.len() < 2 {
        return Err(no_range());
    }
    Ok(())
}
