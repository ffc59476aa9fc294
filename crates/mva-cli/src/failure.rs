//! Refusals and exit statuses.

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::Mutex;
use std::{fmt, io};

use anyhow::Result;

use crate::terminal;

/// A call that is wrong whatever its files hold. It exits with status 2.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// The error for a call that is wrong before any file is opened.
pub(crate) fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}

/// Refuses a call that `is_wrong` whatever its files hold.
pub(crate) fn refuse(is_wrong: bool, why: &str) -> Result<()> {
    (!is_wrong).ok_or_else(|| usage(why))
}

/// Runs a command, and reports its failure on standard error.
pub(crate) fn exit_status(run: impl FnOnce() -> Result<()>) -> ExitCode {
    // A panic that a decoder of damaged files has caught is no news, so one is shown only if it
    // comes all the way up.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|info| {
        PANIC.lock().iter_mut().for_each(|last| **last = info.to_string());
    }));
    let error = match panic::catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => error,
        Err(_) => {
            let what = PANIC.lock().map(|last| last.clone()).unwrap_or_default();
            anyhow::anyhow!("this is a bug in mva, please report it: {what}")
        }
    };
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let hint = error.downcast_ref().and_then(hint).map_or_default(|h| format!("; {h}"));
    terminal::message(format_args!("error: {error:#}{hint}"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// The option that settles a doubt about a file.
fn hint(error: &mva_io::Error) -> Option<&'static str> {
    use mva_io::Error::*;
    Some(match error {
        Encoding { .. } => "name its encoding with --encoding, such as windows-1252 or gbk",
        AmbiguousHeader { .. } => "say which with --header or --no-header",
        AmbiguousUnits { .. } => {
            "give --header-rows 2 if it is units, or else --header-rows 1 and --na for its words"
        }
        AmbiguousComma(_) => "give --decimal comma for one column, or --delimiter comma for two",
        AmbiguousTotal { .. } => {
            "leave it out with --last-line or remove it, or make it data with --keep-totals"
        }
        SecondTable { .. } => "read the first with --last-line, or the second with --skip",
        AmbiguousNumber { .. } => "say which with --decimal point or --decimal comma",
        NotANumber { .. } => "correct it, declare it missing with --na, or --exclude the column",
        Subtotal { .. } => "remove the subtotals, or make them data with --keep-totals",
        Ragged { .. } => "if the table was misjudged, give --delimiter, --skip or --last-line",
        Duplicate(_) => "or, if the names go on in the next line, give --header-rows",
        NoTable { .. } => "choose one with --sheet",
        AmbiguousRange { .. } => "say which with --range",
        Uncalculated { .. } => {
            "recalculate and save the workbook, or leave the cell out with --exclude or --range"
        }
        Inflated => "if it is a table, unpack it first or save it as CSV",
        _ => return None,
    })
}
