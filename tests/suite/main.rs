//! Tests from outside the crate, through its public API and its command line. They are one program,
//! to be linked once.

// Some helpers serve only tests that need a Unix shell.
#![cfg_attr(windows, allow(dead_code, unused_imports))]

mod bad_input;
mod battleship;
mod calibrate;
mod chess;
mod cluster;
#[cfg(unix)]
mod driver;
#[cfg(unix)]
mod engines;
mod export;
#[cfg(unix)]
mod fastchess;
mod first_use;
mod folder;
mod game_checks;
mod gate;
mod go;
mod gomoku;
#[cfg(unix)]
mod history;
mod html;
mod interruption;
mod layers;
mod levels;
mod library;
mod manual;
mod oracle;
mod outside_game;
#[cfg(unix)]
mod play;
mod rate;
mod readers;
#[cfg(unix)]
mod referee;
mod references;
#[cfg(unix)]
mod repository;
mod review;
mod run;
#[cfg(unix)]
mod seats;
mod stats;
mod support;
mod temperature;
mod tournament;
mod tune;
#[cfg(unix)]
mod verdicts;
mod xiangqi;
