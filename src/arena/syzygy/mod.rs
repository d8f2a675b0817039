//! Looks positions of chess up in Syzygy tables.

// The probing crate builds only where C's `char` is signed and a pointer has 64 bits.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_vendor = "apple")))]
mod tables;
#[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_vendor = "apple"))))]
#[path = "unsupported.rs"]
mod tables;

use std::path::Path;
use std::sync::Arc;

use cozy_chess::{Board, Color};

use self::tables::Tables;
use crate::error::Result;
use crate::game_api::{GameState, Seat};
use crate::spec::Tablebases;

pub struct Syzygy {
    tables: Arc<Tables>,
    rule: Tablebases,
}

impl Syzygy {
    /// Opens the tables of `rule`, whose folders are relative to `folder`.
    pub fn open(rule: &Tablebases, folder: &Path) -> Result<Self> {
        rule.check(folder)?;
        let folders = Vec::from_iter(rule.folders.iter().map(|it| folder.join(it)));
        Ok(Self { tables: Tables::open(&folders)?, rule: rule.clone() })
    }

    /// The winner, or `Some(None)` for a draw, if the game is to be adjudicated.
    ///
    /// A table's result holds only when the count of the fifty-move rule is zero, and nobody may
    /// castle. A game enters the tables by a capture, so the first seldom delays a result.
    pub fn result(&self, state: &dyn GameState) -> Option<Option<Seat>> {
        let fen = (state.halfmove_clock() == Some(0)).then(|| state.write_position())?;
        let pieces = fen.split(' ').next()?.bytes().filter(u8::is_ascii_alphabetic).count();
        if pieces > self.rule.pieces as usize {
            return None;
        }
        let board: Board = fen.parse().ok()?;
        let mut rights = Color::ALL.into_iter().map(|side| board.castle_rights(side));
        if rights.any(|it| it.short.or(it.long).is_some()) {
            return None;
        }
        let margin = if self.rule.ignore50 { 1 } else { 2 };
        match self.tables.probe(&board)? {
            value if value.abs() < margin => self.rule.draws.then_some(None),
            1.. => self.rule.wins.then(|| Some(state.turn())),
            _ => self.rule.wins.then(|| Some(state.turn().other())),
        }
    }
}
