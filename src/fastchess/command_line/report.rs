//! Reads the flags that say how results are reported, and the SPRT.

use super::arguments::{Arguments, MAX_COUNT};
use super::spec::read_gauntlet_seeds;
use crate::error::{Error, Result};
use crate::fastchess::order::Order;
use crate::fastchess::settings::{EloModel, ReportSettings};
use crate::fastchess::tool::Tool;
use crate::spec::Section;
use crate::stats::bar::RISKS;
use crate::stats::sprt::{HYPOTHESES, Model, Sprt};

pub fn read(arguments: &mut Arguments, order: &Order, players: usize) -> Result<ReportSettings> {
    let tool = arguments.tool;
    // Only fastchess has `-output`, with which it can print as cutechess does.
    let format = match tool {
        Tool::Fastchess => {
            let formats = [("fastchess", Tool::Fastchess), ("cutechess", Tool::Cutechess)];
            arguments.table("-output", &["format"])?.choice("format", "fastchess", &formats)?
        }
        Tool::Cutechess => Tool::Cutechess,
    };

    let sprt_keys: &[&str] = match tool {
        Tool::Fastchess => &["elo0", "elo1", "alpha", "beta", "model"],
        Tool::Cutechess => &["elo0", "elo1", "alpha", "beta"],
    };
    let sprt_table = arguments.table("-sprt", sprt_keys)?;
    let elo_model = read_elo_model(&sprt_table, tool)?;
    let wants_pairs = arguments.table("-report", &["penta"])?.flag("penta")?.unwrap_or(true);
    let can_have_pairs = format == Tool::Fastchess
        && order.games_per_encounter == 2
        && elo_model != EloModel::Bayesian;
    let sprt = if arguments.has("-sprt") { Some(read_sprt(&sprt_table, elo_model)?) } else { None };

    let default_rating_interval = match tool {
        Tool::Fastchess => 10,
        Tool::Cutechess => 0,
    };
    let result_format = if arguments.has("-resultformat") {
        arguments.words("-resultformat").concat()
    } else {
        "default".to_owned()
    };

    Ok(ReportSettings {
        format,
        has_pairs: wants_pairs && can_have_pairs,
        sprt,
        elo_model,
        rating_interval: read_interval(arguments, "-ratinginterval", default_rating_interval)?,
        score_interval: read_interval(arguments, "-scoreinterval", 1)?,
        outcome_interval: read_interval(arguments, "-outcomeinterval", 0)?,
        result_format,
        gauntlet_seeds: read_gauntlet_seeds(arguments, players)?.unwrap_or(0),
    })
}

/// The games between two printouts. Both tools take a negative number too.
fn read_interval(arguments: &mut Arguments, flag: &str, default: u64) -> Result<u64> {
    match arguments.last_word(flag).and_then(|word| word.parse::<i64>().ok()) {
        Some(number) => Ok(number.unsigned_abs()),
        None => Ok(arguments.count(flag, 0..=MAX_COUNT)?.unwrap_or(default)),
    }
}

fn read_elo_model(sprt_table: &Section, tool: Tool) -> Result<EloModel> {
    let models = [
        ("normalized", EloModel::Normalized),
        ("logistic", EloModel::Logistic),
        ("bayesian", EloModel::Bayesian),
    ];
    let default = match tool {
        Tool::Fastchess => "normalized",
        Tool::Cutechess => "logistic",
    };
    sprt_table.choice("model", default, &models)
}

fn read_sprt(table: &Section, elo_model: EloModel) -> Result<Sprt> {
    let sprt = Sprt {
        elo0: table.number("elo0", HYPOTHESES)?.unwrap_or(0.0),
        elo1: table.number("elo1", HYPOTHESES)?.unwrap_or(0.0),
        model: match elo_model {
            EloModel::Normalized => Model::Normalized,
            // BayesElo has an LLR function of its own, which does not read this field.
            EloModel::Logistic | EloModel::Bayesian => Model::Logistic,
        },
        alpha: read_error_rate(table, "alpha")?,
        beta: read_error_rate(table, "beta")?,
        ..Sprt::default()
    };
    sprt.checked()
}

fn read_error_rate(table: &Section, key: &str) -> Result<f64> {
    match table.share(key, RISKS)? {
        Some(rate) => Ok(rate),
        None => Err(Error::input(format!("`-sprt` needs `{key}`")).help(format!("add {key}=0.05"))),
    }
}
