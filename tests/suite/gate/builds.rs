//! What `check --base` builds, and that it never plays a stale build or touches the user's checkout.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Stdio;

use serde_json::Value;

use crate::repository::Repo;
use crate::support::{Ran, signal, wait_until};

/// A check that ends at once, for tests of its builds.
pub const BRIEF: &str =
    "check --game gomoku --each nodes=1 --max-moves 1 --max-games 2 --threads 1";

/// A build that makes the engine, and joins the files `*.txt` into `built`.
const JOIN: &str = "--build 'cp bot.sh {out} && cat $(find . -name \"*.txt\" | sort) > built'";

/// A repository with one commit, in which `a.txt` holds `a`.
fn repo() -> Repo {
    let repo = Repo::new();
    repo.set_bot(1);
    repo.write("a.txt", "a");
    repo.commit("first");
    repo
}

/// The summary of a brief check against `main`.
#[track_caller]
fn check(repo: &Repo, flags: &str) -> Value {
    repo.rungs(&format!("{BRIEF} --base main --json {flags}")).exits(3).json()
}

/// What the file `built` holds in the candidate's build and in the base's.
fn built(summary: &Value) -> [String; 2] {
    ["head", "base"].map(|side| {
        let checkout = Path::new(summary["commits"][side]["checkout"].as_str().unwrap());
        fs::read_to_string(checkout.join("built")).unwrap()
    })
}

/// The name, the date and the contents of every file in `folder` and below it.
fn all_files(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            files.extend(all_files(&path));
        } else {
            files.push(format!("{path:?} {:?} {:?}", metadata.modified(), fs::read(&path).ok()));
        }
    }
    files.sort();
    files
}

#[test]
fn the_working_tree_is_built_as_it_is_on_disk_without_what_git_ignores() {
    let repo = repo();
    for name in ["b", "c", "d"] {
        repo.write(&format!("{name}.txt"), name);
    }
    repo.write(".gitignore", "ignored.txt\nforced.txt\n");
    repo.commit("second");

    repo.write("a.txt", "staged");
    repo.git("add a.txt");
    repo.write("a.txt", "A");
    repo.git("update-index --assume-unchanged b.txt");
    repo.write("b.txt", "B");
    fs::remove_file(repo.path("c.txt")).unwrap();
    repo.write("forced.txt", "F");
    repo.git("add --force forced.txt");
    repo.write("ignored.txt", "I");
    repo.write("new/new.txt", "N");
    assert_eq!(built(&check(&repo, JOIN)), ["ABdFN", "abcd"]);

    repo.write("new/new.txt", "M");
    assert_eq!(built(&check(&repo, JOIN)), ["ABdFM", "abcd"]);
    let with_input = format!("{JOIN} --build-input ignored.txt");
    assert_eq!(built(&check(&repo, &with_input)), ["ABdFIM", "abcdI"]);
    repo.write("ignored.txt", "J");
    assert_eq!(built(&check(&repo, &with_input)), ["ABdFJM", "abcdJ"]);
}

#[test]
fn nothing_of_the_users_changes_even_from_a_hook_with_a_build_that_uses_git() {
    let repo = repo();
    repo.write("folder/kept.txt", "k");
    let base = repo.commit("second");
    repo.git("tag v1");
    repo.write("a.txt", "stashed");
    repo.git("stash");
    repo.write("a.txt", "staged");
    repo.git("add a.txt");
    // The commit's folder has become a link, through which a careless copy would delete.
    fs::rename(repo.path("folder"), repo.path("moved")).unwrap();
    symlink(repo.path("moved"), repo.path("folder")).unwrap();
    let before = all_files(&repo.path(""));

    let build =
        "git reset -q --hard; git clean -qfdx; git describe --tags > built; cp bot.sh {out}";
    let out = repo.outside.path("out");
    let line = format!("{BRIEF} --base main --json --build '{build}' --out '{}'", out.display());
    let mut command = repo.command(&line);
    command.env("GIT_DIR", repo.path(".git")).env("GIT_WORK_TREE", repo.path(""));
    command.env("GIT_INDEX_FILE", repo.path(".git/index"));
    let summary = Ran::from(command.output().unwrap()).exits(3).json();

    assert_eq!(built(&summary), ["v1\n", "v1\n"]);
    assert_eq!(summary["commits"]["base"]["id"], base);
    assert_eq!(all_files(&repo.path("")), before);
}

#[test]
fn a_build_is_reused_until_its_source_its_command_or_its_compiler_changes() {
    let repo = repo();
    repo.write("a.txt", "A");
    let line = format!("{BRIEF} --base main {JOIN} --markdown result.md");
    repo.rungs(&line).exits(3).says("with changes to a.txt");
    // Neither the run's own files nor a compiler's leftovers are sources.
    repo.write("stale.o", "");
    repo.write("target/CACHEDIR.TAG", "");
    let again = repo.rungs(&line).exits(3).says("Nothing new was played");
    assert!(!again.mentions("Building") && repo.builds() == 2, "{again:?}");

    let with_flags = repo.command(&line).env("CFLAGS", "-O1").output().unwrap();
    Ran::from(with_flags).exits(3);
    assert_eq!(repo.builds(), 4);

    let script = repo.outside.path("build.sh");
    let by_script = format!("--build 'sh \"{}\" {{out}}'", script.display());
    for version in ["1", "2"] {
        repo.outside.write("build.sh", format!("cp bot.sh $1; printf {version} > built"));
        assert_eq!(built(&check(&repo, &by_script)), [version; 2]);
    }
}

#[test]
fn a_cached_build_that_was_edited_is_made_again() {
    let repo = repo();
    for name in ["rungs-engine", "a.txt"] {
        check(&repo, JOIN);
        let file = repo.build_folders()[0].join("checkout").join(name);
        fs::write(&file, "edited").unwrap();
        check(&repo, JOIN);
        assert_ne!(fs::read_to_string(file).unwrap(), "edited");
    }
}

#[test]
fn a_failed_build_shows_its_output_has_its_own_status_and_is_tried_again() {
    let repo = repo();
    let mended = repo.outside.path("mended");
    let build =
        format!("cp bot.sh {{out}}; echo no $((6 * 7)) >&2; test -e \"{}\"", mended.display());
    let line = format!("{BRIEF} --base main --build '{build}' --markdown out.md --junit out.xml");
    repo.rungs(&line).exits(5).says("the candidate: the build of").says("no 42");
    assert!(repo.read("out.md").starts_with("### NO VERDICT"));
    assert!(repo.read("out.md").contains("```\nno 42") && repo.read("out.xml").contains("<error"));
    assert_eq!(repo.rungs(&format!("{line} --json")).exits(5).json()["error"]["status"], 5);

    repo.outside.write("mended", "");
    repo.rungs(&line).exits(3);

    repo.write("new.txt", "");
    for (build, reason) in [
        ("'cp bot.sh {out}; cat new.txt'", "the base: the build of"),
        ("': {out}'", "made no {out}"),
        ("'ln -s /bin/sh {out}'", "leads out of its checkout"),
        ("'sleep 60; : {out}' --build-timeout 0.05", "took over 0.05 seconds"),
    ] {
        repo.rungs(&format!("{BRIEF} --base main --build {build}")).exits(5).says(reason);
    }
}

#[test]
fn a_build_that_was_killed_is_not_used_and_a_second_run_waits_for_the_first() {
    let repo = repo();
    let outside = repo.outside.path("");
    let build = "cp bot.sh {out}; echo >> \"$AT/starts\"; \
                 until test -e \"$AT/go\"; do sleep 0.02; done; echo whole > built";
    let start = |out: &str| {
        let line = format!("{BRIEF} --base main --json --build '{build}' --out {out}");
        let mut command = repo.command(&line);
        let errors = fs::File::create(outside.join(out)).unwrap();
        command.env("AT", &outside).stdout(Stdio::piped()).stderr(errors).spawn().unwrap()
    };
    let has_started = |count| fs::read(outside.join("starts")).is_ok_and(|all| all.len() == count);

    for (count, name, status) in [(1, "KILL", None), (2, "INT", Some(130))] {
        let mut killed = start("one");
        wait_until(|| has_started(count));
        signal(&killed, name);
        assert_eq!(killed.wait().unwrap().code(), status);
    }

    let first = start("one");
    wait_until(|| has_started(3));
    let second = start("two");
    wait_until(|| repo.outside.read("two").contains("Waiting for another run's build"));
    repo.outside.write("go", "");
    for run in [first, second] {
        let summary = Ran::from(run.wait_with_output().unwrap()).exits(3).json();
        assert_eq!(built(&summary), ["whole\n"; 2]);
    }
    assert!(has_started(3));
}

#[test]
fn a_product_is_never_one_that_another_build_left() {
    let repo = repo();
    // Like cargo, it obeys the variable. Like make, it keeps a product that is newer than its source.
    let build = "to=${CARGO_TARGET_DIR:-target}/release; mkdir -p $(basename \"$to\") \"$to\"; \
                 test \"$to/bot\" -nt bot.sh || cp bot.sh \"$to/bot\"; cp \"$to/bot\" built";
    repo.write("build.sh", build);
    repo.write("target/release/bot", "committed by mistake");
    repo.commit("second");
    repo.set_bot(2);

    let line =
        format!("{BRIEF} --base main --json --build 'sh build.sh' --product target/release/bot");
    let shared = repo.outside.path("target");
    let ran = repo.command(&line).env("CARGO_TARGET_DIR", &shared).output().unwrap();
    let [head, base] = built(&Ran::from(ran).exits(3).json());
    assert!(head.ends_with("--nodes 2\n") && base.ends_with("--nodes 1\n"), "{head} {base}");
    assert!(!shared.exists());
}

#[test]
fn flags_that_would_play_one_program_against_itself_are_refused() {
    let repo = repo();
    repo.write(".git/info/exclude", "engine");
    repo.write("engine", repo.read("bot.sh"));
    let top = repo.path("");
    for (flags, fix) in [
        ("--base main --build true", "have --build write the engine to {out}"),
        ("--base main --each cmd=sh", "no player runs what is built"),
        ("--base main --build true --each cmd=./engine", "has no `./engine`"),
        ("--base main --build true --product ../bot", "is not inside the repository"),
        (
            &format!("--base main --build 'make -C \"{}\" {{out}}'", top.display()),
            "your own checkout",
        ),
        ("--base main --product bot.sh --build-cache cache", "is inside the working tree"),
        ("--base main --product bot.sh --engine name=a", "2 builds, and 1 engine"),
        ("--product bot.sh", "name it with --base"),
    ] {
        repo.rungs(&format!("{BRIEF} {flags}")).exits(2).says(fix);
    }
    repo.outside.rungs(&format!("{BRIEF} --base main")).exits(2).says("inside the git repository");
}

#[test]
fn a_build_runs_in_the_same_subfolder_and_its_product_is_found_in_any() {
    let repo = repo();
    repo.write("engine/src/keep", "");
    repo.commit("second");
    repo.write("a.txt", "A");
    // Many makefiles run `./$(EXE)`.
    let build = "cat ../a.txt > ../built && cd src && cp ../../bot.sh {out} && test -f ./{out}";
    let mut command = repo.command(&format!("{BRIEF} --base main --json --build '{build}'"));
    let ran = Ran::from(command.current_dir(repo.path("engine")).output().unwrap());
    assert_eq!(built(&ran.exits(3).json()), ["A", "a"]);

    let mut failing = repo.command(&format!("{BRIEF} --base main --build 'false {{out}}'"));
    let ran = Ran::from(failing.current_dir(repo.path("engine")).output().unwrap());
    ran.exits(5).says("in the folder engine of a new checkout");
}

#[test]
fn each_side_has_its_own_submodules_whether_they_are_dirty_nested_or_not_fetched() {
    let inner = Repo::new();
    inner.write("inner.txt", "i");
    inner.commit("inner");
    let library = Repo::new();
    library.write("library.txt", "1");
    library.git(&format!("submodule add --quiet '{}' inner", inner.path("").display()));
    library.commit("one");

    let repo = repo();
    repo.git(&format!("submodule add --quiet '{}' 'the lib'", library.path("").display()));
    repo.commit("second");
    repo.git("switch --quiet --create next");
    library.write("library.txt", "2");
    library.commit("two");
    repo.git("submodule update --quiet --remote");
    repo.git("add --all");
    repo.git("submodule update --quiet --init --recursive");
    repo.commit("third");

    let build = "--build 'cp bot.sh {out}; cat */*.txt */*/*.txt > built'";
    assert_eq!(built(&check(&repo.cloned(""), build)), ["2i", "1i"]);

    drop(library);
    repo.write("the lib/library.txt", "3");
    repo.write("the lib/inner/inner.txt", "I");
    assert_eq!(built(&check(&repo, build)), ["3I", "1i"]);
    repo.cloned("")
        .rungs(&format!("{BRIEF} --base main {build}"))
        .exits(5)
        .says("of the submodule the lib")
        .says("git submodule update --init");
}

#[test]
fn a_sparse_checkout_and_a_linked_worktree_are_built_whole() {
    let repo = repo();
    repo.write("hidden/b.txt", "b");
    repo.commit("second");
    let linked = repo.outside.path("linked");
    repo.git(&format!("worktree add --quiet --detach '{}'", linked.display()));
    repo.git(&format!("-C '{}' sparse-checkout set other", linked.display()));
    repo.outside.write("linked/a.txt", "A");
    assert!(!linked.join("hidden").exists());

    let mut command = repo.command(&format!("{BRIEF} --base main --json {JOIN}"));
    let ran = Ran::from(command.current_dir(linked).output().unwrap());
    assert_eq!(built(&ran.exits(3).json()), ["Ab", "ab"]);
}
