//! The root, over a search whose scores are made up and so known for every move.

use crate::game_api::{Limits, Request, Softmax};
use crate::search::root::{self, BudgetedPosition, Root, Search};
use crate::search::{Move, MoveList, Position};
use crate::seed::Rng;

const MOVES: usize = 12;
const DEPTH: usize = 3;

/// A position that only remembers the root move that was made last.
struct LastMove(Move);

impl Position for LastMove {
    type Key = u32;

    fn win_points(&self) -> i32 {
        5000
    }

    fn ordering_score(&self, _: Move) -> i32 {
        0
    }

    fn make(&mut self, mv: Move) -> bool {
        self.0 = mv;
        true
    }

    fn unmake(&mut self) {}

    fn key(&self) -> u32 {
        unreachable!()
    }

    fn evaluate(&self) -> i32 {
        unreachable!()
    }

    fn terminal_score(&mut self, _: usize) -> Option<i32> {
        unreachable!()
    }

    fn in_check(&self) -> bool {
        unreachable!()
    }

    fn forcing_moves(&self, _: &mut MoveList) {}

    fn quiet_moves(&self, _: &mut MoveList) {}

    fn is_pseudo_legal(&self, _: Move) -> bool {
        unreachable!()
    }

    fn history_index(&self, _: Move) -> usize {
        unreachable!()
    }

    fn make_null_move(&mut self) -> bool {
        unreachable!()
    }

    fn unmake_null_move(&mut self) {}
}

struct Case {
    /// By depth, less one, and move.
    scores: [[i32; MOVES]; DEPTH],
    loses_in_one: [bool; MOVES],
    request: Request,
}

struct ScriptedSearch<'a> {
    budgeted: BudgetedPosition<'a, LastMove>,
    case: &'a Case,
    /// The depth, less one, and the move of each exact score that it gave.
    exact: Vec<(usize, usize)>,
}

impl<'a> Search<'a, LastMove> for ScriptedSearch<'a> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, LastMove> {
        &mut self.budgeted
    }

    /// A cutoff gives the loosest bound for some moves, and the tightest for the others.
    fn search_reply(&mut self, depth: u32, beta: i32) -> Option<i32> {
        let (depth, mv) = (depth as usize, usize::from(self.budgeted.position.0));
        let score = -self.case.scores[depth][mv];
        if score < beta {
            self.exact.push((depth, mv));
        }
        Some(if mv % 2 == 0 { score.min(beta) } else { score })
    }
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let usual = [(); MOVES].map(|()| rng.below(600) as i32);
        Self {
            scores: [(); DEPTH].map(|()| usual.map(|score| score - rng.below(400) as i32)),
            loses_in_one: std::array::from_fn(|mv| mv > 0 && rng.chance(0.2)),
            request: Request {
                temperature: Some([10.0, 100.0, 1000.0][rng.below(3) as usize]),
                max_loss: [None, Some(0.0), Some(80.0), Some(300.0)][rng.below(4) as usize],
                ..Request::new(Limits::depth(DEPTH as u32), seed)
            },
        }
    }

    /// The move that is played, and the exact scores that were seen.
    fn play(&self) -> (usize, Vec<(usize, usize)>) {
        let position = &mut LastMove(0);
        let budgeted = BudgetedPosition::new(position, &self.request);
        let mut search = ScriptedSearch { budgeted, case: self, exact: Vec::new() };
        let moves = &Vec::from_iter(0..MOVES as Move);
        let loses_in_one = &|mv| self.loses_in_one[usize::from(mv)];
        let root = Root { moves, others: &[], loses_in_one };
        (root::choose(&mut search, &root, &self.request, 1).mv.into(), search.exact)
    }

    fn is_barred(&self, mv: usize) -> bool {
        self.request.max_loss.is_some() && self.loses_in_one[mv]
    }
}

#[test]
fn a_finished_search_plays_what_exact_scores_for_every_move_would_give() {
    for seed in 0..5000 {
        let mut case = Case::new(seed);
        // The best move sets the limit of `max_loss` until it is picked, even if it loses in one.
        let last = case.scores[DEPTH - 1];
        case.loses_in_one[(0..MOVES).max_by_key(|&mv| last[mv]).unwrap()] = false;
        let score = |mv| match case.is_barred(mv) {
            true => f64::NEG_INFINITY,
            false => case.scores[DEPTH - 1][mv].into(),
        };
        let scores: [f64; MOVES] = std::array::from_fn(score);
        assert_eq!(
            Some(case.play().0),
            Softmax::of(&case.request).unwrap().pick(&scores),
            "{seed}"
        );
    }
}

#[test]
fn wherever_the_budget_ends_no_move_was_seen_to_be_more_than_max_loss_better() {
    for seed in 0..1000 {
        let mut case = Case::new(seed);
        let Some(max_loss) = case.request.max_loss else { continue };
        for nodes in 1..4 * MOVES as u64 {
            case.request.limits.nodes = Some(nodes);
            let (played, exact) = case.play();
            assert!(!case.is_barred(played), "{seed} at {nodes} nodes");
            let Some(&(depth, _)) = exact.iter().rfind(|it| it.1 == played) else { continue };
            let scores = case.scores[depth];
            for &(_, rival) in exact.iter().filter(|it| it.0 == depth && !case.is_barred(it.1)) {
                let loss = f64::from(scores[rival] - scores[played]);
                assert!(loss <= max_loss, "{seed} at {nodes} nodes loses {loss}");
            }
        }
    }
}
