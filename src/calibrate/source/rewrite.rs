//! Replaces the rungs of a ladder file, and keeps everything else as the user wrote it.

use std::mem;
use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, TomlError, Value};
use toml_parser::lexer::TokenKind;

use super::dial::{Dial, plainest};
use super::keys::{get, get_mut, put, readable, remove, spelling, table_mut};
use super::ladder::SourceLadder;
use super::names::{self, OldRung, SourceRung};
use super::old_levels::OldLevels;
use super::paths;
use super::setting::Setting;
use super::waypoints::{DESCRIPTIVE_KEYS, with_sorted_options};
use crate::calibrate::outcome::Proof;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::spec::{Ladder, PlayerSpec, RunSpec};

/// How the first line of a calibrated file begins. Calibrating again replaces that line.
const HEADING: &str = "# Written by `rungs calibrate`";

/// The seed of a ladder file that states none.
const DEFAULT_SEED: u64 = 1;

/// The weight of a rung that states none.
const DEFAULT_WEIGHT: u64 = 1;

/// The comment beside a rating that lies beyond all anchors.
const EXTRAPOLATED: &str = "# extrapolated";

/// The rungs and the heading of the new ladder file.
pub struct NewLadder<'a> {
    /// Settings, weakest first.
    pub rungs: &'a [usize],
    pub anchors: &'a [NewAnchor],
    /// The rungs' names, in place of those that they would inherit.
    pub names: Option<&'a [String]>,
    /// The text that follows `HEADING` on the first line.
    pub remark: &'a str,
    /// Limits to declare in place of the old bar's.
    pub proof: Option<Proof>,
}

/// The rating to state for one of the new rungs.
#[derive(Clone, Copy)]
pub struct NewAnchor {
    /// The rung's index in the new ladder.
    pub rung: usize,
    pub elo: f64,
    /// Half of the rating's 95% interval, or 0 if the rating is exact.
    pub error: f64,
    pub is_extrapolated: bool,
}

/// The text of a new ladder file, with another `remark` on its first line.
pub fn with_remark(text: &str, remark: &str) -> String {
    let (_, body) = text.split_once('\n').unwrap_or_default();
    format!("{HEADING}: {remark}\n{body}")
}

impl SourceLadder {
    /// The text of the new ladder file, and the run that confirms it when it is at `path`.
    pub fn rewrite(&self, ladder: &NewLadder, path: &Path) -> Result<(String, RunSpec)> {
        let old: String =
            self.text.split_inclusive('\n').skip_while(|line| line.starts_with(HEADING)).collect();
        let mut file: DocumentMut = old.parse().map_err(|cause: TomlError| {
            let old_path = self.path.display();
            Error::input(format!("{old_path} cannot be rewritten: {}", cause.message()))
        })?;

        let top = file.as_table_mut();
        self.put_seed(top);
        self.put_bar(top, ladder.proof);
        self.replace_rungs(top, ladder);
        paths::rebase(top, &self.spec, path)?;

        let mut text = format!("{HEADING}: {}\n{file}", ladder.remark);
        let kept = comments(&text);
        let lost: Vec<&str> = comments(&old)
            .into_iter()
            .filter(|comment| !kept.contains(comment) && *comment != EXTRAPOLATED)
            .collect();
        if !lost.is_empty() {
            text += &format!("\n# The comments of rungs that are gone:\n{}\n", lost.join("\n"));
        }

        let spec = Ladder::parse(&text, path, &self.spec.sources.catalog)?.spec;
        // Parsing read the input files again, so check that they have not changed since the search.
        self.spec.sources.inputs.check()?;
        let written = spec.players.iter().map(PlayerIdentity::of);
        let measured = (ladder.rungs.iter().enumerate())
            .map(|(index, &setting)| PlayerIdentity::of(&self.new_rung(index, setting)));
        if !written.eq(measured) {
            let message =
                format!("{} would not have the players that were measured", path.display());
            let help = "write it in the same folder as the original ladder file";
            return Err(Error::input(message).help(help));
        }
        let confirmation = match &self.old_levels {
            Some(old) => old.lock(&text, path, &self.spec)?,
            None => spec,
        };
        Ok((text, confirmation))
    }

    fn put_seed(&self, top: &mut Table) {
        let seed = self.spec.seed;
        if seed == DEFAULT_SEED && get(top, "seed").is_none() {
            return;
        }
        // TOML's integers are signed, so a larger seed is written as text.
        let value = match i64::try_from(seed) {
            Ok(seed) => Value::from(seed),
            Err(_) => Value::from(seed.to_string()),
        };
        put(top, "seed", value);
    }

    fn put_bar(&self, top: &mut Table, proof: Option<Proof>) {
        let Some(bar) = table_mut(top, "bar") else { return };
        if let Some(share) = self.max_forfeits {
            put(bar, "max_forfeits", share.into());
        }
        if let Some(proof) = proof {
            put(bar, "score", proof.score.into());
            put(bar, "max_score", proof.max_score.into());
            put(bar, "max_games", readable(&proof.max_games.into()));
        }
    }

    fn replace_rungs(&self, top: &mut Table, ladder: &NewLadder) {
        let key = spelling(top, "rung").unwrap_or_default();
        let tables =
            top.remove(&key).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
        let place_in_file = tables.get(0).and_then(Table::position);
        let old: Vec<&Table> = self.rungs.iter().filter_map(|&rung| tables.get(rung)).collect();
        let Some(&strongest) = old.last() else { return };
        let defaults = get(top, "player").and_then(Item::as_table_like);
        let has_default_random_moves =
            defaults.is_some_and(|defaults| get(defaults, "random_moves").is_some());

        let has_default_weight = defaults.is_some_and(|defaults| get(defaults, "weight").is_some());

        let source_rungs = self.source_rungs(ladder.rungs);
        let names = match (&self.old_levels, ladder.names) {
            (Some(levels), _) => {
                levels.rungs().iter().map(|rung| Some(rung.name.clone())).collect()
            }
            (None, Some(names)) => names.iter().cloned().map(Some).collect(),
            (None, None) => names::choose(&self.old_rungs(&old), &source_rungs),
        };
        let mut new = ArrayOfTables::new();
        for (rung, name) in names.into_iter().enumerate() {
            let source_rung = source_rungs[rung];
            let mut table = match source_rung {
                Some(source_rung) => old[source_rung.index].clone(),
                None => template(strongest),
            };
            if source_rung.is_none_or(|source_rung| source_rung.has_moved) {
                self.put_setting(&mut table, ladder.rungs[rung], has_default_random_moves);
            }
            rename(&mut table, name);
            put_anchor(
                &mut table,
                ladder.anchors.iter().copied().find(|anchor| anchor.rung == rung),
            );
            if let Some(levels) = &self.old_levels {
                put_weight(&mut table, levels, rung, has_default_weight);
            }

            start_with_blank_line_or_comment(&mut table);
            clear_positions(&mut table);
            if rung == 0 {
                table.set_position(place_in_file);
            }
            new.push(table);
        }
        top.insert(&key, new.into());
    }

    /// For each of the new `rungs`, the old one that it inherits from, if any.
    fn source_rungs(&self, rungs: &[usize]) -> Vec<Option<SourceRung>> {
        let source_rung = |rung: usize| {
            let index = match self.old_levels {
                Some(_) => self.namesake(rung)?,
                None => names::source_index(rung, rungs.len(), self.rungs.len())?,
            };
            let old_setting = Setting::of(&self.spec.players[self.rungs[index]], &self.dials);
            let has_moved = old_setting.values != self.settings[rungs[rung]].values;
            Some(SourceRung { index, has_moved })
        };
        (0..rungs.len()).map(source_rung).collect()
    }

    /// What the naming of the new rungs needs to know of the old ones, which have these `tables`.
    fn old_rungs(&self, tables: &[&Table]) -> Vec<OldRung> {
        let mut old_rungs = Vec::new();
        for (index, &table) in tables.iter().enumerate() {
            let player = &self.spec.players[self.rungs[index]];
            let given_name = get(table, "name").is_some().then_some(player.name.as_str());
            old_rungs.push(OldRung::new(player, given_name, index, &self.dials));
        }
        old_rungs
    }

    /// Writes the dials of the setting with this `number` into a rung's table.
    fn put_setting(&self, rung: &mut Table, number: usize, has_default_random_moves: bool) {
        let setting = &self.settings[number];
        // A share of 0 is left out, unless it has to override one under `[player]`.
        let states_random_moves = setting.random_moves() > 0.0 || has_default_random_moves;
        for (dial, value) in &setting.values {
            match (dial, value) {
                (Dial::Argument(_), _) => {
                    if let Some(engine) = self.player(number).engine() {
                        put(rung, "args", engine.program.args.iter().collect());
                    }
                }
                (Dial::RandomMoves, _) if !states_random_moves => remove(rung, dial.key()),
                (_, None) => remove(rung, dial.key()),
                (Dial::Option(name), Some(value)) => put_option(rung, name, readable(value)),
                (_, Some(value)) => put(rung, dial.key(), readable(value)),
            }
        }
    }
}

fn put_option(rung: &mut Table, name: &str, value: Value) {
    let key = spelling(rung, OPTIONS).unwrap_or_else(|| OPTIONS.to_owned());
    let options = rung.entry(&key).or_insert(InlineTable::new().into());
    if let Some(options) = options.as_table_like_mut() {
        put(options, name, value);
    }
}

/// Gives a rung the weight of the old `level`. The default is left out, unless it has to override a
/// weight under `[player]`.
fn put_weight(rung: &mut Table, old: &OldLevels, level: usize, has_default_weight: bool) {
    let weight = old.file.ladder.weights[level];
    if weight != DEFAULT_WEIGHT || has_default_weight || get(rung, "weight").is_some() {
        put(rung, "weight", readable(&weight.into()));
    }
}

/// Gives a rung this `anchor` or none, in place of any that it has inherited.
fn put_anchor(rung: &mut Table, anchor: Option<NewAnchor>) {
    match anchor {
        Some(anchor) => put(rung, "anchor", readable(&plainest(anchor.elo))),
        None => remove(rung, "anchor"),
    }
    match anchor {
        Some(anchor) if anchor.error > 0.0 => {
            put(rung, "anchor_error", readable(&plainest(anchor.error)));
        }
        _ => remove(rung, "anchor_error"),
    }

    let Some(value) = get_mut(rung, "anchor").and_then(Item::as_value_mut) else { return };
    let comment = value.decor().suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default();
    if anchor.is_some_and(|anchor| anchor.is_extrapolated) {
        value.decor_mut().set_suffix(format!(" {EXTRAPOLATED}"));
    } else if comment.trim() == EXTRAPOLATED {
        value.decor_mut().set_suffix("");
    }
}

/// Gives a rung this `name` or none. A new name becomes the first key, where people put it.
fn rename(rung: &mut Table, name: Option<String>) {
    let Some(name) = name else {
        remove(rung, "name");
        return;
    };
    if get(rung, "name").and_then(Item::as_str) != Some(&name) {
        put(rung, "name", name.into());
        let comes_later = |key: &Key| !key.eq_ignore_ascii_case("name");
        rung.sort_values_by(|one, _, other, _| comes_later(one).cmp(&comes_later(other)));
    }
}

/// A copy of a rung's table without its name, weight, anchor and comments.
fn template(rung: &Table) -> Table {
    let mut table = rung.clone();
    for key in DESCRIPTIVE_KEYS {
        remove(&mut table, key);
    }
    table.decor_mut().clear();
    table.fmt();
    table
}

fn start_with_blank_line_or_comment(table: &mut Table) {
    let before = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
    if !before.contains('#') {
        table.decor_mut().set_prefix("\n");
    }
}

/// Clears the document positions of a table and its subtables, so that they are written together.
fn clear_positions(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        if let Some(subtable) = item.as_table_mut() {
            clear_positions(subtable);
        }
    }
}

/// The comments in a TOML `text`.
fn comments(text: &str) -> Vec<&str> {
    let tokens = toml_parser::Source::new(text).lex();
    tokens
        .filter(|token| token.kind() == TokenKind::Comment)
        .map(|token| &text[token.span().start()..token.span().end()])
        .collect()
}

/// A form of a player for comparison, which ignores its name and how its paths are spelt.
#[derive(PartialEq)]
struct PlayerIdentity {
    /// The player without its name, and without an engine's command, folder and digests.
    player: PlayerSpec,
    /// The digests of an engine's files, sorted, without the paths that they go by.
    digests: Vec<String>,
}

impl PlayerIdentity {
    fn of(player: &PlayerSpec) -> Self {
        let mut player = with_sorted_options(PlayerSpec { name: String::new(), ..player.clone() });
        let mut digests = Vec::new();
        if let Some(engine) = player.engine_mut() {
            digests.extend(mem::take(&mut engine.program.digests).into_values());
            engine.program.cmd = Default::default();
            engine.program.dir = Default::default();
        }
        digests.sort();
        digests.dedup();
        Self { player, digests }
    }
}
