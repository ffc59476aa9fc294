//! Classes that share one covariance matrix. They differ only along Fisher's axes.

use faer::{Mat, MatRef, RowRef};
use mva_core::DataError;
use mva_linalg::{Moments, fix_signs, product, svd};
use pulp::Simd;

use super::means::{clear_variable, degrees};
use super::{LEAST_REMAINDER, Means, Scratch, Sphering, pooled_covariance};
use crate::decision::NEVER;
use crate::fisher::Dimensions;
use crate::rows::Left;
use crate::tile::{Lanes, TILE, lanes, project, squared_gaps, squared_norms};

/// Past this squared distance, differences of squared distances start to lose digits.
const FAR: f64 = 1e4;

/// A singular value below this share of the largest is rounding: the means lie in a flat.
const FLAT: f64 = 1e-13;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pooled {
    pub(crate) means: Means,
    /// W and its band, as in [`Sphering`].
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) whitening: Mat<f64>,
    pub(crate) band: usize,
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::optional_matrix"))]
    pub(crate) covariance: Option<Mat<f64>>,
    /// The eigenvalues of E⁻¹H, and its p × s eigenvectors with unit pooled variance.
    pub(crate) eigenvalues: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) axes: Mat<f64>,
    /// g × s.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) centroids: Mat<f64>,
    /// How many axes the rule uses.
    pub(crate) used: usize,
}

impl Pooled {
    pub(crate) fn of_moments(
        classes: &[Moments],
        shrinkage: f64,
        dimensions: Dimensions,
    ) -> Result<Self, DataError> {
        let sphering = Sphering::of_covariance(pooled_covariance(classes), shrinkage)?;
        Ok(Self::new(Means::of_moments(classes), sphering, dimensions)?.0)
    }

    /// Plain LDA on the `selected` variables, for rows that have all.
    pub(crate) fn of_selection(classes: &[Moments], selected: &[usize]) -> Result<Self, DataError> {
        let narrowed: Vec<_> = classes.iter().map(|class| class.select(selected)).collect();
        Ok(Self::of_moments(&narrowed, 0.0, Dimensions::All)?.embedded(selected, classes[0].p()))
    }

    /// Also returns the structure coefficients.
    ///
    /// The SVD of the whitened means keeps small eigenvalues that forming H would lose.
    pub(crate) fn new(
        means: Means,
        sphering: Sphering,
        dimensions: Dimensions,
    ) -> Result<(Self, Mat<f64>), DataError> {
        let w = sphering.matrix.as_ref();
        let found = svd(product(w.transpose(), means.between_factor().transpose()).as_ref())?;
        let present = means.weights.iter().filter(|&&weight| weight > 0.0).count();
        let distinct = found.values.iter().take_while(|&&value| value >= FLAT * found.values[0]);
        let s = distinct.count().min(present.saturating_sub(1));
        let eigenvalues: Vec<f64> = found.values[..s].iter().map(|value| value * value).collect();
        if eigenvalues.iter().any(|&value| value > 1e200) {
            return Err(DataError::Numerical { routine: "comparison of the class means" });
        }
        let mut axes = product(w, found.u.subcols(0, s));
        let signs = fix_signs(axes.as_mut());
        let turn = Mat::from_fn(w.ncols(), s, |i, k| found.u[(i, k)] * signs[k]);
        let structure = sphering.structure(axes.as_ref(), turn.as_ref());
        let pooled = Self {
            centroids: product(means.offsets.as_ref(), axes.as_ref()),
            used: dimensions.count(&eigenvalues),
            whitening: sphering.matrix,
            band: sphering.band,
            covariance: sphering.covariance,
            means,
            eigenvalues,
            axes,
        };
        Ok((pooled, structure))
    }

    /// The same rule for rows of `p` variables, of which it was fitted on those `selected`.
    pub(crate) fn embedded(&self, selected: &[usize], p: usize) -> Self {
        let spread = |narrow: MatRef<'_, f64>| {
            let mut wide = Mat::zeros(p, narrow.ncols());
            selected
                .iter()
                .enumerate()
                .for_each(|(i, &j)| wide.row_mut(j).copy_from(narrow.row(i)));
            wide
        };
        let mut origin = vec![0.0; p];
        selected.iter().zip(&self.means.origin).for_each(|(&j, &mean)| origin[j] = mean);
        let offsets = spread(self.means.offsets.transpose()).transpose().to_owned();
        Self {
            means: Means { origin, offsets, weights: self.means.weights.clone() },
            whitening: spread(self.whitening.as_ref()),
            band: p,
            covariance: None,
            axes: spread(self.axes.as_ref()),
            ..self.clone()
        }
    }

    /// The fit without `row` of `class`, by a downdate of S, where the closed form breaks down.
    pub(crate) fn without(
        &self,
        row: RowRef<'_, f64>,
        class: usize,
        sizes: &[usize],
    ) -> Result<Self, DataError> {
        let full = self.covariance.as_ref().expect("a model with a closed form keeps S");
        let (size, df) = (sizes[class] as f64, degrees(sizes.iter().copied()) as f64);
        let mut means = self.means.clone();
        let p = row.ncols();
        let u = Vec::from_fn(p, |j| row[j] - means.origin[j] - means.offsets[(class, j)]);
        (0..p).for_each(|j| means.offsets[(class, j)] -= u[j] / (size - 1.0));
        let weight = size / (size - 1.0);
        let entry = |i: usize, j: usize| (df * full[(i, j)] - weight * (u[i] * u[j])) / (df - 1.0);
        let mut covariance = Mat::from_fn(p, p, entry);
        for j in 0..p {
            if covariance[(j, j)] < 1e-13 * full[(j, j)] {
                clear_variable(&mut covariance, j);
            }
        }
        Ok(Self::new(means, Sphering::of_covariance(covariance, 0.0)?, Dimensions::All)?.0)
    }

    /// The squared distances to the centroids on the first `count` axes. Returns the least.
    #[inline(always)]
    pub(super) fn on_axes<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        count: usize,
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> Lanes {
        project(simd, tile, &self.axes, &mut scratch.scores[..count]);
        squared_gaps(simd, &scratch.scores[..count], &scratch.centroids, distances);
        let mut least = Lanes::splat(NEVER);
        for (distance, &weight) in distances.iter_mut().zip(&self.means.weights) {
            if weight == 0.0 {
                *distance = Lanes::splat(NEVER);
            }
            least.lower_to(simd, distance);
        }
        least
    }

    #[inline(always)]
    pub(super) fn compare<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> Lanes {
        let least = self.on_axes(simd, tile, self.used, scratch, distances);
        if least.iter().fold(false, |any, &least| any | (least > FAR)) {
            for lane in (0..TILE).filter(|&lane| least[lane] > FAR) {
                self.compare_far(&scratch.scores[..self.used], lane, distances);
            }
        }
        least
    }

    /// Takes dₐ² − d_b² as (m_b − mₐ)′(2z − mₐ − m_b), in which the large |z|² never appears.
    #[cold]
    fn compare_far(&self, scores: &[Lanes], lane: usize, distances: &mut [Lanes]) {
        let excess = |a: usize, b: usize| -> f64 {
            let term = |(k, z): (usize, &Lanes)| {
                let (a, b) = (self.centroids[(a, k)], self.centroids[(b, k)]);
                (b - a) * ((z[lane] - a) + (z[lane] - b))
            };
            scores.iter().enumerate().map(term).sum()
        };
        let present = (0..distances.len()).filter(|&class| self.means.weights[class] > 0.0);
        let nearest = present.clone().reduce(|b, a| if excess(a, b) < 0.0 { a } else { b });
        present.for_each(|class| distances[class][lane] = excess(class, nearest.unwrap_or(class)));
    }

    /// The whole squared distance of each row to one class.
    #[inline(always)]
    fn whole<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        classes: &[usize; TILE],
        scratch: &mut Scratch,
    ) -> Lanes {
        // A product with zeros and ones picks each row's mean faster than looking it up would.
        for (class, members) in scratch.members.iter_mut().enumerate() {
            *members = lanes!(|l| if classes[l] == class { 1.0 } else { 0.0 });
        }
        project(simd, &scratch.members, &self.means.offsets, &mut scratch.centred);
        for (centred, row) in scratch.centred.iter_mut().zip(tile) {
            *centred = lanes!(|l| row[l] - centred[l]);
        }
        squared_norms(simd, &scratch.centred, &self.whitening, self.band)
    }

    /// Adds the part off the axes, which is the same for all classes, as measured from the nearest.
    #[inline(always)]
    pub(super) fn distances<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) {
        let least = self.on_axes(simd, tile, self.axes.ncols(), scratch, distances);
        let nearest = |l: usize| distances.iter().position(|d| d[l] == least[l]).unwrap_or(0);
        let whole = self.whole(simd, tile, &std::array::from_fn(nearest), scratch);
        for distance in distances.iter_mut() {
            *distance = lanes!(|l| whole[l] + (distance[l] - least[l]));
        }
    }

    /// In whitened variables, with u the row less its own mean, a = nᵢ/(nᵢ − 1) and ν = n − g,
    /// removing the row turns S⁻¹ into (ν − 1)/ν · (I + a·uu′/(ν − a|u|²)), and u into a·u.
    #[inline(always)]
    pub(super) fn leave_out<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        own: &Left<'_>,
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> [bool; TILE] {
        let s = self.axes.ncols();
        let whole = self.whole(simd, tile, &own.classes, scratch);
        let (scores, own_scores) = (&scratch.scores[..s], &mut scratch.own_scores[..s]);
        project(simd, &scratch.members, &self.centroids, own_scores);
        for (own_score, score) in own_scores.iter_mut().zip(scores) {
            *own_score = lanes!(|l| score[l] - own_score[l]);
        }
        let off_axes = lanes!(|l| whole[l] - distances[own.classes[l]][l]);
        let df = degrees(own.sizes.iter().copied()) as f64;
        // The only row of a class takes its class away, and leaves S as it is.
        let size = lanes!(|l| own.sizes[own.classes[l]] as f64);
        let a = lanes!(|l| if size[l] > 1.0 { size[l] / (size[l] - 1.0) } else { 0.0 });
        let scale = lanes!(|l| if size[l] > 1.0 { (df - 1.0) / df } else { 1.0 });
        let rest = lanes!(|l| df - a[l] * whole[l]);
        let gain = lanes!(|l| a[l] / rest[l]);
        for (class, distance) in distances.iter_mut().enumerate() {
            let mut along = off_axes;
            for (k, (own_score, score)) in own_scores.iter().zip(scores).enumerate() {
                along.add_product(simd, own_score, &score.less(simd, self.centroids[(class, k)]));
            }
            along.pin();
            *distance =
                lanes!(|l| scale[l] * (distance[l] + off_axes[l] + gain[l] * along[l] * along[l]));
        }
        for (l, &class) in own.classes.iter().enumerate() {
            let distance = (df - 1.0) * a[l] * gain[l] * whole[l];
            distances[class][l] = if size[l] > 1.0 { distance } else { NEVER };
        }
        std::array::from_fn(|l| rest[l] < LEAST_REMAINDER * df)
    }
}
