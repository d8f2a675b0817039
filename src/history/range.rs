//! The commits that a history compares.

use std::collections::{HashMap, HashSet};

use crate::builds::{Commit, Repository};
use crate::error::{Error, Result};
use crate::option::TAGS;

/// The commits as the user names them.
pub struct Selection<'a> {
    /// `A..B`, a name for all of its history, a pattern of tags, or names with commas between.
    pub range: Option<&'a str>,
    /// Keeps only the commits with a tag that matches this.
    pub tags: Option<&'a str>,
}

/// Two or more commits, oldest first.
pub struct Range {
    /// What the user called them.
    pub name: String,
    pub commits: Vec<Commit>,
    /// The commit that was asked for as the first, if the others do not follow from it.
    pub replaced_first: Option<Commit>,
    repository: Repository,
}

impl Range {
    pub fn select(repository: &Repository, selection: &Selection) -> Result<Self> {
        let name = match (selection.range, selection.tags) {
            (Some(range), Some(_)) => format!("the tags of {range}"),
            (Some(range), None) => range.to_owned(),
            (None, pattern) => format!("the tags {}", pattern.unwrap_or("*")),
        };
        let mut range = Self {
            name: name.replace(char::is_control, " "),
            commits: Vec::new(),
            replaced_first: None,
            repository: repository.clone(),
        };

        // No ref has a wildcard in its name.
        match (selection.range, selection.tags) {
            (Some(pattern), _) if pattern.contains(['*', '?', '[']) => range.take_tags(pattern)?,
            (Some(list), None) if list.contains(',') => range.take_list(list)?,
            (Some(line), None) => range.take_line(line)?,
            (within, pattern) => {
                range.take_tags(pattern.unwrap_or("*"))?;
                if let Some(within) = within {
                    range.keep_within(within)?;
                }
            }
        }

        if range.commits.len() < 2 {
            let has = if range.commits.is_empty() { "no commit" } else { "only one commit" };
            return Err(Error::input(format!("there is {has} in {}", range.name)).help(format!(
                "name the older end first, as in v1.0..main. Or give {TAGS} for every tag"
            )));
        }
        Ok(range)
    }

    /// Takes the commits of a line of first parents.
    fn take_line(&mut self, text: &str) -> Result<()> {
        self.commits = self.repository.range(text)?;
        let [first, second, ..] = &self.commits[..] else { return Ok(()) };

        // In `main..topic`, main may have moved on. The topic's first commit would then be blamed for
        // lacking main's later gains.
        let parent = self.parents(second)?.into_iter().next();
        if parent.as_ref() != Some(&first.id) {
            self.replaced_first = Some(self.commits.remove(0));
            if let Some(parent) = parent {
                self.commits.insert(0, self.repository.resolve(&parent)?);
            }
        }
        Ok(())
    }

    fn take_list(&mut self, list: &str) -> Result<()> {
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let commit = self.repository.resolve(name)?;
            if !self.commits.contains(&commit) {
                self.commits.push(commit);
            }
        }
        Ok(())
    }

    /// Takes the tagged commits by date, but never one before its ancestor.
    fn take_tags(&mut self, pattern: &str) -> Result<()> {
        self.commits = self.repository.tags(pattern)?;
        if self.commits.len() > 1 {
            let git = self.repository.git();
            let ids = git.text(&["rev-list", "--date-order", "--reverse", "--tags"])?;
            let places: HashMap<&str, usize> = ids.lines().zip(0..).collect();
            self.commits.sort_by_key(|commit| places.get(commit.id.as_str()).copied());
        }
        Ok(())
    }

    /// Keeps the commits that are in the range `text`, on any of its lines of history.
    fn keep_within(&mut self, text: &str) -> Result<()> {
        let line = self.repository.range(text)?;
        let (Some(first), Some(last)) = (line.first(), line.last()) else { return Ok(()) };
        let excluded = format!("^{}", first.id);
        let ids = self.repository.git().text(&["rev-list", &last.id, &excluded, "--"])?;
        let ids: HashSet<&str> = ids.lines().chain([first.id.as_str()]).collect();
        self.commits.retain(|commit| ids.contains(commit.id.as_str()));
        Ok(())
    }

    fn parents(&self, commit: &Commit) -> Result<Vec<String>> {
        let ids = self.repository.git().text(&["rev-parse", &format!("{}^@", commit.id)])?;
        Ok(ids.lines().map(String::from).collect())
    }

    /// The range of the commits that the one at `place` stands for, if it is a merge or comes several
    /// commits after the one before it.
    pub fn inner_range(&self, place: usize) -> Result<Option<String>> {
        let before = &self.commits[place - 1];
        let commit = &self.commits[place];
        let last = match &self.parents(commit)?[..] {
            [first, merged, ..] if *first == before.id => self.repository.resolve(merged)?,
            [only] if *only == before.id => return Ok(None),
            _ => commit.clone(),
        };
        Ok(Some(format!("{}..{}", before.short(), last.short())))
    }
}
