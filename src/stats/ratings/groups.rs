//! Splits the players into groups that can be compared.

use super::HeadToHead;

/// Some players and the games among them. `anchors` and `pairings` go by places in `players`.
#[derive(Default)]
pub struct Group {
    pub players: Vec<usize>,
    pub anchors: Vec<Option<f64>>,
    pub pairings: Vec<HeadToHead>,
}

/// The sets of players that chains of games connect, in the order of their first players. All
/// anchors are on one scale, so they are in one group even if no games connect them.
pub fn split(anchors: &[Option<f64>], pairings: &[HeadToHead]) -> Vec<Group> {
    // A union-find forest, in which each set's root is its first player.
    let mut parents = Vec::from_iter(0..anchors.len());
    fn root(parents: &mut [usize], mut player: usize) -> usize {
        while parents[player] != player {
            parents[player] = parents[parents[player]];
            player = parents[player];
        }
        player
    }
    let played = || pairings.iter().filter(|pairing| pairing.games() > 0);
    let anchored = Vec::from_iter((0..anchors.len()).filter(|&at| anchors[at].is_some()));
    for link in played().map(|it| [it.a, it.b]).chain(anchored.windows(2).map(|it| [it[0], it[1]]))
    {
        let [one, other] = link.map(|player| root(&mut parents, player));
        parents[one.max(other)] = one.min(other);
    }
    let (mut groups, mut places) = (Vec::<Group>::new(), Vec::<(usize, usize)>::new());
    for (player, &anchor) in anchors.iter().enumerate() {
        let group = places.get(root(&mut parents, player)).map_or(groups.len(), |place| place.0);
        groups.resize_with(groups.len().max(group + 1), Group::default);
        places.push((group, groups[group].players.len()));
        groups[group].players.push(player);
        groups[group].anchors.push(anchor);
    }
    for pairing in played() {
        let ((group, a), (_, b)) = (places[pairing.a], places[pairing.b]);
        groups[group].pairings.push(HeadToHead { a, b, ..*pairing });
    }
    groups
}
