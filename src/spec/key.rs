//! [`Key`]: one row of the table of keys in `keys.rs`.

/// A key that a table of a file may have.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// What an editor shows beside the key.
    pub description: &'static str,
    /// `None` if the key has no default, or if its default depends on other keys.
    pub default: Option<Literal>,
    pub is_required: bool,
}

/// The kind of value that a key takes. Numbers and flags may also be written as strings.
#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// A list of strings or numbers.
    Texts,
    /// A string, or a list as in `Texts`.
    TextOrTexts,
    /// One of these words.
    Word(&'static [&'static str]),
    /// True or false.
    Flag,
    /// True, false or one of these words.
    FlagOrWord(&'static [&'static str]),
    /// A whole number, which may be written as in `6k`.
    Count,
    /// True, false or a count.
    FlagOrCount,
    /// A count, or -1 for no limit.
    CountOrUnlimited,
    /// A fraction or a percentage.
    Share,
    Integer,
    IntegerWithin {
        least: usize,
        most: usize,
    },
    ZeroOrOne,
    Number,
    NumberWithin {
        least: f64,
        most: f64,
    },
    /// A list of exactly two numbers.
    TwoNumbers,
    /// Seconds, or a time control.
    Time,
    /// A list of lists of seats.
    Teams,
    /// The name of a game.
    Game,
    /// The name of a built-in bot.
    Bot,
    /// The name of an engine protocol.
    Protocol,
    /// A table with the keys of these lists.
    Table(&'static [&'static [Key]]),
    /// A table whose keys are up to a game or a program.
    OpenTable,
    /// A table with the keys of a player.
    Player,
    /// A list of tables, each of which is a player.
    Players {
        least: usize,
        most: usize,
    },
}

/// A key's default value.
#[derive(Clone, Copy)]
pub enum Literal {
    Count(u64),
    Number(f64),
    Flag(bool),
    Word(&'static str),
}

/// An optional key with no default.
pub const fn key(name: &'static str, kind: Kind, description: &'static str) -> Key {
    Key { name, kind, description, default: None, is_required: false }
}

impl Key {
    pub const fn default(self, value: Literal) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }
}

/// Gives the name, so that a list of keys can be passed to `Section::allow`.
impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// The names of `keys`, to be joined with those that a game or a bot has read.
pub fn names(keys: &[Key]) -> Vec<String> {
    keys.iter().map(|key| key.name.to_owned()).collect()
}
