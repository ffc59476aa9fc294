//! Pictures that go with the tests.

use mva_core::{Classes, Data};
pub use mva_stats::{Outliers, ParallelAnalysis};

use crate::chart::qq::{chi_squared_qq, outliers_qq};
use crate::chart::scree::Scree;
use crate::{Error, Picture};

/// The squared Mahalanobis distance of each row from the mean, against the quantiles of χ².
pub fn qq<'a>(data: impl Into<Data<'a>>) -> Result<Picture, Error> {
    let data = data.into();
    let found = Outliers::builder().classical(true).fit(&data)?;
    chi_squared_qq(&found.squared_distances, found.rank, "the mean", &data, None)
}

/// As [`qq`], from the mean of each row's class, under the pooled covariance.
pub fn qq_within_classes<'a>(
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Result<Picture, Error> {
    let (data, labels) = (data.into(), labels.into());
    let found = Outliers::builder().classical(true).fit_classes(&data, &labels)?;
    let about = "the mean of each row's own class, under the pooled covariance";
    chi_squared_qq(&found.squared_distances, found.rank, about, &data, Some(&labels))
}

/// The distances of a test of the rows of `data`, with its limit and the names of its outliers.
pub fn outliers<'a>(test: &Outliers, data: impl Into<Data<'a>>) -> Result<Picture, Error> {
    let centre = if test.robust { "the robust mean" } else { "the mean" };
    let own = test
        .classes
        .as_ref()
        .map_or_default(|_| " of each row's own class, under the pooled covariance");
    outliers_qq(test, &format!("{centre}{own}"), &data.into())
}

/// The eigenvalues of the correlations beside those of noise.
pub fn scree(analysis: &ParallelAnalysis) -> Picture {
    let scree = Scree {
        unit: "Component",
        measure: "Eigenvalue",
        eigenvalues: analysis.eigenvalues(),
        total: None,
        kept: analysis.retained(),
        thresholds: Some(analysis.thresholds()),
        note: "Components are kept until the first that does not stand out from noise.",
    };
    scree.draw()
}
