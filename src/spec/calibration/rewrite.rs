//! The ladder file with other rungs in it. All else stays as the user wrote it.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, Value};
use toml_parser::lexer::TokenKind;

use super::keys::{get, get_mut, put, readable, remove, spelling};
use super::names::{self, Forebear, Old};
use super::{Dial, Setting, Source, paths};
use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::play::Catalog;
use crate::spec::{Contest, Ladder, PlayerSpec};

/// How the first line of a calibrated file begins. A new such line replaces it.
const HEADING: &str = "# Written by `rungs calibrate`";

/// What a new file is to hold.
pub struct Draft<'a> {
    /// Settings, weakest first.
    pub rungs: &'a [usize],
    /// The rating to state for the first.
    pub anchor: Option<f64>,
    /// The end of the first line.
    pub remark: &'a str,
}

impl Source {
    /// The text of a ladder file that is to be at `path`, and the contest that it gives there.
    pub fn rewrite(
        &self,
        draft: &Draft,
        path: &Path,
        catalog: &Catalog,
    ) -> Result<(String, Contest)> {
        let kept = self.text.split_inclusive('\n').skip_while(|line| line.starts_with(HEADING));
        let old: String = kept.collect();
        let mut file: DocumentMut = old.parse().map_err(|cause: toml_edit::TomlError| {
            Error::input(format!(
                "{} cannot be rewritten: {}",
                self.path.display(),
                cause.message()
            ))
        })?;
        let seed = self.contest.spec.seed;
        if seed != 1 || spelling(file.as_table(), "seed").is_some() {
            put(
                file.as_table_mut(),
                "seed",
                i64::try_from(seed).map_or_else(|_| seed.to_string().into(), Value::from),
            );
        }
        let bar = get_mut(file.as_table_mut(), "bar").and_then(Item::as_table_like_mut);
        if let Some((bar, share)) = bar.zip(self.max_forfeits) {
            put(bar, "max_forfeits", share.into());
        }
        self.replace_rungs(file.as_table_mut(), draft);
        paths::rebase(file.as_table_mut(), self, path)?;
        let mut text = format!("{HEADING}: {}\n{file}", draft.remark);
        let lost = lost_comments(&old, &text);
        if !lost.is_empty() {
            text += &format!("\n# The comments of rungs that are gone:\n{}\n", lost.join("\n"));
        }

        let contest = Ladder::parse(&text, path, catalog)?.contest;
        // The new contest has just read the files again, and they must be those of the search.
        self.contest.inputs.check()?;
        let players = contest.spec.players.iter().map(essence);
        if !players.eq(draft.rungs.iter().map(|&at| essence(&self.player(at)))) {
            return Err(Error::input(format!(
                "{} would not have the players that were measured",
                path.display()
            ))
            .help("write it beside the old file"));
        }
        Ok((text, contest))
    }

    fn replace_rungs(&self, top: &mut Table, draft: &Draft) {
        let key = spelling(top, "rung").unwrap_or_default();
        let tables =
            top.remove(&key).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
        let position = tables.iter().next().and_then(Table::position);
        let old: Vec<&Table> = self.rungs.iter().filter_map(|&at| tables.get(at)).collect();
        let Some(&strongest) = old.last() else { return };
        let usual_share = get(top, "player")
            .and_then(Item::as_table_like)
            .is_some_and(|defaults| get(defaults, "random_moves").is_some());
        let (forebears, names) = self.inheritance(&old, draft.rungs);
        let mut new = ArrayOfTables::new();
        for (rung, (was, name)) in forebears.into_iter().zip(names).enumerate() {
            let mut table = was.map_or_else(|| blank(strongest), |was| old[was.place].clone());
            let has_moved = was.is_none_or(|was| was.has_moved);
            if has_moved {
                self.turn(&mut table, &self.settings[draft.rungs[rung]], usual_share);
            }
            rename(&mut table, name);
            match draft.anchor {
                Some(elo) if rung == 0 => put(&mut table, "anchor", (elo.round() as i64).into()),
                _ if has_moved || draft.anchor.is_some() => remove(&mut table, "anchor"),
                _ => {}
            }
            let comment =
                table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
            if !comment.contains('#') {
                table.decor_mut().set_prefix("\n");
            }
            unpin(&mut table);
            table.set_position(position.filter(|_| rung == 0));
            new.push(table);
        }
        top.insert(&key, new.into());
    }

    /// For each of the new `rungs`, the `old` one that it takes after, and its name.
    fn inheritance(
        &self,
        old: &[&Table],
        rungs: &[usize],
    ) -> (Vec<Option<Forebear>>, Vec<Option<String>>) {
        let player = |place: usize| &self.contest.spec.players[self.rungs[place]];
        let forebear = |(rung, &setting): (usize, &usize)| {
            let place = names::heir(rung, rungs.len(), old.len())?;
            let Setting { value, random_moves, .. } = &self.settings[setting];
            let has_moved = self.dial.get(player(place)).as_ref() != Some(value)
                || player(place).strength.random_moves != *random_moves;
            Some(Forebear { place, has_moved })
        };
        let describe = |(place, table): (usize, &&Table)| {
            let name = get(*table, "name").map(|_| player(place).name.as_str());
            Old::new(player(place), name, place, &self.dial)
        };
        let forebears = Vec::from_iter(rungs.iter().enumerate().map(forebear));
        let names =
            names::choose(&Vec::from_iter(old.iter().enumerate().map(describe)), &forebears);
        (forebears, names)
    }

    fn turn(&self, rung: &mut Table, setting: &Setting, usual_share: bool) {
        match &self.dial {
            Dial::RandomMoves => {}
            Dial::Option(name) => {
                let key = spelling(rung, OPTIONS).unwrap_or_else(|| OPTIONS.to_owned());
                if let Some(options) =
                    rung.entry(&key).or_insert(InlineTable::new().into()).as_table_like_mut()
                {
                    put(options, name, readable(&setting.value));
                }
            }
            dial => put(rung, dial.key(), readable(&setting.value)),
        }
        if setting.random_moves > 0.0 || usual_share {
            put(rung, "random_moves", setting.random_moves.into());
        } else {
            remove(rung, "random_moves");
        }
    }
}

/// A new name goes first, where people put it.
fn rename(rung: &mut Table, name: Option<String>) {
    match (name, get(rung, "name").and_then(Item::as_str)) {
        (None, _) => remove(rung, "name"),
        (Some(name), Some(old)) if name == old => {}
        (Some(name), _) => {
            put(rung, "name", name.into());
            let is_other = |key: &Key| !key.eq_ignore_ascii_case("name");
            rung.sort_values_by(|one, _, other, _| is_other(one).cmp(&is_other(other)));
        }
    }
}

/// The settings of a rung, without what is its alone.
fn blank(rung: &Table) -> Table {
    let mut table = rung.clone();
    ["name", "weight", "anchor"].iter().for_each(|key| remove(&mut table, key));
    table.decor_mut().clear();
    table.fmt();
    table
}

/// Lets the tables inside a table follow it, wherever it goes.
fn unpin(table: &mut Table) {
    table.set_position(None);
    table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).for_each(unpin);
}

/// A player without its name, or the way that its paths are written.
fn essence(player: &PlayerSpec) -> (PlayerSpec, Vec<String>) {
    let mut player = PlayerSpec { name: String::new(), ..player.clone() };
    let mut digests = Vec::new();
    if let Some(engine) = player.engine_mut() {
        digests.extend(std::mem::take(&mut engine.program.digests).into_values());
        (engine.program.cmd, engine.program.dir) = Default::default();
        engine.manner.options.sort();
    }
    digests.sort();
    digests.dedup();
    (player, digests)
}

/// The comments of `old` that `new` lacks.
fn lost_comments<'a>(old: &'a str, new: &'a str) -> Vec<&'a str> {
    let comments = |text: &'a str| {
        let tokens =
            toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
        tokens.map(|token| &text[token.span().start()..token.span().end()]).collect::<Vec<_>>()
    };
    let kept = comments(new);
    comments(old).into_iter().filter(|comment| !kept.contains(comment)).collect()
}
