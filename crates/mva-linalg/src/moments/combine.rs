//! The moments of linear combinations of the variables, such as contrasts.

use faer::{Mat, MatRef};
use mva_core::{Classes, Data, DataError, Names};

use super::columns::{ROUNDING_NOISE, exact_sum};
use super::{ClassMoments, ColumnMoments, Moments};
use crate::product::mirror_lower;
use crate::{Whitening, product, project};

/// A combination with less than this share of its terms' variance loses digits in CSC′.
const CANCELLING: f64 = 1e-3;

impl Moments {
    /// The moments of the combinations in the rows of the k × p `weights`, which get `names`.
    ///
    /// If the `rows` behind these moments are given, they are read again where CSC′ would cancel.
    /// A variance or mean that is only rounding error becomes exactly zero.
    pub fn combine(
        &self,
        weights: MatRef<'_, f64>,
        names: &Names,
        rows: Option<&Data<'_>>,
    ) -> Result<Self, DataError> {
        let rows = rows.map(|data| (data, None));
        Ok(combine(std::slice::from_ref(self), weights, names, rows)?.swap_remove(0))
    }
}

impl ClassMoments {
    /// [`Moments::combine`] for each class.
    pub fn combine(
        &self,
        weights: MatRef<'_, f64>,
        names: &Names,
        rows: Option<(&Data<'_>, &Classes)>,
    ) -> Result<Self, DataError> {
        let rows = rows.map(|(data, labels)| (data, Some(labels.codes())));
        let moments = combine(&self.moments, weights, names, rows)?;
        Ok(Self { variables: names.clone(), classes: self.classes.clone(), moments })
    }
}

fn combine(
    subsets: &[Moments],
    weights: MatRef<'_, f64>,
    names: &Names,
    rows: Option<(&Data<'_>, Option<&[u32]>)>,
) -> Result<Vec<Moments>, DataError> {
    let Some(first) = subsets.first() else { return Ok(Vec::new()) };
    let (k, p) = weights.shape();
    DataError::check_length("weights in each combination", first.p(), p)?;
    DataError::check_length("names of combinations", k, names.len())?;
    let sandwich = |subset: &Moments| {
        let mut scatter = product(product(weights, subset.scatter()).as_ref(), weights.transpose());
        mirror_lower(scatter.as_mut());
        scatter
    };
    let mut scatters: Vec<Mat<f64>> = subsets.iter().map(sandwich).collect();
    let of_terms = |subset: &Moments, i: usize| -> f64 {
        (0..p).map(|j| weights[(i, j)].powi(2) * subset.columns.squares[j]).sum()
    };
    let cancels = |(subset, scatter): (&Moments, &Mat<f64>)| {
        (0..k).any(|i| scatter[(i, i)] < CANCELLING * of_terms(subset, i))
    };
    let mut resolution = Whitening::TOLERANCE;
    if let Some((data, codes)) = rows.filter(|_| subsets.iter().zip(&scatters).any(cancels)) {
        let combined = project(data, first.means(), weights.transpose())?;
        let combined = Data::from(&combined).with_variables(names)?;
        let again = Moments::gather(&combined, codes, subsets.len())?;
        scatters = again.into_iter().map(|subset| subset.scatter).collect();
        resolution = 0.0;
    }

    let finish = |(subset, mut scatter): (&Moments, Mat<f64>)| {
        let (own, n) = (&subset.columns, subset.n() as f64);
        let size = |j: usize| own.means[j].abs() + (own.squares[j] / n.max(1.0)).sqrt();
        let sizes = Vec::from_fn(p, size);
        let (mut means, mut residuals) = (Vec::new(), Vec::new());
        for (i, row) in weights.row_iter().enumerate() {
            let size: f64 = row.iter().zip(&sizes).map(|(weight, size)| weight.abs() * size).sum();
            let noise = ROUNDING_NOISE * f64::EPSILON * size;
            let mut mean = combined_mean(own, row.iter().copied());
            if !(scatter[(i, i)].is_finite() && mean.0.is_finite()) {
                return Err(DataError::OutOfRange { variable: names.get(i).into_owned() });
            }
            if scatter[(i, i)] <= (resolution * of_terms(subset, i)).max(n * noise * noise) {
                scatter.row_mut(i).fill(0.0);
                scatter.col_mut(i).fill(0.0);
                mean = if mean.0.abs() <= noise { (0.0, 0.0) } else { mean };
            }
            means.push(mean.0);
            residuals.push(mean.1);
        }
        let squares = (0..k).map(|i| scatter[(i, i)]).collect();
        let variables = names.clone();
        let columns = ColumnMoments { variables, n: own.n, means, residuals, squares };
        Ok(Moments { columns, scatter })
    };
    subsets.iter().zip(scatters).map(finish).collect()
}

/// Σ weight·mean to twice the working precision, as a sum and what rounding took from it.
fn combined_mean(columns: &ColumnMoments, weights: impl Iterator<Item = f64>) -> (f64, f64) {
    let (mut sum, mut residual) = (0.0, 0.0);
    for (j, weight) in weights.enumerate().filter(|&(_, weight)| weight != 0.0) {
        let term = weight * columns.means[j];
        let (next, lost) = exact_sum(sum, term);
        residual += lost + weight.mul_add(columns.means[j], -term) + weight * columns.residuals[j];
        sum = next;
    }
    exact_sum(sum, residual)
}
