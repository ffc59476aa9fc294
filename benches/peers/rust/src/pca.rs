//! Principal components.

use anyhow::Result;
use linfa::{DatasetBase, traits::Fit};
use smartcore::decomposition::pca::{PCA, PCAParameters};
use smartcore::linalg::basic::{arrays::Array, matrix::DenseMatrix};

use crate::{Answer, Case};

pub(crate) fn linfa_fit(case: &mut Case) -> Result<Answer> {
    let x = case.matrix("x")?;
    let (n, p) = x.dim();
    let data = DatasetBase::from(x);
    let pca = case.time(|| linfa_reduction::Pca::params(p).fit(&data))?;
    // Its `explained_variance` divides by the number of components less one, not by n − 1.
    let variances = pca.singular_values().iter().map(|value| value * value / (n - 1) as f64);
    Ok(vec![("variances", variances.take(n - 1).collect())])
}

pub(crate) fn smartcore_fit(case: &mut Case) -> Result<Answer> {
    let x = case.matrix("x")?;
    let (n, p) = x.dim();
    let values = x.as_slice_memory_order().expect("the matrix is contiguous").to_vec();
    let data = DenseMatrix::new(n, p, values, !x.is_standard_layout())?;
    let pca = case.time(|| PCA::fit(&data, PCAParameters::default().with_n_components(p)))?;
    // It keeps its variances private, so they are taken from the scores.
    let scores = pca.transform(&data)?;
    let variance = |j| (0..n).map(|i| scores.get((i, j)).powi(2)).sum::<f64>() / (n - 1) as f64;
    Ok(vec![("variances", (0..p.min(n - 1)).map(variance).collect())])
}
