//! `rungs calibrate`.

use clap::Args;

use super::{Output, Status};
use crate::arena::Catalog;
use crate::error::{Error, Result};

#[derive(Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn execute(_: Arguments, _: &Catalog, _: Output) -> Result<Status> {
    Err(Error::input("this command is not built yet"))
}
