//! Input past a limit is refused by name, in a process that may take only 300 MB.

use std::fs::File;

use super::shell;
use crate::support::{Ran, Sandbox, ladder};

/// Runs a line of `sh` with little memory, and asserts that any error is short.
#[track_caller]
fn capped(sandbox: &Sandbox, line: &str) -> Ran {
    let ran = shell(sandbox, &format!("ulimit -v 300000; {line}"));
    assert!(ran.stderr.len() < 5000, "an error of {} bytes", ran.stderr.len());
    ran
}

#[test]
fn a_ladder_past_a_limit_is_refused() {
    let good = ladder(&[1, 2], "score = 0.6");
    let too_many_budgets: Vec<u64> = (1..=201).collect();
    let keys: String = (0..50_000).map(|key| format!("k{key} = 1\n")).collect();
    for (text, phrase) in [
        (format!("{good}{}", "#\n".repeat(600_000)), "over the limit of 1 MiB"),
        (format!("{good}x = {}", "[".repeat(500_000)), "less deeply"),
        (format!("{good}x = {}", "{a=".repeat(200_000)), "less deeply"),
        (format!("{}a = 1", "a.".repeat(400_000)), "not valid TOML"),
        (format!("{good}[player.options]\n{keys}"), "limit of 1,000 entries"),
        (format!("{good}{} = 1", "k".repeat(900_000)), "unknown key"),
        (ladder(&too_many_budgets, "score = 0.6"), "at most 200 rungs"),
    ] {
        capped(&Sandbox::with_ladder(&text), "\"$0\" run ladder.toml").exits(2).says(phrase);
    }
    let sandbox = Sandbox::with_ladder(&good);
    capped(&sandbox, "\"$0\" run /dev/zero").exits(2).says("has a zero byte");
    capped(&sandbox, "yes '#' | \"$0\" run /dev/stdin").exits(2).says("over the limit of 1 MiB");
    capped(&sandbox, "\"$0\" run ladder.toml --threads 1025").exits(2).says("1..=1024");
}

#[test]
fn a_book_past_a_limit_is_refused() {
    let text =
        ladder(&[1, 2], "score = 0.6\n[openings]\nfile = 'book'").replace("xiangqi", "chess");
    let sandbox = Sandbox::with_ladder(&text);
    let refused = |phrase| {
        capped(&sandbox, "\"$0\" run ladder.toml").exits(2).says(phrase);
    };
    for (size, phrase) in
        [(1025 << 20, "over the limit of 1024 MiB"), (900 << 20, "not enough memory")]
    {
        File::create(sandbox.path("book")).unwrap().set_len(size).unwrap();
        refused(phrase);
    }
    for (book, phrase) in [
        ("x".repeat(17 << 20), "line is over the limit of 16 MiB"),
        (format!("1. e4 {}", "(".repeat(1 << 20)), "variation never ends"),
        ("[A \"b\"]\n".repeat(300), "over 256 tags"),
    ] {
        sandbox.write("book", book);
        refused(phrase);
    }
}

#[test]
fn endless_games_to_rate_are_refused() {
    let sandbox = Sandbox::new();
    for (source, phrase) in [
        ("echo a,b,1; yes | tr -d '\\n'", "line is over the limit of 16 MiB"),
        ("echo '[White \"a\"] {'; yes comment", "comment never ends"),
        ("echo 'a,b,1'; echo 'a,b,\"'; yes 1", "never closed"),
        ("seq -f 'a,p%.0f,1' 1e9", "not enough memory to rate over"),
        ("yes", "cannot tell which columns"),
    ] {
        capped(&sandbox, &format!("({source}) | \"$0\" rate -")).exits(2).says(phrase);
    }
}
