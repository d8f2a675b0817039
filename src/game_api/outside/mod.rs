//! An outside referee: the user's program that knows a game's rules, behind [`Referee`].
//!
//! Its positions are written as `seed N`, or as a line of the book, and then any `moves`.

mod reply;
mod state;

use std::sync::atomic::AtomicU64;

pub use self::reply::Reply;
use self::state::State;
use super::notation::{book_lines, cut, split_moves};
use super::{BotId, BotInfo, GameState, History, Protocol, RANDOM_BOT, RecordFormat, Referee};
use super::{Seat, Settings, Versions};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::text::{span_of, unknown};

/// A program's failure that a restart made good: what happened, and the traffic before it.
pub type Restart = (String, String);

/// The way to the referee's program.
pub trait Connection: Send + Sync {
    /// The reply to `request`. The program is restarted if it fails, up to a limit.
    fn ask(
        &self,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
    ) -> Result<Reply>;
}

pub struct OutsideReferee {
    /// `None` where no program may run, as while a file is read or a report is written.
    pub connection: Option<Box<dyn Connection>>,
    protocols: Vec<Protocol>,
    /// The JSON fields that every request has, each after a comma.
    settings: String,
    next_id: AtomicU64,
}

/// The seed of a generated opening.
pub fn seed_of(opening: &str) -> Option<u64> {
    opening.strip_prefix("seed ")?.parse().ok()
}

impl OutsideReferee {
    /// Reads the keys of `[referee]` that are not those of its program.
    pub fn new(settings: &mut Settings) -> Result<Self> {
        let variant = settings.text("variant", "")?;
        if variant.len() > 100 || variant.contains(char::is_control) {
            return Err(Error::input("`variant` is not a name")
                .help("write it as engines do, as in crazyhouse"));
        }
        let usual = match &*variant {
            "" => Protocol::JSON.name,
            "shogi" => "usi",
            _ => "uci",
        };
        let mut names = Protocol::NAMES;
        let default = settings.choice("protocol", usual, &names.map(|it| (it, it)))?;
        names.sort_by_key(|name| *name != default);
        let fields = format!(r#","variant":{},"protocol":"{default}""#, serde_json::json!(variant));
        let common = Protocol {
            board_size: settings.optional_count("size", 2..=25)?.map(|size| size as u8),
            variant: (!variant.is_empty()).then(|| &*variant.leak()),
            has_outside_referee: true,
            ..Protocol::JSON
        };
        Ok(Self {
            connection: None,
            protocols: names.map(|name| Protocol { name, ..common }).into(),
            settings: common.variant.map_or(String::new(), |_| fields),
            next_id: AtomicU64::default(),
        })
    }

    /// Plays the moves of `text`, and hands `visit` each with the seat that makes it.
    fn walk(
        &self,
        text: &str,
        (seed, cancel): (u64, &Cancellation),
        visit: &mut dyn FnMut(Seat, &str),
    ) -> Result<State<'_>> {
        let (opening, moves) = split_moves(text);
        let mut state = match seed_of(opening) {
            Some(seed) => State::new(self, None, seed, cancel),
            None => State::new(self, Some(opening), seed, cancel),
        }?;
        for mv in moves.split_whitespace() {
            visit(state.turn(), mv);
            state.play(mv)?;
        }
        Ok(state)
    }
}

impl Referee for OutsideReferee {
    fn is_outside(&self) -> bool {
        true
    }

    fn versions(&self) -> Versions {
        Versions { rules: 1, openings: 1 }
    }

    fn seat_names(&self) -> [&'static str; 2] {
        ["First", "Second"]
    }

    fn protocols(&self) -> Vec<Protocol> {
        self.protocols.clone()
    }

    fn record_format(&self) -> Option<RecordFormat> {
        None
    }

    fn bots(&self) -> Vec<BotInfo> {
        vec![RANDOM_BOT]
    }

    fn add_bot(&mut self, name: &str, _: &mut Settings) -> Result<(BotId, BotInfo)> {
        let bot = name.eq_ignore_ascii_case(RANDOM_BOT.name).then_some((BotId(0), RANDOM_BOT));
        bot.ok_or_else(|| {
            unknown("bot", name, &[RANDOM_BOT.name]).help("name a program with `cmd`")
        })
    }

    fn opening(&self, seed: u64) -> String {
        format!("seed {seed}")
    }

    fn start_for_people(&self, seed: u64) -> String {
        self.opening(seed)
    }

    fn read_book(
        &self,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let mut lines = book_lines(text);
        lines
            .try_for_each(|line| add(cut(line, plies)).map_err(|it| it.inside(span_of(line, text))))
    }

    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>> {
        self.set_up_game(position, 0, &Cancellation::default())
    }

    fn set_up_game(
        &self,
        position: &str,
        seed: u64,
        cancel: &Cancellation,
    ) -> Result<Box<dyn GameState + '_>> {
        Ok(Box::new(self.walk(position, (seed, cancel), &mut |_, _| {})?))
    }

    fn history(&self, position: &str) -> Result<History> {
        Ok(self.set_up(position)?.history().unwrap_or_default())
    }

    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()> {
        self.walk(position, (0, &Cancellation::default()), visit).map(drop)
    }
}
