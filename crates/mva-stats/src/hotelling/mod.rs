//! Hotelling's T² tests of means.

mod builder;
mod statistic;

use mva_core::summary::{Format, Summary, Table, number};
use mva_core::{Data, Names};

pub use builder::HotellingBuilder;

use crate::{Error, FTest, T2Test, Warning};

/// A T² test of means, or of differences of means, with intervals for each.
///
/// ```
/// use mva_stats::Hotelling;
///
/// let x = [[6.0, 9.0, 8.0], [10.0, 6.0, 9.0], [8.0, 3.0, 7.0], [7.0, 5.0, 9.0], [9.0, 8.0, 7.0]];
/// let equal_means = [[1.0, -1.0, 0.0], [0.0, 1.0, -1.0]];
/// let result = Hotelling::builder().contrasts(&equal_means).fit(&x)?;
/// assert_eq!(result.test.df, [2.0, 3.0]);
/// # Ok::<(), mva_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hotelling {
    /// T², its F and the p-value.
    pub test: T2Test,
    /// The T² above which the test rejects, at 1 − `confidence`.
    pub critical_value: f64,
    /// The squared Mahalanobis distance of the estimates from the hypothesis: the effect size.
    pub squared_distance: f64,
    /// The number of rows in each sample.
    pub sizes: Vec<usize>,
    /// The two classes, if the samples are classes. Estimates are the first less the second.
    pub classes: Option<Names>,
    /// Whether each of two samples has its own covariance matrix, so that the test is approximate.
    pub unequal_covariances: bool,
    /// The names of the variables or contrasts.
    pub variables: Names,
    /// The estimate of each, with its intervals.
    pub intervals: Vec<Interval>,
    /// The probability with which all intervals of one kind hold together.
    pub confidence: f64,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// The estimate of one mean, contrast or difference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// Its value under the hypothesis.
    pub hypothesis: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The T² interval, which holds together with those of all linear combinations.
    pub simultaneous: [f64; 2],
    /// The Bonferroni interval, which holds together with those of the other variables.
    pub bonferroni: [f64; 2],
}

/// Tests whether the rows have the given mean.
pub fn hotelling_one_sample<'a>(
    data: impl Into<Data<'a>>,
    mean: &[f64],
) -> Result<Hotelling, Error> {
    Hotelling::builder().mean(mean).fit(data)
}

/// Tests whether the differences between matching rows have mean zero.
pub fn hotelling_paired<'a, 'b>(
    first: impl Into<Data<'a>>,
    second: impl Into<Data<'b>>,
) -> Result<Hotelling, Error> {
    Hotelling::builder().fit_paired(first, second)
}

/// Tests whether two independent samples with one covariance matrix have the same mean.
pub fn hotelling_two_sample<'a, 'b>(
    first: impl Into<Data<'a>>,
    second: impl Into<Data<'b>>,
) -> Result<Hotelling, Error> {
    Hotelling::builder().fit_two_sample(first, second)
}

impl Hotelling {
    /// Starts a test that the means are zero, with 95% intervals.
    pub fn builder() -> HotellingBuilder {
        HotellingBuilder::default()
    }

    /// The test, and the intervals.
    pub fn summary(&self) -> Summary {
        let samples = match (&self.sizes[..], &self.classes) {
            ([a, b], Some(classes)) => {
                format!("\"{}\" ({a} rows) less \"{}\" ({b} rows)", classes.get(0), classes.get(1))
            }
            ([a, b], None) => format!("The first sample ({a} rows) less the second ({b} rows)"),
            (sizes, _) => format!("One sample of {} rows", sizes[0]),
        };
        let covariance = match (self.sizes.len(), self.unequal_covariances) {
            (1, _) => "",
            (_, false) => ", with the pooled covariance",
            (_, true) => ", with unequal covariances (Krishnamoorthy and Yu's approximation)",
        };
        let test = Table::new("Test", ["Means"])
            .column("T-squared", Format::Number, [self.test.statistic])
            .column("Critical", Format::Number, [self.critical_value]);
        let test = FTest::columns(test, &[self.test.f_test()])
            .note(format!("Squared Mahalanobis distance: {}.", number(self.squared_distance)));
        Summary::new("Hotelling's T-squared test")
            .note(samples + covariance)
            .table(test)
            .table(self.interval_table())
            .warn(&self.warnings)
    }

    fn interval_table(&self) -> Table {
        let title = format!("Joint {}% confidence intervals", (100.0 * self.confidence) as f32);
        let values = |pick: fn(&Interval) -> f64| self.intervals.iter().map(pick);
        Table::new(title, self.variables.iter())
            .column("Estimate", Format::Number, values(|row| row.estimate))
            .column("Hypothesis", Format::Number, values(|row| row.hypothesis))
            .column("T2 from", Format::Number, values(|row| row.simultaneous[0]))
            .column("to", Format::Number, values(|row| row.simultaneous[1]))
            .column("Bonferroni from", Format::Number, values(|row| row.bonferroni[0]))
            .column("to", Format::Number, values(|row| row.bonferroni[1]))
    }
}

display_summary!(Hotelling);
