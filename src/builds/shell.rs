//! The user's build command: how a path goes into it, and how it is run.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Command;

/// What stands for the path of the product, in a build command and in a player's keys.
pub const OUT: &str = "{out}";

/// How much of the end of a build's output is shown.
const SHOWN_LINES: usize = 60;
const SHOWN_BYTES: u64 = 16 * 1024;

#[cfg(unix)]
pub fn command(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
pub fn command(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves all others.
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/D /S /C \"{line}\""));
    command
}

/// `line` with `path` in place of each `{out}`, quoted to suit any quotes that are open there.
pub fn with_out(line: &str, path: &str) -> String {
    let mut pieces = line.split(OUT);
    let mut typed = pieces.next().unwrap_or_default().to_owned();
    let mut filled = typed.clone();
    for piece in pieces {
        filled += &quoted(path, open_quote(&typed));
        filled += piece;
        typed += piece;
    }
    filled
}

/// The quote that is open at the end of `text`.
fn open_quote(text: &str) -> Option<char> {
    let mut open = None;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (c, open) {
            ('\\', None | Some('"')) if cfg!(unix) => {
                chars.next();
            }
            ('\'', None) if cfg!(unix) => open = Some(c),
            ('"', None) => open = Some(c),
            _ if Some(c) == open => open = None,
            _ => {}
        }
    }
    open
}

fn quoted(path: &str, open_quote: Option<char>) -> String {
    let word = crate::text::words::quote(path);
    match open_quote {
        Some(quote) if word != path => format!("{quote}{word}{quote}"),
        _ => word,
    }
}

/// The last lines of the file `log`, with no control characters but tabs.
pub fn last_lines(log: &Path) -> Vec<String> {
    let mut bytes = Vec::new();
    let _ = File::open(log).and_then(|mut file| {
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(SHOWN_BYTES)))?;
        file.take(SHOWN_BYTES).read_to_end(&mut bytes)
    });
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let shown = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
    shown.iter().map(|line| line.replace(|c: char| c.is_control() && c != '\t', " ")).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    #[test]
    fn the_shell_reads_a_path_as_one_word_inside_any_quotes() {
        let path = "/a b/it's \"$HOME\" `x` \\;&";
        for word in ["{out}", "'{out}'", "\"{out}\"", "\"\\\"\"''{out}", "'\\'\"'{out}\""] {
            let line = with_out(&format!("printf '%s|' {word} {word}"), path);
            let printed = String::from_utf8(command(&line).output().unwrap().stdout).unwrap();
            let words: Vec<&str> = printed.split_terminator('|').collect();
            assert!(words.len() == 2 && words.iter().all(|word| word.ends_with(path)), "{line}");
        }
    }

    #[test]
    fn a_plain_path_goes_in_as_it_is() {
        for line in mutants(&[r#"make "EXE={out}" && cp 'a\' \"{out}"#], 2000) {
            assert_eq!(with_out(&line, "/a/b-1"), line.replace(OUT, "/a/b-1"));
        }
    }
}
