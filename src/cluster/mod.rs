//! Runs that are played on many machines.
