//! What the messages of `rungs rate` advise is followed here, and works.

use super::crowd::{Crowd, Path};
use super::rate;
use crate::support::Sandbox;

/// Games and flags that draw some advice, and the same once it has been followed.
struct Case {
    before: (&'static str, &'static str),
    advice: &'static str,
    after: (&'static str, &'static str),
}

const UNKNOWN_HEADINGS: &str = "day,host,away,points\n1,a,b,1\n";
const TWO_RESULTS: &str = "a,b,result,result\nx,y,1,0\n";
const BLACK_FIRST: &str = "black_id,white_id,result\na,b,1-0\n";
const TWO_GROUPS: &str = "a,b,1/2-1/2\nx,y,1/2-1/2\n";
const ONE_LEVEL: &str = "player,level,result\nme,easy,draw\n";

const CASES: [Case; 9] = [
    Case {
        before: (UNKNOWN_HEADINGS, ""),
        advice: "--columns FIRST,SECOND,RESULT",
        after: (UNKNOWN_HEADINGS, "--columns host,away,points"),
    },
    Case {
        before: (UNKNOWN_HEADINGS, ""),
        advice: "use the headings `first`, `second` and `result`",
        after: ("day,first,second,result\n1,a,b,1\n", ""),
    },
    Case {
        before: (TWO_RESULTS, ""),
        advice: "--columns 1,2,3",
        after: (TWO_RESULTS, "--columns 1,2,3"),
    },
    Case {
        before: (BLACK_FIRST, ""),
        advice: "--columns blackid,whiteid,result",
        after: (BLACK_FIRST, "--columns blackid,whiteid,result"),
    },
    Case {
        before: ("a,b,result\n2,1,1\n", ""),
        advice: "head the column `score`",
        after: ("a,b,score\n2,1,1\n", ""),
    },
    Case {
        before: ("a,b,games,wins,score\nx,y,6,4,0.7\n", ""),
        advice: "the columns `wins`, `draws` and `losses`",
        after: ("a,b,games,wins,draws,losses\nx,y,6,4,0,2\n", ""),
    },
    Case {
        before: (TWO_GROUPS, ""),
        advice: "an --anchor in each",
        after: (TWO_GROUPS, "--anchor a=0 --anchor x=100"),
    },
    Case {
        before: (ONE_LEVEL, "--levels easy,hard --anchor hard=5"),
        advice: "anchor another level",
        after: (ONE_LEVEL, "--levels easy,hard --anchor easy=5"),
    },
    Case {
        before: ("player,level,won\nme,easy,perhaps\n", ""),
        advice: "write true, false, `draw`, or *",
        after: ("player,level,won\nme,easy,true\nme,easy,false\nme,easy,draw\nme,easy,*\n", ""),
    },
];

#[test]
fn advice_about_files_and_flags_works() {
    for Case { before: (games, flags), advice, after: (new_games, new_flags) } in CASES {
        rate(games, flags).says(advice);
        assert!(!rate(new_games, new_flags).exits(0).mentions(advice), "{advice}");
    }
}

#[test]
fn naming_the_levels_gives_the_report_that_plain_rate_points_to() {
    let crowd = Crowd { people: 60, ..Crowd::new(Path::Random) };
    let games = crowd.export(1);
    rate(&games, "").exits(0).says("name them with --levels");
    rate(&games, &format!("--levels {}", crowd.level_names()))
        .exits(0)
        .says("480 games of 60 people");
}

#[cfg(unix)]
#[test]
fn the_games_of_four_seats_point_to_the_runs_report() {
    let sandbox = Sandbox::new();
    let reply = r#"{"id":\1,"scores":[4,3,2,1]}"#;
    sandbox.write(
        "driver.sh",
        format!(
            "while read -r line; do echo \"$line\" | sed -E 's/.*\"id\":([0-9]+).*/{reply}/'; done"
        ),
    );
    let engines = "--engine name=a nodes=1 --engine name=b nodes=2";
    let driver = "--driver cmd=sh args=driver.sh seats=4";
    sandbox.rungs(&format!("match --game driver {driver} --games 8 {engines} --out out")).exits(0);
    sandbox.rungs("rate out").exits(2).says("`rungs report` on its folder has the ratings");
    sandbox.rungs("report out").exits(0).says("Elo");
}
