//! The `rungs` program.

fn main() -> std::process::ExitCode {
    rungs::cli::main(&rungs::Catalog::default())
}
