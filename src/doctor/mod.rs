//! `rungs doctor`: tests an engine or a driver before it is trusted with a run.

mod boards;
mod budgets;
mod diagnosis;
mod driver;
mod engine;
mod examination;
mod games;
mod strength_keys;

pub use diagnosis::Diagnosis;
pub use driver::diagnose_driver;
pub use engine::{BudgetCheck, EngineUnderTest};
