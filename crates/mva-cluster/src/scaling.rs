//! Standardisation, and the warning for when it was probably wanted.

use mva_core::{Data, DataError, Names};
use mva_linalg::ColumnMoments;

use crate::{Warning, rows};

/// The share of the variance above which one variable is said to decide the clusters.
const DOMINANT: f64 = 0.9;
/// A total sum of squares above this leaves no room for sums of distances.
const LARGEST_SQUARES: f64 = 1e285;

/// The moments of each variable, and whether to standardise by them.
pub(crate) struct Scaling {
    pub(crate) columns: ColumnMoments,
    /// The standard deviations, if the variables are standardised.
    pub(crate) deviations: Option<Vec<f64>>,
}

impl Scaling {
    /// Reads the data once, refusing values that are not finite or whose distances would not be.
    pub(crate) fn new(data: &Data<'_>, standardize: bool) -> Result<Self, DataError> {
        let columns = ColumnMoments::new(data)?;
        let deviations = standardize.then(|| columns.standard_deviations()).transpose()?;
        if !standardize {
            check_squares(data, columns.sums_of_squares().iter().sum())?;
        }
        Ok(Self { columns, deviations })
    }

    /// The warning that one unstandardised variable carries nearly all the variance.
    pub(crate) fn warning(&self) -> Option<Warning> {
        let squares = self.columns.sums_of_squares();
        dominance(squares, self.columns.variables()).filter(|_| self.deviations.is_none())
    }

    /// A copy of the data, standardised if asked: row after row, or else column after column.
    pub(crate) fn copy(&self, data: &Data<'_>, by_rows: bool) -> Result<Vec<f64>, DataError> {
        let x = if by_rows { data.values() } else { data.values().transpose() };
        let (means, residuals) = (self.columns.means(), self.columns.mean_residuals());
        rows::copy(x, |first, rows| {
            let Some(deviations) = &self.deviations else { return };
            for (i, row) in (first..).zip(rows.chunks_exact_mut(x.ncols())) {
                if by_rows {
                    let terms = means.iter().zip(residuals).zip(deviations);
                    row.iter_mut().zip(terms).for_each(|(x, ((m, r), sd))| *x = (*x - m - r) / sd);
                } else {
                    row.iter_mut()
                        .for_each(|x| *x = (*x - means[i] - residuals[i]) / deviations[i]);
                }
            }
        })
    }
}

/// The warning that one variable has nearly all of these sums of `squares`.
pub(crate) fn dominance(squares: &[f64], variables: &Names) -> Option<Warning> {
    let total: f64 = squares.iter().sum();
    let j = squares.iter().position(|&square| square > DOMINANT * total)?;
    (squares.iter().filter(|&&square| square > 0.0).count() > 1).then(|| {
        Warning::DominantVariable {
            variable: variables.get(j).into_owned(),
            share: squares[j] / total,
        }
    })
}

/// Whether a sum of squares is so far from overflow and underflow that [`Scaling`] has no objection.
pub(crate) fn is_ordinary(squares: f64) -> bool {
    (1e-250..1e250).contains(&squares)
}

/// Refuses data whose total sum of `squares` is near overflow, naming the largest variable.
pub(crate) fn check_squares(data: &Data<'_>, squares: f64) -> Result<(), DataError> {
    (squares < LARGEST_SQUARES).ok_or_else(|| data.explain_not_finite())
}
