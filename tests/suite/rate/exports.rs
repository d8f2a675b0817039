//! People's games in the forms that apps, spreadsheets and databases export.

use super::crowd::{Crowd, Path};
use super::{player, rate, records};

/// One game of a person, each part as text.
struct Game {
    person: String,
    level: String,
    has_won: bool,
}

/// An export with this `header`, of people numbered from 0 against levels numbered from 1.
fn export(header: &str, row: impl Fn(&Game) -> String) -> String {
    let clean = Crowd { people: 12, levels: 3, ..Crowd::new(Path::Random) }.export(1);
    let mut text = format!("{header}\n");
    for line in clean.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let person = cells[0].trim_start_matches('p').to_owned();
        let level = cells[1].trim_start_matches('L').to_owned();
        text += &row(&Game { person, level, has_won: cells[2] == "win" });
        text.push('\n');
    }
    text
}

impl Game {
    fn result(&self, win: &'static str, loss: &'static str) -> &'static str {
        if self.has_won { win } else { loss }
    }
}

#[test]
fn each_form_of_an_export_gives_the_clean_files_report() {
    let clean = export("player,level,result", |game| {
        format!("p{},{},{}", game.person, game.level, game.result("win", "loss"))
    });
    let expected = rate(clean, "--levels 1,2,3").exits(0).says("96 games of 12 people");
    let forms = [
        export("level,player,result", |game| {
            format!("{},p{},{}", game.level, game.person, game.result("win", "loss"))
        }),
        export("user_id,level,result", |game| {
            format!("{},{},{}", game.person, game.level, game.result("1", "0"))
        }),
        export("player,opponent,result", |game| {
            format!("{},{},{}", game.person, game.level, game.result("win", "loss"))
        }),
        export("result,white_id,black_id,white_rating", |game| {
            format!("{},{},{},\\N", game.result("0-1", "1-0"), game.level, game.person)
        }),
        export("Difficulty;Won;User Name;Helped;Rating", |game| {
            format!("{};{};p{};FALSCH;#NV", game.level, game.result("WAHR", "FALSCH"), game.person)
        }),
        export("user,bot_level,winner,helped", |game| {
            format!("p{},{},{},NULL", game.person, game.level, game.result("human", "bot"))
        }),
    ];
    for form in forms {
        let ran = rate(&form, "--levels 1,2,3").exits(0);
        assert_eq!((&ran.stdout, &ran.stderr), (&expected.stdout, &expected.stderr), "{form}");
    }
}

#[test]
fn a_person_is_not_the_level_with_the_same_number() {
    let ranking = rate("user_id,level,result\n1,1,win\n1,1,loss\n", "--json").exits(0).json();
    assert_eq!(player(&ranking, "1 (person)")["wins"], 1);

    let mixed = "white,black,result\n1,2,1-0\n7,1,1-0\n2,8,1-0\n";
    rate(mixed, "--levels 1,2").exits(2).says("either may be a person").says("such as L1 and L2");
    rate("white,black,result\n1,L2,1-0\n7,L1,1-0\nL2,8,1-0\n", "--levels L1,L2").exits(0);
}

#[test]
fn help_is_read_in_any_spelling_or_refused() {
    let with_help =
        |word: &str| format!("player,level,result,helped\nme,a,win,\nme,a,loss,{word}\n");
    for word in ["Y", "x", "WAHR", "t", "2"] {
        rate(with_help(word), "--levels a")
            .exits(0)
            .says("1 game of 1 person")
            .says("helped-games");
    }
    rate(with_help("maybe"), "--levels a").exits(2).says("`helped` cannot be").says("games:3:1");
}

#[test]
fn a_guest_is_left_out_unless_the_user_names_it() {
    let games = "Guest,b,1-0\na,b,1-0\n";
    assert_eq!(records(games, ""), ["a 1-0-0", "b 0-0-1"]);
    assert_eq!(records(games, "--anchor Guest=5").len(), 3);
}
