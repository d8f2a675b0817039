//! Who has met whom.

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

    /// Who is reached from `starts`, nearest first, and from whom. A step goes from a player to an
    /// opponent, if the player's score against it `passes`.
    pub fn reach(&self, starts: &[usize], passes: fn(f64) -> bool) -> Vec<(usize, usize)> {
        let mut reached = vec![false; self.players()];
        starts.iter().for_each(|&start| reached[start] = true);
        let mut routes: Vec<_> = starts.iter().map(|&start| (start, start)).collect();
        let mut done = 0;
        while let Some(&(player, _)) = routes.get(done) {
            done += 1;
            for meeting in &self.meetings[player] {
                let next = meeting.a + meeting.b - player;
                let score = || meeting.points() / meeting.games() as f64;
                if !reached[next] && passes(if next == meeting.b { score() } else { 1.0 - score() })
                {
                    reached[next] = true;
                    routes.push((next, player));
                }
            }
        }
        routes
    }

    /// Whose rating the games limit both from above and from below, once some are `fixed`.
    pub fn held_both_ways(&self, fixed: &[usize]) -> Vec<bool> {
        let mut ways = vec![0; self.players()];
        for passes in [|score| score > 0.0, |score| score < 1.0] {
            self.reach(fixed, passes).into_iter().for_each(|(player, _)| ways[player] += 1);
        }
        ways.into_iter().map(|ways| ways == 2).collect()
    }
}
