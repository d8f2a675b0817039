//! The words after `--engine` that fastchess and cutechess have and ladder files do not. They are
//! rewritten as our own.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::text::{file, unknown};

/// Where cutechess keeps the engines that `conf=` names.
const CONF_FILE: &str = "engines.json";

/// The words that mean true when they stand alone.
const SWITCHES: [&str; 4] = ["whitepov", "trust", "ponder", "debug"];

/// Whether any of the words names an engine's program.
pub fn names_engine(words: &[String]) -> bool {
    words.iter().any(|word| word.starts_with("cmd=") || word.starts_with("conf="))
}

/// Our `KEY=VALUE` words for one `word` of an engine, which `next` follows.
pub fn translate(word: &str, next: Option<&str>) -> Result<Vec<String>> {
    // In `option.Skill Level=3`, the quotes are missing. Our own keys are in lower case.
    let is_whole = !next.is_some_and(|next| next.starts_with(|c: char| c.is_ascii_uppercase()));
    Ok(vec![match word.split_once('=') {
        None if SWITCHES.contains(&word) => format!("{word}=true"),
        None if word.starts_with("option.") && is_whole => format!("{word}="),
        Some(("plies", depth)) => format!("depth={depth}"),
        Some(("conf", name)) => return configured(name),
        _ => word.to_owned(),
    }])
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
    #[serde(default)]
    value: Value,
    #[serde(default)]
    default: Value,
}

/// The words of the engine called `name` in the current folder's `engines.json`.
fn configured(name: &str) -> Result<Vec<String>> {
    let text = file::read(Path::new(CONF_FILE), file::SETTINGS_MIB)?;
    let all: Vec<Configuration> = serde_json::from_str(&text).map_err(|cause| {
        Error::input(format!("{CONF_FILE}: {cause}"))
            .help("it must be a JSON list of engines, as cutechess writes it")
    })?;
    let Some(engine) = all.iter().find(|engine| engine.name == name) else {
        let names = Vec::from_iter(all.iter().map(|engine| &engine.name));
        return Err(unknown(&format!("engine of {CONF_FILE}"), name, &names));
    };
    Ok(engine.words())
}

impl Configuration {
    fn words(&self) -> Vec<String> {
        // The command may have arguments, or be a path with spaces.
        let is_file = Path::new(&self.working_directory).join(&self.command).is_file();
        let command = shlex::split(&self.command).filter(|_| !is_file && cfg!(unix));
        let command = command.unwrap_or_else(|| vec![self.command.clone()]);
        let texts = [
            ("name", &self.name),
            ("dir", &self.working_directory),
            ("stderr", &self.stderr_file),
            ("proto", &self.protocol),
            ("restart", &self.restart),
        ];
        let texts = (texts.into_iter().filter(|(_, text)| !text.is_empty()))
            .chain(["cmd"].into_iter().chain(std::iter::repeat("arg")).zip(&command))
            .chain(self.init_strings.iter().map(|line| ("initstr", line)));
        let mut words = Vec::from_iter(texts.map(|(key, text)| format!("{key}={text}")));
        words.extend(self.timeout_scale_factor.map(|scale| format!("tscale={scale}")));
        let switches =
            [self.whitepov, self.validate_claims == Some(false), self.ponder, self.debug];
        let switches = SWITCHES.into_iter().zip(switches).filter(|&(_, is_on)| is_on);
        words.extend(switches.map(|(key, _)| format!("{key}=true")));
        // The file lists every option that the engine has. Only the changed ones are set.
        let changed =
            self.options.iter().filter(|it| !it.value.is_null() && it.value != it.default);
        words.extend(changed.map(|ConfiguredOption { name, value, .. }| match value {
            Value::String(text) => format!("option.{name}={text}"),
            value => format!("option.{name}={value}"),
        }));
        words
    }
}
