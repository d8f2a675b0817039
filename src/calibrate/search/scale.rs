//! The scale that several anchors state, as a function of strength among the settings.
//!
//! Steps among bots are often twice what people would find, so one anchor fixes only where a scale
//! starts. Here each anchor is a *knot*: its stated rating belongs to the settings that it is even
//! with. The scale is linear between two knots. Beyond them all, it follows the line through the
//! lowest and the highest. A *position* is a rating among the settings, as the curve has it.

use super::curve::{Curve, Term};
use super::placement::ScaledTarget;
use crate::stats::elo::Z95;

/// An anchor that is this many Elo beyond an end of the curve is not used: it wins or loses nearly
/// every game, which says little about how far away it is.
const MAX_DISTANCE: f64 = 400.0;

/// Anchors that are rated less than this apart make one knot, since noise would decide the slope
/// between them.
const MIN_SPACING: f64 = 100.0;

/// A *stretch* is the Elo among the settings that one stated Elo takes. Two anchors disagree if
/// the stretch between them is outside these limits.
const MIN_STRETCH: f64 = 0.5;
const MAX_STRETCH: f64 = 4.0;

/// Two anchors contradict each other if the stretch between them is certainly under this.
const MIN_USABLE_STRETCH: f64 = 0.2;

/// A difference of this many standard errors is treated as certain.
const CERTAIN_SIGMAS: f64 = 3.0;

/// An anchor disagrees with its two neighbours if it is this far from the line through them.
const MAX_BEND: f64 = 100.0;

/// A player of the search whose rating the ladder file states.
#[derive(Clone, Copy, Debug)]
pub struct StatedRating {
    pub player: usize,
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub error: f64,
}

#[derive(Clone, Copy)]
struct Knot {
    /// The anchor whose uncertainty stands for the knot's.
    anchor: StatedRating,
    position: f64,
    elo: f64,
    /// How many anchors it is the mean of.
    count: f64,
}

/// A rating on the anchors' scale.
pub struct ScaledRating {
    pub elo: f64,
    /// Half of its 95% interval.
    pub error: f64,
    /// How far it is beyond the outermost knots, or 0.
    pub beyond: f64,
}

/// Two anchors whose games do not bear out the difference between their ratings.
pub struct Mismatch {
    pub lower: StatedRating,
    pub upper: StatedRating,
    /// How much stronger `upper` is among the settings.
    pub gap: f64,
    /// Half of the 95% interval of `gap`.
    pub error: f64,
    /// Whether no scale could hold both.
    pub is_contradiction: bool,
}

/// An anchor that its two neighbours would rate differently.
pub struct AnchorOffLine {
    pub anchor: StatedRating,
    pub by_neighbours: f64,
}

pub struct AnchorScale<'a> {
    curve: &'a Curve,
    settings: usize,
    /// In order of their stated ratings.
    anchors: Vec<StatedRating>,
    /// At least one, in order of both position and rating.
    knots: Vec<Knot>,
    /// The stretch with which the anchors' games were fitted.
    game_stretch: f64,
}

/// The part of a scale that is linear.
#[derive(Clone, Copy)]
struct Line {
    low: Knot,
    high: Knot,
}

impl<'a> AnchorScale<'a> {
    /// The scale of two or more `anchors`, on a `curve` of so many `settings`.
    pub fn new(
        curve: &'a Curve,
        settings: usize,
        anchors: &[StatedRating],
        game_stretch: f64,
    ) -> Self {
        let mut anchors = anchors.to_vec();
        anchors.sort_by(|one, other| one.elo.total_cmp(&other.elo));
        let mut scale = Self { curve, settings, anchors, knots: Vec::new(), game_stretch };

        // Neighbours that are out of order are pooled, as in isotonic regression.
        let mut knots = Vec::<Knot>::new();
        for &anchor in scale.anchors.iter().filter(|&&anchor| !scale.is_too_far(anchor)) {
            let mut knot = scale.knot(anchor);
            while let Some(lower) = knots.pop_if(|lower| {
                knot.position <= lower.position || knot.elo - lower.elo < MIN_SPACING
            }) {
                knot = scale.pooled(lower, knot);
            }
            knots.push(knot);
        }
        scale.knots = knots;
        scale
    }

    /// An anchor's knot. Beyond an end of the curve no setting is even with the anchor, so the knot
    /// is that end, at the rating that its score against the anchor gives it.
    fn knot(&self, anchor: StatedRating) -> Knot {
        let excess = self.excess(anchor);
        let position = self.curve.elo[anchor.player] - excess;
        Knot { anchor, position, elo: anchor.elo - excess / self.game_stretch, count: 1.0 }
    }

    /// How far an anchor is above the strongest setting or, if negative, below the weakest.
    fn excess(&self, anchor: StatedRating) -> f64 {
        let positions = || self.curve.elo.iter().take(self.settings).copied();
        let weakest = positions().fold(f64::INFINITY, f64::min);
        let strongest = positions().fold(f64::NEG_INFINITY, f64::max);
        let position = self.curve.elo[anchor.player];
        position - position.min(strongest).max(weakest)
    }

    /// Whether an anchor is too far beyond the settings to be used. The nearest one never is.
    fn is_too_far(&self, anchor: StatedRating) -> bool {
        let distance = self.excess(anchor).abs();
        distance > MAX_DISTANCE * self.game_stretch
            && self.anchors.iter().any(|&other| self.excess(other).abs() < distance)
    }

    fn pooled(&self, one: Knot, other: Knot) -> Knot {
        let count = one.count + other.count;
        let mean = |first: f64, second: f64| (first * one.count + second * other.count) / count;
        let error = |knot: Knot| {
            let player = knot.anchor.player;
            self.curve.gap_error(player, self.curve.nearest(player, self.settings))
        };
        Knot {
            anchor: if error(one) >= error(other) { one.anchor } else { other.anchor },
            position: mean(one.position, other.position),
            elo: mean(one.elo, other.elo),
            count,
        }
    }

    /// The line that holds a point, given whether each knot `is_below` that point.
    fn line(&self, is_below: impl Fn(&Knot) -> bool) -> Line {
        let knots = &self.knots;
        let above = knots.partition_point(is_below);
        if let [only] = knots[..] {
            // One knot gives no slope, so the steps stay those among the settings.
            let high = Knot { position: only.position + 1.0, elo: only.elo + 1.0, ..only };
            Line { low: only, high }
        } else if above == 0 || above == knots.len() {
            Line { low: knots[0], high: knots[knots.len() - 1] }
        } else {
            Line { low: knots[above - 1], high: knots[above] }
        }
    }

    /// The position that has the rating `elo`.
    pub fn position(&self, elo: f64) -> f64 {
        self.line(|knot| knot.elo < elo).position(elo)
    }

    /// What a setting must be to have the rating `elo`.
    pub fn aim(&self, elo: f64) -> ScaledTarget {
        self.line(|knot| knot.elo < elo).aim(elo, self.curve)
    }

    pub fn rating(&self, setting: usize) -> ScaledRating {
        let position = self.curve.elo[setting];
        let line = self.line(|knot| knot.position < position);
        let elo = line.elo(position);
        let lowest = self.knots[0].elo;
        let highest = self.knots[self.knots.len() - 1].elo;
        ScaledRating {
            elo,
            error: line.error(setting, self.curve),
            beyond: (lowest - elo).max(elo - highest).max(0.0),
        }
    }

    /// The mean stretch from the lowest knot to the highest. `None` if there is only one.
    pub fn stretch(&self) -> Option<f64> {
        let [low, .., high] = self.knots[..] else { return None };
        Some(Line { low, high }.stretch())
    }

    /// The anchors that the scale does not use.
    pub fn too_far(&self) -> Vec<StatedRating> {
        self.anchors.iter().copied().filter(|&anchor| self.is_too_far(anchor)).collect()
    }

    /// The neighbouring anchors that disagree.
    pub fn mismatches(&self) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        for pair in self.anchors.windows(2) {
            let lower = pair[0];
            let upper = pair[1];
            let gap = self.curve.gap(upper.player, lower.player);
            let standard_error = self.curve.gap_error(upper.player, lower.player);
            let error = Z95 * standard_error;
            let leeway = libm::hypot(lower.error, upper.error);
            let least_stated = upper.elo - lower.elo - leeway;
            let most_stated = upper.elo - lower.elo + leeway;

            let is_apart = least_stated >= MIN_SPACING;
            let is_contradiction = is_apart
                && gap + CERTAIN_SIGMAS * standard_error < MIN_USABLE_STRETCH * least_stated;
            let least_gap =
                if least_stated > 0.0 { MIN_STRETCH } else { MAX_STRETCH } * least_stated;
            let is_too_small = gap + error < least_gap || (is_apart && gap <= 0.0);
            let is_too_large = gap - error > MAX_STRETCH * most_stated;
            let are_measured = !self.is_too_far(lower) && !self.is_too_far(upper);
            if is_contradiction || (are_measured && (is_too_small || is_too_large)) {
                mismatches.push(Mismatch { lower, upper, gap, error, is_contradiction });
            }
        }
        mismatches
    }

    /// The anchors that are far from the line through their neighbours.
    pub fn anchors_off_line(&self) -> Vec<AnchorOffLine> {
        let mut anchors_off_line = Vec::new();
        for three in self.knots.windows(3) {
            let Knot { anchor, position, elo, .. } = three[1];
            let line = Line { low: three[0], high: three[2] };
            let by_neighbours = line.elo(position);
            let error = libm::hypot(line.error(anchor.player, self.curve), anchor.error);
            if (by_neighbours - elo).abs() > error.max(MAX_BEND) {
                anchors_off_line.push(AnchorOffLine { anchor, by_neighbours });
            }
        }
        anchors_off_line
    }
}

impl Line {
    fn stretch(self) -> f64 {
        (self.high.position - self.low.position) / (self.high.elo - self.low.elo)
    }

    fn position(self, elo: f64) -> f64 {
        self.low.position + (elo - self.low.elo) * self.stretch()
    }

    fn elo(self, position: f64) -> f64 {
        self.low.elo + (position - self.low.position) / self.stretch()
    }

    /// How much of the way from the low knot to the high one the rating `elo` is. It is 0 on the
    /// line of a single knot.
    fn share(self, elo: f64) -> f64 {
        if self.low.anchor.player == self.high.anchor.player {
            return 0.0;
        }
        (elo - self.low.elo) / (self.high.elo - self.low.elo)
    }

    fn aim(self, elo: f64, curve: &Curve) -> ScaledTarget {
        // Errors count in stated Elo. The limits keep an early, wild stretch from ending a search.
        let weight = 1.0 / self.stretch().clamp(MIN_USABLE_STRETCH, MAX_STRETCH);
        let share = self.share(elo);
        let anchors = [
            Term::new(self.low.anchor.player, -weight * (1.0 - share)),
            Term::new(self.high.anchor.player, -weight * share),
        ];
        let of_anchors: f64 = anchors.iter().map(|term| term.weight * curve.elo[term.player]).sum();
        ScaledTarget { weight, anchors, target: weight * self.position(elo) + of_anchors }
    }

    /// Half of the 95% interval of the rating that this line gives to a `player`.
    fn error(self, player: usize, curve: &Curve) -> f64 {
        let elo = self.elo(curve.elo[player]);
        let ScaledTarget { weight, anchors: [low, high], .. } = self.aim(elo, curve);
        let of_games = Z95 * curve.variance(&[Term::new(player, weight), low, high]).sqrt();
        // The stated errors may well be one error that the anchors share, so they add up in full.
        let share = self.share(elo);
        let stated =
            (1.0 - share).abs() * self.low.anchor.error + share.abs() * self.high.anchor.error;
        libm::hypot(of_games, stated)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    /// Eleven settings that are 200 Elo apart.
    const SETTINGS: usize = 11;

    /// A curve that is known almost exactly, and anchors with these positions and stated ratings.
    fn with_anchors(anchors: &[(f64, f64)]) -> (Curve, Vec<StatedRating>) {
        let settings = (0..SETTINGS).map(|setting| 200.0 * setting as f64);
        let elo: Vec<f64> = settings.chain(anchors.iter().map(|anchor| anchor.0)).collect();
        let covariance = DMatrix::identity(elo.len(), elo.len());
        let stated = (anchors.iter().zip(SETTINGS..)).map(|(&(_, elo), player)| StatedRating {
            player,
            elo,
            error: 0.0,
        });
        (Curve { elo: DVector::from_vec(elo), covariance }, stated.collect())
    }

    fn ratings(anchors: &[(f64, f64)], settings: [usize; 3]) -> [f64; 3] {
        let (curve, anchors) = with_anchors(anchors);
        let scale = AnchorScale::new(&curve, SETTINGS, &anchors, 1.0);
        settings.map(|setting| scale.rating(setting).elo.round())
    }

    #[test]
    fn the_scale_is_linear_between_anchors_and_follows_the_outer_two_beyond() {
        let anchors = [(1600.0, 1600.0), (400.0, 1000.0), (800.0, 1400.0)];
        assert_eq!(ratings(&anchors, [3, 6, 10]), [1200.0, 1500.0, 1800.0]);
    }

    #[test]
    fn an_anchor_beyond_the_settings_rates_the_nearest_by_their_own_games() {
        assert_eq!(ratings(&[(0.0, 800.0), (2200.0, 2000.0)], [0, 5, 10]), [800.0, 1300.0, 1800.0]);
        // This one is too far to use, which leaves the steps as they are among the settings.
        assert_eq!(ratings(&[(0.0, 800.0), (2900.0, 2000.0)], [0, 1, 2]), [800.0, 1000.0, 1200.0]);
    }

    #[test]
    fn anchors_disagree_if_their_games_do_not_bear_out_their_ratings() {
        let findings = |anchors: &[(f64, f64)]| {
            let (curve, anchors) = with_anchors(anchors);
            let scale = AnchorScale::new(&curve, SETTINGS, &anchors, 1.0);
            let kinds = scale.mismatches().into_iter().map(|mismatch| mismatch.is_contradiction);
            (kinds.collect::<Vec<bool>>(), scale.anchors_off_line().len())
        };
        assert_eq!(findings(&[(0.0, 1000.0), (800.0, 1400.0), (1700.0, 1800.0)]), (vec![], 0));
        assert_eq!(findings(&[(800.0, 1000.0), (400.0, 1400.0)]), (vec![true], 0));
        assert_eq!(findings(&[(400.0, 1000.0), (550.0, 1400.0)]), (vec![false], 0));
        assert_eq!(findings(&[(400.0, 1000.0), (700.0, 1000.0)]), (vec![false], 0));
        assert_eq!(findings(&[(0.0, 1000.0), (400.0, 1400.0), (1600.0, 1800.0)]), (vec![], 1));
    }
}
