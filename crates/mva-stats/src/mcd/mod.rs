//! Robust moments: the reweighted minimum covariance determinant (MCD).

mod reweighting;
mod search;

use mva_core::{Classes, DEFAULT_SEED, Data};
use mva_linalg::{ClassMoments, ColumnMoments, Moments, product};

use self::search::{Sample, Search, Subset};
use crate::ellipsoid::{Ellipsoid, Rows, pooled_covariance};
use crate::error::check_rows;
use crate::{Error, Warning};

/// A variable is tied if one value could fill this share of the subset. The search would then seek
/// out the rows that have it, and find almost no spread.
const TIED: f64 = 0.75;

/// Moments that nearly half the rows cannot spoil, however far out they lie.
///
/// A search finds the h = ⌊(n + p + 1)/2⌋ rows whose covariance matrix has the least determinant.
/// Every row that is not too far from those is then added. Any `fit_moments` takes the result.
///
/// ```
/// let mut x = mva_stats::MultivariateNormal::new(&[0.0; 2], &[[1.0, 0.8], [0.8, 1.0]])?.sample(100, 7)?;
/// (0..20).for_each(|i| x[(i, 0)] += 50.0);
/// let robust = mva_stats::Mcd::builder().fit(&x)?;
/// assert!(robust.moments.correlation()?[(0, 1)] > 0.7);
/// assert!((0..20).all(|i| robust.set_aside.contains(&i)));
/// # Ok::<(), mva_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mcd<M = Moments> {
    /// The moments of the rows that are kept, with the covariances raised to allow for the trimming.
    pub moments: M,
    /// The other rows, from 0 and in order. In normal data they are one in forty.
    pub set_aside: Vec<usize>,
    /// The number of rows that the search chose: h.
    pub subset_size: usize,
    /// ln det of their covariance matrix, over the variables that took part.
    pub log_determinant: f64,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// The settings of an [`Mcd`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct McdBuilder {
    seed: u64,
}

impl Mcd {
    /// The default settings, to change and fit.
    pub fn builder() -> McdBuilder {
        McdBuilder { seed: DEFAULT_SEED }
    }
}

impl<M> Mcd<M> {
    fn with_moments<N>(self, convert: impl FnOnce(M) -> Result<N, Error>) -> Result<Mcd<N>, Error> {
        let Self { moments, set_aside, subset_size, log_determinant, warnings } = self;
        Ok(Mcd { moments: convert(moments)?, set_aside, subset_size, log_determinant, warnings })
    }
}

/// The rows that robust estimates need beyond one for each variable. With fewer, half of them can
/// always be found near some plane, and the rest look like outliers.
pub(crate) fn spare_rows(p: usize, classes: usize) -> usize {
    (2 * p).max(8) + 3 * (classes - 1)
}

impl McdBuilder {
    /// The seed of the random starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }

    /// The robust moments of the rows.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mcd, Error> {
        let found = self.estimate(Rows { data: &data.into(), codes: None, classes: 1 })?;
        found.with_moments(|mut moments| Ok(moments.swap_remove(0)))
    }

    /// The robust moments of classes that share a covariance matrix. The search takes the same
    /// share of each class. For classes with their own covariances, [`fit`](Self::fit) each.
    pub fn fit_classes<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Mcd<ClassMoments>, Error> {
        let (data, labels) = (data.into(), labels.into());
        let found = self.estimate(Rows::of_classes(&data, &labels)?)?;
        found.with_moments(|moments| {
            Ok(ClassMoments::from_classes(labels.names().iter().zip(moments))?)
        })
    }

    pub(crate) fn estimate(&self, rows: Rows<'_>) -> Result<Mcd<Vec<Moments>>, Error> {
        let (n, p) = (rows.data.n(), rows.data.p());
        rows.data.check_size(0)?;
        check_rows(n, p, spare_rows(p, rows.classes))?;
        // This names a constant, or a cell that is not finite, which the copies of the search could not.
        ColumnMoments::new(rows.data)?.standard_deviations()?;
        let sample = Sample::new(rows, None, self.seed);
        let mut ignored = tied_variables(rows, &sample);
        let (mut rank, mut raw) = (p - ignored.len(), None);
        let mut share = 1.0;
        while rank > 0 && raw.is_none() {
            share = ((n + rank + rows.classes) / 2) as f64 / n as f64;
            let search = Search { ignored: &ignored, rank, share, seed: self.seed };
            let found = search.run(rows, &sample)?;
            let own_rank = found.ellipsoid.whitening.rank();
            if own_rank >= rank {
                raw = Some(found);
            } else if rank_of_all(rows, &ignored)? <= own_rank {
                // Variables that are collinear throughout only lower the dimension.
                rank = own_rank;
            } else {
                ignored = on_the_plane(&found.ellipsoid);
                rank = p - ignored.len();
            }
        }

        let size = |subset: &Subset| subset.ellipsoid.sizes().iter().sum();
        let subset_size = raw.as_ref().map_or(n, size);
        let log_determinant =
            raw.as_ref().map_or(0.0, |raw| raw.ellipsoid.whitening.log_determinant());
        let (kept, factor) = match raw {
            Some(raw) => reweighting::reweight(rows, raw, share, &ignored)?,
            None => (vec![true; n], 1.0),
        };
        let variables = rows.data.variables().select(&ignored).to_vec();
        Ok(Mcd {
            moments: rows.moments(&kept)?.into_iter().map(|class| class.inflated(factor)).collect(),
            set_aside: (0..n).filter(|&row| !kept[row]).collect(),
            subset_size,
            log_determinant,
            warnings: Vec::from_iter(
                (!ignored.is_empty()).then_some(Warning::ExactFit { variables }),
            ),
        })
    }
}

fn rank_of_all(rows: Rows<'_>, ignored: &[usize]) -> Result<usize, Error> {
    Ok(Ellipsoid::new(rows.moments(&vec![true; rows.data.n()])?, ignored)?.whitening.rank())
}

/// The variables whose commonest value in each class has too many of the sampled rows.
fn tied_variables(rows: Rows<'_>, sample: &Sample) -> Vec<usize> {
    let (x, sampled) = (rows.data.values(), sample.rows());
    let is_tied = |&j: &usize| {
        let mut cells: Vec<_> =
            sampled.iter().map(|&i| (rows.class(i), (x[(i, j)] + 0.0).to_bits())).collect();
        cells.sort_unstable();
        let (mut repeats, mut possible) = (0, 0);
        for class in cells.chunk_by(|a, b| a.0 == b.0) {
            repeats += class.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(1) - 1;
            possible += class.len() - 1;
        }
        repeats as f64 >= TIED * 0.5 * possible as f64
    };
    (0..x.ncols()).filter(is_tied).collect()
}

/// The variables that a flat ellipsoid leaves out, and those on which they depend in it. Taking all
/// of a relation keeps the result from depending on the order of the columns.
fn on_the_plane(flat: &Ellipsoid) -> Vec<usize> {
    let (covariance, inverse) = (pooled_covariance(&flat.classes), flat.whitening.inverse());
    let (slopes, dependent) =
        (product(inverse.as_ref(), covariance.as_ref()), flat.whitening.dependent());
    let deviation = |j: usize| covariance[(j, j)].sqrt();
    let explains = |i: usize, j: usize| slopes[(i, j)].abs() * deviation(i) > 1e-4 * deviation(j);
    let related: Vec<usize> =
        dependent.iter().copied().filter(|j| !flat.blank.contains(j)).collect();
    let is_involved =
        |&i: &usize| dependent.contains(&i) || related.iter().any(|&j| explains(i, j));
    (0..covariance.ncols()).filter(is_involved).collect()
}
