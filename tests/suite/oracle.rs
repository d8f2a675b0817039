//! Asks a rules library that we did not write, through a script in `tests/oracles/`.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::source;

/// The script's answer to each question. A script reads and writes one JSON value a line.
///
/// `RUNGS_PYTHON` names an interpreter that has `tests/oracles/requirements.txt` installed.
pub fn ask(script: &str, questions: &[Value]) -> Vec<Value> {
    // The scripts are slow, so two processes take half of the questions each.
    let (first_half, second_half) = questions.split_at(questions.len() / 2);
    let answers = std::thread::scope(|scope| {
        let first_answers = scope.spawn(|| run_script(script, first_half));
        let second_answers = run_script(script, second_half);
        [first_answers.join().unwrap(), second_answers].concat()
    });
    assert_eq!(answers.len(), questions.len());
    answers
}

/// Runs one process of `script` on `questions`, and returns its answers.
fn run_script(script: &str, questions: &[Value]) -> Vec<Value> {
    let lines: String = questions.iter().map(|question| format!("{question}\n")).collect();
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(lines.as_bytes()).unwrap();
    input.rewind().unwrap();

    let python = std::env::var("RUNGS_PYTHON").unwrap_or("python3".into());
    let output = Command::new(python)
        .arg(source("tests/oracles").join(script))
        .stdin(input)
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "{script} failed");

    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    answers.map(Result::unwrap).collect()
}
