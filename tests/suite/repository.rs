//! A small git repository of a test's own, whose engine is a script.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Ran, Sandbox};

/// The flag that builds the script of [`Repo::set_bot`].
pub const BUILD: &str = "--build 'cp bot.sh {out}'";

/// A sandbox that is a repository, on the branch `main` and with no commit yet.
pub struct Repo {
    checkout: Sandbox,
    /// A folder outside the repository, which also holds the cache of builds.
    pub outside: Sandbox,
}

impl Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.checkout
    }
}

impl Repo {
    pub fn new() -> Self {
        let repo = Self::empty();
        repo.git("init --quiet --initial-branch=main");
        repo
    }

    /// A clone of this repository, made with these `flags`.
    pub fn cloned(&self, flags: &str) -> Self {
        let clone = Self::empty();
        clone.git(&format!("clone --quiet {flags} 'file://{}' .", self.path("").display()));
        clone
    }

    fn empty() -> Self {
        let outside = Sandbox::new();
        let settings =
            "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n";
        outside.write("gitconfig", settings);
        Self { checkout: Sandbox::new(), outside }
    }

    /// Keeps `command` from the settings and the cache of whoever runs the tests.
    pub fn isolate(&self, command: &mut Command) {
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(name);
        }
        command
            .env("GIT_CONFIG_GLOBAL", self.outside.path("gitconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("GITHUB_BASE_REF")
            .env("RUNGS_CACHE", self.outside.path("cache"));
    }

    /// Runs git on the words of `line`, quoted as for a shell, and returns what it prints.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut command = Command::new("git");
        self.isolate(&mut command);
        command.args(shlex::split(line).unwrap()).current_dir(self.path(""));
        Ran::from(command.output().unwrap()).exits(0).stdout.trim_end().to_owned()
    }

    /// Commits every file, and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, subject: &str) -> String {
        self.git("add --all");
        self.git(&format!(
            "commit --quiet --allow-empty -m {}",
            shlex::try_quote(subject).unwrap()
        ));
        self.git("rev-parse HEAD")
    }

    /// Writes `bot.sh`: the gomoku bot, with a budget that caps any that it is asked for.
    pub fn set_bot(&self, nodes: u64) {
        let rungs = env!("CARGO_BIN_EXE_rungs");
        let script = format!("#!/bin/sh\nexec '{rungs}' engine --game gomoku --nodes {nodes}\n");
        self.write("bot.sh", script);
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.checkout.command(line);
        self.isolate(&mut command);
        command
    }

    pub fn rungs(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// The folders of the finished builds in the cache.
    pub fn build_folders(&self) -> Vec<PathBuf> {
        let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let repositories = within(self.outside.path("cache/builds"));
        let folders = repositories.flat_map(|repository| within(repository.path()));
        folders.map(|entry| entry.path()).filter(|path| path.join("build.json").is_file()).collect()
    }

    /// How many finished builds the cache has.
    pub fn builds(&self) -> usize {
        self.build_folders().len()
    }
}
