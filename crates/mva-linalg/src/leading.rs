//! The largest eigenpairs of a symmetric operator, by block Lanczos with thick restarts.
//!
//! faer's partial solvers are not used: they hang on zero, identity and constant matrices, panic on
//! small ones, and have an absolute tolerance.

use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use mva_core::DataError;

use crate::{Eigen, fix_signs, multiply_add, orthonormalize, partial_eigen, product};

/// A pair has converged when |Av − λv| is below this share of λ…
const TOLERANCE: f64 = 1e-10;
/// …or below this share of the largest eigenvalue in size, which is as far as rounding allows.
const FLOOR: f64 = 1e-13;

/// A symmetric linear map that is known by what it does to vectors.
pub trait Operator {
    /// The length of the vectors.
    fn dimension(&self) -> usize;

    /// Adds the image of each column of `vectors` to the same column of `images`.
    fn apply(&self, vectors: MatRef<'_, f64>, images: MatMut<'_, f64>);
}

impl Operator for MatRef<'_, f64> {
    fn dimension(&self) -> usize {
        self.nrows()
    }

    fn apply(&self, vectors: MatRef<'_, f64>, images: MatMut<'_, f64>) {
        multiply_add(images, 1.0, *self, vectors);
    }
}

/// The `count` largest eigenpairs of an operator, optionally from a guess at the vectors.
///
/// It stops on true residuals, of 1e-10 relative to each eigenvalue or 1e-13 relative to the
/// largest. It gives `None` after as much work as forming the whole matrix twice; the caller
/// should then form the matrix.
pub fn leading_eigen_of(
    operator: &dyn Operator,
    count: usize,
    guess: Option<MatRef<'_, f64>>,
) -> Result<Option<Eigen>, DataError> {
    leading_eigen_within(operator, count, guess, 2 * operator.dimension())
}

/// [`leading_eigen_of`], giving up once the operator has been applied to `patience` vectors.
pub fn leading_eigen_within(
    operator: &dyn Operator,
    count: usize,
    guess: Option<MatRef<'_, f64>>,
    patience: usize,
) -> Result<Option<Eigen>, DataError> {
    let block = guess.map_or(0, |guess| guess.ncols()).max(8);
    solve(operator, count, guess, Limits { block, vectors: patience, by_forecast: false })
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The vectors in a step.
    pub(crate) block: usize,
    /// The vectors in all steps.
    pub(crate) vectors: usize,
    /// Whether to give up as soon as the rate of convergence foretells more.
    pub(crate) by_forecast: bool,
}

pub(crate) fn solve(
    operator: &dyn Operator,
    count: usize,
    guess: Option<MatRef<'_, f64>>,
    limits: Limits,
) -> Result<Option<Eigen>, DataError> {
    let (block, found) = (limits.block, Lanczos::solve(operator, count, guess, limits)?);
    // A block sees no more copies of a repeated eigenvalue than it has columns.
    let may_hide_copies = |found: &Eigen| {
        let before_last = &found.values[..found.values.len().saturating_sub(1)];
        before_last.windows(block).any(|run| run[0] - run[block - 1] < 1e-6 * run[0].abs())
    };
    match found {
        Some(found) if may_hide_copies(&found) => {
            Lanczos::solve(operator, count, None, Limits { block: count, ..limits })
        }
        found => Ok(found),
    }
}

/// An orthonormal basis V, its image AV and the projection V′AV, of which `size` columns are in use.
struct Lanczos {
    basis: Mat<f64>,
    images: Mat<f64>,
    projection: Mat<f64>,
    size: usize,
}

impl Lanczos {
    fn solve(
        operator: &dyn Operator,
        count: usize,
        guess: Option<MatRef<'_, f64>>,
        limits: Limits,
    ) -> Result<Option<Eigen>, DataError> {
        let (dimension, block) = (operator.dimension(), limits.block);
        let steps = limits.vectors / block;
        // On a flat spectrum, a restart that keeps too little loses what the steps have gained.
        let kept_at_restart = count + (count / 2).max(2 * block).max((dimension / 16).min(48));
        let capacity = kept_at_restart + count.max(8 * block);
        if dimension < capacity + block {
            let mut matrix = Mat::zeros(dimension, dimension);
            operator.apply(Mat::identity(dimension, dimension).as_ref(), matrix.as_mut());
            return partial_eigen(matrix.as_ref(), count, count).map(Some);
        }
        let mut space = Self {
            basis: Mat::zeros(dimension, capacity + block),
            images: Mat::zeros(dimension, capacity),
            projection: Mat::zeros(capacity, capacity),
            size: 0,
        };
        if let Some(guess) = guess {
            space.basis.subcols_mut(0, guess.ncols()).copy_from(guess);
        }
        // Columns that are still zero become random.
        orthonormalize(&mut space.basis, 0..block);
        let (mut next_check, mut last_check) = (0, None);
        for step in 0..steps {
            space.expand(operator, block);
            let is_full = space.size + block > capacity;
            if space.size < count || (step < next_check && !is_full) {
                continue;
            }
            let wanted = if is_full { kept_at_restart } else { count };
            let ritz = partial_eigen(
                space.projection.get(..space.size, ..space.size),
                space.size,
                wanted,
            )?;
            let (found, excess) = space.pairs(&ritz, count);
            if excess <= 1.0 {
                return Ok(Some(found));
            }
            // A check costs more than a step on a matrix that fits in cache. Convergence speeds up,
            // so the next comes after half of the steps that the rate so far would need.
            let digits = excess.log10();
            let rate: f64 =
                last_check.map_or(3.0, |(then, was)| (was - digits) / (step - then) as f64);
            let needed = digits / rate.max(0.1);
            let is_early = limits.by_forecast && step < 2 + count / block;
            if limits.by_forecast && !is_early && needed > 1.5 * (steps - step) as f64 {
                break;
            }
            next_check =
                if is_early { 0 } else { step + (0.5 * needed).min(1.0 + step as f64) as usize };
            last_check = Some((step, digits));
            if is_full {
                space.restart(&ritz, kept_at_restart, block);
            }
        }
        Ok(None)
    }

    /// Takes in the block that waits after the basis, and leaves the next one waiting.
    fn expand(&mut self, operator: &dyn Operator, block: usize) {
        let (start, end) = (self.size, self.size + block);
        let mut images = self.images.subcols_mut(start, block);
        images.fill(0.0);
        operator.apply(self.basis.subcols(start, block), images.rb_mut());
        let new_rows = product(images.as_ref().transpose(), self.basis.subcols(0, end));
        self.projection.get_mut(start..end, ..end).copy_from(&new_rows);
        self.basis.subcols_mut(end, block).copy_from(images);
        orthonormalize(&mut self.basis, end..end + block);
        self.size = end;
    }

    /// The first `count` Ritz pairs, and the largest ratio of a residual to its tolerance.
    fn pairs(&self, ritz: &Eigen, count: usize) -> (Eigen, f64) {
        let weights = ritz.vectors.subcols(0, count);
        let mut vectors = product(self.basis.subcols(0, self.size), weights);
        let mut residuals = product(self.images.subcols(0, self.size), weights);
        let norm = ritz.values[0].abs().max(ritz.values[self.size - 1].abs());
        let mut excess = 0.0f64;
        for (j, &value) in ritz.values[..count].iter().enumerate() {
            let entries = residuals.col_as_slice_mut(j).iter_mut().zip(vectors.col_as_slice(j));
            entries.for_each(|(residual, entry)| *residual -= value * entry);
            let allowed = (TOLERANCE * value.abs()).max(FLOOR * norm).max(f64::MIN_POSITIVE);
            excess = excess.max(residuals.col(j).norm_l2() / allowed);
        }
        fix_signs(vectors.as_mut());
        (Eigen { values: ritz.values[..count].to_vec(), vectors }, excess)
    }

    /// Shrinks the basis to the `kept` best Ritz vectors, with the waiting block after them.
    fn restart(&mut self, ritz: &Eigen, kept: usize, block: usize) {
        let waiting = self.basis.subcols(self.size, block).to_owned();
        for matrix in [&mut self.basis, &mut self.images] {
            let shrunk = product(matrix.subcols(0, self.size), ritz.vectors.subcols(0, kept));
            matrix.subcols_mut(0, kept).copy_from(&shrunk);
        }
        self.basis.subcols_mut(kept, block).copy_from(&waiting);
        self.projection.fill(0.0);
        (0..kept).for_each(|j| self.projection[(j, j)] = ritz.values[j]);
        self.size = kept;
    }
}
