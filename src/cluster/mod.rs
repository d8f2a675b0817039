//! Runs that are played on many machines. Each machine plays a share of the pairs into its own
//! journal. The journals are merged in index order, so no result depends on which machine played
//! which pair.

mod journal_kind;
mod merge_inputs;
mod merger;
mod missing;
mod sharding;
pub mod slurm;

pub use journal_kind::JournalKind;
pub use merge_inputs::MergeInputs;
pub use merger::JournalMerger;
pub use sharding::{Sharding, tallies};
