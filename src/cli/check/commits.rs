//! `rungs check --base`: builds the candidate and its base from git, and makes them the players.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::analysis::Warning;
use crate::builds::{Base, Build, Built, Relation, Repository, Source, with_players, with_rungs};
use crate::catalog::Catalog;
use crate::cli::builds::{self, BuildArgs};
use crate::cli::players::PlayersArgs;
use crate::cli::{Output, console};
use crate::error::{Error, Result};
use crate::spec::{BuiltCommit, Commits, OldLadder, RunSpec, Section, folder_of, section};
use crate::text::words::quote;

#[derive(Args)]
pub struct CommitArgs {
    /// Build this commit, and play the working tree against it. If it is the trunk and has moved on,
    /// or is written REF..., the base is the branch point
    #[arg(long, value_name = "REF", conflicts_with = "baseline", help_heading = "Builds")]
    base: Option<String>,
    /// The candidate's commit [default: the working tree]
    #[arg(long, value_name = "REF", requires = "base", help_heading = "Builds")]
    head: Option<String>,
    #[command(flatten)]
    builds: BuildArgs,
}

/// The two builds of a check.
pub struct Sides {
    head: Build,
    base: Build,
    commits: Commits,
}

impl CommitArgs {
    /// Builds both sides, if the flags ask for that. `outputs` are the files that the command writes.
    pub fn build(&self, outputs: &[PathBuf], output: Output) -> Result<Option<Sides>> {
        let Some(base) = &self.base else {
            if self.builds.is_given() {
                return Err(Error::input("a build needs a commit to be checked against")
                    .help("name it with --base, as in --base main"));
            }
            return Ok(None);
        };
        let repository = Repository::discover()?;
        let builder = self.builds.builder(&repository)?;
        let head = match &self.head {
            Some(name) => Source::of(&repository, &repository.resolve(name)?),
            // A product in the user's own checkout is no source.
            None => {
                let leftovers = [outputs, self.builds.built_product().as_slice()].concat();
                Source::working_tree(&repository, &leftovers)?
            }
        };
        let base = Base::choose(&repository, base, &head)?;
        explain(&base, output);

        let build = |source: &Source| match builds::build(&builder, source, output)? {
            Built::Ready(build) => Ok(build),
            Built::Failed(failure) => Err(failure.error()),
        };
        let base_source = Source::of(&repository, &base.commit);
        let head_build = build(&head).map_err(|error| error.context("the candidate"))?;
        let base_build = build(&base_source).map_err(|error| error.context("the base"))?;
        let commits = Commits {
            head: describe(&head, self.head.clone(), &head_build),
            base: BuiltCommit {
                is_branch_point: base.relation == Relation::BranchPoint,
                ..describe(&base_source, Some(base.name), &base_build)
            },
            build: self.builds.command().map(String::from),
        };
        Ok(Some(Sides { head: head_build, base: base_build, commits }))
    }
}

/// Says so if the base's branch has commits that the candidate lacks.
fn explain(base: &Base, output: Output) {
    let name = &base.name;
    match base.relation {
        Relation::Named => {}
        Relation::BranchPoint => output.note(format!(
            "`{name}` has moved on, so the base is the branch point, {}. For its tip, give --base {}",
            base.commit.short(),
            quote(&format!("{name}~0")),
        )),
        Relation::Diverged => {
            let message = format!(
                "`{name}` has commits that the candidate lacks, and they count in the result. To \
                 judge the candidate's own commits alone, give --base {}",
                quote(&format!("{name}...")),
            );
            console::warning(&Warning { code: "base-diverged", message });
        }
    }
}

fn describe(source: &Source, name: Option<String>, build: &Build) -> BuiltCommit {
    BuiltCommit {
        id: source.commit.id.clone(),
        subject: source.commit.subject.clone(),
        name,
        is_branch_point: false,
        changed_files: source.changed_files().len() as u64,
        checkout: build.checkout.to_string_lossy().into_owned(),
    }
}

impl Sides {
    /// The check that the file or the flags describe, with each side played by its build.
    pub fn read_players(&self, players: &PlayersArgs, catalog: &Catalog) -> Result<RunSpec> {
        let mut spec = match &players.file {
            None => {
                let flags = players.flags_for_builds();
                flags.read(|top| self.read_check(top, "check".as_ref(), catalog))?
            }
            Some(file) => {
                let text = section::load(file)?;
                if section::read(&text, file, |top| Ok(top.has("rung")))? {
                    self.read_ladder(file, catalog)?
                } else {
                    section::read(&text, file, |top| self.read_check(top, file, catalog))?
                }
            }
        };
        spec.commits = Some(self.commits.clone());
        Ok(spec)
    }

    fn read_check(&self, top: &Section, path: &Path, catalog: &Catalog) -> Result<RunSpec> {
        let builds = [("candidate", &self.head), ("base", &self.base)];
        RunSpec::read_check(&with_players(top, folder_of(path), &builds)?, path, catalog)
    }

    /// Each rung against its older self. A level is its settings as much as its program, so each side
    /// has the ladder `file` of its own commit, if that has one.
    fn read_ladder(&self, file: &Path, catalog: &Catalog) -> Result<RunSpec> {
        let folder = folder_of(file);
        let old_file = self.base.copy_of(file).unwrap_or(file.to_owned());
        let old = section::read(&section::load(&old_file)?, &old_file, |top| {
            let placed = with_rungs(top, folder, &self.base)?;
            OldLadder::of_rungs(&placed, &old_file, file, catalog)
        })?;

        let is_working_tree = self.commits.head.name.is_none();
        let new_file = self.head.copy_of(file).filter(|_| !is_working_tree);
        let new_file = new_file.unwrap_or(file.to_owned());
        let text = section::load(&new_file)?;
        let placed = section::read(&text, &new_file, |top| with_rungs(top, folder, &self.head))?;
        let in_file = |error: Error| error.within(new_file.display(), &text);
        RunSpec::read_against_ladder(&placed, file, &old, &in_file, catalog)
    }
}
