//! Tests the softmax root over a search whose scores are made up, and so known for every move.

use std::array;

use crate::game_api::{Limits, Request, Softmax};
use crate::search::budget::{BudgetedPosition, Stopped};
use crate::search::root::{ReplySearch, Root};
use crate::search::{Move, MoveList, Position, deepening};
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

/// A random request, and the made-up facts about its root moves.
struct Case {
    /// By the depth of the reply, and then by move.
    scores: [[i32; MOVES]; DEPTH],
    loses_in_one: [bool; MOVES],
    request: Request,
}

/// A search of a root move that gave an exact score.
struct ExactSearch {
    reply_depth: usize,
    mv: usize,
}

/// The move that was played in a case, and the searches that led to it.
struct Played {
    mv: usize,
    exact_searches: Vec<ExactSearch>,
}

/// A search that looks its scores up in a [`Case`].
struct ScriptedSearch<'a> {
    budgeted: BudgetedPosition<'a, LastMove>,
    case: &'a Case,
    exact_searches: Vec<ExactSearch>,
}

impl<'a> ReplySearch<'a, LastMove> for ScriptedSearch<'a> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, LastMove> {
        &mut self.budgeted
    }

    /// A cutoff gives the loosest bound for even moves, and the tightest for odd ones.
    fn search_reply(&mut self, depth: u32, beta: i32) -> Result<i32, Stopped> {
        let reply_depth = depth as usize;
        let mv = usize::from(self.budgeted.position.0);
        let score = -self.case.scores[reply_depth][mv];
        if score < beta {
            self.exact_searches.push(ExactSearch { reply_depth, mv });
        }
        Ok(if mv % 2 == 0 { score.min(beta) } else { score })
    }
}

/// The made-up prior of the move with this number, as a logarithm.
fn log_prior(mv: usize) -> f64 {
    -((mv % 3) as f64)
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let base_scores: [i32; MOVES] = array::from_fn(|_| rng.below(600) as i32);
        Self {
            scores: array::from_fn(|_| base_scores.map(|score| score - rng.below(400) as i32)),
            loses_in_one: array::from_fn(|mv| mv > 0 && rng.chance(0.2)),
            request: Request {
                temperature: rng.pick(&[10.0, 100.0, 1000.0]).copied(),
                max_loss: *rng.pick(&[None, Some(0.0), Some(80.0), Some(300.0)]).unwrap(),
                prior_weight: *rng.pick(&[None, Some(0.5), Some(2.0)]).unwrap(),
                ..Request::new(Limits::depth(DEPTH as u32), seed)
            },
        }
    }

    fn play(&self) -> Played {
        let mut position = LastMove(0);
        let budgeted = BudgetedPosition::new(&mut position, &self.request);
        let mut search = ScriptedSearch { budgeted, case: self, exact_searches: Vec::new() };

        let moves: Vec<Move> = (0..MOVES as Move).collect();
        let loses_in_one = |mv| self.loses_in_one[usize::from(mv)];
        let log_prior = |mv| log_prior(usize::from(mv));
        let root =
            Root { moves: &moves, others: &[], loses_in_one: &loses_in_one, log_prior: &log_prior };
        let choice = deepening::choose(&mut search, &root, &self.request, 1);
        Played { mv: choice.mv.into(), exact_searches: search.exact_searches }
    }

    /// Whether `max_loss` forbids `mv` because it loses in one.
    fn is_barred(&self, mv: usize) -> bool {
        self.request.max_loss.is_some() && self.loses_in_one[mv]
    }
}

#[test]
fn a_finished_search_plays_what_exact_scores_for_every_move_would_give() {
    for seed in 0..5000 {
        let mut case = Case::new(seed);
        let deepest = case.scores[DEPTH - 1];
        // The best move sets the limit of `max_loss` until it is picked, even if it loses in one.
        let best = (0..MOVES).max_by_key(|&mv| deepest[mv]).unwrap();
        case.loses_in_one[best] = false;

        let scores: [f64; MOVES] =
            array::from_fn(
                |mv| {
                    if case.is_barred(mv) { f64::NEG_INFINITY } else { deepest[mv].into() }
                },
            );
        let expected = Softmax::of(&case.request).unwrap().pick_with_prior(&scores, log_prior);
        assert_eq!(Some(case.play().mv), expected, "{seed}");
    }
}

#[test]
fn wherever_the_budget_ends_no_move_was_seen_to_be_more_than_max_loss_better() {
    for seed in 0..1000 {
        let mut case = Case::new(seed);
        let Some(max_loss) = case.request.max_loss else { continue };
        for nodes in 1..4 * MOVES as u64 {
            case.request.limits.nodes = Some(nodes);
            let Played { mv, exact_searches } = case.play();
            assert!(!case.is_barred(mv), "{seed} at {nodes} nodes");

            let Some(last) = exact_searches.iter().rfind(|search| search.mv == mv) else {
                continue;
            };
            let scores = case.scores[last.reply_depth];
            for rival in &exact_searches {
                if rival.reply_depth == last.reply_depth && !case.is_barred(rival.mv) {
                    let loss = f64::from(scores[rival.mv] - scores[mv]);
                    assert!(loss <= max_loss, "{seed} at {nodes} nodes loses {loss}");
                }
            }
        }
    }
}
