//! The misfit as a function of the uniquenesses ψ alone, with its derivatives.
//!
//! For given ψ the best loadings come from the m leading eigenpairs (λₖ, vₖ) of a matrix M, and the
//! misfit from its other eigenpairs (λₙ, uₙ):
//!
//! | | parameters | M | misfit | loadings |
//! |---|---|---|---|---|
//! | squares | ψ | S − Ψ | ½Σλₙ² | vₖ√λₖ |
//! | likelihood | ln ψ | Ψ^−½ S Ψ^−½ | Σ(λₙ − ln λₙ − 1) | Ψ^½ vₖ√(λₖ − 1) |
//!
//! Sums over the other pairs follow from the trace, norm and determinant of M, so a large problem
//! needs the leading pairs only.

use std::cell::LazyCell;

use mva_core::DataError;
use mva_core::faer::{Mat, MatMut, MatRef};
use mva_linalg::simd::vectorized;
use mva_linalg::{
    Eigen, Operator, graded_eigen, leading_eigen_within, multiply, multiply_add, product,
};

use super::{FEW_VARIABLES, Problem, VERY_FEW_VARIABLES};

/// From this many variables on, Lanczos's method finds strong factors sooner than a reduction does.
const ITERATED: usize = 200;

/// Wide data with more variables than this never pay for all eigenpairs, which cost p³.
const MOST_COMPLETED: usize = 1000;

/// The measure of misfit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Discrepancy {
    Squares,
    Likelihood,
}

pub(super) struct Objective<'a> {
    problem: &'a Problem<'a>,
    discrepancy: Discrepancy,
    /// The parameters at the floor.
    least: Vec<f64>,
    /// The change in each parameter that counts as 1.
    units: Vec<f64>,
    /// The sum of the squares of S off its diagonal, where the misfit is of squares.
    off_diagonal: f64,
}

/// The objective at some parameters.
pub(super) struct Point {
    pub(super) parameters: Vec<f64>,
    pub(super) value: f64,
    /// A bound on the rounding error of the value.
    pub(super) noise: f64,
    pub(super) gradient: Vec<f64>,
    /// The leading pairs of M, or all of them.
    spectrum: Eigen,
    /// How many leading pairs give a factor with some variance.
    rank: usize,
    /// Whether Lanczos's method found the pairs.
    is_iterated: bool,
}

impl Point {
    /// Whether all eigenpairs are known, and with them the exact Hessian.
    pub(super) fn is_complete(&self) -> bool {
        self.spectrum.values.len() == self.parameters.len()
    }
}

impl<'a> Objective<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, discrepancy: Discrepancy) -> Self {
        let p = problem.matrix.nrows();
        let unit = |i| match discrepancy {
            Discrepancy::Squares => problem.matrix[(i, i)],
            Discrepancy::Likelihood => 1.0,
        };
        let units = (0..p).map(unit).collect();
        let above = |j: usize| problem.matrix.col(j).get(..j).squared_norm_l2();
        let off_diagonal = match discrepancy {
            Discrepancy::Squares => 2.0 * (0..p).map(above).sum::<f64>(),
            Discrepancy::Likelihood => 0.0,
        };
        let mut objective = Self { problem, discrepancy, least: Vec::new(), units, off_diagonal };
        objective.least = objective.parameters(&vec![0.0; p]);
        objective
    }

    /// The parameters for uniquenesses that are these shares of the variances, or the floor.
    pub(super) fn parameters(&self, shares: &[f64]) -> Vec<f64> {
        let parameter = |(i, share): (usize, &f64)| {
            let uniqueness = share.max(self.problem.floor) * self.problem.matrix[(i, i)];
            match self.discrepancy {
                Discrepancy::Squares => uniqueness,
                Discrepancy::Likelihood => uniqueness.ln(),
            }
        };
        shares.iter().enumerate().map(parameter).collect()
    }

    /// Uniqueness `i` as a share of its variance.
    pub(super) fn share(&self, point: &Point, i: usize) -> f64 {
        match self.discrepancy {
            _ if self.slack(point, i) == 0.0 => self.problem.floor,
            Discrepancy::Squares => point.parameters[i] / self.problem.matrix[(i, i)],
            Discrepancy::Likelihood => point.parameters[i].exp() / self.problem.matrix[(i, i)],
        }
    }

    /// How far parameter `i` can fall.
    pub(super) fn slack(&self, point: &Point, i: usize) -> f64 {
        point.parameters[i] - self.least[i]
    }

    /// The parameters `length` along `direction`, held at the floor.
    pub(super) fn moved(&self, point: &Point, direction: &[f64], length: f64) -> Vec<f64> {
        let moved = |i: usize| (point.parameters[i] + length * direction[i]).max(self.least[i]);
        Vec::from_fn(direction.len(), moved)
    }

    /// The largest entry of a change in the parameters, free of units.
    pub(super) fn size(&self, change: impl Iterator<Item = f64>) -> f64 {
        change.zip(&self.units).fold(0.0, |most, (change, unit)| most.max(change.abs() / unit))
    }

    pub(super) fn distance(&self, from: &[f64], to: &[f64]) -> f64 {
        self.size(from.iter().zip(to).map(|(from, to)| from - to))
    }

    /// The [`size`](Self::size) of the longest step worth trying.
    pub(super) fn reach(&self) -> f64 {
        match self.discrepancy {
            Discrepancy::Squares => 0.5,
            Discrepancy::Likelihood => 1.5,
        }
    }

    /// How far `step` can go on along `direction` before its size is `reach`.
    pub(super) fn room(&self, step: &[f64], direction: &[f64], reach: f64) -> f64 {
        let room = |i: usize| {
            (reach * self.units[i] - step[i] * direction[i].signum()) / direction[i].abs()
        };
        (0..step.len()).map(room).fold(f64::INFINITY, f64::min)
    }

    /// The eigenvalue of a direction that holds no common variance.
    fn baseline(&self) -> f64 {
        f64::from(self.discrepancy == Discrepancy::Likelihood)
    }

    /// Whether a minimum has very few variables, a Heywood case, or a last factor hardly stronger than the next.
    pub(super) fn may_have_rivals(&self, point: &Point) -> bool {
        let (m, p) = (self.problem.factors, point.parameters.len());
        let strength = |k: usize| point.spectrum.values[k] - self.baseline();
        let is_close = p <= FEW_VARIABLES && m < p && 2.0 * strength(m) > strength(m - 1);
        p <= VERY_FEW_VARIABLES || is_close || (0..p).any(|i| self.slack(point, i) == 0.0)
    }

    /// Evaluates the objective, finding eigenpairs in the way that served a point `near` it.
    pub(super) fn at(
        &self,
        parameters: Vec<f64>,
        near: Option<&Point>,
    ) -> Result<Point, DataError> {
        let (m, p) = (self.problem.factors, parameters.len());
        let few_pairs = p >= 64 + 10 * m && !near.is_some_and(Point::is_complete);
        self.evaluate(parameters, few_pairs, near)
    }

    /// Whether all eigenpairs, and so the exact Hessian, are worth their cost.
    pub(super) fn can_complete(&self) -> bool {
        self.problem.root.is_none() || self.units.len() <= MOST_COMPLETED
    }

    /// The same point with all its eigenpairs.
    pub(super) fn completed(&self, point: Point) -> Result<Point, DataError> {
        self.evaluate(point.parameters, false, None)
    }

    fn evaluate(
        &self,
        parameters: Vec<f64>,
        few_pairs: bool,
        near: Option<&Point>,
    ) -> Result<Point, DataError> {
        let (m, p, baseline) = (self.problem.factors, parameters.len(), self.baseline());
        let matrix = LazyCell::new(|| self.matrix(&parameters));
        let diagonal = Vec::from_fn(p, |i| match self.discrepancy {
            Discrepancy::Squares => self.problem.matrix[(i, i)] - parameters[i],
            Discrepancy::Likelihood => self.problem.matrix[(i, i)] * (-parameters[i]).exp(),
        });
        let mut found = None;
        if few_pairs && p >= ITERATED && near.is_none_or(|near| near.is_iterated) {
            let guess = near.map(|near| near.spectrum.vectors.as_ref());
            let operator: &dyn Operator = match self.problem.root {
                Some(root) => &Reduced { root, uniquenesses: &parameters },
                None => &Mat::as_ref(&matrix),
            };
            found = leading_eigen_within(operator, m, guess, p / 2)?;
        }
        // The value after the last factor's tells how close a rival may be.
        let is_iterated = found.is_some();
        let (values, vectors) = if few_pairs { (m + 1, m) } else { (p, p) };
        let spectrum = found
            .map_or_else(|| graded_eigen(Mat::as_ref(&matrix), &self.units, values, vectors), Ok)?;
        let rank = spectrum.values[..m].iter().take_while(|&&value| value > baseline).count();
        let (leading, others) = spectrum.values.split_at(rank);

        let mut gradient: Vec<f64> = diagonal.iter().map(|entry| baseline - entry).collect();
        for (k, value) in leading.iter().enumerate() {
            let entries = gradient.iter_mut().zip(spectrum.vectors.col_as_slice(k));
            entries.for_each(|(slope, v)| *slope += (value - baseline) * v * v);
        }
        let (value, magnitude) = match self.discrepancy {
            Discrepancy::Squares if spectrum.values.len() == p => {
                let squares = others.iter().map(|value| value * value).sum::<f64>();
                (0.5 * squares, (squares * p as f64).sqrt() * spectrum.values[0].abs())
            }
            Discrepancy::Squares => {
                let all =
                    self.off_diagonal + diagonal.iter().map(|entry| entry * entry).sum::<f64>();
                (0.5 * (all - leading.iter().map(|value| value * value).sum::<f64>()), all)
            }
            Discrepancy::Likelihood => {
                let trace = diagonal.iter().sum::<f64>();
                let log_determinant = self.problem.log_determinant - parameters.iter().sum::<f64>();
                let fitted = leading.iter().map(|value| value - value.ln() - 1.0).sum::<f64>();
                (trace - log_determinant - p as f64 - fitted, trace + log_determinant.abs())
            }
        };
        drop(matrix);
        Ok(Point {
            parameters,
            value,
            noise: 1e-14 * magnitude,
            gradient,
            spectrum,
            rank,
            is_iterated,
        })
    }

    fn matrix(&self, parameters: &[f64]) -> Mat<f64> {
        let mut matrix = self.problem.matrix.to_owned();
        match self.discrepancy {
            Discrepancy::Squares => {
                parameters.iter().enumerate().for_each(|(i, psi)| matrix[(i, i)] -= psi);
            }
            Discrepancy::Likelihood => {
                let factors: Vec<f64> = parameters.iter().map(|log| (-0.5 * log).exp()).collect();
                for (j, across) in factors.iter().enumerate() {
                    let entries = matrix.col_as_slice_mut(j).iter_mut().zip(&factors);
                    entries.for_each(|(entry, down)| *entry *= down * across);
                }
            }
        }
        matrix
    }

    /// The best loadings for the point's uniquenesses. A factor with no variance has zeros.
    pub(super) fn loadings(&self, point: &Point) -> Mat<f64> {
        let Eigen { values, vectors } = &point.spectrum;
        Mat::from_fn(vectors.nrows(), self.problem.factors, |i, k| {
            let weight = match self.discrepancy {
                Discrepancy::Squares => 1.0,
                Discrepancy::Likelihood => point.parameters[i].exp(),
            };
            vectors[(i, k)] * (weight * (values[k] - self.baseline()).max(0.0)).sqrt()
        })
    }

    /// The exact Hessian at a complete point, and otherwise its limit under a perfect fit.
    pub(super) fn hessian<'p>(&self, point: &'p Point) -> Hessian<'p> {
        let (Eigen { values, vectors }, rank) = (&point.spectrum, point.rank);
        let mut diagonal = vec![1.0; vectors.nrows()];
        for k in 0..rank {
            diagonal.iter_mut().zip(vectors.col_as_slice(k)).for_each(|(entry, v)| *entry -= v * v);
        }
        let scales = diagonal.iter().map(|entry| entry.powi(2).max(1e-12)).collect();
        let (basis, coupling) = if point.is_complete() {
            if self.discrepancy == Discrepancy::Likelihood {
                diagonal.iter_mut().zip(&point.gradient).for_each(|(entry, slope)| *entry -= slope);
            }
            let coupling = Mat::from_fn(values.len() - rank, rank, |n, k| {
                let (low, high) = (values[rank + n], values[k]);
                // The objective has a crease where the two are equal.
                let ratio = -(high + low) / (high - low).max(1e-9 * high);
                match self.discrepancy {
                    Discrepancy::Squares => ratio,
                    Discrepancy::Likelihood => (low - 1.0) * ratio - low,
                }
            });
            (vectors.get(.., rank..), coupling)
        } else {
            diagonal.iter_mut().for_each(|entry| *entry = 2.0 * *entry - 1.0);
            (vectors.get(.., ..rank), Mat::ones(rank, rank))
        };
        Hessian {
            scales,
            diagonal,
            vectors,
            basis,
            transposed: basis.transpose().to_owned(),
            outer: Mat::zeros(vectors.nrows(), rank),
            inner: Mat::zeros(coupling.nrows(), rank),
            coupling,
        }
    }
}

/// Z′Z − Ψ, applied without being formed.
struct Reduced<'a> {
    root: MatRef<'a, f64>,
    uniquenesses: &'a [f64],
}

impl Operator for Reduced<'_> {
    fn dimension(&self) -> usize {
        self.uniquenesses.len()
    }

    fn apply(&self, vectors: MatRef<'_, f64>, mut images: MatMut<'_, f64>) {
        for k in 0..vectors.ncols() {
            for (i, uniqueness) in self.uniquenesses.iter().enumerate() {
                images[(i, k)] -= uniqueness * vectors[(i, k)];
            }
        }
        multiply_add(images, 1.0, self.root.transpose(), product(self.root, vectors).as_ref());
    }
}

/// Hx = d∘x + diag(U (C ∘ U′XV) V′), where X = diag(x), and V and U hold the leading and the other
/// eigenvectors. Under a perfect fit C = −1, and UU′ = I − VV′ turns that into the same form with V
/// for U, and C = 1.
pub(super) struct Hessian<'a> {
    /// A positive stand-in for the diagonal: that under a perfect fit.
    pub(super) scales: Vec<f64>,
    diagonal: Vec<f64>,
    /// Its first columns are V.
    vectors: &'a Mat<f64>,
    /// U, U′ and C.
    basis: MatRef<'a, f64>,
    transposed: Mat<f64>,
    coupling: Mat<f64>,
    /// Room for the products.
    outer: Mat<f64>,
    inner: Mat<f64>,
}

impl Hessian<'_> {
    pub(super) fn times(&mut self, x: &[f64], image: &mut [f64]) {
        let Self { diagonal, vectors, basis, transposed, coupling, outer, inner, .. } = self;
        let factors = 0..coupling.ncols();
        vectorized(
            #[inline(always)]
            || {
                for k in factors.clone() {
                    let terms = x.iter().zip(vectors.col_as_slice(k));
                    outer
                        .col_as_slice_mut(k)
                        .iter_mut()
                        .zip(terms)
                        .for_each(|(to, (x, v))| *to = x * v);
                }
                multiply(inner.as_mut(), transposed.as_ref(), outer.as_ref());
                for k in factors.clone() {
                    let entries = inner.col_as_slice_mut(k).iter_mut();
                    entries.zip(coupling.col_as_slice(k)).for_each(|(entry, c)| *entry *= c);
                }
                multiply(outer.as_mut(), *basis, inner.as_ref());
                image.iter_mut().zip(x.iter().zip(&*diagonal)).for_each(|(to, (x, d))| *to = x * d);
                for k in factors {
                    let terms = outer.col_as_slice(k).iter().zip(vectors.col_as_slice(k));
                    image.iter_mut().zip(terms).for_each(|(sum, (turned, v))| *sum += turned * v);
                }
            },
        );
    }
}
