//! Finds the budgets that make an even ladder.
