//! A GTP engine that is a shell script.

use crate::support::Sandbox;

/// Its arguments are its name, the optional commands that it has, the stones that it calls dead,
/// and the moves that it makes. Commas separate each list. It logs its commands to `NAME.log`,
/// passes once it has no moves left, and names each dead stone on a line of its own.
const SCRIPT: &str = r#"
name=$1 known=$2 dead=$3 all_moves=$4
echo "===== $name ====="
while read -r command rest; do
    echo "$command $rest" >> "$name.log"
    case "$command" in
        name) echo "= $name" | tr _ ' ';;
        known_command) case ",$known," in *",$rest,"*) echo = true;; *) echo = false;; esac;;
        clear_board) moves=$all_moves,; echo =;;
        *genmove*) move=${moves%%,*} moves=${moves#*,}; echo "= ${move:-pass}";;
        final_status_list) [ "$dead" = crash ] && exit 1; echo "= $dead" | tr , '\n';;
        *) echo =;;
    esac
    echo
done
"#;

/// The commands of an engine that can settle a game as on KGS.
pub const KGS: &str = "final_status_list,kgs-genmove_cleanup";

/// A sandbox with the script in it.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("engine.sh", SCRIPT);
    sandbox
}

/// The flag for an engine that runs the script with these arguments.
pub fn engine(name: &str, known: &str, dead: &str, moves: &str) -> String {
    format!(r#"--engine name={name} cmd=sh 'args=engine.sh {name} "{known}" "{dead}" "{moves}"'"#)
}

/// The commands that the engine `name` was sent, other than those of its handshake.
pub fn commands(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let log = sandbox.read(&format!("{name}.log"));
    let commands = log.lines().filter(|line| !line.starts_with("known_command"));
    commands.map(|line| line.trim().to_owned()).collect()
}

/// Checks that the engine `name` was sent the `expected` commands, one straight after the other.
#[track_caller]
pub fn assert_sent(sandbox: &Sandbox, name: &str, expected: &[&str]) {
    let commands = commands(sandbox, name);
    assert!(commands.windows(expected.len()).any(|sent| sent == expected), "{commands:#?}");
}
