//! The ladder file with other rungs in it. All else stays as the user wrote it.

use std::path::Path;

use serde_json::Number;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};
use toml_parser::lexer::TokenKind;

use super::{Dial, Setting, Source, paths};
use crate::arena::Catalog;
use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::plan::{Contest, Ladder, PlayerSpec};
use crate::text::number::{grouped, parse_count};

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
        let seed = self.contest.plan.declaration.seed;
        if seed != 1 || spelling(file.as_table(), "seed").is_some() {
            put(
                file.as_table_mut(),
                "seed",
                i64::try_from(seed).map_or_else(|_| seed.to_string().into(), Value::from),
            );
        }
        self.replace_rungs(file.as_table_mut(), draft);
        paths::rebase(file.as_table_mut(), self, path)?;
        let mut text = format!("{HEADING}: {}\n{file}", draft.remark);
        let lost = lost_comments(&old, &text);
        if !lost.is_empty() {
            text += &format!("\n# The comments of rungs that are gone:\n{}\n", lost.join("\n"));
        }

        let contest = Ladder::parse(&text, path, catalog)?.contest;
        let players = contest.plan.declaration.players.iter().map(essence);
        if !players.eq(draft.rungs.iter().map(|&at| essence(&self.player(at)))) {
            return Err(Error::input(format!(
                "{} would not have the players that were measured",
                path.display()
            ))
            .help(
                "write it beside the old file, and leave the players' files alone while \
                     calibrating",
            ));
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
        let mut new = ArrayOfTables::new();
        for (rung, &setting) in draft.rungs.iter().enumerate() {
            let setting = &self.settings[setting];
            let heir = heir(rung, draft.rungs.len(), old.len());
            let mut table = heir.map_or_else(|| blank(strongest), |at| old[at].clone());
            let was = heir.map(|at| &self.contest.plan.declaration.players[self.rungs[at]]);
            let has_moved = was.is_none_or(|was| {
                self.dial.get(was).as_ref() != Some(&setting.value)
                    || was.strength.random_moves != setting.random_moves
            });
            if has_moved {
                self.turn(&mut table, setting, usual_share);
                if heir.zip(was).is_some_and(|(at, was)| states_value(was, at, &self.dial)) {
                    remove(&mut table, "name");
                }
            }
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

/// Which of the `old` rungs gives its name, weight and comments to one of the `new`. They keep
/// their order, and the ends stay the ends.
fn heir(rung: usize, new: usize, old: usize) -> Option<usize> {
    let scale =
        |at: usize, from: usize, to: usize| (2 * at * (to - 1) + from - 1) / (2 * (from - 1));
    if new <= old {
        Some(scale(rung, new, old))
    } else {
        (0..old).find(|&at| scale(at, old, new) == rung)
    }
}

/// Whether the name of the rung at `place` has the value of its dial in it, as "5k" or "depth 3"
/// has, and so would be false of any other. "Level 3" only counts, if that is its place.
fn states_value(rung: &PlayerSpec, place: usize, dial: &Dial) -> bool {
    let Some(value) = dial.get(rung).and_then(|value| value.as_f64()) else { return false };
    let name = rung.name.to_lowercase().replace([',', '_'], "");
    let is_value = |word: &str| {
        word.parse().ok().or(parse_count(word).map(|count| count as f64)) == Some(value)
    };
    let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    let only_counts = value == (place + 1) as f64 && !name.contains(&dial.key().to_lowercase());
    !only_counts && name.split([' ', '-', '=']).chain(numbers).any(is_value)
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
    if let Some(engine) = &mut player.engine {
        digests.extend(std::mem::take(&mut engine.program.digests).into_values());
        (engine.program.cmd, engine.program.dir) = Default::default();
        engine.manner.options.sort();
    }
    digests.sort();
    digests.dedup();
    (player, digests)
}

/// A number for TOML. A long whole one gets an underscore before each three digits.
fn readable(number: &Number) -> Value {
    let text = number
        .as_u64()
        .map_or_else(|| number.to_string(), |count| grouped(count).replace(',', "_"));
    text.parse().unwrap_or_else(|_| text.into())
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

/// How the user spelt `key`, if it is there.
fn spelling(table: &dyn TableLike, key: &str) -> Option<String> {
    let spellings = table.iter().map(|(own, _)| own).filter(|own| own.eq_ignore_ascii_case(key));
    spellings.min_by_key(|own| *own != key).map(String::from)
}

fn get<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a Item> {
    table.get(&spelling(table, key)?)
}

pub(super) fn get_mut<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut Item> {
    table.get_mut(&spelling(table, key)?)
}

fn remove(table: &mut Table, key: &str) {
    spelling(table, key).and_then(|key| table.remove(&key));
}

/// Sets a key, and keeps any comment beside it.
pub(super) fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match get_mut(table, key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
