//! People who choose their levels, improve, quit, or share a name.

use serde_json::Value;

use super::crowd::{Crowd, Learning, OwnRatings, Path, SPAN};
use super::{figure, player, rate, warning_codes};

const LEVELS: &str = "--json --levels L1,L2,L3,L4,L5 --anchor L1=0";

const RANDOM: Crowd = Crowd::new(Path::Random);
const CLIMBING: Crowd = Crowd::new(Path::Climb);

#[track_caller]
fn report(games: &str) -> Value {
    rate(games, LEVELS).exits(0).json()
}

#[track_caller]
fn assert_span_holds(top_level: &Value, most_error: f64) {
    let error = figure(top_level, "elo_error");
    assert!((figure(top_level, "elo") - SPAN).abs() <= error, "{top_level}");
    assert!(error < most_error, "{top_level}");
}

fn has_findings(report: &Value) -> bool {
    report["steps"].as_array().unwrap().iter().any(|step| !step["finding"].is_null())
}

#[test]
fn the_span_is_right_when_people_choose_a_start_improve_or_have_ratings() {
    for crowd in [
        Crowd::new(Path::ChooseThenClimb),
        Crowd { ratings: OwnRatings::Earlier, ..Crowd::new(Path::ChooseThenClimb) },
        Crowd { ratings: OwnRatings::FromTheseGames, ..CLIMBING },
        Crowd { learning: Learning::Steady, ..CLIMBING },
        Crowd { learning: Learning::Early, ..CLIMBING },
    ] {
        let report = report(&crowd.export(1));
        assert_span_holds(&report["levels"][4], 200.0);
        assert!(report["findings_withheld"] == false && !has_findings(&report), "{report}");
    }
}

#[test]
fn the_span_is_right_when_an_app_adapts_the_level() {
    // The rule takes nine levels to be 200 Elo apart, and they are 100.
    let crowd = Crowd { levels: 9, games: 16, ..Crowd::new(Path::Adaptive(0.6)) };
    let flags = format!("--json --anchor L1=0 --levels {}", crowd.level_names());
    let report = rate(crowd.export(1), &flags).exits(0).json();
    assert_span_holds(&report["levels"][8], 400.0);
    assert!(report["findings_withheld"] == false && !has_findings(&report), "{report}");
}

#[test]
fn findings_are_withheld_when_people_keep_choosing_or_play_one_level() {
    let one_game_each = Crowd { games: 1, ..Crowd::new(Path::ChooseThenClimb) };
    for crowd in [Crowd::new(Path::ChooseAndStay), Crowd::new(Path::TryThenChoose), one_game_each] {
        let report = report(&crowd.export(1));
        assert_span_holds(&report["levels"][4], f64::MAX);
        assert!(report["findings_withheld"] == true && !has_findings(&report), "{report}");
        assert!(warning_codes(&report).contains(&"confounded"), "{report}");
    }
    let staying = Crowd::new(Path::ChooseAndStay).export(1);
    rate(&staying, "--levels L1,L2,L3,L4,L5").exits(0).says("WITHHELD").says("at random");
    rate(&staying, "").exits(0).says("warning[confounded]");
}

#[test]
fn a_flat_spot_at_the_maximum_of_the_likelihood_leaves_the_interval_useful() {
    assert_span_holds(&report(&CLIMBING.export(8))["levels"][4], 400.0);
}

#[test]
fn plain_rate_allows_for_peoples_starts_too() {
    let ranking = rate(Crowd::new(Path::ChooseThenClimb).export(1), "--json --anchor L1=0").json();
    assert_span_holds(player(&ranking, "L5"), 200.0);
}

#[test]
fn unfinished_games_count_as_the_losses_that_they_hide_and_no_more() {
    // Half of these people would beat the middle level.
    for crowd in [
        Crowd { quits: 0.5, ..RANDOM },
        Crowd { quits: 0.5, ..CLIMBING },
        Crowd { disconnections: 0.2, ..RANDOM },
    ] {
        let report = report(&crowd.export(1));
        assert_span_holds(&report["levels"][4], 300.0);
        assert!((figure(&report["levels"][2], "would_win") - 0.5).abs() < 0.05, "{report}");
        assert_eq!(warning_codes(&report), ["unfinished-games"]);
    }
}

#[test]
fn a_missing_result_is_recovered_if_the_next_level_shows_it() {
    let report = report(&Crowd { disconnections: 0.2, ..CLIMBING }.export(1));
    assert_span_holds(&report["levels"][4], 200.0);
    assert_eq!(warning_codes(&report), ["recovered-results", "unfinished-games"]);
    assert_eq!(figure(&report, "games") + figure(&report, "unfinished"), 4000.0);
    assert_eq!(report["left_out"], 0);
}

#[test]
fn a_name_that_many_share_is_left_out() {
    for (name, code) in
        [("Anonymous", "guest-games"), ("", "unnamed-players"), ("Me", "shared-name")]
    {
        let report = report(&Crowd { shared_name: Some(name), ..CLIMBING }.export(1));
        assert_span_holds(&report["levels"][4], 300.0);
        assert!(report["people"] == 250 && report["left_out"] == 2000, "{report}");
        assert_eq!(warning_codes(&report), [code]);
    }
}

#[test]
fn games_give_the_same_ratings_when_the_newest_come_first_or_dates_give_their_order() {
    let games = Crowd { people: 200, ..CLIMBING }.export(1);
    let (header, rows) = games.split_once('\n').unwrap();
    let reversed: Vec<&str> = rows.lines().rev().collect();
    let dated = |(index, row)| format!("{row},2024-03-{:02}", 1 + index % 8);
    let mut sorted: Vec<String> = rows.lines().enumerate().map(dated).collect();
    sorted.sort();

    let expected = figure(&report(&games)["levels"][4], "elo");
    for text in [
        format!("{header}\n{}", reversed.join("\n")),
        format!("{header},date\n{}", sorted.join("\n")),
    ] {
        assert!((figure(&report(&text)["levels"][4], "elo") - expected).abs() < 0.1);
    }
}
