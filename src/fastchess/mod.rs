//! `rungs fastchess` and `rungs cutechess-cli`, which take those tools' command lines.
