//! Which columns of a CSV file hold the names and the result, and what a result there means.

use super::result::{self, HalfPoints, is_any};
use crate::error::{Error, Result};

/// The headings of the first and the second player, as [`plain`] leaves them.
const PLAYERS: [[&str; 2]; 16] = [
    ["first", "second"],
    ["white", "black"],
    ["red", "black"],
    ["whiteplayer", "blackplayer"],
    ["whitename", "blackname"],
    ["player1", "player2"],
    ["playera", "playerb"],
    ["engine1", "engine2"],
    ["bot1", "bot2"],
    ["name1", "name2"],
    ["p1", "p2"],
    ["a", "b"],
    ["player", "opponent"],
    ["home", "away"],
    ["红方", "黑方"],
    ["先手", "后手"],
];

const RESULTS: [&str; 5] = ["result", "winner", "outcome", "score", "结果"];

pub const HELP: &str = "head the columns `first`, `second` and `result`, or name them with \
                        --columns FIRST,SECOND,RESULT";

pub struct Columns {
    pub players: [usize; 2],
    pub result: usize,
    /// `pairing` and `pair`, which together tell the two games of a pair.
    pub pair: Option<[usize; 2]>,
    pub counted: Option<usize>,
    /// `opening` and `moves`, which together tell one game from another.
    pub play: Option<[usize; 2]>,
    /// Every heading, as [`plain`] leaves it. They are empty if the file has no header.
    pub headings: Vec<String>,
}

/// A heading without its letter case, spaces and punctuation.
pub fn plain(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Columns {
    /// The columns that a header names: the `chosen` ones, or else ones that we know.
    pub fn named(row: &[&str], chosen: Option<&[String; 3]>) -> Option<Self> {
        let headings: Vec<String> = row.iter().map(|heading| plain(heading)).collect();
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        let (players, result) = match chosen {
            Some(chosen) => {
                let [first, second, result] = chosen.each_ref().map(|name| find(&plain(name)));
                ([first?, second?], result?)
            }
            None => {
                let result = RESULTS.into_iter().find_map(find)?;
                let known = PLAYERS.iter().find_map(|[one, two]| Some([find(one)?, find(two)?]));
                let others: Vec<usize> =
                    (0..row.len()).filter(|&at| at != result && !row[at].is_empty()).collect();
                (known.or(others.try_into().ok())?, result)
            }
        };
        Some(Self::under(row, players, result))
    }

    pub fn under(header: &[&str], players: [usize; 2], result: usize) -> Self {
        let headings: Vec<String> = header.iter().map(|heading| plain(heading)).collect();
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        let pair = find("pairing").zip(find("pair")).map(<[usize; 2]>::from);
        let play = find("opening").zip(find("moves")).map(<[usize; 2]>::from);
        Self { players, result, pair, counted: find("counted"), play, headings }
    }

    /// The columns of a row that is plainly a game: the `chosen` numbers, or else its only three.
    pub fn unnamed(row: &[&str], chosen: Option<&[String; 3]>) -> Option<Self> {
        let number = |word: &String| word.parse::<usize>().ok()?.checked_sub(1);
        let orders = match chosen {
            Some([one, two, three]) => vec![[number(one)?, number(two)?, number(three)?]],
            None if row.iter().rposition(|cell| !cell.is_empty()) == Some(2) => {
                vec![[0, 1, 2], [0, 2, 1]]
            }
            None => return None,
        };
        orders.into_iter().find_map(|[first, second, result]| {
            let columns = Self::under(&vec![""; row.len()], [first, second], result);
            let word = row.get(result).filter(|word| !word.is_empty())?;
            let names = [*row.get(first)?, *row.get(second)?];
            // A header may hold `black`, which is a result too.
            let is_heading = |cell: &&str| RESULTS.contains(&&*plain(cell));
            // A row whose result is ambiguous is a game too, and is refused as one.
            let has_result = names.contains(word) || columns.read_result(word, names).is_ok();
            let is_game = has_result && !names.iter().any(is_heading);
            is_game.then_some(columns)
        })
    }

    /// Refuses a header under which a row would be misread.
    pub fn check(&self) -> Result<()> {
        let count = |name: &str| self.headings.iter().filter(|heading| *heading == name).count();
        if count("games") > 0 && count("wins") > 0 {
            return Err(Error::input("this is a table of totals, not of games")
                .help("give a file with a game on each line, such as games.csv"));
        }
        let used = [self.players[0], self.players[1], self.result].map(|at| &self.headings[at]);
        match used.into_iter().find(|name| !name.is_empty() && count(name) > 1) {
            Some(name) => Err(Error::input(format!("two columns are headed `{name}`"))
                .help("rename one, or give the columns by number, as in --columns 1,2,3")),
            None => Ok(()),
        }
    }

    /// What is uncertain about the players' columns, as the end of a sentence.
    pub fn doubt(&self) -> Option<String> {
        let pair = self.players.map(|at| &*self.headings[at]);
        let ([first, second], result) = (pair, &self.headings[self.result]);
        if !PLAYERS.contains(&pair) {
            return Some(format!(
                "`{first}` and `{second}` were taken for the players, and each result as that of \
                 `{first}`. If that is wrong, use --columns."
            ));
        }
        (pair == ["white", "black"] && self.players[1] < self.players[0]).then(|| {
            format!(
                "1-0 was read as a win for `white`, though `black` comes first. If Black has the \
                 first seat, add --columns black,white,{result}."
            )
        })
    }

    /// What `word`, in the result's column, gave the first of `names`.
    pub fn read_result(&self, word: &str, names: [&str; 2]) -> Result<HalfPoints> {
        let of_winner = self.headings[self.result] == "winner";
        // Our own files never name the winner, and a player there may be called `first`.
        let is_ours = self.pair.is_some() && self.counted.is_some();
        let by_name = names.iter().position(|&name| name == word && !name.is_empty());
        let by_name = by_name.map(|seat| Some(2 - 2 * seat));
        let by_word = result::both_sides(word).or_else(|| self.seat(word).map(|s| Some(2 - 2 * s)));
        let by_word = by_word.or_else(|| own_result(word).filter(|_| !of_winner));
        // Under `score`, a 1 is a point even if a player is called so.
        let is_plain = is_ours || self.headings[self.result] == "score";
        let help = match (by_word, by_name) {
            (Some(result), _) if is_plain => return Ok(result),
            (Some(one), Some(other)) if one != other => {
                return Err(Error::input(format!("`{word}` is both a player and a result")).help(
                    "write the result as 1-0, 0-1 or 1/2-1/2, or head the column `score` if \
                     it has the first player's points",
                ));
            }
            (Some(result), _) | (_, Some(result)) => return Ok(result),
            _ if of_winner => {
                "write the winner's name, `first`, `second`, `draw`, or * if unfinished"
            }
            _ => {
                "write 1-0, 0-1, 1/2-1/2, the first player's points, or * if unfinished; a \
                 spreadsheet turns 1-0 into a date unless the column is text"
            }
        };
        let what =
            if word.is_empty() { "an empty cell".to_owned() } else { format!("`{word:.40}`") };
        Err(Error::input(format!("{what} is not a result")).help(help))
    }

    /// The seat that a word such as `first`, `black` or a player's heading stands for.
    fn seat(&self, word: &str) -> Option<usize> {
        let is_heading = |&at: &usize| {
            let heading = &self.headings[at];
            !heading.is_empty() && heading.chars().eq(word.chars().filter_map(plain_letter))
        };
        let usual = [&["first", "white", "red", "红胜"][..], &["second", "black", "黑胜"]];
        let seat = self.players.iter().position(is_heading);
        seat.or_else(|| usual.iter().position(|words| is_any(word, words)))
    }
}

fn plain_letter(letter: char) -> Option<char> {
    letter.is_alphanumeric().then(|| letter.to_ascii_lowercase())
}

/// A result that speaks of the first player alone.
fn own_result(word: &str) -> Option<HalfPoints> {
    match word {
        "" => Some(None),
        _ if is_any(word, &["win", "won", "w"]) => Some(Some(2)),
        _ if is_any(word, &["loss", "lost", "lose", "l"]) => Some(Some(0)),
        _ => result::one_side(word).map(Some),
    }
}
