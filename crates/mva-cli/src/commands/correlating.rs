//! The options of `pca` and `factor` that choose the kind of correlation.

use anyhow::Result;
use mva::pca::Correlation;

use crate::failure::usage;
use crate::input::{Input, Sample};
use crate::options::{InputKind, Options, Standardize};
use crate::values::proportion;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Correlating {
    #[command(flatten)]
    pub(super) standardize: Standardize,
    /// Kind of correlation; polychoric is for ordered categories, such as ratings
    #[arg(long, value_name = "KIND", default_value = "pearson")]
    correlation: Kind,
    /// Count that polychoric correlations put in an empty cell [default: 0.5 in 2 × 2 tables, else 0]
    #[arg(long, value_name = "COUNT", value_parser = proportion)]
    pub(super) continuity: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Pearson,
    Spearman,
    Polychoric,
}

impl Correlating {
    pub(super) fn correlation(&self) -> Correlation {
        match self.correlation {
            Kind::Pearson => Correlation::Pearson,
            Kind::Spearman => Correlation::Spearman,
            Kind::Polychoric => Correlation::Polychoric,
        }
    }

    pub(super) fn check(&self, options: &Options) -> Result<()> {
        let is_pearson = self.correlation == Kind::Pearson;
        Err(usage(if !is_pearson && options.input != InputKind::Data {
            "--correlation needs rows of data"
        } else if !is_pearson && self.standardize.given() == Some(false) {
            "--no-standardize needs --correlation pearson, since ranks and categories have no units"
        } else if options.input == InputKind::Correlation && self.standardize.given() == Some(false)
        {
            "--no-standardize needs data or covariances, since a correlation matrix has no units"
        } else if self.continuity.is_some() && self.correlation != Kind::Polychoric {
            "--continuity needs --correlation polychoric"
        } else {
            return Ok(());
        }))
    }

    /// Ranks and categories need all rows at once, however large the file is.
    pub(super) fn sample<'a>(&self, input: &'a Input) -> Result<Sample<'a>> {
        match self.correlation {
            Kind::Pearson => input.sample(),
            _ => input.rows().map(Sample::Rows),
        }
    }
}
