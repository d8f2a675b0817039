//! Ratings from files of games.
