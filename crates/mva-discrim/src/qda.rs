//! Quadratic discriminant analysis.

use std::ops::Range;

use faer::Mat;
use mva_core::{Classes, Covariance, Data, DataError, Names};
use mva_linalg::{ClassMoments, Moments, Whitening};

use crate::classifier::{Basis, model};
use crate::geometry::{
    Ellipsoid, Geometry, Means, Method, Separate, Subspace, class_covariances, class_ledoit_wolf,
    pooled_covariance, separates, suits_low_rank,
};
use crate::settings::{Settings, setters};
use crate::shrinkage::{ledoit_wolf, shrunk};
use crate::{Classifier, Error, Shrinkage, Warning};

/// The settings of a [`Qda`].
#[derive(Clone, Debug, Default)]
pub struct QdaBuilder {
    settings: Settings,
    shrinkage: Shrinkage,
    pooling: f64,
}

impl QdaBuilder {
    setters!();

    /// Shrinks each class's covariance matrix toward its diagonal, after any pooling.
    pub fn shrinkage(self, shrinkage: impl Into<Shrinkage>) -> Self {
        Self { shrinkage: shrinkage.into(), ..self }
    }

    /// Uses (1 − λ)Sᵢ + λS, with S the pooled covariance matrix: 0 (the default) is QDA, 1 is LDA.
    pub fn pooling(self, pooling: f64) -> Self {
        Self { pooling, ..self }
    }

    /// Fits from rows and their classes.
    pub fn fit<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Qda, Error> {
        self.fit_rows(&data.into(), &labels.into())
    }

    fn fit_rows(&self, data: &Data<'_>, labels: &Classes) -> Result<Qda, Error> {
        labels.check_rows(data.n())?;
        Error::check_share("the pooling", self.pooling)?;
        if data.p() > data.n()
            && let Some(qda) = self.fit_wide(data, labels)?
        {
            return Ok(qda);
        }
        let moments = ClassMoments::new(data, labels)?;
        if self.shrinkage != Shrinkage::LedoitWolf {
            return self.fit_moments(&moments);
        }
        let (basis, classes) = (Basis::of_moments(&self.settings, &moments)?, moments.by_class());
        let scatters: Vec<_> = classes.iter().map(Moments::scatter).collect();
        let shrinkage = ledoit_wolf(data, labels.codes(), &Means::of_moments(classes), &scatters)?;
        self.fit_checked(basis, classes, shrinkage)
    }

    /// Forms no p × p matrix. `None` for the one case that needs them: pooling without shrinkage,
    /// of variables so collinear that there are rows enough.
    fn fit_wide(&self, data: &Data<'_>, labels: &Classes) -> Result<Option<Qda>, Error> {
        let (basis, residuals) = Basis::of_rows(&self.settings, data, labels)?;
        basis.refuse_constant(residuals.first_constant())?;
        let sizes = labels.sizes();
        let shrinkage = match self.shrinkage {
            Shrinkage::LedoitWolf => class_ledoit_wolf(&residuals),
            fixed => vec![fixed.fixed()?; sizes.len()],
        };
        if let Some(k) = (0..sizes.len()).find(|&k| !suits_low_rank(&shrinkage[k..=k])) {
            let rank = Whitening::new(residuals.gram())?.rank();
            if self.pooling > 0.0 && basis.degrees() > Some(rank) {
                return Ok(None);
            }
            return Err(too_small(&basis, k, sizes[k], data.p() + 1));
        }
        if self.pooling == 0.0
            && let Some(k) = sizes.iter().position(|&size| size < 2)
        {
            return Err(too_small(&basis, k, 1, 2));
        }
        let fitted = residuals.ellipsoids(&shrinkage, self.pooling)?;
        self.finish(basis, fitted, data.p(), &shrinkage).map(Some)
    }

    /// Fits from the moments of each class.
    pub fn fit_moments(&self, moments: &ClassMoments) -> Result<Qda, Error> {
        let (basis, classes) = (Basis::of_moments(&self.settings, moments)?, moments.by_class());
        self.fit_checked(basis, classes, vec![self.shrinkage.fixed()?; classes.len()])
    }

    fn fit_checked(
        &self,
        mut basis: Basis,
        classes: &[Moments],
        shrinkage: Vec<f64>,
    ) -> Result<Qda, Error> {
        Error::check_share("the pooling", self.pooling)?;
        let pooled = pooled_covariance(classes);
        let subspace = Subspace::new(pooled.as_ref(), &shrinkage)?;
        let common = &subspace.basis;
        // Variables that seem collinear only for want of rows still count.
        let rank =
            if basis.degrees() > Some(common.rank()) { common.rank() } else { pooled.nrows() };
        for (k, class) in classes.iter().enumerate() {
            let needed = match (self.pooling, shrinkage[k]) {
                (0.0, 0.0) => rank + 1,
                (_, 0.0) if rank > common.rank() => rank + 1,
                (0.0, _) => 2,
                _ => 1,
            };
            if class.n() < needed {
                return Err(too_small(&basis, k, class.n(), needed));
            }
        }
        let covariance = class_covariances(classes, pooled.as_ref(), &shrinkage, self.pooling);
        let mean = |k: usize| (classes[k].means(), classes[k].columns().mean_residuals());
        let fitted = Separate::ellipsoids(classes.len(), &subspace, &mean, &covariance)?;
        warn_of_collinearity(&mut basis, &pooled, common, &Means::of_moments(classes));
        self.finish(basis, fitted, common.rank(), &shrinkage)
    }

    /// Takes known means, a row for each class, and a covariance matrix for each class.
    pub fn fit_covariances<'a>(
        &self,
        classes: impl Into<Names>,
        means: impl Into<Data<'a>>,
        covariances: &[Covariance],
    ) -> Result<Qda, Error> {
        self.fit_known(&classes.into(), &means.into(), covariances)
    }

    fn fit_known(
        &self,
        classes: &Names,
        means: &Data<'_>,
        given: &[Covariance],
    ) -> Result<Qda, Error> {
        Error::check_share("the pooling", self.pooling)?;
        let (g, p) = (classes.len(), means.p());
        DataError::check_length("covariance matrices", g, given.len())?;
        let mend = |own| mva_linalg::semidefinite(own).map(|own| own.into_owned());
        let given = &given.iter().map(mend).collect::<Result<Vec<_>, _>>()?;
        let mut basis = Basis::known(&self.settings, classes, means, given)?;
        let shrinkage = vec![self.shrinkage.fixed()?; g];
        let pooled =
            Mat::from_fn(p, p, |i, j| given.iter().map(|s| s.matrix()[(i, j)] / g as f64).sum());
        let subspace = Subspace::new(pooled.as_ref(), &shrinkage)?;
        let covariance = |k: usize| {
            let own = given[k].matrix();
            let blend = |i, j| (1.0 - self.pooling) * own[(i, j)] + self.pooling * pooled[(i, j)];
            shrunk(Mat::from_fn(p, p, blend), shrinkage[k])
        };
        let (columns, zeros) = (means.values().transpose().to_owned(), vec![0.0; p]);
        let mean = |k: usize| (columns.col_as_slice(k), zeros.as_slice());
        let fitted = Separate::ellipsoids(g, &subspace, &mean, &covariance)?;
        let means = Means::known(means.values(), vec![(g as f64).recip(); g]);
        warn_of_collinearity(&mut basis, &pooled, &subspace.basis, &means);
        self.finish(basis, fitted, subspace.basis.rank(), &shrinkage)
    }

    fn finish(
        &self,
        basis: Basis,
        fitted: Vec<Result<Ellipsoid, usize>>,
        rank: usize,
        shrinkage: &[f64],
    ) -> Result<Qda, Error> {
        let singular = |class: usize, variable: usize| Error::SingularClass {
            class: basis.decision.classes.get(class).into_owned(),
            variable: basis.variables.get(variable).into_owned(),
        };
        let classes = fitted.into_iter().enumerate();
        let classes = classes.map(|(k, class)| class.map(Some).map_err(|j| singular(k, j)));
        let separate = Separate { classes: classes.collect::<Result<_, _>>()?, rank };
        let is_plain = self.pooling == 0.0 && shrinkage.iter().all(|&value| value == 0.0);
        // Means that lie off the subspace are projected onto it, in a way that each row changes.
        let has_closed_form = is_plain && !basis.warnings.contains(&Warning::SeparatingCombination);
        let classifier = Classifier {
            basis,
            has_closed_form,
            method: Method::Quadratic { shrinkage: shrinkage.to_vec(), pooling: self.pooling },
            geometry: Geometry::Separate(separate),
        };
        Ok(Qda { classifier })
    }
}

fn too_small(basis: &Basis, class: usize, rows: usize, needed: usize) -> Error {
    Error::ClassTooSmall { class: basis.decision.classes.get(class).into_owned(), rows, needed }
}

/// `common` is the whitening of the `pooled` covariance matrix.
fn warn_of_collinearity(basis: &mut Basis, pooled: &Mat<f64>, common: &Whitening, means: &Means) {
    if let Some(collinear) = common.collinearity(&basis.variables) {
        basis.warnings.push(Warning::Data(collinear));
        if separates(pooled.as_ref(), common.matrix(), means) {
            basis.warnings.push(Warning::SeparatingCombination);
        }
    }
}

/// Quadratic discriminant analysis: each class has its own covariance matrix, with divisor nᵢ − 1.
///
/// Predictions and error rates are methods of [`Classifier`].
#[derive(Clone, Debug, PartialEq)]
pub struct Qda {
    pub(crate) classifier: Classifier,
}

model!(Qda);

impl Qda {
    /// Starts with the defaults: the Bayes rule, proportional priors, no pooling or shrinkage.
    pub fn builder() -> QdaBuilder {
        QdaBuilder::default()
    }

    fn ellipsoids(&self) -> Vec<&Ellipsoid> {
        match &self.geometry {
            Geometry::Separate(separate) => separate.classes.iter().flatten().collect(),
            Geometry::Pooled(_) => Vec::new(),
        }
    }

    /// The class means, g × p.
    pub fn means(&self) -> Mat<f64> {
        let classes = self.ellipsoids();
        Mat::from_fn(classes.len(), self.variables().len(), |k, j| classes[k].mean[j])
    }

    /// ln det Sᵢ for each class. With collinear variables, it is over the dimensions that remain.
    pub fn log_determinants(&self) -> Vec<f64> {
        self.ellipsoids().iter().map(|class| class.log_determinant).collect()
    }

    /// The shrinkage γ that was used for each class.
    pub fn shrinkage(&self) -> &[f64] {
        match &self.method {
            Method::Quadratic { shrinkage, .. } => shrinkage,
            _ => &[],
        }
    }

    /// The weight λ of the pooled covariance matrix.
    pub fn pooling(&self) -> f64 {
        match self.method {
            Method::Quadratic { pooling, .. } => pooling,
            _ => 0.0,
        }
    }

    /// The Mahalanobis distance (not squared) of the mean of each row's class from each column's
    /// class, under the covariance matrix of the latter; g × g.
    pub fn class_distances(&self) -> Mat<f64> {
        self.class_distances_from(0..self.classes().len())
    }

    /// Some rows of the [`class_distances`](Self::class_distances), which must be in range.
    pub fn class_distances_from(&self, classes: Range<usize>) -> Mat<f64> {
        let own = &self.ellipsoids()[classes.clone()];
        let means = Mat::from_fn(own.len(), self.variables().len(), |k, j| own[k].mean[j]);
        let mut distances = self.squared_distances(&means).expect("the means are finite");
        faer::zip!(&mut distances).for_each(|faer::unzip!(entry)| *entry = entry.max(0.0).sqrt());
        classes.enumerate().for_each(|(row, class)| distances[(row, class)] = 0.0);
        distances
    }
}
