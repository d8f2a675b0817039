//! Tests of `report.html`, and helpers that read the page.

#[cfg(unix)]
mod boards;
#[cfg(unix)]
mod browser;
#[cfg(unix)]
pub mod chromium;
mod figures;
#[cfg(unix)]
mod findings;
mod pages;
#[cfg(unix)]
mod reading;
mod samples;
#[cfg(unix)]
mod viewer;

use serde_json::Value;

use crate::support::{Sandbox, source};

/// Battleship on a board so small that a game costs next to nothing.
const TINY: &str = "--game battleship --rules width=4 height=4 fleet=2";

/// A name that, if not escaped, would be read as markup, the end of a script and a template tag.
const AWKWARD: &str = "</script><img src=x>\"&{{象}}<!--";

/// The page of a committed reference run, rebuilt in the folder `name`.
fn reference(sandbox: &Sandbox, name: &str) -> String {
    sandbox.copy(&source(&format!("results/reference/{name}")), name);
    sandbox.rungs(&format!("report {name}"));
    page(sandbox, name)
}

fn page(sandbox: &Sandbox, folder: &str) -> String {
    sandbox.read(&format!("{folder}/report.html"))
}

/// Each text that stands between an `open` and the next `close`.
fn all_between<'a>(html: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    html.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

#[track_caller]
fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let found = all_between(page, &format!("<section id=\"{id}\""), "</section>");
    found.first().unwrap_or_else(|| panic!("the page has no section `{id}`"))
}

fn section_ids(page: &str) -> Vec<&str> {
    all_between(page, "<section id=\"", "\"")
}

/// The words of a section, with a space in place of each tag.
#[track_caller]
fn text(page: &str, id: &str) -> String {
    let runs = section(page, id).split('<').filter_map(|part| Some(part.split_once('>')?.1));
    runs.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(page: &str, id: &str, phrase: &str) {
    let text = text(page, id);
    assert!(text.contains(phrase), "no `{phrase}` in\n{text}");
}

/// The games of the viewer.
fn games(page: &str) -> Vec<Value> {
    let texts = all_between(page, "class=\"game\">", "</script>");
    texts.into_iter().map(|json| serde_json::from_str(json).unwrap()).collect()
}

/// Plays the ladder of the game in `examples/`, which has only a diagram, into the folder `out`.
fn play_outside_game(sandbox: &Sandbox) {
    let text = "game = 'breakthrough'\nrung = [{ bot = 'random' }, { nodes = 50 }]\n\
                bar = { score = 0.6, rule = 'observed', games = 2 }";
    let catalog = rungs::Catalog::default().with_game::<crate::outside_game::game::Breakthrough>();
    let mut options = rungs::RunOptions::default();
    options.out = Some(sandbox.path("out"));
    rungs::Ladder::parse(text, "outside.toml", &catalog).unwrap().run(&options).unwrap();
}
