//! Reads the ladder file that is being calibrated, and makes the players and the runs of its search.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::dial::Dial;
use super::grid;
use super::old_levels::OldLevels;
use super::setting::Setting;
use super::waypoints::{FileRungs, Waypoints, no_range};
use crate::calibrate::options::CalibrateOptions;
use crate::calibrate::search::{Matchup, RoundPlan, StatedRating};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::spec::section::{self, Section};
use crate::spec::{Baselines, Ladder, OldLadder, Openings, Order, Pairing, PlayerSpec, RunSpec};
use crate::stats::bar::Bar;
use crate::text::listed;

/// A rating that the ladder file states, from which all others are measured.
pub struct Anchor {
    pub elo: f64,
    /// Half of the rating's 95% interval, as the file states it.
    pub error: f64,
}

/// A player of a round. Against an old level, a setting has the other keys of that level's rung.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entrant {
    player: usize,
    /// The rung whose other keys it has, unless they are those of the highest.
    rung: Option<usize>,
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
    /// The players of the search that follow the settings: anchors, or old levels.
    opponents: Vec<PlayerSpec>,
    /// The anchor, if there is just one.
    pub anchor: Option<Anchor>,
    /// The anchors, if there are several.
    pub anchors: Vec<StatedRating>,
    pub old_levels: Option<OldLevels>,
    /// The player that ratings count from. It has the anchor's rating, or else 0.
    pub origin: usize,
    /// The indices of the file's rungs that the grid passes through.
    pub(super) rungs: Vec<usize>,
    /// Overrides the file's forfeit limit, and is written to the new file.
    pub(super) max_forfeits: Option<f64>,
}

impl SourceLadder {
    /// `baselines` has the changes that a retuning makes to the old rungs.
    pub fn load(
        path: &Path,
        options: &CalibrateOptions,
        baselines: &Baselines,
        catalog: &Catalog,
    ) -> Result<Self> {
        let text = section::load(path)?;
        let mut ladder = Ladder::parse(&text, path, catalog)?;
        if let Some(seed) = options.seed {
            ladder = ladder.with_seed(seed);
        }
        if let Some(share) = options.max_forfeits {
            ladder.spec.set_max_forfeits(share);
        }
        let mut spec = ladder.spec;
        let Some(old) = &options.like else {
            return section::read(&text, path, |top| {
                Self::read(top, path, &text, spec, None, options)
            });
        };

        let old = OldLadder::load(old, path, catalog)?;
        let with_old = Baselines { old: Some(&old), ..*baselines };
        let mut both = RunSpec::parse_with_baselines(&text, path, &with_old, catalog)?;
        let opponents = both.players.split_off(spec.players.len());
        // The run's hash must cover the old levels' files too.
        spec.played_by = both.played_by;
        spec.files = both.files;
        spec.sources = both.sources;

        let old = OldLevels::new(old, baselines.changes, options.within);
        let source = section::read(&text, path, |top| {
            Self::read(top, path, &text, spec, Some(old), options)
        })?;
        Ok(Self { opponents, ..source })
    }

    fn read(
        top: &Section,
        path: &Path,
        text: &str,
        spec: RunSpec,
        old_levels: Option<OldLevels>,
        options: &CalibrateOptions,
    ) -> Result<Self> {
        let mut bar = spec.bar().ok_or_else(|| Error::input("the ladder declares no bar"))?;
        if bar.points.is_some() {
            // Points say nothing about Elo. The search asks only that each rung is the stronger, and
            // leaves the margin in points to the confirmation.
            bar = Bar { score: 0.5, max_score: None, points: None, ..bar };
        }

        let tables = top.tables("rung")?;
        let old_rungs = old_levels.as_ref().map_or(&[][..], OldLevels::rungs);
        let defaults = top.table("player")?;
        let file = FileRungs { spec: &spec, tables, defaults, options, old_rungs };
        let anchored = file.anchored()?;
        let rungs = file.to_interpolate(&anchored)?;
        let mut waypoints = file.waypoints(&rungs)?;
        if let Some(old) = &old_levels {
            old.extend(&mut waypoints, &spec.players, options.dial.is_some());
        }
        let Waypoints { dials, settings: waypoints, is_direct } = waypoints;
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
            opponents: Vec::new(),
            anchor: None,
            anchors: Vec::new(),
            old_levels,
            origin: 0,
            rungs,
            max_forfeits: options.max_forfeits,
        };
        if anchored.len() > 1 {
            for rung in anchored {
                let player = source.add_opponent(rung);
                let Anchor { elo, error } = source.anchor_of(rung);
                source.anchors.push(StatedRating { player, elo, error });
            }
        } else {
            source.choose_origin(anchored.first().copied(), options);
        }
        Ok(source)
    }

    /// Makes a `rung` an opponent of the settings, and returns its number as a player.
    fn add_opponent(&mut self, rung: usize) -> usize {
        self.opponents.push(self.spec.players[rung].clone());
        self.players() - 1
    }

    /// The stated rating of a `rung` that has one.
    fn anchor_of(&self, rung: usize) -> Anchor {
        let name = &self.spec.players[rung].name;
        let error = self.spec.anchor_errors.get(name).copied().unwrap_or(0.0);
        Anchor { elo: self.spec.anchors[name], error }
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

        if rung == self.rungs[0] {
            self.origin = self.setting_of_lowest_rung();
        } else if has_targets {
            self.origin = self.add_opponent(rung);
        } else {
            let own = Setting::of(&self.spec.players[rung], &self.dials);
            // An anchor that lies between two settings is not measured, and so gives no scale.
            let on_grid = self.settings.iter().position(|setting| setting.values == own.values);
            let Some(setting) = on_grid else { return };
            self.origin = setting;
        }
        self.anchor = Some(self.anchor_of(rung));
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

    /// Whether every rung that the search passes through has a rating, and a number as its name.
    pub fn is_named_by_ratings(&self) -> bool {
        let mut names = self.rungs.iter().map(|&rung| &self.spec.players[rung].name);
        names.all(|name| self.spec.anchors.contains_key(name) && name.parse::<f64>().is_ok())
    }

    /// Whether any rung of the file has this `key`.
    pub fn has_rung_key(&self, key: &str) -> bool {
        Section::from_toml(&self.text).is_ok_and(|top| top.has_rung_key(key))
    }

    /// The rung of this file that has the name of the old `level`.
    pub(super) fn namesake(&self, level: usize) -> Option<usize> {
        let old = &self.old_levels.as_ref()?.rungs()[level];
        self.spec.players.iter().position(|rung| rung.name == old.name)
    }

    /// The setting to try first for each old level: that of the rung of its name, or else the one
    /// that is as far up the grid as the level is up its ladder.
    pub fn guesses(&self) -> Vec<usize> {
        let on_grid = self.rungs_on_grid();
        let levels = self.opponents.len();
        let guess = |level: usize| match self.namesake(level) {
            Some(rung) => on_grid[rung].1,
            None => level * (self.settings.len() - 1) / (levels - 1),
        };
        (0..levels).map(guess).collect()
    }

    /// The name that the file gives to a `player` that is no setting.
    pub fn opponent_name(&self, player: usize) -> &str {
        &self.opponents[player - self.settings.len()].name
    }

    /// How many players a search has: the settings, and then the opponents.
    pub fn players(&self) -> usize {
        self.settings.len() + self.opponents.len()
    }

    /// The search's player with this `number`.
    pub fn player(&self, number: usize) -> PlayerSpec {
        let Some(index) = number.checked_sub(self.settings.len()) else {
            return self.rung_at(self.rungs[self.rungs.len() - 1], number);
        };
        let mut opponent = self.opponents[index].clone();
        if self.old_levels.is_none() {
            opponent.name = format!("anchor {}", opponent.name);
        }
        opponent
    }

    /// A `rung` of the file with its dials turned to the setting with this `number`.
    fn rung_at(&self, rung: usize, number: usize) -> PlayerSpec {
        let setting = &self.settings[number];
        let mut player = self.spec.players[rung].clone();
        setting.apply_to(&mut player);
        player.name = setting.describe();
        player
    }

    /// The player that the new file has as its rung number `index`, at this `setting`.
    pub(super) fn new_rung(&self, index: usize, setting: usize) -> PlayerSpec {
        match self.namesake(index) {
            Some(rung) => self.rung_at(rung, setting),
            None => self.player(setting),
        }
    }

    /// The upper and the lower player of a `matchup`.
    fn entrants(&self, Matchup { upper, lower }: Matchup) -> [Entrant; 2] {
        let namesake =
            upper.checked_sub(self.settings.len()).and_then(|level| self.namesake(level));
        let rung = namesake.filter(|&rung| self.rung_at(rung, lower) != self.player(lower));
        [Entrant { player: upper, rung: None }, Entrant { player: lower, rung }]
    }

    fn entrant_spec(&self, entrant: Entrant) -> PlayerSpec {
        let Some(rung) = entrant.rung else { return self.player(entrant.player) };
        let mut player = self.rung_at(rung, entrant.player);
        player.name += &format!(" as {}", self.spec.players[rung].name);
        player
    }

    /// The spec that identifies a search, together with its dials, its waypoints and its goal. Its
    /// players are the two ends of the grid, and the opponents.
    pub fn search_spec(&self) -> RunSpec {
        let mut players = vec![self.player(0)];
        players.extend((self.settings.len() - 1..self.players()).map(|number| self.player(number)));
        RunSpec { players, pairings: Vec::new(), ..self.spec.clone() }
    }

    /// One round of the search, as a run with no stopping rule. Its pairings are in the order of
    /// the `plan`.
    pub fn round_spec(&self, plan: &RoundPlan, seed: u64) -> RunSpec {
        let mut entrants: Vec<Entrant> =
            plan.keys().flat_map(|&matchup| self.entrants(matchup)).collect();
        entrants.sort_unstable();
        entrants.dedup();
        let place = |player| entrants.partition_point(|&entrant| entrant < player);
        let pairings = plan.iter().map(|(&matchup, &pairs)| {
            let [a, b] = self.entrants(matchup).map(place);
            Pairing { a, b, pairs: Some(pairs) }
        });
        let most_pairs = plan.values().copied().max().unwrap_or(1);

        let mut spec = RunSpec {
            seed,
            players: entrants.iter().map(|&entrant| self.entrant_spec(entrant)).collect(),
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
