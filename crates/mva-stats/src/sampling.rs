//! Seeded draws from the multivariate normal and Wishart distributions.

use mva_core::faer::{Mat, MatMut, MatRef};
use mva_core::{Covariance, Data};
use mva_linalg::{
    Random, Whitening, check_memory, cross_product, multiply, product, random_stream, semidefinite,
    zeroed_matrix,
};
use rand_distr::{ChiSquared, Distribution, StandardNormal};
use rayon::prelude::*;

use crate::Error;
use crate::error::within;

/// U with U′U = A, a row for each dimension of A, which may be singular.
fn root(given: &Covariance) -> Result<Mat<f64>, Error> {
    let given = semidefinite(given)?;
    Ok(product(Whitening::new(given.matrix())?.matrix().transpose(), given.matrix()))
}

/// The multivariate normal distribution, for simulation.
///
/// ```
/// let normal = mva_stats::MultivariateNormal::new(&[0.0, 5.0], &[[1.0, 0.8], [0.8, 1.0]])?;
/// assert_eq!(normal.sample(100, 7)?.shape(), (100, 2));
/// # Ok::<(), mva_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MultivariateNormal {
    means: Vec<f64>,
    root: Mat<f64>,
}

impl MultivariateNormal {
    /// Takes the means and a covariance matrix, which may be singular.
    pub fn new<'a>(means: &[f64], covariance: impl Into<Data<'a>>) -> Result<Self, Error> {
        let given = Covariance::new(covariance)?.with_means(means)?;
        Ok(Self { means: means.to_vec(), root: root(&given)? })
    }

    /// `n` rows. With the same seed, a larger sample starts with the rows of a smaller one.
    pub fn sample(&self, n: usize, seed: u64) -> Result<Mat<f64>, Error> {
        const BLOCK: usize = 256;
        let (rank, p) = self.root.shape();
        let mut rows = zeroed_matrix(n, p, "the sample")?;
        let fill = |(index, mut block): (usize, MatMut<'_, f64>)| {
            let random = random_stream(seed, index as u64);
            let noise: Vec<f64> =
                StandardNormal.sample_iter(random).take(block.nrows() * rank).collect();
            let noise = MatRef::from_row_major_slice(&noise, block.nrows(), rank);
            multiply(block.as_mut(), noise, self.root.as_ref());
            for (column, mean) in block.col_iter_mut().zip(&self.means) {
                column.iter_mut().for_each(|value| *value += mean);
            }
        };
        match n {
            0..=BLOCK => fill((0, rows.as_mut())),
            _ => rows.par_row_chunks_mut(BLOCK).enumerate().for_each(fill),
        }
        Ok(rows)
    }
}

/// The Wishart distribution: that of Σxx′ over `df` centred normal vectors x.
#[derive(Clone, Debug, PartialEq)]
pub struct Wishart {
    bartlett: Bartlett,
    root: Mat<f64>,
}

impl Wishart {
    /// Takes the degrees of freedom, which must be whole or above p − 1, and the covariance of x.
    pub fn new<'a>(df: f64, scale: impl Into<Data<'a>>) -> Result<Self, Error> {
        let root = root(&Covariance::new(scale)?)?;
        Ok(Self { bartlett: Bartlett::new(root.nrows(), df)?, root })
    }

    /// `count` matrices, in a time that does not depend on the degrees of freedom.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Vec<Mat<f64>>, Error> {
        check_memory(count as u128 * (self.root.ncols() as u128 + 8).pow(2), "the sample")?;
        let draw = |index| {
            let factor = self.bartlett.draw(&mut random_stream(seed, index));
            cross_product(product(factor.as_ref(), self.root.as_ref()).as_ref())
        };
        Ok((0..count as u64).map(draw).collect())
    }
}

/// Bartlett's decomposition: the triangular factor T of a `df` × p matrix of standard normals has
/// χ(df − i) on its diagonal and standard normals above it, and T′T is Wishart.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bartlett {
    p: usize,
    diagonal: Vec<ChiSquared<f64>>,
}

impl Bartlett {
    pub(crate) fn new(p: usize, df: f64) -> Result<Self, Error> {
        let df = within("the degrees of freedom", df, 1e-3, 1e18)?;
        if df.fract() != 0.0 && df < p as f64 - 1.0 {
            return Err(Error::TooFewDegrees { p, df });
        }
        let diagonal = (0..p).map_while(|i| ChiSquared::new(df - i as f64).ok()).collect();
        Ok(Self { p, diagonal })
    }

    /// T, with min(p, df) rows.
    pub(crate) fn draw(&self, random: &mut Random) -> Mat<f64> {
        let mut factor = Mat::zeros(self.diagonal.len(), self.p);
        for j in 0..self.p {
            let column = factor.col_as_slice_mut(j);
            column.iter_mut().take(j).for_each(|entry| *entry = StandardNormal.sample(random));
            if let Some(chi_squared) = self.diagonal.get(j) {
                column[j] = chi_squared.sample(random).sqrt();
            }
        }
        factor
    }
}
