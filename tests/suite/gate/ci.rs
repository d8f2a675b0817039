//! JUnit XML and the Markdown summary.

use std::process::Command;

use super::scripted;
use crate::support::{Sandbox, source};

const FILES: &str = "--junit ci/out.xml --markdown ci/out.md";

/// A name with characters that are special in XML, in Markdown and in a table.
const NAME: &str = "<b>&\"|*x*`象棋\u{ffff}";

fn with_odd_name() -> Sandbox {
    let sandbox = scripted();
    sandbox.edit("ladder.toml", "\"top\"", &format!("'{NAME}'"));
    sandbox
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn every_command_writes_both_files_and_only_a_pass_is_green() {
    let sandbox = scripted();
    let players = "--game driver --driver cmd=sh args=driver.sh --engine nodes=1 --engine nodes=2";
    for (line, status, counts, headline) in [
        ("run ladder.toml --out out".to_owned(), 0, [2, 0, 0], "PASS"),
        ("report out".to_owned(), 0, [2, 0, 0], "PASS"),
        ("run ladder.toml --against out".to_owned(), 0, [4, 0, 0], "PASS"),
        ("run ladder.toml --seed 2 --max-games 4".to_owned(), 3, [2, 0, 2], "INCONCLUSIVE"),
        (format!("match {players} --games 2"), 0, [1, 0, 0], "DONE"),
        (format!("check {players}"), 1, [1, 1, 0], "FAIL"),
        ("run missing.toml".to_owned(), 2, [1, 0, 1], "NO VERDICT"),
    ] {
        sandbox.rungs(&format!("{line} {FILES}")).exits(status);
        let xml = sandbox.read("ci/out.xml");
        let markdown = sandbox.read("ci/out.md");
        let top = xml.lines().find(|line| line.starts_with("<testsuites")).unwrap();
        for (what, count) in ["tests", "failures", "errors"].into_iter().zip(counts) {
            assert!(top.contains(&format!("{what}=\"{count}\"")), "{line}: {xml}");
        }
        assert!(markdown.starts_with(&format!("### {headline}")), "{line}: {markdown}");
        assert_eq!(xml.contains("<failure message=\"FAIL"), status == 1, "{line}: {xml}");
        let is_in_out = line.ends_with("--out out") || line == "report out";
        assert_eq!(markdown.contains("folder is `out`"), is_in_out, "{line}: {markdown}");
        assert_eq!(xml.contains("value=\"out\""), is_in_out, "{line}: {xml}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_run_that_is_killed_leaves_no_earlier_pass() {
    let sandbox = scripted();
    sandbox.rungs(&format!("run ladder.toml {FILES}")).exits(0);
    sandbox.edit("ladder.toml", "\":\"", "\"kill -9 $PPID; exit\"");
    assert_eq!(sandbox.rungs(&format!("run ladder.toml --threads 1 {FILES}")).status, None);
    assert!(sandbox.read("ci/out.xml").contains("<error"));
    assert!(sandbox.read("ci/out.md").starts_with("### NO VERDICT"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn the_github_step_summary_is_appended_to() {
    let sandbox = scripted();
    sandbox.write("summary", "Built.\n");
    let mut command = sandbox.command("run ladder.toml --markdown summary");
    assert!(command.env("GITHUB_STEP_SUMMARY", "summary").output().unwrap().status.success());
    assert!(sandbox.read("summary").starts_with("Built.\n\n### PASS"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_path_that_should_not_or_cannot_be_written_is_found_before_any_game() {
    let sandbox = scripted();
    for (flags, phrase) in [
        ("--junit driver.sh/out.xml", "cannot write"),
        ("--markdown .", "cannot write"),
        ("--junit ladder.toml", "could overwrite"),
        ("--junit out --markdown ./out", "the same file"),
    ] {
        sandbox.rungs(&format!("run ladder.toml {flags}")).exits(2).says(phrase);
    }
    assert!(!sandbox.path("results").exists());
    assert_eq!(sandbox.read("ladder.toml"), super::LADDER);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_name_stays_text_in_markdown() {
    let sandbox = with_odd_name();
    sandbox.rungs(&format!("run ladder.toml {FILES}")).exits(0);
    assert!(sandbox.read("ci/out.md").contains(r#"| &lt;b&gt;&amp;"\|\*x\*\`象棋"#));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn markdown_code_spans_stay_intact_whatever_name_they_contain() {
    let sandbox = with_odd_name();
    sandbox.rungs(&format!("run ladder.toml --max-games 4 --out out {FILES}")).exits(3);
    let markdown = sandbox.read("ci/out.md");
    let page = sandbox.read("out/report.html");
    assert!(
        markdown.contains(&format!("\n`` {NAME} `` scored 100.0% against `mid`, ")),
        "{markdown}"
    );
    assert!(markdown.contains("`max_games` is 4"), "{markdown}");
    assert!(page.contains("*x*`象棋\u{ffff}</code> scored 100.0% against <code>mid</code>"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn every_report_says_who_played_and_has_no_empty_column() {
    let sandbox = scripted();
    sandbox.write("levels.toml", super::LADDER);
    let two = "--game driver --driver cmd=sh args=driver.sh --engine name=a --engine name=b";
    for (line, kind, subject) in [
        ("run ladder.toml --max-games 2", "Ladder", "from `low` to `top`"),
        ("run levels.toml --max-games 2", "Ladder", "`levels`"),
        (&format!("check {two} --each nodes=1 --max-games 2"), "Check", "`a` against `b`"),
        (&format!("match {two} --each nodes=1 --games 2"), "Match", "`a` against `b`"),
        (
            &format!("match {two} --engine name=c --each nodes=1 --games 2"),
            "Match",
            "among 3 players",
        ),
        (
            "check levels.toml --baseline option.build=old --max-games 2",
            "Check",
            "`levels` (3 rungs against their baselines)",
        ),
    ] {
        let ran = sandbox.rungs(&format!("{line} {FILES} --out out"));
        let title = format!("{kind} {subject}: driver");
        let plain = subject.replace('`', "");
        assert!(ran.stdout.starts_with(&title), "{ran:?}");
        assert!(sandbox.read("ci/out.md").contains(&title), "{line}");
        assert!(sandbox.read("ci/out.xml").contains(&format!("name=\"{kind} {plain}\"")), "{line}");
        let page = sandbox.read("out/report.html");
        assert!(page.contains(&format!("{kind}</span> <bdi>{plain}</bdi>")), "{line}");
        for empty in ["Median depth", "Endings", "Node budgets"] {
            assert!(!page.contains(empty) && !ran.stdout.contains(empty), "{line}: {empty}");
        }
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

#[test]
#[ignore = "needs Python"]
fn another_parser_reads_the_xml_and_gets_the_name_back() {
    let sandbox = with_odd_name();
    sandbox.rungs(&format!("run ladder.toml --max-games 4 {FILES}")).exits(3);
    let script = "import sys, xml.etree.ElementTree as tree\n\
                  print(tree.parse(sys.argv[1]).findall('*/testcase')[1].get('name'))";
    let mut python = Command::new("python3");
    let read = python.args(["-X", "utf8", "-c", script]).arg(sandbox.path("ci/out.xml")).output();
    let expected = format!("{} vs mid\n", NAME.replace('\u{ffff}', "\u{fffd}"));
    assert_eq!(String::from_utf8(read.unwrap().stdout).unwrap(), expected);
}

#[test]
fn the_manual_shows_the_workflow_that_is_linted() {
    let read = |path| std::fs::read_to_string(source(path)).unwrap();
    let page = read("docs/ci.md");
    let step = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(step.contains("uses:") && read("examples/github/strength.yml").contains(step));
}

#[cfg(unix)]
#[test]
fn the_action_builds_and_checks_a_pull_request_and_keeps_one_comment() {
    use crate::engines::script;
    use crate::repository::Repo;
    use crate::support::Ran;

    let origin = Repo::new();
    origin.set_bot(1);
    origin.commit("Start");
    let repo = origin.cloned("");
    let temp = &repo.outside;
    script(temp, "rungs/bin/rungs", r#"rm pids; exec "$rungs" "$@""#);
    // It keeps comment 12 in a file, and finds it only for a query that has the comment's first line.
    let gh = r#"cd "$RUNNER_TEMP"; rm "$OLDPWD/pids"; echo "$GH_TOKEN $1 $2" >> calls
case "$*" in
  "pr view 7 "*"$(head -n 1 comment 2>/dev/null || echo none)"*) echo "pull/7#issuecomment-12" ;;
  "pr comment 7 --body-file "*) cp "$5" comment ;;
  "api --silent --method PATCH repos/a/b/issues/comments/12 "*) cp "${7#body=@}" comment ;;
esac"#;
    script(temp, "tools/gh", gh);

    let step = |build: &str| {
        let path = format!("{}:{}", temp.path("tools").display(), std::env::var("PATH").unwrap());
        let players = "--engine 'name=$(a) b' nodes=5 --engine nodes=6";
        let mut step = Command::new("bash");
        repo.isolate(&mut step);
        step.arg(source(".github/action/steps.sh")).arg("check").current_dir(repo.path(""));
        step.env("RUNNER_TEMP", temp.path("")).env("PATH", path);
        step.env("GITHUB_OUTPUT", temp.path("output"))
            .env("GITHUB_STEP_SUMMARY", temp.path("summary"));
        step.envs([
            ("ARGS", &*format!("--game gomoku --max-games 2\n{players}")),
            ("INPUT_BUILD", build),
            ("GITHUB_BASE_REF", "main"),
            ("GITHUB_REPOSITORY", "a/b"),
            ("OUT", "out"),
            ("PULL_REQUEST", "7"),
            ("TOKEN", "secret"),
        ]);
        Ran::from(step.output().unwrap())
    };

    step("test -z \"$TOKEN\" && cp bot.sh {out}").exits(3);
    let summary = temp.read("summary");
    assert!(summary.contains("Match | $(a) b vs base") && summary.contains("(origin/main) Start"));
    assert_eq!(temp.read("comment").split_once('\n').unwrap().1, summary);

    step("echo it broke; false {out}").exits(5);
    assert!(
        temp.read("comment").contains("### NO VERDICT")
            && temp.read("comment").contains("it broke")
    );
    assert_eq!(temp.read("output"), "verdict=inconclusive\nverdict=build-failed\n");
    let calls = "secret pr view\nsecret pr comment\nsecret pr view\nsecret api --silent\n";
    assert_eq!(temp.read("calls"), calls);
}
