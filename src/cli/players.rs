//! The flags that describe players.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::catalog::REFEREE;
use crate::spec::Section;
use crate::spec::engine_words::names_engine;
use crate::spec::flags::Flags;

/// The words of each `--engine`. The derive macro cannot keep a flag's occurrences apart.
pub struct Engines(pub Vec<Vec<String>>);

impl Args for Engines {
    fn augment_args(command: Command) -> Command {
        let help = "A player: cmd= or bot=, and any of name= args= dir= proto= nodes= depth= \
                    st=SECONDS tc=10+0.1 timemargin=MS random_moves= option.NAME=, or any other word of \
                    fastchess or cutechess";
        let engine = Arg::new("engine")
            .long("engine")
            .value_name("KEY=VALUE")
            .num_args(1..)
            .action(ArgAction::Append)
            .help(help);
        command.arg(engine)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Engines {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences::<String>("engine").into_iter().flatten();
        let engines = occurrences.map(|words| words.cloned().collect()).collect();
        Ok(Self(engines))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// A game and its players, from a file or from flags.
#[derive(Args)]
pub struct PlayersArgs {
    /// A file, in place of the flags that describe the game and the players
    #[arg(conflicts_with_all = ["game", "engine", "each", "rules", "driver", "referee", "openings"])]
    #[arg(conflicts_with_all = ["resign", "draw", "max_moves", "tb"])]
    pub file: Option<PathBuf>,
    /// The game: xiangqi, chess, gomoku, battleship, go, driver or referee
    #[arg(long, required_unless_present_any = ["file", "referee"])]
    game: Option<String>,
    #[command(flatten)]
    engines: Engines,
    /// Defaults for every player
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    each: Vec<String>,
    /// A book, then any of format= order= plies= start= policy=; a match reads it in order, and a
    /// check shuffles it. Or from=start, for the usual starting position
    /// [default: generated from the seed]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    openings: Vec<String>,
    /// Rule choices, such as variant=960
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
    /// The program that plays whole games: cmd= args= dir=
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    driver: Vec<String>,
    /// The program that knows the rules: cmd= args= dir= proto=, or variant= for pyffish's
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    referee: Vec<String>,
    /// Adjudicate losses: score=N movecount=N, and optionally twosided=true
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    resign: Vec<String>,
    /// Adjudicate draws: score=N movecount=N, and optionally movenumber=N
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    draw: Vec<String>,
    /// Adjudicate a draw after this many moves by each side
    #[arg(long, value_name = "N")]
    max_moves: Option<String>,
    /// Adjudicate chess by the Syzygy tables in these folders, then any of pieces=N ignore50=true
    /// adjudicate=win_loss|draw
    #[arg(long, value_name = "PATHS", num_args = 1..)]
    tb: Vec<String>,
}

impl PlayersArgs {
    /// The flags as the tables of a file.
    pub fn flags(&self) -> Flags {
        let Engines(engines) = &self.engines;
        self.read_flags(engines.iter().any(|words| names_engine(words)))
    }

    /// As [`Self::flags`], where a build gives the players their program.
    pub fn flags_for_builds(&self) -> Flags {
        self.read_flags(self.driver.is_empty())
    }

    fn read_flags(&self, has_engine: bool) -> Flags {
        let Engines(engines) = &self.engines;
        let mut flags = Flags::default();
        flags.has_engine = has_engine;

        let implied_game = if self.referee.is_empty() { None } else { Some(REFEREE) };
        flags.value("--game", &["game"], self.game.as_deref().or(implied_game));
        flags.table("--referee", &["referee"], &self.referee);
        flags.value("--max-moves", &["adjudication", "max_moves"], self.max_moves.as_ref());
        flags.table("--resign", &["adjudication", "resign"], &self.resign);
        flags.table("--draw", &["adjudication", "draw"], &self.draw);
        flags.table("--rules", &["rules"], &self.rules);
        flags.table("--driver", &["driver"], &self.driver);
        flags.table("--each", &["player"], &self.each);
        flags.table("--tb", &["adjudication", "tb"], &with_first_key("path", &self.tb));
        flags.table("--openings", &["openings"], &with_first_key("file", &self.openings));
        for words in engines {
            flags.engine("--engine", words);
        }
        flags
    }
}

/// `words` with `key=` put before the first, which may leave it out: `--openings book.epd` stands for
/// `--openings file=book.epd`. Words that begin with `from=` name no file.
fn with_first_key(key: &str, words: &[String]) -> Vec<String> {
    let prefix = format!("{key}=");
    let mut words = words.to_vec();
    if let Some(first) = words.first_mut()
        && !first.starts_with(&prefix)
        && !first.starts_with("from=")
    {
        first.insert_str(0, &prefix);
    }
    words
}

/// One built-in bot, and the rules of its game.
#[derive(Args)]
pub struct BotArgs {
    /// Rule choices, such as repetition=draw
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    pub rules: Vec<String>,
    /// The bot [default: the game's searching bot]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// The bot's budget
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
    /// The bot's depth limit
    #[arg(long, value_name = "N")]
    depth: Option<String>,
    /// Picks among the bot's moves by a softmax of their scores, at this temperature
    #[arg(long, value_name = "POINTS")]
    temperature: Option<String>,
    /// How far below its best move the bot may go
    #[arg(long, value_name = "POINTS")]
    max_loss: Option<String>,
    /// How much the temperature favours the moves that people play
    #[arg(long, value_name = "POWER")]
    prior_weight: Option<String>,
    /// Other keys of a rung, such as piece_points=FILE
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    set: Vec<String>,
}

impl BotArgs {
    /// The flags of the game, and the bot's table if any flag describes one.
    pub fn flags(&self, game: &str) -> (Flags, Option<Section>) {
        let mut flags = Flags::default();
        flags.value("--game", &["game"], Some(game));
        flags.table("--rules", &["rules"], &self.rules);

        let mut bot = Section::default();
        let keys = [
            ("bot", &self.bot),
            ("nodes", &self.nodes),
            ("depth", &self.depth),
            ("temperature", &self.temperature),
            ("max_loss", &self.max_loss),
            ("prior_weight", &self.prior_weight),
        ];
        for (key, value) in keys {
            let flag = format!("--{}", key.replace('_', "-"));
            flags.value_in(&mut bot, &flag, &[key], value.as_ref());
        }
        if !self.set.is_empty() {
            bot = flags.read_words("--set", &self.set).over(&bot);
        }

        let is_given = !self.set.is_empty() || keys.iter().any(|(_, value)| value.is_some());
        (flags, is_given.then_some(bot))
    }
}
