//! Fisher's discriminant functions. smartcore has no classifier on them, and linfa has neither.

use anyhow::Result;
use smartcore::decomposition::lda::{LDA, LDAParameters};
use smartcore::linalg::basic::{arrays::Array, matrix::DenseMatrix};

use crate::{Answer, Case};

fn data(case: &Case) -> Result<(DenseMatrix<f64>, Vec<u32>)> {
    let x = case.matrix("x")?;
    let values = x.as_slice_memory_order().expect("the matrix is contiguous").to_vec();
    let labels = case.matrix("labels")?.iter().map(|&label| label as u32).collect();
    Ok((DenseMatrix::new(x.nrows(), x.ncols(), values, !x.is_standard_layout())?, labels))
}

/// The distances of the first rows' scores from the very first, as shares of the largest.
fn gaps(scores: &DenseMatrix<f64>) -> Answer {
    let (n, s) = scores.shape();
    let square = |i, k| (scores.get((i, k)) - scores.get((0, k))).powi(2);
    let gap = |i| (0..s).map(|k| square(i, k)).sum::<f64>().sqrt();
    let gaps: Vec<f64> = (0..n.min(1000)).map(gap).collect();
    let largest = gaps.iter().copied().fold(0.0, f64::max);
    vec![("gaps", gaps.iter().map(|gap| gap / largest).collect())]
}

pub(crate) fn smartcore_lda(case: &mut Case) -> Result<Answer> {
    let (x, labels) = data(case)?;
    let lda = case.time(|| LDA::fit(&x, &labels, LDAParameters::default()))?;
    Ok(gaps(&lda.transform(&x)?))
}

pub(crate) fn smartcore_lda_transform(case: &mut Case) -> Result<Answer> {
    let (x, labels) = data(case)?;
    let lda = LDA::fit(&x, &labels, LDAParameters::default())?;
    Ok(gaps(&case.time(|| lda.transform(&x))?))
}
