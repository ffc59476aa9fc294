//! Linear discriminant analysis.

use std::ops::Range;

use faer::{Mat, MatRef};
use mva_core::{Classes, Covariance, Data, DataWarning, Names};
use mva_linalg::{ClassMoments, product};
use mva_stats::distribution::StandardNormal;

use crate::classifier::{Basis, model};
use crate::fisher::Dimensions;
use crate::geometry::{
    Geometry, Means, Method, Pooled, Sphering, pooled_covariance, prefers_rows, separates,
};
use crate::settings::{Settings, setters};
use crate::shrinkage::{ledoit_wolf, ledoit_wolf_of_gram};
use crate::{Classifier, Error, Fisher, Shrinkage, Warning};

/// The settings of an [`Lda`].
#[derive(Clone, Debug, Default)]
pub struct LdaBuilder {
    settings: Settings,
    shrinkage: Shrinkage,
    dimensions: Dimensions,
}

impl LdaBuilder {
    setters!();

    /// Shrinks the pooled covariance matrix toward its diagonal. The default is not to.
    pub fn shrinkage(self, shrinkage: impl Into<Shrinkage>) -> Self {
        Self { shrinkage: shrinkage.into(), ..self }
    }

    /// Classifies on the first `count` of Fisher's functions. The default is all.
    pub fn dimensions(self, count: usize) -> Self {
        Self { dimensions: Dimensions::First(count), ..self }
    }

    /// Classifies on the fewest functions whose eigenvalues reach this share; 0.75 is customary.
    pub fn share(self, share: f64) -> Self {
        Self { dimensions: Dimensions::Share(share), ..self }
    }

    /// Fits from rows and their classes.
    pub fn fit<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Lda, Error> {
        self.fit_rows(&data.into(), &labels.into())
    }

    fn fit_rows(&self, data: &Data<'_>, labels: &Classes) -> Result<Lda, Error> {
        labels.check_rows(data.n())?;
        if prefers_rows(data.n(), data.p(), labels.names().len()) {
            return self.fit_residuals(data, labels);
        }
        let moments = ClassMoments::new(data, labels)?;
        let basis = Basis::of_moments(&self.settings, &moments)?;
        let shrinkage = match self.shrinkage {
            Shrinkage::LedoitWolf => {
                let means = Means::of_moments(moments.by_class());
                ledoit_wolf(data, labels.codes(), &means, &[moments.within().as_ref()])?[0]
            }
            fixed => fixed.fixed()?,
        };
        self.fit_checked(basis, &moments, shrinkage)
    }

    /// Takes O(np) memory: it forms no matrix for each class, and with p > n none that is p × p.
    fn fit_residuals(&self, data: &Data<'_>, labels: &Classes) -> Result<Lda, Error> {
        let (basis, residuals) = Basis::of_rows(&self.settings, data, labels)?;
        basis.refuse_constant(residuals.first_constant())?;
        let covariance = (!residuals.is_wide()).then(|| residuals.covariance());
        let shrinkage = match (self.shrinkage, &covariance) {
            (Shrinkage::LedoitWolf, None) => ledoit_wolf_of_gram(residuals.gram()),
            (Shrinkage::LedoitWolf, Some(covariance)) => {
                let within = covariance * faer::Scale((data.n() - labels.names().len()) as f64);
                ledoit_wolf(data, labels.codes(), &residuals.means, &[within.as_ref()])?[0]
            }
            (fixed, _) => fixed.fixed()?,
        };
        let sphering = match covariance {
            Some(covariance) => Sphering::of_covariance(covariance, shrinkage),
            None => Sphering::of_residuals(&residuals, shrinkage),
        }?;
        self.finish(basis, residuals.means, sphering, shrinkage)
    }

    /// Fits from the moments of each class.
    pub fn fit_moments(&self, moments: &ClassMoments) -> Result<Lda, Error> {
        let basis = Basis::of_moments(&self.settings, moments)?;
        self.fit_checked(basis, moments, self.shrinkage.fixed()?)
    }

    pub(crate) fn fit_checked(
        &self,
        basis: Basis,
        moments: &ClassMoments,
        shrinkage: f64,
    ) -> Result<Lda, Error> {
        let sphering = Sphering::of_covariance(pooled_covariance(moments.by_class()), shrinkage)?;
        self.finish(basis, Means::of_moments(moments.by_class()), sphering, shrinkage)
    }

    /// Takes known means, a row for each class, and their common covariance matrix.
    ///
    /// Fisher's functions then weigh the classes equally.
    pub fn fit_covariance<'a>(
        &self,
        classes: impl Into<Names>,
        means: impl Into<Data<'a>>,
        covariance: &Covariance,
    ) -> Result<Lda, Error> {
        let (means, shrinkage) = (means.into(), self.shrinkage.fixed()?);
        let covariance = &*mva_linalg::semidefinite(covariance)?;
        let covariances = std::slice::from_ref(covariance);
        let basis = Basis::known(&self.settings, &classes.into(), &means, covariances)?;
        let sphering = Sphering::of_covariance(covariance.matrix().to_owned(), shrinkage)?;
        let weights = vec![(means.n() as f64).recip(); means.n()];
        self.finish(basis, Means::known(means.values(), weights), sphering, shrinkage)
    }

    pub(crate) fn finish(
        &self,
        mut basis: Basis,
        means: Means,
        sphering: Sphering,
        shrinkage: f64,
    ) -> Result<Lda, Error> {
        let (p, rank) = sphering.matrix.shape();
        let most = rank.min(means.weights.len() - 1);
        self.dimensions.check(most)?;
        let mut is_regular = shrinkage == 0.0;
        let has_rows_to_spare = basis.degrees().is_none_or(|df| df > rank);
        match &sphering.covariance {
            _ if rank == p => {}
            Some(covariance) if has_rows_to_spare => {
                let variables = basis.variables.select(&sphering.dependent).to_vec();
                basis.warnings.push(Warning::Data(DataWarning::Collinear { variables, rank }));
                if separates(covariance.as_ref(), sphering.matrix.as_ref(), &means) {
                    basis.warnings.push(Warning::SeparatingCombination);
                    is_regular = false;
                }
            }
            _ if is_regular => {
                basis.warnings.push(Warning::MoreVariablesThanRows { p, rank });
                is_regular = false;
            }
            _ => {}
        }
        let deviations = sphering.deviations.clone();
        let (pooled, structure) = Pooled::new(means, sphering, self.dimensions)?;
        let fisher =
            Fisher::new(&pooled, structure, &deviations, basis.n().filter(|_| is_regular))?;
        let uses_all = match self.dimensions {
            Dimensions::All => true,
            Dimensions::First(count) => count == most,
            Dimensions::Share(share) => share == 1.0 || most == 1,
        };
        let has_closed_form = is_regular && uses_all && has_rows_to_spare;
        let method = Method::Linear { shrinkage, dimensions: self.dimensions };
        let geometry = Geometry::Pooled(pooled);
        Ok(Lda { classifier: Classifier { basis, method, geometry, has_closed_form }, fisher })
    }
}

/// Linear discriminant analysis: the classes share the pooled covariance matrix E/(n − g).
///
/// Predictions and error rates are methods of [`Classifier`].
#[derive(Clone, Debug, PartialEq)]
pub struct Lda {
    pub(crate) classifier: Classifier,
    pub(crate) fisher: Fisher,
}

model!(Lda);

/// The function `coefficients`′x + `constant`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinearFunction {
    /// One for each variable.
    pub coefficients: Vec<f64>,
    /// The value at the origin.
    pub constant: f64,
}

impl Lda {
    /// Starts with the defaults: the Bayes rule, proportional priors, no shrinkage.
    pub fn builder() -> LdaBuilder {
        LdaBuilder::default()
    }

    /// Fisher's discriminant functions.
    pub fn fisher(&self) -> &Fisher {
        &self.fisher
    }

    /// The number of Fisher's functions that the rule uses.
    pub fn dimensions(&self) -> usize {
        self.pooled().used
    }

    /// The shrinkage γ that was used.
    pub fn shrinkage(&self) -> f64 {
        match self.method {
            Method::Linear { shrinkage, .. } => shrinkage,
            _ => 0.0,
        }
    }

    /// The class means, g × p.
    pub fn means(&self) -> Mat<f64> {
        self.pooled().means.matrix()
    }

    /// The pooled covariance matrix, after any shrinkage. A fit on more variables than rows never
    /// forms it.
    pub fn covariance(&self) -> Option<MatRef<'_, f64>> {
        self.pooled().covariance.as_ref().map(Mat::as_ref)
    }

    /// The scores on all of Fisher's functions, n × s, about the grand mean.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        self.scores(&data.into())
    }

    /// The Mahalanobis distances Δ (not squared) between the class means, g × g.
    pub fn class_distances(&self) -> Mat<f64> {
        self.class_distances_from(0..self.classes().len())
    }

    /// Some rows of the [`class_distances`](Self::class_distances), which must be in range.
    pub fn class_distances_from(&self, classes: Range<usize>) -> Mat<f64> {
        let centroids = &self.fisher.centroids;
        let mut distances = Mat::<f64>::zeros(centroids.nrows(), classes.len());
        for (place, class) in classes.enumerate() {
            let sums = distances.col_as_slice_mut(place);
            for axis in (0..centroids.ncols()).map(|k| centroids.col_as_slice(k)) {
                let own = axis[class];
                sums.iter_mut().zip(axis).for_each(|(sum, other)| *sum += (other - own).powi(2));
            }
            sums.iter_mut().for_each(|sum| *sum = sum.sqrt());
        }
        distances.transpose().to_owned()
    }

    /// For two classes, Φ(−Δ/2): the error rate of the distance rule if both are normal with these
    /// means and this covariance matrix. With estimated ones it is optimistic.
    pub fn normal_error_rate(&self) -> Option<f64> {
        (self.classes().len() == 2)
            .then(|| StandardNormal.cdf(-self.class_distances()[(0, 1)] / 2.0))
    }

    /// Whether each row is assigned to the class with the largest of the
    /// [`classification_functions`](Self::classification_functions). It is, unless some mistakes on
    /// a class cost more than others, or less than the right answer.
    pub fn assigns_by_largest_function(&self) -> bool {
        self.basis.decision.log_weights().is_some()
    }

    /// For two classes: a row is assigned to the first where their [`w_function`](Self::w_function)
    /// is at least this. It allows for the priors and the costs; `None` if a mistake is cheaper than
    /// the right answer.
    pub fn cut_off(&self) -> Option<f64> {
        let [first, second] = self.basis.decision.log_weights()?.try_into().ok()?;
        Some(second - first)
    }

    /// For each class, fᵢ = μᵢ′S⁻¹x − μᵢ′S⁻¹μᵢ/2. With fewer dimensions, S⁻¹ is restricted to them.
    ///
    /// The Bayes rule adds ln(prior) and, if it
    /// [`assigns_by_largest_function`](Self::assigns_by_largest_function), the logarithm of what a
    /// mistake on the class costs. Otherwise it assigns the l with the least Σᵢ c(l | i)·exp(fᵢ).
    pub fn classification_functions(&self) -> Vec<LinearFunction> {
        let pooled = self.pooled();
        let is_reduced = pooled.used < pooled.axes.ncols();
        let w = if is_reduced {
            pooled.axes.subcols(0, pooled.used)
        } else {
            pooled.whitening.as_ref()
        };
        let whitened = product(self.means().as_ref(), w);
        let coefficients = product(w, whitened.transpose());
        let function = |(class, offset): (usize, f64)| LinearFunction {
            coefficients: coefficients.col_as_slice(class).to_vec(),
            constant: offset - whitened.row(class).squared_norm_l2() / 2.0,
        };
        let decision = &self.basis.decision;
        let offsets = decision.log_weights().unwrap_or_else(|| decision.log_priors());
        offsets.into_iter().enumerate().map(function).collect()
    }

    /// W(x) = (μ₁ − μ₂)′S⁻¹(x − (μ₁ + μ₂)/2), which is positive where `first` is the nearer class.
    pub fn w_function(&self, first: &str, second: &str) -> Result<LinearFunction, Error> {
        let [a, b] = self.pair(first, second)?;
        let Pooled { means, axes, centroids, .. } = self.pooled();
        let gap = Mat::from_fn(axes.ncols(), 1, |k, _| centroids[(a, k)] - centroids[(b, k)]);
        let coefficients = product(axes.as_ref(), gap.as_ref()).col_as_slice(0).to_vec();
        let middle =
            |j: usize| means.origin[j] + means.offsets[(a, j)].midpoint(means.offsets[(b, j)]);
        let constant = -coefficients.iter().enumerate().map(|(j, c)| c * middle(j)).sum::<f64>();
        Ok(LinearFunction { coefficients, constant })
    }
}
