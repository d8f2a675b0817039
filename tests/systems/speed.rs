//! The speed gate on each system's clocks, with differences too large for noise to hide.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::trials;
use crate::wrapper::{ENGINE, sandbox_with_engine};

pub fn all() -> Vec<Trial> {
    trials![the_work_of_a_process_behind_a_script_is_timed, an_engine_that_sleeps_gets_no_verdict]
}

/// The gate's result for an engine with the argument `new`, against the same with `old`.
fn speed_of(new: &str, old: &str) -> Value {
    let line = format!(
        "check --game chess --elo0 -400 --max-moves 1 --max-games 2 --max-slowdown 10% --speed-time 0.1 \
         --json --each nodes=1 --engine name=new {ENGINE} arg={new} --engine name=old {ENGINE} arg={old}"
    );
    sandbox_with_engine().rungs(&line).json()["speed"].take()
}

fn the_work_of_a_process_behind_a_script_is_timed() {
    let speed = speed_of("spins=8000000", "spins=1000000");
    let ratio = speed["ratio"].as_f64().unwrap();
    assert!((1.5..16.0).contains(&ratio), "{speed}");

    // Wine cannot tell sleep from waiting for a core, so a busy machine withholds its verdict.
    let reason = speed["unseen_work"].as_str().unwrap_or_default();
    let is_busy_wine = std::env::var_os("WINECONFIGDIR").is_some() && reason.contains("other work");
    assert_eq!(speed["verdict"], if is_busy_wine { "inconclusive" } else { "fail" }, "{speed}");
}

fn an_engine_that_sleeps_gets_no_verdict() {
    let speed = speed_of("sleeps=30", "spins=1000000");
    assert_eq!(speed["verdict"], "inconclusive", "{speed}");
    assert!(speed["unseen_work"].as_str().unwrap().contains("`new` was idle"), "{speed}");
}
