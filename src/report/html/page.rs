//! The frame of every page: its head, its content security policy, its style and its script.

use askama::Template;
use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha256};

use super::glossary::{self, Term};
use super::verdict::Banner;
use crate::error::Result;
use crate::report::title::Title;
use crate::store::{Folder, REPORT_HTML};

const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/tables.css"),
    include_str!("assets/charts.css"),
    include_str!("assets/boards.css"),
    include_str!("assets/viewer.css"),
);
const SCRIPT: &str = concat!(
    include_str!("assets/dom.js"),
    include_str!("assets/boards.js"),
    include_str!("assets/stills.js"),
    include_str!("assets/viewer.js")
);

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    pub title: Title,
    pub facts: Vec<String>,
    pub banner: Banner,
    /// The HTML of each section.
    pub sections: Vec<String>,
    /// More sections, which are hidden until the reader unfolds them.
    pub folded: Vec<String>,
    pub needs_script: bool,
    pub footer: String,
}

impl Page {
    pub fn write(&self, folder: &Folder) -> Result<()> {
        folder.replace(REPORT_HTML, |out| Template::write_into(self, out))
    }

    /// The words to explain at the foot of the page.
    fn terms(&self) -> Vec<&'static Term> {
        let banner = self.banner.to_string();
        glossary::terms_in(self.sections.iter().chain(&self.folded).chain([&banner]))
    }

    /// The policy's `script-src` value. Browsers convert CRLF to LF before hashing a script.
    fn script_source(&self) -> String {
        if !self.needs_script {
            return "'none'".to_owned();
        }
        let digest = Sha256::digest(SCRIPT.replace('\r', ""));
        format!("'sha256-{}'", Base64::encode_string(&digest))
    }
}
