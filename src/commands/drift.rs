//! Compares a run with a stored one.
