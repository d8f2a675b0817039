//! Looks positions of chess up in Syzygy tables.

// The probing crate builds only where C's `char` is signed and a pointer has 64 bits.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_vendor = "apple")))]
mod tables;
#[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_vendor = "apple"))))]
#[path = "unsupported.rs"]
mod tables;
mod wdl;

use std::path::Path;
use std::sync::Arc;

use cozy_chess::{Board, Color};

use self::tables::Tables;
use self::wdl::Wdl;
use crate::error::Result;
use crate::game_api::{GameState, Seat};
use crate::spec::Tablebases;

/// The result that the tables give a game.
pub enum TableResult {
    Win(Seat),
    Draw,
}

/// Open tables, with the user's rule for adjudicating by them.
pub struct Syzygy {
    tables: Arc<Tables>,
    rule: Tablebases,
}

impl Syzygy {
    /// Opens the tables of `rule`, whose folders are relative to `folder`.
    pub fn open(rule: &Tablebases, folder: &Path) -> Result<Self> {
        rule.check(folder)?;
        let folders: Vec<_> = rule.folders.iter().map(|tables| folder.join(tables)).collect();
        Ok(Self { tables: Tables::open(&folders)?, rule: rule.clone() })
    }

    /// The result of the game in `state`, if the tables have it and the rule adjudicates such results.
    pub fn result(&self, state: &dyn GameState) -> Option<TableResult> {
        let board = self.board_to_look_up(state)?;
        let result = match self.tables.probe(&board)? {
            Wdl::Draw => TableResult::Draw,
            Wdl::CursedWin | Wdl::BlessedLoss if !self.rule.ignore50 => TableResult::Draw,
            Wdl::Win | Wdl::CursedWin => TableResult::Win(state.turn()),
            Wdl::Loss | Wdl::BlessedLoss => TableResult::Win(state.turn().other()),
        };
        let is_adjudicated = match result {
            TableResult::Win(_) => self.rule.wins,
            TableResult::Draw => self.rule.draws,
        };
        is_adjudicated.then_some(result)
    }

    /// The board of `state`, if a table's value would hold for it: the count of the fifty-move rule
    /// is zero, the pieces are few enough, and nobody may castle.
    ///
    /// A game enters the tables by a capture, so waiting for a count of zero seldom delays a result.
    fn board_to_look_up(&self, state: &dyn GameState) -> Option<Board> {
        if state.hooks().halfmove_clock() != Some(0) {
            return None;
        }
        let fen = state.write_position();
        let placement = fen.split(' ').next()?;
        let pieces = placement.bytes().filter(u8::is_ascii_alphabetic).count();
        if pieces > self.rule.pieces as usize {
            return None;
        }
        let board: Board = fen.parse().ok()?;
        let may_castle = Color::ALL.into_iter().any(|side| {
            let rights = board.castle_rights(side);
            rights.short.is_some() || rights.long.is_some()
        });
        if may_castle { None } else { Some(board) }
    }
}
