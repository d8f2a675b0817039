//! USI, the shogi protocol that grew out of UCI.

use std::borrow::Cow;
use std::fmt::Write;

use super::client::{Connected, EngineInfo, GameResult};
use super::options::{Kind, TRUE_FALSE};
use super::pipes::Pipes;
use super::search::{Answer, Go, increment_of};
use super::setup::EngineSetup;
use super::uci::{self, Dialect, FirstRank, UciClient};
use crate::clock::Clock;

/// The moves to a mate whose distance the engine does not give. Any known mate is nearer.
const UNKNOWN_MATE_MOVES: i32 = 999;

struct Usi {
    /// Whether the engine takes `btime` for gote's time and `wtime` for sente's.
    swaps_clocks: bool,
    /// Whether the engine has been sent `usinewgame`, and no `gameover` since.
    is_in_game: bool,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (mut info, mut declared) = uci::identify_with_variants(pipes, "usi", setup)?;
    let mut defaults =
        vec![("USI_OwnBook", "false"), ("USI_Ponder", TRUE_FALSE.spell(setup.options.ponder))];
    if let Some(variant) = setup.protocol.variant {
        defaults.push(("USI_Variant", variant));
    }
    // An engine that kept UCI's name for the size of its table ignores USI's.
    if let Some(megabytes) = setup.options.value("USI_Hash")
        && !declared.has("USI_Hash")
    {
        defaults.push(("Hash", megabytes));
    }

    // Every USI engine takes these two options, and need not declare them.
    declared.add("USI_Hash", Kind::Spin { min: 1, max: i64::MAX });
    declared.add("USI_Ponder", Kind::Check);
    let multipv = uci::configure(pipes, setup, &declared, &defaults)?;
    info.options = Some(declared);

    let is_sjaak = info.is_sjaak();
    let usi = Usi { swaps_clocks: swaps_clocks(&info), is_in_game: false };
    let mut client = UciClient::new(usi, info, "isready\n".to_owned(), setup);
    client.multipv = multipv;
    client.position.wants_at_in_drops = is_sjaak;
    client.position.notation = "sfen";
    Ok(Box::new(client))
}

/// Whether the engine is a Fairy-Stockfish from before 6 March 2021, which gives `btime` to the
/// second player, as in chess. The version in its name is a release, or else a date as DDMMYY.
fn swaps_clocks(info: &EngineInfo) -> bool {
    if !info.is_fairy_stockfish() {
        return false;
    }
    let version = info.name.split(' ').nth(1).unwrap_or_default();
    let Ok(number) = version.split('.').next().unwrap_or_default().parse::<u32>() else {
        return false;
    };
    if version.len() != "DDMMYY".len() || version.contains('.') {
        return number < 13;
    }
    let year_month_day = [number % 100, number / 100 % 100, number / 10_000];
    year_month_day < [21, 3, 6]
}

/// A clock's time without the increment of the coming move, which a USI engine adds for itself. It is
/// never 0, which some engines take for no limit.
fn time_before_increment(clock: Clock) -> u64 {
    clock.left().saturating_sub(increment_of(clock)).max(1)
}

impl Dialect for Usi {
    /// Engines clear their tables at `isready`.
    const ALLOWS_ISREADY_IN_GAME: bool = false;

    fn begin_game(&mut self, pipes: &mut Pipes) {
        pipes.send("usinewgame\n");
        self.is_in_game = true;
    }

    fn end_game(&mut self, pipes: &mut Pipes, result: GameResult) {
        if !std::mem::take(&mut self.is_in_game) {
            return;
        }
        pipes.send(match result {
            GameResult::Won => "gameover win\n",
            GameResult::Lost => "gameover lose\n",
            GameResult::Drawn => "gameover draw\n",
        });
    }

    fn write_limits(&self, command: &mut String, go: &Go, _: FirstRank) {
        let Some(own) = go.clock else { return };
        let Some(control) = own.control() else {
            let _ = write!(command, " btime 0 wtime 0 byoyomi {}", own.left());
            return;
        };

        // In shogi, Black moves first.
        let mut clocks = go.clocks_by_seat(own);
        if self.swaps_clocks {
            clocks.reverse();
        }
        let times = if control.byoyomi > 0 {
            clocks.map(|clock| clock.left_or_zero())
        } else {
            clocks.map(time_before_increment)
        };
        let _ = write!(command, " btime {} wtime {}", times[0], times[1]);

        // USI has either an increment or a byoyomi, never both.
        if control.increment > 0 {
            let [black, white] = clocks.map(increment_of);
            let _ = write!(command, " binc {black} winc {white}");
        } else {
            let _ = write!(command, " byoyomi {}", control.byoyomi);
        }
        if let Some(moves) = own.moves_to_go() {
            let _ = write!(command, " movestogo {moves}");
        }
    }

    fn normalize_line<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let line = with_mate_in_moves(line).map_or(Cow::Borrowed(line), Cow::Owned);
        // Sjaak II writes a drop as it does over XBoard.
        if line.contains('@') { line.replace('@', "*").into() } else { line }
    }

    fn translate(&self, answer: &mut Answer) {
        answer.resigns |= answer.mv == "resign";
    }
}

/// `line` with its score as UCI would give it, if that score is a mate.
fn with_mate_in_moves(line: &str) -> Option<String> {
    if !line.contains("mate") {
        return None;
    }
    let mut words: Vec<&str> = line.split_ascii_whitespace().collect();
    let distance = 2 + words.windows(3).position(|three| three[..2] == ["score", "mate"])?;
    let moves = moves_to_mate(words[distance])?.to_string();
    words[distance] = &moves;
    Some(words.join(" "))
}

/// Converts the word after `score mate` from plies, as USI counts, to moves, as UCI does. An odd ply
/// counts as a whole move.
fn moves_to_mate(plies: &str) -> Option<i32> {
    match plies {
        "+" => Some(UNKNOWN_MATE_MOVES),
        "-" => Some(-UNKNOWN_MATE_MOVES),
        // UCI's `mate 0` is a loss, which USI engines write as `-0`. They write `0` for a win at once.
        "0" | "+0" => Some(1),
        _ => plies.parse::<i32>().ok().map(|plies| plies / 2 + plies % 2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_builds_of_fairy_stockfish_swap_the_clocks() {
        let swaps = |name: &str| swaps_clocks(&EngineInfo::named(name));
        for version in ["10.4", "11", "11.1 LB 64", "311220", "050321 LB"] {
            assert!(swaps(&format!("Fairy-Stockfish {version}")), "{version}");
        }
        for version in ["13", "14.0.1 XQ", "060321", "010122 LB", "dev", ""] {
            assert!(!swaps(&format!("Fairy-Stockfish {version}")), "{version}");
        }
        assert!(!swaps("YaneuraOu 7.10"));
    }
}
