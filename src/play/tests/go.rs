//! The count at the end of a game of Go, on 5x5. Black walls off three columns and White two, and
//! White has a dead stone at A4.

use std::path::Path;

use serde_json::json;

use super::{Page, Server, cells, parse_ladder, rows};

const MOVES: [&str; 2] = ["C1 C2 C3 C4 C5 pass", "D1 D2 D3 D4 D5 A4"];

/// A GTP engine that plays its arguments and then passes. If the first is `true`, it can name the dead
/// stones, and names A4.
const ENGINE: &str = r#"
can_judge=$1; shift
while read -r command rest; do
    case "$command $rest" in
        "known_command final_status_list") echo "= $can_judge";;
        genmove*) echo "= ${1:-pass}"; [ $# = 0 ] || shift;;
        final_status_list*) echo = A4;;
        *) echo =;;
    esac
    echo
done
"#;

fn server_against(seat: usize, can_judge: bool, folder: &Path) -> Server {
    let can_judge = can_judge.to_string();
    let mut args = vec!["-c", ENGINE, "engine", &can_judge];
    args.extend(MOVES[1 - seat].split(' '));
    let ladder = parse_ladder(&format!(
        "game = 'go'\nrules = {{ size = 5, komi = 0.5 }}\nplayer = {{ cmd = 'sh', args = {} }}\n\
         rung = [{{ name = 'low', options.level = 1 }}, {{ name = 'top' }}]\nbar.score = 0.6",
        json!(args)
    ));
    Server::open(&ladder, folder)
}

/// Plays `moves` and then passes, until a count is on offer.
fn play_to_count(page: &mut Page, moves: &str) {
    let mut moves = moves.split_whitespace();
    while page.game()["count"].is_null() {
        if page.game()["is_waiting"] == true {
            page.act("reply");
        } else {
            page.play(moves.next().unwrap_or("pass"));
        }
        assert_eq!(page.error(), "");
    }
}

fn page_at_count(server: &Server, seat: usize) -> Page<'_> {
    let mut page = server.page(1);
    page.send(json!({ "action": "new", "person": "me", "level": 0, "seat": seat }));
    play_to_count(&mut page, MOVES[seat]);
    page
}

#[test]
fn the_count_without_the_dead_stones_is_stored_once_it_is_accepted_or_left() {
    for (seat, result) in [(0, "win points"), (1, "loss points")] {
        for way_out in [json!({ "action": "accept" }), json!({ "action": "new", "person": "me" })] {
            let folder = tempfile::tempdir().unwrap();
            let server = server_against(seat, true, folder.path());
            let mut page = page_at_count(&server, seat);
            assert_eq!(page.game()["count"]["dead"], json!([5]));
            assert_eq!(page.game()["count"]["points"], json!([15.0, 10.5]));
            assert!(rows(folder.path()).is_empty());

            page.send(way_out);
            assert_eq!(cells(folder.path(), &["result", "termination"]), [result]);
        }
    }
}

#[test]
fn a_person_may_always_play_on_and_that_is_no_help() {
    let folder = tempfile::tempdir().unwrap();
    let server = server_against(0, true, folder.path());
    let mut page = page_at_count(&server, 0);
    for moves in ["", "", "A5 A3 B4"] {
        page.act("play-on");
        assert_eq!(page.game()["is_resumed"], true);
        play_to_count(&mut page, moves);
    }
    assert_eq!(page.game()["cells"].as_str().unwrap().matches('w').count(), 5);
    page.act("accept");
    assert_eq!(cells(folder.path(), &["result", "helped"]), ["win false"]);
}

#[test]
fn a_count_that_no_level_can_judge_or_that_stays_disputed_gives_no_result_unless_accepted() {
    for (seat, can_judge, doubt) in [(0, false, "unjudged"), (1, true, "disputed")] {
        let folder = tempfile::tempdir().unwrap();
        let server = server_against(seat, can_judge, folder.path());
        let mut page = page_at_count(&server, seat);
        page.act("play-on");
        play_to_count(&mut page, "");
        assert_eq!(page.game()["count_doubt"], doubt);
        page.start("me");
        assert!(rows(folder.path()).is_empty());
    }
}
