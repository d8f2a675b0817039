//! The frame of every page: its head, its policy, its style and its script.

use askama::Template;
use sha2::{Digest, Sha256};

use super::verdict::Banner;
use crate::error::Result;
use crate::report::title::Title;
use crate::store::{Folder, REPORT_HTML};

const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/tables.css"),
    include_str!("assets/charts.css"),
    include_str!("assets/viewer.css"),
);
const SCRIPT: &str = concat!(include_str!("assets/boards.js"), include_str!("assets/viewer.js"));

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page<'a> {
    pub title: Title,
    pub facts: Vec<String>,
    pub banner: Banner,
    /// Each is HTML already.
    pub sections: Vec<String>,
    pub needs_script: bool,
    /// The release that played the games.
    pub release: &'a str,
}

impl Page<'_> {
    pub fn write(&self, folder: &Folder) -> Result<()> {
        folder.replace(REPORT_HTML, |out| Template::write_into(self, out))
    }

    /// The one script that the page's policy lets run. A browser reads CRLF as LF before it checks.
    fn script_source(&self) -> String {
        if !self.needs_script {
            return "'none'".to_owned();
        }
        format!("'sha256-{}'", base64(&Sha256::digest(SCRIPT.replace('\r', ""))))
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let group = |chunk: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*chunk.get(at).unwrap_or(&0)));
        let digit =
            |at: usize| if at > chunk.len() { b'=' } else { DIGITS[bits >> (18 - 6 * at) & 63] };
        [0, 1, 2, 3].map(digit).map(char::from)
    };
    bytes.chunks(3).flat_map(group).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn base64_matches_rfc_4648() {
        let encoded = ["foob", "fooba", "foobar"].map(|text| super::base64(text.as_bytes()));
        assert_eq!(encoded, ["Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"]);
    }
}
