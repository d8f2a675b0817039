//! Asks a rules library that we did not write, through a script in `tests/oracles/`.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::source;

/// The script's answer to each question. It reads and writes one JSON value a line.
///
/// `RUNGS_PYTHON` names an interpreter that has `tests/oracles/requirements.txt` installed.
pub fn ask(script: &str, questions: &[Value]) -> Vec<Value> {
    let python = std::env::var("RUNGS_PYTHON").unwrap_or("python3".into());
    let answer = |questions: &[Value]| -> Vec<Value> {
        let mut input = tempfile::tempfile().unwrap();
        let lines: String = questions.iter().map(|question| format!("{question}\n")).collect();
        input.write_all(lines.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut command = Command::new(&python);
        command.arg(source("tests/oracles").join(script)).stdin(input).stderr(Stdio::inherit());
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script} failed");
        serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    };
    let (first, second) = questions.split_at(questions.len() / 2);
    let answers = std::thread::scope(|scope| {
        let first = scope.spawn(|| answer(first));
        let second = answer(second);
        [first.join().unwrap(), second].concat()
    });
    assert_eq!(answers.len(), questions.len());
    answers
}
