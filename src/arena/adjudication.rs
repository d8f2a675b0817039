//! The adjudicators, which end a game early by the players' scores or by its length.

use super::syzygy::Syzygy;
use super::{GameRecord, MoveData, Termination};
use crate::game_api::{GameState, History, Score, Seat};
use crate::spec::{Adjudication, Conventions, Draw, Resign};

/// The winner, or `None` for a draw, and the reason.
type Ending = (Option<Seat>, Termination);

pub struct LastMove<'a> {
    pub seat: Seat,
    pub data: &'a MoveData,
    /// How many moves have been made since the opening, this one included.
    pub plies: u32,
}

/// Follows one game, and may end it after any move.
pub trait Adjudicator {
    fn after_move(&mut self, state: &dyn GameState, last: &LastMove) -> Option<Ending>;

    fn before_first_move(&self, _: &dyn GameState) -> Option<Ending> {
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
    let (mut all, none) = (Vec::<Box<dyn Adjudicator>>::new(), Streaks::default());
    let conventions = settings.conventions;
    let before_draw = plies_towards_movenumber(conventions, opening);
    let before_cap = if conventions.max_moves_counts_opening { opening.plies() } else { 0 };
    // The first version of the rulings noted no doubts, and never restarted the count to a draw.
    let is_current = !settings.rulings.is_first();
    if settings.uses_scores() && is_current {
        all.push(Box::new(ScoreMonitor { resign: settings.resign, ..ScoreMonitor::default() }));
    }
    if let Some(tables) = tables {
        all.push(Box::new(tables));
    }
    if let Some(rule) = settings.resign {
        all.push(Box::new(ResignByScore { rule, conventions, losing: none, winning: none }));
    }
    if let Some(rule) = settings.draw {
        all.push(Box::new(DrawByScore {
            rule,
            level: none,
            restarts: is_current,
            earlier_plies: before_draw,
        }));
    }
    if let Some(moves) = settings.max_moves {
        all.push(Box::new(MoveCap { moves, earlier_plies: before_cap }));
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
    /// A move without a score breaks the streak.
    fn update(&mut self, last: &LastMove, condition: impl Fn(i32) -> bool) {
        let streak = &mut self.0[last.seat.index()];
        *streak =
            if last.data.score.map(Score::points).is_some_and(condition) { *streak + 1 } else { 0 };
    }
}

/// Ends no game. It notices a side that reports no scores, and two sides that both report a loss.
#[derive(Default)]
struct ScoreMonitor {
    resign: Option<Resign>,
    /// By seat, whether it has reported a score. `None` until it has moved.
    has_scored: [Option<bool>; 2],
    losing: Streaks,
    both_lost: bool,
}

impl Adjudicator for ScoreMonitor {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Ending> {
        *self.has_scored[last.seat.index()].get_or_insert(false) |= last.data.score.is_some();
        let Resign { score, movecount, .. } = self.resign?;
        self.losing.update(last, |own| own <= -score);
        let [first, second] = self.losing.0;
        self.both_lost |= first.min(second) > 0 && first.max(second) >= movecount;
        None
    }

    fn note_doubts(&self, record: &mut GameRecord) {
        record.unscored = self.has_scored.map(|it| it == Some(false));
        record.both_lost = self.both_lost;
    }
}

impl Adjudicator for &Syzygy {
    fn after_move(&mut self, state: &dyn GameState, _: &LastMove) -> Option<Ending> {
        self.before_first_move(state)
    }

    fn before_first_move(&self, state: &dyn GameState) -> Option<Ending> {
        self.result(state).map(|winner| (winner, Termination::Tablebase))
    }
}

struct ResignByScore {
    rule: Resign,
    conventions: Conventions,
    losing: Streaks,
    winning: Streaks,
}

impl Adjudicator for ResignByScore {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Ending> {
        let Resign { score, movecount, twosided } = self.rule;
        let ignores_sign = twosided && self.conventions.twosided_ignores_sign;
        self.losing.update(last, |own| own <= -score || ignores_sign && own >= score);
        self.winning.update(last, |own| own >= score || ignores_sign && own <= -score);
        let resigns = |side: &Seat| {
            self.losing.0[side.index()] >= movecount
                && (!twosided || self.winning.0[side.other().index()] >= movecount)
        };
        let loser = [last.seat, last.seat.other()].into_iter().find(resigns)?;
        let is_behind = last.data.score.is_some_and(|score| score.points() < 0);
        if self.conventions.resigns_only_on_own_move && !(loser == last.seat && is_behind) {
            return None;
        }
        Some((Some(loser.other()), Termination::AdjudicatedResign))
    }
}

struct DrawByScore {
    rule: Draw,
    level: Streaks,
    /// Whether a capture or a pawn move starts the count again. That move is then the first.
    restarts: bool,
    earlier_plies: u32,
}

impl Adjudicator for DrawByScore {
    fn after_move(&mut self, state: &dyn GameState, last: &LastMove) -> Option<Ending> {
        let Draw { score, movecount, movenumber } = self.rule;
        if self.restarts && state.halfmove_clock() == Some(0) {
            self.level = Streaks::default();
        }
        self.level.update(last, |own| (-score..=score).contains(&own));
        let is_level = self.level.0.iter().all(|&streak| streak >= movecount);
        let moves = (self.earlier_plies + last.plies) / 2;
        (is_level && moves >= movenumber).then_some((None, Termination::AdjudicatedDraw))
    }
}

/// Draws the game after so many moves by each side.
struct MoveCap {
    moves: u32,
    earlier_plies: u32,
}

impl Adjudicator for MoveCap {
    fn after_move(&mut self, _: &dyn GameState, last: &LastMove) -> Option<Ending> {
        ((self.earlier_plies + last.plies) / 2 >= self.moves)
            .then_some((None, Termination::MoveCap))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;
    use crate::game_api::Settings;

    /// The ply, from 1, at which a game with these scores is ended, and how.
    fn ending(settings: Adjudication, scores: &[Option<i32>]) -> Option<(u32, Ending)> {
        let referee = Catalog::default().referee("chess", &mut Settings::default()).unwrap();
        let state = referee.set_up("startpos moves g1f3").unwrap();
        let mut all = adjudicators(&settings, None, &History::default());
        let moves = scores.iter().zip([Seat::First, Seat::Second].into_iter().cycle());
        moves.zip(1..).find_map(|((score, seat), plies)| {
            let data = &MoveData { score: score.map(Score::Points), ..MoveData::default() };
            let last = LastMove { seat, data, plies };
            Some((plies, all.iter_mut().find_map(|it| it.after_move(&*state, &last))?))
        })
    }

    #[test]
    fn a_side_resigns_after_an_unbroken_streak_of_its_own_scores() {
        let settings = |twosided| Adjudication {
            resign: Some(Resign { score: 500, movecount: 2, twosided }),
            ..Adjudication::default()
        };
        let mut scores = [-500, 0, -499, 0, -500, 0, -900, 600, -900, 600].map(Some);
        let lost = (Some(Seat::Second), Termination::AdjudicatedResign);
        assert_eq!(ending(settings(false), &scores), Some((7, lost.clone())));
        assert_eq!(ending(settings(true), &scores), Some((10, lost)));
        scores[6] = None;
        assert_eq!(ending(settings(false), &scores), None);
    }

    #[test]
    fn a_draw_needs_both_sides_level_and_its_move_number() {
        let draw = Some(Draw { score: 10, movecount: 2, movenumber: 3 });
        let settings = Adjudication { draw, max_moves: Some(4), ..Adjudication::default() };
        let drawn = (None, Termination::AdjudicatedDraw);
        assert_eq!(ending(settings.clone(), &[Some(-10); 9]), Some((6, drawn)));
        let one_sided = [0, 11].repeat(5).into_iter().map(Some).collect::<Vec<_>>();
        assert_eq!(ending(settings, &one_sided), Some((8, (None, Termination::MoveCap))));
    }
}
