//! Reads the flags that make the `RunSpec`: the variant, the book, the pairings and the adjudication.

use super::arguments::{Arguments, MAX_COUNT};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::fastchess::cutechess::schedule;
use crate::fastchess::tool::Tool;
use crate::spec::{Draw, Openings, Pairing, Resign, RunSpec, Section};

/// The words of `-openings` that decide the order of the games, and are not the spec's concern.
const ORDER_WORDS: [&str; 3] = ["order=", "start=", "policy="];

/// The fewest and the most pieces that Syzygy tables have.
const MIN_TABLE_PIECES: u64 = 3;
const MAX_TABLE_PIECES: u64 = 7;

#[derive(Clone, Copy)]
enum TournamentKind {
    RoundRobin,
    Gauntlet,
}

/// Reads the spec. The engines must be among `arguments.flags` already.
pub fn read(arguments: &mut Arguments, catalog: &Catalog) -> Result<RunSpec> {
    let variants = [("standard", "standard"), ("fischerandom", "960")];
    let variant = arguments.choice("-variant", "standard", &variants)?;
    arguments.flags.insert(&["game"], "chess");
    // A match must have a number of games. The `Order` decides how many are really played.
    arguments.flags.insert(&["games"], 2);
    arguments.flags.insert(&["rules", "variant"], variant);

    let mut book = arguments.words("-openings");
    book.retain(|word| !ORDER_WORDS.iter().any(|key| word.starts_with(key)));
    arguments.flags.table("-openings", &["openings"], &book);
    if arguments.has("-tb") {
        add_tablebases(arguments)?;
    }

    let mut spec =
        arguments.flags.read(|top| RunSpec::read_match(top, "match".as_ref(), catalog))?;
    if variant == "960" && spec.openings == Openings::Seed && arguments.tool == Tool::Fastchess {
        return Err(Error::input("Chess960 needs a book").help("give -openings"));
    }

    spec.pairings = read_pairings(arguments, spec.players.len())?;
    spec.adjudication.resign = read_resign(arguments)?;
    spec.adjudication.draw = read_draw(arguments)?;
    spec.adjudication.max_moves = read_max_moves(arguments)?;
    spec.adjudication.conventions = arguments.tool.conventions();
    Ok(spec)
}

/// Adds `-tb` and its companion flags to `arguments.flags`, as the table `[adjudication.tb]`.
fn add_tablebases(arguments: &mut Arguments) -> Result<()> {
    let pieces = match arguments.count("-tbpieces", 0..=32)? {
        None | Some(0) => MAX_TABLE_PIECES,
        Some(pieces) => pieces.clamp(MIN_TABLE_PIECES, MAX_TABLE_PIECES),
    };
    for (flag, key) in [("-tb", "path"), ("-tbadjudicate", "adjudicate")] {
        let value = arguments.last_word(flag);
        arguments.flags.value(flag, &["adjudication", "tb", key], value);
    }
    arguments.flags.insert(&["adjudication", "tb", "pieces"], pieces);
    arguments.flags.insert(&["adjudication", "tb", "ignore50"], arguments.has("-tbignore50"));
    Ok(())
}

/// The pairings, in the order that the tool plays them.
fn read_pairings(arguments: &mut Arguments, players: usize) -> Result<Vec<Pairing>> {
    Ok(match (arguments.tool, read_gauntlet_seeds(arguments, players)?) {
        (Tool::Fastchess, seeds) => Pairing::of_hosts(seeds.unwrap_or(players), players),
        (Tool::Cutechess, Some(seeds)) => schedule::gauntlet(seeds, players),
        (Tool::Cutechess, None) => schedule::round_robin(players),
    })
}

/// How many of the first players the others meet in a gauntlet. `None` in a round robin.
pub fn read_gauntlet_seeds(arguments: &mut Arguments, players: usize) -> Result<Option<usize>> {
    let kinds = [
        ("roundrobin", TournamentKind::RoundRobin),
        ("round-robin", TournamentKind::RoundRobin),
        ("gauntlet", TournamentKind::Gauntlet),
    ];
    let kind = arguments.choice("-tournament", "roundrobin", &kinds)?;
    let seeds = arguments.count("-seeds", 0..=100)?.unwrap_or(1) as usize;
    Ok(match kind {
        TournamentKind::RoundRobin => None,
        TournamentKind::Gauntlet => Some(seeds.clamp(1, players - 1)),
    })
}

fn read_resign(arguments: &mut Arguments) -> Result<Option<Resign>> {
    let table = arguments.table("-resign", &["score", "movecount", "twosided"])?;
    let rule = Resign {
        score: rule_number(&table, "score", 0)? as i32,
        movecount: rule_number(&table, "movecount", 1)?,
        twosided: table.flag("twosided")?.unwrap_or(false),
    };
    let is_on = arguments.has("-resign") && !switches_rule_off(arguments.tool, rule.movecount);
    Ok(is_on.then_some(rule))
}

fn read_draw(arguments: &mut Arguments) -> Result<Option<Draw>> {
    let table = arguments.table("-draw", &["score", "movecount", "movenumber"])?;
    let rule = Draw {
        score: rule_number(&table, "score", 0)? as i32,
        movecount: rule_number(&table, "movecount", 1)?,
        movenumber: rule_number(&table, "movenumber", 0)?,
    };
    let is_on = arguments.has("-draw") && !switches_rule_off(arguments.tool, rule.movenumber);
    Ok(is_on.then_some(rule))
}

fn read_max_moves(arguments: &mut Arguments) -> Result<Option<u32>> {
    let max_moves = arguments.count("-maxmoves", 0..=MAX_COUNT)?.map(|moves| moves as u32);
    Ok(max_moves.filter(|&moves| !switches_rule_off(arguments.tool, moves)))
}

/// A number of `-resign` or `-draw`. As in fastchess, each has a default.
fn rule_number(table: &Section, key: &str, default: u64) -> Result<u32> {
    Ok(table.count(key, 0..=1_000_000)?.unwrap_or(default) as u32)
}

/// In cutechess, a count of 0 switches an adjudication rule off.
fn switches_rule_off(tool: Tool, count: u32) -> bool {
    tool == Tool::Cutechess && count == 0
}
