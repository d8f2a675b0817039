//! What a forfeit's transcript holds, and the names of engines that were given none.

use super::script;
use crate::support::Sandbox;

/// Our chess bot behind a loop that writes each command to `heard.PID`. The loop exits at its fifth
/// search, which is in its second game.
const ENGINE: &str = r#"exec 3>&1; searches=0
while read -r line; do
  echo "$line" >> heard.$$
  case $line in uci) echo option name Margin type spin min 0 max 9 >&3;; go*) searches=$((searches + 1));; esac
  [ $searches != 5 ] || exit
  echo "$line"
done | "$rungs" engine --game chess"#;

#[test]
fn a_transcript_has_the_command_line_and_every_line_that_was_sent() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", ENGINE);
    let line = "match --game chess --games 2 --max-moves 3 --threads 1 --out out --engine nodes=30 \
                --engine cmd=./engine nodes=20 option.Margin=7 'arg=two words'";
    sandbox.rungs(line).says("1 forfeit");

    let transcript = sandbox.read("out/forfeits/pairing-1-pair-1b.log");
    let marked = |mark| transcript.lines().filter_map(move |line| line.strip_prefix(mark));
    let process = sandbox.read("pids").lines().last().unwrap().to_owned();
    let heard = sandbox.read(&format!("heard.{process}"));
    assert!(heard.contains("setoption name Margin value 7\n"));
    assert!(marked("> ").eq(heard.lines()), "{transcript}");

    // The command line is one that a shell takes.
    let command_line = marked("$ ").next().unwrap();
    assert!(command_line.ends_with("engine' 'two words'"), "{command_line}");
    let started = std::process::Command::new("sh").args(["-c", command_line]).output().unwrap();
    assert!(started.status.success());
    assert_ne!(sandbox.read("pids").lines().last(), Some(&*process));
}

#[test]
fn a_default_name_loses_its_extension_and_keeps_its_version() {
    let sandbox = Sandbox::new();
    let mut line = "match --game chess --games 2 --max-moves 1 --json --each nodes=9".to_owned();
    for file in ["v1.0", "v1.2.sh", "sf-16.1-avx2"] {
        script(&sandbox, file, r#"exec "$rungs" engine --game chess"#);
        line += &format!(" --engine cmd=./{file}");
    }
    let summary = sandbox.rungs(&line).exits(0).json();
    let names = [0, 1, 2].map(|player| summary["players"][player]["name"].clone());
    assert_eq!(names, ["v1.0 9 nodes", "v1.2 9 nodes", "sf-16.1-avx2 9 nodes"]);
}
