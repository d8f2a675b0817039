//! Refuses tables on a processor for which the probing crate does not build.

use std::path::PathBuf;
use std::sync::Arc;

use super::wdl::Wdl;
use crate::error::{Error, Result};

/// Has no values, since no tables can be opened.
pub enum Tables {}

impl Tables {
    pub fn open(_: &[PathBuf]) -> Result<Arc<Self>> {
        Err(Error::input("Syzygy adjudication works only on x86-64 and Apple silicon")
            .help("play without tablebases"))
    }

    pub fn probe(&self, _: &cozy_chess::Board) -> Option<Wdl> {
        match *self {}
    }
}
