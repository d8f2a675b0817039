//! The level that `--offers` gives each person.

use crate::support::Sandbox;

/// The number of the level that is offered after these `games`, each a level and a result. Among
/// bots, the eight levels are 210 Elo apart.
fn offer(games: &[(u32, &str)], flags: &str) -> u32 {
    let sandbox = Sandbox::new();
    let steps: String = (1..8).map(|level| format!("L{},L{level},230,70\n", level + 1)).collect();
    sandbox.write("bots.csv", format!("first,second,wins,losses\n{steps}"));
    let rows: String =
        games.iter().map(|(level, result)| format!("ann,L{level},{result}\n")).collect();
    sandbox.write("ann.csv", format!("player,opponent,result\n{rows}"));

    let levels = "--levels L1,L2,L3,L4,L5,L6,L7,L8";
    sandbox.rungs(&format!("rate ann.csv bots.csv {levels} --offers offers.csv {flags}")).exits(0);
    sandbox.rows("offers.csv")[0]["level"][1..].parse().unwrap()
}

#[test]
fn levels_that_nobody_has_played_are_offered_by_their_ratings_among_bots() {
    let nine_wins = [1, 1, 1, 2, 2, 2, 3, 3, 3].map(|level| (level, "win"));
    assert!(offer(&nine_wins, "") > 3);
    assert!(offer(&[(3, "loss"); 10], "") < 3);

    let between = [[(2, "win"); 6], [(6, "loss"); 6]].concat();
    assert!((3..=5).contains(&offer(&between, "")));
}

#[test]
fn a_winner_is_not_sent_down_nor_a_loser_up_whatever_the_wanted_chance() {
    assert_eq!(offer(&[(5, "win")], "--win-chance 99%"), 5);
    assert_eq!(offer(&[(5, "loss")], "--win-chance 1%"), 5);
}
