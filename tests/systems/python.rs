//! Python, under whichever name the system has it.

use libtest_mimic::Trial;

use crate::support::{Sandbox, source};
use crate::trials;

pub fn all() -> Vec<Trial> {
    // These need Python on PATH.
    let with_python = trials![the_templates_run, the_shipped_driver_replays_its_reference];
    let ignored = with_python.into_iter().map(|trial| trial.with_ignored_flag(true));
    #[cfg(windows)]
    let ignored = ignored.chain(trials![python3_is_found_under_its_other_names]);
    ignored.collect()
}

fn the_templates_run() {
    for template in ["--driver-template python", "--game referee"] {
        let sandbox = Sandbox::new();
        sandbox.rungs(&format!("init {template}")).exits(0);
        assert!(sandbox.read("ladder.toml").contains("cmd = \"python3\""));
        // The last byte of this name in UTF-8 is no character of the code page 1252.
        sandbox.edit("ladder.toml", "\"easy\"", "\"あЁ\"");
        sandbox.rungs("run ladder.toml --max-games 2 --threads 1 --out out").exits(3);
        assert!(sandbox.rows("out/games.csv").len() >= 4 && !sandbox.path("out/forfeits").exists());
    }
}

fn the_shipped_driver_replays_its_reference() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("ladders"), "ladders");
    sandbox.copy(&source("examples/connect4"), "examples/connect4");
    sandbox.edit("examples/connect4/driver.py", "\n", "\r\n");
    sandbox.rungs("run ladders/connect4.toml --max-games 2 --threads 1 --out out").exits(3);

    let stored = crate::support::read_csv(&source("results/reference/connect4/games.csv"));
    let played = sandbox.rows("out/games.csv");
    assert_eq!([&played[0], &played[1]], [&stored[0], &stored[1]]);
}

/// Batch files stand in for the interpreters. A working one is the tests' engine, which tells from
/// which folder it ran.
#[cfg(windows)]
fn python3_is_found_under_its_other_names() {
    use crate::support::Ran;
    use crate::wrapper::{batch_file, short_match};

    let sandbox = Sandbox::new();
    for name in ["venv/python.bat", "other/python3.bat", "launcher/py.bat"] {
        sandbox.write(name, format!("@echo {name}> ran\r\n{}", batch_file()));
    }
    for name in ["WindowsApps/python3.bat", "WindowsApps/python.bat"] {
        sandbox.write(name, "@exit 9009\r\n");
    }
    let run = |cmd: &str, folders: &[&str]| -> Ran {
        let path = std::env::join_paths(folders.iter().map(|folder| sandbox.path(folder))).unwrap();
        let mut command =
            sandbox.command(&format!("{} --fresh", short_match(&format!("cmd={cmd}"))));
        command.env("PATH", path).output().unwrap().into()
    };

    for (cmd, folders, found) in [
        ("python3", ["venv", "other", "launcher"], "venv/python.bat"),
        ("python", ["WindowsApps", "launcher", "other"], "other/python3.bat"),
        ("python3", ["WindowsApps", "launcher", "none"], "launcher/py.bat"),
    ] {
        run(cmd, &folders).exits(0);
        assert_eq!(sandbox.read("ran").trim(), found);
    }
    run("python3", &["WindowsApps"]).exits(2).says("`python3` is not on PATH");
}
