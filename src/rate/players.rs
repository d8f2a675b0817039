//! The players that the files name, each with a number.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::text::number::grouped;

const MAX_PLAYERS: usize = 10_000_000;

/// About the least memory that rating a player takes.
const BYTES_A_PLAYER: usize = 800;

const MAX_NAME: usize = 200;

#[derive(Default)]
pub struct Players {
    names: Vec<Box<str>>,
    numbers: HashMap<Box<str>, u32>,
}

impl Players {
    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, player: u32) -> &str {
        &self.names[player as usize]
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    /// The number of the player of this name, who is added if they are new.
    pub fn number(&mut self, name: &str) -> Result<u32> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        self.check_room()?;
        if name.chars().count() > MAX_NAME || name.contains(char::is_control) {
            return Err(Error::input("a name here is too long, or holds a control character")
                .help(format!("use up to {MAX_NAME} printable characters")));
        }
        let number = self.names.len() as u32;
        self.names.push(name.into());
        self.numbers.insert(name.into(), number);
        Ok(number)
    }

    /// Adds a second player with the name of `player`. [`Self::find`] still gives the first.
    pub fn add_namesake(&mut self, player: u32) -> u32 {
        self.names.push(self.name(player).into());
        self.names.len() as u32 - 1
    }

    pub fn is_namesake(&self, player: u32) -> bool {
        player as usize >= self.numbers.len()
    }

    fn check_room(&self) -> Result<()> {
        let count = self.count();
        if count == MAX_PLAYERS {
            let limit = grouped(MAX_PLAYERS as u64);
            return Err(Error::input(format!(
                "this game brings the number of players over the limit of {limit}"
            ))
            .help("check that the right columns are read, or rate fewer players at once"));
        }
        // A failed allocation would abort the process, so room for twice as many is tried first.
        let mut probe = Vec::<u8>::new();
        if count.is_power_of_two() && probe.try_reserve_exact(2 * count * BYTES_A_PLAYER).is_err() {
            return Err(Error::input(format!(
                "there is not enough memory to rate over {} players",
                grouped(count as u64)
            ))
            .help("rate fewer at once, or allow the process more memory"));
        }
        std::hint::black_box(probe);
        Ok(())
    }
}
