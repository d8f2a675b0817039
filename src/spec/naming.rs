//! Gives each player a unique name.

use std::path::Path;

use super::PlayerSpec;
use super::reader::{Role, SpecReader};
use super::section::Section;
use crate::clock::Timing;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::game_api::Strength;
use crate::text::composed;
use crate::text::number::{chosen_percent, counted};

impl SpecReader<'_> {
    /// The name of a `player` that is about to be added. `own` is its table without the defaults.
    pub(super) fn name(&self, player: &PlayerSpec, own: &Section, role: Role) -> Result<String> {
        let is_free = |name: &String| self.spec.players.iter().all(|player| player.name != *name);
        let given = own.name("name")?;
        let may_number = given.is_none() && role != Role::Rung;
        let is_default = match player.engine() {
            Some(_) => !own.has("cmd"),
            None => player.bot() == self.default_bot(),
        };
        let labelled = !is_default || (role != Role::Rung && self.spec.driver.is_none());
        let name = given.unwrap_or_else(|| describe(player, own, labelled));
        // Seeds derive from names, and must not depend on how an editor stores an accent.
        let name = composed(&name).into_owned();
        let numbered = (2..).map(|number| format!("{name} ({number})")).take_while(|_| may_number);
        [name.clone()].into_iter().chain(numbered).find(is_free).ok_or_else(|| {
            let who = if role == Role::Rung { "rungs" } else { "players" };
            let error = Error::input(format!("two {who} are named `{name}`"));
            own.error_at("name", error.help("give each a `name` of its own"))
        })
    }
}

/// The name of a player that was given none. Seeds derive from names, so this wording is fixed.
fn describe(player: &PlayerSpec, own: &Section, labelled: bool) -> String {
    let Strength { limits, random_moves, temperature, max_loss } = player.strength;
    let engine = player.engine();
    let program = engine.and_then(|engine| Path::new(&engine.program.cmd).file_stem());
    let label = program.map_or(player.bot().to_owned(), |stem| stem.to_string_lossy().into_owned());
    let parts = [
        labelled.then(|| label.clone()),
        limits.nodes.map(|nodes| counted(nodes, "node").replace(',', "")),
        limits.depth.map(|depth| format!("depth {depth}")),
        engine.and_then(|engine| engine.timing).map(|timing| match timing {
            Timing::Movetime { time, .. } => format!("{time} ms"),
            Timing::Clock { control, .. } => format!("tc {control}"),
        }),
        temperature.map(|temperature| format!("temperature {temperature}")),
        max_loss.map(|max_loss| format!("max loss {max_loss}")),
        (random_moves > 0.0).then(|| format!("{} random", chosen_percent(random_moves))),
    ];
    let options = own.table(OPTIONS).and_then(|options| options.as_words()).unwrap_or_default();
    let options = options.into_iter().map(|(name, value)| format!("{name}={value}"));
    // Where a protocol has no limits, rungs may differ in nothing but their arguments.
    let is_unlimited = engine.is_some_and(|it| !it.needs_limit() && it.timing.is_none());
    let args = own.texts("args").ok().filter(|_| is_unlimited && limits == Default::default());
    let parts: Vec<String> =
        parts.into_iter().flatten().chain(options).chain(args.unwrap_or_default()).collect();
    let name = if parts.is_empty() { label } else { parts.join(" ") };
    name.replace(char::is_control, " ")
}
