//! The speed gate, on differences too large for noise to hide. `benches/speed_gate.rs` has small ones.

use crate::engines::script;
use crate::support::Sandbox;

#[test]
fn a_far_slower_engine_fails_though_its_games_pass_and_a_far_faster_one_passes() {
    let sandbox = Sandbox::new();
    let engine = r#"while read -r line; do case $line in
  go*) i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done;;
esac; echo "$line"; done | "$rungs" engine --game chess"#;
    script(&sandbox, "engine", engine);
    let check = |new: u32, old: u32| {
        sandbox.rungs(&format!(
            "check --game chess --elo0 -400 --max-moves 2 --each cmd=./engine nodes=20 --json \
             --engine name=new arg={new} --engine name=old arg={old} --max-slowdown 2% --out {new}"
        ))
    };
    let (slower, faster) = std::thread::scope(|scope| {
        let slower = scope.spawn(|| check(3000, 0).exits(1).json());
        let faster = check(0, 3000).exits(0).json();
        (slower.join().unwrap(), faster)
    });
    let [lower, ratio, upper] =
        ["lower", "ratio", "upper"].map(|field| slower["speed"][field].as_f64().unwrap());
    assert!(1.02 < lower && lower < ratio && ratio < upper, "{slower}");
    assert_eq!([&slower["verdict"], &slower["pairings"][0]["verdict"]], ["fail", "pass"]);
    assert!(faster["speed"]["upper"].as_f64().unwrap() < 1.0, "{faster}");
    assert!(!sandbox.outputs("3000").concat().contains("speed"));
}

#[test]
fn players_that_cannot_be_timed_are_refused_before_any_game() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exec \"$rungs\" engine --game chess");
    let line = "check --game chess --each cmd=./engine st=1 --engine name=a --engine name=b";
    sandbox.rungs(&format!("{line} --max-slowdown 2%")).exits(2).says("needs `nodes` or `depth`");
    assert!(!sandbox.path("results").exists());
}
