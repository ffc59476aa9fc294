//! The sweep operator on E and E + H, which gives every variable's partial Λ at once.
//!
//! A search reads only the diagonals, and the columns of the variables that move. So no p × p
//! matrix is kept: a column is brought up to date when it is needed, and step t takes O(tp) time.

use std::cmp::Reverse;

use faer::{Mat, RowRef};
use mva_linalg::simd::{add_combination, dispatch, vectorized};
use mva_linalg::{Moments, product};
use pulp::{Simd, WithSimd};

use crate::geometry::{Means, Residuals, degrees, pooled_deviations};

/// Gains this close tie, so that rounding, and with it the units, cannot decide.
const TIE: f64 = 1e-9;

/// Subtracting a row costs at most a digit while it leaves this share of each sum of squares.
const LEAST_SHARE: f64 = 0.1;

/// Writes a column of the pooled correlation matrix over zeros.
type Correlations<'a> = Box<dyn Fn(usize, &mut [f64]) + 'a>;

/// E and T = E + H, scaled so that E has a unit diagonal, and swept on the variables that are in.
///
/// The diagonal entry of a variable that is out is its residual sum of squares given those that
/// are in. For one that is in, it is minus the reciprocal of that, given the others. Columns are
/// padded with zeros to whole vectors.
pub(crate) struct Sweeps<'a> {
    correlations: Correlations<'a>,
    /// The columns of D′, with D′D = H on the same scale.
    between: Vec<f64>,
    within: Swept,
    total: Swept,
    /// The variable of each sweep.
    history: Vec<usize>,
    gains: Vec<f64>,
    /// The gain of each variable by itself; `None` if it is constant within classes.
    merits: Vec<Option<f32>>,
    /// Room for the factors of a combination of columns.
    factors: Vec<f64>,
    is_in: Vec<bool>,
    /// The number of classes that have rows, and the degrees of freedom within them.
    pub(super) g: usize,
    pub(super) df: usize,
    /// ln Λ of the variables that are in.
    pub(super) ln_wilks: f64,
}

impl<'a> Sweeps<'a> {
    pub(crate) fn of_moments(classes: &'a [Moments]) -> Self {
        let (factors, df) =
            (reciprocals(&pooled_deviations(classes)), degrees(classes.iter().map(Moments::n)));
        let scales = factors.clone();
        let correlations = move |j: usize, column: &mut [f64]| {
            let across = scales[j] / df.max(1) as f64;
            for class in classes {
                let own = class.scatter().col(j).try_as_col_major().expect("a matrix of its own");
                column.iter_mut().zip(own.as_slice()).for_each(|(sum, own)| *sum += own);
            }
            column.iter_mut().zip(&scales).for_each(|(sum, down)| *sum = *sum * down * across);
        };
        let n = classes.iter().map(Moments::n).sum();
        Self::new(Box::new(correlations), &Means::of_moments(classes), &factors, n)
    }

    pub(crate) fn of_residuals(residuals: &'a Residuals) -> Self {
        let (z, factors) = (residuals.scaled(), reciprocals(&residuals.deviations));
        let correlations = move |j: usize, column: &mut [f64]| {
            column.copy_from_slice(product(z.transpose(), z.subcols(j, 1)).col_as_slice(0));
        };
        Self::new(Box::new(correlations), &residuals.means, &factors, z.nrows())
    }

    /// The sample with these `means` and pooled `covariance`, less one row of a class. `None` if
    /// the row is all of its class, or nearly all of a variance.
    pub(crate) fn without(
        (row, class): (RowRef<'_, f64>, usize),
        classes: &[Moments],
        means: &Means,
        covariance: &'a Mat<f64>,
    ) -> Option<Self> {
        let (own, n) = (classes[class].columns(), classes.iter().map(Moments::n).sum::<usize>());
        let (size, df) = (own.n() as f64, degrees(classes.iter().map(Moments::n)) as f64);
        if size < 2.0 || df < 2.0 {
            return None;
        }
        // With u the row less its mean, E/ν loses weight·uu′.
        let (mut means, weight) = (means.clone(), size / (size - 1.0) / df);
        let (mut u, mut scales) = (vec![0.0; row.ncols()], vec![0.0; row.ncols()]);
        for j in 0..row.ncols() {
            u[j] = (row[j] - own.means()[j]) - own.mean_residuals()[j];
            means.offsets[(class, j)] -= u[j] / (size - 1.0);
            let rest = covariance[(j, j)] - weight * u[j] * u[j];
            if covariance[(j, j)] > 0.0 {
                scales[j] =
                    (rest > LEAST_SHARE * covariance[(j, j)]).then(|| rest.sqrt().recip())?;
            }
        }
        // The divisor stays ν, in H as in E.
        means.weights[class] = (size - 1.0) / df;
        let factors = scales.clone();
        let correlations = move |j: usize, column: &mut [f64]| {
            let (along, across) = (weight * u[j], scales[j]);
            let terms = covariance.col_as_slice(j).iter().zip(&u).zip(&scales);
            for (entry, ((full, u), down)) in column.iter_mut().zip(terms) {
                *entry = (full - along * u) * down * across;
            }
        };
        Some(Self::new(Box::new(correlations), &means, &factors, n - 1))
    }

    fn new(correlations: Correlations<'a>, means: &Means, factors: &[f64], n: usize) -> Self {
        let (unscaled, p) = (means.between_factor(), factors.len());
        let stride = p.next_multiple_of(8);
        let mut between = vec![0.0; stride * unscaled.nrows()];
        let (mut within, mut total) = (vec![0.0; stride], vec![0.0; stride]);
        for (j, &factor) in factors.iter().enumerate() {
            let mut squares = 0.0;
            for (k, d) in unscaled.col_as_slice(j).iter().enumerate() {
                between[k * stride + j] = d * factor;
                squares += (d * factor).powi(2);
            }
            within[j] = f64::from(factor > 0.0);
            total[j] = within[j] + squares;
        }
        let g = means.weights.iter().filter(|&&weight| weight > 0.0).count();
        let room = p.min(64);
        let swept = |diagonal| Swept {
            diagonal,
            lines: Vec::with_capacity(room * stride),
            inverses: Vec::with_capacity(room),
        };
        let gains: Vec<f64> = within.iter().zip(&total).map(|(&e, &t)| gain(e, t, false)).collect();
        Self {
            correlations,
            between,
            merits: Vec::from_fn(p, |j| (factors[j] > 0.0).then_some(gains[j] as f32)),
            gains,
            within: swept(within),
            total: swept(total),
            history: Vec::with_capacity(room),
            factors: Vec::with_capacity(room),
            g,
            df: n - g,
            is_in: vec![false; p],
            ln_wilks: 0.0,
        }
    }

    pub(super) fn p(&self) -> usize {
        self.is_in.len()
    }

    /// Whether the variable varies within classes, without which it can never enter.
    pub(super) fn varies(&self, j: usize) -> bool {
        self.merits[j].is_some()
    }

    /// Settles ties, such as collinear variables have, without regard to the order of the columns:
    /// least for the variable that separates best by itself. Single precision hides the rounding.
    pub(super) fn precedence(&self, j: usize) -> impl Ord + use<> {
        (Reverse(self.merits[j].map(f32::to_bits)), j)
    }

    /// Whether, with `j` added to those `inside`, each variable's 1 − R² on the others within classes
    /// exceeds `tolerance`. Testing `j` alone would let a long chain of entries become singular.
    pub(super) fn admits(&self, j: usize, inside: &[usize], tolerance: f64) -> bool {
        let diagonal = &self.within.diagonal;
        // No 1 − R² shrinks by more than the factor that `j` has, which mostly spares the slopes.
        let is_tolerable = |&k: &usize| {
            -diagonal[k] * tolerance < diagonal[j]
                || (self.within.slope(j, k).powi(2) / diagonal[j] - diagonal[k]) * tolerance < 1.0
        };
        diagonal[j] > tolerance && inside.iter().all(is_tolerable)
    }

    /// 1/Λ − 1 for the partial Λ of a variable, given the others that are in.
    pub(super) fn gain(&self, j: usize) -> f64 {
        self.gains[j]
    }

    /// The one of these variables that has the least gain.
    pub(super) fn weakest(&self, among: &[usize]) -> Option<usize> {
        // Gains are not negative, and so are ordered as their bits.
        let least = f64::from_bits(among.iter().map(|&j| self.gains[j].to_bits()).min()?);
        among.iter().copied().filter(|&j| self.gains[j] <= least * (1.0 + TIE)).min()
    }

    /// The variable with the greatest gain, of those that are out and may join those `inside`.
    pub(super) fn strongest(&self, inside: &[usize], tolerance: f64) -> Option<usize> {
        // Those that are in have a negative diagonal.
        let candidates = || self.gains.iter().zip(&self.within.diagonal);
        let most = vectorized(
            #[inline(always)]
            || {
                candidates().fold(0, |most, (gain, &e)| {
                    most.max(if e > tolerance { gain.to_bits() } else { 0 })
                })
            },
        );
        let bar = f64::from_bits(most) * (1.0 - TIE);
        let is_tied = |(&gain, &e): (&f64, &f64)| (gain >= bar) & (e > tolerance);
        let mut best = candidates().position(is_tied)?;
        // Ties are rare, and counting them is vectorised.
        if vectorized(
            #[inline(always)]
            || candidates().filter(|&own| is_tied(own)).count(),
        ) > 1
        {
            let tied = candidates().enumerate().filter(|&(_, own)| is_tied(own));
            best = tied.map(|(j, _)| j).min_by_key(|&j| self.precedence(j))?;
        }
        let admits = |j: usize| !self.is_in[j] && self.admits(j, inside, tolerance);
        if admits(best) {
            return Some(best);
        }
        (0..self.p()).fold(None, |best, j| {
            let leads =
                best.is_none_or(|best: usize| self.gains[j] > self.gains[best] * (1.0 + TIE));
            if leads && admits(j) { Some(j) } else { best }
        })
    }

    /// Takes a variable in or out.
    pub(super) fn toggle(&mut self, j: usize) {
        let sign = if self.is_in[j] { -1.0 } else { 1.0 };
        self.ln_wilks -= sign * self.gain(j).ln_1p();
        self.is_in[j] ^= true;
        if sign < 0.0 && !self.is_in.contains(&true) {
            self.ln_wilks = 0.0;
        }
        dispatch(Toggle { sweeps: self, j, sign });
    }
}

#[inline(always)]
fn gain(e: f64, t: f64, is_in: bool) -> f64 {
    let gain = if is_in { e - t } else { t - e } / if is_in { t } else { e };
    if gain > 0.0 { gain } else { 0.0 }
}

/// A variable that is constant within classes gets zero, and so can never enter.
fn reciprocals(deviations: &[f64]) -> Vec<f64> {
    deviations.iter().map(|&sd| if sd > 0.0 { sd.recip() } else { 0.0 }).collect()
}

/// Sweeps both matrices on `j`: forward if the sign is 1, and back if it is −1.
struct Toggle<'a, 'b> {
    sweeps: &'a mut Sweeps<'b>,
    j: usize,
    sign: f64,
}

impl WithSimd for Toggle<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sweeps, j, sign } = self;
        let Sweeps { correlations, between, within, total, history, gains, factors, is_in, .. } =
            sweeps;
        let (start, stride) = (within.lines.len(), gains.len());
        within.lines.resize(start + stride, 0.0);
        if history.contains(&j) {
            total.lines.resize(start + stride, 0.0);
        } else {
            correlations(j, &mut within.lines[start..][..is_in.len()]);
            total.lines.extend_from_slice(&within.lines[start..]);
            factors.clear();
            factors.extend(between[j..].iter().step_by(stride));
            add_combination(simd, &mut total.lines[start..], factors, between, stride);
        }
        for swept in [&mut *within, &mut *total] {
            swept.sweep(simd, j, sign, history, factors);
        }
        history.push(j);
        let diagonals = within.diagonal.iter().zip(&total.diagonal);
        for ((own, (&e, &t)), &is_in) in gains.iter_mut().zip(diagonals).zip(&*is_in) {
            *own = gain(e, t, is_in);
        }
    }
}

/// A symmetric matrix after some sweeps.
///
/// A sweep overwrites the row and the column of its variable. So those entries are cleared in the
/// original and in the earlier lines, and any entry (i, j) is then the original's less the sum of
/// lᵢlⱼ/pivot over the lines l.
struct Swept {
    diagonal: Vec<f64>,
    /// For each sweep, its variable's column just before, with minus its sign in place of the pivot.
    lines: Vec<f64>,
    /// The reciprocals of the pivots.
    inverses: Vec<f64>,
}

impl Swept {
    /// Sweeps on `j`, whose original column has been added to the lines.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        j: usize,
        sign: f64,
        history: &[usize],
        factors: &mut Vec<f64>,
    ) {
        let stride = self.diagonal.len();
        let (earlier, line) = self.lines.split_at_mut(history.len() * stride);
        factors.resize(history.len(), 0.0);
        for (t, ((factor, inverse), &k)) in
            factors.iter_mut().zip(&self.inverses).zip(history).enumerate()
        {
            *factor = -std::mem::take(&mut earlier[t * stride + j]) * inverse;
            line[k] = 0.0;
        }
        add_combination(simd, line, factors, earlier, stride);
        let inverse = self.diagonal[j].recip();
        for (entry, own) in self.diagonal.iter_mut().zip(&*line) {
            *entry -= own * inverse * own;
        }
        (self.diagonal[j], line[j]) = (-inverse, -sign);
        self.inverses.push(inverse);
    }

    /// The coefficient of `k`, which is in, in the regression of `j` on all that are.
    fn slope(&self, j: usize, k: usize) -> f64 {
        let lines = self.lines.chunks_exact(self.diagonal.len()).zip(&self.inverses);
        -lines.map(|(line, inverse)| line[j] * inverse * line[k]).sum::<f64>()
    }
}
