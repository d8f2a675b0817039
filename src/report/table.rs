//! A table of figures, which each report lays out in its own way.

use std::fmt;

use comfy_table::{CellAlignment, presets};

/// A cell with nothing in it.
pub const BLANK: &str = "-";

pub fn or_blank(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| BLANK.to_owned())
}

/// The first column names the rows. `Display` formats the table for the terminal.
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether the rows are shown with their numbers, from 1.
    pub is_numbered: bool,
}

impl Table {
    /// Leaves out the cells past the header, and the columns that have nothing in them.
    pub fn new(
        header: &[&str],
        rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    ) -> Self {
        let rows: Vec<Vec<String>> = rows.into_iter().map(Vec::from_iter).collect();
        let is_used = |&at: &usize| at == 0 || rows.iter().any(|row| row[at] != BLANK);
        let used: Vec<usize> = (0..header.len()).filter(is_used).collect();
        Self {
            header: used.iter().map(|&at| header[at].to_owned()).collect(),
            rows: rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect()).collect(),
            is_numbered: false,
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_header(&self.header);
        for (mut row, number) in self.rows.iter().cloned().zip(1..) {
            if self.is_numbered {
                row[0] = format!("{number:>2}  {}", row[0]);
            }
            table.add_row(row);
        }
        for (at, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if at > 0 {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        f.write_str(&table.trim_fmt())
    }
}
