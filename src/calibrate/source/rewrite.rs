//! Replaces the rungs of a ladder file, and keeps everything else as the user wrote it.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, Value};
use toml_parser::lexer::TokenKind;

use super::keys::{get, get_mut, put, readable, remove, spelling};
use super::names::{self, OldRung, SourceRung};
use super::waypoints::with_sorted_options;
use super::{Dial, Setting, SourceLadder, paths};
use crate::calibrate::outcome::Proof;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::spec::{Ladder, PlayerSpec, RunSpec};

/// How the first line of a calibrated file begins. Calibrating again replaces that line.
const HEADING: &str = "# Written by `rungs calibrate`";

/// The rungs and the heading of the new ladder file.
pub struct NewLadder<'a> {
    /// Settings, weakest first.
    pub rungs: &'a [usize],
    /// The `anchor` rating to write on the first rung.
    pub anchor: Option<f64>,
    /// The text that follows `HEADING` on the first line.
    pub remark: &'a str,
    /// Limits to declare in place of the old bar's.
    pub proof: Option<Proof>,
}

/// The text of a new ladder file, with another `remark` on its first line.
pub fn with_remark(text: &str, remark: &str) -> String {
    format!("{HEADING}: {remark}\n{}", text.split_once('\n').unwrap_or_default().1)
}

impl SourceLadder {
    /// The text of the new ladder file, and the spec that it parses to when it is at `path`.
    pub fn rewrite(&self, ladder: &NewLadder, path: &Path) -> Result<(String, RunSpec)> {
        let kept = self.text.split_inclusive('\n').skip_while(|line| line.starts_with(HEADING));
        let old: String = kept.collect();
        let mut file: DocumentMut = old.parse().map_err(|cause: toml_edit::TomlError| {
            Error::input(format!(
                "{} cannot be rewritten: {}",
                self.path.display(),
                cause.message()
            ))
        })?;
        let seed = self.spec.seed;
        if seed != 1 || spelling(file.as_table(), "seed").is_some() {
            put(
                file.as_table_mut(),
                "seed",
                i64::try_from(seed).map_or_else(|_| seed.to_string().into(), Value::from),
            );
        }
        let bar = get_mut(file.as_table_mut(), "bar").and_then(Item::as_table_like_mut);
        if let Some(bar) = bar {
            self.max_forfeits.into_iter().for_each(|share| put(bar, "max_forfeits", share.into()));
            if let Some(proof) = ladder.proof {
                put(bar, "score", proof.score.into());
                put(bar, "max_score", proof.max_score.into());
                put(bar, "max_games", readable(&proof.max_games.into()));
            }
        }
        self.replace_rungs(file.as_table_mut(), ladder);
        paths::rebase(file.as_table_mut(), self, path)?;
        let mut text = format!("{HEADING}: {}\n{file}", ladder.remark);
        let lost = lost_comments(&old, &text);
        if !lost.is_empty() {
            text += &format!("\n# The comments of rungs that are gone:\n{}\n", lost.join("\n"));
        }

        let spec = Ladder::parse(&text, path, &self.spec.sources.catalog)?.spec;
        // Parsing read the input files again, so check that they have not changed since the search.
        self.spec.sources.inputs.check()?;
        let players = spec.players.iter().map(normalized);
        if !players.eq(ladder.rungs.iter().map(|&at| normalized(&self.player(at)))) {
            return Err(Error::input(format!(
                "{} would not have the players that were measured",
                path.display()
            ))
            .help("write it in the same folder as the original ladder file"));
        }
        Ok((text, spec))
    }

    fn replace_rungs(&self, top: &mut Table, ladder: &NewLadder) {
        let key = spelling(top, "rung").unwrap_or_default();
        let tables =
            top.remove(&key).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
        let position = tables.iter().next().and_then(Table::position);
        let old: Vec<&Table> = self.rungs.iter().filter_map(|&at| tables.get(at)).collect();
        let Some(&strongest) = old.last() else { return };
        let has_default_random_moves = get(top, "player")
            .and_then(Item::as_table_like)
            .is_some_and(|defaults| get(defaults, "random_moves").is_some());
        let (source_rungs, names) = self.inheritance(&old, ladder.rungs);
        let mut new = ArrayOfTables::new();
        for (rung, (was, name)) in source_rungs.into_iter().zip(names).enumerate() {
            let mut table = was.map_or_else(|| template(strongest), |was| old[was.index].clone());
            let has_moved = was.is_none_or(|was| was.has_moved);
            if has_moved {
                let setting = &self.settings[ladder.rungs[rung]];
                apply_setting(
                    &mut table,
                    setting,
                    &self.player(ladder.rungs[rung]),
                    has_default_random_moves,
                );
            }
            rename(&mut table, name);
            match ladder.anchor {
                Some(elo) if rung == 0 => put(&mut table, "anchor", (elo.round() as i64).into()),
                _ if has_moved || ladder.anchor.is_some() => remove(&mut table, "anchor"),
                _ => {}
            }
            let comment =
                table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
            if !comment.contains('#') {
                table.decor_mut().set_prefix("\n");
            }
            clear_positions(&mut table);
            table.set_position(position.filter(|_| rung == 0));
            new.push(table);
        }
        top.insert(&key, new.into());
    }

    /// For each of the new `rungs`, the `old` one that it inherits from, and its name.
    fn inheritance(
        &self,
        old: &[&Table],
        rungs: &[usize],
    ) -> (Vec<Option<SourceRung>>, Vec<Option<String>>) {
        let player = |index: usize| &self.spec.players[self.rungs[index]];
        let source_rung = |(rung, &setting): (usize, &usize)| {
            let index = names::source_index(rung, rungs.len(), old.len())?;
            let has_moved =
                Setting::of(player(index), &self.dials).values != self.settings[setting].values;
            Some(SourceRung { index, has_moved })
        };
        let describe = |(index, table): (usize, &&Table)| {
            let name = get(*table, "name").map(|_| player(index).name.as_str());
            OldRung::new(player(index), name, index, &self.dials)
        };
        let source_rungs = Vec::from_iter(rungs.iter().enumerate().map(source_rung));
        let names =
            names::choose(&Vec::from_iter(old.iter().enumerate().map(describe)), &source_rungs);
        (source_rungs, names)
    }
}

fn apply_setting(
    rung: &mut Table,
    setting: &Setting,
    player: &PlayerSpec,
    has_default_random_moves: bool,
) {
    let is_needed = |dial: &Dial| {
        *dial != Dial::RandomMoves || setting.random_moves() > 0.0 || has_default_random_moves
    };
    for (dial, value) in &setting.values {
        match (dial, value.as_ref().filter(|_| is_needed(dial))) {
            (Dial::Argument(_), _) => {
                put(rung, "args", player.engine().iter().flat_map(|it| &it.program.args).collect());
            }
            (_, None) => remove(rung, dial.key()),
            (Dial::Option(name), Some(value)) => {
                let key = spelling(rung, OPTIONS).unwrap_or_else(|| OPTIONS.to_owned());
                let options = rung.entry(&key).or_insert(InlineTable::new().into());
                if let Some(options) = options.as_table_like_mut() {
                    put(options, name, readable(value));
                }
            }
            (_, Some(value)) => put(rung, dial.key(), readable(value)),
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

/// A copy of a rung's table without its name, weight, anchor and comments.
fn template(rung: &Table) -> Table {
    let mut table = rung.clone();
    ["name", "weight", "anchor"].iter().for_each(|key| remove(&mut table, key));
    table.decor_mut().clear();
    table.fmt();
    table
}

/// Clears the document positions of a table and its subtables, so that they are written together.
fn clear_positions(table: &mut Table) {
    table.set_position(None);
    table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).for_each(clear_positions);
}

/// A form of a player for comparison, which ignores its name and how its paths are spelt.
fn normalized(player: &PlayerSpec) -> (PlayerSpec, Vec<String>) {
    let mut player = with_sorted_options(PlayerSpec { name: String::new(), ..player.clone() });
    let mut digests = Vec::new();
    if let Some(engine) = player.engine_mut() {
        digests.extend(std::mem::take(&mut engine.program.digests).into_values());
        (engine.program.cmd, engine.program.dir) = Default::default();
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
