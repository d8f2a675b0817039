//! Reads the flags that decide the [`Order`] of the games: their number, the colours and the openings.

use std::sync::Arc;

use rand_mt::Mt64;

use super::arguments::{Arguments, MAX_COUNT};
use super::spec::read_gauntlet_seeds;
use crate::error::{Error, Result};
use crate::fastchess::cutechess::schedule::Twister;
use crate::fastchess::order::{OpeningPolicy, Order};
use crate::fastchess::terminal::Terminal;
use crate::fastchess::tool::Tool;
use crate::spec::{RunSpec, Section};

/// The rounds of an SPRT under `-rounds 0`.
const SPRT_ROUNDS: u64 = 500_000;

/// The most games of a tournament. Every count up to this is exact as an `f64`.
const MAX_GAMES: u64 = 1 << 53;

/// A book is cut down to the openings that are reached if it has at least this many times as many. The
/// two are in memory together for a moment, so a lower ratio would raise the peak.
const RATIO_TO_CUT_BOOK: usize = 16;

/// How long a tournament is.
struct Length {
    games_per_encounter: u64,
    rounds: u64,
}

/// Reads the order, and checks each opening of the book that it reaches.
pub fn read(
    arguments: &mut Arguments,
    spec: &mut RunSpec,
    terminal: &dyn Terminal,
) -> Result<Order> {
    let Length { games_per_encounter, rounds } = read_length(arguments)?;
    let keys = ["file", "format", "order", "plies", "start", "policy"];
    let openings = arguments.table("-openings", &keys)?;
    let mut book_order = Vec::new();
    if let Some(book) = &spec.sources.book {
        book_order.extend(0..book.len() as u32);
        if openings.choice("order", "sequential", &[("sequential", false), ("random", true)])? {
            terminal.print("Indexing opening suite...");
            shuffle(&mut book_order, arguments.tool, spec.seed);
        }
        let skipped = openings.count("start", 1..=u64::MAX)?.unwrap_or(1) - 1;
        book_order.rotate_left((skipped % book.len() as u64) as usize);
    }
    let policy = read_policy(arguments, &openings)?;

    let pairings = spec.pairings.len() as u64;
    if games_per_encounter.saturating_mul(rounds).saturating_mul(pairings) > MAX_GAMES {
        return Err(Error::input("that is too many games").help("lower -rounds or -games"));
    }
    let players = spec.players.len();
    let is_round_robin = read_gauntlet_seeds(arguments, players)?.is_none();
    let mut order = Order {
        games_per_encounter,
        rounds,
        pairings,
        encounters_per_round_tag: match arguments.tool {
            Tool::Fastchess => 1,
            Tool::Cutechess if is_round_robin => players as u64 / 2,
            Tool::Cutechess => pairings,
        },
        policy,
        swaps: !arguments.has("-noswap"),
        is_reversed: arguments.has("-reverse"),
        first_opening: book_order.first().copied(),
        has_short_book: book_order.len() as u64 <= rounds,
        book_order,
    };

    if let Some(book) = &spec.sources.book {
        book.check(order.openings_reached(), &*spec.referee()?)?;
        let reached = order.openings_reached().count();
        if reached * RATIO_TO_CUT_BOOK <= book.len() {
            spec.sources.book = Some(Arc::new(book.select(order.openings_reached())?));
            order.book_order = (0..reached as u32).collect();
        }
    }
    Ok(order)
}

fn read_length(arguments: &mut Arguments) -> Result<Length> {
    let rounds = match arguments.count("-rounds", 0..=MAX_COUNT)? {
        Some(0) if arguments.has("-sprt") => Some(SPRT_ROUNDS),
        Some(0) => {
            return Err(Error::input("`-rounds 0` plays no game").help("raise it, or add -sprt"));
        }
        rounds => rounds,
    };
    let mut games = arguments.count("-games", 1..=MAX_COUNT)?;
    if arguments.tool == Tool::Cutechess {
        return Ok(Length { games_per_encounter: games.unwrap_or(1), rounds: rounds.unwrap_or(1) });
    }

    // In fastchess, `-repeat` is another way to write `-games`, and the later of the two counts.
    let later = arguments.given.iter().rfind(|flag| matches!(flag.name, "-games" | "-repeat"));
    if later.is_some_and(|flag| flag.name == "-repeat") {
        games = arguments.count("-repeat", 1..=MAX_COUNT)?;
    }
    let games = games.unwrap_or(2);
    let rounds = rounds.unwrap_or(2);

    if games <= 2 {
        Ok(Length { games_per_encounter: games, rounds })
    } else if rounds <= 2 {
        // fastchess takes the two numbers to have been mixed up, and swaps them.
        Ok(Length { games_per_encounter: rounds, rounds: games })
    } else {
        Err(Error::input("a round of fastchess has at most 2 games")
            .help("give -games 2, and raise -rounds"))
    }
}

/// A Fisher-Yates shuffle that gives the tool's order for the same seed. Workers that share out a
/// book by `start=` rely on all having the same order.
fn shuffle(indexes: &mut [u32], tool: Tool, seed: u64) {
    let mut of_fastchess = Mt64::new(seed);
    let mut of_cutechess = Twister::new(seed as u32);
    for position in 0..indexes.len().saturating_sub(1) {
        let number = match tool {
            Tool::Fastchess => of_fastchess.next_u64(),
            Tool::Cutechess => of_cutechess.next_number().into(),
        };
        let remaining = (indexes.len() - position) as u64;
        let chosen = position + (number % remaining) as usize;
        indexes.swap(position, chosen);
    }
}

fn read_policy(arguments: &mut Arguments, openings: &Section) -> Result<OpeningPolicy> {
    if arguments.tool == Tool::Fastchess {
        return openings.choice("policy", "round", &[("round", OpeningPolicy::Fastchess)]);
    }
    let default_times = if arguments.has("-repeat") { 2 } else { 1 };
    let times = arguments.count("-repeat", 1..=MAX_COUNT)?.unwrap_or(default_times);
    let policies = [
        ("default", OpeningPolicy::Repeat(times)),
        ("encounter", OpeningPolicy::Encounter),
        ("round", OpeningPolicy::Round),
    ];
    openings.choice("policy", "default", &policies)
}
