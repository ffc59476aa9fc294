//! `mva moments`

use anyhow::Result;
use mva_core::Summary;
use mva_core::summary::{Format, Table};
use mva_linalg::ColumnMoments;

use crate::options::Common;
use crate::options::takes::{CONSTANTS, GROUP, MOMENTS, SAVE};
use crate::output::Output;

/// Counts, means and cross-products, read in constant memory and saved for `--input moments`
#[derive(clap::Args)]
#[command(mut_args = |arg| if arg.get_id() == "save" { arg.help("Write the moments; - for standard output") } else { arg })]
#[command(after_help = "Example:\n  \
    mva moments january.csv --save 1.json\n  \
    mva moments february.csv --save 2.json\n  \
    mva pca 1.json 2.json --input moments")]
pub(crate) struct Args {
    #[command(flatten)]
    common: Common<{ CONSTANTS | GROUP | MOMENTS | SAVE }>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let input = args.common.open()?;
    if !input.is_grouped() && input.options().save.is_none() {
        // The cross-products are needed only for saving, and wide data have no room for them.
        let columns = input.column_moments()?;
        return describe(summary(&columns), &columns).write(&input);
    }
    if !input.is_grouped() {
        let moments = input.moments()?;
        let columns = moments.columns();
        return describe(summary(columns), columns).save(&moments).write(&input);
    }
    let moments = input.class_moments()?;
    let total = moments.total_columns();
    let sizes = Table::new("Classes", moments.classes().iter()).counts("Rows", moments.sizes());
    describe(summary(&total).table(sizes), &total)
        .names("classes", moments.classes())
        .key("sizes", moments.sizes())
        .save(&moments)
        .write(&input)
}

fn deviations(moments: &ColumnMoments) -> Option<Vec<f64>> {
    Some(moments.variances().ok()?.into_iter().map(f64::sqrt).collect())
}

fn summary(moments: &ColumnMoments) -> Summary {
    let table = Table::new("Variables", moments.variables().iter())
        .column("Mean", Format::Number, moments.means().iter().copied().filter(|_| moments.n() > 0))
        .column("SD", Format::Number, deviations(moments).unwrap_or_default());
    Summary::new("Moments").note(format!("{} observations", moments.n())).table(table)
}

fn describe(summary: Summary, moments: &ColumnMoments) -> Output<'_> {
    Output::new(summary)
        .optional("means", (moments.n() > 0).then(|| moments.means()))
        .optional("standard_deviations", deviations(moments))
}
