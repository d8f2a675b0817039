//! USI, the shogi protocol that grew out of UCI.

use std::fmt::Write;

use super::client::Connected;
use super::options::{Kind, TRUE_FALSE};
use super::pipes::Pipes;
use super::search::{Answer, Go, increment_of};
use super::setup::EngineSetup;
use super::uci::{self, Dialect, FirstRank, UciClient};
use crate::game_api::Score;

struct Usi;

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (info, mut declared) = uci::identify(pipes, "usi", "option name ")?;
    // Every USI engine takes these two options, and need not declare them.
    declared.add("USI_Hash", Kind::Spin { min: 1, max: i64::MAX });
    declared.add("USI_Ponder", Kind::Check);
    let defaults =
        [("USI_OwnBook", "false"), ("USI_Ponder", TRUE_FALSE.spell(setup.options.ponder))];
    let multipv = uci::configure(pipes, setup, &declared, &defaults)?;

    // Engines clear their tables at `isready`, which USI puts first.
    let mut client = UciClient::new(Usi, info, "isready\nusinewgame\n".to_owned(), setup);
    client.multipv = multipv;
    client.position.notation = "sfen";
    Ok(Box::new(client))
}

impl Dialect for Usi {
    fn write_limits(&self, command: &mut String, go: &Go, _: FirstRank) {
        let Some(own) = go.clock else { return };
        let Some(control) = own.control() else {
            let _ = write!(command, " btime 0 wtime 0 byoyomi {}", own.left());
            return;
        };
        // In shogi, Black moves first.
        let [black, white] = go.clocks_by_seat(own);
        let _ = write!(command, " btime {} wtime {}", black.left(), white.left());
        if control.increment > 0 {
            let _ = write!(command, " binc {} winc {}", increment_of(black), increment_of(white));
        } else {
            let _ = write!(command, " byoyomi {}", control.byoyomi);
        }
    }

    fn translate(&self, answer: &mut Answer) {
        answer.resigns |= answer.mv == "resign";
        for score in answer.scores_mut() {
            *score = with_mate_in_moves(*score);
        }
        answer.bound = answer.bound.map(with_mate_in_moves);
    }
}

/// Converts a mate from plies, as USI counts it, to moves. An odd ply counts as a whole move.
fn with_mate_in_moves(score: Score) -> Score {
    match score {
        Score::Mate(plies) => Score::Mate(plies / 2 + plies % 2),
        Score::Points(_) => score,
    }
}
