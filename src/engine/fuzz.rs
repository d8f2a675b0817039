//! Tests that no command makes a served bot panic, hang, answer with a malformed move or stop answering.

use std::io::Cursor;

use super::{BotLimits, ServedPlayer, serve};
use crate::catalog::Catalog;
use crate::spec::{RunSpec, Section};
use crate::text::mutate::mutants;

/// Damaged commands of one protocol, and how to tell that the server has survived them.
struct Case {
    game: &'static str,
    commands: &'static str,
    /// Starts a new game from any state, and asks for a move.
    recovery: &'static str,
    /// The move in a line of output, if the line announces one.
    announced: fn(&str) -> Option<&str>,
    is_well_formed: fn(&str) -> bool,
}

const CASES: [Case; 5] = [
    Case {
        game: "chess",
        commands: "uci\nsetoption name UCI_Chess960 value true\n\
                   position fen 4k3/8/8/8/8/8/8/R3K2R w HA - 3 9 moves e1h1\n\
                   go wtime 100 btime 100 winc 1 movestogo 2\n",
        recovery: "stop\nsetoption name UCI_Chess960 value false\nposition startpos\ngo nodes 9",
        announced: best_move,
        is_well_formed: is_chess_move,
    },
    Case {
        game: "xiangqi",
        commands: "uci\nsetoption name FirstRank value 1\nposition startpos moves h3e3 h10g8\n\
                   go infinite depth 2\nstop\n",
        recovery: "stop\nposition startpos\ngo nodes 9",
        announced: best_move,
        is_well_formed: is_xiangqi_move,
    },
    Case {
        game: "xiangqi",
        commands: "ucci\nsetoption usemillisec true\nposition startpos moves h2e2\n\
                   go time 10 increment 1 nodes 9\n",
        recovery: "stop\nposition startpos\ngo nodes 9",
        announced: best_move,
        is_well_formed: is_xiangqi_move,
    },
    Case {
        game: "chess",
        commands: "xboard\nprotover 2\nnew\nlevel 40 1 0.5\ntime 100\nsd 2\nnps 9\nusermove e2e4\n\
                   undo\nsetboard 4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\ngo\n",
        // Damage to the first command can select UCI, where `go` asks for a move too.
        recovery: "new\nsd 1\ngo",
        announced: xboard_or_uci_move,
        is_well_formed: is_chess_move,
    },
    Case {
        game: "gomoku",
        commands: "START 15\nINFO rule 4\nINFO max_depth 2\nINFO time_left 90\nBOARD\n7,7,2\n\
                   7,8,1\n8,8,2\nDONE\nTAKEBACK 7,7\nTURN 0,14\nRESTART\nBEGIN\n",
        recovery: "DONE\nSTART 15\nINFO rule 0\nBEGIN",
        announced: gomocup_move,
        is_well_formed: is_gomoku_point,
    },
];

impl Case {
    /// The server's output for `input`, once every move in it has been checked for its form.
    fn checked_output(&self, input: &str) -> String {
        let output = answers(self.game, "", input);
        let mut moves = output.lines().filter_map(self.announced);
        assert!(moves.all(self.is_well_formed), "{input}\n{output}");
        output
    }

    fn count_moves(&self, output: &str) -> usize {
        output.lines().filter_map(self.announced).count()
    }
}

/// What a bot of 20 nodes answers to `commands`. `rules` is the inside of a TOML table.
fn answers(game: &str, rules: &str, commands: &str) -> String {
    let text = format!("game = '{game}'\nrules = {{ {rules} }}\nengine = [{{ nodes = 20 }}]");
    let section = Section::from_toml(&text).unwrap();
    let spec = RunSpec::read_players(&section, &Catalog::default()).unwrap();
    let mut served = ServedPlayer::bot(spec, BotLimits::SetByUser).unwrap();
    served.seed = Some(1);

    let mut output = Vec::new();
    serve(served, Cursor::new(commands.to_owned()), &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

fn best_move(line: &str) -> Option<&str> {
    line.strip_prefix("bestmove ").filter(|&mv| mv != "(none)")
}

fn xboard_or_uci_move(line: &str) -> Option<&str> {
    line.strip_prefix("move ").or(best_move(line))
}

/// In Gomocup a move stands alone on its line, and every other answer starts with a word in capitals.
fn gomocup_move(line: &str) -> Option<&str> {
    if line.starts_with(char::is_uppercase) { None } else { Some(line) }
}

fn is_chess_move(mv: &str) -> bool {
    let squares = mv.strip_suffix(['q', 'r', 'b', 'n']).unwrap_or(mv);
    matches!(squares.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8'])
}

/// Whether `mv` has the form of a xiangqi move, with ranks from 0 to 9 or from 1 to 10.
fn is_xiangqi_move(mv: &str) -> bool {
    let squares = mv.replace("10", "9");
    matches!(squares.as_bytes(), [b'a'..=b'i', b'0'..=b'9', b'a'..=b'i', b'0'..=b'9'])
}

fn is_gomoku_point(mv: &str) -> bool {
    let is_coordinate = |text: &str| text.parse::<u8>().is_ok_and(|number| number < 26);
    mv.split_once(',').is_some_and(|(x, y)| is_coordinate(x) && is_coordinate(y))
}

#[test]
fn damaged_commands_get_well_formed_moves_and_leave_the_server_working() {
    for case in CASES {
        let mut inputs_with_a_move = 0;
        for damaged in mutants(&[case.commands], 100) {
            let moves_before = case.count_moves(&case.checked_output(&damaged));
            if moves_before > 0 {
                inputs_with_a_move += 1;
            }

            let recovered = case.checked_output(&format!("{damaged}\n{}\n", case.recovery));
            let last_move = recovered.lines().last().and_then(case.announced);
            assert!(last_move.is_some(), "{damaged}\n{recovered}");
            assert!(case.count_moves(&recovered) > moves_before, "{damaged}\n{recovered}");
        }
        // Enough of the damaged commands must get as far as a search for the checks to matter.
        assert!(inputs_with_a_move > 20, "{inputs_with_a_move} moves for {}", case.commands);
    }
}

#[test]
fn tabs_and_a_rule_in_capitals_change_no_answer() {
    for (game, rule, commands) in [
        (
            "xiangqi",
            "repetition='draw'",
            "setoption name FirstRank value 1\nposition startpos moves h3e3\ngo nodes 9",
        ),
        ("gomoku", "size=15", "START 9\nINFO max_node 9\nTURN 4,4"),
    ] {
        let plain = answers(game, rule, commands);
        assert!(plain.contains(" nodes "), "{plain}");

        let unusual = answers(game, &rule.to_uppercase(), &commands.replace(' ', "\t"));
        assert_eq!(unusual, plain);
    }
}
