//! USI, the shogi protocol that grew out of UCI.

use std::fmt::Write;

use super::options::Kind;
use super::pipes::Pipes;
use super::protocol::Connected;
use super::uci::{self, Dialect, UciClient};
use super::{Answer, EngineSetup, Go};
use crate::game_api::Score;

struct Usi;

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (info, mut declared) = uci::identify(pipes, "usi", "option name ")?;
    // An engine need not declare these two.
    declared.add("USI_Hash", Kind::Spin(1, i64::MAX));
    declared.add("USI_Ponder", Kind::Check);
    let ponder = if setup.options.ponder { "true" } else { "false" };
    let multipv = uci::configure(
        pipes,
        setup,
        &declared,
        &[("USI_OwnBook", "false"), ("USI_Ponder", ponder)],
    )?;
    // Engines clear their tables at `isready`, which USI puts first.
    let mut client = UciClient::new(Usi, info, "isready\nusinewgame\n".to_owned(), setup);
    (client.multipv, client.position.notation) = (multipv, "sfen");
    Ok(Box::new(client))
}

impl Dialect for Usi {
    fn write_limits(&self, command: &mut String, go: &Go, _: bool) {
        let Some(own) = go.clock else { return };
        let clocks = go.clocks_by_seat(own);
        let [black, white] = clocks.map(|clock| clock.left());
        let [binc, winc] = clocks.map(|clock| clock.control().map_or(0, |it| it.increment));
        let _ = match own.control() {
            None => write!(command, " btime 0 wtime 0 byoyomi {}", own.left()),
            Some(control) if control.increment > 0 => {
                write!(command, " btime {black} wtime {white} binc {binc} winc {winc}")
            }
            Some(control) => {
                write!(command, " btime {black} wtime {white} byoyomi {}", control.byoyomi)
            }
        };
    }

    /// USI counts a mate in plies.
    fn translate(&self, answer: &mut Answer) {
        answer.resigns |= answer.mv == "resign";
        let lines = answer.lines.iter_mut().flatten().map(|(_, score)| score);
        for score in lines.chain(&mut answer.score).chain(&mut answer.bound) {
            if let Score::Mate(plies) = score {
                *plies = *plies / 2 + *plies % 2;
            }
        }
    }
}
