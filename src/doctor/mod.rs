//! `rungs doctor`: tests an engine or a driver before it is trusted with a run.

mod driver;
mod engine;
mod games;
mod searches;
mod strength_keys;

use serde::Serialize;

pub use driver::diagnose_driver;
pub use engine::EngineUnderTest;

use crate::error::{Error, ErrorKind, Result};

/// Is told the name of each check as it begins.
pub type Report<'a> = &'a (dyn Fn(&str) + Sync);

#[derive(Serialize)]
pub struct Diagnosis {
    pub name: String,
    pub findings: Vec<Finding>,
    pub budgets: Vec<Usage>,
    /// The smallest budget at which the engine searches differently than with a budget of 1.
    pub smallest_budget: Option<u64>,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: String,
    pub ok: bool,
    pub message: String,
    pub advice: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Usage {
    pub asked: u64,
    /// The median over the test positions, if the engine reports its nodes.
    pub used: Option<u64>,
}

impl Diagnosis {
    fn new(name: String) -> Self {
        Self { name, findings: Vec::new(), budgets: Vec::new(), smallest_budget: None }
    }

    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.ok)
    }

    /// Records a finding, and returns whether its check passed.
    fn add(&mut self, finding: Finding) -> bool {
        let ok = finding.ok;
        self.findings.push(finding);
        ok
    }
}

impl Finding {
    fn ok(check: &str, message: impl Into<String>) -> Self {
        Self { check: check.to_owned(), ok: true, message: message.into(), advice: None }
    }

    fn problem(check: &str, message: impl Into<String>, advice: &'static str) -> Self {
        Self { ok: false, advice: Some(advice), ..Self::ok(check, message) }
    }

    /// The finding of a check that the program failed in. An interruption stays an error.
    fn unfinished(check: &str, error: Error, advice: &'static str) -> Result<Self> {
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        let message = format!("The test could not be finished: {}.", error.message());
        Ok(Self::problem(check, message, advice))
    }

    /// Makes a problem a mere note, unless it `matters` to the run.
    fn only_if(self, matters: bool) -> Self {
        Self { ok: self.ok || !matters, ..self }
    }
}
