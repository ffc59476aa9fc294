//! `mva qda`

use anyhow::Result;
use mva::discrim::{Qda, Shrinkage};
use mva::{Data, Names};

use super::assess::assess;
use super::{Shared, class_distances, fit, owned_rows, per_row, shrinkage, with_settings};
use crate::output::{Model, PerRow};
use crate::values::proportion;

/// Quadratic discriminant analysis, with a covariance matrix for each class, and its error rates
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mva qda iris.csv --group Species --pooling 0.25 --out classes.csv"
)]
pub(crate) struct Args {
    /// Move each class's covariance toward the pooled one: 0 is QDA, 1 is LDA
    #[arg(long, value_name = "WEIGHT", default_value = "0", value_parser = proportion)]
    pooling: f64,
    /// Shrink each covariance toward its diagonal: 0 to 1, or ledoit-wolf
    #[arg(long, value_name = "AMOUNT", default_value = "0", value_parser = shrinkage)]
    shrinkage: Shrinkage,
    #[command(flatten)]
    shared: Shared,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let input = args.shared.open(args.shrinkage)?;
    let builder = Qda::builder().pooling(args.pooling).shrinkage(args.shrinkage);
    let builder = with_settings!(builder, args.shared, &input);
    let (qda, moments) = fit(
        &input,
        args.shrinkage,
        |rows| Ok(builder.fit(rows.data(), rows.classes()?)?),
        |moments| Ok(builder.fit_moments(moments)?),
    )?;
    assess(&qda, qda.summary(), moments.as_ref(), &args.shared, &input)?
        .output(|output| {
            output
                .key("means", owned_rows(qda.means().as_ref()))
                .key("pooling", qda.pooling())
                .key("shrinkage", qda.shrinkage())
                .key("log_determinants", qda.log_determinants())
                .key(
                    "class_distances",
                    class_distances(qda.classes().len(), |own| qda.class_distances_from(own)),
                )
                .pictures(|| crate::pictures::qda(&qda, &input))
                .model(&qda)
        })
        .write(&input)
}

impl Model for Qda {
    fn variables(&self) -> &Names {
        (**self).variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        super::check_room_for_posteriors(self, data.n())?;
        Ok(per_row(self.classify(data)?, false))
    }
}
