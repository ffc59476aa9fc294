//! A table of counts seen as its standardised residuals, without a copy of it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};
use mva_core::DataError;

use crate::gram::cross_product_of_blocks;
use crate::lookahead::is_row_major;
use crate::simd::{dispatch, vectorized};
use crate::thin::{PANEL, ScatterTimes};
use crate::threads::blocks;
use crate::{Operator, map_parts, multiply_add, product, threads_for, zeroed_matrix};

/// Rounding leaves less inertia than this in an exactly independent table.
pub const NO_INERTIA: f64 = 1e-26;

/// Expected counts below this make the χ² approximation doubtful.
const LEAST_EXPECTED: f64 = 5.0;

/// The rows that are formed at a time.
const BLOCK_ROWS: usize = 512;

/// Independent partial sums along a line, so that the loop vectorises.
const LANES: usize = 16;

/// A sum for each row and for each column of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Margins {
    /// The sum along each row.
    pub rows: Vec<f64>,
    /// The sum down each column.
    pub columns: Vec<f64>,
}

impl Margins {
    /// The totals of a table of counts. A negative count makes those of its row and column NaN.
    pub fn of_counts(counts: MatRef<'_, f64>) -> Self {
        Self::of_amounts(counts).0
    }

    /// The same, and whether every cell is a whole number to within rounding, as a χ² test needs.
    pub fn of_amounts(amounts: MatRef<'_, f64>) -> (Self, bool) {
        let lines = if is_row_major(amounts) { amounts.transpose() } else { amounts };
        let are_whole = AtomicBool::new(true);
        let sums = Self::of_terms(lines, &|cells, line, terms| {
            read_column(lines.get(cells, ..), line, terms);
            let has_fraction = vectorized(
                #[inline(always)]
                || {
                    let mut has_fraction = false;
                    for term in terms {
                        has_fraction |= (*term - term.round_ties_even()).abs() > 1e-12 * *term;
                        *term = if *term >= 0.0 { *term } else { f64::NAN };
                    }
                    has_fraction
                },
            );
            if has_fraction && are_whole.load(Ordering::Relaxed) {
                are_whole.store(false, Ordering::Relaxed);
            }
        });
        (if is_row_major(amounts) { sums.transposed() } else { sums }, are_whole.into_inner())
    }

    /// Sums the terms that `fill` writes for some rows of one column of a table shaped like `x`.
    fn of_terms(x: MatRef<'_, f64>, fill: &Fill<'_>) -> Self {
        let (n, p) = x.shape();
        let sum_part = |rows: Range<usize>, columns: Range<usize>| {
            let mut sums = Self { rows: vec![0.0; rows.len()], columns: vec![0.0; columns.len()] };
            let mut buffer = vec![0.0; rows.len().min(2048)];
            for (j, column_sum) in columns.zip(&mut sums.columns) {
                for own in blocks(0..rows.len(), 2048) {
                    let terms = &mut buffer[..own.len()];
                    fill(rows.start + own.start..rows.start + own.end, j, terms);
                    *column_sum += add_and_sum(&mut sums.rows[own], terms);
                }
            }
            sums
        };
        // The longer side is shared out; the parts' sums for the other side are added.
        let threads = threads_for(8 * n * p);
        let parts = match n >= p {
            true => map_parts(n, threads, |rows| sum_part(rows, 0..p)),
            false => map_parts(p, threads, |columns| sum_part(0..n, columns).transposed()),
        };
        let joined = parts.into_iter().reduce(|mut all, part| {
            all.rows.extend(part.rows);
            all.columns.iter_mut().zip(part.columns).for_each(|(sum, part)| *sum += part);
            all
        });
        let joined = joined.expect("there is always one part");
        if n >= p { joined } else { joined.transposed() }
    }

    /// With rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows }
    }

    /// The sum over the whole table.
    pub fn total(&self) -> f64 {
        let shorter = if self.rows.len() < self.columns.len() { &self.rows } else { &self.columns };
        shorter.iter().sum()
    }

    /// If independence expects fewer than 5 in any cell: the number of such cells, and the least
    /// expected count.
    pub fn small_expected(&self) -> Option<(usize, f64)> {
        let (total, mut sides) = (self.total(), [&self.rows, &self.columns]);
        sides.sort_by_key(|side| side.len());
        let mut masses: Vec<f64> = sides[0].iter().map(|sum| sum / total).collect();
        masses.sort_by(f64::total_cmp);
        let below =
            |sum: &f64| masses.partition_point(|mass| mass * sum < LEAST_EXPECTED * (1.0 - 1e-12));
        let cells: usize = sides[1].iter().map(below).sum();
        let least = masses.first()? * sides[1].iter().copied().fold(f64::INFINITY, f64::min);
        (cells > 0).then_some((cells, least))
    }
}

/// A cell's Pearson residual over its standard error: standard normal under independence.
#[inline]
pub fn adjusted_residual(pearson: f64, row_mass: f64, column_mass: f64) -> f64 {
    pearson / ((1.0 - row_mass) * (1.0 - column_mass)).sqrt()
}

type Fill<'a> = dyn Fn(Range<usize>, usize, &mut [f64]) + Sync + 'a;

fn read_column(x: MatRef<'_, f64>, j: usize, target: &mut [f64]) {
    match x.col(j).try_as_col_major() {
        Some(column) => target.copy_from_slice(column.as_slice()),
        None => target.iter_mut().zip(x.col(j).iter()).for_each(|(to, from)| *to = *from),
    }
}

/// Adds `terms` to `sums`, and returns their total.
fn add_and_sum(sums: &mut [f64], terms: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            let (whole, rest) = terms.as_chunks::<LANES>();
            let mut total = rest.iter().sum();
            if !whole.is_empty() {
                let mut lanes = [0.0; LANES];
                whole.iter().for_each(|terms| (0..LANES).for_each(|l| lanes[l] += terms[l]));
                total += lanes.iter().sum::<f64>();
            }
            total
        },
    )
}

/// S = (P − rc′) / √(rc′), cell by cell, where P is a table over its total and r and c are the
/// margins of P. As an [`Operator`] it is S′S.
#[derive(Clone, Debug)]
pub struct Residuals<'a> {
    counts: MatRef<'a, f64>,
    rows: Factors,
    columns: Factors,
}

/// With these for its row and its column, a cell of S is count · scale · scale − root · root.
#[derive(Clone, Debug)]
struct Factors {
    /// 1/√total.
    scales: Vec<f64>,
    /// √mass.
    roots: Vec<f64>,
}

impl Factors {
    fn new(totals: &[f64], grand_total: f64) -> Self {
        let scales = totals.iter().map(|total| total.sqrt().recip()).collect();
        Self { scales, roots: totals.iter().map(|total| (total / grand_total).sqrt()).collect() }
    }

    /// Turns the counts in `cells`, which run along `range` of this side, into residuals.
    fn standardize(&self, range: Range<usize>, other: &Self, line: usize, cells: &mut [f64]) {
        let (line_scale, line_root) = (other.scales[line], other.roots[line]);
        let factors = self.scales[range.clone()].iter().zip(&self.roots[range]);
        vectorized(
            #[inline(always)]
            || {
                for (cell, (scale, root)) in cells.iter_mut().zip(factors) {
                    *cell = *cell * scale * line_scale - root * line_root;
                }
            },
        );
    }
}

impl<'a> Residuals<'a> {
    /// Views `counts`, whose `margins` must all be positive.
    pub fn new(counts: MatRef<'a, f64>, margins: &Margins) -> Self {
        assert_eq!(counts.shape(), (margins.rows.len(), margins.columns.len()));
        let factors = |totals| Factors::new(totals, margins.total());
        Self { counts, rows: factors(&margins.rows), columns: factors(&margins.columns) }
    }

    /// The rows of `counts`, which have these `totals`, as profiles less `masses`, over √masses.
    /// The squares of a row sum to its squared χ² distance from the centre.
    pub fn of_profiles(counts: MatRef<'a, f64>, totals: &[f64], masses: &[f64]) -> Self {
        assert_eq!(counts.shape(), (totals.len(), masses.len()));
        let scales = totals.iter().map(|total| total.recip()).collect();
        let rows = Factors { scales, roots: vec![1.0; totals.len()] };
        Self { counts, rows, columns: Factors::new(masses, 1.0) }
    }

    /// S′.
    pub fn transposed(self) -> Self {
        Self { counts: self.counts.transpose(), rows: self.columns, columns: self.rows }
    }

    /// The counts, and the factors along and across their lines, turned so that lines are columns.
    fn lines(&self) -> (MatRef<'a, f64>, &Factors, &Factors) {
        match is_row_major(self.counts) {
            true => (self.counts.transpose(), &self.columns, &self.rows),
            false => (self.counts, &self.rows, &self.columns),
        }
    }

    /// The sums of the squares of S: the inertia of each row and column.
    pub fn square_sums(&self) -> Margins {
        let (lines, along, across) = self.lines();
        let sums = Margins::of_terms(lines, &|cells, line, terms| {
            read_column(lines.get(cells.clone(), ..), line, terms);
            along.standardize(cells, across, line, terms);
            vectorized(
                #[inline(always)]
                || terms.iter_mut().for_each(|term| *term *= *term),
            );
        });
        if is_row_major(self.counts) { sums.transposed() } else { sums }
    }

    /// Writes some rows of S to `buffer`, in the layout of the counts.
    fn block<'b>(&self, rows: Range<usize>, buffer: &'b mut Vec<f64>) -> MatRef<'b, f64> {
        let (by_row, all) = (is_row_major(self.counts), 0..self.counts.ncols());
        let (cells, wanted) = if by_row { (all, rows) } else { (rows, all) };
        let (lines, along, across) = self.lines();
        buffer.resize(cells.len() * wanted.len(), 0.0);
        for (line, target) in wanted.clone().zip(buffer.chunks_exact_mut(cells.len().max(1))) {
            read_column(lines.get(cells.clone(), ..), line, target);
            along.standardize(cells.clone(), across, line, target);
        }
        let block = MatRef::from_column_major_slice(buffer, cells.len(), wanted.len());
        if by_row { block.transpose() } else { block }
    }

    /// All of S.
    pub fn to_matrix(&self) -> Result<Mat<f64>, DataError> {
        let (n, p) = self.counts.shape();
        let (mut matrix, mut buffer) = (zeroed_matrix(n, p, "the residuals")?, Vec::new());
        for rows in blocks(0..n, BLOCK_ROWS) {
            matrix.get_mut(rows.clone(), ..).copy_from(self.block(rows, &mut buffer));
        }
        Ok(matrix)
    }

    /// S′S, from a block of rows at a time.
    pub fn cross_product(&self) -> Result<Mat<f64>, DataError> {
        let shape = self.counts.shape();
        cross_product_of_blocks(shape, "the cross-products", &|rows, buffer| {
            self.block(rows, buffer)
        })
    }

    /// Removes the trivial axis √c from each column.
    fn deflate(&self, mut vectors: MatMut<'_, f64>) {
        let roots = MatRef::from_column_major_slice(&self.columns.roots, vectors.nrows(), 1);
        let lengths = product(roots.transpose(), vectors.rb());
        multiply_add(vectors.rb_mut(), -1.0, roots, lengths.as_ref());
    }
}

/// The counts are read in place and the trivial axis is projected out, so the images err by about
/// ε times the largest singular value of S, rather than times its square.
impl Operator for Residuals<'_> {
    fn dimension(&self) -> usize {
        self.counts.ncols()
    }

    fn apply(&self, vectors: MatRef<'_, f64>, mut images: MatMut<'_, f64>) {
        let ((n, p), count) = (self.counts.shape(), vectors.ncols());
        let scale =
            |a: MatRef<'_, f64>| Mat::from_fn(p, count, |i, j| a[(i, j)] * self.columns.scales[i]);
        let mut deflated = vectors.to_owned();
        self.deflate(deflated.as_mut());
        let (scaled, means) = (scale(deflated.as_ref()), vec![0.0; p]);
        let parts = map_parts(n, threads_for(2 * n * p * count.max(PANEL)), |rows| {
            let weights: Vec<f64> = self.rows.scales[rows.clone()].iter().map(|s| s * s).collect();
            let (x, weights) = (self.counts.get(rows, ..), Some(weights.as_slice()));
            dispatch(ScatterTimes { x, means: &means, weights, vectors: scaled.as_ref() })
        });
        let sum = parts.into_iter().reduce(|total, part| total + part).unwrap_or_else(Mat::new);
        let mut sum = scale(sum.as_ref());
        self.deflate(sum.as_mut());
        images += sum;
    }
}
