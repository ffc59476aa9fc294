//! The distances between all pairs, read alike whether they are stored or computed on the way.

use std::borrow::Cow;

use mva_core::Progress;
use mva_linalg::distance::{Chebyshev, Lanes, Manhattan, Panels, Squared, WIDTH, tile_with};
use mva_linalg::simd::dispatch;
use mva_linalg::threads_for;
use pulp::{Simd, WithSimd};

use super::minkowski::Minkowski;
use super::{Distances, Metric, condensed};
use crate::{Error, tasks};

/// Points in panels, in coordinates in which the metric is a plain function of differences.
pub(crate) struct Computed {
    pub(super) panels: Panels,
    pub(crate) metric: Metric,
}

impl Computed {
    pub(crate) fn n(&self) -> usize {
        self.panels.n()
    }

    /// The distances from `R` objects, the `first` a multiple of `R`, to those of a panel.
    /// Rows and lanes past the last object are junk.
    #[inline(always)]
    fn tile<S: Simd, const R: usize>(&self, simd: S, first: usize, panel: usize) -> [Lanes; R] {
        let panel = self.panels.panel(panel);
        let (home, lane) =
            (&self.panels.panel(first / WIDTH)[..panel.len()], first % WIDTH / R * R);
        let coordinate = |row: usize, j: usize| home[j].0[lane + row];
        let mut distances: [Lanes; R] = match self.metric {
            Metric::Manhattan => tile_with(simd, Manhattan, coordinate, panel),
            Metric::Chebyshev | Metric::Minkowski(_) => {
                tile_with(simd, Chebyshev, coordinate, panel)
            }
            _ => tile_with(simd, Squared, coordinate, panel),
        };
        match self.metric {
            Metric::Euclidean | Metric::Mahalanobis => {
                for distances in &mut distances {
                    *distances = distances.sqrt(simd);
                }
            }
            Metric::Minkowski(power) => {
                for (row, largest) in distances.iter_mut().enumerate() {
                    let point = (home, lane + row);
                    *largest = dispatch(Minkowski { power, point, panel, largest: *largest });
                }
            }
            metric if metric.is_angular() => {
                let mut opposite = distances;
                if metric == Metric::AbsCorrelation {
                    opposite = tile_with(simd, Squared, |row, j| -coordinate(row, j), panel);
                }
                for (distances, &opposite) in distances.iter_mut().zip(&opposite) {
                    *distances = distances.min(simd, opposite).mul(simd, Lanes::splat(0.5));
                }
            }
            _ => {}
        }
        distances
    }

    /// Writes the distances above the diagonal of a matrix, and junk about them: its rows have room
    /// for whole panels, and come in whole fours.
    pub(crate) fn fill_square(&self, values: &mut [f64], stride: usize) {
        let (n, p) = (self.n(), self.panels.p());
        let blocks = values[..n.next_multiple_of(4) * stride].chunks_mut(WIDTH * stride);
        tasks::map(n * n * p / 2, blocks.enumerate(), |(home, values)| {
            dispatch(FillSquare { from: self, home, values, stride })
        });
    }

    /// The rows that are filled together: more when the panels are a long way to fetch.
    fn block(&self) -> usize {
        if self.panels.p() > 32 { 4 * WIDTH } else { WIDTH }
    }

    /// All the distances, in condensed order.
    pub(crate) fn into_condensed(self) -> Result<Vec<f64>, Error> {
        let (n, block) = (self.panels.n(), self.block());
        let mut values = condensed::zeros(n)?;
        let mut rows = condensed::rows_mut(&mut values, n);
        // Whole huge pages go to one thread, or several would fault on the same one.
        let share = block * if n > 2048 { (1 << 20) / (n * block) + 1 } else { 1 };
        let work = n * n * (self.panels.p() + 16) / 2;
        tasks::map(work, rows.chunks_mut(share).enumerate(), |(part, rows)| {
            for (first, rows) in (part * share..).step_by(block).zip(rows.chunks_mut(block)) {
                dispatch(FillRows { from: &self, first, rows });
            }
        });
        Ok(values)
    }
}

/// Writes the rows of one panel's objects, from that panel on.
struct FillSquare<'a> {
    from: &'a Computed,
    home: usize,
    values: &'a mut [f64],
    stride: usize,
}

impl WithSimd for FillSquare<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { from, home, values, stride } = self;
        for panel in home..from.panels.count() {
            let (mut first, mut start) = (home * WIDTH, panel * WIDTH);
            while start < values.len() {
                for distances in &from.tile::<S, 4>(simd, first, panel) {
                    values[start..][..WIDTH].copy_from_slice(&distances.0);
                    start += stride;
                }
                first += 4;
            }
        }
    }
}

/// Writes each of `rows` with the distances from its object to the later ones.
struct FillRows<'a, 'r> {
    from: &'a Computed,
    first: usize,
    rows: &'a mut [&'r mut [f64]],
}

impl WithSimd for FillRows<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // Long rows come from the second-level cache, and so each should serve more arithmetic.
        if S::REGISTER_COUNT >= 32 && self.from.panels.p() > 32 {
            self.fill::<S, 8>(simd)
        } else {
            self.fill::<S, 4>(simd)
        }
    }
}

impl FillRows<'_, '_> {
    #[inline(always)]
    fn fill<S: Simd, const R: usize>(self, simd: S) {
        let count = self.from.panels.count();
        // A run of panels stays in the first-level cache while all the rows pass over it.
        let run = (128 / self.from.panels.p()).max(1);
        for start in (self.first / WIDTH..count).step_by(run) {
            for (i, rows) in (self.first..).step_by(R).zip(self.rows.chunks_mut(R)) {
                for panel in start.max(i / WIDTH)..count.min(start + run) {
                    let distances = self.from.tile::<S, R>(simd, i, panel);
                    for (r, distances) in distances.iter().enumerate() {
                        let Some(row) = rows.get_mut(r) else { break };
                        match (panel * WIDTH).checked_sub(i + r + 1) {
                            Some(offset) => distances.store(&mut row[offset..]),
                            None => {
                                let later = &distances.0[i + r + 1 - panel * WIDTH..];
                                row.iter_mut().zip(later).for_each(|(to, from)| *to = *from);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The distances between all pairs of objects.
pub(crate) enum Pairs<'a> {
    Computed(Computed),
    Stored(Cow<'a, Distances>),
}

impl Pairs<'_> {
    pub(crate) fn n(&self) -> usize {
        match self {
            Self::Computed(points) => points.n(),
            Self::Stored(distances) => distances.n(),
        }
    }

    /// The multiply-adds in reading every pair once.
    pub(crate) fn work(&self) -> usize {
        let p = if let Self::Computed(points) = self { points.panels.p() } else { 0 };
        self.n() * self.n() / 2 * (p + 32)
    }

    /// The distance between the first two objects.
    pub(crate) fn first(&self) -> f64 {
        self.tile(pulp::Scalar::new(), 0, 0)[0].0[1]
    }

    /// The distances from four objects, the `first` a multiple of four, to those of a panel.
    /// Rows and lanes past the last object are junk.
    #[inline(always)]
    pub(crate) fn tile<S: Simd>(&self, simd: S, first: usize, panel: usize) -> [Lanes; 4] {
        match self {
            Self::Computed(computed) => computed.tile(simd, first, panel),
            Self::Stored(distances) => distances.tile(first, panel),
        }
    }

    /// Visits each object with its distances to the later ones, with a state for each run of objects.
    pub(crate) fn fold_rows<T: Send>(
        &self,
        progress: &Progress,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize, &[f64]) + Sync,
    ) -> Vec<T> {
        let (n, work) = (self.n(), self.work());
        let tally = tasks::Tally::new(progress, n * (n - 1) / 2);
        let visit = |state: &mut T, object: usize, row: &[f64]| {
            visit(state, object, row);
            tally.add(row.len());
        };
        tasks::map(work, condensed::even_parts(n, threads_for(work)).into_iter(), |part| {
            let mut state = start();
            match self {
                Self::Stored(distances) => {
                    part.for_each(|i| visit(&mut state, i, distances.row(i)))
                }
                Self::Computed(from) => {
                    let mut buffer = vec![0.0; WIDTH * n];
                    for first in part.clone().step_by(WIDTH) {
                        let rows = (first..part.end).zip(buffer.chunks_mut(n));
                        let rows = &mut rows.map(|(i, row)| &mut row[i + 1..]).collect::<Vec<_>>();
                        dispatch(FillRows { from, first, rows });
                        (first..).zip(rows).for_each(|(i, row)| visit(&mut state, i, row));
                    }
                }
            }
            state
        })
    }
}
