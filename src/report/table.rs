//! A table of figures, which each report lays out in its own way.

use std::fmt;

use textwrap::core::display_width;

use crate::stats::Verdict;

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
    /// The verdict of each row, by which a report marks those that did not pass. It may be empty.
    pub verdicts: Vec<Option<Verdict>>,
}

impl Table {
    /// Leaves out the cells past the header, and the columns that have nothing in them.
    pub fn new(
        header: &[&str],
        rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    ) -> Self {
        let rows: Vec<Vec<String>> =
            rows.into_iter().map(|row| row.into_iter().collect()).collect();
        let is_used = |column: usize| column == 0 || rows.iter().any(|row| row[column] != BLANK);
        let columns: Vec<usize> = (0..header.len()).filter(|&column| is_used(column)).collect();
        let used_cells =
            |row: &Vec<String>| columns.iter().map(|&column| row[column].clone()).collect();
        Self {
            header: columns.iter().map(|&column| header[column].to_owned()).collect(),
            rows: rows.iter().map(used_cells).collect(),
            is_numbered: false,
            verdicts: Vec::new(),
        }
    }

    pub fn with_verdicts(self, verdicts: impl IntoIterator<Item = Option<Verdict>>) -> Self {
        Self { verdicts: verdicts.into_iter().collect(), ..self }
    }

    pub fn verdict(&self, row: usize) -> Option<Verdict> {
        self.verdicts.get(row).copied().flatten()
    }

    /// The header and the rows. If the rows are numbered, the first cell of each has its number.
    fn lines(&self) -> Vec<Vec<String>> {
        let mut lines = vec![self.header.clone()];
        for (row, number) in self.rows.iter().zip(1..) {
            let mut cells = row.clone();
            if self.is_numbered
                && let Some(name) = cells.first_mut()
            {
                *name = format!("{number:>2}  {name}");
            }
            lines.push(cells);
        }
        lines
    }
}

/// The first column is aligned to the left, and the others to the right.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lines();
        let mut widths = vec![0; self.header.len()];
        for cells in &lines {
            for (column, cell) in cells.iter().enumerate() {
                widths[column] = widths[column].max(display_width(cell));
            }
        }

        for (index, cells) in lines.iter().enumerate() {
            let mut line = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let padding = " ".repeat(widths[column] - display_width(cell));
                if column == 0 {
                    line += &format!("{cell}{padding}");
                } else {
                    line += &format!("  {padding}{cell}");
                }
            }
            if index > 0 {
                f.write_str("\n")?;
            }
            f.write_str(line.trim_end_matches(' '))?;
        }
        Ok(())
    }
}
