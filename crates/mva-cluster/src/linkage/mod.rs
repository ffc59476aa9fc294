//! The linkages, and the choice of an algorithm for each.
//!
//! | Linkage | Euclidean points | Otherwise |
//! |---|---|---|
//! | Single | [`boruvka`] in a tree of boxes; [`prim`] if few | [`boruvka`] on the matrix |
//! | Ward, average-squared | [`centres`], in rounds | [`triangle`], in rounds |
//! | Complete, average, weighted | [`triangle`], in rounds | the same |
//! | Centroid, median | [`centres`], least pair first | [`triangle`], least pair first |
//! | Flexible, Lance–Williams | [`triangle`], least pair first | the same |
//! | Divisive | [`divisive`] | the same |
//!
//! A few hundred objects or fewer merge in a [`square`] instead, and so do a matrix's last clusters.

mod boruvka;
mod centres;
mod components;
mod copies;
mod divisive;
mod joins;
mod kind;
mod minima;
mod order;
mod prim;
mod recurrence;
mod square;
mod sweep;
mod triangle;

use mva_core::Data;
use mva_linalg::distance::{Chebyshev, Kernel, Manhattan, Squared};

pub(crate) use joins::Joins;
pub use kind::Linkage;
use square::Square;

use crate::distances::{Measure, Points, condensed};
use crate::search::{AverageSquared, Between, Ward};
use crate::{Distances, Error, Metric, Warning};

/// The objects whose matrix fits in a cache, so that their order does not matter.
const CACHED: usize = 1000;

impl Linkage {
    /// Whether the tree of `n` points with `p` coordinates is grown from their distance matrix.
    ///
    /// With few points for their dimension, the matrix is O(np) too, and faster for any linkage.
    fn uses_matrix(self, metric: Metric, n: usize, p: usize) -> bool {
        let needs_none = match self {
            Self::Single => !matches!(metric, Metric::Minkowski(_) | Metric::AbsCorrelation),
            linkage => linkage.is_squared() && metric.is_euclidean(),
        };
        let is_faster = match self {
            Self::Single if is_few(n, p) => n <= 32 + 8 * p.min(32),
            // Boxes rule out little in many dimensions, and searches then repeat each distance.
            _ if p >= 32 && self != Self::Single => n <= (32 * p).max(2048),
            _ => n <= square::MOST.min(96 * p).max(32 * p),
        };
        !needs_none || is_faster
    }

    /// Grows the tree, and returns any doubts about the data.
    pub(crate) fn join_data(
        self,
        measure: Measure,
        data: &Data<'_>,
        joins: &mut Joins,
    ) -> Result<Vec<Warning>, Error> {
        let (metric, (n, p)) = (measure.metric.checked()?, measure.shape(data));
        if self.uses_matrix(metric, n, p) {
            return self.join_in_matrix(measure, data, joins);
        }
        let mut points = measure.points(data)?;
        let warnings = std::mem::take(&mut points.warnings);
        match (self, metric) {
            (Self::Single, Metric::Manhattan) => span(Manhattan, &points, joins),
            (Self::Single, Metric::Chebyshev) => span(Chebyshev, &points, joins),
            (Self::Single, _) => span(Squared, &points, joins),
            (Self::Ward, _) => centres::join(self, Ward, points, joins)?,
            (Self::AverageSquared, _) => centres::join(self, AverageSquared, points, joins)?,
            _ => centres::join(self, Between, points, joins)?,
        }
        if metric.is_euclidean() {
            joins.map_heights(f64::sqrt);
        } else if metric.is_angular() {
            joins.map_heights(|squared| squared / 2.0);
        }
        Ok(warnings)
    }

    fn uses_square(self, n: usize) -> bool {
        n <= square::MOST && self != Self::Divisive
    }

    fn join_in_matrix(
        self,
        measure: Measure,
        data: &Data<'_>,
        joins: &mut Joins,
    ) -> Result<Vec<Warning>, Error> {
        let n = measure.shape(data).0;
        condensed::check_room(n)?;
        // When clusters that merge have near rows, little of the matrix is read down its columns.
        // The general recurrence alone depends on the order of the objects.
        let is_sorted = n > CACHED
            && !matches!(self, Self::Single | Self::Divisive | Self::LanceWilliams { .. });
        let (objects, (mut computed, warnings)) = if is_sorted {
            let mut points = measure.points(data)?;
            (Some(points.sort_in_space()?), points.into_computed())
        } else {
            (None, measure.computed(data)?)
        };
        // The unit of the distances, if the matrix holds their squares.
        let mut unit = None;
        if (self.is_squared() || self == Self::Single) && computed.metric.is_euclidean() {
            (computed.metric, unit) = (Metric::SquaredEuclidean, Some(1.0));
        }
        let needs_squaring = self.is_squared() && unit.is_none();
        if self.uses_square(n) && !needs_squaring {
            Square::from_points(&computed).join(self, None, joins)?;
        } else if matches!(self, Self::Single | Self::Divisive) {
            self.join_distances(&Distances::trusted(computed.into_condensed()?, n, None), joins)?;
        } else {
            let mut values = computed.into_condensed()?;
            if needs_squaring {
                unit = Some(triangle::square(&mut values));
            }
            let objects = objects.unwrap_or_else(|| (0..n as u32).collect());
            triangle::join(self, values, objects, joins)?;
        }
        take_roots(joins, unit);
        Ok(warnings)
    }

    pub(crate) fn join_distances(
        self,
        distances: &Distances,
        joins: &mut Joins,
    ) -> Result<(), Error> {
        let n = distances.n();
        let unit = self.is_squared().then(|| triangle::unit(distances.condensed()));
        match self {
            _ if self.uses_square(n) => {
                let rows = (0..n).map(|object| distances.row(object));
                Square::from_rows(rows, unit).join(self, None, joins)?;
            }
            Self::Single => boruvka::join_distances(distances, joins)?,
            Self::Divisive => divisive::join(distances, joins),
            _ => {
                let values = triangle::copied(distances, unit)?;
                triangle::join(self, values, (0..n as u32).collect(), joins)?;
            }
        }
        take_roots(joins, unit);
        Ok(())
    }
}

/// Brings heights back to the scale of the distances, if they are squares in a `unit`.
fn take_roots(joins: &mut Joins, unit: Option<f64>) {
    if let Some(unit) = unit {
        joins.map_heights(|squared| unit * squared.max(0.0).sqrt());
    }
}

/// Whether one thread computes all the distances sooner than a tree of boxes rules most of them out.
///
/// The points must stay in a cache. The threads play no part, or they would decide among ties.
fn is_few(n: usize, p: usize) -> bool {
    n <= (600 * p).min(4096) && n * p <= 1 << 17
}

fn span(kernel: impl Kernel, points: &Points, joins: &mut Joins) {
    match is_few(points.n, points.p) {
        true => prim::join(kernel, points, joins),
        false => boruvka::join_points(kernel, points, joins),
    }
}
