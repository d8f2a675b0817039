//! Line endings, files that another program holds, and runs that were played on another system.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{Sandbox, source};
use crate::trials;

pub fn all() -> Vec<Trial> {
    let mut all = trials![line_endings_change_no_game, the_references_of_built_in_bots_replay];
    all.extend(trials![a_run_whose_files_got_other_line_endings_resumes]);
    #[cfg(windows)]
    all.extend(trials![a_table_that_a_spreadsheet_holds_is_named_and_costs_no_game]);
    all
}

const LADDER: &str = "# Two rungs.\ngame = 'chess'\n[openings]\nfile = 'book.pgn'\norder = 'random'\n\
    [adjudication]\nmax_moves = 6\n[[rung]]\nnodes = 5\n[[rung]]\nnodes = 40\n[bar]\nscore = 0.6\n";

const BOOK: &str = "[Event \"a\"]\n\n1. e4 ; a comment\ne5 *\n\n[Event \"b\"]\n\n1. d4 {two\nlines} d5 *\n\n\
    [Event \"c\"]\n\n1. c4\nc5 *\n\n[Event \"d\"]\n\n1. Nf3 Nf6 *\n";

fn sandbox_with_lines_ending_in(ending: &str) -> Sandbox {
    let sandbox = Sandbox::with_ladder(&LADDER.replace('\n', ending));
    sandbox.write("book.pgn", BOOK.replace('\n', ending));
    sandbox
}

/// The command that plays the ladder's first so many `games`.
fn run(games: u32) -> String {
    format!("run ladder.toml --out out --max-games {games}")
}

fn line_endings_change_no_game() {
    let [with_lf, others @ ..] = ["\n", "\r\n", "\r"].map(|ending| {
        let sandbox = sandbox_with_lines_ending_in(ending);
        sandbox.rungs(&run(8)).exits(3);
        sandbox.outputs("out")
    });
    assert!(others.iter().all(|outputs| *outputs == with_lf));
}

fn a_run_whose_files_got_other_line_endings_resumes() {
    let whole = sandbox_with_lines_ending_in("\n");
    whole.rungs(&run(8)).exits(3);

    let sandbox = sandbox_with_lines_ending_in("\n");
    sandbox.rungs(&run(4)).exits(3);
    for name in ["ladder.toml", "book.pgn", "out/manifest.json", "out/journal.txt", "out/games.csv"]
    {
        sandbox.edit(name, "\n", "\r\n");
    }
    sandbox.rungs(&run(8)).exits(3).says("Resuming after 4 games");
    assert!(sandbox.outputs("out") == whole.outputs("out"));
    sandbox.rungs("replay out").exits(0);
}

/// The references were played on Linux. Game 1 of each is played again.
fn the_references_of_built_in_bots_replay() {
    let sandbox = Sandbox::new();
    let mut replayed = 0;
    for entry in source("results/reference").read_dir().unwrap() {
        let folder = entry.unwrap().path();
        if !fs::read_to_string(folder.join("manifest.json")).unwrap().contains("\"cmd\"") {
            sandbox.rungs(&format!("replay '{}' --game 1", folder.display())).exits(0);
            replayed += 1;
        }
    }
    assert!(replayed >= 10, "{replayed}");
}

#[cfg(windows)]
fn a_table_that_a_spreadsheet_holds_is_named_and_costs_no_game() {
    let sandbox = sandbox_with_lines_ending_in("\n");
    sandbox.rungs(&run(4)).exits(3);
    sandbox.rungs("report out --moves moves.csv").exits(3);
    let before = sandbox.outputs("out");
    let journal = sandbox.read("out/journal.txt");

    let fresh = format!("{} --fresh", run(8));
    for (table, line) in [
        ("out/games.csv", run(8).as_str()),
        ("out/pairings.csv", &fresh),
        ("out/games.csv", "report out"),
        ("moves.csv", "report out --moves moves.csv"),
    ] {
        let _spreadsheet = crate::windows::open_as_spreadsheet(&sandbox.path(table));
        let name = table.trim_start_matches("out/");
        sandbox.rungs(line).exits(2).says(&format!("{name}: it is open in another program"));
        assert!(sandbox.outputs("out") == before && sandbox.read("out/journal.txt") == journal);
        assert!(!sandbox.path("out/earlier").exists());
    }

    let spreadsheet = crate::windows::open_as_spreadsheet(&sandbox.path("out/games.csv"));
    sandbox.rungs("rate out/games.csv").exits(0);
    drop(spreadsheet);
    sandbox.rungs(&run(8)).exits(3).says("Resuming after 4 games");
}
