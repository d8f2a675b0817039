//! The two secrets of a play-test. The token in the link admits a person to the page, and the key of
//! a browser admits it to its own game.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::digest;

/// The length of a secret, in hexadecimal digits.
const LENGTH: usize = 32;

/// Bytes from the operating system's random generator.
pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::broken(format!("no random numbers: {cause}")))?;
    Ok(bytes)
}

/// A new secret of 128 bits.
pub fn generate() -> Result<String> {
    Ok(short_digest(random_bytes::<32>()?))
}

/// Whether `text` could have come from [`generate`].
pub fn is_well_formed(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn short_digest(bytes: impl AsRef<[u8]>) -> String {
    let mut text = digest(bytes);
    text.truncate(LENGTH);
    text
}

/// The name under which a browser's game is kept. It is a digest of the browser's key, so the folder
/// holds no key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BrowserId(String);

impl BrowserId {
    pub fn of_key(key: &str) -> Self {
        Self(short_digest(key))
    }

    /// The owner of the game in a folder of format 2, until a browser takes that game up.
    pub fn nobody() -> Self {
        Self("nobody".to_owned())
    }
}
