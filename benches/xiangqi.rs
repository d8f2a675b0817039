//! Xiangqi's move generator and search beside Fairy-Stockfish, on one thread.
//!
//! `FAIRY_STOCKFISH` names the engine, if it is not where Debian puts it.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use rungs::games::xiangqi::{Rules, Xiangqi};
use rungs::{Game, Limits};
use support::{Target, compare, medians, node_rate, positions, timed};

const PERFT_5: u64 = 133_312_995;
const NODES: u64 = 60_000;

/// A running Fairy-Stockfish, set to xiangqi.
struct Engine {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Engine {
    fn start() -> Self {
        let path = std::env::var("FAIRY_STOCKFISH").unwrap_or("/usr/games/fairy-stockfish".into());
        let child = Command::new(&path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|cause| {
            panic!("cannot start {path}: {cause}; install fairy-stockfish or set FAIRY_STOCKFISH")
        });
        let output = BufReader::new(child.stdout.take().unwrap());

        let mut engine = Self { child, output };
        engine.ask("uci\nsetoption name UCI_Variant value xiangqi\nisready", "readyok");
        engine
    }

    /// Sends `commands`, and returns the output through the line that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{commands}").unwrap();
        let mut output = String::new();
        loop {
            let start = output.len();
            assert!(self.output.read_line(&mut output).unwrap() > 0, "the engine ended");
            if output[start..].starts_with(last) {
                return output;
            }
        }
    }

    /// Millions of nodes a second. Clearing its table between positions is not timed.
    fn node_rate(&mut self, positions: &[Xiangqi]) -> f64 {
        let mut nodes = 0.0;
        let mut seconds = 0.0;
        for game in positions {
            self.ask(&format!("ucinewgame\nposition fen {game}\nisready"), "readyok");
            let (output, time) = timed(|| self.ask(&format!("go nodes {NODES}"), "bestmove"));
            // The last `info` line has the search's total.
            let (_, tail) = output.rsplit_once(" nodes ").unwrap();
            nodes += tail.split_whitespace().next().unwrap().parse::<f64>().unwrap();
            seconds += time;
        }
        nodes / seconds / 1e6
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // The engine quits when its input ends.
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

fn compare_perft(engine: &mut Engine) {
    let [theirs, ours] = medians(3, || {
        let (output, their_seconds) =
            timed(|| engine.ask("position startpos\ngo perft 5", "Nodes"));
        assert!(output.contains(&PERFT_5.to_string()));

        let (count, our_seconds) = timed(|| Xiangqi::new(&Rules::default()).perft(5));
        assert_eq!(count, PERFT_5);
        [their_seconds, our_seconds]
    });
    compare("perft 5: Fairy-Stockfish / rungs", theirs, ours, "s", Target::AtLeast(12.0));
}

fn compare_node_rates(engine: &mut Engine) {
    let positions = positions::<Xiangqi>(&Rules::default(), 10, 20);
    let [theirs, large, small, minimax] = medians(3, || {
        [
            engine.node_rate(&positions),
            node_rate("alphabeta", &positions, Limits::nodes(NODES), 3),
            node_rate("alphabeta", &positions, Limits::nodes(400), 400),
            node_rate("minimax", &positions, Limits::nodes(NODES), 3),
        ]
    });

    let what = "alphabeta / Fairy-Stockfish, 60,000 nodes";
    compare(what, large, theirs, "Mn/s", Target::AtLeast(15.0));
    compare("alphabeta: 400 nodes / 60,000 nodes", small, large, "Mn/s", Target::AtLeast(0.5));
    compare("minimax / alphabeta, 60,000 nodes", minimax, large, "Mn/s", Target::None);
}

fn main() {
    let mut engine = Engine::start();
    compare_perft(&mut engine);
    compare_node_rates(&mut engine);
}
