//! Follows the advice that comes with a verdict or a warning, and sees that it works.

use serde_json::Value;

use super::{RUN, driver, warning_codes};
use crate::support::Sandbox;

/// The upper rung wins half of the pairs and draws the rest, so it scores 75%.
const THREE_QUARTERS: &str = "[ $((id / 2 % 2)) = 0 ] || victor=draw";

/// Runs the ladder, expects this exit `status`, and returns the summary.
#[track_caller]
fn run(sandbox: &Sandbox, status: i32) -> Value {
    sandbox.rungs("run ladder.toml --json").exits(status).json()
}

#[track_caller]
fn first_advice(summary: &Value) -> &str {
    summary["pairings"][0]["advice"].as_str().expect("the first pairing has advice")
}

/// The message of the warning with this `code`.
#[track_caller]
fn warning<'a>(summary: &'a Value, code: &str) -> &'a str {
    let warnings = summary["warnings"].as_array().unwrap();
    let found = warnings.iter().find(|warning| warning["code"] == code);
    found.expect("the summary has the warning")["message"].as_str().unwrap()
}

/// The code span of `message` that starts with `start`, without its backticks.
#[track_caller]
fn code_span<'a>(message: &'a str, start: &str) -> &'a str {
    let mut spans = message.split('`').skip(1).step_by(2);
    spans.find(|span| span.starts_with(start)).expect(message)
}

/// Cuts the journal in `out` down to its first few pairs, as if the run had been killed.
fn leave_unfinished(sandbox: &Sandbox) {
    let journal = sandbox.read("out/journal.txt");
    let start: String = journal.split_inclusive('\n').take(16).collect();
    sandbox.write("out/journal.txt", start);
}

#[test]
fn the_recommended_max_games_decides_a_step_and_keeps_its_games() {
    for (bar, reason) in [
        ("score = 0.6", "no step is judged before 60 games"),
        ("score = 0.6\nmin_games = 0", "not enough evidence yet"),
    ] {
        let sandbox = driver(THREE_QUARTERS, &format!("{bar}\nmax_games = 20"));
        let summary = sandbox.rungs(&format!("{RUN} --json")).exits(3).json();
        let advice = first_advice(&summary);
        assert!(advice.contains(reason), "{advice}");

        sandbox.edit("ladder.toml", "max_games = 20", code_span(advice, "max_games = "));
        let ran = sandbox.rungs(RUN).exits(0).says("Resuming after 20 games");
        assert!(!ran.mentions("no step can be judged"), "{ran:?}");
    }
}

#[test]
fn the_recommended_flag_decides_a_check_and_keeps_its_games() {
    let sandbox = driver(THREE_QUARTERS, "score = 0.6");
    let check = "check --game driver --driver cmd=sh args=driver.sh --each nodes=1 \
                 --engine name=high --engine name=low --elo0 -50 --out out";
    let summary = sandbox.rungs(&format!("{check} --max-games 8 --json")).exits(3).json();
    let flag = code_span(first_advice(&summary), "--max-games ");
    sandbox.rungs(&format!("{check} {flag}")).exits(0).says("Resuming after 8 games");
}

#[test]
fn a_failed_check_can_be_looked_at_with_the_recommended_command() {
    let sandbox = driver("", "score = 0.6");
    let check = "check --game driver --driver cmd=sh args=driver.sh --each nodes=1 \
                 --engine name=low --engine name=high --elo0 -200 --out out --json";
    let summary = sandbox.rungs(check).exits(1).json();
    let command = code_span(first_advice(&summary), "rungs ");
    sandbox.rungs(&format!("{} out", command.trim_start_matches("rungs "))).exits(0);
}

#[test]
fn a_rung_with_the_recommended_budget_splits_a_step_that_is_too_steep() {
    // The larger budget wins. Unless it is over 20 times the smaller, every other pair is drawn.
    let sandbox = driver("", "score = 0.55\nmax_score = 0.9");
    let by_budget = r#"one=${line#*\"nodes\":}; two=${one#*\"nodes\":}; one=${one%%,*}; two=${two%%,*}
  if [ $one -gt $two ]; then winner=first; ratio=$((one / two)); else winner=second; ratio=$((two / one)); fi
  [ $ratio -gt 20 ] || [ $((id / 2 % 2)) = 0 ] || winner=draw
  printf"#;
    sandbox.edit("driver.sh", "printf", by_budget);
    sandbox.edit("ladder.toml", "nodes = 2", "nodes = 100");

    let summary = run(&sandbox, 1);
    let (_, suggestion) = first_advice(&summary).split_once("(try ").unwrap();
    let (budget, _) = suggestion.split_once(" nodes)").unwrap();
    let rungs = format!("{{ name = 'mid', nodes = {budget} }}, {{ name = 'high'");
    sandbox.edit("ladder.toml", "{ name = 'high'", &rungs);
    run(&sandbox, 0);
}

#[test]
fn a_ladder_that_is_upside_down_passes_once_it_is_listed_weakest_first() {
    let sandbox = driver("victor=low", "score = 0.6");
    assert!(first_advice(&run(&sandbox, 1)).contains("List the rungs weakest first"));
    sandbox.edit(
        "ladder.toml",
        "{ name = 'low', nodes = 1 }, { name = 'high', nodes = 2 }",
        "{ name = 'high', nodes = 2 }, { name = 'low', nodes = 1 }",
    );
    run(&sandbox, 0);
}

#[test]
fn a_bar_and_a_ceiling_that_are_too_close_decide_once_they_are_further_apart() {
    let narrow = "score = 0.497\nmax_score = 0.503\nmax_games = 60";
    let sandbox = driver("victor=draw", narrow);
    assert!(first_advice(&run(&sandbox, 3)).contains("Move them further apart"));
    sandbox.edit("ladder.toml", narrow, "score = 0.3\nmax_score = 0.7\nmax_games = 60");
    run(&sandbox, 0);
}

#[test]
fn more_games_or_the_sequential_rule_settle_a_verdict_that_may_be_luck() {
    let observed = "rule = 'observed'\ngames = 20";
    let sandbox = driver(THREE_QUARTERS, &format!("score = 0.6\n{observed}"));
    let summary = run(&sandbox, 0);
    let message = warning(&summary, "bounds-straddle-bar");
    assert!(message.ends_with("Play more games, or use the sequential rule."), "{message}");

    for remedy in ["rule = 'observed'\ngames = 120", "rule = 'sequential'"] {
        let sandbox = driver(THREE_QUARTERS, &format!("score = 0.6\n{remedy}"));
        assert_eq!(warning_codes(&run(&sandbox, 0)), [""; 0], "{remedy}");
    }
}

#[test]
fn a_driver_that_is_mended_as_advised_passes_without_a_warning() {
    for (flaw, status, advice) in [
        ("moves=", 0, "Report the moves"),
        ("moves=$((seed % 4))", 3, "more varied openings from `opening_seed`"),
    ] {
        let sandbox = driver(flaw, "score = 0.6\nmax_games = 60");
        sandbox.rungs("run ladder.toml --json").exits(status).says(advice);
        sandbox.edit("driver.sh", &format!("  {flaw}\n"), "  moves=$seed\n");
        assert_eq!(warning_codes(&run(&sandbox, 0)), [""; 0], "{flaw}");
    }
}

#[test]
fn the_recommended_key_declares_a_driver_that_varies() {
    let varies = "[ $id != 0 ] || moves=$(echo >> asked; wc -l < asked)";
    let sandbox = driver(varies, "score = 0.6");
    sandbox.rungs(&format!("{RUN} --max-games 4")).exits(3);
    let summary = sandbox.rungs(&format!("{RUN} --json")).exits(0).json();
    let setting = code_span(warning(&summary, "driver-varies"), "replayable");

    sandbox.edit("ladder.toml", "cmd =", &format!("{setting}, cmd ="));
    assert_eq!(warning_codes(&run(&sandbox, 0)), ["not-replayable"]);
}

#[test]
fn the_recommended_order_of_a_book_ends_its_warning() {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nrung = [{ nodes = 1 }, { nodes = 2 }]\nadjudication.max_moves = 1\n\
         bar = { score = 0.6, max_games = 2 }\n[openings]\nfile = 'book.txt'\norder = 'sequential'\n",
    );
    sandbox.write("book.txt", "startpos moves e2e4\nstartpos moves d2d4\n");
    let summary = run(&sandbox, 3);
    let setting = code_span(warning(&summary, "book-in-order"), "order = ");
    sandbox.edit("ladder.toml", "order = 'sequential'", setting);
    assert!(!warning_codes(&run(&sandbox, 3)).contains(&"book-in-order"));
}

#[test]
fn an_unfinished_run_is_finished_by_the_same_command_and_is_then_a_whole_reference() {
    let sandbox = driver("", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    leave_unfinished(&sandbox);
    let against = "run ladder.toml --against out";
    sandbox.rungs("report out").exits(3).says("Run the same command again");
    sandbox.rungs(against).exits(0).says("Finish it, and compare again");

    sandbox.rungs(RUN).exits(0).says("Resuming");
    assert!(!sandbox.rungs(against).exits(0).mentions("not finished"));
}

#[test]
fn a_run_is_compared_with_its_stored_self_in_another_folder() {
    let sandbox = driver("", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    sandbox.rungs(&format!("{RUN} --against out")).exits(2).says("play in another with --out");
    sandbox.rungs("run ladder.toml --against out --out other").exits(0).says("identical");
}
