//! The boards of an outside referee: when they are asked for, and how a run keeps them.

use serde_json::{Value, json};

use super::samples::last_picture;
use super::{assert_says, games, page};
use crate::support::Sandbox;

/// A referee of a game in which players take 1 or 2 stones of 12, and the last to take wins. Its
/// generated opening takes one. It runs `hook.sh` before each reply, which may change `shown`.
const REFEREE: &str = r#"while read -r line; do
echo "$line" >> asked
id=${line#*:}; id=${id%%,*}; moves=${line##*[}
case $line in *'"opening":null'*) moves="1,$moves";; esac
left=oooooooooooo; gone=; history=; turn=0
IFS='",]}'; for move in $moves; do
  [ -z "$move" ] && continue
  [ $move = 2 ] && { left=${left#o}; gone=$gone.; }
  left=${left#o}; gone=$gone.; turn=$((1 - turn)); history="$history,\"$move\""
done; unset IFS
legal='"1","2"'; [ $left = o ] 2>/dev/null && legal='"1"'
shown='"has_board":true,"usual_start":"startpos"'
case $line in *board_for*) shown='"board":{"cells":["'$gone$left'"],"seats":["Ann","</script>"],'
  shown=$shown'"moves":{"1":{"squares":[0],"text":"one"}}}';; esac
. ./hook.sh
if [ -z "$left" ]; then echo "{\"id\":$id,\"scores\":[$turn,$((1 - turn))],$shown}"
else echo "{\"id\":$id,\"turn\":$turn,\"position\":\"$left\",\"legal_moves\":[$legal],\"history\":[${history#,}],$shown}"; fi
done"#;

/// A bot that always takes one stone.
const TAKES_ONE: &str =
    r#"while read -r line; do id=${line#*:}; echo "{\"id\":${id%%,*},\"move\":\"1\"}"; done"#;

const MATCH: &str = "match --referee cmd=sh args=referee.sh --engine name=a bot=random \
                     --engine name=b bot=random --games 12";

fn stones(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("referee.sh", REFEREE);
    sandbox.write("hook.sh", hook);
    sandbox
}

/// Plays the match, with more `words`, and returns the games of its viewer.
fn play(sandbox: &Sandbox, words: &str) -> Vec<Value> {
    sandbox.rungs(&format!("{MATCH} --out out {words}")).exits(0);
    games(&page(sandbox, "out"))
}

/// Plays a pair into `folder`, of whose games the page has room for one. Each diagram differs from
/// the one before it in all of its 20,000 characters.
pub fn match_with_large_diagrams(folder: &str) -> Sandbox {
    let sandbox = stones(r#"shown='"diagram":"'$(printf %020000d 0 | tr 0 $turn)'"'"#);
    sandbox.rungs(&format!("{} --out {folder}", MATCH.replace("12", "2"))).exits(0);
    sandbox
}

/// The requests that the referee has had since this was last called.
fn take_requests(sandbox: &Sandbox) -> String {
    let asked = sandbox.read("asked");
    sandbox.write("asked", "");
    asked
}

fn plies(game: &Value) -> usize {
    game["frames"].as_array().unwrap().len()
}

#[test]
fn only_the_sample_games_are_drawn_and_from_the_usual_start() {
    let sandbox = stones("");
    let shown = play(&sandbox, "");
    assert_eq!(shown.len(), 2);
    for game in &shown {
        assert_eq!(game["seats"], json!(["Ann", "</script>"]));
        assert_eq!(game["start"], "oooooooooooo");
        assert_eq!(game["opening"], json!([["one", 0, 12, [[0, "."]]]]));
        assert_eq!(last_picture(game), "............");
    }

    // A game has a board before and after each move, and the end of its opening and of the game are
    // each drawn twice.
    let boards = take_requests(&sandbox).matches("board_for").count();
    assert_eq!(boards, shown.iter().map(|game| plies(game) + 4).sum::<usize>());
}

#[test]
fn reports_resumes_and_merges_keep_the_boards_without_asking_for_them() {
    let sandbox = stones("");
    let shown = play(&sandbox, "");
    for shard in ["1/3", "2/3", "3/3"] {
        sandbox.rungs(&format!("{MATCH} --out parts --shard {shard}")).exits(0);
    }
    take_requests(&sandbox);
    assert_eq!(play(&sandbox, ""), shown);
    assert!(!take_requests(&sandbox).contains("board_for"));

    // The machine that merges has no referee.
    std::fs::remove_file(sandbox.path("referee.sh")).unwrap();
    sandbox.rungs("merge parts").exits(0);
    assert_eq!(sandbox.read("parts/boards.json"), sandbox.read("out/boards.json"));
    for folder in ["out", "parts"] {
        sandbox.rungs(&format!("report {folder}")).exits(0);
        assert_eq!(games(&page(&sandbox, folder)), shown);
    }
    assert_eq!(take_requests(&sandbox), "");
}

#[test]
fn a_folder_without_boards_or_with_damaged_ones_says_so_until_the_run_is_resumed() {
    let sandbox = stones("");
    let shown = play(&sandbox, "");
    let kept = sandbox.read("out/boards.json");
    let too_long = kept.replacen(",0,12,", ",0,99999999999,", 1);
    for (text, words) in [
        (None, "has not kept their positions"),
        (Some(&kept[..kept.len() / 2]), "boards.json is damaged"),
        (Some(&too_long), "boards.json is damaged"),
    ] {
        match text {
            Some(text) => sandbox.write("out/boards.json", text),
            None => std::fs::remove_file(sandbox.path("out/boards.json")).unwrap(),
        }
        sandbox.rungs("report out").exits(0);
        assert_says(&page(&sandbox, "out"), "games", words);
        assert_says(&page(&sandbox, "out"), "games", "Opening: seed ");
        assert_eq!(play(&sandbox, ""), shown);
        assert_eq!(sandbox.read("out/boards.json"), kept);
    }

    play(&sandbox, "--fresh");
    assert_eq!(sandbox.read("out/earlier/1/boards.json"), kept);
}

#[test]
fn a_referee_without_a_board_gets_no_new_field_and_is_shown_by_its_diagram() {
    let sandbox = stones(r#"shown='"diagram":"['$gone$left']"'"#);
    let game = &play(&sandbox, "")[0];
    assert_eq!(game["board"]["kind"], "text");
    assert_eq!(game["start"], "[.ooooooooooo]");
    assert_eq!(game["unshown_opening"], "1");
    assert_eq!(last_picture(game), "[............]");
    for request in take_requests(&sandbox).lines() {
        let request: serde_json::Map<String, Value> = serde_json::from_str(request).unwrap();
        let mut fields: Vec<&String> = request.keys().collect();
        fields.sort();
        assert_eq!(fields, ["id", "moves", "opening", "opening_seed"]);
    }
}

#[test]
fn a_wrong_board_or_a_crash_over_one_is_a_warning_and_costs_no_game() {
    for (fault, words) in [
        (r#"shown='"board":{"cells":["ab","c"]}'"#, "row 2 of `cells`"),
        ("exit 1", "failed 3 times"),
    ] {
        let sandbox = stones(&format!("case $line in *board_for*) {fault};; esac"));
        let ran = sandbox.rungs(&format!("{MATCH} --out out")).exits(0);
        let warned = ran.says("boards-missing").stderr.replace('\n', " ");
        assert!(
            warned.split_whitespace().collect::<Vec<_>>().join(" ").contains(words),
            "{warned}"
        );
        assert_eq!(sandbox.rows("out/games.csv").len(), 12);
        assert_says(&page(&sandbox, "out"), "games", "These games have no board");
    }
}

#[test]
fn the_doctor_checks_the_boards_and_says_if_moves_are_hidden() {
    let doctor = |referee_hook: &str| {
        let sandbox = stones(referee_hook);
        sandbox.write("bot.sh", TAKES_ONE);
        let report = sandbox
            .rungs("doctor --referee cmd=sh args=referee.sh --engine cmd=sh args=bot.sh --json");
        let findings = report.json()["findings"].as_array().unwrap().clone();
        findings.into_iter().find(|finding| finding["check"] == "board").unwrap_or_default()
    };

    let sound = doctor("");
    assert!(sound["ok"] == true && sound["advice"].is_null(), "{sound}");
    assert_eq!(doctor(r#"shown='"diagram":"o"'"#), Value::Null);

    // Only the board of a finished game is wrong.
    let wrong =
        doctor(r#"case $left/$line in /*board_for*) shown='"board":{"cells":["ab","c"]}';; esac"#);
    assert_eq!(wrong["ok"], false);
    assert!(wrong["message"].as_str().unwrap().contains("row 2 of `cells`"), "{wrong}");

    let hidden = doctor(r#"echo() { printf '%s\n' "$1" | sed 's/"history":[^]]*],//'; }"#);
    assert_eq!(hidden["ok"], true);
    assert!(hidden["advice"].as_str().unwrap().contains("no `history`"), "{hidden}");
}

#[test]
fn replay_shows_the_opening_and_the_board_of_any_game() {
    let sandbox = stones("");
    play(&sandbox, "");
    let board = "1 . . . . . . . . . . . .\n  a b c d e f g h i j k l";
    take_requests(&sandbox);
    for (number, is_kept) in [(1, true), (12, false)] {
        let shown = sandbox.rungs(&format!("replay out --game {number}")).exits(0).stdout;
        assert!(
            shown.contains("The referee's moves in it: 1\n") && shown.contains(board),
            "{shown}"
        );
        assert_eq!(take_requests(&sandbox).is_empty(), is_kept);
    }

    sandbox.write("hook.sh", r#"shown='"diagram":"\u001b[2J"'; echo() { printf '%s\n' "$1"; }"#);
    assert!(sandbox.rungs("replay out --game 12").stdout.contains("\u{fffd}[2J"));

    // A referee whose rules have changed must not draw a game that was never played.
    sandbox.write("hook.sh", "turn=$((1 - turn))");
    sandbox.rungs("replay out --game 12").exits(0).says("No board is shown");
}

#[test]
fn games_over_the_size_limits_say_why_they_have_no_board() {
    let sandbox = match_with_large_diagrams("out");
    let written = page(&sandbox, "out");
    assert_eq!(games(&written).len(), 1);
    assert_says(&written, "games", "the page has room for 300 kB");
    assert!(sandbox.read("out/boards.json").len() < 340_000);

    // Each move has 100 bytes.
    let reply = r#"{"id":\1,"turn":0,"position":0,"legal_moves":["MOVE"]}"#;
    let reply = reply.replace("MOVE", &"m".repeat(100));
    let endless = format!(r#"stdbuf -oL cut -c 1-20 | sed -u 's/^......\([0-9]*\).*/{reply}/'"#);
    sandbox.write("referee.sh", endless);
    sandbox.rungs(&format!("{} --max-moves 110 --out long", MATCH.replace("12", "2"))).exits(0);
    assert_says(&page(&sandbox, "long"), "games", "the moves of each take over 20 kB");
}

#[test]
#[ignore = "needs python3"]
fn the_template_and_connect_four_have_boards_that_show_a_review_s_worst_moves() {
    let sandbox = Sandbox::new();
    sandbox.rungs("init --game referee").exits(0);
    sandbox.copy(&crate::support::source("examples/export"), "four");
    for (ladder, judge, style) in [("ladder.toml", 50, "plain"), ("four/ladder.toml", 49, "holes")]
    {
        let ran = sandbox.rungs(&format!("run {ladder} --max-games 4 --out {style}"));
        assert!(!ran.mentions("boards-missing") && !ran.mentions("unknown-field"), "{ran:?}");
        sandbox
            .rungs(&format!("review {style} --moves 20 --games 2 --judge nodes={judge}"))
            .exits(0);
        sandbox.rungs(&format!("report {style}"));

        let shown = games(&page(&sandbox, style));
        assert!(shown.iter().all(|game| game["board"]["style"] == style));
        let compared = shown.iter().filter_map(|game| game["comparisons"].as_array()).flatten();
        let squares: Vec<[&Value; 2]> = compared
            .map(|moves| ["played", "better"].map(|key| &moves[key]["squares"][0]))
            .collect();
        assert!(squares.iter().flatten().all(|square| square.is_u64()));
        assert!(squares.iter().any(|[played, better]| played != better), "{style}");
    }
}
