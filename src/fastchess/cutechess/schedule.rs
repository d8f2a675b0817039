//! The order in which cutechess-cli takes pairings and random openings.

use crate::spec::Pairing;

/// The pairings of a round robin, by the circle method: the first player stays in place, and the others
/// move on by one place after each round. With an odd number of players, one of them rests.
pub fn round_robin(players: usize) -> Vec<Pairing> {
    let places = players.next_multiple_of(2);
    let mut circle: Vec<usize> = (0..places).collect();
    let mut pairings = Vec::new();
    for _round in 1..places {
        for place in 0..places / 2 {
            let white = circle[place];
            let black = circle[places - 1 - place];
            if white < players && black < players {
                pairings.push(Pairing::new(white, black));
            }
        }
        circle[1..].rotate_right(1);
    }
    pairings
}

/// The pairings of a gauntlet, in which the first `seeds` players meet the others, but not each other.
pub fn gauntlet(seeds: usize, players: usize) -> Vec<Pairing> {
    let mut pairings = Pairing::of_hosts(seeds, players);
    pairings.retain(|pairing| pairing.b >= seeds);
    pairings
}

const STATE_WORDS: usize = 624;

/// The random numbers of cutechess-cli. They are those of MT19937, but for one step: it joins two words
/// of the state by adding the first one's lowest bit, where MT19937 takes its highest. So no library
/// gives them.
pub struct Twister {
    state: [u32; STATE_WORDS],
    position: usize,
}

impl Twister {
    pub fn new(seed: u32) -> Self {
        let mut state = [seed; STATE_WORDS];
        for index in 1..STATE_WORDS {
            let previous = state[index - 1];
            let mixed = (previous ^ (previous >> 30)).wrapping_mul(1_812_433_253);
            state[index] = mixed.wrapping_add(index as u32);
        }
        Self { state, position: 0 }
    }

    pub fn next_number(&mut self) -> u32 {
        let ahead = |steps: usize| self.state[(self.position + steps) % STATE_WORDS];
        let joined = (ahead(0) & 1) + (ahead(1) & (u32::MAX >> 1));
        let twist = if joined % 2 == 1 { 0x9908_b0df } else { 0 };
        let mut word = ahead(397) ^ (joined >> 1) ^ twist;
        self.state[self.position] = word;
        self.position = (self.position + 1) % STATE_WORDS;

        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }
}
