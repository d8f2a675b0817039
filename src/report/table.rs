//! A table of figures, which each report lays out in its own way.

use std::fmt;

use textwrap::core::display_width;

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
        let number = |row: usize| match self.is_numbered && row > 0 {
            true => format!("{row:>2}  "),
            false => String::new(),
        };
        let rows = || [&self.header].into_iter().chain(&self.rows).enumerate();
        let width = |row, column, cell: &str| {
            display_width(cell) + if column == 0 { number(row).len() } else { 0 }
        };
        let mut widths = vec![0; self.header.len()];
        for (row, cells) in rows() {
            for (column, cell) in cells.iter().enumerate() {
                widths[column] = widths[column].max(width(row, column, cell));
            }
        }
        let mut line = String::new();
        for (row, cells) in rows() {
            line.replace_range(.., if row == 0 { "" } else { "\n" });
            for (column, cell) in cells.iter().enumerate() {
                let padding = &" ".repeat(widths[column] - width(row, column, cell));
                match column {
                    0 => line.extend([&number(row), cell, padding].map(String::as_str)),
                    _ => line.extend(["  ", padding, cell]),
                }
            }
            f.write_str(line.trim_end_matches(' '))?;
        }
        Ok(())
    }
}
