//! A section of the page for each gate, such as the speed gate.

use askama::Template;

use super::common::{HtmlTable, Prose, tone};
use crate::analysis::{Gate, GateRow, Summary};
use crate::report::prose::Names;
use crate::report::verdict::{gate_paragraphs, gate_table};
use crate::stats::Verdict;

/// In a table of more rows than this, those that passed are hidden until the reader unfolds them.
const MAX_UNFOLDED_ROWS: usize = 8;

#[derive(Template)]
#[template(path = "gate.html")]
pub struct GateSection<'a> {
    gate: &'a Gate,
    tone: &'static str,
    table: Option<HtmlTable>,
    folded: Option<HtmlTable>,
    paragraphs: Vec<Prose>,
}

impl<'a> GateSection<'a> {
    pub fn new(summary: &Summary, gate: &'a Gate) -> Self {
        let is_long = gate.rows.len() > MAX_UNFOLDED_ROWS;
        let is_folded = |row: &GateRow| is_long && row.verdict == Some(Verdict::Pass);
        let (folded, shown) = gate.rows.iter().cloned().partition(is_folded);
        let table_of = |rows| gate_table(&Gate { rows, ..gate.clone() }).map(HtmlTable);

        let names = Names::of(summary);
        let paragraphs = gate_paragraphs(summary, gate);
        Self {
            gate,
            tone: tone(Some(gate.verdict)),
            table: table_of(shown),
            folded: table_of(folded),
            paragraphs: paragraphs.iter().map(|text| Prose::new(&names, text)).collect(),
        }
    }
}
