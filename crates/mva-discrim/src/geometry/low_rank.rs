//! Shrunken covariance matrices of classes with more variables than rows, without forming them.
//!
//! In variables that are standardised for the class, its matrix is γI + (1 − γ)C′C, where C has m
//! weighted rows. With the m × m matrix K = γI + (1 − γ)CC′, Woodbury's identity gives the inverse
//! as (I − (1 − γ)C′K⁻¹C)/γ, and the determinant is γᵖ⁻ᵐ det K.

use faer::Mat;
use mva_core::DataError;
use mva_linalg::{Whitening, check_memory, cross_product, product};

use super::means::{degrees, is_flat};
use super::{Ellipsoid, Residuals};
use crate::shrinkage::ledoit_wolf_of_gram;

/// With less shrinkage than this, the subtraction in the inverse loses too many digits.
const LEAST_SHRINKAGE: f64 = 1e-6;

/// Whether every class is shrunk enough for this form.
pub(crate) fn suits_low_rank(shrinkage: &[f64]) -> bool {
    shrinkage.iter().all(|&intensity| intensity >= LEAST_SHRINKAGE)
}

/// Ledoit and Wolf's γ for each class, from its own rows.
pub(crate) fn class_ledoit_wolf(residuals: &Residuals) -> Vec<f64> {
    Vec::from_fn(residuals.classes.len(), |class| {
        let (rows, _) = standardized_rows(residuals, class, 0.0);
        ledoit_wolf_of_gram(cross_product(rows.as_ref()).as_ref())
    })
}

/// C′ for the blend (1 − λ)Sᵢ + λS, where λ is the `pooling`, and the blend's standard deviations.
fn standardized_rows(residuals: &Residuals, class: usize, pooling: f64) -> (Mat<f64>, Vec<f64>) {
    let (z, moments) = (residuals.scaled(), &residuals.classes[class]);
    let sizes = || residuals.classes.iter().map(|class| class.n());
    let first: usize = sizes().take(class).sum();
    let own = first..first + moments.n();
    let own_weight = (1.0 - pooling) * degrees(sizes()) as f64 / (own.len().max(2) - 1) as f64;
    let used = if pooling > 0.0 { 0..z.nrows() } else { own.clone() };
    let (own_root, other_root) = ((pooling + own_weight).sqrt(), pooling.sqrt());
    let mut rows = Mat::from_fn(z.ncols(), used.len(), |j, i| {
        let row = used.start + i;
        z[(row, j)] * if own.contains(&row) { own_root } else { other_root }
    });
    let mut deviations = vec![0.0; z.ncols()];
    for (j, mut variable) in rows.row_iter_mut().enumerate() {
        let is_constant = pooling == 0.0 && is_flat(moments, j);
        let length = if is_constant { 0.0 } else { variable.squared_norm_l2().sqrt() };
        variable *= faer::Scale(if length > 0.0 { length.recip() } else { 0.0 });
        deviations[j] = length * residuals.deviations[j];
    }
    (rows, deviations)
}

impl Residuals {
    /// The ellipsoid of each class, or else a variable that is constant in it but not in all.
    pub(crate) fn ellipsoids(
        &self,
        shrinkage: &[f64],
        pooling: f64,
    ) -> Result<Vec<Result<Ellipsoid, usize>>, DataError> {
        let (n, p) = self.scaled().shape();
        let copies = 3 + if pooling > 0.0 { shrinkage.len() } else { 0 };
        check_memory(copies as u128 * n as u128 * p as u128, "the axes of each class")?;
        let fit = |(class, &intensity)| self.ellipsoid(class, intensity, pooling);
        shrinkage.iter().enumerate().map(fit).collect()
    }

    fn ellipsoid(
        &self,
        class: usize,
        shrinkage: f64,
        pooling: f64,
    ) -> Result<Result<Ellipsoid, usize>, DataError> {
        let (rows, deviations) = standardized_rows(self, class, pooling);
        let varying = || (0..deviations.len()).filter(|&j| self.deviations[j] > 0.0);
        if let Some(j) = varying().find(|&j| deviations[j] == 0.0) {
            return Ok(Err(j));
        }
        let (gram, m) = (cross_product(rows.as_ref()), rows.ncols());
        let entry = |i, j| (1.0 - shrinkage) * gram[(i, j)] + shrinkage * f64::from(i == j);
        let k = Whitening::new(Mat::from_fn(m, m, entry).as_ref())?;
        k.is_full_rank().ok_or(DataError::Numerical { routine: "Cholesky factorisation" })?;

        let scale = |&sd: &f64| if sd > 0.0 { (sd * shrinkage.sqrt()).recip() } else { 0.0 };
        let scales: Vec<f64> = deviations.iter().map(scale).collect();
        let (mut whitening, root) = (product(rows.as_ref(), k.matrix()), (1.0 - shrinkage).sqrt());
        for axis in 0..m {
            let entries = whitening.col_as_slice_mut(axis).iter_mut().zip(&scales);
            entries.for_each(|(entry, scale)| *entry *= scale * root);
        }
        let of_diagonal: f64 = varying().map(|j| -2.0 * scales[j].ln()).sum();
        Ok(Ok(Ellipsoid {
            mean: self.classes[class].means().to_vec(),
            residual: self.classes[class].mean_residuals().to_vec(),
            whitening,
            log_determinant: of_diagonal + k.log_determinant() - m as f64 * shrinkage.ln(),
            scales,
        }))
    }
}
