//! Engines and referees that fail, or take their time.

use std::fs;
use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::{Server, cells, parse_ladder, rows};
use crate::spec::Ladder;

/// A UCI engine that moves Black's pawns. While the folder `$1` has the file `broken` it exits when it
/// is to search, and while that has `slow` it leaves the file `thinking` and does not answer.
const ENGINE: &str = r#"
while read -r line; do
    case $line in
        uci) echo uciok;;
        isready) echo readyok;;
        position*) words=$(echo "$line" | wc -w);;
        go*)
            [ -e "$1/broken" ] && exit
            [ -e "$1/slow" ] && : > "$1/thinking" && continue
            file=$(echo abcdefgh | cut -c $((words / 2 - 1)))
            echo "bestmove ${file}7${file}6";;
    esac
done
"#;

fn ladder_of_engine(folder: &Path) -> Ladder {
    let args = json!(["-c", ENGINE, "engine", folder]);
    parse_ladder(&format!(
        "game = 'chess'\nplayer = {{ cmd = 'sh', args = {args} }}\nbar.score = 0.6\n\
         rung = [{{ name = 'low', nodes = 1 }}, {{ name = 'mid', nodes = 2 }}]"
    ))
}

#[test]
fn an_engine_that_crashes_gives_no_loss_on_any_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let ladder = ladder_of_engine(folder.path());
    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    page.send(json!({ "action": "new", "person": "me", "seat": 0 }));
    page.play_plies(9);

    fs::write(folder.path().join("broken"), "").unwrap();
    page.act("reply");
    assert!(page.error().starts_with("the engine failed"), "{}", page.view);
    assert!(!page.error().contains("low"), "a blind level is named");
    drop(server);

    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    assert!(page.act("resign")["error"].is_string());
    assert!(page.act("undo")["game"]["if_left"].is_null());
    page.start("me");
    assert!(rows(folder.path()).is_empty());

    // Once the level has moved again, the game counts again.
    page.play_plies(1);
    page.act("reply");
    fs::remove_file(folder.path().join("broken")).unwrap();
    page.play_plies(1);
    page.act("resign");
    assert_eq!(cells(folder.path(), &["result"]), ["loss"]);
}

#[test]
fn an_engine_that_hangs_holds_up_nobody_else_and_no_action_of_its_own_person() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder_of_engine(folder.path()), folder.path());
    let slow = folder.path().join("slow");
    let thinking = folder.path().join("thinking");

    for action in [
        json!({ "action": "undo" }),
        json!({ "action": "new", "person": "me" }),
        json!({ "action": "resign" }),
    ] {
        let mut page = server.page(1);
        page.start("me");
        page.play_plies(1);
        fs::write(&slow, "").unwrap();
        let mut waiting_tab = page.clone();
        thread::scope(|scope| {
            let waiting = scope.spawn(|| waiting_tab.act("reply").clone());
            while fs::remove_file(&thinking).is_err() {
                assert!(!waiting.is_finished());
                thread::sleep(Duration::from_millis(5));
            }
            fs::remove_file(&slow).unwrap();

            let mut other = server.page(2);
            other.start("other");
            other.play_plies(4);
            assert_eq!(server.page(1).game(), page.game());
            assert!(!waiting.is_finished());

            assert!(page.send(action)["error"].is_null());
            assert!(waiting.join().unwrap()["error"].is_null());
        });
        assert_eq!(page.plies(), usize::from(page.is_over()));
    }
    assert_eq!(cells(folder.path(), &["player", "termination"]), ["me resignation"]);
}

#[test]
fn a_referee_that_fails_is_blamed_and_not_the_persons_move() {
    let referee = r#"while read -r line; do case $line in *'[]}') ;; *) exit;; esac
id=${line#*:}; echo "{\"id\":${id%%,*},\"turn\":0,\"position\":0,\"legal_moves\":[\"a\"]}"; done"#;
    let ladder = parse_ladder(&format!(
        "game = 'referee'\nreferee = {{ cmd = 'sh', args = ['-c', {}] }}\nplayer.bot = 'random'\n\
         rung = [{{ name = 'low' }}, {{ name = 'mid' }}]\nbar.score = 0.6",
        json!(referee)
    ));
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    page.start("me");
    page.play("a");
    assert!(page.error().starts_with("the referee failed"), "{}", page.view);
    assert_eq!(page.plies(), 0);

    assert!(page.act("resign")["error"].is_string());
    assert!(page.start("me")["error"].is_null());
    assert!(rows(folder.path()).is_empty());
}
