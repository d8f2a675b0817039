//! The reports of a calibration: `curve.csv`, the terminal's, and its part of `report.html`.

mod charts;
pub mod csv;
pub mod html;
pub mod stored;
mod terminal;
