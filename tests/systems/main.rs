//! Tests of what differs between operating systems: processes, signals, paths, locks and CPU clocks.
//!
//! They need no shell. Their misbehaving engine is this program, started with the argument `engine`.

mod engine;
mod files;
mod paths;
mod processes;
mod python;
mod speed;
#[allow(dead_code)]
#[path = "../suite/support.rs"]
mod support;
#[cfg(windows)]
mod windows;
mod wrapper;

use libtest_mimic::{Arguments, Trial};

/// A test for each function, under its name.
macro_rules! trials {
    ($($function:ident),* $(,)?) => {
        vec![$(crate::trial(module_path!(), stringify!($function), $function)),*]
    };
}
use trials;

fn trial(module_path: &str, name: &str, test: fn()) -> Trial {
    let module = module_path.trim_start_matches("systems::");
    Trial::test(format!("{module}::{name}"), move || {
        test();
        Ok(())
    })
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.first().map(String::as_str) {
        Some("engine") => engine::serve(&args[1..]),
        Some("idler") => engine::idle(),
        #[cfg(windows)]
        Some("press-ctrl-c") => windows::press_ctrl_c(args[1].parse().unwrap()),
        _ => {
            let trials =
                [files::all(), paths::all(), processes::all(), python::all(), speed::all()];
            libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect())
                .exit();
        }
    }
}
