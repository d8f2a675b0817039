//! The reports of a calibration: `curve.csv`, the terminal's, and its part of `report.html`.

pub mod curve;
pub mod html;
