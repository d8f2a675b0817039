//! The adjudicators, which end a game early by the players' scores or by its length.

use super::move_data::MoveData;
use super::record::GameRecord;
use super::syzygy::{Syzygy, TableResult};
use super::termination::Termination;
use crate::game_api::{GameState, History, Score, Seat};
use crate::spec::{Adjudication, Conventions, Draw, Resign};

/// How an adjudicator ends a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Adjudicated {
    /// `None` for a draw.
    pub winner: Option<Seat>,
    pub termination: Termination,
}

impl Adjudicated {
    fn win(winner: Seat, termination: Termination) -> Self {
        Self { winner: Some(winner), termination }
    }

    fn draw(termination: Termination) -> Self {
        Self { winner: None, termination }
    }
}

/// The move that has just been made.
pub struct LastMove<'a> {
    pub seat: Seat,
    pub data: &'a MoveData,
    /// How many moves have been made since the opening, this one included.
    pub plies: u32,
}

/// Follows one game, and may end it after any move.
pub trait Adjudicator {
    fn after_move(&mut self, state: &dyn GameState, last: &LastMove) -> Option<Adjudicated>;

    fn before_first_move(&self, _: &dyn GameState) -> Option<Adjudicated> {
        None
    }

    /// Once the game is over, records any reason to doubt the scores.
    fn note_doubts(&self, _: &mut GameRecord) {}
}

/// The adjudicators of a game that starts after `opening`, in the order that they are asked.
pub fn adjudicators<'a>(
    settings: &Adjudication,
    tables: Option<&'a Syzygy>,
    opening: &History,
) -> Vec<Box<dyn Adjudicator + 'a>> {
    let conventions = settings.conventions;
    let mut all: Vec<Box<dyn Adjudicator>> = Vec::new();
    // The monitor comes first, so that it sees the last move too.
    if settings.uses_scores() {
        all.push(Box::new(ScoreMonitor { resign: settings.resign, ..ScoreMonitor::default() }));
    }
    if let Some(tables) = tables {
        all.push(Box::new(tables));
    }
    if let Some(rule) = settings.resign {
        let no_streaks = Streaks::default();
        all.push(Box::new(ResignByScore {
            rule,
            conventions,
            losing: no_streaks,
            winning: no_streaks,
        }));
    }
    if let Some(rule) = settings.draw {
        let earlier_plies = plies_towards_movenumber(conventions, opening);
        all.push(Box::new(DrawByScore { rule, level: Streaks::default(), earlier_plies }));
    }
    if let Some(moves) = settings.max_moves {
        let earlier_plies = if conventions.max_moves_counts_opening { opening.plies() } else { 0 };
        all.push(Box::new(MoveCap { moves, earlier_plies }));
    }
    all
}

/// How many plies before the players' first move count towards the draw rule's `movenumber`.
fn plies_towards_movenumber(conventions: Conventions, opening: &History) -> u32 {
    let mut plies = 0;
    if conventions.movenumber_counts_opening {
        plies += opening.plies();
    }
    if conventions.movenumber_counts_fen {
        // The cap keeps an absurd move number in a FEN from overflowing the sum.
        let full_moves = opening.first_move_number().saturating_sub(1).min(1 << 20);
        plies += 2 * full_moves + opening.first_to_move.index() as u32;
    }
    plies
}

/// By seat, for how many moves in a row a score has met a condition.
#[derive(Clone, Copy, Default)]
struct Streaks([u32; 2]);

impl Streaks {
    /// Extends the mover's streak if its score meets `condition`. Any other move breaks the streak,
    /// including one without a score.
    fn update(&mut self, last: &LastMove, condition: impl Fn(i32) -> bool) {
        let is_met = last.data.score.map(Score::points).is_some_and(condition);
        let streak = &mut self.0[last.seat.index()];
        *streak = if is_met { *streak + 1 } else { 0 };
    }

    fn of(self, seat: Seat) -> u32 {
        self.0[seat.index()]
    }

    fn shorter(self) -> u32 {
        self.of(Seat::First).min(self.of(Seat::Second))
    }

    fn longer(self) -> u32 {
        self.of(Seat::First).max(self.of(Seat::Second))
    }
}

/// An adjudicator that ends no game. It notices a side that reports no scores, and two sides that
/// both report a loss.
#[derive(Default)]
struct ScoreMonitor {
    resign: Option<Resign>,
    /// By seat, whether the player has moved.
    has_moved: [bool; 2],
    /// By seat, whether the player has reported a score.
    has_scored: [bool; 2],
    losing: Streaks,
    both_lost: bool,
}

impl Adjudicator for ScoreMonitor {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Adjudicated> {
        self.has_moved[last.seat.index()] = true;
        self.has_scored[last.seat.index()] |= last.data.score.is_some();
        if let Some(Resign { score, movecount, .. }) = self.resign {
            self.losing.update(last, |own| own <= -score);
            // One side is ready to resign, while the other says that it is lost too.
            self.both_lost |= self.losing.longer() >= movecount && self.losing.shorter() > 0;
        }
        None
    }

    fn note_doubts(&self, record: &mut GameRecord) {
        record.unscored = [0, 1].map(|seat| self.has_moved[seat] && !self.has_scored[seat]);
        record.both_lost = self.both_lost;
    }
}

impl Adjudicator for &Syzygy {
    fn after_move(&mut self, state: &dyn GameState, _: &LastMove) -> Option<Adjudicated> {
        self.before_first_move(state)
    }

    fn before_first_move(&self, state: &dyn GameState) -> Option<Adjudicated> {
        Some(match self.result(state)? {
            TableResult::Win(winner) => Adjudicated::win(winner, Termination::Tablebase),
            TableResult::Draw => Adjudicated::draw(Termination::Tablebase),
        })
    }
}

struct ResignByScore {
    rule: Resign,
    conventions: Conventions,
    losing: Streaks,
    winning: Streaks,
}

impl Adjudicator for ResignByScore {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Adjudicated> {
        let Resign { score, movecount, twosided } = self.rule;
        let ignores_sign = twosided && self.conventions.twosided_ignores_sign;
        self.losing.update(last, |own| own <= -score || (ignores_sign && own >= score));
        self.winning.update(last, |own| own >= score || (ignores_sign && own <= -score));

        let resigns = |&side: &Seat| {
            let opponent_agrees = self.winning.of(side.other()) >= movecount;
            self.losing.of(side) >= movecount && (opponent_agrees || !twosided)
        };
        let loser = [last.seat, last.seat.other()].into_iter().find(resigns)?;
        let is_behind = last.data.score.is_some_and(|score| score.points() < 0);
        if self.conventions.resigns_only_on_own_move && !(loser == last.seat && is_behind) {
            return None;
        }
        Some(Adjudicated::win(loser.other(), Termination::AdjudicatedResign))
    }
}

struct DrawByScore {
    rule: Draw,
    level: Streaks,
    /// The plies before the players' first move that count towards `movenumber`.
    earlier_plies: u32,
}

impl Adjudicator for DrawByScore {
    fn after_move(&mut self, state: &dyn GameState, last: &LastMove) -> Option<Adjudicated> {
        let Draw { score, movecount, movenumber } = self.rule;
        // A capture or a pawn move starts the count again, and is itself the first move counted.
        if state.hooks().halfmove_clock() == Some(0) {
            self.level = Streaks::default();
        }
        self.level.update(last, |own| (-score..=score).contains(&own));
        let is_level = self.level.shorter() >= movecount;
        let moves = (self.earlier_plies + last.plies) / 2;
        (is_level && moves >= movenumber).then_some(Adjudicated::draw(Termination::AdjudicatedDraw))
    }
}

/// Draws the game after so many moves by each side.
struct MoveCap {
    moves: u32,
    /// The plies of the opening that count towards `moves`.
    earlier_plies: u32,
}

impl Adjudicator for MoveCap {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Adjudicated> {
        let moves = (self.earlier_plies + last.plies) / 2;
        (moves >= self.moves).then_some(Adjudicated::draw(Termination::MoveCap))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;
    use crate::game_api::Settings;

    /// The ply, from 1, at which a game with these scores is ended, and how.
    fn ending(settings: Adjudication, scores: &[Option<i32>]) -> Option<(u32, Adjudicated)> {
        let referee = Catalog::default().referee("chess", &mut Settings::default()).unwrap();
        let state = referee.set_up("startpos moves g1f3").unwrap();
        let mut all = adjudicators(&settings, None, &History::default());
        let mut seat = Seat::First;
        for (score, plies) in scores.iter().zip(1..) {
            let data = &MoveData { score: score.map(Score::Points), ..MoveData::default() };
            let last = LastMove { seat, data, plies };
            if let Some(ending) = all.iter_mut().find_map(|rule| rule.after_move(&*state, &last)) {
                return Some((plies, ending));
            }
            seat = seat.other();
        }
        None
    }

    #[test]
    fn a_side_resigns_after_an_unbroken_streak_of_its_own_scores() {
        let settings = |twosided| Adjudication {
            resign: Some(Resign { score: 500, movecount: 2, twosided }),
            ..Adjudication::default()
        };
        let mut scores = [-500, 0, -499, 0, -500, 0, -900, 600, -900, 600].map(Some);
        let lost = Adjudicated::win(Seat::Second, Termination::AdjudicatedResign);
        assert_eq!(ending(settings(false), &scores), Some((7, lost.clone())));
        assert_eq!(ending(settings(true), &scores), Some((10, lost)));
        scores[6] = None;
        assert_eq!(ending(settings(false), &scores), None);
    }

    #[test]
    fn a_draw_needs_both_sides_level_and_its_move_number() {
        let draw = Some(Draw { score: 10, movecount: 2, movenumber: 3 });
        let settings = Adjudication { draw, max_moves: Some(4), ..Adjudication::default() };
        let drawn = Adjudicated::draw(Termination::AdjudicatedDraw);
        assert_eq!(ending(settings.clone(), &[Some(-10); 9]), Some((6, drawn)));
        let one_sided = [Some(0), Some(11)].repeat(5);
        assert_eq!(
            ending(settings, &one_sided),
            Some((8, Adjudicated::draw(Termination::MoveCap)))
        );
    }
}
