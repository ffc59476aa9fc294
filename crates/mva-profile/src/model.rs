//! The result of a profile analysis.

use mva_core::Names;
use mva_core::faer::{Mat, MatRef};

use crate::hypotheses::Hypotheses;
use crate::{ProfileBuilder, ProfileTest, RepeatedMeasures, Trend, Warning};

/// The mean profiles of one or more classes, and the tests of their shape.
///
/// `Display` prints the [`summary`](Self::summary).
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub(crate) variables: Names,
    pub(crate) times: Vec<f64>,
    pub(crate) classes: Names,
    pub(crate) sizes: Vec<usize>,
    pub(crate) alpha: f64,
    pub(crate) means: Mat<f64>,
    pub(crate) margins: Mat<f64>,
    pub(crate) hypotheses: Hypotheses,
    pub(crate) trends: Vec<Trend>,
    pub(crate) repeated_measures: RepeatedMeasures,
    pub(crate) warnings: Vec<Warning>,
}

impl Profile {
    /// The default settings, to change and fit.
    pub fn builder() -> ProfileBuilder {
        ProfileBuilder::default()
    }

    /// The same with the measurements at `places`, in that order. No test depends on it.
    pub(crate) fn reordered(self, places: &[usize]) -> Self {
        let columns = |a: &Mat<f64>| Mat::from_fn(a.nrows(), a.ncols(), |i, j| a[(i, places[j])]);
        Self {
            variables: self.variables.select(places),
            times: places.iter().map(|&j| self.times[j]).collect(),
            means: columns(&self.means),
            margins: columns(&self.margins),
            ..self
        }
    }

    /// The number of subjects.
    pub fn n(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The names of the measurements.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The time of each measurement.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The names of the classes. One sample is the class `all`.
    pub fn classes(&self) -> &Names {
        &self.classes
    }

    /// The number of subjects in each class.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The significance level.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The profiles: a row of means for each class.
    pub fn means(&self) -> MatRef<'_, f64> {
        self.means.as_ref()
    }

    /// Each mean ± its margin is a t interval with confidence 1 − α, from the class's own variance
    /// (the pooled one for a class of one subject).
    pub fn margins(&self) -> MatRef<'_, f64> {
        self.margins.as_ref()
    }

    /// With classes: do their profiles have the same shape? T² for two classes, Λ for more.
    ///
    /// Where those cannot be computed, this and the tests of flatness are a
    /// [`CorrectedF`](crate::Statistic::CorrectedF), and a warning says why.
    pub fn parallel(&self) -> Option<&ProfileTest> {
        self.hypotheses.parallel.as_ref()
    }

    /// With classes: given that the profiles are parallel, are they at the same level? F on the
    /// row sums, unless those are all equal.
    pub fn coincident(&self) -> Option<&ProfileTest> {
        self.hypotheses.coincident.as_ref()
    }

    /// Given that there is one profile, is it level? T² with all rows as one sample.
    pub fn flat(&self) -> &ProfileTest {
        &self.hypotheses.flat
    }

    /// With classes: given only that the profiles are parallel, are they level? T² with the pooled
    /// covariance.
    pub fn flat_given_parallel(&self) -> Option<&ProfileTest> {
        self.hypotheses.flat_given_parallel.as_ref()
    }

    /// The polynomial trends, from the linear one up.
    pub fn trends(&self) -> &[Trend] {
        &self.trends
    }

    /// The univariate tests, with their corrections.
    pub fn repeated_measures(&self) -> &RepeatedMeasures {
        &self.repeated_measures
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
