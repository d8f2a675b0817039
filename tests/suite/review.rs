//! `rungs review`.
