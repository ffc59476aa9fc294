//! Refusals of options that cannot affect the call in which they are given.

use anyhow::Result;

use crate::failure::refuse;
use crate::options::{Options, is_stream};
use crate::output::Page;

/// For a command whose pictures, if it has any, have no dimensions to choose from.
pub(super) fn check_pictures(page: &Page, has_pictures: bool) -> Result<()> {
    refuse(page.plots.is_some() && !has_pictures, "this command has no pictures for --plots")?;
    refuse(!page.plot_dimensions.is_empty(), "this command has no use for --plot-dimensions")
}

/// Whether results of rows are written, now or by a saved model.
pub(super) fn gives_rows(options: &Options) -> bool {
    options.rows || options.out.is_some() || options.save.is_some()
}

/// Whether the tables of the report are written anywhere.
pub(super) fn shows_tables(options: &Options) -> bool {
    let is_replaced = [&options.out, &options.save].into_iter().flatten().any(|to| is_stream(to));
    options.page.report.is_some() || !(options.json || is_replaced)
}
