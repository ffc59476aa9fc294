//! Factor scores.
//!
//! The weights are found for the unrotated factors, whose scores f give the rotated ones as fUΦ.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::{Cholesky, cross_product, map_parts, product, project, threads_for};

use crate::rotation::inverse_cross_product;
use crate::sample::scale_rows;
use crate::{Error, FactorAnalysis, Method, Scores};

const FAILED: DataError = DataError::Numerical { routine: "estimation of the scores" };

impl FactorAnalysis {
    /// The weights W, p × m, that take standardised rows to scores.
    pub fn score_weights(&self) -> MatRef<'_, f64> {
        self.score_weights.as_ref()
    }

    /// The correlation of each factor with its scores, w′(AΦ)ₖ/√(w′Rw). Scores can stand in for a
    /// factor where it is about 0.9 or more.
    pub fn determinacy(&self) -> Vec<f64> {
        let w = self.score_weights();
        let covariances =
            product(w.transpose(), self.standardized(self.structure().as_ref()).as_ref());
        let variances = product(w.transpose(), product(self.correlations(), w).as_ref());
        // A Heywood case can take the ratio past 1.
        Vec::from_fn(self.factors(), |k| (covariances[(k, k)] / variances[(k, k)].sqrt()).min(1.0))
    }

    /// The scores of the rows, n × m.
    ///
    /// A [pairwise](crate::FactorAnalysisBuilder::pairwise) model takes NaN as missing, and puts in
    /// its place the value that the model expects given the rest of the row. A row with no values
    /// has NaN scores.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        self.score(&data.into())
    }

    fn score(&self, data: &Data<'_>) -> Result<Mat<f64>, Error> {
        data.check_variables(&self.variables)?;
        let means = self.means().ok_or(Error::NoMeans)?;
        let weights = scale_rows(self.score_weights(), |i| self.standard_deviations[i].recip());
        if !self.pairwise || data.values().is_all_finite() {
            return Ok(project(data, means, weights.as_ref())?);
        }
        let x = data.values();
        let at_means = |i, j| if x[(i, j)].is_nan() { means[j] } else { x[(i, j)] };
        let filled = Mat::from_fn(data.n(), data.p(), at_means);
        let mut scores = project(&data.with_values(filled.as_ref()), means, weights.as_ref())?;
        let gaps = Gaps::new(self, &data.with_values(filled.as_ref()), means)?;
        let threads = threads_for(data.n() * (16 * data.p() + 1000));
        let shifts = map_parts(data.n(), threads, |rows| {
            rows.map(|row| gaps.shift(x, row)).collect::<Result<Vec<_>, _>>()
        });
        for (row, shift) in
            shifts.into_iter().collect::<Result<Vec<_>, _>>()?.iter().flatten().enumerate()
        {
            shift.iter().enumerate().for_each(|(k, shift)| scores[(row, k)] += shift);
        }
        Ok(scores)
    }

    /// The weights, given the inverse of the correlations if they have one.
    pub(crate) fn weights(&self, inverse: Option<MatRef<'_, f64>>) -> Result<Mat<f64>, Error> {
        let a = self.standardized(self.unrotated_loadings());
        let (weighted, root) = self.weighted_loadings();
        let unrotated = match (self.scores, inverse) {
            // Components lie in the span of S, where S⁻¹A = A(A′A)⁻¹ even if S is singular.
            (Scores::Regression, _) if self.method == Method::PrincipalComponent => {
                let a = self.unrotated_loadings();
                scale_rows(product(a, inverse_cross_product(a)?.as_ref()).as_ref(), |i| {
                    self.unit(i)
                })
            }
            (Scores::Regression, Some(inverse)) => product(inverse, a.as_ref()),
            (Scores::Bartlett, _) => {
                product(weighted.as_ref(), inverse_cross_product(root.as_ref())?.as_ref())
            }
            // (AA′ + D)⁻¹A = D⁻¹A(I + A′D⁻¹A)⁻¹.
            _ => {
                let factor = Cholesky::new(precision(root.as_ref()).as_ref()).ok_or(FAILED)?;
                factor.solve(weighted.transpose()).transpose().to_owned()
            }
        };
        let turn = product(self.rotation_matrix(), self.factor_correlations());
        Ok(product(unrotated.as_ref(), turn.as_ref()))
    }

    /// D⁻¹A and D^−½A, for the unrotated loadings of the standardised variables.
    fn weighted_loadings(&self) -> (Mat<f64>, Mat<f64>) {
        let a = self.standardized(self.unrotated_loadings());
        let by_power = |power| scale_rows(a.as_ref(), |i| self.unique_share(i).powf(power));
        (by_power(-1.0), by_power(-0.5))
    }
}

/// I + A′D⁻¹A, from D^−½A: the inverse covariance of the factors given a row.
fn precision(root: MatRef<'_, f64>) -> Mat<f64> {
    let mut precision = cross_product(root);
    (0..root.ncols()).for_each(|k| precision[(k, k)] += 1.0);
    precision
}

/// What missing values add to the scores that they would have at their means.
struct Gaps<'a> {
    model: &'a FactorAnalysis,
    loadings: Mat<f64>,
    root: Mat<f64>,
    precision: Mat<f64>,
    /// z′D⁻¹A for each row, over the values that it has.
    evidence: Mat<f64>,
}

impl<'a> Gaps<'a> {
    fn new(model: &'a FactorAnalysis, filled: &Data<'_>, means: &[f64]) -> Result<Self, DataError> {
        let (weighted, root) = model.weighted_loadings();
        let weights = scale_rows(weighted.as_ref(), |i| model.standard_deviations[i].recip());
        Ok(Self {
            model,
            loadings: model.standardized(model.unrotated_loadings()),
            precision: precision(root.as_ref()),
            root,
            evidence: project(filled, means, weights.as_ref())?,
        })
    }

    /// Estimates the factors from the values that a row has, and the others from those factors.
    /// It is empty for a complete row.
    fn shift(&self, x: MatRef<'_, f64>, row: usize) -> Result<Vec<f64>, DataError> {
        let (p, m) = self.loadings.shape();
        let missing: Vec<usize> = (0..p).filter(|&i| x[(row, i)].is_nan()).collect();
        if missing.is_empty() || missing.len() == p {
            return Ok(vec![f64::NAN; if missing.is_empty() { 0 } else { m }]);
        }
        let lost =
            |j, k| missing.iter().map(|&i| self.root[(i, j)] * self.root[(i, k)]).sum::<f64>();
        let precision = Mat::from_fn(m, m, |j, k| self.precision[(j, k)] - lost(j, k));
        let factor = Cholesky::new(precision.as_ref()).ok_or(FAILED)?;
        let factors = factor.solve(self.evidence.subrows(row, 1).transpose());
        let mut shift = vec![0.0; m];
        for &i in &missing {
            let expected = (0..m).map(|k| self.loadings[(i, k)] * factors[(k, 0)]).sum::<f64>();
            (0..m).for_each(|k| shift[k] += expected * self.model.score_weights[(i, k)]);
        }
        Ok(shift)
    }
}
