//! Fits the prior of chess or xiangqi to people's games, and prints the weights.
//!
//! ```sh
//! cargo run --example fit_prior -- chess games.pgn "Who made the games, and their licence" > new.txt
//! mv new.txt src/games/chess/prior/weights.txt
//! ```
//!
//! The fit maximises the likelihood of the people's moves, by AdaGrad with a penalty on large
//! weights. Every twentieth game is left out of it, and tests it. The same file always gives the same
//! weights. A fit needs about 100 MB of memory for each thousand games.

use std::error::Error;
use std::process::ExitCode;

use rungs::games::chess::Chess;
use rungs::games::prior::{Feature, FittedPrior, WEIGHT_UNIT};
use rungs::games::xiangqi::Xiangqi;
use rungs::{Game, Rng, Settings};

const USAGE: &str = "usage: fit_prior chess|xiangqi GAMES.pgn [CREDIT]";

/// The games after this many are not read.
const MAX_GAMES: usize = 20_000;

/// One game in so many is kept for the test.
const TEST_INTERVAL: usize = 20;

/// The passes over the games. The rate of learning falls evenly from the first to the last.
const EPOCHS: u32 = 3;
const FIRST_RATE: f32 = 0.12;

/// What AdaGrad's sums of squared gradients start at. It slows the weights of rare features.
const FIRST_SQUARES: f32 = 1.0;

/// The precision of the normal distribution that each weight is assumed to come from.
const PENALTY: f32 = 4.0;

const WEIGHTS_PER_LINE: usize = 24;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A position in which a person had a choice.
struct Example {
    /// For each legal move in turn, the index of its weight in each table.
    indices: Vec<u16>,
    /// Which of the legal moves the person played.
    played: usize,
}

/// What is read from the games.
#[derive(Default)]
struct Examples {
    /// The features of any one move, which give the tables' names and sizes.
    tables: Vec<Feature>,
    fitted: Vec<Example>,
    tested: Vec<Example>,
    games: usize,
}

impl Examples {
    /// Adds a game that is written as `POSITION moves MOVE...`.
    fn add_game<G: FittedPrior>(&mut self, rules: &G::Rules, text: &str) -> rungs::Result<()> {
        let Some((position, moves)) = text.split_once(" moves ") else { return Ok(()) };
        let mut game =
            if position == "startpos" { G::new(rules) } else { G::read_position(rules, position)? };
        self.games += 1;

        for word in moves.split_whitespace() {
            let mv = game.read_move(word)?;
            let legal_moves = game.legal_moves();
            if let Some(played) = legal_moves.iter().position(|&legal| legal == mv)
                && legal_moves.len() > 1
            {
                self.add_position(&game.features(), played);
            }
            game.play(mv)?;
        }
        Ok(())
    }

    fn add_position(&mut self, moves: &[Vec<Feature>], played: usize) {
        self.tables.clone_from(&moves[0]);
        let mut indices = Vec::with_capacity(moves.len() * self.tables.len());
        for features in moves {
            let mut table_start = 0;
            for feature in features {
                indices.push(
                    u16::try_from(table_start + feature.index)
                        .expect("a model has under 65,536 weights"),
                );
                table_start += feature.size;
            }
        }
        let is_tested = self.games.is_multiple_of(TEST_INTERVAL);
        let examples = if is_tested { &mut self.tested } else { &mut self.fitted };
        examples.push(Example { indices, played });
    }
}

/// Reads the games of a PGN file. A game that the rules refuse is counted and skipped.
fn read<G: FittedPrior>(pgn: &str) -> Result<Examples> {
    let rules = G::rules(&mut Settings::default())?;
    let mut examples = Examples::default();
    let mut skipped = 0;
    for game in split_games(pgn).take(MAX_GAMES) {
        if let Err(error) =
            G::read_book(&rules, game, &mut |text| examples.add_game::<G>(&rules, text))
        {
            if skipped == 0 {
                eprintln!("The first game that is skipped: {error}");
            }
            skipped += 1;
        }
    }
    eprintln!("{} games read, and {skipped} skipped", examples.games);
    if examples.tested.is_empty() {
        return Err(format!("a fit needs at least {TEST_INTERVAL} games of {}", G::NAME).into());
    }
    Ok(examples)
}

/// Cuts a PGN file before each line of tags that follows a game's moves.
fn split_games(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut length = 0;
        let mut has_moves = false;
        for line in rest.split_inclusive('\n') {
            let is_tag = line.starts_with('[') && line.contains('"');
            if is_tag && has_moves {
                break;
            }
            has_moves |= !is_tag && !line.trim().is_empty();
            length += line.len();
        }
        let (game, after) = rest.split_at(length);
        rest = after;
        (length > 0).then_some(game)
    })
}

/// The weights of all the tables, one table after another.
struct Model {
    weights: Vec<f32>,
    tables: usize,
}

impl Model {
    fn fit(examples: &mut Examples) -> Self {
        let size = examples.tables.iter().map(|table| table.size).sum();
        let mut model = Self { weights: vec![0.0; size], tables: examples.tables.len() };
        let penalties = penalty_shares(&examples.fitted, size);
        let mut squares = vec![FIRST_SQUARES; size];
        let mut gradient = vec![0.0; size];
        let mut rng = Rng::new(1);

        for epoch in 0..EPOCHS {
            let rate = FIRST_RATE * (EPOCHS - epoch) as f32 / EPOCHS as f32;
            rng.shuffle(&mut examples.fitted);
            for example in &examples.fitted {
                model.add_gradient(example, &penalties, &mut gradient);
                for index in example.indices.iter().map(|&index| usize::from(index)) {
                    let slope = std::mem::take(&mut gradient[index]);
                    if slope != 0.0 {
                        squares[index] += slope * slope;
                        model.weights[index] -= rate * slope / squares[index].sqrt();
                    }
                }
            }
            eprintln!("Pass {}: {}", epoch + 1, model.test(&examples.tested));
        }
        model
    }

    /// The chance of each legal move.
    fn priors(&self, example: &Example) -> Vec<f32> {
        let sum =
            |indices: &[u16]| indices.iter().map(|&index| self.weights[usize::from(index)]).sum();
        let odds: Vec<f32> = example.indices.chunks(self.tables).map(sum).map(libm::expf).collect();
        let total: f32 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }

    /// Adds the gradient of the example's loss, and of its share of the penalty.
    fn add_gradient(&self, example: &Example, penalties: &[f32], gradient: &mut [f32]) {
        let moves = example.indices.chunks(self.tables).zip(self.priors(example));
        for (number, (indices, prior)) in moves.enumerate() {
            let error = if number == example.played { prior - 1.0 } else { prior };
            for index in indices.iter().map(|&index| usize::from(index)) {
                gradient[index] += error + penalties[index] * self.weights[index];
            }
        }
    }

    /// Says how well the model foretells the moves of `examples`.
    fn test(&self, examples: &[Example]) -> String {
        let mut hits = 0.0;
        let mut log_loss = 0.0;
        for example in examples {
            let priors = self.priors(example);
            let played = priors[example.played];
            let mut others =
                priors.iter().enumerate().filter(|&(number, _)| number != example.played);
            hits += f64::from(others.all(|(_, &other)| other < played));
            log_loss -= libm::log(played.into());
        }
        let count = examples.len() as f64;
        format!(
            "in {count} positions not fitted, {:.1}% of moves are its likeliest; log loss {:.3}",
            100.0 * hits / count,
            log_loss / count
        )
    }
}

/// For each weight, the penalty divided among the moves that have it.
fn penalty_shares(examples: &[Example], size: usize) -> Vec<f32> {
    let mut counts = vec![0_u32; size];
    for &index in examples.iter().flat_map(|example| &example.indices) {
        counts[usize::from(index)] += 1;
    }
    counts.into_iter().map(|count| PENALTY / count.max(1) as f32).collect()
}

fn print_weights<G: FittedPrior>(pgn: &str, credit: &str) -> Result<()> {
    let mut examples = read::<G>(pgn)?;
    let model = Model::fit(&mut examples);

    println!("# The prior of {}, as examples/fit_prior.rs wrote it.", G::NAME);
    for line in credit.lines() {
        println!("# {line}");
    }
    println!("# {} games, with {} positions fitted.", examples.games, examples.fitted.len());
    println!("# The test: {}.", model.test(&examples.tested));

    let mut rest = &model.weights[..];
    for Feature { table, size, .. } in examples.tables {
        let (weights, after) = rest.split_at(size);
        rest = after;
        println!("\n# {table}");
        for line in weights.chunks(WEIGHTS_PER_LINE) {
            let whole =
                |&weight: &f32| ((f64::from(weight) / WEIGHT_UNIT).round() as i16).to_string();
            println!("{}", line.iter().map(whole).collect::<Vec<_>>().join(" "));
        }
    }
    Ok(())
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [game, path, credit @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let pgn = decode(&bytes);
    match game.as_str() {
        Chess::NAME => print_weights::<Chess>(&pgn, &credit.join("\n")),
        Xiangqi::NAME => print_weights::<Xiangqi>(&pgn, &credit.join("\n")),
        _ => Err(USAGE.into()),
    }
}

/// The text of a file in any usual encoding, such as Big5 or GBK.
fn decode(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.trim_start_matches('\u{feff}').to_owned();
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Deny).decode(bytes).0.into_owned()
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
