//! `rungs doctor`: tests an engine or a driver before it is trusted with a run.

mod driver;
mod engine;
mod strength_keys;

use serde::Serialize;

pub use driver::diagnose_driver;
pub use engine::EngineUnderTest;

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
    pub check: &'static str,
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
    fn ok(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, ok: true, message: message.into(), advice: None }
    }

    fn problem(check: &'static str, message: impl Into<String>, advice: &'static str) -> Self {
        Self { check, ok: false, message: message.into(), advice: Some(advice) }
    }
}
