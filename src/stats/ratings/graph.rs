//! The comparison graph: players are its vertices, and meetings that have games are its edges.

use super::Meeting;

pub struct Graph<'a> {
    /// For each player, its meetings that have games.
    meetings: Vec<Vec<&'a Meeting>>,
}

impl<'a> Graph<'a> {
    pub fn new(players: usize, all: &'a [Meeting]) -> Self {
        let mut meetings = vec![Vec::new(); players];
        for meeting in all.iter().filter(|meeting| meeting.games() > 0) {
            meetings[meeting.a].push(meeting);
            meetings[meeting.b].push(meeting);
        }
        Self { meetings }
    }

    pub fn players(&self) -> usize {
        self.meetings.len()
    }

    pub fn meetings(&self, player: usize) -> &[&'a Meeting] {
        &self.meetings[player]
    }

    pub fn games(&self, player: usize) -> u64 {
        self.meetings[player].iter().map(|meeting| meeting.games()).sum()
    }

    /// A breadth-first search from `starts`, which returns each player reached and its predecessor.
    /// It goes from a player to an opponent only if `follows` accepts the player's score against
    /// that opponent.
    pub fn breadth_first(&self, starts: &[usize], follows: fn(f64) -> bool) -> Vec<(usize, usize)> {
        let mut reached = vec![false; self.players()];
        starts.iter().for_each(|&start| reached[start] = true);
        let mut visited: Vec<_> = starts.iter().map(|&start| (start, start)).collect();
        let mut head = 0;
        while let Some(&(player, _)) = visited.get(head) {
            head += 1;
            for meeting in &self.meetings[player] {
                let next = meeting.a + meeting.b - player;
                let score = || meeting.points() / meeting.games() as f64;
                if !reached[next]
                    && follows(if next == meeting.b { score() } else { 1.0 - score() })
                {
                    reached[next] = true;
                    visited.push((next, player));
                }
            }
        }
        visited
    }

    /// For each player, whether the results bound its rating both above and below, relative to the
    /// `fixed` players. If not, its maximum likelihood estimate is infinite.
    pub fn bounded_both_ways(&self, fixed: &[usize]) -> Vec<bool> {
        let mut bounds = vec![0; self.players()];
        for follows in [|score| score > 0.0, |score| score < 1.0] {
            self.breadth_first(fixed, follows)
                .into_iter()
                .for_each(|(player, _)| bounds[player] += 1);
        }
        bounds.into_iter().map(|bounds| bounds == 2).collect()
    }
}
