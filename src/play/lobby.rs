//! Gives each browser that is playing a table of its own, and hands its requests to that table.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use super::game::{Answer, PlayTest};
use super::names::is_same_name;
use super::request::{Action, Turn};
use super::secret::BrowserId;
use super::table::Table;
use crate::cancel::lock;
use crate::error::{Error, Result};

/// The most tables, and so about the most engines that run at once. With more people than this, the
/// one who has been idle longest gives up their table. Their game is kept.
const MAX_TABLES: usize = 64;

pub struct Lobby {
    test: Arc<PlayTest>,
    /// The table that was used last comes last. `None` once the lobby is closed.
    tables: Mutex<Option<Vec<Table>>>,
}

impl Lobby {
    pub fn new(test: Arc<PlayTest>) -> Self {
        Self { test, tables: Mutex::new(Some(Vec::new())) }
    }

    pub fn test(&self) -> &PlayTest {
        &self.test
    }

    /// Carries out the `action` of a page that shows the turn `seen`, and waits for the answer. An
    /// error means that the request may be sent again later.
    pub fn answer(
        &self,
        browser: &BrowserId,
        is_local: bool,
        seen: Turn,
        action: Action,
    ) -> Result<Answer> {
        let ledger = &self.test.ledger;
        ledger.retry();

        let browser = if is_local { self.inherit(browser, &action) } else { browser.clone() };
        let game = ledger.game_of(&browser);
        if game.is_none() && matches!(action, Action::Show | Action::Reply) {
            return Ok(Answer::default());
        }

        let interrupts = action.ends_thinking() && action.fits(&seen, game.as_ref());
        let answer = self.send(&browser, seen, action, interrupts)?;
        answer.recv().map_err(|_| Error::broken("The game could not be reached. Try again."))
    }

    /// Whose game a request from this machine is about.
    ///
    /// A folder of format 2 has one game, of whoever sat at this machine. It is shown to each browser
    /// there that has no game, until one of them plays on.
    fn inherit(&self, browser: &BrowserId, action: &Action) -> BrowserId {
        let ledger = &self.test.ledger;
        let Some(game) = ledger.game_of(&BrowserId::nobody()) else { return browser.clone() };
        if ledger.game_of(browser).is_some() {
            return browser.clone();
        }
        match action {
            Action::Show => return BrowserId::nobody(),
            // Someone else's new game must not resign the old one.
            Action::New(new)
                if game.ending.is_none() && !is_same_name(&new.person, &game.person) => {}
            _ => ledger.hand_over(&BrowserId::nobody(), browser),
        }
        browser.clone()
    }

    fn send(
        &self,
        browser: &BrowserId,
        seen: Turn,
        action: Action,
        interrupts: bool,
    ) -> Result<Receiver<Answer>> {
        let mut tables = lock(&self.tables);
        let tables = tables.as_mut().ok_or_else(|| Error::broken("The server is stopping."))?;

        let table = self.take_table(tables, browser)?;
        let answer = table.send(seen, action, interrupts);
        tables.push(table);
        answer
    }

    /// Takes out of `tables` the one of `browser`. If it has none, it is given one.
    fn take_table(&self, tables: &mut Vec<Table>, browser: &BrowserId) -> Result<Table> {
        if let Some(index) = tables.iter().position(|table| table.browser() == browser) {
            return Ok(tables.remove(index));
        }
        if tables.len() < MAX_TABLES {
            return Table::new(Arc::clone(&self.test), browser.clone());
        }
        let Some(index) = tables.iter().position(Table::is_idle) else {
            return Err(Error::broken(format!(
                "{MAX_TABLES} people are waiting for a move, which is the limit."
            )));
        };
        let mut table = tables.remove(index);
        table.give_to(browser.clone());
        Ok(table)
    }

    /// Stops every search, waits for the tables, and ends the engines.
    pub fn close(&self) {
        let tables = lock(&self.tables).take().unwrap_or_default();
        for table in &tables {
            table.stop_thinking();
        }
        for table in tables {
            table.close();
        }
        self.test.shut_down();
    }
}
