//! Pearson's correlations, of complete rows or of the rows that each pair has.

use std::ops::Range;

use mva_core::faer::{Mat, MatRef};
use mva_core::{Data, DataError, Names};
use mva_linalg::{Moments, check_memory, map_parts, multiply_add, threads_for};

use super::{CorrelationWarning, from_pairs};
use crate::Error;

const BLOCK_ROWS: usize = 192;

/// Two rows always correlate perfectly.
const LEAST_PAIRS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pearson {
    /// The rows that have any value.
    pub(super) n: usize,
    pub(super) means: Vec<f64>,
    pub(super) deviations: Vec<f64>,
    /// NaN where a pair has no correlation.
    pub(super) matrix: Mat<f64>,
    pub(super) counts: Option<Mat<f64>>,
}

/// Sums of z = x − centre over the rows that have both variable i and variable j.
struct Sums {
    rows: usize,
    /// Σzᵢ, Σzᵢ² and the count, as three p × p blocks one above the other.
    margins: Mat<f64>,
    /// Σzᵢzⱼ.
    products: Mat<f64>,
}

impl Pearson {
    pub(super) fn complete(data: &Data<'_>) -> Result<Self, DataError> {
        let moments = Moments::new(data)?;
        Ok(Self {
            n: data.n(),
            means: moments.means().to_vec(),
            deviations: moments.columns().standard_deviations()?,
            matrix: moments.correlation()?,
            counts: None,
        })
    }

    /// Unless `standardize`, a pair's covariance is divided by the variables' overall deviations.
    pub(super) fn pairwise(data: &Data<'_>, standardize: bool) -> Result<Self, Error> {
        let (x, p) = (data.values(), data.p());
        let threads = threads_for(x.nrows().saturating_mul(4 * p * (p + 8)));
        let parts = threads.min(x.nrows() / p).max(1);
        check_memory((4 * parts as u128 + 2) * (p as u128).pow(2), "the pairwise sums")?;
        let centres = Vec::from_fn(p, |j| rough_centre(x, j));
        let mut parts = map_parts(x.nrows(), parts, |rows| Sums::new(x, rows, &centres));
        let mut sums = parts.swap_remove(0);
        for part in parts {
            sums.rows += part.rows;
            sums.margins += part.margins;
            sums.products += part.products;
        }

        let count = |i, j| sums.margins[(2 * p + i, j)];
        let mean = |i, j| sums.margins[(i, j)] / count(i, j);
        let squares = |i, j| sums.margins[(p + i, j)] - sums.margins[(i, j)] * mean(i, j);
        // What is left of a constant is the rounding of its values, or that of the subtraction.
        let varies = |i: usize, j: usize| {
            let noise = 4.0 * f64::EPSILON * (centres[i] + mean(i, j)).abs();
            squares(i, j) > 1e-12 * sums.margins[(p + i, j)]
                && (squares(i, j) / count(i, j)).sqrt() > noise
        };
        if !sums.products.is_all_finite() {
            let present =
                Mat::from_fn(x.nrows(), p, |i, j| if x[(i, j)].is_nan() { 0.0 } else { x[(i, j)] });
            return Err(data.with_values(present.as_ref()).explain_not_finite().into());
        }
        for (j, centre) in centres.iter().enumerate() {
            let variable = || data.variables().get(j).into_owned();
            if count(j, j) < LEAST_PAIRS as f64 {
                return Err(Error::FewValues { variable: variable(), count: count(j, j) as usize });
            }
            if squares(j, j) < 1e-290 && x.col(j).iter().any(|v| (v - centre).abs() > 0.0) {
                return Err(DataError::OutOfRange { variable: variable() }.into());
            }
            if !varies(j, j) {
                return Err(DataError::Constant { variable: variable() }.into());
            }
        }
        let deviations = Vec::from_fn(p, |j| (squares(j, j) / (count(j, j) - 1.0)).sqrt());
        let correlation = |i, j| {
            let product = sums.products[(i, j)] - sums.margins[(i, j)] * mean(j, i);
            match standardize {
                _ if count(i, j) < LEAST_PAIRS as f64 => f64::NAN,
                false => product / (count(i, j) - 1.0) / deviations[i] / deviations[j],
                true if !(varies(i, j) && varies(j, i)) => f64::NAN,
                true => (product / squares(i, j).sqrt() / squares(j, i).sqrt()).clamp(-1.0, 1.0),
            }
        };
        let matrix = from_pairs(p, super::map_pairs(p, 100, correlation));
        let means = (0..p).map(|j| centres[j] + mean(j, j)).collect();
        let counts = Some(sums.margins.subrows(2 * p, p).to_owned());
        Ok(Self { n: sums.rows, means, deviations, matrix, counts })
    }

    pub(super) fn pair_count(&self, i: usize, j: usize) -> usize {
        self.counts.as_ref().map_or(self.n, |counts| counts[(i, j)] as usize)
    }

    /// Refuses a pair that has no correlation, and warns of one that lacks many rows.
    pub(super) fn check_pairs(
        &self,
        variables: &Names,
    ) -> Result<Option<CorrelationWarning>, Error> {
        let pairs = || (0..variables.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let names = |i, j| [i, j].map(|k| variables.get(k).into_owned());
        if let Some((i, j)) = pairs().find(|&pair| self.matrix[pair].is_nan()) {
            return Err(Error::NoCorrelation { pair: names(i, j), count: self.pair_count(i, j) });
        }
        let fewest = pairs().map(|(i, j)| (self.pair_count(i, j), i, j)).min();
        Ok(fewest.filter(|&(count, ..)| 4 * count < 3 * self.n).map(|(count, i, j)| {
            CorrelationWarning::FewPairs { pair: names(i, j), count, n: self.n }
        }))
    }
}

/// The median of a variable's first values, which is near enough its mean to keep the digits.
fn rough_centre(x: MatRef<'_, f64>, j: usize) -> f64 {
    let mut first: Vec<f64> = x.col(j).iter().copied().filter(|v| v.is_finite()).take(15).collect();
    first.sort_by(f64::total_cmp);
    first.get(first.len() / 2).copied().unwrap_or(0.0)
}

impl Sums {
    /// With zeros for missing values and M marking the others, these are [Z, Z², M]′M and Z′Z.
    fn new(x: MatRef<'_, f64>, rows: Range<usize>, centres: &[f64]) -> Self {
        let p = centres.len();
        let mut sums = Self { rows: 0, margins: Mat::zeros(3 * p, p), products: Mat::zeros(p, p) };
        let mut buffer = vec![0.0; 3 * p * BLOCK_ROWS];
        for first in rows.clone().step_by(BLOCK_ROWS) {
            let n = BLOCK_ROWS.min(rows.end - first);
            let (values, rest) = buffer.split_at_mut(n * p);
            let (squares, marks) = rest.split_at_mut(n * p);
            let mut has_value = [false; BLOCK_ROWS];
            for (j, centre) in centres.iter().enumerate() {
                let values = &mut values[j * n..][..n];
                values
                    .iter_mut()
                    .zip(x.col(j).subrows(first, n).iter())
                    .for_each(|(z, x)| *z = x - centre);
                let (squares, marks) = (&mut squares[j * n..][..n], &mut marks[j * n..][..n]);
                for (i, has_value) in has_value[..n].iter_mut().enumerate() {
                    let is_present = !values[i].is_nan();
                    values[i] = if is_present { values[i] } else { 0.0 };
                    (squares[i], marks[i]) = (values[i] * values[i], f64::from(is_present));
                    *has_value |= is_present;
                }
            }
            sums.rows += has_value.iter().filter(|&&has_value| has_value).count();
            let block = MatRef::from_column_major_slice(&buffer[..3 * n * p], n, 3 * p);
            let (values, marks) = (block.subcols(0, p), block.subcols(2 * p, p));
            multiply_add(sums.margins.as_mut(), 1.0, block.transpose(), marks);
            multiply_add(sums.products.as_mut(), 1.0, values.transpose(), values);
        }
        sums
    }
}
