//! Stands in on a system where the gate is refused before anything is timed.

use std::time::Duration;

pub struct CpuClock;

impl CpuClock {
    pub fn tick() -> Duration {
        Duration::ZERO
    }

    pub fn of_this_thread() -> Self {
        Self
    }

    pub fn of_processes(_ids: &[u32]) -> Self {
        Self
    }

    pub fn read(&self) -> Duration {
        Duration::ZERO
    }
}

pub enum StateReader {}

impl StateReader {
    pub fn for_this_thread() -> Option<Self> {
        None
    }

    pub fn own_thread_is_runnable(&self) -> bool {
        match *self {}
    }

    pub fn has_runnable_thread(&self, _process: u32) -> bool {
        match *self {}
    }
}
