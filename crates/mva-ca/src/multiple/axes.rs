//! The principal axes of the indicator matrix.
//!
//! Let S be its standardised residuals, with a row for each of n respondents and a column for each
//! of J categories. The inertias are the eigenvalues of S′S and of SS′, so the smaller is decomposed.

use mva_core::DataError;
use mva_core::faer::Mat;
use mva_linalg::{Eigen, check_memory, cross_product, partial_eigen, product, zeroed_matrix};

use super::answers::Variable;
use super::burt;

/// The eigenvalues err by less than this.
pub(super) const ROUNDING: f64 = 1e-12;

pub(super) struct Axes {
    /// The number of rows in each category.
    pub(super) sizes: Vec<f64>,
    /// The inertia of every dimension.
    pub(super) inertias: Vec<f64>,
    /// The right singular vectors of S on the kept dimensions, each times its singular value.
    pub(super) loadings: Mat<f64>,
    /// The sum of the squares of S′S outside the blocks in which a variable meets itself.
    pub(super) between_variables: f64,
}

impl Axes {
    /// Finds the inertias of all `most` dimensions, and the axes of the first `count`.
    pub(super) fn new(
        variables: &[Variable],
        n: usize,
        most: usize,
        count: usize,
    ) -> Result<Self, DataError> {
        let categories: usize = variables.iter().map(Variable::category_count).sum();
        let (shorter, all) = (n.min(categories) as u128, categories as u128);
        let what = format!("the analysis of {categories} categories in {n} rows");
        check_memory(shorter * (3 * shorter + all) + 3 * all * count as u128, &what)?;
        if n < categories {
            Self::from_rows(variables, (n, categories), most, count)
        } else {
            Self::from_burt_table(variables, n, most, count)
        }
    }

    /// The standardised residuals of the Burt table are S′S.
    fn from_burt_table(
        variables: &[Variable],
        n: usize,
        most: usize,
        count: usize,
    ) -> Result<Self, DataError> {
        let (mut table, q) = (burt::table(variables, n)?, variables.len() as f64);
        let sizes: Vec<f64> = table.diagonal().column_vector().iter().copied().collect();
        let roots: Vec<f64> = sizes.iter().map(|size| (q * size).sqrt()).collect();
        for j in 0..sizes.len() {
            for (i, cell) in table.col_as_slice_mut(j).iter_mut().enumerate() {
                *cell = (*cell - sizes[i] * sizes[j] / n as f64) / (roots[i] * roots[j]);
            }
        }
        let (mut between_variables, mut start) = (0.0, 0);
        for width in variables.iter().map(Variable::category_count) {
            between_variables += 2.0 * table.get(..start, start..start + width).squared_norm_l2();
            start += width;
        }
        let Eigen { values: inertias, vectors } = rounded_eigen(&table, most, count)?;
        let loadings =
            Mat::from_fn(sizes.len(), count, |j, k| vectors[(j, k)] * inertias[k].sqrt());
        Ok(Self { sizes, inertias, loadings, between_variables })
    }

    /// With fewer rows than categories: SS′ = UΛU′, and the loadings are S′U.
    fn from_rows(
        variables: &[Variable],
        (n, categories): (usize, usize),
        most: usize,
        count: usize,
    ) -> Result<Self, DataError> {
        let q = variables.len() as f64;
        let (mut s, mut start) = (zeroed_matrix(n, categories, "the indicator matrix")?, 0);
        for variable in variables {
            for (row, &code) in variable.codes().iter().enumerate() {
                s[(row, start + code as usize)] = 1.0;
            }
            start += variable.category_count();
        }
        let sizes: Vec<f64> = s.col_iter().map(|column| column.sum()).collect();
        for (j, size) in sizes.iter().enumerate() {
            let (share, root) = (size / n as f64, (q * size).sqrt());
            s.col_as_slice_mut(j).iter_mut().for_each(|cell| *cell = (*cell - share) / root);
        }
        let gram = cross_product(s.transpose());
        // S′S has the norm of SS′, and the block of a variable with c categories holds (c − 1)/Q².
        let between_variables =
            (gram.squared_norm_l2() - (categories as f64 - q) / (q * q)).max(0.0);
        let Eigen { values: inertias, vectors } = rounded_eigen(&gram, most, count)?;
        let mut loadings = product(s.transpose(), vectors.as_ref());
        (0..count).filter(|&k| inertias[k] == 0.0).for_each(|k| loadings.col_mut(k).fill(0.0));
        Ok(Self { sizes, inertias, loadings, between_variables })
    }
}

/// The decomposition, with eigenvalues that rounding took outside 0 to 1 put back.
fn rounded_eigen(a: &Mat<f64>, values: usize, vectors: usize) -> Result<Eigen, DataError> {
    let mut found = partial_eigen(a.as_ref(), values, vectors)?;
    found.values.iter_mut().for_each(|v| *v = if *v < ROUNDING { 0.0 } else { v.min(1.0) });
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Answers;

    #[test]
    fn both_routes_agree() {
        for n in [9, 40] {
            let noise = mva_tests::normal_matrix(n, 6, 5);
            let answers = noise.col_iter().enumerate().fold(Answers::new(), |answers, (j, x)| {
                let codes: Vec<i64> = x.iter().map(|x| x.round() as i64).collect();
                answers.variable(j.to_string(), &codes)
            });
            let burt = Axes::from_burt_table(&answers.variables, n, 8, 3).unwrap();
            let rows = Axes::from_rows(&answers.variables, (n, burt.sizes.len()), 8, 3).unwrap();
            let figures = |axes: Axes| {
                let loadings = axes.loadings.col_iter().flat_map(|c| c.iter().map(|x| x.abs()));
                [loadings.collect(), axes.sizes, axes.inertias, vec![axes.between_variables]]
                    .concat()
            };
            mva_tests::compare::assert_close(&figures(rows), &figures(burt), 1e-12);
        }
    }
}
