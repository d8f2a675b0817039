//! The manual's commands work as they are written, and print what it shows.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Ran, Sandbox, ladder, source};

fn pages() -> Vec<PathBuf> {
    let docs = source("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|kind| kind == "md"))
        .chain([source("README.md")])
        .collect()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// A checkout, plus the files that the pages assume the reader has.
fn desk() -> Sandbox {
    let sandbox = Sandbox::with_ladder(&ladder(&[20, 200], "score = 0.6\nmax_games = 100"));
    for folder in ["ladders", "examples"] {
        symlink(source(folder), sandbox.path(folder)).unwrap();
    }
    for folder in ["results/reference/xiangqi", "results/reference/gomoku-levels"] {
        sandbox.copy(&source(folder), folder);
    }
    for name in ["new", "old"] {
        sandbox.write(
            name,
            format!("#!/bin/sh\n# {name}\nexec rungs engine --game chess --nodes 50\n"),
        );
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let engines = ladder(&[20, 40], "score = 0.6\n[player]\ncmd = \"./new\"");
    sandbox.write("engines.toml", engines.replace("xiangqi", "chess"));
    sandbox.write("old.json", fs::read(source("tests/data/format-1/points.json")).unwrap());
    sandbox.rungs("init driver.toml --game driver").exits(0);
    for shard in 1..=3 {
        sandbox.rungs(&format!("run ladder.toml --shard {shard}/3 --out machine-{shard}")).exits(0);
    }
    fs::create_dir(sandbox.path("bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_rungs"), sandbox.path("bin/rungs")).unwrap();
    for program in ["sbatch", "squeue", "scancel", "scontrol"] {
        symlink(source("tests/slurm/mock"), sandbox.path("bin").join(program)).unwrap();
    }
    sandbox
}

/// Runs a command, unless it is one of Cargo's that CI runs by itself.
fn run(sandbox: &Sandbox, line: &str) -> Option<Ran> {
    let line = line.replace("cargo run --release -- ", "rungs ");
    if line.starts_with("cargo test") || line.starts_with("cargo install") {
        return None;
    }
    let manifest = source("Cargo.toml");
    let line = line.replace(
        "cargo run --release",
        &format!("cargo run --manifest-path '{}'", manifest.display()),
    );
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", &line]).current_dir(sandbox.path("")).env("PATH", path);
    Some(Ran::from(
        shell
            .env("MOCK", sandbox.path("mock"))
            .env("PARALLEL_HOME", sandbox.path(""))
            .output()
            .unwrap(),
    ))
}

#[test]
#[ignore = "takes minutes, and needs Python, Stockfish and GNU parallel"]
fn every_command_runs_and_prints_what_is_shown() {
    let (mut commands, mut faults) = (0, Vec::new());
    for path in pages() {
        let (page, sandbox) = (fs::read_to_string(&path).unwrap().replace("\\\n", " "), desk());
        let mut printed = String::new();
        for (language, block) in blocks(&page) {
            let (typed, shown) = match (language, block.strip_prefix("$ ")) {
                ("sh", Some(session)) => session.split_once('\n').unwrap(),
                ("sh", None) => (block, ""),
                ("text", _) => ("", block),
                _ => continue,
            };
            for (line, ran) in typed.lines().filter_map(|line| Some((line, run(&sandbox, line)?))) {
                // What a reader's own players would score is unknown.
                let may_fail = line.contains("--baseline piece_points");
                if !(ran.status == Some(0) || may_fail && matches!(ran.status, Some(1 | 3))) {
                    faults.push(format!("{}: {line}\n{ran:?}", path.display()));
                }
                printed += &ran.stdout;
                commands += 1;
            }
            if let Some(line) = shown.lines().find(|it| *it != "..." && !printed.contains(it)) {
                faults.push(format!("{}: `{line}` is not in\n{printed}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(commands > 40, "{commands}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let slug = |heading: &str| -> String {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut links = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        for link in page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && slug(line) == heading)
            };
            let is_sound = if heading.is_empty() {
                target.exists()
            } else {
                fs::read_to_string(target).is_ok_and(has_heading)
            };
            assert!(is_sound, "{}: {link}", path.display());
            links += 1;
        }
    }
    assert!(links > 50, "{links}");
}
