//! `mva test box-cox`

use anyhow::Result;
use mva::stats::BoxCox;
use mva::{Data, Names};

use crate::commands::unused::gives_rows;
use crate::failure::refuse;
use crate::options::takes::{GROUP, ROWS, SAVE};
use crate::options::{Common, Standardize};
use crate::output::{Model, Output, PerRow};

/// Box-Cox: which powers make positive variables most normal? Results for rows are standardised
/// unless --no-standardize is given
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mva test box-cox usarrests.csv --joint --out normal.csv")]
pub(crate) struct Args {
    /// Fit the powers together, for multivariate normality, rather than one at a time
    #[arg(long)]
    joint: bool,
    #[command(flatten)]
    standardize: Standardize,
    #[command(flatten)]
    pub(super) common: Common<{ GROUP | ROWS | SAVE }>,
}

pub(super) fn run(args: Args) -> Result<()> {
    refuse(
        args.standardize.given() == Some(false) && !gives_rows(args.common.options()),
        "--no-standardize changes only the results of rows, so it needs --rows, --out or --save",
    )?;
    let input = args.common.open()?;
    let mut builder = BoxCox::builder().joint(args.joint);
    if let Some(standardize) = args.standardize.given() {
        builder = builder.standardize(standardize);
    }
    let rows = input.rows()?;
    let fitted = match rows.group() {
        Some(classes) => builder.fit_classes(rows.data(), classes),
        None => builder.fit(rows.data()),
    }?;
    Output::new(fitted.summary())
        .key("lambdas", fitted.lambdas())
        .key("standard_errors", fitted.standard_errors())
        .key("log_test", fitted.log_test())
        .key("identity_test", fitted.identity_test())
        .model(&fitted)
        .write(&input)
}

impl Model for BoxCox {
    fn variables(&self) -> &Names {
        self.variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        let headers = self.variables().iter().map(|name| format!("{name}_box_cox"));
        Ok(vec![PerRow::matrix("transformed", headers, self.transform(&data)?)])
    }
}
