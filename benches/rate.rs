//! rate

fn main() {}
