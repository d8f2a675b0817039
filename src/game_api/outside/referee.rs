//! The [`Referee`] whose games ask the user's program about the rules.

use std::sync::atomic::AtomicU64;

use super::Connection;
use super::state::{OutsideState, RefereeLink};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::notation::{cut, read_book_lines, split_moves};
use crate::game_api::{
    AddOpening, BotId, BotInfo, GameState, History, Protocol, RANDOM_BOT, RecordFormat, Referee,
    Seat, Settings, Versions,
};
use crate::text::unknown;

const MAX_VARIANT_BYTES: usize = 100;

/// The referee of a game whose rules are in the user's program.
pub struct OutsideReferee {
    /// `None` where no program may run, as while a file is read or a report is written.
    pub connection: Option<Box<dyn Connection>>,
    /// Every protocol, the default first.
    protocols: Vec<Protocol>,
    /// The JSON fields that every request has, each after a comma.
    common_fields: String,
    /// The `id` of the next request, of whichever game.
    next_id: AtomicU64,
}

/// The seed of a generated opening, which is written as `seed N`.
pub fn seed_of(opening: &str) -> Option<u64> {
    opening.strip_prefix("seed ")?.parse().ok()
}

/// The seed and the line of an opening that is written as `seed N from LINE`.
fn seed_and_line(opening: &str) -> Option<(u64, &str)> {
    let (seed, line) = opening.split_once(" from ")?;
    Some((seed_of(seed)?, line))
}

/// The players' protocol under a referee that names none.
pub fn usual_protocol(variant: Option<&str>) -> &'static str {
    match variant {
        None => Protocol::JSON.name,
        Some("shogi") => "usi",
        Some(_) => "uci",
    }
}

/// Whether a player can read the moves and positions that the referee of a variant writes for its own
/// protocol. USI has a notation of its own, and a bot that speaks JSON takes any.
pub fn shares_notation(of_player: &str, of_referee: &str) -> bool {
    of_player == Protocol::JSON.name || (of_player == "usi") == (of_referee == "usi")
}

impl OutsideReferee {
    /// Reads the keys of `[referee]` that are not those of its program.
    pub fn new(settings: &mut Settings) -> Result<Self> {
        let variant = read_variant(settings)?;
        let choices = Protocol::NAMES.map(|name| (name, name));
        let default_protocol = settings.choice("protocol", usual_protocol(variant), &choices)?;
        let board_size = settings.optional_count("size", 2..=25)?.map(|size| size as u8);

        let mut names = Protocol::NAMES;
        names.sort_by_key(|&name| name != default_protocol);
        let protocols = names.map(|name| Protocol {
            variant,
            board_size,
            has_outside_referee: true,
            ..Protocol::new(name)
        });

        let common_fields = match variant {
            Some(variant) => {
                let variant = serde_json::json!(variant);
                format!(r#","variant":{variant},"protocol":"{default_protocol}""#)
            }
            None => String::new(),
        };
        Ok(Self {
            connection: None,
            protocols: protocols.into(),
            common_fields,
            next_id: AtomicU64::default(),
        })
    }

    fn connection(&self) -> Result<&dyn Connection> {
        let connection = self.connection.as_deref();
        connection.ok_or_else(|| Error::input("only its referee knows this game's rules"))
    }

    /// Sets up `POSITION moves MOVE...`, and hands `visit` each move with the seat that makes it.
    /// A generated opening has a seed of its own, and one from a book is sent with `game_seed`.
    fn walk(
        &self,
        text: &str,
        game_seed: u64,
        cancel: &Cancellation,
        visit: &mut dyn FnMut(Seat, &str),
    ) -> Result<OutsideState<'_>> {
        let link = RefereeLink {
            connection: self.connection()?,
            common_fields: &self.common_fields,
            next_id: &self.next_id,
            cancel: cancel.clone(),
        };

        let (opening, moves) = split_moves(text);
        let mut state = if let Some(opening_seed) = seed_of(opening) {
            OutsideState::new(link, None, opening_seed)?
        } else {
            let (seed, line) = seed_and_line(opening).unwrap_or((game_seed, opening));
            OutsideState::new(link, Some(line), seed)?
        };
        for mv in moves.split_whitespace() {
            visit(state.turn(), mv);
            state.play(mv)?;
        }
        Ok(state)
    }
}

/// The key `variant`, if it is set. Its text is leaked, since a [`Protocol`] holds static names.
fn read_variant(settings: &mut Settings) -> Result<Option<&'static str>> {
    let variant = settings.text("variant", "")?;
    if variant.is_empty() {
        return Ok(None);
    }
    if variant.len() > MAX_VARIANT_BYTES || variant.contains(char::is_control) {
        return Err(Error::input("`variant` is not a name")
            .help("write it as engines do, as in crazyhouse"));
    }
    Ok(Some(variant.leak()))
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
        if !name.eq_ignore_ascii_case(RANDOM_BOT.name) {
            return Err(unknown("bot", name, &[RANDOM_BOT.name]).help("name a program with `cmd`"));
        }
        Ok((BotId(0), RANDOM_BOT))
    }

    fn opening(&self, seed: u64) -> String {
        format!("seed {seed}")
    }

    fn start_for_people(&self, seed: u64) -> String {
        self.opening(seed)
    }

    fn usual_start(&self, seed: u64) -> Result<String> {
        let generated = self.opening(seed);
        let state =
            self.walk(&generated, seed, self.connection()?.cancellation(), &mut |_, _| {})?;
        Ok(match state.usual_start() {
            Some(line) => format!("{generated} from {line}"),
            None => generated,
        })
    }

    fn read_book(&self, text: &str, plies: u32, add: AddOpening) -> Result<()> {
        read_book_lines(text, &mut |opening| add(cut(opening, plies)))
    }

    fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>> {
        self.set_up_game(position, 0, self.connection()?.cancellation())
    }

    fn set_up_game(
        &self,
        position: &str,
        seed: u64,
        cancel: &Cancellation,
    ) -> Result<Box<dyn GameState + '_>> {
        Ok(Box::new(self.walk(position, seed, cancel, &mut |_, _| {})?))
    }

    fn history(&self, position: &str) -> Result<History> {
        Ok(self.set_up(position)?.history().unwrap_or_default())
    }

    fn moves_for_people(&self, position: &str, visit: &mut dyn FnMut(Seat, &str)) -> Result<()> {
        self.walk(position, 0, self.connection()?.cancellation(), visit)?;
        Ok(())
    }
}
