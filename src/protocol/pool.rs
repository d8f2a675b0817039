//! A pool of running engines, each leased for one game at a time.

use std::sync::{Arc, Mutex};
use std::thread;

use super::running::{Engine, failure, shut_down};
use super::{EngineSetup, Fault, GameLimits, Lease, ProcessLog, ProtocolLog};
use crate::cancel::{Cancellation, lock};
use crate::error::Result;
use crate::game_api::History;

/// How many engines the pool may keep in addition to the peak number in use at once.
const SPARE_ENGINES: usize = 2;

#[derive(Default)]
pub struct Pool {
    state: Mutex<PoolState>,
    pub log: Option<Arc<ProtocolLog>>,
}

#[derive(Default)]
struct PoolState {
    /// The longest idle first.
    idle: Vec<Engine>,
    leased: usize,
    peak_leased: usize,
}

impl Pool {
    pub fn new(log: Option<Arc<ProtocolLog>>) -> Self {
        Self { state: Mutex::default(), log }
    }

    /// Leases an engine that is ready to play from `history`. A failure to get ready is an error,
    /// never a forfeit. `name` is its player's, for the log.
    pub fn lease(
        &self,
        name: &str,
        setup: &Arc<EngineSetup>,
        history: &History,
        limits: GameLimits,
        cancel: &Cancellation,
    ) -> Result<Lease<'_>> {
        let mut lease = Lease::new(self, self.take(setup, limits));
        // An engine that failed while idle does not forfeit this game. It is replaced.
        if let Some(engine) = &mut lease.engine {
            engine.process.pipes.log.iter().for_each(|log| log.rename(name));
            let Err(fault) = engine.new_game(history, limits, cancel) else { return Ok(lease) };
            if let Fault::Cancelled | Fault::Unsupported(_) = fault {
                let error = failure(&engine.process, setup, fault);
                lease.kill();
                return Err(error);
            }
            lease.replaced = Some((fault, lease.kill()));
        }
        let log = self.log.as_ref().map(|log| ProcessLog::new(log, name));
        let mut engine = Engine::start(setup, log, cancel)?;
        let ready = engine.new_game(history, limits, cancel);
        ready.map_err(|fault| failure(&engine.process, setup, fault))?;
        lease.engine = Some(engine);
        Ok(lease)
    }

    /// Takes an idle engine that suits this player. If there is none, shuts down surplus idle engines to
    /// make room for a new one.
    fn take(&self, setup: &Arc<EngineSetup>, limits: GameLimits) -> Option<Engine> {
        let mut state = lock(&self.state);
        state.leased += 1;
        state.peak_leased = state.peak_leased.max(state.leased);
        let matching =
            state.idle.iter().enumerate().filter(|(_, engine)| engine.suits(setup, limits));
        let thread = thread::current().id();
        if let Some((at, _)) = matching.max_by_key(|(_, engine)| engine.last_thread == thread) {
            return Some(state.idle.remove(at));
        }
        let excess =
            (state.idle.len() + state.leased).saturating_sub(state.peak_leased + SPARE_ENGINES);
        let evicted = state.idle.drain(..excess).collect();
        drop(state);
        shut_down(evicted);
        None
    }

    /// Ends a lease. `engine` is `None` if it has failed.
    pub(super) fn give_back(&self, mut engine: Option<Engine>) {
        shut_down(Vec::from_iter(engine.take_if(|engine| !engine.is_reusable())));
        let mut state = lock(&self.state);
        state.leased -= 1;
        state.idle.extend(engine);
    }

    pub fn shut_down(&self) {
        let idle = std::mem::take(&mut lock(&self.state).idle);
        shut_down(idle);
    }
}
