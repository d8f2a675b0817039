//! The words that a page explains at its foot. It explains only those that it uses.

use std::collections::HashSet;

pub struct Term {
    pub name: &'static str,
    /// The ways in which a page may write it, in lower case.
    spellings: &'static [&'static str],
    pub meaning: &'static str,
}

static TERMS: [Term; 8] = [
    Term {
        name: "Elo",
        spellings: &["elo"],
        meaning: "A measure of strength, in which only gaps matter. A player who is 100 ahead scores \
                  64%, one 200 ahead 76%, and one 400 ahead 91%.",
    },
    Term {
        name: "Score",
        spellings: &["score", "scored", "scores"],
        meaning: "In a result, the share of the points that a player won. A draw is half a win.",
    },
    Term {
        name: "Rung, step, bar",
        spellings: &["rung"],
        meaning: "A rung is one level of a ladder, and a step is a level against the one below. The \
                  bar is the score that each step must reach.",
    },
    Term {
        name: "Ply",
        spellings: &["ply", "plies", "depth"],
        meaning: "One move by one side. A search's depth is how many plies it looks ahead.",
    },
    Term {
        name: "Node",
        spellings: &["node", "nodes"],
        meaning: "One position that a player looks at. Its budget is the nodes that it may use for \
                  a move.",
    },
    Term {
        name: "Temperature",
        spellings: &["temperature"],
        meaning: "How freely a player picks moves other than its best. At 0 it never does.",
    },
    Term {
        name: "SPRT, LLR",
        spellings: &["sprt", "llr"],
        meaning: "The sequential probability ratio test plays until the evidence, its \
                  log-likelihood ratio, rules out one of two Elo differences.",
    },
    Term {
        name: "Alpha, beta",
        spellings: &["alpha"],
        meaning: "A test's risk of a wrong pass, and its risk of a wrong fail.",
    },
];

/// The terms that the text of these pieces of `html` uses.
pub fn terms_in<'a>(html: impl Iterator<Item = &'a String>) -> Vec<&'static Term> {
    let mut words = HashSet::new();
    for tag_and_text in html.flat_map(|piece| piece.split('<')) {
        if let Some((_, text)) = tag_and_text.split_once('>') {
            words.extend(text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase));
        }
    }
    let is_used = |term: &&Term| term.spellings.iter().any(|&spelling| words.contains(spelling));
    TERMS.iter().filter(is_used).collect()
}
