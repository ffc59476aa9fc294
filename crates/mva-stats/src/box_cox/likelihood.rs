//! The profile likelihood of the powers, with its first two derivatives.
//!
//! With u = ln(x/origin) and y = (exp(λu) − 1)/λ, the negative log-likelihood per row is
//! ½ ln|E(λ)| − Σλⱼūⱼ, where E holds the sums of squares and products of y within the classes.

use std::ops::Range;

use mva_core::faer::{Mat, MatRef};
use mva_core::{Classes, Data, DataError, Names};
use mva_linalg::elementary::exp;
use mva_linalg::simd::dispatch;
use mva_linalg::simd::pulp::{Simd, WithSimd};
use mva_linalg::{ClassMoments, ColumnMoments, Moments, map_parts, product, threads_for};

use super::powers::{ln_ratio, transformed};
use crate::{Error, rank};

const GREATEST_POWER: f64 = 5.0;
/// With |λu| below this, no square of y overflows.
const GREATEST_EXPONENT: f64 = 300.0;

/// The logarithms of the data about their geometric means.
pub(super) struct Logs<'a> {
    u: Mat<f64>,
    origins: Vec<f64>,
    bounds: Vec<f64>,
    /// The means of u, which only rounding keeps from zero.
    drifts: Vec<f64>,
    variables: Names,
    labels: Option<&'a Classes>,
}

/// The negative log-likelihood per row at some powers.
pub(super) struct Point {
    pub(super) value: f64,
    pub(super) gradient: Vec<f64>,
    pub(super) hessian: Mat<f64>,
    /// The mean and standard deviation of each y over all rows.
    pub(super) spreads: Vec<(f64, f64)>,
}

impl<'a> Logs<'a> {
    pub(super) fn new(data: &Data<'_>, labels: Option<&'a Classes>) -> Result<Self, Error> {
        let (x, p) = (data.values(), data.p());
        labels.map_or(Ok(()), |labels| labels.check_rows(data.n()))?;
        let first: Vec<f64> = x.row(0).iter().copied().collect();
        let scales: Vec<_> = first.iter().map(|&origin| [origin, 0.0, 1.0]).collect();
        let mut u = transformed(data, &vec![0.0; p], &scales)?;
        let columns = ColumnMoments::new(Data::from(&u).with_variables(data.variables())?)?;
        let (mut origins, mut bounds, mut drifts) = (Vec::new(), Vec::new(), Vec::new());
        for (j, mean) in columns.means().iter().enumerate() {
            let origin = first[j] * mean.exp();
            let (shift, mut largest) = (ln_ratio(origin, first[j]), 0.0f64);
            for u in u.col_as_slice_mut(j) {
                *u -= shift;
                largest = largest.max(u.abs());
            }
            if largest <= 32.0 * f64::EPSILON {
                let variable = data.variables().get(j).into_owned();
                return Err(DataError::Constant { variable }.into());
            }
            origins.push(origin);
            bounds.push(GREATEST_POWER.min(GREATEST_EXPONENT / largest));
            drifts.push(mean - shift);
        }
        Ok(Self { u, origins, bounds, drifts, variables: data.variables().clone(), labels })
    }

    pub(super) fn n(&self) -> usize {
        self.u.nrows()
    }

    pub(super) fn origin(&self, variable: usize) -> f64 {
        self.origins[variable]
    }

    /// The greatest size of a variable's power.
    pub(super) fn bound(&self, variable: usize) -> f64 {
        self.bounds[variable]
    }

    /// The likelihood of the variables in `columns`.
    ///
    /// With P = E⁻¹, A = y₁′y, B = y₁′y₁ and C = y₂′y for the derivatives y₁ and y₂, the gradient
    /// is diag(AP), and the Hessian diag(CP) + P∘(B − APA′) − AP∘(AP)′.
    pub(super) fn at(&self, columns: Range<usize>, lambdas: &[f64]) -> Result<Point, Error> {
        let p = columns.len();
        let moments = self.moments(columns.clone(), lambdas)?;
        let (within, total) = (moments.within(), moments.total_columns());
        let block =
            |i: usize, j: usize| -> MatRef<'_, f64> { within.submatrix(i * p, j * p, p, p) };
        let values = moments.select(&(0..p).collect::<Vec<_>>());
        rank::check_varying(values.by_class())?;
        let whitening = rank::full(block(0, 0), values.variables())?;
        let inverse = whitening.inverse();
        let (ap, cp) =
            (product(block(1, 0), inverse.as_ref()), product(block(2, 0), inverse.as_ref()));
        let apa = product(ap.as_ref(), block(0, 1));
        let hessian = Mat::from_fn(p, p, |j, k| {
            let own = if j == k { cp[(j, j)] } else { 0.0 };
            own + inverse[(j, k)] * (block(1, 1)[(j, k)] - apa[(j, k)]) - ap[(j, k)] * ap[(k, j)]
        });
        let drifts = &self.drifts[columns];
        let jacobian: f64 = lambdas.iter().zip(drifts).map(|(lambda, drift)| lambda * drift).sum();
        let variances = total.variances()?;
        Ok(Point {
            value: 0.5 * whitening.log_determinant() - jacobian,
            gradient: (0..p).map(|j| ap[(j, j)] - drifts[j]).collect(),
            hessian,
            spreads: (0..p).map(|j| (total.means()[j], variances[j].sqrt())).collect(),
        })
    }

    /// The moments of y, y₁ and y₂, formed a block of rows at a time.
    fn moments(&self, columns: Range<usize>, lambdas: &[f64]) -> Result<ClassMoments, DataError> {
        let (n, p) = (self.n(), columns.len());
        let thrice: Vec<usize> = columns.clone().cycle().take(3 * p).collect();
        let names = self.variables.select(&thrice);
        let count = self.labels.map_or(1, |labels| labels.names().len());
        let block_rows = 4096.max(32 * count);
        let parts = map_parts(n, threads_for(n * p * (256 + 4 * p)), |rows| {
            let (mut sums, mut buffer) = (vec![Moments::empty(&names); count], Vec::new());
            for start in rows.clone().step_by(block_rows) {
                let rows = start..rows.end.min(start + block_rows);
                buffer.resize(3 * p * rows.len(), 0.0);
                let mut targets: Vec<_> = buffer.chunks_exact_mut(rows.len()).collect();
                for (k, j) in columns.clone().enumerate() {
                    let targets = [k, p + k, 2 * p + k].map(|k| std::mem::take(&mut targets[k]));
                    let u = &self.u.col_as_slice(j)[rows.clone()];
                    dispatch(Fill { u, lambda: lambdas[k], targets });
                }
                let block =
                    Data::from_column_major(&buffer, rows.len(), 3 * p)?.with_variables(&names)?;
                let own = match self.labels {
                    Some(labels) => Moments::of_subsets(&block, &labels.codes()[rows], count)?,
                    None => vec![Moments::new(block)?],
                };
                sums.iter_mut().zip(&own).try_for_each(|(sum, own)| sum.merge(own))?;
            }
            Ok(sums)
        });
        let parts = parts.into_iter().collect::<Result<Vec<_>, DataError>>()?;
        let numbered = |sums: Vec<Moments>| (0..count).map(|class| class.to_string()).zip(sums);
        ClassMoments::from_classes(parts.into_iter().flat_map(numbered))
    }
}

/// Writes y and its first two derivatives in λ, which are uᵏ⁺¹·φₖ(λu) for φₖ(t) = ∫₀¹ sᵏeᵗˢ ds.
struct Fill<'a> {
    u: &'a [f64],
    lambda: f64,
    targets: [&'a mut [f64]; 3],
}

impl WithSimd for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        // 1/(m!(m + 3)), highest order first: the series of φ₂.
        const SERIES: [f64; 7] =
            [1.0 / 6480.0, 1.0 / 960.0, 1.0 / 168.0, 1.0 / 36.0, 1.0 / 10.0, 1.0 / 4.0, 1.0 / 3.0];
        let Self { u, lambda, targets: [values, slopes, curvatures] } = self;
        for (((&u, value), slope), curvature) in u.iter().zip(values).zip(slopes).zip(curvatures) {
            // φₖ = (eᵗ − kφₖ₋₁)/t cancels near t = 0, where it is run downwards instead.
            let (t, exp) = (lambda * u, exp(lambda * u));
            let (is_small, inverse) = (t.abs() < 0.05, t.recip());
            let down_2 = SERIES.iter().fold(0.0, |sum, term| sum * t + term);
            let down_1 = 0.5 * (exp - t * down_2);
            let up_0 = (exp - 1.0) * inverse;
            let up_1 = (exp - up_0) * inverse;
            *value = u * if is_small { exp - t * down_1 } else { up_0 };
            *slope = u * u * if is_small { down_1 } else { up_1 };
            *curvature = u * u * u * if is_small { down_2 } else { (exp - 2.0 * up_1) * inverse };
        }
    }
}
