//! cluster

fn main() {}
