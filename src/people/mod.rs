//! The levels' ratings for people, from people's games.
