//! `mva lda`

use anyhow::Result;
use mva::discrim::{Lda, Shrinkage};
use mva::{Data, Names};

use super::assess::assess;
use super::{Shared, class_distances, fit, per_row, shrinkage, with_settings};
use crate::output::{Model, Output, PerRow};
use crate::values::{positive, share};

/// Linear discriminant analysis with Fisher's functions, and its error rates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mva lda pima.csv --group type --priors No=0.9,Yes=0.1 --cv 10")]
pub(crate) struct Args {
    /// Classify on the first R of Fisher's functions [default: all]
    #[arg(long, value_name = "R", value_parser = positive)]
    dimensions: Option<usize>,
    /// Classify on the fewest functions that have this share of the eigenvalues, such as 0.75
    #[arg(long, conflicts_with = "dimensions", value_parser = share)]
    share: Option<f64>,
    /// Shrink the covariance toward its diagonal: 0 to 1, or ledoit-wolf
    #[arg(long, value_name = "AMOUNT", default_value = "0", value_parser = shrinkage)]
    shrinkage: Shrinkage,
    #[command(flatten)]
    shared: Shared,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let input = args.shared.open(args.shrinkage)?;
    let builder = with_settings!(Lda::builder().shrinkage(args.shrinkage), args.shared, &input);
    let builder = match (args.dimensions, args.share) {
        (Some(count), _) => builder.dimensions(count),
        (_, Some(share)) => builder.share(share),
        _ => builder,
    };
    let (lda, moments) = fit(
        &input,
        args.shrinkage,
        |rows| Ok(builder.fit(rows.data(), rows.classes()?)?),
        |moments| Ok(builder.fit_moments(moments)?),
    )?;
    let assessed = assess(&lda, lda.summary(), moments.as_ref(), &args.shared, &input)?;
    let pictures = || crate::pictures::lda(&lda, &input);
    assessed.output(|output| with_keys(output, &lda).pictures(pictures).model(&lda)).write(&input)
}

pub(super) fn with_keys<'a>(output: Output<'a>, lda: &'a Lda) -> Output<'a> {
    let classes = lda.classes();
    let w = lda.w_function(&classes.get(0), &classes.get(1)).ok().filter(|_| classes.len() == 2);
    output
        .key("means", super::owned_rows(lda.means().as_ref()))
        .key("shrinkage", lda.shrinkage())
        .key("dimensions", lda.dimensions())
        .key("fisher", lda.fisher())
        .key("classification_functions", lda.classification_functions())
        .key("assigns_by_largest_function", lda.assigns_by_largest_function())
        .optional("w", w)
        .optional("cut_off", lda.cut_off())
        .key("class_distances", class_distances(classes.len(), |own| lda.class_distances_from(own)))
        .optional("normal_error_rate", lda.normal_error_rate())
}

impl Model for Lda {
    fn variables(&self) -> &Names {
        (**self).variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        super::check_room_for_posteriors(self, data.n())?;
        let mut results = per_row(self.classify(&data)?, false);
        results.push(PerRow::numbered("scores", "LD", self.transform(&data)?));
        Ok(results)
    }
}
