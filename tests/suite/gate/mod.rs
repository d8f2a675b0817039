//! `rungs check`, `run --against`, and the files for CI systems.

mod baseline;
#[cfg(unix)]
mod builds;
mod check;
mod ci;
#[cfg(unix)]
mod commits;
mod drift;
#[cfg(target_os = "linux")]
mod equal_time;
mod lock;
#[cfg(unix)]
mod one_verdict;
#[cfg(target_os = "linux")]
mod speed;

use serde_json::Value;

use crate::support::Sandbox;

/// A driver in which the larger budget wins, or the first seat if the budgets are equal. A player
/// with the option `build = "weak"` loses. The driver runs `$1` before each reply.
const DRIVER: &str = r#"while read -r line; do
  id=${line#*:}; id=${id%%,*}
  moves=${line#*opening_seed\":}; moves=${moves%%,*}
  first=${line%%\"second\":*}; second=${line#*\"second\":}
  one=${first#*\"nodes\":}; one=${one%%,*}; two=${second#*\"nodes\":}; two=${two%%,*}
  case $first in *'"build":"weak"'*) one=0;; esac
  case $second in *'"build":"weak"'*) two=0;; esac
  if [ "$one" -ge "$two" ]; then winner=first; else winner=second; fi
  eval "$1"
  printf '{"id":%s,"winner":"%s","moves":"%s"}\n' "$id" "$winner" "$moves"
done
"#;

const LADDER: &str = r#"game = "driver"
driver = { cmd = "sh", args = ["driver.sh", ":"] }
[[rung]]
name = "low"
nodes = 10
[[rung]]
name = "mid"
nodes = 20
[[rung]]
name = "top"
nodes = 30
[bar]
score = 0.6
"#;

fn scripted() -> Sandbox {
    let sandbox = Sandbox::with_ladder(LADDER);
    sandbox.write("driver.sh", DRIVER);
    sandbox
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
