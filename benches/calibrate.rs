//! calibrate

fn main() {}
