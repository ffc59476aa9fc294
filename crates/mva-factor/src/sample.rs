//! The correlations, and what else is known of the sample, whichever form the input had.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Covariance, Data, DataError, DataWarning, Names};
use mva_linalg::{
    Centred, ColumnMoments, Eigen, Moments, cross_product, eigen, eigenvalues, orthonormalize,
    product, semidefinite, to_correlation,
};
use mva_stats::correlation::Correlations;

pub(crate) struct Sample<'a> {
    pub(crate) variables: &'a Names,
    pub(crate) n: Option<usize>,
    pub(crate) means: Option<&'a [f64]>,
    pub(crate) deviations: Vec<f64>,
    /// Whether the deviations are known, as they are not for a given correlation matrix.
    pub(crate) has_units: bool,
    pub(crate) correlations: Mat<f64>,
    /// For wide data, the n × p matrix Z with Z′Z = R, which spares any decomposition of size p.
    pub(crate) root: Option<Mat<f64>>,
    /// The rows, and how they were correlated.
    pub(crate) rows: Option<(&'a Data<'a>, &'a Correlations)>,
    /// What was done to a given matrix.
    pub(crate) warnings: Vec<DataWarning>,
}

impl<'a> Sample<'a> {
    pub(crate) fn of_rows(data: &'a Data<'a>, found: &'a Correlations) -> Self {
        Self {
            variables: found.variables(),
            n: Some(found.n()),
            means: Some(found.means()),
            deviations: found.standard_deviations().to_vec(),
            has_units: true,
            correlations: found.matrix().to_owned(),
            root: None,
            rows: Some((data, found)),
            warnings: Vec::new(),
        }
    }

    /// For Pearson's correlations of complete rows that are much fewer than the variables.
    pub(crate) fn of_wide_rows(
        data: &'a Data<'a>,
        columns: &'a ColumnMoments,
    ) -> Result<Self, DataError> {
        let deviations = columns.standard_deviations()?;
        let factors: Vec<f64> =
            columns.sums_of_squares().iter().map(|sum| sum.sqrt().recip()).collect();
        let z = Centred::about(data.values(), columns).scaled(&factors);
        let root = z.transposed_times(Mat::identity(data.n(), data.n()).as_ref())?;
        let root = root.transpose().to_owned();
        let mut correlations = cross_product(root.as_ref());
        correlations.diagonal_mut().fill(1.0);
        Ok(Self {
            variables: data.variables(),
            n: Some(data.n()),
            means: Some(columns.means()),
            deviations,
            has_units: true,
            correlations,
            root: Some(root),
            rows: None,
            warnings: Vec::new(),
        })
    }

    pub(crate) fn of_moments(moments: &'a Moments) -> Result<Self, DataError> {
        DataError::check_rows(3, moments.n())?;
        Ok(Self {
            variables: moments.variables(),
            n: Some(moments.n()),
            means: Some(moments.means()),
            deviations: moments.columns().standard_deviations()?,
            has_units: true,
            correlations: moments.correlation()?,
            root: None,
            rows: None,
            warnings: Vec::new(),
        })
    }

    pub(crate) fn of_covariance(given: &'a Covariance) -> Result<Self, DataError> {
        given.n().map_or(Ok(()), |n| DataError::check_rows(3, n))?;
        let deviations = given.standard_deviations()?;
        let mended = semidefinite(given)?;
        Ok(Self {
            variables: given.variables(),
            n: given.n(),
            // A row cannot be standardised by its means alone.
            means: given.means().filter(|_| !given.is_correlation()),
            deviations,
            has_units: !given.is_correlation(),
            correlations: to_correlation(mended.matrix()),
            root: None,
            rows: None,
            warnings: mended.warnings().to_vec(),
        })
    }

    pub(crate) fn p(&self) -> usize {
        self.deviations.len()
    }

    /// The correlations of the values themselves, which a sum of items depends on.
    pub(crate) fn pearson(&self) -> MatRef<'_, f64> {
        self.rows.map_or(self.correlations.as_ref(), |(_, found)| found.pearson())
    }

    /// The variables with the largest and the smallest variance, if those differ by over 1e8 times.
    pub(crate) fn unequal_units(&self) -> Option<[String; 2]> {
        let by_size = |i: &usize, j: &usize| self.deviations[*i].total_cmp(&self.deviations[*j]);
        let (largest, smallest) = ((0..self.p()).max_by(by_size)?, (0..self.p()).min_by(by_size)?);
        (self.deviations[largest] > 1e4 * self.deviations[smallest])
            .then(|| [largest, smallest].map(|i| self.variables.get(i).into_owned()))
    }

    pub(crate) fn is_smoothed(&self) -> bool {
        self.rows.is_some_and(|(_, found)| found.is_smoothed())
            || self.warnings.iter().any(|warning| matches!(warning, DataWarning::Smoothed { .. }))
    }

    /// The eigenpairs of the correlations; for wide data, only the n − 1 that can have variance.
    pub(crate) fn eigen(&self) -> Result<Eigen, DataError> {
        let Some(root) = &self.root else { return eigen(self.correlations.as_ref()) };
        let left = eigen(cross_product(root.transpose()).as_ref())?.truncated(root.nrows() - 1);
        let mut vectors = product(root.transpose(), left.vectors.as_ref());
        orthonormalize(&mut vectors, 0..left.values.len());
        Ok(Eigen { vectors, ..left })
    }
}

/// All p eigenvalues of Z′Z for centred rows Z, from the smaller ZZ′.
pub(crate) fn eigenvalues_by_root(root: MatRef<'_, f64>) -> Result<Vec<f64>, DataError> {
    let mut values = eigenvalues(cross_product(root.transpose()).as_ref())?;
    values.truncate(root.nrows() - 1);
    values.resize(root.ncols(), 0.0);
    Ok(values)
}

/// Each row of `a` times its `factor`.
pub(crate) fn scale_rows(a: MatRef<'_, f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    let factors = Vec::from_fn(a.nrows(), factor);
    Mat::from_fn(a.nrows(), a.ncols(), |i, k| a[(i, k)] * factors[i])
}
