//! Finds the CSV columns that hold the players' names and the result, and interprets a result cell.

use super::cells::{self, is_one_of};
use super::result::{self, HalfPoints, LOSS, UNFINISHED, WIN, won_by};
use crate::error::{Error, Result};
use crate::option::COLUMNS;

/// The known headings of the first and the second player's columns. All headings in this file are in
/// the form that [`normalize`] gives.
const PLAYERS: [[&str; 2]; 15] = [
    ["first", "second"],
    ["white", "black"],
    ["red", "black"],
    ["player1", "player2"],
    ["playera", "playerb"],
    ["engine1", "engine2"],
    ["bot1", "bot2"],
    ["user1", "user2"],
    ["name1", "name2"],
    ["p1", "p2"],
    ["a", "b"],
    ["player", "opponent"],
    ["home", "away"],
    ["红方", "黑方"],
    ["先手", "后手"],
];

/// What may follow the heading of a player's column, as in `white_id`. The earlier is preferred.
const NAME_SUFFIXES: [&str; 9] =
    ["", "player", "name", "username", "playername", "id", "playerid", "userid", "user"];

/// The headings of a person's column and of a level's, in an app's export.
const PEOPLE: [&str; 7] = ["player", "person", "user", "human", "account", "uid", "nickname"];
const LEVELS: [&str; 8] =
    ["level", "rung", "botlevel", "ailevel", "bot", "difficulty", "ai", "opponent"];

/// The words for the person and for the level, in a column of winners in an app's export.
const SIDES_OF_APP: [&[&str]; 2] =
    [&["player", "person", "user", "human"], &["bot", "ai", "computer", "cpu", "engine"]];

/// The words for the first and the second seat.
const SEATS: [&[&str]; 2] = [&["first", "white", "red", "红胜"], &["second", "black", "黑胜"]];

const RESULTS: [&str; 5] = ["result", "winner", "outcome", "score", "结果"];

/// The headings of a column that says with a truth value whether the first player won.
const WON: [&str; 6] = ["won", "win", "iswin", "playerwon", "userwon", "humanwon"];

/// The headings of a game's time, the most precise first.
const TIMES: &str = "timestamp datetime playedat startedat createdat finishedat endedat starttime \
    endtime date utcdate gamedate day time";

/// The headings of an identifier that no other game has.
const GAME_IDS: &str = "gameid gameuuid gameurl";

/// The headings of the other columns that help to tell one game from another.
const OTHER_MARKS: &str = "id uuid url link matchid utctime seed opening moves";

pub fn help() -> String {
    format!(
        "use the headings `first`, `second` and `result`, or choose the columns \
         with {COLUMNS} FIRST,SECOND,RESULT"
    )
}

/// Lowercases a heading and removes its spaces and punctuation.
pub fn normalize(heading: &str) -> String {
    heading.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A header, after [`normalize`]. All headings are empty if the file has no header.
pub struct Headings(pub Vec<String>);

impl Headings {
    fn new(row: &[&str]) -> Self {
        Self(row.iter().map(|heading| normalize(heading)).collect())
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|heading| heading == name)
    }

    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find_any(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.find(name))
    }

    /// The columns whose headings are in `list`, in the order of the list.
    fn find_listed(&self, list: &'static str) -> impl Iterator<Item = usize> {
        list.split(' ').filter_map(|name| self.find(name))
    }

    /// The column headed `stem`, perhaps with one of [`NAME_SUFFIXES`].
    fn find_player(&self, stem: &str) -> Option<usize> {
        NAME_SUFFIXES.iter().find_map(|suffix| self.find(&format!("{stem}{suffix}")))
    }

    /// Whether a `column` is headed by one of `stems`, perhaps with one of [`NAME_SUFFIXES`].
    fn is_named(&self, column: usize, stems: &[&str]) -> bool {
        let mut suffixes = stems.iter().filter_map(|stem| self.0[column].strip_prefix(stem));
        suffixes.any(|suffix| NAME_SUFFIXES.contains(&suffix))
    }

    fn totals(&self) -> Option<TotalsColumns> {
        Some(TotalsColumns {
            losses: self.find_any(&["losses", "lost"])?,
            draws: self.find_any(&["draws", "drawn"]),
            wins: self.find_any(&["wins", "won"])?,
        })
    }

    /// The columns of the first and the second player. `others` are all but the result's.
    fn players(&self, others: &[usize]) -> Option<[usize; 2]> {
        let known = |[first, second]: &[&str; 2]| Some([self.find(first)?, self.find(second)?]);
        let with_suffixes = |[first, second]: &[&str; 2]| {
            // A single letter with a suffix is more likely to be another word.
            Some([self.find_player(first)?, self.find_player(second)?]).filter(|_| first.len() > 1)
        };
        let person = PEOPLE.iter().find_map(|stem| self.find_player(stem));
        let level = LEVELS.iter().find_map(|stem| self.find_player(stem));
        let of_app = person.zip(level).map(<[usize; 2]>::from);
        // A result beside a level is the person's, whichever column comes first.
        let by_elimination = match *others {
            [one, other] if level == Some(one) && !self.is_named(other, &LEVELS) => {
                Some([other, one])
            }
            [one, other] => Some([one, other]),
            _ => None,
        };
        let exact = PLAYERS.iter().find_map(known);
        exact.or(of_app).or_else(|| PLAYERS.iter().find_map(with_suffixes)).or(by_elimination)
    }

    /// The column of the own rating of the player in `column`. A bare `rating` is that of whichever
    /// player is the person.
    fn rating(&self, column: usize) -> Option<usize> {
        let heading = self.0.get(column)?;
        let stems = NAME_SUFFIXES.iter().filter_map(|suffix| heading.strip_suffix(suffix));
        let mut names =
            stems.chain([""]).flat_map(|stem| [format!("{stem}rating"), format!("{stem}elo")]);
        names.find_map(|name| self.find(&name))
    }
}

/// The columns of the first player's results, in a table of totals.
#[derive(Clone, Copy)]
pub struct TotalsColumns {
    pub losses: usize,
    pub draws: Option<usize>,
    pub wins: usize,
}

/// Where each fact is in a row. An optional field is the column of its own name, unless it says
/// otherwise.
pub struct Columns {
    pub headings: Headings,
    pub players: [usize; 2],
    pub result: usize,
    /// The columns `pairing` and `pair`. The two games of a pair have the same values in both.
    pub pair: Option<[usize; 2]>,
    pub counted: Option<usize>,
    pub helped: Option<usize>,
    pub opening: Option<usize>,
    pub moves: Option<usize>,
    /// A column with one of the headings in [`TIMES`].
    pub time: Option<usize>,
    /// A column with one of the headings in [`GAME_IDS`].
    pub game_id: Option<usize>,
    /// All columns that help to tell one game from another.
    pub marks: Vec<usize>,
    pub totals: Option<TotalsColumns>,
    /// In a table of totals, the column `pairs`.
    pub pentanomial: Option<usize>,
    /// The columns of the two players' own ratings.
    pub ratings: [Option<usize>; 2],
    /// Whether the headings say that the first player is a person, and the second a level.
    pub is_of_app: bool,
}

impl Columns {
    /// Treats `row` as a header, and looks in it for the headings `chosen` with `--columns`, or
    /// else for known headings.
    pub fn from_header(row: &[&str], chosen: Option<&[String; 3]>) -> Option<Self> {
        let headings = Headings::new(row);
        if let Some(chosen) = chosen {
            let [first, second, result] =
                chosen.each_ref().map(|name| headings.find(&normalize(name)));
            return Some(Self::new(row, [first?, second?], result?));
        }
        let wins = headings.totals().map(|totals| totals.wins);
        let named = headings.find_any(&RESULTS).or(wins);
        // Beside a column that says who won, a `score` is the points of the game.
        let won = headings.find_any(&WON).filter(|_| wins.is_none());
        let result = match named {
            Some(column) if headings.0[column] == "score" => won.unwrap_or(column),
            _ => named.or(won)?,
        };
        let others: Vec<usize> =
            (0..row.len()).filter(|&column| column != result && !row[column].is_empty()).collect();
        Some(Self::new(row, headings.players(&others)?, result))
    }

    pub fn new(header: &[&str], players: [usize; 2], result: usize) -> Self {
        let headings = Headings::new(header);
        // A game's row may carry its player's running totals, but then it has a result too.
        let has_results = RESULTS.iter().any(|&name| name != "score" && headings.has(name));
        let is_totals = !has_results && (!headings.has("score") || headings.has("games"));
        let marks = [TIMES, GAME_IDS, OTHER_MARKS]
            .into_iter()
            .flat_map(|list| headings.find_listed(list))
            .filter(|column| !players.contains(column));
        let is_of_app = players.iter().all(|&column| column < header.len())
            && headings.is_named(players[1], &LEVELS)
            && !headings.is_named(players[1], &["opponent"]);
        let time = headings.find_listed(TIMES).next();
        let game_id = headings.find_listed(GAME_IDS).next();
        Self {
            players,
            result,
            pair: headings.find("pairing").zip(headings.find("pair")).map(<[usize; 2]>::from),
            counted: headings.find("counted"),
            helped: headings.find("helped"),
            opening: headings.find("opening"),
            moves: headings.find("moves"),
            time,
            game_id,
            marks: marks.collect(),
            totals: headings.totals().filter(|_| is_totals),
            pentanomial: headings.find("pairs"),
            ratings: players.map(|column| headings.rating(column)),
            is_of_app,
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
            let word = row.get(result).filter(|word| !cells::is_missing(word) || **word == "?")?;
            let names = [*row.get(first)?, *row.get(second)?];
            let columns = Self::new(&vec![""; row.len()], [first, second], result);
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

    pub fn heading(&self, column: usize) -> &str {
        &self.headings.0[column]
    }

    pub fn width(&self) -> usize {
        self.headings.0.len()
    }

    /// Rejects totals that cannot be read, and a header in which a needed heading appears twice.
    pub fn check(&self) -> Result<()> {
        let headings = &self.headings;
        if headings.has("seats") && headings.has("winshare") {
            return Err(Error::input(
                "these totals are of a run with `seats`, where a loss need not be one player's win",
            )
            .help("`rungs report` on its folder has the ratings"));
        }
        if headings.has("games") && headings.has("wins") && self.totals.is_none() {
            return Err(Error::input(
                "this is a table of totals, but not of wins and losses alone",
            )
            .help("give it the columns `wins`, `draws` and `losses`, and no column of results"));
        }
        for column in [self.players[0], self.players[1], self.result] {
            let name = self.heading(column);
            if !name.is_empty() && headings.0.iter().filter(|other| *other == name).count() > 1 {
                return Err(Error::input(format!("two columns are headed `{name}`")).help(
                    format!("rename one, or give the columns by number, as in {COLUMNS} 1,2,3"),
                ));
            }
        }
        Ok(())
    }

    /// A warning if the players' columns had to be guessed. It is worded to follow "In FILE, ".
    pub fn guess_warning(&self) -> Option<String> {
        let are_named = |first: &[&str], second: &[&str]| {
            self.headings.is_named(self.players[0], first)
                && self.headings.is_named(self.players[1], second)
        };
        let [first, second] = self.players.map(|column| self.heading(column));
        let is_known = PLAYERS.iter().any(|known| are_named(&known[..1], &known[1..]));
        if !is_known && !are_named(&PEOPLE, &LEVELS) {
            return Some(format!(
                "`{first}` and `{second}` were taken for the players, and each result was read as \
                 the score of `{first}`. If that is wrong, use {COLUMNS}."
            ));
        }
        let is_black_first = are_named(&["white"], &["black"]) && self.players[1] < self.players[0];
        is_black_first.then(|| {
            format!(
                "1-0 was read as a win for `{first}`, though the `{second}` column comes first. If \
                 Black moves first in this game, add {COLUMNS} {second},{first},{}.",
                self.heading(self.result)
            )
        })
    }

    /// Parses the result cell `word` as the half points of the first player in `names`.
    pub fn read_result(&self, word: &str, names: [&str; 2]) -> Result<HalfPoints> {
        let heading = self.heading(self.result);
        if WON.contains(&heading) {
            return read_won(word);
        }
        let is_winner_column = heading == "winner";
        let mut by_word = result::both_sides(word).or_else(|| self.seat(word).map(won_by));
        if by_word.is_none() && !is_winner_column {
            by_word = result::of_first_player(word);
        }
        let by_name = names.iter().position(|&name| name == word && !name.is_empty()).map(won_by);

        // Files that rungs writes never give the winner's name, even if a player is named `first` or
        // `loss`. And under `score`, or beside a level, `1` is a point even if a player is named `1`.
        let is_of_run = self.pair.is_some() && self.counted.is_some();
        let is_of_play = self.helped.is_some() && self.headings.has("blind");
        let is_rungs_file = is_of_run || is_of_play;
        let never_names_winner =
            is_rungs_file || heading == "score" || (self.is_of_app && !is_winner_column);
        match (by_word, by_name) {
            (Some(result), _) if never_names_winner => Ok(result),
            (Some(one), Some(other)) if one != other => Err(ambiguous_result(word)),
            (None, Some(_)) if names[0] == names[1] && self.is_of_app => {
                Err(ambiguous_result(word))
            }
            (Some(result), _) | (_, Some(result)) => Ok(result),
            (None, None) if is_winner_column => Err(not_a_result(word)
                .help("write the winner's name, `first`, `second`, `draw`, or * if unfinished")),
            (None, None) => Err(not_a_result(word).help(
                "write 1-0, 0-1, 1/2-1/2, the first player's points, or * if unfinished; a \
                 spreadsheet turns 1-0 into a date unless the column is text",
            )),
        }
    }

    /// The seat that `word` refers to, if it is a word such as `first` or `black`, or the heading
    /// of a player's column.
    fn seat(&self, word: &str) -> Option<usize> {
        let letters = word.chars().filter(|letter| letter.is_alphanumeric());
        let is_heading = |&column: &usize| {
            let heading = self.heading(column);
            let lowercase = letters.clone().map(|letter| letter.to_ascii_lowercase());
            !heading.is_empty() && heading.chars().eq(lowercase)
        };
        let listed = |lists: [&[&str]; 2]| lists.iter().position(|words| is_one_of(word, words));
        let seat = self.players.iter().position(is_heading).or_else(|| listed(SEATS));
        seat.or_else(|| listed(SIDES_OF_APP).filter(|_| self.is_of_app))
    }
}

/// Refuses the header of the `games.csv` of a run that has other than two seats.
pub fn check_seats(row: &[&str]) -> Result<()> {
    let headings = Headings::new(row);
    if ["pairing", "pair", "player0", "score0"].iter().all(|name| headings.has(name)) {
        return Err(Error::input("these games are of a run with `seats`, and not of two players")
            .help("`rungs report` on its folder has the ratings"));
    }
    Ok(())
}

/// Parses a cell that says whether the first player won.
fn read_won(word: &str) -> Result<HalfPoints> {
    match cells::truth(word) {
        // Some databases write true as -1, but here that may as well be a loss.
        Some(true) if word != "-1" => Ok(WIN),
        Some(false) => Ok(LOSS),
        _ if cells::is_missing(word) => Ok(UNFINISHED),
        _ => result::both_sides(word).or_else(|| result::of_first_player(word)).ok_or_else(|| {
            not_a_result(word).help("write true, false, `draw`, or * if unfinished")
        }),
    }
}

fn not_a_result(word: &str) -> Error {
    let what = if word.is_empty() { "an empty cell".to_owned() } else { format!("`{word:.40}`") };
    Error::input(format!("{what} is not a result"))
}

fn ambiguous_result(word: &str) -> Error {
    Error::input(format!("`{word}` is both a player and a result")).help(
        "write the result as 1-0, 0-1 or 1/2-1/2, or head the column `score` if it has the first \
         player's points",
    )
}
