//! No command makes a served bot panic or hang.

use super::*;
use crate::text::mutate::mutants;

#[test]
fn any_commands_are_answered_or_refused() {
    let sessions = [
        (
            "chess",
            "bestmove",
            "uci\nsetoption name UCI_Chess960 value true\nposition fen 4k3/8/8/8/8/8/8/R3K2R w HA - 3 9 moves e1h1\ngo wtime 100 btime 100 winc 1 movestogo 2\n",
        ),
        (
            "xiangqi",
            "bestmove",
            "uci\nsetoption name FirstRank value 1\nposition startpos moves h3e3 h10g8\ngo infinite depth 2\nstop\n",
        ),
        (
            "xiangqi",
            "bestmove",
            "ucci\nsetoption usemillisec true\nposition startpos moves h2e2\ngo time 10 increment 1 nodes 9\nquit\n",
        ),
        (
            "chess",
            "move ",
            "xboard\nprotover 2\nnew\nlevel 40 1 0.5\ntime 100\nsd 2\nnps 9\nusermove e2e4\nundo\nsetboard 4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\ngo\n",
        ),
        (
            "gomoku",
            "nodes",
            "START 15\nINFO rule 4\nINFO max_depth 2\nINFO time_left 90\nBOARD\n7,7,2\n7,8,1\n8,8,2\nDONE\nTAKEBACK 7,7\nTURN 0,14\nRESTART\nBEGIN\nEND\n",
        ),
    ];
    let catalog = Catalog::default();
    for (game, reply, commands) in sessions {
        let mut moved = 0;
        for text in mutants(&[commands], 100) {
            let (player, mut out) = (vec!["nodes=20".to_owned()], Vec::new());
            let service = Service { game: game.to_owned(), rules: Vec::new(), player, seed: 1 };
            serve(&catalog, service, text.as_bytes(), &mut out).unwrap();
            let out = String::from_utf8(out).unwrap();
            assert!(!out.contains("internal error"), "{text}\n{out}");
            moved += usize::from(out.contains(reply));
        }
        assert!(moved > 50, "{moved} moves for {commands}");
    }
}

#[test]
fn tabs_and_a_rule_in_capitals_change_no_answer() {
    for (game, rule, commands) in [
        (
            "xiangqi",
            "repetition=draw",
            "setoption name FirstRank value 1\nposition startpos moves h3e3\ngo nodes 9",
        ),
        ("gomoku", "size=15", "START 9\nINFO max_node 9\nTURN 4,4"),
    ] {
        let answer = |rule: &str, commands: &str| {
            let (game, rules, mut out) = (game.to_owned(), vec![rule.to_owned()], Vec::new());
            let service = Service { game, rules, player: Vec::new(), seed: 1 };
            serve(&Catalog::default(), service, commands.as_bytes(), &mut out).unwrap();
            String::from_utf8(out).unwrap()
        };
        let plain = answer(rule, commands);
        assert!(plain.contains(" nodes "), "{plain}");
        assert_eq!(answer(&rule.to_uppercase(), &commands.replace(' ', "\t")), plain);
    }
}
