//! Work on many items at once, with a result that does not depend on the number of threads.

use rayon::prelude::*;

use crate::error::Result;

/// The result of `work` for each of `items`, in their order. If any fails, the error is that of the
/// earliest, and later items are no longer started.
pub fn map_in_parallel<'a, I: Sync, T: Send>(
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
    // Items differ much in cost, so each is a job of its own.
    let jobs = items.par_iter().zip(&mut results).with_max_len(1);
    let first_error = jobs.find_map_first(|(item, result)| match work(item) {
        Ok(value) => {
            *result = Some(value);
            None
        }
        Err(error) => Some(error),
    });
    match first_error {
        Some(error) => Err(error),
        None => Ok(results.into_iter().flatten().collect()),
    }
}

/// Does `work` on `items` in order, until `wanted` results count or no item is left. Returns a
/// result for each item that was reached.
///
/// Each batch has only as many items as are still wanted. So the same items are reached as if they
/// were taken one by one.
pub fn map_until<'a, I: Sync, T: Send>(
    items: &'a [I],
    wanted: usize,
    work: impl Fn(&'a I) -> Result<T> + Sync,
    counts: impl Fn(&T) -> bool,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    let mut missing = wanted;
    while missing > 0 && results.len() < items.len() {
        let rest = &items[results.len()..];
        let batch = map_in_parallel(&rest[..missing.min(rest.len())], &work)?;
        missing -= batch.iter().filter(|result| counts(result)).count();
        results.extend(batch);
    }
    Ok(results)
}
