//! The sums of squares of the univariate tests, from moments or from rows.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::{ClassMoments, ColumnMoments, cross_product, product};

use crate::contrasts::orthonormal_of_differences;

/// Sums of squares over k orthonormal contrasts of the measurements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Squares {
    pub(crate) k: usize,
    /// The degrees of freedom of each contrast between the classes, and within them.
    pub(crate) df: [f64; 2],
    /// Of the mean over all subjects.
    pub(crate) time: f64,
    /// Of the classes' means about that.
    pub(crate) interaction: f64,
    /// Within the classes: the trace of their k × k matrix E.
    pub(crate) error: f64,
    /// √tr E².
    pub(crate) error_norm: f64,
}

impl Squares {
    /// From the moments of the successive differences.
    pub(crate) fn of_differences(differences: &ClassMoments) -> Self {
        let (k, sizes) = (differences.p(), differences.sizes());
        let contrasts = orthonormal_of_differences(k);
        let in_contrasts = |rows: MatRef<'_, f64>| product(rows, contrasts.transpose());
        let error =
            product(contrasts.as_ref(), in_contrasts(differences.within().as_ref()).as_ref());
        let total = differences.total_columns();
        let overall = in_contrasts(MatRef::from_row_major_slice(total.means(), 1, k));
        let by_class = in_contrasts(differences.centred_means().as_ref());
        let of_classes = by_class.row_iter().zip(&sizes);
        Self {
            k,
            df: [sizes.len() - 1, total.n() - sizes.len()].map(|df| df as f64),
            time: total.n() as f64 * overall.squared_norm_l2(),
            interaction: of_classes.map(|(row, &n)| n as f64 * row.squared_norm_l2()).sum(),
            error: (0..k).map(|j| error[(j, j)]).sum(),
            error_norm: error.norm_l2(),
        }
    }

    /// From a column for each subject, sorted by class, with no k × k matrix unless that is smaller.
    ///
    /// A subject's measurements less their mean have the same length as its orthonormal contrasts.
    pub(crate) fn of_subjects(
        subjects: MatRef<'_, f64>,
        sizes: &[usize],
    ) -> Result<Self, DataError> {
        let (p, n) = subjects.shape();
        // Subtracting one measurement first is exact, however high the subject's level is.
        let mut z = Mat::from_fn(p, n, |j, i| subjects[(j, i)] - subjects[(0, i)]);
        for i in 0..n {
            let changes = z.col_as_slice_mut(i);
            let mean = changes.iter().sum::<f64>() / p as f64;
            changes.iter_mut().for_each(|change| *change -= mean);
        }
        let total = ColumnMoments::new(Data::new(z.transpose()))?;
        let squared_length = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        let (mut interaction, mut first) = (0.0, 0);
        for &size in sizes {
            let class = ColumnMoments::new(Data::new(z.subcols(first, size).transpose()))?;
            interaction += size as f64 * squared_length(&class.difference(&total));
            for i in first..first + size {
                let changes = z.col_as_slice_mut(i).iter_mut().zip(class.means());
                changes.for_each(|(change, mean)| *change -= mean);
            }
            first += size;
        }
        let products = cross_product(if p > n { z.as_ref() } else { z.transpose() });
        let varies = z.norm_max() > rounding_noise(subjects.norm_max());
        Ok(Self {
            k: p - 1,
            df: [sizes.len() - 1, n - sizes.len()].map(|df| df as f64),
            time: n as f64 * squared_length(total.means()),
            interaction,
            error: if varies { z.squared_norm_l2() } else { 0.0 },
            error_norm: products.norm_l2(),
        })
    }
}

/// The most that rounding alone makes a combination of this `size` vary.
pub(crate) fn rounding_noise(size: f64) -> f64 {
    16.0 * f64::EPSILON * size
}
