//! Polynomial trends over the times.

use mva_linalg::ClassMoments;
use mva_stats::FTest;

use crate::Error;

/// One orthonormal polynomial contrast, tested against its own variance between subjects.
///
/// The tests are `None` if the contrast is the same for all subjects of a class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Trend {
    /// 1 for linear, 2 for quadratic, and so on.
    pub degree: usize,
    /// The mean of the contrast over all subjects.
    pub estimate: f64,
    /// Its standard error, from the variance within the classes.
    pub standard_error: f64,
    /// The test that the mean is zero.
    pub test: Option<FTest>,
    /// With classes, the test that they have the same mean.
    pub interaction: Option<FTest>,
}

/// Analyses the variance of each of the `combinations`, of which the first has degree 0 and so on.
/// One whose standard deviation is at most its `noise` is taken as constant.
pub(crate) fn test(
    combinations: &ClassMoments,
    noise: impl Fn(usize) -> f64,
) -> Result<Vec<Trend>, Error> {
    let (n, q) = (combinations.n() as f64, combinations.classes().len() as f64 - 1.0);
    let (within, between, df) = (combinations.within(), combinations.between(), n - q - 1.0);
    let trend = |(degree, &estimate): (usize, &f64)| {
        let variance = within[(degree, degree)] / df;
        let variance = if variance.sqrt() > noise(degree) { variance } else { 0.0 };
        let test = |squares: f64, q: f64| {
            (variance > 0.0 && q > 0.0)
                .then(|| FTest::new(squares / q / variance, q, df))
                .transpose()
        };
        Ok(Trend {
            degree,
            estimate,
            standard_error: (variance / n).sqrt(),
            test: test(n * estimate * estimate, 1.0)?,
            interaction: test(between[(degree, degree)], q)?,
        })
    };
    combinations.total_columns().means().iter().enumerate().map(trend).collect()
}
