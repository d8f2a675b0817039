//! Fuzz tests: a mutated file of games is either rated or rejected, and the fast PGN reader agrees
//! with the full one.

use super::*;
use crate::games::pgn::{Games, Record, games};
use crate::text::mutate::mutants;

const PGN: [&str; 2] = [
    "[Event \"A \\\"b\\\"\"]\n[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n1. e4 {x\n[%clk 1]} e5 \
     (1... c5 $1)\n2. Nf3 1-0\n\n[White \"b\"]\n[Black \"象\"]\n[Result \"*\"]\n\n1. d4 ; c\n*\n",
    "Title\n[Red \"a\"][Black \"c\"] 1/2-1/2\n\n[White \"c\"]\n[Black \"a\"]\n[Result \"0-1\"]\n\n0-1\n",
];

const CSV: [&str; 5] = [
    "a,b,games,wins,draws,losses,pairs\nx,y,4,3,0,1,0 0 1 0 1\ny,z,2,1,1,0,\n",
    "user_id,level,result,rating,helped\n7,easy,win,1200,false\n8,easy,loss,,true\n",
    "pairing,pair,first,second,winner,counted\n1,1,a,'=b,first,true\n1,1,'=b,a,draw,true\n",
    "Title;;\n# note\nWhite;Black;Result\n\"a;\"\"b\";象;0,5\n;;\n象;c;1-0\n",
    "a\tb\t1\nb\tc\t½-½\nc\ta\t*\n",
];

const SGF: &str = "(;SZ[9]PB[a]PW[b\\]]RE[B+R]DT[2020-01-02];B[ee](;W[])(;W[aa]))\n(;PB[象]PW[a]RE[0])\n\
                   (;HA[2]PB[a]PW[c]RE[W+1.5])(;HA[2]PB[c]PW[a]RE[?])";

/// Rates `text` as a file, by the plain fit.
fn rate_text(text: &str, columns: Option<&[String; 3]>) -> Result<Ranking> {
    let stream = Stream::new("games".into(), Box::new(io::Cursor::new(text.to_owned())));
    let mut log = GameLog::default();
    log.start_file("games", Path::new("games"));
    let input = Input { columns, ..Input::default() };
    read_stream(stream, &input, None, &mut sgf::Reader::default(), &mut log)?;
    Ranking::new(&finish(log)?, &[], |_, _| None)
}

#[test]
fn damaged_games_are_rated_or_refused() {
    let chosen = ["1", "2", "3"].map(String::from);
    let mut rated = 0;
    let mut refused = 0;
    for (round, text) in mutants(&[&PGN[..], &CSV, &[SGF]].concat(), 5000).enumerate() {
        let Ok(ranking) = rate_text(&text, (round % 7 == 0).then_some(&chosen)) else {
            refused += 1;
            continue;
        };
        rated += 1;
        let played: u64 = ranking.players.iter().map(|player| player.results.games).sum();
        assert_eq!(played, 2 * ranking.games, "{text}");
        assert!(!ranking.to_string().contains("NaN"), "{text}");
    }
    assert!(rated > 1000 && refused > 1000, "{rated} rated, {refused} refused");
}

/// The two names and the termination marker of each game, as text.
fn headings(games: Games) -> Result<Vec<String>> {
    let heading = |game: &Record| {
        format!("{:?}", (game.tag("White").ok(), game.tag("Black").ok(), game.termination))
    };
    let records: Vec<Record> = games.collect::<Result<_>>()?;
    Ok(records.iter().filter(|record| !record.is_stray_text()).map(heading).collect())
}

#[test]
fn skipping_moves_finds_the_same_games_as_a_full_read() {
    for text in mutants(&PGN, 20_000) {
        // The fast reader does not parse moves, so it misses a game that has no tags and no blank
        // line before it. Texts with such a game are not compared.
        if let Ok(read) = headings(games(&text))
            && !read.iter().any(|game| game.starts_with("(Some(None), Some(None)"))
        {
            assert_eq!(headings(games(&text).skipping_moves()).unwrap(), read, "{text}");
        }
    }
}
