//! Gives each player a unique name.

use std::ffi::OsStr;
use std::path::Path;

use super::PlayerSpec;
use super::reader::{Role, SpecReader};
use super::section::Section;
use crate::clock::Timing;
use crate::error::{Error, Result};
use crate::game_api::{Limits, OPTIONS, Strength};
use crate::text::composed;
use crate::text::number::{chosen_percent, counted};

impl SpecReader<'_> {
    /// The name of a `player` that is about to be added. `own` is its table without the defaults.
    pub(super) fn name(&self, player: &PlayerSpec, own: &Section, role: Role) -> Result<String> {
        let given = own.name("name")?;
        let may_number = given.is_none() && role != Role::Rung;
        let name = given.unwrap_or_else(|| self.default_name(player, own, role));
        // Seeds derive from names, and must not depend on how an editor stores an accent.
        let name = composed(&name).into_owned();

        let is_taken = |name: &str| self.spec.players.iter().any(|other| other.name == name);
        if is_taken(&name) && !may_number {
            let who = if role == Role::Rung { "rungs" } else { "players" };
            let error = Error::input(format!("two {who} are named `{name}`"));
            return Err(own.error_at("name", error.help("give each a `name` of its own")));
        }
        let mut unique = name.clone();
        let mut number = 1;
        while is_taken(&unique) {
            number += 1;
            unique = format!("{name} ({number})");
        }
        Ok(unique)
    }

    /// The name of a player that was given none, such as `stockfish 1000 nodes`. Seeds derive from
    /// names, so this wording is fixed.
    fn default_name(&self, player: &PlayerSpec, own: &Section, role: Role) -> String {
        let is_default_player = match player.engine() {
            Some(_) => !own.has("cmd"),
            None => player.bot() == self.default_bot(),
        };
        // The rungs of one bot or engine, and the players of a driver, go by their settings alone.
        let is_label_implied =
            is_default_player && (role == Role::Rung || self.spec.driver().is_some());

        let mut parts = describe_settings(player, own);
        if !is_label_implied || parts.is_empty() {
            parts.insert(0, label(player));
        }
        parts.join(" ").replace(char::is_control, " ")
    }
}

/// The name of the player's program, without its folder and extension, or else of its bot.
fn label(player: &PlayerSpec) -> String {
    let name = player.engine().and_then(|engine| program_name(Path::new(&engine.program.cmd)));
    name.map_or_else(|| player.bot().to_owned(), |name| name.to_string_lossy().into_owned())
}

/// The name of the file `cmd`, without its extension. What follows the last dot is no extension if it
/// starts with a digit, as in `v1.2` or `sf-16.1-avx2`.
fn program_name(cmd: &Path) -> Option<&OsStr> {
    let first_byte = cmd.extension().and_then(|extension| extension.as_encoded_bytes().first());
    if first_byte.is_some_and(u8::is_ascii_digit) { cmd.file_name() } else { cmd.file_stem() }
}

/// A few words for each setting that may tell the player from another.
fn describe_settings(player: &PlayerSpec, own: &Section) -> Vec<String> {
    let Strength { limits, random_moves, temperature, max_loss, prior_weight, .. } =
        player.strength;
    let finish = player.strength.finish.filter(|_| own.has("finish"));
    let engine = player.engine();
    let strength = [
        limits.nodes.map(|nodes| counted(nodes, "node").replace(',', "")),
        limits.depth.map(|depth| format!("depth {depth}")),
        engine.and_then(|engine| engine.timing).map(|timing| match timing {
            Timing::Movetime { time, .. } => format!("{time} ms"),
            Timing::Clock { control, .. } => format!("tc {control}"),
        }),
        temperature.map(|temperature| format!("temperature {temperature}")),
        max_loss.map(|max_loss| format!("max loss {max_loss}")),
        prior_weight.map(|weight| format!("prior weight {weight}")),
        finish.map(|finish| format!("finish {}", finish.nodes)),
        (random_moves > 0.0).then(|| format!("{} random", chosen_percent(random_moves))),
    ];
    let mut parts: Vec<String> = strength.into_iter().flatten().collect();

    let options = own.table(OPTIONS).and_then(|options| options.as_words()).unwrap_or_default();
    for (name, value) in options {
        parts.push(format!("{name}={value}"));
    }

    // Where a protocol has no limits, rungs may differ in nothing but their arguments.
    let is_unlimited =
        engine.is_some_and(|engine| !engine.needs_limit() && engine.timing.is_none());
    if is_unlimited && limits == Limits::default() {
        parts.extend(own.texts("args").unwrap_or_default());
    }
    parts
}
