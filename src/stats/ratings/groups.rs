//! Splits the players into groups that can be compared.

use super::head_to_head::HeadToHead;

/// Some players and the games among them. `anchors` and `pairings` go by places in `players`.
#[derive(Default)]
pub struct Group {
    pub players: Vec<usize>,
    pub anchors: Vec<Option<f64>>,
    pub pairings: Vec<HeadToHead>,
}

/// Where a player is among the groups.
#[derive(Clone, Copy)]
struct Place {
    group: usize,
    index: usize,
}

/// A union-find forest of players, in which each set's root is its first player.
struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    fn root(&mut self, mut player: usize) -> usize {
        while self.parents[player] != player {
            self.parents[player] = self.parents[self.parents[player]];
            player = self.parents[player];
        }
        player
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.parents[one.max(other)] = one.min(other);
    }
}

/// The sets of players that chains of games connect, in the order of their first players. All
/// anchors are on one scale, so they are in one group even if no games connect them.
pub fn split(anchors: &[Option<f64>], pairings: &[HeadToHead]) -> Vec<Group> {
    let played = pairings.iter().filter(|pairing| pairing.games() > 0);
    let mut forest = Forest { parents: (0..anchors.len()).collect() };
    for pairing in played.clone() {
        forest.join(pairing.a, pairing.b);
    }
    let anchored: Vec<usize> = (0..anchors.len()).filter(|&at| anchors[at].is_some()).collect();
    for neighbours in anchored.windows(2) {
        forest.join(neighbours[0], neighbours[1]);
    }

    let mut groups: Vec<Group> = Vec::new();
    let mut places: Vec<Place> = Vec::new();
    for (player, &anchor) in anchors.iter().enumerate() {
        let root = forest.root(player);
        if root == player {
            groups.push(Group::default());
        }
        let group = if root == player { groups.len() - 1 } else { places[root].group };
        places.push(Place { group, index: groups[group].players.len() });
        groups[group].players.push(player);
        groups[group].anchors.push(anchor);
    }
    for pairing in played {
        let a = places[pairing.a];
        let b = places[pairing.b];
        groups[a.group].pairings.push(HeadToHead { a: a.index, b: b.index, ..*pairing });
    }
    groups
}
