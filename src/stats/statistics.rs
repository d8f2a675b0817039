//! The statistics of a pairing, for results that were played elsewhere.
//!
//! Each function takes a *pentanomial*: how many pairs of games scored 0, ½, 1, 1½ and 2 points.
//!
//! ```
//! use rungs::{Verdict, statistics};
//!
//! let pairs = [2, 10, 60, 50, 28];
//! let figures = statistics::figures(pairs, 0.05)?;
//! assert!(figures.lower > 0.6 && figures.lower < figures.score);
//! assert_eq!(statistics::sprt(pairs, 0.0, 20.0, 0.05, 0.05)?.verdict, Verdict::Pass);
//! # Ok::<(), rungs::Error>(())
//! ```

use crate::error::{Error, Result};
use crate::stats::bar::RISKS;
use crate::stats::sprt::{HYPOTHESES, Sprt};
use crate::stats::{Figures, Verdict};

/// The most pairs with any one score.
const MAX_PAIRS: u64 = 1_000_000_000_000;

/// Where an SPRT stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SprtState {
    /// The log-likelihood ratio.
    pub llr: f64,
    /// The ratios at which the test fails and passes.
    pub bounds: (f64, f64),
    /// The verdict, which is inconclusive while the ratio is between the bounds.
    pub verdict: Verdict,
}

/// The score, the Elo, and a confidence sequence for the true score. Each of its bounds is wrong
/// with probability at most `alpha`, however often it is looked at.
pub fn figures(pentanomial: [u64; 5], alpha: f64) -> Result<Figures> {
    check(pentanomial, &[alpha])?;
    Ok(Figures::new(&pentanomial, alpha))
}

/// The pentanomial SPRT of logistic Elo, as `rungs check` has it. A difference of `elo0` passes with
/// probability `alpha`, and one of `elo1` fails with probability `beta`.
pub fn sprt(
    pentanomial: [u64; 5],
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
) -> Result<SprtState> {
    check(pentanomial, &[alpha, beta])?;
    if !HYPOTHESES.contains(&elo0) || !HYPOTHESES.contains(&elo1) {
        let (low, high) = HYPOTHESES.into_inner();
        return Err(Error::input(format!("`elo0` and `elo1` must be from {low} to {high}")));
    }
    let sprt = Sprt { elo0, elo1, alpha, beta, ..Sprt::default() }.checked()?;
    let llr = sprt.llr(&pentanomial);
    Ok(SprtState { llr, bounds: sprt.bounds(), verdict: sprt.verdict(llr) })
}

fn check(pentanomial: [u64; 5], risks: &[f64]) -> Result<()> {
    if pentanomial.iter().any(|&pairs| pairs > MAX_PAIRS) {
        return Err(Error::input(format!("a count of pairs is over the limit of {MAX_PAIRS}")));
    }
    for risk in risks {
        if let Err(help) = RISKS.parse(&risk.to_string()) {
            return Err(Error::input(format!("a risk cannot be {risk}")).help(help));
        }
    }
    Ok(())
}
