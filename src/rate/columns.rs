//! Finds the CSV columns that hold the players' names and the result, and interprets a result cell.

use super::result::{self, HalfPoints, is_one_of};
use crate::error::{Error, Result};
use crate::option::COLUMNS;

/// The known headings of the first and the second player's columns, in the form that [`normalize`]
/// gives.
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

/// The headings of a person's column and of a level's, in an app's export.
const PEOPLE: [&str; 7] =
    ["player", "person", "user", "playerid", "personid", "userid", "username"];
const LEVELS: [&str; 5] = ["level", "rung", "bot", "difficulty", "opponent"];

/// The headings of the first player's losses, draws and wins, in a table of totals.
const TOTALS: [[&str; 2]; 3] = [["losses", "lost"], ["draws", "drawn"], ["wins", "won"]];

const RESULTS: [&str; 5] = ["result", "winner", "outcome", "score", "结果"];

pub fn help() -> String {
    format!(
        "use the headings `first`, `second` and `result`, or choose the columns \
         with {COLUMNS} FIRST,SECOND,RESULT"
    )
}

pub struct Columns {
    pub players: [usize; 2],
    pub result: usize,
    /// The columns `pairing` and `pair`. The two games of a pair have the same values in both.
    pub pair: Option<[usize; 2]>,
    pub counted: Option<usize>,
    /// The columns `opening` and `moves`, which are used to detect duplicate games.
    pub game_text: Option<[usize; 2]>,
    /// In a table of totals, the columns of the losses, the draws and the wins.
    pub totals: Option<[Option<usize>; 3]>,
    /// Its column `pairs`, of pentanomials.
    pub pentanomial: Option<usize>,
    /// The columns of the two players' own ratings.
    pub ratings: [Option<usize>; 2],
    pub helped: Option<usize>,
    /// Every heading, after [`normalize`]. All are empty strings if the file has no header.
    pub headings: Vec<String>,
}

/// Lowercases a heading and removes its spaces and punctuation.
pub fn normalize(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Columns {
    /// Treats `row` as a header, and looks in it for the headings `chosen` with `--columns`, or
    /// else for known headings.
    pub fn from_header(row: &[&str], chosen: Option<&[String; 3]>) -> Option<Self> {
        let headings: Vec<String> = row.iter().map(|heading| normalize(heading)).collect();
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        let (players, result) = match chosen {
            Some(chosen) => {
                let [first, second, result] = chosen.each_ref().map(|name| find(&normalize(name)));
                ([first?, second?], result?)
            }
            None => {
                let totals = find_totals(&headings).and_then(|[.., wins]| wins);
                let result = RESULTS.into_iter().find_map(find).or(totals)?;
                let known = PLAYERS.iter().find_map(|[one, two]| Some([find(one)?, find(two)?]));
                let others: Vec<usize> =
                    (0..row.len()).filter(|&at| at != result && !row[at].is_empty()).collect();
                let person = PEOPLE.into_iter().find_map(find);
                let of_app = person.zip(LEVELS.into_iter().find_map(find)).map(<[usize; 2]>::from);
                (known.or(others.try_into().ok()).or(of_app)?, result)
            }
        };
        Some(Self::new(row, players, result))
    }

    pub fn new(header: &[&str], players: [usize; 2], result: usize) -> Self {
        let headings: Vec<String> = header.iter().map(|heading| normalize(heading)).collect();
        let find = |name: &str| headings.iter().position(|heading| heading == name);
        let pair = find("pairing").zip(find("pair")).map(<[usize; 2]>::from);
        let game_text = find("opening").zip(find("moves")).map(<[usize; 2]>::from);
        let rating = |at: usize| {
            let heading = headings.get(at)?;
            let stem =
                heading.strip_suffix("id").or(heading.strip_suffix("name")).unwrap_or(heading);
            // A bare heading is that of whichever player is the person.
            let names =
                [stem, ""].into_iter().flat_map(|it| [format!("{it}rating"), format!("{it}elo")]);
            names.into_iter().find_map(|name| find(&name))
        };
        // A game's row may carry its player's running totals, but then it has a result too.
        let has_results = RESULTS.iter().any(|&name| name != "score" && find(name).is_some());
        let is_totals = !has_results && (find("score").is_none() || find("games").is_some());
        Self {
            players,
            result,
            pair,
            counted: find("counted"),
            game_text,
            totals: find_totals(&headings).filter(|_| is_totals),
            pentanomial: find("pairs"),
            ratings: players.map(rating),
            helped: find("helped"),
            headings,
        }
    }

    /// Treats `row` as a game, for a file with no known header. Uses the column numbers `chosen`
    /// with `--columns`, or else requires exactly three cells. Returns `None` if the row does not
    /// look like a game.
    pub fn from_game_row(row: &[&str], chosen: Option<&[String; 3]>) -> Option<Self> {
        let number = |word: &String| word.parse::<usize>().ok()?.checked_sub(1);
        let orders = match chosen {
            Some([one, two, three]) => vec![[number(one)?, number(two)?, number(three)?]],
            None if row.iter().rposition(|cell| !cell.is_empty()) == Some(2) => {
                vec![[0, 1, 2], [0, 2, 1]]
            }
            None => return None,
        };
        orders.into_iter().find_map(|[first, second, result]| {
            let columns = Self::new(&vec![""; row.len()], [first, second], result);
            let word = row.get(result).filter(|word| !word.is_empty())?;
            let names = [*row.get(first)?, *row.get(second)?];
            // `black` is a valid result as well as a heading, so a header can look like a game. A
            // header has a result heading where a game has a name.
            let is_heading = |cell: &&str| RESULTS.contains(&&*normalize(cell));
            // A result that equals a player's name may be ambiguous. The row is still a game, and
            // the ambiguity is reported when the game is read.
            let has_result = names.contains(word) || columns.read_result(word, names).is_ok();
            let is_game = has_result && !names.iter().any(is_heading);
            is_game.then_some(columns)
        })
    }

    /// Rejects totals that cannot be read, and a header in which a needed heading appears twice.
    pub fn check(&self) -> Result<()> {
        let count = |name: &str| self.headings.iter().filter(|heading| *heading == name).count();
        if count("seats") > 0 && count("winshare") > 0 {
            return Err(Error::input(
                "these totals are of a run with `seats`, where a loss need not be one player's win",
            )
            .help("`rungs report` on its folder has the ratings"));
        }
        if count("games") > 0 && count("wins") > 0 && self.totals.is_none() {
            return Err(Error::input(
                "this is a table of totals, but not of wins and losses alone",
            )
            .help("give it the columns `wins`, `draws` and `losses`, and no column of results"));
        }
        let used = [self.players[0], self.players[1], self.result].map(|at| &self.headings[at]);
        match used.into_iter().find(|name| !name.is_empty() && count(name) > 1) {
            Some(name) => Err(Error::input(format!("two columns are headed `{name}`"))
                .help(format!("rename one, or give the columns by number, as in {COLUMNS} 1,2,3"))),
            None => Ok(()),
        }
    }

    /// A warning if the players' columns had to be guessed. It is worded to follow "In FILE, ".
    pub fn guess_warning(&self) -> Option<String> {
        let pair = self.players.map(|at| &*self.headings[at]);
        let ([first, second], result) = (pair, &self.headings[self.result]);
        if !(PLAYERS.contains(&pair) || PEOPLE.contains(&first) && LEVELS.contains(&second)) {
            return Some(format!(
                "`{first}` and `{second}` were taken for the players, and each result was read as \
                 the score of `{first}`. If that is wrong, use {COLUMNS}."
            ));
        }
        (pair == ["white", "black"] && self.players[1] < self.players[0]).then(|| {
            format!(
                "1-0 was read as a win for `white`, though the `black` column comes first. If \
                 Black moves first in this game, add {COLUMNS} black,white,{result}."
            )
        })
    }

    /// Parses the result cell `word` as the half points of the first player in `names`.
    pub fn read_result(&self, word: &str, names: [&str; 2]) -> Result<HalfPoints> {
        let is_winner_column = self.headings[self.result] == "winner";
        // Files that rungs writes give the winner's seat, never its name, even if a player is named
        // `first`.
        let is_rungs_file = self.pair.is_some() && self.counted.is_some();
        let by_name = names.iter().position(|&name| name == word && !name.is_empty());
        let by_name = by_name.map(|seat| Some(2 - 2 * seat));
        let by_word = result::both_sides(word).or_else(|| self.seat(word).map(|s| Some(2 - 2 * s)));
        let by_word = by_word.or_else(|| first_player_result(word).filter(|_| !is_winner_column));
        // In a column headed `score`, `1` means one point even if a player is named `1`.
        let never_names_winner = is_rungs_file || self.headings[self.result] == "score";
        let help = match (by_word, by_name) {
            (Some(result), _) if never_names_winner => return Ok(result),
            (Some(one), Some(other)) if one != other => {
                return Err(Error::input(format!("`{word}` is both a player and a result")).help(
                    "write the result as 1-0, 0-1 or 1/2-1/2, or head the column `score` if \
                     it has the first player's points",
                ));
            }
            (Some(result), _) | (_, Some(result)) => return Ok(result),
            _ if is_winner_column => {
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

    /// The seat that `word` refers to, if it is a word such as `first` or `black`, or the heading
    /// of a player's column.
    fn seat(&self, word: &str) -> Option<usize> {
        let is_heading = |&at: &usize| {
            let heading = &self.headings[at];
            !heading.is_empty() && heading.chars().eq(word.chars().filter_map(normalize_char))
        };
        let usual = [&["first", "white", "red", "红胜"][..], &["second", "black", "黑胜"]];
        let seat = self.players.iter().position(is_heading);
        seat.or_else(|| usual.iter().position(|words| is_one_of(word, words)))
    }
}

fn find_totals(headings: &[String]) -> Option<[Option<usize>; 3]> {
    let found = TOTALS.map(|names| headings.iter().position(|it| names.contains(&&**it)));
    (found[0].is_some() && found[2].is_some()).then_some(found)
}

fn normalize_char(letter: char) -> Option<char> {
    letter.is_alphanumeric().then(|| letter.to_ascii_lowercase())
}

/// Parses a result that is given from the first player's point of view, such as `win` or `0.5`.
fn first_player_result(word: &str) -> Option<HalfPoints> {
    match word {
        "" => Some(None),
        _ if is_one_of(word, &["win", "won", "w"]) => Some(Some(2)),
        _ if is_one_of(word, &["loss", "lost", "lose", "l"]) => Some(Some(0)),
        _ => result::one_side(word).map(Some),
    }
}
