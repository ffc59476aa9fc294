//! Class means, and the variation about them.

use std::cell::OnceCell;

use faer::{Mat, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::{ColumnMoments, Moments, check_memory, cross_product, zeroed_matrix};

/// The class means as offsets from the grand mean, which keeps their digits far from the origin.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Means {
    pub(crate) origin: Vec<f64>,
    /// g × p.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) offsets: Mat<f64>,
    /// The weight of each class in H, on the scale of a covariance: nᵢ/(n − g). Zero without rows.
    pub(crate) weights: Vec<f64>,
}

/// The degrees of freedom within classes of these sizes, some of which may be empty.
pub(crate) fn degrees(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.map(|size| size.saturating_sub(1)).sum()
}

impl Means {
    pub(crate) fn of_moments(classes: &[Moments]) -> Self {
        Self::of_columns(&classes.iter().map(Moments::columns).collect::<Vec<_>>())
    }

    fn of_columns(classes: &[&ColumnMoments]) -> Self {
        let df = degrees(classes.iter().map(|class| class.n())).max(1) as f64;
        let weights = classes.iter().map(|class| class.n() as f64 / df).collect();
        let p = classes[0].means().len();
        let mut means = Self::known(
            Mat::from_fn(classes.len(), p, |k, j| classes[k].means()[j]).as_ref(),
            weights,
        );
        for (k, class) in classes.iter().enumerate() {
            for (j, residual) in class.mean_residuals().iter().enumerate() {
                means.offsets[(k, j)] += residual;
            }
        }
        means
    }

    pub(crate) fn known(means: MatRef<'_, f64>, weights: Vec<f64>) -> Self {
        let origin = weighted_mean(means, &weights);
        let offset = |k: usize, j| if weights[k] > 0.0 { means[(k, j)] - origin[j] } else { 0.0 };
        Self { offsets: Mat::from_fn(means.nrows(), means.ncols(), offset), origin, weights }
    }

    /// The g × p matrix D with D′D = H/(n − g).
    pub(crate) fn between_factor(&self) -> Mat<f64> {
        let centre = weighted_mean(self.offsets.as_ref(), &self.weights);
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        Mat::from_fn(roots.len(), centre.len(), |k, j| {
            roots[k] * (self.offsets[(k, j)] - centre[j])
        })
    }

    /// The g × p means themselves.
    pub(crate) fn matrix(&self) -> Mat<f64> {
        let (g, p) = self.offsets.shape();
        Mat::from_fn(g, p, |k, j| self.origin[j] + self.offsets[(k, j)])
    }
}

fn weighted_mean(rows: MatRef<'_, f64>, weights: &[f64]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    let mut means = vec![0.0; rows.ncols()];
    for (row, share) in rows.row_iter().zip(weights.iter().map(|weight| weight / total)) {
        means.iter_mut().zip(row.iter()).for_each(|(mean, value)| *mean += share * value);
    }
    means
}

/// E/(n − g), with exact zeros for a variable that varies within classes by rounding at most.
pub(crate) fn pooled_covariance(classes: &[Moments]) -> Mat<f64> {
    let p = classes[0].p();
    let factor = (degrees(classes.iter().map(Moments::n)).max(1) as f64).recip();
    let mut pooled = Mat::zeros(p, p);
    for class in classes {
        faer::zip!(&mut pooled, class.scatter())
            .for_each(|faer::unzip!(sum, own)| *sum += factor * *own);
    }
    for j in (0..p).filter(|&j| classes.iter().all(|class| is_flat(class.columns(), j))) {
        clear_variable(&mut pooled, j);
    }
    pooled
}

/// The roots of the diagonal of [`pooled_covariance`].
pub(crate) fn pooled_deviations(classes: &[Moments]) -> Vec<f64> {
    let df = degrees(classes.iter().map(Moments::n)).max(1) as f64;
    let deviation = |j: usize| {
        let varies = !classes.iter().all(|class| is_flat(class.columns(), j));
        let variance: f64 = classes.iter().map(|class| class.scatter()[(j, j)] / df).sum();
        if varies { variance.sqrt() } else { 0.0 }
    };
    (0..classes[0].p()).map(deviation).collect()
}

pub(super) fn is_flat(class: &ColumnMoments, j: usize) -> bool {
    class.n() < 2 || class.is_constant(j)
}

pub(super) fn clear_variable(covariance: &mut Mat<f64>, j: usize) {
    covariance.col_mut(j).fill(0.0);
    covariance.row_mut(j).fill(0.0);
}

/// Whether `n` rows take so much less room than the moments of `p` variables in `g` classes that a
/// fit is better given the rows: with more variables than rows, or with many small classes.
pub fn prefers_rows(n: usize, p: usize, g: usize) -> bool {
    /// Moments of up to this many numbers (128 MB) are no burden.
    const MODEST: usize = 1 << 24;
    let rows_of_moments = g.saturating_mul(p);
    p > n || (rows_of_moments > 2 * n && rows_of_moments.saturating_mul(p) > MODEST)
}

/// Rows less their class means and sorted by class, for data of which [`prefers_rows`] holds.
pub(crate) struct Residuals {
    pub(crate) classes: Vec<ColumnMoments>,
    pub(crate) means: Means,
    /// The pooled standard deviations; zero for a variable that is constant within classes.
    pub(crate) deviations: Vec<f64>,
    /// Z′, so that the long side is contiguous.
    rows: Mat<f64>,
    gram: OnceCell<Mat<f64>>,
}

impl Residuals {
    /// Takes the rows of `x` that are listed for each class.
    pub(crate) fn new(x: MatRef<'_, f64>, members: &[Vec<usize>]) -> Result<Self, DataError> {
        let rows = members.concat();
        let (n, p) = (rows.len(), x.ncols());
        // The peak of a fit: the rows, the axes that they span, and a few square matrices.
        let (long, short) = (n.max(p) as u128, n.min(p) as u128);
        check_memory(short * (3 * long + 5 * short), "the rows and their products")?;
        let mut z = zeroed_matrix(p, n, "a copy of the data")?;
        // A strip of columns stays in cache, however they are stored.
        for strip in (0..p).step_by(256).map(|first| first..p.min(first + 256)) {
            for (i, &row) in rows.iter().enumerate() {
                z.get_mut(strip.clone(), i).copy_from(x.get(row, strip.clone()).transpose());
            }
        }
        let (mut classes, mut squares, mut first) = (Vec::new(), vec![0.0; p], 0);
        for own in members {
            let class = ColumnMoments::new(Data::new(z.subcols(first, own.len()).transpose()))?;
            for i in first..first + own.len() {
                let means = class.means().iter().zip(class.mean_residuals());
                let cells = z.col_as_slice_mut(i).iter_mut().zip(&mut squares).zip(means);
                for ((value, square), (mean, residual)) in cells {
                    *value = (*value - mean) - residual;
                    *square += *value * *value;
                }
            }
            first += own.len();
            classes.push(class);
        }
        let df = degrees(members.iter().map(Vec::len)).max(1) as f64;
        let scales = |(j, &squares): (usize, &f64)| {
            if classes.iter().all(|class| is_flat(class, j)) {
                (0.0, 0.0)
            } else {
                (squares.sqrt().recip(), (squares / df).sqrt())
            }
        };
        let (factors, deviations): (Vec<f64>, _) = squares.iter().enumerate().map(scales).unzip();
        for i in 0..n {
            z.col_as_slice_mut(i)
                .iter_mut()
                .zip(&factors)
                .for_each(|(value, factor)| *value *= factor);
        }
        let means = Means::of_columns(&classes.iter().collect::<Vec<_>>());
        Ok(Self { classes, means, deviations, rows: z, gram: OnceCell::new() })
    }

    /// The first variable that is constant within classes.
    pub(crate) fn first_constant(&self) -> Option<usize> {
        self.deviations.iter().position(|&deviation| deviation == 0.0)
    }

    /// Whether there are more variables than rows, so that no p × p matrix should be formed.
    pub(crate) fn is_wide(&self) -> bool {
        self.rows.nrows() > self.rows.ncols()
    }

    /// The pooled covariance matrix.
    pub(crate) fn covariance(&self) -> Mat<f64> {
        let mut covariance = cross_product(self.scaled());
        for (j, across) in self.deviations.iter().enumerate() {
            let column = covariance.col_as_slice_mut(j).iter_mut().zip(&self.deviations);
            column.for_each(|(entry, down)| *entry *= down * across);
        }
        covariance
    }

    /// Z, scaled so that Z′Z is the pooled correlation matrix.
    pub(crate) fn scaled(&self) -> MatRef<'_, f64> {
        self.rows.transpose()
    }

    /// ZZ′.
    pub(crate) fn gram(&self) -> MatRef<'_, f64> {
        self.gram.get_or_init(|| cross_product(self.rows.as_ref())).as_ref()
    }

    /// The means and the pooled covariance matrix of some of the variables.
    pub(crate) fn select(&self, columns: &[usize]) -> (Means, Mat<f64>) {
        let Means { origin, offsets, weights } = &self.means;
        let means = Means {
            origin: columns.iter().map(|&j| origin[j]).collect(),
            offsets: Mat::from_fn(weights.len(), columns.len(), |k, j| offsets[(k, columns[j])]),
            weights: weights.clone(),
        };
        let entry = |i: usize, j: usize| self.rows[(columns[j], i)] * self.deviations[columns[j]];
        (means, cross_product(Mat::from_fn(self.rows.ncols(), columns.len(), entry).as_ref()))
    }

    /// The rows of each of `g` classes, among those that are `used`.
    pub(crate) fn members(
        codes: &[u32],
        g: usize,
        used: impl Iterator<Item = usize>,
    ) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); g];
        used.for_each(|row| members[codes[row] as usize].push(row));
        members
    }
}
