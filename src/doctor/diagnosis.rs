//! What the doctor has found out about one program.

use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};

/// A function that is told the name of each check as the check begins.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

#[derive(Serialize)]
pub struct Diagnosis {
    pub name: String,
    pub findings: Vec<Finding>,
    /// The node budgets that the engine was tried at, in rising order.
    pub budgets: Vec<Usage>,
    /// The smallest budget at which the engine searches differently than with the least one tried.
    pub smallest_budget: Option<u64>,
}

/// The result of one check.
#[derive(Serialize)]
pub struct Finding {
    pub check: String,
    pub ok: bool,
    pub message: String,
    pub advice: Option<&'static str>,
}

/// How many nodes an engine used of one budget.
#[derive(Serialize)]
pub struct Usage {
    pub asked: u64,
    /// The median over the test positions, if the engine reports its nodes.
    pub used: Option<u64>,
}

impl Diagnosis {
    pub(super) fn new(name: String) -> Self {
        Self { name, findings: Vec::new(), budgets: Vec::new(), smallest_budget: None }
    }

    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.ok)
    }

    /// Records a finding, and returns whether its check passed.
    pub(super) fn add(&mut self, finding: Finding) -> bool {
        let ok = finding.ok;
        self.findings.push(finding);
        ok
    }
}

impl Finding {
    pub(super) fn ok(check: &str, message: impl Into<String>) -> Self {
        Self { check: check.to_owned(), ok: true, message: message.into(), advice: None }
    }

    /// A finding that comes with advice, and does not fail the program.
    pub(super) fn note(check: &str, message: impl Into<String>, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..Self::ok(check, message) }
    }

    pub(super) fn problem(check: &str, message: impl Into<String>, advice: &'static str) -> Self {
        Self { ok: false, ..Self::note(check, message, advice) }
    }

    /// The finding of a check during which the program failed. An interruption stays an error.
    pub(super) fn unfinished(check: &str, error: Error, advice: &'static str) -> Result<Self> {
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        let message = format!("The test could not be finished: {}.", error.message());
        Ok(Self::problem(check, message, advice))
    }

    /// Turns a problem into a note, unless it `matters` to the run.
    pub(super) fn problem_only_if(self, matters: bool) -> Self {
        Self { ok: self.ok || !matters, ..self }
    }
}
