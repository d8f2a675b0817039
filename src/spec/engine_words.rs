//! Rewrites as our own the words for an engine that fastchess and cutechess have and ladder files do
//! not, such as `plies=` and `conf=`.

use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::engine::option_set_by;
use crate::error::{Error, Result};
use crate::text::{file, unknown};

/// The file in which cutechess keeps the engines that `conf=` names.
const CONF_FILE: &str = "engines.json";

/// The words that mean true when they stand alone.
const SWITCHES: [&str; 4] = ["whitepov", "trust", "ponder", "debug"];

/// Whether any of the words names an engine's program.
pub fn names_engine(words: &[String]) -> bool {
    words.iter().any(|word| word.starts_with("cmd=") || word.starts_with("conf="))
}

/// Our `KEY=VALUE` words for one `word` of an engine. `next` is the word after it on the command line.
pub fn translate(word: &str, next: Option<&str>) -> Result<Vec<String>> {
    // A bare `option.NAME` presses a button. But our keys are in lower case, so a capital next, as in
    // `option.Skill Level=3`, means that quotes are missing. That is left to fail as a bare word.
    let lacks_quotes = next.is_some_and(|next| next.starts_with(|c: char| c.is_ascii_uppercase()));
    let translated = match word.split_once('=') {
        None if SWITCHES.contains(&word) => format!("{word}=true"),
        None if word.starts_with("option.") && !lacks_quotes => format!("{word}="),
        Some(("plies", depth)) => format!("depth={depth}"),
        Some(("conf", name)) => return configured(name, ConfiguredOptions::Changed),
        _ => word.to_owned(),
    };
    Ok(vec![translated])
}

/// An entry of `engines.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configuration {
    name: String,
    command: String,
    working_directory: String,
    stderr_file: String,
    protocol: String,
    restart: String,
    init_strings: Vec<String>,
    timeout_scale_factor: Option<f64>,
    validate_claims: Option<bool>,
    whitepov: bool,
    ponder: bool,
    debug: bool,
    options: Vec<ConfiguredOption>,
}

#[derive(Deserialize)]
struct ConfiguredOption {
    name: String,
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    default: Value,
}

/// Which options of an entry are set. The file lists every option that the engine has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConfiguredOptions {
    /// Those whose value is not the default that the file gives.
    Changed,
    /// The others too, as in cutechess, unless the entry's `initStrings` set them. A new build of the
    /// engine may have other defaults than the file.
    All,
}

/// The words of the engine called `name` in `engines.json`.
pub fn configured(name: &str, options: ConfiguredOptions) -> Result<Vec<String>> {
    let path = conf_path();
    let all = read_configurations(&path)?;
    let Some(engine) = all.iter().find(|engine| engine.name == name) else {
        let names: Vec<&String> = all.iter().map(|engine| &engine.name).collect();
        return Err(unknown(&format!("engine of {}", path.display()), name, &names));
    };
    Ok(engine.words(options))
}

/// The names of the engines in `engines.json`. There are none without that file.
pub fn configured_names() -> Result<Vec<String>> {
    let path = conf_path();
    let all = if path.exists() { read_configurations(&path)? } else { Vec::new() };
    Ok(all.into_iter().map(|engine| engine.name).collect())
}

/// The `engines.json` of the current folder, or else the one in cutechess's folder of settings.
fn conf_path() -> PathBuf {
    let here = PathBuf::from(CONF_FILE);
    match settings_folder().map(|folder| folder.join("cutechess").join(CONF_FILE)) {
        Some(in_settings) if !here.exists() && in_settings.exists() => in_settings,
        _ => here,
    }
}

/// The folder under which Qt's programs keep their settings.
fn settings_folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" };
    match env::var_os(variable) {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(Path::new(&env::var_os("HOME")?).join(".config")),
    }
}

fn read_configurations(path: &Path) -> Result<Vec<Configuration>> {
    let text = file::read(path, file::SETTINGS_MIB)?;
    serde_json::from_str(&text).map_err(|cause| {
        Error::input(format!("{}: {cause}", path.display()))
            .help("it must be a JSON list of engines, as cutechess writes it")
    })
}

impl Configuration {
    /// The entry as `KEY=VALUE` words.
    fn words(&self, options: ConfiguredOptions) -> Vec<String> {
        let mut words = Vec::new();

        for (key, text) in [
            ("name", &self.name),
            ("dir", &self.working_directory),
            ("stderr", &self.stderr_file),
            ("proto", &self.protocol),
            ("restart", &self.restart),
        ] {
            if !text.is_empty() {
                words.push(format!("{key}={text}"));
            }
        }

        if let Some((program, arguments)) = self.split_command().split_first() {
            words.push(format!("cmd={program}"));
            for argument in arguments {
                words.push(format!("arg={argument}"));
            }
        }
        for line in &self.init_strings {
            words.push(format!("initstr={line}"));
        }
        if let Some(scale) = self.timeout_scale_factor {
            words.push(format!("tscale={scale}"));
        }

        for (key, is_on) in [
            ("whitepov", self.whitepov),
            ("trust", self.validate_claims == Some(false)),
            ("ponder", self.ponder),
            ("debug", self.debug),
        ] {
            if is_on {
                words.push(format!("{key}=true"));
            }
        }

        for ConfiguredOption { name, kind, value, default } in &self.options {
            let sets_default =
                options == ConfiguredOptions::All && kind != "button" && !self.initializes(name);
            match value {
                Value::Null => {}
                _ if value == default && !sets_default => {}
                Value::String(text) => words.push(format!("option.{name}={text}")),
                _ => words.push(format!("option.{name}={value}")),
            }
        }
        words
    }

    /// Whether one of the `initStrings` sets this option.
    fn initializes(&self, option: &str) -> bool {
        let lines = self.init_strings.iter().flat_map(|text| text.lines());
        lines.filter_map(option_set_by).any(|(name, _)| name.eq_ignore_ascii_case(option))
    }

    /// The program and its arguments. `command` may have arguments, or be one path with spaces.
    fn split_command(&self) -> Vec<String> {
        let path = Path::new(&self.working_directory).join(&self.command);
        if !path.is_file()
            && !path.with_extension("exe").is_file()
            && let Some(words) = crate::text::words::split(&self.command)
        {
            return words;
        }
        vec![self.command.clone()]
    }
}
