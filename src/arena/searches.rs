//! All that an engine printed in each of its searches. It is kept only on request, and never stored.

/// The searches of one engine in one game.
#[derive(Clone, Debug, Default)]
pub struct SearchLog {
    /// Every line, each ending in a line feed.
    pub(super) output: String,
    searches: Vec<LoggedSearch>,
}

/// The times of one search in a [`SearchLog`].
#[derive(Clone, Copy, Debug)]
pub struct LoggedSearch {
    /// How many plies came before the search, the opening's included.
    pub ply: u32,
    pub elapsed_ms: u64,
    /// The time on the engine's clock afterwards. It is negative if the time ran out.
    pub left_ms: Option<i64>,
    /// Where the search's lines end in the log's output.
    end: usize,
}

impl SearchLog {
    /// Ends a search, whose lines have been added to the output.
    pub(super) fn end_search(&mut self, ply: u32, elapsed_ms: u64, left_ms: Option<i64>) {
        self.searches.push(LoggedSearch { ply, elapsed_ms, left_ms, end: self.output.len() });
    }

    /// The search after `ply` plies, with its lines.
    pub fn at(&self, ply: u32) -> Option<(LoggedSearch, &str)> {
        let index = self.searches.binary_search_by_key(&ply, |search| search.ply).ok()?;
        let search = self.searches[index];
        let start = self.searches[..index].last().map_or(0, |previous| previous.end);
        Some((search, &self.output[start..search.end]))
    }
}

/// All logs are equal, so that two records of the same game are equal whatever their engines printed.
impl PartialEq for SearchLog {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
