//! The layouts and spellings of CSV files.

use super::{player, rate, records};

const RECORDS: [&str; 2] = ["Ann 2-1-0", "Bo 0-1-2"];

#[test]
fn every_usual_layout_gives_the_same_games() {
    for text in [
        "white,black,result\nAnn,Bo,1-0\nBo,Ann,0-1\nAnn,Bo,1/2-1/2\n",
        "Ann,Bo,1\nBo,Ann,0\nAnn,Bo,0.5",
        "Ann\t1–0\tBo\nBo\t0:1\tAnn\nAnn\t½-½\tBo\n",
        "sep=;\r\nClub night, May;;\r\n\r\nPlayer 1;Player 2;Score\r\nAnn;Bo;1,0\r\n;;\r\nBo;Ann;0\r\nAnn;Bo;0,5\r\n",
        "# made by a script\n RESULT , White , Black \n 1 - 0 , \"Ann\" , Bo\n# half time, 1-0\n0-1,Bo,Ann\n=,Ann,Bo\n",
        "date,p1,p2,winner,note\n1,Ann,Bo,Ann,\"two\nlines\"\n2,Bo,Ann,P2,\n3,Ann,Bo,Draw\n",
        ",home,away,outcome\n0,Ann,Bo,win\n1,Bo,Ann,LOSS\n2,Ann,Bo,tie\n",
        "a|b|result\nAnn|Bo|+/-\n\u{feff}a|b|result\nBo|Ann|second\nAnn|Bo|½\n",
        "红方,黑方,结果\nAnn,Bo,红胜\nBo,Ann,黑胜\nAnn,Bo,和\n",
    ] {
        assert_eq!(records(text, ""), RECORDS, "{text}");
        assert_eq!(rate(text, "").stderr, "", "{text}");
    }
    let unknown = "day,host,guest,points\n1,Ann,Bo,1\n2,Bo,Ann,0\n3,Ann,Bo,.5\n";
    rate(unknown, "").exits(2).says("cannot tell which columns").says("--columns");
    assert_eq!(records(unknown, "--columns Host,guest,points"), RECORDS);
    assert_eq!(records(unknown, "--columns 2,3,4"), RECORDS);
}

#[test]
fn a_guess_at_the_columns_is_named() {
    rate("x,y,z\nAnn,Bo,1\n", "").exits(0).says("`x,y,z` was taken for a header");
    rate("date,white,result\n5 May,Ann,1-0\n", "")
        .says("`date` and `white` were taken for the players");
    let commented = "a,b,result\n#1,Bo,1-0\n\"#1\",Bo,0-1\n";
    rate(commented, "").says("Left out 1 game after a `#`");
    assert_eq!(records(commented, ""), ["Bo 1-0-0", "#1 0-0-1"]);
    let gomoku = "black,white,result\nAnn,Bo,1-0\n";
    rate(gomoku, "").exits(0).says("1-0 was read as a win for `white`");
    assert_eq!(records(gomoku, "--columns black,white,result")[0], "Ann 1-0-0");
}

#[test]
fn an_ambiguous_row_is_refused_with_its_line_number() {
    for (header, row, phrase) in [
        ("white,black,result", "Ann,Bo,Jan-00", "turns 1-0 into a date"),
        ("white,black,result", "Ann,Bo,2", "`2` is not a result"),
        ("white,black,result", "Ann,Bo,1-1", "`1-1` is not a result"),
        ("white,black,result", "Ann,Bo,0,5", "4 cells, but 3 are expected"),
        ("white,black,result", "Ann,Bo", "2 cells, but 3 are expected"),
        ("white,black,result", "Ann,,1-0", "lacks a player's name"),
        ("white,black,result,note", "Ann,Bo,1-0,\"oops\nAnn,Bo,1-0,", "never closed"),
        ("white,black,winner", "Ann,Bo,1", "`1` is not a result"),
        ("white,black,winner", "Ann,Bo,", "an empty cell is not a result"),
        ("white,black,winner", "Ann,white,white", "both a player and a result"),
        ("player1,player2,result", "blue,red,red", "both a player and a result"),
        ("player1,player2,result", "2,1,1", "both a player and a result"),
        ("white,black,result,counted", "Ann,Bo,1-0,maybe", "`counted` cannot be"),
    ] {
        rate(format!("{header}\n\n{row}\n"), "").exits(2).says(phrase).says("games:3:1");
    }
    rate("A,B,1-O\nA,C,1-O\nA,B,1-0\n", "")
        .exits(2)
        .says("neither a known header nor a game")
        .says("games:1:1");
    rate("2,1,1\n3,2,0\n", "").exits(2).says("both a player and a result").says("games:1:1");
    assert_eq!(records("a,b,score\n2,1,1\n", ""), ["2 1-0-0", "1 0-0-1"]);
    rate("a,b,games,wins,score\nx,y,60,60,1.0\n", "").exits(2).says("a table of totals");
    rate("a,b,result,result\nx,y,1,0\n", "").exits(2).says("two columns are headed `result`");
}

#[test]
fn a_pair_counts_as_one_sample_wherever_its_rows_are() {
    // White always wins, so every pair is even, and the two are surely equal.
    let rows = |seats: &str| -> Vec<String> {
        (1..=50).map(|pair| format!("1,{pair},{seats},first,TRUE\n")).collect()
    };
    let games = [rows("a,b"), rows("b,a"), vec!["1,51,a,b,first,false\n".into()]].concat().concat();
    let rated = |header: &str| rate(format!("{header}\n{games}"), "--json").exits(0).json();
    let paired = rated("pairing,pair,first,second,winner,counted");
    let single = rated("event,round,first,second,winner,counted");
    assert!(paired["games"] == 100 && paired["left_out"] == 1, "{paired}");
    assert_eq!(player(&paired, "b")["elo_error"], 20.23);
    assert_eq!(player(&single, "b")["elo_error"], 67.76);
}

#[test]
fn a_long_file_is_read_in_full_and_errors_have_the_right_line_numbers() {
    let games = format!("a,b,result,note\r\n{}", "象,马,1-0,\"x\r\ny\"\r\n".repeat(30_000));
    assert_eq!(records(&games, "")[0], "象 30000-0-0");
    rate(games + "象,马,3\r\n", "").exits(2).says("games:60002:1");
}
