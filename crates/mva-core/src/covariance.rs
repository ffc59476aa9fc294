//! A covariance or correlation matrix that is given instead of data.

use faer::{Mat, MatRef};

use crate::rounding::{Rounding, SINGLE_PRECISION};
use crate::{Data, DataError, DataWarning, Names};

/// A given covariance or correlation matrix, with the sample size and the means where known.
///
/// It is square, finite and symmetric. A fit also checks that it is positive semidefinite. A matrix
/// that is asymmetric or indefinite only by the rounding of its entries is mended, with a warning.
///
/// ```
/// let r = mva_core::Covariance::correlation(&[[1.0, 0.6], [0.6, 1.0]])?.with_n(120);
/// assert_eq!(r.n(), Some(120));
/// # Ok::<(), mva_core::DataError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    matrix: Mat<f64>,
    variables: Names,
    is_correlation: bool,
    n: Option<usize>,
    means: Option<Vec<f64>>,
    rounding: Option<Rounding>,
    warnings: Vec<DataWarning>,
}

impl Covariance {
    /// Takes a covariance matrix, with the variable names that it carries.
    pub fn new<'a>(matrix: impl Into<Data<'a>>) -> Result<Self, DataError> {
        let data = matrix.into();
        let (a, p) = (data.values(), data.p());
        if data.n() != p {
            return Err(DataError::NotSquare { rows: data.n(), columns: p });
        }
        data.check_size(0)?;
        data.check_finite()?;
        let name = |j| data.variables().get(j).into_owned();
        if let Some(j) = (0..p).find(|&j| a[(j, j)] < 0.0) {
            return Err(DataError::NegativeVariance { variable: name(j), value: a[(j, j)] });
        }
        let sd = Vec::from_fn(p, |j| a[(j, j)].sqrt());
        let (mut matrix, rounding) = (a.to_owned(), Rounding::of(a));
        let mut unequal = Vec::new();
        for (i, j) in (0..p).flat_map(|j| (j + 1..p).map(move |i| (i, j))) {
            let (lower, upper) = (a[(i, j)], a[(j, i)]);
            let (gap, scale) = ((lower - upper).abs(), sd[i] * sd[j]);
            if gap > SINGLE_PRECISION * scale {
                // A value halfway between two printed ones may have been rounded both ways.
                let larger = lower.abs().max(upper.abs());
                if rounding.is_none_or(|found| gap > 1.001 * found.unit(larger, scale) * scale) {
                    let (row, column) = (name(i), name(j));
                    return Err(DataError::NotSymmetric { row, column, lower, upper });
                }
                unequal.push((i, j));
            }
            matrix[(i, j)] = lower.midpoint(upper);
            matrix[(j, i)] = matrix[(i, j)];
        }
        let variables = data.variables().clone();
        let warnings = Vec::from_iter(unequal.first().map(|&(i, j)| DataWarning::Symmetrized {
            pair: [name(j), name(i)],
            count: unequal.len(),
        }));
        let (n, means) = (None, None);
        Ok(Self { matrix, variables, is_correlation: false, n, means, rounding, warnings })
    }

    /// Takes a correlation matrix, with the variable names that it carries.
    pub fn correlation<'a>(matrix: impl Into<Data<'a>>) -> Result<Self, DataError> {
        let mut given = Self::new(matrix)?;
        for j in 0..given.p() {
            let value = std::mem::replace(&mut given.matrix[(j, j)], 1.0);
            if (value - 1.0).abs() > SINGLE_PRECISION {
                let variable = given.variables.get(j).into_owned();
                return Err(DataError::NotUnitDiagonal { variable, value });
            }
        }
        Ok(Self { is_correlation: true, ..given })
    }

    /// Names the variables.
    pub fn with_variables(mut self, names: impl Into<Names>) -> Result<Self, DataError> {
        self.variables = names.into();
        DataError::check_length("variable names", self.p(), self.variables.len())?;
        Ok(self)
    }

    /// Gives the number of observations behind the matrix.
    pub fn with_n(self, n: usize) -> Self {
        Self { n: Some(n), ..self }
    }

    /// Gives the means of the variables, which scores of new rows need.
    pub fn with_means(self, means: &[f64]) -> Result<Self, DataError> {
        DataError::check_length("means", self.p(), means.len())?;
        let row = Data::from_row_major(means, 1, self.p())?.with_variables(&self.variables)?;
        row.with_labels(["means"])?.check_finite()?;
        Ok(Self { means: Some(means.to_vec()), ..self })
    }

    /// The p × p matrix.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.matrix.as_ref()
    }

    /// The number of variables.
    pub fn p(&self) -> usize {
        self.matrix.ncols()
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// Whether it was given as a correlation matrix, which says nothing of the variables' units.
    pub fn is_correlation(&self) -> bool {
        self.is_correlation
    }

    /// The number of observations, if known.
    pub fn n(&self) -> Option<usize> {
        self.n
    }

    /// The means, if known.
    pub fn means(&self) -> Option<&[f64]> {
        self.means.as_deref()
    }

    /// What was done to mend the rounding of the entries.
    pub fn warnings(&self) -> &[DataWarning] {
        &self.warnings
    }

    /// One unit in the last printed place of each entry off the diagonal, as a correlation.
    pub fn precision(&self) -> Mat<f64> {
        Mat::from_fn(self.p(), self.p(), |i, j| match (self.rounding, self.scale(i, j)) {
            (_, scale) if i == j || scale == 0.0 => 0.0,
            (Some(rounding), scale) => rounding.unit(self.matrix[(i, j)], scale),
            (None, _) => SINGLE_PRECISION,
        })
    }

    /// This matrix with the `correlations` that replace its own, whose least was `eigenvalue`.
    #[doc(hidden)]
    pub fn smoothed(&self, correlations: MatRef<'_, f64>, eigenvalue: f64) -> Self {
        let (mut smoothed, mut change) = (self.clone(), 0.0f64);
        for (i, j) in (0..self.p()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let entry = correlations[(i, j)] * self.scale(i, j);
            change = change.max((entry - self.matrix[(i, j)]).abs() / self.scale(i, j));
            (smoothed.matrix[(i, j)], smoothed.matrix[(j, i)]) = (entry, entry);
        }
        smoothed.warnings.push(DataWarning::Smoothed { eigenvalue, change });
        smoothed
    }

    /// The product of two standard deviations.
    fn scale(&self, i: usize, j: usize) -> f64 {
        self.matrix[(i, i)].sqrt() * self.matrix[(j, j)].sqrt()
    }

    /// The standard deviations; an error if one is zero.
    pub fn standard_deviations(&self) -> Result<Vec<f64>, DataError> {
        let deviation = |j| match self.matrix[(j, j)] {
            0.0 => Err(DataError::Constant { variable: self.variables.get(j).into_owned() }),
            variance => Ok(variance.sqrt()),
        };
        (0..self.p()).map(deviation).collect()
    }
}
