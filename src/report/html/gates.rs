//! A section of the page for each gate, such as the speed gate.

use askama::Template;

use super::common::{HtmlTable, Prose};
use crate::analysis::{Gate, Summary};
use crate::report::prose::Names;
use crate::report::verdict::{gate_paragraphs, gate_table};

#[derive(Template)]
#[template(path = "gate.html")]
pub struct GateSection<'a> {
    gate: &'a Gate,
    table: Option<HtmlTable>,
    paragraphs: Vec<Prose>,
}

impl<'a> GateSection<'a> {
    pub fn new(summary: &Summary, gate: &'a Gate) -> Self {
        let names = Names::of(summary);
        let paragraphs = gate_paragraphs(summary, gate);
        Self {
            gate,
            table: gate_table(gate).map(HtmlTable),
            paragraphs: paragraphs.iter().map(|text| Prose::new(&names, text)).collect(),
        }
    }
}
