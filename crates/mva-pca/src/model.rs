//! The fitted components.

use faer::{Mat, MatRef};
use mva_core::summary::cumulative;
use mva_core::{DataWarning, Names};

use crate::problem::{Problem, total_variance};
use crate::routes::Spectrum;
use crate::{ParallelAnalysis, PcaBuilder, Solver, Warning};

/// Principal components: the uncorrelated combinations of the variables with the most variance.
///
/// Lists over components hold the kept ones. `Display` prints the [`summary`](Self::summary).
#[derive(Clone, Debug, PartialEq)]
pub struct Pca {
    pub(crate) variables: Names,
    pub(crate) n: Option<usize>,
    pub(crate) means: Option<Vec<f64>>,
    pub(crate) standard_deviations: Vec<f64>,
    pub(crate) standardized: bool,
    pub(crate) whitened: bool,
    /// How the correlations were estimated, unless they are Pearson's of complete rows.
    pub(crate) correlations: Option<String>,
    pub(crate) solver: Solver,
    pub(crate) spectrum: Vec<f64>,
    pub(crate) axes: Mat<f64>,
    pub(crate) parallel_analysis: Option<ParallelAnalysis>,
    pub(crate) warnings: Vec<Warning>,
    /// The sum of the variances that were found and are not in the spectrum, if all were found.
    pub(crate) unlisted: Option<f64>,
}

impl Pca {
    /// The default settings, to change and fit.
    pub fn builder() -> PcaBuilder {
        PcaBuilder::default()
    }

    pub(crate) fn new(problem: Problem, mut spectrum: Spectrum) -> Self {
        let p = problem.p();
        let constant: Vec<usize> = (0..p).filter(|&j| problem.deviations[j] == 0.0).collect();
        let constant = problem.variables.select(&constant).to_vec();
        let rank = spectrum.variances.partition_point(|&variance| variance > 0.0);
        let warnings = [
            problem.n.and_then(|n| DataWarning::small_sample(n, p)).map(Warning::Data),
            (!constant.is_empty()).then_some(Warning::Constant { variables: constant }),
            match spectrum.unresolved {
                Some(index) => Some(Warning::Unresolved { component: index + 1 }),
                None => (rank < spectrum.axes.ncols()).then_some(Warning::NoVariance { rank }),
            },
        ];
        // Components that were taken for rounding error may have held a variable in tiny units.
        let may_have_lost = spectrum.solver == Solver::Svd && rank < spectrum.axes.ncols();
        // Some routes find every variance anyway, but what comes back must not depend on the route.
        let is_whole = spectrum.variances.len() >= problem.most;
        let listed = problem.settings.leading().unwrap_or(problem.most);
        let unlisted = spectrum.variances.drain(listed..).fold(0.0, |sum, left| sum + left);
        let mut pca = Self {
            unlisted: is_whole.then_some(unlisted),
            variables: problem.variables,
            n: problem.n,
            means: problem.means,
            standard_deviations: problem.deviations,
            standardized: problem.settings.standardize,
            whitened: problem.settings.whiten,
            correlations: None,
            solver: spectrum.solver,
            spectrum: spectrum.variances,
            axes: spectrum.axes,
            parallel_analysis: problem.settings.finished_analysis(),
            warnings: warnings.into_iter().flatten().collect(),
        };
        if may_have_lost {
            let shares = pca.communalities();
            let is_lost = |&j: &usize| pca.standard_deviations[j] > 0.0 && shares[j] < 0.999;
            let lost = pca.variables.select(&(0..p).filter(is_lost).collect::<Vec<_>>()).to_vec();
            pca.warnings.extend((!lost.is_empty()).then_some(Warning::Lost { variables: lost }));
        }
        pca
    }

    /// The number of observations, unless a matrix was given without it.
    pub fn n(&self) -> Option<usize> {
        self.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The number of components kept.
    pub fn components(&self) -> usize {
        self.axes.ncols()
    }

    /// `PC1`, `PC2`, … for the kept components.
    pub fn component_names(&self) -> Names {
        (0..self.components()).map(component_name).collect()
    }

    /// The variance of each component, with divisor n − 1.
    pub fn variances(&self) -> &[f64] {
        &self.spectrum[..self.components()]
    }

    /// The variances of all min(n − 1, p) components, kept or not, for a scree plot. If a number of
    /// components was given it holds just theirs, whatever the size and the solver, unless the
    /// [`whole_spectrum`](PcaBuilder::whole_spectrum) was asked for.
    pub fn spectrum(&self) -> &[f64] {
        &self.spectrum
    }

    /// The sum of the variances of all components, which is that of all variables.
    pub fn total_variance(&self) -> f64 {
        total_variance(&self.standard_deviations, self.standardized)
    }

    /// Each component's share of the total variance.
    pub fn proportions(&self) -> Vec<f64> {
        let total = self.total_variance();
        self.variances().iter().map(|variance| variance / total).collect()
    }

    /// The share of the total variance in each component and those before it.
    pub fn cumulative_proportions(&self) -> Vec<f64> {
        cumulative(self.proportions()).collect()
    }

    /// The variance that the kept components leave: the squared
    /// [`residual_distances`](Self::residual_distances) of the fitted rows, summed, over n − 1.
    pub fn reconstruction_error(&self) -> f64 {
        match self.unlisted.or(self.has_whole_spectrum().then_some(0.0)) {
            Some(unlisted) => {
                self.spectrum[self.components()..].iter().fold(unlisted, |sum, left| sum + left)
            }
            None => (self.total_variance() - self.variances().iter().sum::<f64>()).max(0.0),
        }
    }

    pub(crate) fn has_whole_spectrum(&self) -> bool {
        let p = self.variables.len();
        self.spectrum.len() >= self.n.map_or(p, |n| p.min(n.saturating_sub(1)))
    }

    /// The coefficients of each component, p × k. Each column has length 1, and its largest entry
    /// in size is positive.
    pub fn axes(&self) -> MatRef<'_, f64> {
        self.axes.as_ref()
    }

    /// The correlation of each variable with each component, p × k: √λₖ·aⱼₖ/sⱼ.
    pub fn loadings(&self) -> Mat<f64> {
        self.first_loadings(self.components())
    }

    pub(crate) fn first_loadings(&self, count: usize) -> Mat<f64> {
        let roots: Vec<f64> = self.variances().iter().map(|variance| variance.sqrt()).collect();
        Mat::from_fn(self.variables.len(), count, |j, k| self.loading(j, k, roots[k]))
    }

    fn loading(&self, j: usize, k: usize, root_variance: f64) -> f64 {
        match if self.standardized { 1.0 } else { self.standard_deviations[j] } {
            0.0 => 0.0,
            spread => (root_variance * self.axes[(j, k)] / spread).clamp(-1.0, 1.0),
        }
    }

    /// The share of each variable's variance that the kept components explain.
    pub fn communalities(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.variables.len()];
        for (k, root) in self.variances().iter().map(|variance| variance.sqrt()).enumerate() {
            for (j, sum) in sums.iter_mut().enumerate() {
                *sum = (*sum + self.loading(j, k, root).powi(2)).min(1.0);
            }
        }
        sums
    }

    /// The means of the variables, unless a matrix was given without them.
    pub fn means(&self) -> Option<&[f64]> {
        self.means.as_deref()
    }

    /// The standard deviations of the variables; ones for a given correlation matrix.
    pub fn standard_deviations(&self) -> &[f64] {
        &self.standard_deviations
    }

    /// Whether the correlations were analysed, rather than the covariances.
    pub fn is_standardized(&self) -> bool {
        self.standardized
    }

    /// Whether scores are scaled to variance 1.
    pub fn is_whitened(&self) -> bool {
        self.whitened
    }

    /// The route that gave the result.
    pub fn solver(&self) -> Solver {
        self.solver
    }

    /// Whether a kept variance is unresolved, so that a [`SecondPass`](crate::SecondPass) over the
    /// rows would improve it.
    pub fn needs_rows(&self) -> bool {
        self.warnings.iter().any(|warning| matches!(warning, Warning::Unresolved { .. }))
    }

    /// The parallel analysis that chose the number of components, if one did.
    pub fn parallel_analysis(&self) -> Option<&ParallelAnalysis> {
        self.parallel_analysis.as_ref()
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

pub(crate) fn component_name(index: usize) -> String {
    format!("PC{}", index + 1)
}
