//! The exit statuses.

use crate::error::ErrorKind;
use crate::stats::Verdict;

pub const HELP: &str = "\
Exit status:
  0    pass, or finished if there is no bar
  1    fail
  2    bad usage or input; nothing was played
  3    inconclusive
  4    the run broke: an engine would not start, too many forfeits, a full disk
  5    a commit did not build
  130  interrupted; run the same command to resume";

#[derive(Clone, Copy)]
pub enum Status {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    Inconclusive = 3,
    Broken = 4,
    BuildFailed = 5,
    Interrupted = 130,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Input => Self::BadInput,
            ErrorKind::Broken => Self::Broken,
            ErrorKind::BuildFailed => Self::BuildFailed,
            ErrorKind::Interrupted => Self::Interrupted,
        }
    }
}
