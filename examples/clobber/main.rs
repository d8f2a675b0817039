//! A game from outside the crate that real engines can play, because it names a protocol.
//!
//! ```sh
//! cargo run --release --example clobber -- match examples/clobber/match.toml
//! ```

mod game;

fn main() -> std::process::ExitCode {
    rungs::cli::main(&rungs::Catalog::default().with_game::<game::Clobber>())
}
