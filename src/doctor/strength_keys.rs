//! Checks that a driver applies the keys that set a rung's strength.

use super::Finding;
use super::driver::PAIRS;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game::Strength;
use crate::run::PairRunner;
use crate::spec::{Pairing, PlayerSpec, RunSpec};

/// A test of one key that the driver must apply, with two strengths that differ only in that key.
pub struct KeyTest {
    key: &'static str,
    player: usize,
    strengths: [Strength; 2],
    advice: &'static str,
}

/// One test for each key that the ladder relies on. A limit is tested at the lowest and the highest
/// value that the ladder gives it.
pub fn all(players: &[PlayerSpec]) -> impl Iterator<Item = KeyTest> {
    let nodes = extremes(players, |it| it.limits.nodes).map(|(player, least)| {
        let advice = "Have each bot's search stop at its seat's `nodes`, or remove a limit that is never reached.";
        KeyTest::new("nodes", players, player, advice, |it| it.limits.nodes = Some(least))
    });
    let depth = extremes(players, |it| it.limits.depth).map(|(player, least)| {
        let advice = "Have each bot's search stop at its seat's `depth`, or remove a limit that is never reached.";
        KeyTest::new("depth", players, player, advice, |it| it.limits.depth = Some(least))
    });
    let random = players.iter().position(|it| it.strength.random_moves > 0.0).map(|player| {
        let advice =
            "Replace that share of the seat's moves by a legal move drawn from its `seed`.";
        let strengths =
            [0.0, 1.0].map(|random_moves| Strength { random_moves, ..players[player].strength });
        KeyTest { key: "random_moves", player, strengths, advice }
    });
    [nodes, depth, random].into_iter().flatten()
}

/// The player with the highest value of a limit, and the lowest value that any player has. `None`
/// if the values are all equal.
fn extremes<T: Ord>(
    players: &[PlayerSpec],
    limit: impl Fn(&Strength) -> Option<T>,
) -> Option<(usize, T)> {
    let limits =
        || players.iter().enumerate().filter_map(|(at, it)| Some((limit(&it.strength)?, at)));
    let ((least, _), (most, player)) = (limits().min()?, limits().max()?);
    (least < most).then_some((player, least))
}

impl KeyTest {
    fn new(
        key: &'static str,
        players: &[PlayerSpec],
        player: usize,
        advice: &'static str,
        lower: impl Fn(&mut Strength),
    ) -> Self {
        let mut strengths = [Strength { random_moves: 0.0, ..players[player].strength }; 2];
        lower(&mut strengths[0]);
        Self { key, player, strengths, advice }
    }

    /// Plays pairs at both strengths, until one pair differs.
    pub fn play(&self, spec: &RunSpec, cancel: &Cancellation) -> Result<Finding> {
        let moves = |strength: Strength, pair: u64| -> Result<[String; 2]> {
            let mut spec = spec.clone();
            spec.players[self.player].strength = strength;
            spec.pairings[0] = Pairing::new(self.player, usize::from(self.player == 0));
            let pair = PairRunner::new(&spec, &Default::default())?.play(0, pair, cancel);
            Ok(pair?.games.map(|game| game.moves))
        };
        for pair in 0..PAIRS {
            if moves(self.strengths[0], pair)? != moves(self.strengths[1], pair)? {
                return Ok(Finding::ok(self.key, "It changes the games."));
            }
        }
        let message = format!("The rungs rely on it, but it changed no move in {PAIRS} pairs.");
        Ok(Finding::problem(self.key, message, self.advice))
    }
}
