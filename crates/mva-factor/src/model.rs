//! The fitted factor model.

use mva_core::Names;
use mva_core::faer::{Mat, MatRef};
use mva_linalg::{cross_product, product};
use mva_stats::correlation::Correlation;
use mva_stats::{ChiSquaredTest, ParallelAnalysis};

use crate::reliability::main_factor;
use crate::sample::scale_rows;
use crate::{
    Adequacy, Count, FactorAnalysisBuilder, Goodness, Method, Rotated, Rotation, Scale, Scores,
    Warning,
};

/// Exploratory factor analysis: the correlations as AΦA′ + D, with a pattern A of loadings, factor
/// correlations Φ and a diagonal D of uniquenesses.
///
/// The factors are sorted by variance, and each one's largest loading is positive. `Display` prints
/// the [`summary`](Self::summary).
#[derive(Clone, Debug, PartialEq)]
pub struct FactorAnalysis {
    pub(crate) variables: Names,
    pub(crate) n: Option<usize>,
    pub(crate) means: Option<Vec<f64>>,
    pub(crate) standard_deviations: Vec<f64>,
    pub(crate) standardized: bool,
    pub(crate) correlation: Correlation,
    pub(crate) pairwise: bool,
    pub(crate) correlations: Mat<f64>,
    pub(crate) eigenvalues: Vec<f64>,
    pub(crate) adequacy: Option<Adequacy>,
    pub(crate) count: Count,
    pub(crate) parallel_analysis: Option<ParallelAnalysis>,
    pub(crate) map: Option<Vec<f64>>,
    pub(crate) method: Method,
    pub(crate) floor: f64,
    pub(crate) objective: f64,
    pub(crate) iterations: usize,
    pub(crate) converged: bool,
    pub(crate) goodness: Option<Goodness>,
    pub(crate) uniquenesses: Vec<f64>,
    pub(crate) unrotated: Mat<f64>,
    pub(crate) rotation: Rotation,
    pub(crate) kaiser: bool,
    pub(crate) rotated: Rotated,
    pub(crate) scores: Scores,
    pub(crate) score_weights: Mat<f64>,
    pub(crate) scales: Vec<Scale>,
    pub(crate) warnings: Vec<Warning>,
}

impl FactorAnalysis {
    /// The default settings, to change and fit.
    pub fn builder() -> FactorAnalysisBuilder {
        FactorAnalysisBuilder::default()
    }

    /// The number of observations, unless a matrix was given without it.
    pub fn n(&self) -> Option<usize> {
        self.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The number of factors.
    pub fn factors(&self) -> usize {
        self.unrotated.ncols()
    }

    /// `F1`, `F2`, …
    pub fn factor_names(&self) -> Names {
        (1..=self.factors()).map(|k| format!("F{k}")).collect()
    }

    /// The pattern A, p × m: the weight of each factor in each variable.
    pub fn loadings(&self) -> MatRef<'_, f64> {
        self.rotated.loadings()
    }

    /// The loadings of the standardised variables, which differ only if covariances were analysed.
    pub fn standardized_loadings(&self) -> Mat<f64> {
        self.standardized(self.loadings())
    }

    /// The variables grouped by the factor on which they load most, and by falling size within it.
    pub fn sorted_order(&self) -> Vec<usize> {
        let pattern = self.standardized_loadings();
        let homes = Vec::from_fn(pattern.nrows(), |i| main_factor(pattern.as_ref(), i));
        let size = |i: usize| pattern[(i, homes[i])].abs();
        let mut order: Vec<usize> = (0..homes.len()).collect();
        order.sort_by(|&i, &j| homes[i].cmp(&homes[j]).then(size(j).total_cmp(&size(i))));
        order
    }

    /// The structure AΦ, p × m: the correlation of each variable with each factor, or its covariance
    /// if covariances were analysed.
    pub fn structure(&self) -> Mat<f64> {
        product(self.loadings(), self.factor_correlations())
    }

    /// The correlations Φ of the factors; the identity unless the rotation is oblique.
    pub fn factor_correlations(&self) -> MatRef<'_, f64> {
        self.rotated.factor_correlations()
    }

    /// The loadings before rotation.
    pub fn unrotated_loadings(&self) -> MatRef<'_, f64> {
        self.unrotated.as_ref()
    }

    /// The matrix U that takes the unrotated loadings to the pattern. Φ = (U′U)⁻¹.
    pub fn rotation_matrix(&self) -> MatRef<'_, f64> {
        self.rotated.rotation_matrix()
    }

    /// The variance of each variable that is its own: the diagonal of D.
    pub fn uniquenesses(&self) -> &[f64] {
        &self.uniquenesses
    }

    /// The variance of each variable that the factors explain: the diagonal of AΦA′. In a Heywood
    /// case it can exceed the whole.
    pub fn communalities(&self) -> Vec<f64> {
        self.unrotated.row_iter().map(|row| row.squared_norm_l2()).collect()
    }

    /// The variance of each factor, diag(ΦA′A), which sums to the total communality.
    pub fn variances(&self) -> &[f64] {
        self.rotated.variances()
    }

    /// Each factor's share of the total variance of the variables.
    pub fn proportions(&self) -> Vec<f64> {
        let total = self.eigenvalues.iter().sum::<f64>();
        self.variances().iter().map(|variance| variance / total).collect()
    }

    /// The p × p correlations that were analysed.
    pub fn correlations(&self) -> MatRef<'_, f64> {
        self.correlations.as_ref()
    }

    /// The correlations less those of the model, R − (AΦA′ + D), for standardised variables.
    pub fn residuals(&self) -> Mat<f64> {
        let mut residuals = cross_product(self.standardized(self.unrotated.as_ref()).transpose());
        for j in 0..residuals.ncols() {
            residuals[(j, j)] += self.unique_share(j);
            let entries =
                residuals.col_as_slice_mut(j).iter_mut().zip(self.correlations.col_as_slice(j));
            entries.for_each(|(entry, observed)| *entry = observed - *entry);
        }
        residuals
    }

    /// The root mean square of the [`residuals`](Self::residuals) off the diagonal.
    pub fn residual_rms(&self) -> f64 {
        let (residuals, p) = (self.residuals(), self.variables.len());
        let squares = (0..p).map(|j| residuals.col(j).get(..j).squared_norm_l2()).sum::<f64>();
        (2.0 * squares / (p * (p - 1)) as f64).sqrt()
    }

    /// All eigenvalues of the matrix that was analysed, largest first, for a scree plot.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// How the number of factors was chosen.
    pub fn count(&self) -> Count {
        self.count
    }

    /// The parallel analysis, if it chose the number of factors. It is always of correlations.
    pub fn parallel_analysis(&self) -> Option<&ParallelAnalysis> {
        self.parallel_analysis.as_ref()
    }

    /// Velicer's mean squared partial correlation after 0, 1, … components, if it chose the number.
    pub fn map(&self) -> Option<&[f64]> {
        self.map.as_deref()
    }

    /// KMO and Bartlett's test, unless the matrix is singular.
    pub fn adequacy(&self) -> Option<&Adequacy> {
        self.adequacy.as_ref()
    }

    /// The overall [`Adequacy::kmo`].
    pub fn kmo(&self) -> Option<f64> {
        self.adequacy().map(|adequacy| adequacy.kmo)
    }

    /// Bartlett's test that the variables are uncorrelated.
    pub fn sphericity(&self) -> Option<ChiSquaredTest> {
        self.adequacy()?.sphericity
    }

    /// The test and indices of a maximum likelihood fit, if it has n and degrees of freedom.
    pub fn goodness(&self) -> Option<&Goodness> {
        self.goodness.as_ref()
    }

    /// The test that the factors suffice: [`Goodness::test`].
    pub fn test(&self) -> Option<ChiSquaredTest> {
        self.goodness.map(|goodness| goodness.test)
    }

    /// What the extraction minimised. For maximum likelihood it is ln|Σ| − ln|S| + tr(Σ⁻¹S) − p.
    /// Otherwise it is half the sum of squares of S − AA′ − D, with the largest variance scaled to 1
    /// and, for the methods of one step, the D that they start from.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// The items of each factor, with Cronbach's α.
    pub fn scales(&self) -> &[Scale] {
        &self.scales
    }

    /// The method of extraction.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The rotation that was asked for. One factor is never rotated.
    pub fn rotation(&self) -> Rotation {
        self.rotation
    }

    /// Whether the rotation used Kaiser normalisation.
    pub fn kaiser(&self) -> bool {
        self.kaiser
    }

    /// The kind of scores that [`transform`](Self::transform) gives.
    pub fn score_method(&self) -> Scores {
        self.scores
    }

    /// The kind of correlation.
    pub fn correlation(&self) -> Correlation {
        self.correlation
    }

    /// Whether missing values were allowed, each pair using the rows that it has.
    pub fn is_pairwise(&self) -> bool {
        self.pairwise
    }

    /// Whether the correlations were analysed, rather than the covariances.
    pub fn is_standardized(&self) -> bool {
        self.standardized
    }

    /// The share of its variable's variance below which no uniqueness falls.
    pub fn floor(&self) -> f64 {
        self.floor
    }

    /// The iterations of the extraction.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Whether both the extraction and the rotation converged.
    pub fn converged(&self) -> bool {
        self.converged && self.rotated.converged()
    }

    /// The means of the variables, unless a matrix was given without them.
    pub fn means(&self) -> Option<&[f64]> {
        self.means.as_deref()
    }

    /// The standard deviations of the variables; ones for a given correlation matrix.
    pub fn standard_deviations(&self) -> &[f64] {
        &self.standard_deviations
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The standard deviation of a variable as it is analysed.
    pub(crate) fn unit(&self, variable: usize) -> f64 {
        if self.standardized { 1.0 } else { self.standard_deviations[variable] }
    }

    pub(crate) fn unique_share(&self, variable: usize) -> f64 {
        self.uniquenesses[variable] / self.unit(variable).powi(2)
    }

    /// Loadings of any kind, for the standardised variables.
    pub(crate) fn standardized(&self, loadings: MatRef<'_, f64>) -> Mat<f64> {
        scale_rows(loadings, |i| self.unit(i).recip())
    }
}
