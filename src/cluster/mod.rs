//! Runs that are played on many machines. Each plays a share of the pairs into a journal of its
//! own, and one fold reads them all in index order, so no result depends on who played what.

mod gather;
mod missing;
mod origin;
mod parts;
mod sharding;
pub mod slurm;

pub use gather::Gatherer;
pub use origin::Origin;
pub use parts::Parts;
pub use sharding::{Sharding, tallies};
