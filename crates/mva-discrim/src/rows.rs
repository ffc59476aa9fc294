//! The pass over the rows: tiles of them go through a geometry and a decision, on all threads.

use std::ops::Range;

use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::simd::dispatch;
use mva_linalg::{threads_for, zeroed_matrix};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::Rule;
use crate::decision::Decision;
use crate::geometry::{Geometry, Scratch};
use crate::tile::{Lanes, TILE, lanes, pack, project, tile_rows};

/// A row farther than this from every class is drawn in along its ray before the squares overflow.
/// Its posteriors are long since 0 and 1.
const FARTHEST: f64 = 1e250;

/// What a [`Task`] gives for each of some rows.
#[derive(Debug)]
pub(crate) struct RowResults {
    /// The index of each row's class, if the task classifies.
    pub(crate) assigned: Vec<u32>,
    /// The posteriors, distances or scores. There may be no columns.
    pub(crate) values: Mat<f64>,
}

impl RowResults {
    /// Room for `width` values for each of `n` rows.
    pub(crate) fn blank(n: usize, width: usize) -> Result<Self, DataError> {
        let values = zeroed_matrix(n, width, "the results for each row")?;
        Ok(Self { assigned: vec![0; n], values })
    }

    /// Stores the `results` of some `rows`.
    pub(crate) fn place(&mut self, rows: &[usize], results: &Self) {
        for (i, &row) in rows.iter().enumerate() {
            self.assigned[row] = results.assigned[i];
            self.values.row_mut(row).copy_from(results.values.row(i));
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            assigned: rows.iter().map(|&row| self.assigned[row]).collect(),
            values: Mat::from_fn(rows.len(), self.values.ncols(), |i, k| self.values[(rows[i], k)]),
        }
    }
}

/// Where the results of some rows go. There may be no columns of values.
pub(crate) struct Output<'a> {
    predicted: &'a mut [u32],
    values: MatMut<'a, f64>,
}

impl Output<'_> {
    #[inline(always)]
    pub(crate) fn write(&mut self, rows: &[usize; TILE], assigned: &Lanes, values: &[Lanes]) {
        let is_run = crate::tile::is_run(rows);
        // The sum has the class in its low bits. Unlike a cast, this is vectorised.
        let (sums, mut codes) = (lanes!(|l| assigned[l] + (1u64 << 52) as f64), [0; TILE]);
        for l in 0..TILE {
            codes[l] = sums[l].to_bits() as u32;
        }
        if is_run {
            self.predicted[rows[0]..][..TILE].copy_from_slice(&codes);
        } else {
            rows.iter().zip(codes).for_each(|(&row, code)| self.predicted[row] = code);
        }
        self.write_values(rows, values);
    }

    #[inline(always)]
    fn write_values(&mut self, rows: &[usize; TILE], values: &[Lanes]) {
        let is_run = crate::tile::is_run(rows);
        for (k, lanes) in values.iter().enumerate().take(self.values.ncols()) {
            let column = self.values.rb_mut().col_mut(k).try_as_col_major_mut();
            let column = column.expect("results are stored by column").as_slice_mut();
            if is_run {
                column[rows[0]..][..TILE].copy_from_slice(&lanes[..]);
            } else {
                rows.iter().zip(lanes.iter()).for_each(|(&row, &value)| column[row] = value);
            }
        }
    }
}

/// A row whose absence changes its class, or makes a covariance matrix (nearly) singular.
pub(crate) struct Flag {
    pub(crate) row: usize,
    /// Its class under the fit that includes it.
    pub(crate) resubstituted: u32,
    pub(crate) is_singular: bool,
}

/// The flags of a part, whose rows count from its start; `None` if a cell is not finite.
pub(crate) type Flagged = Option<Vec<Flag>>;

/// Has `part` fill in the classes and `width` values of ranges of rows, and collects what it flags.
pub(crate) fn fill(
    data: &Data<'_>,
    width: usize,
    row_work: usize,
    part: &(dyn Fn(Range<usize>, Output<'_>) -> Flagged + Sync),
) -> Result<(RowResults, Vec<Flag>), DataError> {
    let n = data.n();
    let RowResults { mut assigned, mut values } = RowResults::blank(n, width)?;
    let run = |first: usize, predicted: &mut [u32], values: MatMut<'_, f64>| {
        let rows = first..first + predicted.len();
        let flagged = part(rows, Output { predicted, values: values.as_dyn_stride_mut() })?;
        Some(
            flagged
                .into_iter()
                .map(|flag| Flag { row: first + flag.row, ..flag })
                .collect::<Vec<_>>(),
        )
    };
    let flagged = match threads_for(n.saturating_mul(row_work)) {
        1 => run(0, &mut assigned, values.as_mut()),
        threads => {
            let size = n.div_ceil(4 * threads).next_multiple_of(TILE);
            let parts = assigned.par_chunks_mut(size).zip(values.par_row_chunks_mut(size));
            let parts = parts.enumerate().map(|(i, (codes, values))| run(i * size, codes, values));
            parts.collect::<Option<Vec<_>>>().map(|parts| parts.into_iter().flatten().collect())
        }
    };
    let flagged = flagged.ok_or_else(|| data.explain_not_finite())?;
    Ok((RowResults { assigned, values }, flagged))
}

/// What is computed for each row.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    Classify,
    /// Classifies each row as if it had not been in the sample, whose classes have these sizes.
    LeaveOut {
        codes: &'a [u32],
        sizes: &'a [usize],
    },
    /// The squared Mahalanobis distances.
    Distances,
    /// Fisher's scores, for a pooled geometry.
    Scores,
}

impl Task<'_> {
    /// Whether it needs distances in all directions, and not only their differences.
    fn is_whole(self) -> bool {
        matches!(self, Self::LeaveOut { .. } | Self::Distances)
    }
}

/// A task for the rows of `x` that are `chosen` (in ascending order), or for all of them.
pub(crate) struct Pass<'a, 'b> {
    pub(crate) geometry: &'a Geometry,
    pub(crate) decision: &'a Decision,
    pub(crate) task: Task<'a>,
    pub(crate) x: MatRef<'a, f64>,
    pub(crate) chosen: Option<&'a [usize]>,
    pub(crate) output: &'a mut Output<'b>,
}

/// Runs a task on all rows of `data`, with `width` values for each.
pub(crate) fn run(
    geometry: &Geometry,
    decision: &Decision,
    task: Task<'_>,
    data: &Data<'_>,
    width: usize,
) -> Result<(RowResults, Vec<Flag>), DataError> {
    let row_work = geometry.row_work(task.is_whole());
    fill(data, width, row_work, &|rows, mut output| {
        let task = match task {
            Task::LeaveOut { codes, sizes } => {
                Task::LeaveOut { codes: &codes[rows.clone()], sizes }
            }
            other => other,
        };
        let x = data.values().get(rows, ..);
        dispatch(Pass { geometry, decision, task, x, chosen: None, output: &mut output })
    })
}

impl WithSimd for Pass<'_, '_> {
    type Output = Flagged;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Flagged {
        let Self { geometry, decision, task, x, chosen, output } = self;
        let (count, g) = (chosen.map_or(x.nrows(), <[_]>::len), decision.classes.len());
        let with_determinants = decision.rule == Rule::Bayes;
        let mut offsets = decision.log_priors();
        if with_determinants {
            geometry.subtract_half_log_determinants(&mut offsets);
        }
        let (mut tile, mut values) = (vec![Lanes::ZERO; x.ncols()], vec![Lanes::ZERO; g]);
        let mut scratch = Scratch::new(geometry, x.ncols(), g, task.is_whole());
        let origin = geometry.origin(x.ncols());
        let (mut flagged, mut included) = (Vec::new(), Vec::new());
        for first in (0..count).step_by(TILE) {
            let rows = tile_rows(first, count, chosen);
            let ahead = tile_rows(first + 2 * TILE, count, chosen);
            if !pack(simd, x, [&rows, &ahead], &origin, &mut tile) {
                return None;
            }
            let normalize = output.values.ncols() > 0;
            match task {
                Task::Scores => {
                    let (axes, mut probe) = (&geometry.pooled().axes, Lanes::ZERO);
                    let scores = &mut values[..axes.ncols()];
                    project(simd, &tile, axes, scores);
                    for score in scores.iter() {
                        probe.add_product(simd, &Lanes::ZERO, score);
                    }
                    if !probe.iter().fold(true, |all, &sum| all & (sum == 0.0)) {
                        return None;
                    }
                    output.write_values(&rows, scores);
                }
                Task::Distances => {
                    geometry.distances(simd, &tile, &mut scratch, &mut values);
                    for value in values.iter_mut() {
                        *value =
                            lanes!(|l| if value[l].is_nan() { f64::INFINITY } else { value[l] });
                    }
                    output.write_values(&rows, &values);
                }
                Task::Classify => {
                    // Forty steps span the range of floating-point numbers.
                    for _ in 0..40 {
                        let least = geometry.compare(simd, &tile, &mut scratch, &mut values);
                        if least.iter().fold(true, |all, &least| all & (least < FARTHEST)) {
                            break;
                        }
                        for row in tile.iter_mut() {
                            *row =
                                lanes!(|l| row[l] * if least[l] < FARTHEST { 1.0 } else { 1e-16 });
                        }
                    }
                    let assigned = decision.by_distances(simd, &offsets, &mut values, normalize);
                    output.write(&rows, &assigned, &values);
                }
                Task::LeaveOut { codes, sizes } => {
                    let own = Left { classes: rows.map(|row| codes[row] as usize), sizes };
                    let (scratch, values) = (&mut scratch, &mut values);
                    geometry.on_all_axes(simd, &tile, scratch, values);
                    included.clone_from(values);
                    let before = decision.by_distances(simd, &offsets, &mut included, false);
                    let singular =
                        geometry.leave_out(simd, &tile, &own, with_determinants, scratch, values);
                    let assigned = decision.by_distances(simd, &offsets, values, normalize);
                    output.write(&rows, &assigned, values);
                    for l in (0..TILE.min(count - first))
                        .filter(|&l| singular[l] | (before[l] != assigned[l]))
                    {
                        flagged.push(Flag {
                            row: rows[l],
                            resubstituted: before[l] as u32,
                            is_singular: singular[l],
                        });
                    }
                }
            }
        }
        Some(flagged)
    }
}

/// The true classes of a tile's rows, which are left out in turn, and the sizes of all classes.
pub(crate) struct Left<'a> {
    pub(crate) classes: [usize; TILE],
    pub(crate) sizes: &'a [usize],
}
