//! All that an engine printed in each of its searches. It is kept only on request, and never stored.

/// The searches of one engine in one game.
#[derive(Clone, Debug, Default)]
pub struct SearchLog {
    /// Every line, each ending in a line feed.
    pub(super) output: String,
    searches: Vec<Search>,
}

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many plies came before it, the opening's included.
    pub ply: u32,
    pub elapsed_ms: u64,
    /// The time on the engine's clock afterwards. It is negative if the time ran out.
    pub left_ms: Option<i64>,
    /// Where its lines end in the log's output.
    end: usize,
}

impl SearchLog {
    /// Ends a search, whose lines have been added to the output.
    pub(super) fn end_search(&mut self, ply: u32, elapsed_ms: u64, left_ms: Option<i64>) {
        self.searches.push(Search { ply, elapsed_ms, left_ms, end: self.output.len() });
    }

    /// The search after `ply` plies, with its lines.
    pub fn at(&self, ply: u32) -> Option<(Search, &str)> {
        let at = self.searches.binary_search_by_key(&ply, |search| search.ply).ok()?;
        let start = at.checked_sub(1).map_or(0, |before| self.searches[before].end);
        Some((self.searches[at], &self.output[start..self.searches[at].end]))
    }
}

/// Games are compared without it.
impl PartialEq for SearchLog {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
