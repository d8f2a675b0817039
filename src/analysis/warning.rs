//! The type of a warning, as `summary.json` and a stored gate hold it.

use serde::{Deserialize, Deserializer, Serialize};

/// A reason to doubt a figure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable identifier for scripts, such as `repeated-games`.
    pub code: &'static str,
    /// The cause, and what to do about it.
    pub message: String,
}

impl<'de> Deserialize<'de> for Warning {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            code: String,
            message: String,
        }
        // Only a stored gate's few warnings are ever read, so leaking their codes costs nothing.
        let stored = Stored::deserialize(deserializer)?;
        Ok(Self { code: stored.code.leak(), message: stored.message })
    }
}
