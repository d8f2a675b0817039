//! A game and a bot from outside the crate, with the whole `rungs` command line.
//!
//! ```sh
//! cargo run --release --example breakthrough -- run examples/breakthrough/ladder.toml
//! ```

mod game;

fn main() -> std::process::ExitCode {
    rungs::cli::main(&rungs::Catalog::default().with_game::<game::Breakthrough>())
}
