//! Where the classes lie, and how distances to them are measured.

mod low_rank;
mod means;
mod pooled;
mod separate;
mod sphering;

use std::borrow::Cow;

use faer::Mat;
use mva_linalg::Moments;
use pulp::Simd;

pub(crate) use self::low_rank::{class_ledoit_wolf, suits_low_rank};
pub use self::means::prefers_rows;
pub(crate) use self::means::{Means, Residuals, degrees, pooled_covariance, pooled_deviations};
pub(crate) use self::pooled::Pooled;
pub(crate) use self::separate::{Ellipsoid, Separate, Subspace, class_covariances};
pub(crate) use self::sphering::{Sphering, separates};
use crate::Error;
use crate::fisher::Dimensions;
use crate::rows::Left;
use crate::stepwise::{Search, Sweeps, Verdicts};
use crate::tile::{Lanes, TILE};

/// If removing a row leaves less than this of a determinant, the downdate has too few digits.
const LEAST_REMAINDER: f64 = 1e-8;

/// How a geometry is fitted, kept so that cross-validation can do it again.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Method {
    Linear { shrinkage: f64, dimensions: Dimensions },
    Quadratic { shrinkage: Vec<f64>, pooling: f64 },
    Stepwise(Search),
}

impl Method {
    /// Fits on part of a sample. Whatever that part cannot support, class or variable, is left out.
    pub(crate) fn refit(&self, classes: &[Moments]) -> Result<Geometry, Error> {
        Ok(match self {
            Self::Linear { shrinkage, dimensions } => {
                Geometry::Pooled(Pooled::of_moments(classes, *shrinkage, *dimensions)?)
            }
            Self::Quadratic { shrinkage, pooling } => {
                Geometry::Separate(Separate::of_moments(classes, shrinkage, *pooling)?)
            }
            Self::Stepwise(search) => {
                let selected =
                    search.run(Sweeps::of_moments(classes), &mut Verdicts::default())?.selected;
                Geometry::Pooled(Pooled::of_selection(classes, &selected)?)
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[expect(clippy::large_enum_variant, reason = "there is one for each model")]
pub(crate) enum Geometry {
    Pooled(Pooled),
    Separate(Separate),
}

/// Working space for one tile.
pub(crate) struct Scratch {
    centred: Vec<Lanes>,
    scores: Vec<Lanes>,
    own_scores: Vec<Lanes>,
    /// For each class, 1 in the rows that are measured from it.
    members: Vec<Lanes>,
    /// The centroids in columns.
    centroids: Mat<f64>,
}

impl Scratch {
    /// `is_whole` says whether pooled distances are wanted off Fisher's axes too.
    pub(crate) fn new(geometry: &Geometry, p: usize, g: usize, is_whole: bool) -> Self {
        let (centred, members, centroids) = match geometry {
            Geometry::Pooled(pooled) if is_whole => (p, g, pooled.centroids.transpose().to_owned()),
            Geometry::Pooled(pooled) => (0, 0, pooled.centroids.transpose().to_owned()),
            Geometry::Separate(_) => (p, 0, Mat::new()),
        };
        let (zeros, s) = (|len| vec![Lanes::ZERO; len], centroids.nrows());
        let (centred, scores, own_scores) = (zeros(centred), zeros(s), zeros(s.min(members)));
        Self { centred, scores, own_scores, members: zeros(members), centroids }
    }
}

impl Geometry {
    /// The geometry of a linear model.
    pub(crate) fn pooled(&self) -> &Pooled {
        match self {
            Self::Pooled(pooled) => pooled,
            Self::Separate(_) => unreachable!("fitting and loading give LDA a pooled geometry"),
        }
    }

    /// What the rows of a tile are measured from.
    pub(crate) fn origin(&self, p: usize) -> Cow<'_, [f64]> {
        match self {
            Self::Pooled(pooled) => Cow::Borrowed(&pooled.means.origin),
            Self::Separate(_) => Cow::Owned(vec![0.0; p]),
        }
    }

    /// The number of dimensions in which distances are measured.
    pub(crate) fn rank(&self) -> usize {
        match self {
            Self::Pooled(pooled) => pooled.whitening.ncols(),
            Self::Separate(separate) => separate.rank,
        }
    }

    /// Whether the class could not be fitted, and so is never assigned.
    pub(crate) fn lacks(&self, class: usize) -> bool {
        match self {
            Self::Pooled(pooled) => pooled.means.weights[class] == 0.0,
            Self::Separate(separate) => separate.classes[class].is_none(),
        }
    }

    /// About how many multiply-adds a row takes, with or without its whole distance.
    pub(crate) fn row_work(&self, whole: bool) -> usize {
        let (p, g, norms) = match self {
            Self::Pooled(pooled) => (pooled.axes.nrows(), pooled.centroids.nrows(), whole.into()),
            Self::Separate(separate) => {
                (separate.rank, separate.classes.len(), separate.classes.len())
            }
        };
        p * (g + 16) + 32 * g + norms * p * self.rank() / 2
    }

    pub(crate) fn subtract_half_log_determinants(&self, offsets: &mut [f64]) {
        if let Self::Separate(separate) = self {
            for (offset, class) in offsets.iter_mut().zip(&separate.classes) {
                *offset -= class.as_ref().map_or(0.0, |class| 0.5 * class.log_determinant);
            }
        }
    }

    /// Each row's squared Mahalanobis distance to each class.
    #[inline(always)]
    pub(crate) fn distances<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) {
        match self {
            Self::Pooled(pooled) => pooled.distances(simd, tile, scratch, distances),
            Self::Separate(separate) => _ = separate.distances(simd, tile, scratch, distances),
        }
    }

    /// The squared distances that the rule uses, up to a constant for each row. Returns the least.
    #[inline(always)]
    pub(crate) fn compare<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> Lanes {
        match self {
            Self::Pooled(pooled) => pooled.compare(simd, tile, scratch, distances),
            Self::Separate(separate) => separate.distances(simd, tile, scratch, distances),
        }
    }

    /// The squared distances in all directions in which the classes differ.
    #[inline(always)]
    pub(crate) fn on_all_axes<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) {
        match self {
            Self::Pooled(pooled) => {
                pooled.on_axes(simd, tile, pooled.axes.ncols(), scratch, distances)
            }
            Self::Separate(separate) => separate.distances(simd, tile, scratch, distances),
        };
    }

    /// Turns those into the distances under the fit without each row, plus the change in the log
    /// determinant if wanted.
    ///
    /// Returns the rows without which a covariance matrix is, or is nearly, singular.
    #[inline(always)]
    pub(crate) fn leave_out<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        own: &Left<'_>,
        with_determinants: bool,
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> [bool; TILE] {
        match self {
            Self::Pooled(pooled) => pooled.leave_out(simd, tile, own, scratch, distances),
            Self::Separate(separate) => separate.leave_out(own, with_determinants, distances),
        }
    }
}
