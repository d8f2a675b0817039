//! A chess engine that misbehaves on request. It relays to `rungs engine`, which is its child.
//!
//! | Argument | The engine |
//! |---|---|
//! | `hang`, `crash`, `flood`, `illegal` | Does so at its second search, once in its working folder |
//! | `deaf` | Stops reading at its first position |
//! | `repeats` | Writes each `bestmove` twice |
//! | `ignores=WORD` | Drops the commands that begin so |
//! | `stubborn` | Starts a process that never ends, and itself outlives its input |
//! | `spins=N`, `sleeps=MS` | Works or sleeps so much before each search |
//! | `reads=PATH` | Crashes at once unless there is such a file |
//!
//! Each process holds the lock of a file in `alive/`, and an engine writes there how many CPUs it has.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Duration;

/// The folder of the files that show which processes are running.
pub const ALIVE: &str = "alive";

pub fn serve(args: &[String]) {
    let has = |word: &str| args.iter().any(|arg| arg == word);
    let value = |key: &str| args.iter().find_map(|arg| arg.strip_prefix(key)?.strip_prefix('='));
    let number = |key: &str| value(key).map_or(0, |text| text.parse::<u64>().unwrap());

    let mut own_file = show_alive();
    write!(own_file, "{}", usable_cpus()).unwrap();
    if let Some(path) = value("reads") {
        fs::read(path).unwrap();
    }
    if has("stubborn") {
        start_idler();
    }

    let mut bot = Command::new(env!("CARGO_BIN_EXE_rungs"));
    bot.args(["engine", "--game", "chess"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut bot = bot.spawn().unwrap();
    let mut commands = bot.stdin.take().unwrap();
    let answers = bot.stdout.take().unwrap();
    let repeats = has("repeats");
    thread::spawn(move || relay(answers, repeats));

    let mut searches = 0;
    for line in io::stdin().lines().map_while(Result::ok) {
        if value("ignores").is_some_and(|word| line.starts_with(word)) {
            continue;
        }
        if has("deaf") && line.starts_with("position") {
            hang();
        }
        if line.starts_with("go") {
            searches += 1;
            for turn in 0..number("spins") {
                std::hint::black_box(turn);
            }
            thread::sleep(Duration::from_millis(number("sleeps")));
            let fault = ["hang", "crash", "flood", "illegal"].into_iter().find(|fault| has(fault));
            if let Some(fault) = fault
                && searches == 2
                && fs::create_dir("once").is_ok()
            {
                commit(fault);
                continue;
            }
        }
        let _ = commands.write_all(format!("{line}\n").as_bytes());
    }

    drop(commands);
    bot.wait().unwrap();
    if has("stubborn") {
        hang();
    }
}

fn commit(fault: &str) {
    match fault {
        "hang" => hang(),
        "crash" => {
            eprintln!("core dumped");
            process::exit(3);
        }
        "flood" => loop {
            println!("info depth 1");
        },
        _ => println!("bestmove e1e8"),
    }
}

fn relay(answers: ChildStdout, repeats: bool) {
    for line in BufReader::new(answers).lines().map_while(Result::ok) {
        let copies = if repeats && line.starts_with("bestmove") { 2 } else { 1 };
        let _ = io::stdout().write_all(format!("{line}\n").repeat(copies).as_bytes());
    }
}

/// Starts a process that does [`idle`], and waits until it shows that it is alive.
#[allow(clippy::zombie_processes)]
fn start_idler() {
    let mut idler = Command::new(std::env::current_exe().unwrap());
    let idler = idler.arg("idler").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(idler.stdout.unwrap()).read_line(&mut String::new()).unwrap();
}

pub fn idle() {
    let _own_file = show_alive();
    println!("started");
    hang();
}

/// Sleeps for longer than any test waits, and then exits, so that a failed test leaves nothing.
fn hang() -> ! {
    thread::sleep(Duration::from_secs(300));
    process::exit(1)
}

/// A new file in [`ALIVE`], which is locked until it is dropped or this process ends.
fn show_alive() -> File {
    fs::create_dir_all(ALIVE).unwrap();
    let (file, _path) = tempfile::NamedTempFile::new_in(ALIVE).unwrap().keep().unwrap();
    file.lock().unwrap();
    file
}

#[cfg(unix)]
fn usable_cpus() -> u32 {
    thread::available_parallelism().unwrap().get() as u32
}

#[cfg(windows)]
use crate::windows::usable_cpus;
