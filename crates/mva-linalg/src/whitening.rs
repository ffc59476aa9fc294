//! Rank-revealing whitening: the one test of singularity, and the one way to invert a covariance.

use faer::{Mat, MatRef};
use mva_core::{DataError, DataWarning, Names};
use pulp::{Simd, WithSimd};

use crate::product::inverse_roots;
use crate::simd::{add_combination, dispatch, dot};
use crate::{Cholesky, Eigen, cross_product, eigen, fix_signs, product, to_correlation};

/// Below this size the plain elimination beats the blocked factorisation.
const BLOCKED_SIZE: usize = 256;

/// A matrix W with W′AW = I, for a positive semidefinite A, in as many dimensions as A has.
///
/// The variables are taken in order, and one that is a linear combination of those before it is
/// left out: its row of W is zero. The decision does not depend on the variables' units. At full
/// rank W is upper triangular, and A⁻¹ = WW′.
#[derive(Clone, Debug, PartialEq)]
pub struct Whitening {
    matrix: Mat<f64>,
    kept: Vec<usize>,
}

impl Whitening {
    /// A combination of standardised variables, of length 1, has no variance if it has less than
    /// this. Rounding leaves about 1e-15, and an inverse at the limit still has five digits.
    pub const TOLERANCE: f64 = 1e-11;

    /// Whitens a symmetric covariance or cross-product matrix.
    pub fn new(a: MatRef<'_, f64>) -> Result<Self, DataError> {
        let factors = inverse_roots(a);
        let found =
            Self::at_full_rank(a).or_else(|| dispatch(Elimination { a, factors: &factors }));
        let mut whitening =
            found.ok_or(DataError::Numerical { routine: "Cholesky factorisation" })?;
        for (j, &last) in whitening.kept.iter().enumerate() {
            let column = &mut whitening.matrix.col_as_slice_mut(j)[..=last];
            column.iter_mut().zip(&factors).for_each(|(entry, factor)| *entry *= factor);
        }
        Ok(whitening)
    }

    fn at_full_rank(a: MatRef<'_, f64>) -> Option<Self> {
        let p = a.nrows();
        let is_large = p >= BLOCKED_SIZE && a.is_all_finite();
        let matrix = is_large.then(|| Cholesky::new(to_correlation(a).as_ref()))??.inverse_upper();
        let is_sound = matrix.col_iter().all(|w| w.squared_norm_l2() * Self::TOLERANCE < 1.0);
        is_sound.then(|| Self { matrix, kept: (0..p).collect() })
    }

    /// W, p × rank. Column j is zero below row `kept()[j]`.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.matrix.as_ref()
    }

    /// The rank of A.
    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    /// Whether no variable was left out.
    pub fn is_full_rank(&self) -> bool {
        self.rank() == self.matrix.nrows()
    }

    /// The variables that were kept, in order.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The variables that have no variance, or none beyond that of the variables before them.
    pub fn dependent(&self) -> Vec<usize> {
        (0..self.matrix.nrows()).filter(|j| self.kept.binary_search(j).is_err()).collect()
    }

    /// The warning that names the dependent variables, if there are any.
    pub fn collinearity(&self, variables: &Names) -> Option<DataWarning> {
        (!self.is_full_rank()).then(|| DataWarning::Collinear {
            variables: variables.select(&self.dependent()).to_vec(),
            rank: self.rank(),
        })
    }

    /// ln det A, over the kept variables.
    pub fn log_determinant(&self) -> f64 {
        -2.0 * self.kept.iter().enumerate().map(|(j, &i)| self.matrix[(i, j)].ln()).sum::<f64>()
    }

    /// WW′: the inverse of A or, below full rank, a generalised inverse.
    pub fn inverse(&self) -> Mat<f64> {
        cross_product(self.matrix.transpose())
    }

    /// d′A⁻¹d.
    pub fn squared_distance(&self, d: &[f64]) -> f64 {
        let column = |j: usize| self.matrix.col_as_slice(j)[..=self.kept[j]].iter();
        (0..self.rank()).map(|j| column(j).zip(d).map(|(w, d)| w * d).sum::<f64>().powi(2)).sum()
    }

    /// The eigenpairs of A⁻¹H for a symmetric H, each vector scaled to v′Av = 1.
    pub fn eigen(&self, h: MatRef<'_, f64>) -> Result<Eigen, DataError> {
        let whitened = product(self.matrix.transpose(), product(h, self.matrix()).as_ref());
        let Eigen { values, vectors } = eigen(whitened.as_ref())?;
        let mut vectors = product(self.matrix(), vectors.as_ref());
        fix_signs(vectors.as_mut());
        Ok(Eigen { values, vectors })
    }
}

/// Cholesky's elimination on the correlations, building the inverse factor as it goes.
///
/// Variable j less its regression on the kept ones is a combination w with variance d. Testing
/// d/|w|² rather than the pivot d allows for the error that earlier small pivots pass on.
struct Elimination<'a> {
    a: MatRef<'a, f64>,
    /// What scales `a` to a unit diagonal.
    factors: &'a [f64],
}

impl WithSimd for Elimination<'_> {
    /// `None` unless the matrix is finite.
    type Output = Option<Whitening>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<Whitening> {
        const BAND: usize = 64;
        let (p, Self { a, factors }) = (self.factors.len(), self);
        // An odd number of cache lines keeps the columns out of each other's sets.
        let stride = 8 * (p.div_ceil(8) | 1);
        let mut storage = vec![0.0; 2 * stride * p + p + 8];
        let start = storage.as_ptr().align_offset(64).min(8);
        let (lower, rest) = storage[start..].split_at_mut(stride * p);
        let (inverse, row) = rest.split_at_mut(stride * p);
        let (mut kept, mut is_finite) = (Vec::<usize>::with_capacity(p), true);
        for j in 0..p {
            let rank = kept.len();
            let (earlier, column) = lower.split_at_mut(rank * stride);
            match a.col(j).try_as_col_major() {
                Some(own) => column[..p].copy_from_slice(own.as_slice()),
                None => column.iter_mut().zip(a.col(j).iter()).for_each(|(to, from)| *to = *from),
            }
            for (entry, factor) in column.iter_mut().zip(factors) {
                is_finite &= entry.is_finite();
                *entry *= factor * factors[j];
            }
            column[j] = f64::from(factors[j] > 0.0);
            let row = &mut row[..rank];
            row.iter_mut().enumerate().for_each(|(k, entry)| *entry = -earlier[k * stride + j]);
            let below = j / 8 * 8..p.next_multiple_of(8);
            if rank > 0 {
                add_combination(
                    simd,
                    &mut column[below.clone()],
                    row,
                    &earlier[below.start..],
                    stride,
                );
            }

            let (earlier, w) = inverse.split_at_mut(rank * stride);
            let w = &mut w[..(j + 1).next_multiple_of(8)];
            w.fill(0.0);
            for (band, w) in w.chunks_mut(BAND).enumerate() {
                // The columns of earlier variables are zero this far down.
                let first = kept.partition_point(|&i| i < band * BAND);
                if first < rank {
                    add_combination(
                        simd,
                        w,
                        &row[first..],
                        &earlier[first * stride + band * BAND..],
                        stride,
                    );
                }
            }
            w[j] = 1.0;
            if column[j] > Whitening::TOLERANCE * dot(simd, w, w) {
                let factor = column[j].sqrt().recip();
                column[below].iter_mut().for_each(|entry| *entry *= factor);
                w.iter_mut().for_each(|entry| *entry *= factor);
                kept.push(j);
            }
        }
        let matrix = MatRef::from_column_major_slice(inverse, stride, p).get(..p, ..kept.len());
        is_finite.then(|| Whitening { matrix: matrix.to_owned(), kept })
    }
}
