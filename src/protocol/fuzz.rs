//! Fuzz test: no output of an engine, in the handshake or later, causes a panic or a hang.

use super::client::{Connected, Next};
use super::handshake::ProtocolEntry;
use super::process::Process;
use super::search::Answer;
use super::setup::EngineSetup;
use crate::game_api::Protocol;
use crate::program::Program;
use crate::spec::{Conventions, EngineOptions};
use crate::text::mutate::mutants;

// For each protocol, output that passes its handshake and then has each kind of line of a search.

const UCI: &str = "id name A 1\noption name Hash type spin default 1 min 1 max 99\n\
    option name MultiPV type spin default 1 min 1 max 9\n\
    option name UCI_Variant type combo default chess var chess var xiangqi\nuciok\nreadyok\n\
    info depth 4 multipv 1 score mate -3 lowerbound nodes 90 pv e1e2\n\
    info multipv 2 score cp 7 pv a1a2\nbestmove e1e2 ponder a10a9\n";

const UCCI: &str = "id name B\noption Hash type spin min 1 max 99 default 1\n\
    option usemillisec type check default false\nucciok\nreadyok\n\
    info depth 3 score 12 nodes 7\nbestmove h2e2 resign\nnobestmove\n";

const XBOARD: &str = "feature myname=\"C 1\" ping=1 setboard=1 variants=\"normal,xiangqi\"\n\
    feature option=\"Hash -spin 1 1 99\" option=\"S -combo *a /// b\" done=1\npong 1\n\
    3 -12 0 456 h2e2!\n1. ... h9g7\nmove h2e2\n0-1 {resigns}\nIllegal move: a0\n\
    5. -100002 0 9\nError (unknown command): sd\ncomputer resigns\n1/2-1/2 {x}\npong 2\n";

const GOMOCUP: &str = "MESSAGE hi\nOK\nOK\nname=\"D\", version=\"1\"\nMESSAGE depth 2 nodes 5\n7,14\n\
    -1,3\nERROR x\nSUGGEST 1,2\nMESSAGE Depth 6-9 | Eval -M4 | Node 9K\nMESSAGE ev 3 n 99T\n";

const GTP: &str = "= E\n=1 2\n? no\n= true\n= true\n= true\n= false\n=\n=\n=\n=\n=\n=\n=\n=\n=\nhello\n= D4\n=7 resign\n= W+2.5\n";

const JSON: &str = "{\"id\":0,\"move\":\"a\",\"depth\":3,\"score\":-1.5,\"move_scores\":{\"a\":1e99}}\n{\"id\":0,\"resign\":true}\n";

/// The handshake with a program that prints `output` and exits.
fn handshake_with(protocol: Protocol, output: &str) -> Connected {
    let args = ["-c", "printf %s \"$0\"", output].map(String::from).to_vec();
    let program = Program::new("/bin/sh".into(), args, ".".into());
    let mut process = Process::start(&program, None, None).unwrap();
    let values = match protocol.name {
        "gomocup" => Vec::new(),
        _ => vec![("hash".to_owned(), "16".to_owned())],
    };
    let options = EngineOptions {
        protocol: protocol.name.to_owned(),
        values,
        ponder: true,
        ..Default::default()
    };
    let setup = EngineSetup {
        program,
        options,
        protocol,
        stderr: None,
        variants_file: None,
        conventions: Conventions::default(),
        asks_for_scores: false,
        asks_for_priors: false,
        uses_multipv: protocol.name == "uci",
    };
    ProtocolEntry::named(protocol.name).unwrap().connect(&mut process.pipes, &setup)
}

/// Runs handshakes with programs that print mutations of `good_output`. Then has a client parse the
/// lines of many more mutations.
fn fuzz_protocol(protocol: Protocol, good_output: &str) {
    let handshakes =
        mutants(&[good_output], 40).filter(|text| handshake_with(protocol, text).is_ok()).count();
    assert!(handshakes > 5, "only {handshakes} handshakes succeeded");

    let mut client = handshake_with(protocol, good_output).unwrap();
    let mut replies = 0;
    for text in mutants(&[good_output], 3000) {
        let mut answer = Answer::default();
        for line in text.lines() {
            if let Ok(Next::Done) = client.parse_line(line, &mut answer) {
                replies += 1;
            }
        }
        assert!(answer.depth.is_none_or(|depth| depth < 256), "{text}");
    }
    assert!(replies > 1000, "only {replies} replies were read");
}

#[test]
fn any_output_of_an_engine_is_understood_or_is_a_fault() {
    let xiangqi = |name| Protocol::new(name).with_variant("xiangqi");
    fuzz_protocol(xiangqi("uci"), UCI);
    fuzz_protocol(xiangqi("ucci"), UCCI);
    fuzz_protocol(xiangqi("xboard"), XBOARD);
    fuzz_protocol(Protocol::new("gomocup"), GOMOCUP);
    fuzz_protocol(Protocol::new("usi"), &UCI.replace("uciok", "usiok"));
    fuzz_protocol(Protocol::new("gtp"), GTP);
    fuzz_protocol(Protocol::JSON, JSON);
}
