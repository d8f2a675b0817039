//! What an engine's search found, as the rule of `finish` sees it.

use std::time::Duration;

use crate::game_api::finish::Searched;
use crate::game_api::{Choice, Score};
use crate::protocol::Answer;

/// An engine's answer, before it is ruled on.
pub struct UnruledAnswer {
    pub answer: Answer,
    /// The time to charge to the engine's clock.
    pub time: Duration,
    /// Whether the answer is a legal move, and no resignation.
    pub is_playable: bool,
}

impl UnruledAnswer {
    /// A built-in bot's `choice`, in place of the engine's own.
    pub fn of_bot(choice: Choice<String>) -> Self {
        let answer = Answer {
            score: choice.mate.map(Score::Mate).or(choice.score.map(Score::Points)),
            nodes: Some(choice.nodes),
            depth: choice.depth,
            mv: choice.mv,
            ..Answer::default()
        };
        Self { answer, time: Duration::ZERO, is_playable: true }
    }
}

impl Searched for UnruledAnswer {
    fn points(&self) -> Option<i32> {
        self.answer.score.map(Score::points)
    }

    fn nodes(&self) -> u64 {
        self.answer.nodes.unwrap_or(0)
    }

    fn add_cost(&mut self, earlier: &Self) {
        self.time += earlier.time;
        self.answer.nodes = self.answer.nodes.map(|nodes| nodes.saturating_add(earlier.nodes()));
    }

    fn is_final(&self) -> bool {
        !self.is_playable
    }
}
