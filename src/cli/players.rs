//! The flags that describe players.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

/// The words of each `--engine`. The derive macro cannot keep a flag's occurrences apart.
pub struct Engines(pub Vec<Vec<String>>);

impl Args for Engines {
    fn augment_args(command: Command) -> Command {
        let help = "A player: cmd= or bot=, and any of name= args= dir= proto= nodes= depth= \
                    st=SECONDS tc=10+0.1 timemargin=MS random_moves= option.NAME=";
        let engine = Arg::new("engine").long("engine").value_name("KEY=VALUE").num_args(1..);
        command.arg(engine.action(ArgAction::Append).help(help))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Engines {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences::<String>("engine").into_iter().flatten();
        Ok(Self(occurrences.map(|words| words.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|engines| *self = engines)
    }
}

/// A game and one built-in bot.
#[derive(Args)]
pub struct BotFlags {
    /// The game: xiangqi, chess, gomoku or battleship
    #[arg(long)]
    pub game: String,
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
    /// Other keys of a rung, such as piece_points=FILE
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    set: Vec<String>,
    /// The game's seed, which separates equal moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl BotFlags {
    /// The bot as `KEY=VALUE` words.
    pub fn player(&self) -> Vec<String> {
        let flags = [("bot", &self.bot), ("nodes", &self.nodes), ("depth", &self.depth)];
        let flags =
            flags.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)));
        flags.chain(self.set.iter().cloned()).collect()
    }
}
