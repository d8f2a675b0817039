//! Compares the nodes per second of each game's searching bot with xiangqi's, on one thread.

mod support;

use rungs::Limits;
use rungs::games::chess::{self, Chess};
use rungs::games::gomoku::{self, Gomoku, Rule};
use rungs::games::xiangqi::{self, Xiangqi};
use support::{Target, compare, medians, node_rate, positions};

fn main() {
    let mut renju_rules = gomoku::Rules::default();
    renju_rules.rule = Rule::Renju;

    let xiangqi = positions::<Xiangqi>(&xiangqi::Rules::default(), 10, 20);
    let chess = positions::<Chess>(&chess::Rules::default(), 10, 20);
    let freestyle = positions::<Gomoku>(&gomoku::Rules::default(), 10, 6);
    let renju = positions::<Gomoku>(&renju_rules, 10, 6);

    for (nodes, passes) in [(60_000, 1), (400, 100)] {
        let limits = Limits::nodes(nodes);
        let [baseline, rates @ ..] = medians(5, || {
            [
                node_rate("alphabeta", &xiangqi, limits, passes),
                node_rate("alphabeta", &chess, limits, passes),
                node_rate("alphabeta", &freestyle, limits, passes),
                node_rate("alphabeta", &renju, limits, passes),
            ]
        });
        for (game, rate) in ["chess", "gomoku", "renju"].into_iter().zip(rates) {
            let what = format!("{game} / xiangqi, {nodes} nodes");
            compare(&what, rate, baseline, "Mn/s", Target::AtLeast(0.5));
        }
    }
}
