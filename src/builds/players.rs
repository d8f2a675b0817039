//! Turns the players that the user describes into players of a build.
//!
//! A path into the user's working tree becomes the same path into the build's checkout, and an engine
//! works in that checkout. So each side has its own scripts, networks and books.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};

use serde_json::{Value, json};

use super::builder::Build;
use super::product::{OUT, with_exe_suffix};
use super::recipe::normalized;
use crate::catalog::DRIVER;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::option::{BUILD, BUILD_INPUT, EACH, ENGINE, PRODUCT};
use crate::spec::{Section, real_path};
use crate::text::number::counted;

/// `top`, whose paths start at `folder`, with one `[[engine]]` for each of the named `builds`. If it
/// has such tables already, they go with the builds in order.
pub fn with_players(top: &Section, folder: &Path, builds: &[(&str, &Build)]) -> Result<Section> {
    let given = top.tables("engine")?;
    if !given.is_empty() && given.len() != builds.len() {
        let message = format!(
            "there are {} builds, and {}",
            builds.len(),
            counted(given.len() as u64, "engine")
        );
        let help = format!(
            "give the keys that they share with {EACH} or under [player], or one {ENGINE} for each"
        );
        return Err(Error::input(message).help(help).at(given[0].span.clone()));
    }

    let defaults = top.table("player")?;
    let mut placed = without_shared_inputs(top);
    placed.remove("engine");
    for (index, (name, build)) in builds.iter().enumerate() {
        let own = given.get(index).cloned().unwrap_or_else(|| Section::at(defaults.span.clone()));
        let keys = all_keys(top, &own)?;
        let mut placer = Placer::new(build, top, folder, std::slice::from_ref(&keys))?;
        let mut player = placer.place(&keys)?;
        placer.check_build_is_used()?;
        if !own.has("name") {
            player.insert(&["name"], json!(name));
        }
        placed.push_table("engine", player);
    }
    Ok(placed)
}

/// The ladder `top`, whose paths start at `folder`, with its rungs played by `build`.
pub fn with_rungs(top: &Section, folder: &Path, build: &Build) -> Result<Section> {
    let rungs = top.tables("rung")?;
    let keys: Vec<Section> = rungs.iter().map(|own| all_keys(top, own)).collect::<Result<_>>()?;
    let mut placer = Placer::new(build, top, folder, &keys)?;
    let players: Vec<Section> =
        keys.iter().map(|keys| placer.place(keys)).collect::<Result<_>>()?;
    // Without a build, two commits may still differ in the ladder file itself.
    if build.has_command || build.product.is_some() {
        placer.check_build_is_used()?;
    }

    // A rung is named after the keys of its own table, so the defaults must stay defaults.
    let defaults = placer.place(&all_keys(top, &Section::default())?)?;
    let mut placed = without_shared_inputs(top);
    placed.remove("rung");
    placed.set_table(&["player"], defaults.clone());
    for (own, player) in rungs.iter().zip(players) {
        let inherited = own.over(&defaults).to_json();
        let mut changed = player.clone();
        for (key, value) in player.to_json().as_object().into_iter().flatten() {
            if inherited[key] == *value {
                changed.remove(key);
            }
        }
        placed.push_table("rung", changed.over(own));
    }
    Ok(placed)
}

/// Whether the top-level `inputs` are read by the players alone, and so belong to each build.
fn has_players_inputs(top: &Section) -> bool {
    top.has("inputs") && !top.has("driver") && !top.has("referee")
}

fn without_shared_inputs(top: &Section) -> Section {
    let mut top = top.clone();
    if has_players_inputs(&top) {
        top.remove("inputs");
    }
    top
}

/// The keys of the player whose `own` table is in `top`, with all that it inherits.
fn all_keys(top: &Section, own: &Section) -> Result<Section> {
    let mut keys = own.over(&top.table("player")?);
    if own.has("bot") != own.has("cmd") {
        keys.remove(if own.has("bot") { "cmd" } else { "bot" });
    }
    if has_players_inputs(top) && !keys.has("bot") {
        keys.insert(&["inputs"], json!([top.texts("inputs")?, keys.texts("inputs")?].concat()));
    }
    Ok(keys)
}

impl Build {
    /// The build's copy of the user's file or folder at `path`, if it has one.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let path = normalized(&path::absolute(path).ok()?);
        // The way to the working tree may lead through a link, as `$PWD` may.
        let is_top = |folder: &&Path| dunce::simplified(&real_path(folder)) == self.original;
        let top = path.ancestors().find(is_top)?;
        let own = normalized(&self.checkout.join(path.strip_prefix(top).ok()?));
        if own.exists() { Some(own) } else { with_exe_suffix(&own) }
    }
}

/// Places the players of one file in one build.
struct Placer<'a> {
    build: &'a Build,
    /// The absolute folder at which the file's paths start.
    folder: PathBuf,
    /// The working folder of the driver, if one plays the games.
    driver_dir: Option<PathBuf>,
    /// Whether the product takes the place of each engine's `cmd`, since no key says where it goes.
    replaces_cmd: bool,
    /// Whether any player names a program. Those that name none are then built-in bots.
    has_engines: bool,
    /// The paths in the build that the players have been given.
    used: BTreeSet<PathBuf>,
}

impl<'a> Placer<'a> {
    fn new(build: &'a Build, top: &Section, folder: &Path, players: &[Section]) -> Result<Self> {
        let folder = Path::new(".").join(folder);
        let folder = path::absolute(&folder).map_err(|cause| Error::unreadable(&folder, &cause))?;
        let folder = dunce::simplified(&real_path(&folder)).to_owned();
        let is_driven = top.text("game")?.is_some_and(|game| game.eq_ignore_ascii_case(DRIVER));
        let driver_dir = top.table("driver")?.text("dir")?.unwrap_or_default();
        let driver_dir = is_driven.then(|| folder.join(driver_dir));
        let has_engines = players.iter().any(|keys| keys.has("cmd"));
        let used = BTreeSet::new();
        let mut placer = Self { build, folder, driver_dir, replaces_cmd: false, has_engines, used };

        // A trial shows whether any key names the product. Its errors come again, if they matter.
        let mut commands = BTreeSet::new();
        for keys in players {
            commands.extend(keys.text("cmd")?);
            let _ = placer.place(keys);
        }
        placer.replaces_cmd =
            build.product.is_some() && !placer.uses_build() && commands.len() <= 1 && !is_driven;
        placer.used.clear();
        Ok(placer)
    }

    /// Whether a player has been given the product or, if there is none, any file of the build.
    fn uses_build(&self) -> bool {
        match &self.build.product {
            Some(product) => self.used.iter().any(|path| path.starts_with(product)),
            None => !self.used.is_empty(),
        }
    }

    /// Refuses players that would be the same in every build. They would always pass.
    fn check_build_is_used(&self) -> Result<()> {
        if self.uses_build() {
            return Ok(());
        }
        let help = if self.driver_dir.is_some() {
            format!("one driver plays both sides, so hand it each build, as in option.build={OUT}")
        } else if self.build.product.is_some() {
            format!("write {OUT} where the product belongs, as in cmd={OUT}")
        } else {
            format!(
                "have {BUILD} write the engine to {OUT}, as in {BUILD} 'make EXE={OUT}', or name it \
                 with {PRODUCT}"
            )
        };
        Err(Error::input("no player runs what is built").help(help))
    }

    /// The `keys` of a player, with its paths in the build.
    fn place(&mut self, keys: &Section) -> Result<Section> {
        let mut player = keys.clone();
        let is_bot = keys.has("bot") || (self.has_engines && !keys.has("cmd"));
        if self.replaces_cmd && !is_bot {
            player.insert(&["cmd"], json!(OUT));
        }

        let own_dir = keys.text("dir")?.unwrap_or_default();
        let typed_dir = self.driver_dir.clone().unwrap_or(normalized(&self.folder.join(&own_dir)));
        let mut dir = typed_dir.clone();
        let is_engine = player.has("cmd");
        if is_engine {
            dir = if own_dir.contains(OUT) {
                self.with_product(&own_dir).into()
            } else {
                self.build.copy_of(&typed_dir).unwrap_or(dir)
            };
        }

        let folders = Folders { typed: &typed_dir, actual: &dir };
        player.update_values(&mut |key, value| {
            if let Value::String(text) = value {
                *text = self.place_value(key, text, &folders)?;
            }
            Ok(())
        })?;
        if is_engine {
            // An interpreter may find the code in its working folder, as `python3 -m bot` does.
            if self.build.product.is_none() && player.has("args") && dir != typed_dir {
                self.used.insert(dir.clone());
            }
            player.insert(&["dir"], json!(dir.to_string_lossy()));
        }
        Ok(player)
    }

    fn place_value(&mut self, key: &str, text: &str, working: &Folders) -> Result<String> {
        let folder = self.folder.clone();
        // No path that starts at the file's folder may stay relative, since that may be another's.
        let of_file = Folders { typed: &folder, actual: Path::new("") };
        match key {
            "name" | "bot" | "protocol" | "dir" => Ok(text.to_owned()),
            _ if text.contains(OUT) => Ok(self.with_product(text)),
            "initstr" | "outputs" => Ok(text.to_owned()),
            "stderr" => Ok(folder.join(text).to_string_lossy().into_owned()),
            "cmd" if !text.contains(path::is_separator) => Ok(text.to_owned()),
            "cmd" => {
                let in_dir = Folders { typed: working.typed, ..of_file };
                let is_in_dir = self.build.copy_of(&working.typed.join(text)).is_some();
                let start =
                    if is_in_dir || working.typed.join(text).is_file() { in_dir } else { of_file };
                self.place_path(text, &start, Missing::IsError)
            }
            "args" => match text.split_once('=') {
                Some((flag, path)) => {
                    Ok(format!("{flag}={}", self.place_word(path, working, Missing::IsError)?))
                }
                None => self.place_word(text, working, Missing::IsError),
            },
            OPTIONS => self.place_word(text, working, Missing::IsShared),
            "inputs" | "book" => self.place_path(text, &of_file, Missing::IsShared),
            _ => self.place_word(text, &of_file, Missing::IsShared),
        }
    }

    /// As [`Self::place_path`], for a word that may well be no path, such as `uci` or `16`.
    fn place_word(&mut self, word: &str, start: &Folders, missing: Missing) -> Result<String> {
        if word.contains(|c| c == '.' || path::is_separator(c)) {
            return self.place_path(word, start, missing);
        }
        // A bare name needs no change, but may be that of the product.
        let path = start.actual.join(word);
        if path.starts_with(&self.build.checkout) && path.is_file() {
            self.used.insert(path);
        }
        Ok(word.to_owned())
    }

    /// The build's own copy of the file that `text` names. Without one, it is the user's file.
    fn place_path(&mut self, text: &str, start: &Folders, missing: Missing) -> Result<String> {
        let typed = normalized(&start.typed.join(text));
        let path = if let Some(own) = self.build.copy_of(&typed) {
            self.used.insert(own.clone());
            own
        } else if !typed.exists() || Path::new(text).is_absolute() {
            return Ok(text.to_owned());
        } else if missing == Missing::IsError && typed.starts_with(&self.build.original) {
            let message = format!("the build of {} has no `{text}`", self.build.label);
            return Err(Error::input(message).help(format!(
                "make it with {BUILD}. If every commit is to use your own copy, give its full path or \
                 name it with {BUILD_INPUT}"
            )));
        } else {
            typed
        };
        let is_right_as_typed = normalized(&start.actual.join(text)) == path;
        Ok(if is_right_as_typed { text.to_owned() } else { path.to_string_lossy().into_owned() })
    }

    /// `text` with the product in place of `{out}`, or the whole checkout if there is no product.
    fn with_product(&mut self, text: &str) -> String {
        let product = self.build.product.as_ref().unwrap_or(&self.build.checkout);
        self.used.insert(product.clone());
        text.replace(OUT, &product.to_string_lossy())
    }
}

/// Where a relative path starts as the user means it, and where it starts for the build's player.
#[derive(Clone, Copy)]
struct Folders<'a> {
    typed: &'a Path,
    actual: &'a Path,
}

/// What follows if the working tree has a file that a build lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Missing {
    /// It may be the program, which every commit would then share.
    IsError,
    /// It is data, such as a network that git ignores.
    IsShared,
}
