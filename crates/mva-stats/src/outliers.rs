//! The rows that lie too far from the centre of the others.

use mva_core::summary::{Format, Summary, Table, number};
use mva_core::{Classes, Data};
use mva_linalg::{Moments, map_parts, threads_for};

use crate::ellipsoid::{Ellipsoid, Null, Rows};
use crate::error::{check_rows, level};
use crate::mcd::spare_rows;
use crate::{Error, Mcd, McdBuilder, Warning, rank};

/// Each row's squared Mahalanobis distance from the centre, and the rows that lie too far out.
///
/// By default the means and covariances are those of an [`Mcd`], so that outliers cannot hide one
/// another.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Outliers {
    /// D² for each row.
    pub squared_distances: Vec<f64>,
    /// The rows whose p-value is below `alpha`/n, the most extreme first.
    pub outliers: Vec<Outlier>,
    /// The chance that normal data have any outlier: at most this, or about this if `robust`.
    pub alpha: f64,
    /// The D² that has that p-value. It varies a little with the size of a row's class, and is that
    /// of the mildest outlier or, if there is none, of the farthest row.
    pub limit: f64,
    /// Whether the estimates are robust, rather than those of all the rows.
    pub robust: bool,
    /// The number of dimensions: D² is roughly χ² on this many degrees of freedom.
    pub rank: usize,
    /// The class of each row, if it was measured from the centre of its own.
    pub classes: Option<Classes>,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
    /// The number of rows of each class that gave the estimates, and the rows that did not, in order.
    sizes: Vec<usize>,
    set_aside: Vec<usize>,
}

/// A row that lies too far out.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Outlier {
    /// The row's index, from 0.
    pub row: usize,
    /// The row as a message names it.
    pub label: String,
    /// Its D².
    pub squared_distance: f64,
    /// The chance of such a D² in one given row of normal data.
    pub p_value: f64,
}

/// The settings of [`Outliers`]. By default the distances are robust, and the level is 0.05.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct OutliersBuilder {
    alpha: f64,
    classical: bool,
    mcd: McdBuilder,
}

/// Flags the rows that lie too far from the robust centre, at the overall level `alpha`.
pub fn outliers<'a>(data: impl Into<Data<'a>>, alpha: f64) -> Result<Outliers, Error> {
    Outliers::builder().alpha(alpha).fit(data)
}

/// Measures each row from the robust centre of its class, by the pooled covariance.
pub fn outliers_within_classes<'a>(
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
    alpha: f64,
) -> Result<Outliers, Error> {
    Outliers::builder().alpha(alpha).fit_classes(data, labels)
}

impl OutliersBuilder {
    /// The chance that normal data have any outlier.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Whether to use the means and covariances of all the rows. The p-values are then exact, but
    /// a few outliers together can go unseen.
    pub fn classical(self, classical: bool) -> Self {
        Self { classical, ..self }
    }

    /// The seed of the robust estimate.
    pub fn seed(self, seed: u64) -> Self {
        Self { mcd: self.mcd.seed(seed), ..self }
    }

    /// Measures the rows from their centre.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Outliers, Error> {
        self.measure(Rows { data: &data.into(), codes: None, classes: 1 }, None)
    }

    /// Measures each row from the centre of its class, by the pooled covariance.
    pub fn fit_classes<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Outliers, Error> {
        let (data, labels) = (data.into(), labels.into());
        self.measure(Rows::of_classes(&data, &labels)?, Some(labels.clone()))
    }

    fn measure(&self, rows: Rows<'_>, classes: Option<Classes>) -> Result<Outliers, Error> {
        let (data, n) = (rows.data, rows.data.n());
        let alpha = level("the significance level", self.alpha)?;
        check_rows(n, data.p(), rows.classes + 1)?;
        let all = match rows.codes {
            Some(codes) => Moments::of_subsets(data, codes, rows.classes)?,
            None => vec![Moments::new(data)?],
        };
        rank::check_varying(&all)?;
        let needed = data.p() + spare_rows(data.p(), rows.classes);
        let robust = !self.classical && n >= needed;
        let (moments, set_aside, mut warnings) = if robust {
            let Mcd { moments, set_aside, warnings, .. } = self.mcd.estimate(rows)?;
            (moments, set_aside, warnings)
        } else {
            let too_few = (!self.classical).then_some(Warning::TooFewForRobust { n, needed });
            (all, Vec::new(), Vec::from_iter(too_few))
        };
        let ellipsoid = Ellipsoid::new(moments, &[])?;
        warnings.extend(ellipsoid.whitening.collinearity(data.variables()).map(Warning::Data));
        let squared_distances = ellipsoid.distances(rows)?;

        let (rank, sizes) = (ellipsoid.whitening.rank(), ellipsoid.sizes());
        let null = Null::new(&sizes, rank)?;
        let [outside, inside] =
            [false, true].map(|is_inside| null.limits(alpha / n as f64, is_inside));
        let (outside, inside) = (outside?, inside?);
        let is_inside = |row: usize| set_aside.binary_search(&row).is_err();
        let limit = |row| if is_inside(row) { &inside } else { &outside }[rows.class(row)];
        // The limit inside is the lower, and spares most rows the look-up.
        let is_flagged = |&row: &usize| {
            squared_distances[row] > inside[rows.class(row)] && squared_distances[row] > limit(row)
        };
        let outlier = |row: usize| Outlier {
            row,
            label: data.describe_row(row),
            squared_distance: squared_distances[row],
            p_value: null.p_value(squared_distances[row], rows.class(row), is_inside(row)),
        };
        let mut outliers: Vec<_> = (0..n).filter(is_flagged).map(outlier).collect();
        outliers.sort_by(|a, b| b.squared_distance.total_cmp(&a.squared_distance));
        let flagged = outliers.len();
        warnings.extend((5 * flagged > n).then_some(Warning::ManyOutliers { flagged, n }));
        let farthest =
            || (0..n).max_by(|&a, &b| squared_distances[a].total_cmp(&squared_distances[b]));
        let limit =
            limit(outliers.last().map(|mildest| mildest.row).or_else(farthest).unwrap_or(0));
        Ok(Outliers {
            squared_distances,
            outliers,
            alpha,
            limit,
            robust,
            rank,
            classes,
            warnings,
            sizes,
            set_aside,
        })
    }
}

impl Outliers {
    /// The default settings, to change and fit.
    pub fn builder() -> OutliersBuilder {
        OutliersBuilder { alpha: 0.05, classical: false, mcd: Mcd::builder() }
    }

    /// For each row, the chance of so large a D² in normal data, not adjusted for n.
    pub fn p_values(&self) -> Vec<f64> {
        let n = self.squared_distances.len();
        // Only a result whose fields were changed can have no distribution.
        let Ok(null) = Null::new(&self.sizes, self.rank) else { return vec![f64::NAN; n] };
        let codes = self.classes.as_ref().map_or_default(Classes::codes);
        let p_value = |row: usize| {
            let class = codes.get(row).map_or(0, |&code| code as usize);
            null.p_value(
                self.squared_distances[row],
                class,
                self.set_aside.binary_search(&row).is_err(),
            )
        };
        map_parts(n, threads_for(4096 * n), |rows| rows.map(p_value).collect::<Vec<_>>()).concat()
    }

    /// The outliers.
    pub fn summary(&self) -> Summary {
        let (n, found) = (self.squared_distances.len(), &self.outliers);
        let centre = if self.classes.is_some() { "their class means" } else { "their mean" };
        let estimates = if self.robust {
            let kept = self.sizes.iter().sum::<usize>();
            format!(
                "Estimates: robust (reweighted minimum covariance determinant), from {kept} rows."
            )
        } else {
            "Estimates: classical, from all rows.".to_owned()
        };
        let summary = Summary::new("Mahalanobis outliers")
            .note(format!("Distances of {n} rows from {centre}; dimensions: {}.", self.rank))
            .note(estimates)
            .note(format!(
                "Outliers, with a p-value below {}/{n} (a squared distance above {}): {}.",
                self.alpha,
                number(self.limit),
                found.len()
            ))
            .warn(&self.warnings);
        if found.is_empty() {
            return summary;
        }
        let table = Table::new("Outliers", found.iter().map(|row| &row.label))
            .column(
                "Squared distance",
                Format::Number,
                found.iter().map(|row| row.squared_distance),
            )
            .column("p-value", Format::PValue, found.iter().map(|row| row.p_value));
        summary.table(table)
    }
}

display_summary!(Outliers);
