//! The manual's commands work as they are written, and print what it shows.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Ran, Sandbox, ladder, source};

fn pages() -> Vec<PathBuf> {
    let mut pages = Vec::new();
    add_pages(&source("docs"), &mut pages);
    pages.push(source("README.md"));
    pages
}

/// Adds the Markdown files in `folder` and below it.
fn add_pages(folder: &Path, pages: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_pages(&path, pages);
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
}

/// A fenced block of a page: the commands to type, and the output that it shows.
struct Example<'a> {
    typed: &'a str,
    shown: &'a str,
}

/// The examples on a page. An `sh` block has commands or, after a `$`, one command and its output.
/// A `text` block shows the output of the commands above it.
fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    for fenced in page.split("```").skip(1).step_by(2) {
        let (language, block) = fenced.split_once('\n').unwrap();
        examples.push(match (language, block.strip_prefix("$ ")) {
            ("sh", Some(transcript)) => {
                let (typed, shown) = transcript.split_once('\n').unwrap();
                Example { typed, shown }
            }
            ("sh", None) => Example { typed: block, shown: "" },
            ("text", _) => Example { typed: "", shown: block },
            _ => continue,
        });
    }
    examples
}

/// A checkout, plus the files that the pages assume the reader has.
fn desk() -> Sandbox {
    let sandbox = Sandbox::with_ladder(&ladder(&[20, 200], "score = 0.6\nmax_games = 100"));
    for folder in ["ladders", "examples"] {
        symlink(source(folder), sandbox.path(folder)).unwrap();
    }
    for name in ["xiangqi", "gomoku-levels", "shogi"] {
        let folder = format!("results/reference/{name}");
        sandbox.copy(&source(&folder), &folder);
    }
    for name in ["new", "old"] {
        let script = format!("#!/bin/sh\n# {name}\nexec rungs engine --game chess --nodes 50\n");
        sandbox.write(name, script);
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
    add_repository(&sandbox);
    sandbox
}

/// Makes the desk a repository whose makefile builds an engine. It ignores the files that commands write.
fn add_repository(sandbox: &Sandbox) {
    sandbox.write("Makefile", "all:\n\tcp new $(EXE)\n");
    let commit = "git -c user.name=Test -c user.email=test@example.com commit -qm Start";
    let line = format!(
        "git init -qb main && echo '*' > .git/info/exclude && git add -f Makefile new engines.toml && \
         {commit} && git tag v1.0"
    );
    run(sandbox, &line).unwrap().exits(0);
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
    let output = Command::new("bash")
        .args(["-o", "pipefail", "-c", &line])
        .current_dir(sandbox.path(""))
        .env("PATH", path)
        .env("RUNGS_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/manual-builds"))
        .env("MOCK", sandbox.path("mock"))
        .env("PARALLEL_HOME", sandbox.path(""))
        .output()
        .unwrap();
    Some(output.into())
}

#[test]
#[ignore = "takes minutes, and needs Python, Stockfish and GNU parallel"]
fn every_command_runs_and_prints_what_is_shown() {
    let mut commands = 0;
    let mut faults = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap().replace("\\\n", " ");
        let sandbox = desk();
        let mut printed = String::new();
        for Example { typed, shown } in examples(&page) {
            for line in typed.lines() {
                let Some(ran) = run(&sandbox, line) else { continue };
                // What a reader's own players would score is unknown.
                let may_fail = line.contains("--baseline piece_points");
                let is_allowed_failure = may_fail && matches!(ran.status, Some(1 | 3));
                if ran.status != Some(0) && !is_allowed_failure {
                    faults.push(format!("{}: {line}\n{ran:?}", path.display()));
                }
                printed += &ran.stdout;
                commands += 1;
            }
            let missing = shown.lines().find(|line| *line != "..." && !printed.contains(line));
            if let Some(line) = missing {
                faults.push(format!("{}: `{line}` is not in\n{printed}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(commands > 40, "{commands}");
}

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim();
    let kept: String =
        words.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c)).collect();
    kept.to_lowercase().replace(' ', "-")
}

/// Whether the file that a `link` on `page` names exists, and has the heading that it may name.
fn leads_somewhere(link: &str, page: &Path) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    let text = fs::read_to_string(target).unwrap_or_default();
    text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut links = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        for rest in page.split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if link.starts_with("https://") {
                continue;
            }
            assert!(leads_somewhere(link, &path), "{}: {link}", path.display());
            links += 1;
        }
    }
    assert!(links > 50, "{links}");
}
