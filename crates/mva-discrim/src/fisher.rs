//! Fisher's discriminant functions.

use faer::{Mat, MatRef};
use mva_stats::{ChiSquaredTest, count_for_share};

use crate::Error;
use crate::geometry::Pooled;

/// How many of Fisher's functions a rule uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Dimensions {
    #[default]
    All,
    First(usize),
    /// The fewest whose eigenvalues reach this share of the sum.
    Share(f64),
}

impl Dimensions {
    pub(crate) fn check(self, most: usize) -> Result<(), Error> {
        match self {
            Self::All => Ok(()),
            Self::First(count) => Error::check(
                (1..=most).contains(&count),
                "the number of dimensions",
                format_args!("between 1 and {most} (the lesser of variables and classes − 1)"),
                count as f64,
            ),
            Self::Share(share) => {
                let what = "the share of the eigenvalues";
                Error::check(share > 0.0 && share <= 1.0, what, "above 0 and at most 1", share)
            }
        }
    }

    pub(crate) fn count(self, eigenvalues: &[f64]) -> usize {
        let wanted = match self {
            Self::First(count) => count,
            Self::Share(share) if share < 1.0 => {
                count_for_share(eigenvalues, eigenvalues.iter().sum(), share)
            }
            Self::Share(_) | Self::All => usize::MAX,
        };
        wanted.min(eigenvalues.len())
    }
}

/// The s linear functions that best separate the classes: at most the lesser of p and g − 1.
///
/// With shrinkage, everything here refers to the shrunken covariance matrix.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fisher {
    pub(crate) eigenvalues: Vec<f64>,
    pub(crate) proportions: Vec<f64>,
    pub(crate) canonical_correlations: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) coefficients: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) standardized: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) structure: Mat<f64>,
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) centroids: Mat<f64>,
    pub(crate) tests: Vec<DimensionTest>,
}

/// The test that one function and all after it separate nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DimensionTest {
    /// Wilks' Λ = ∏ 1/(1 + λ) over those functions.
    pub wilks: f64,
    /// Bartlett's χ² = −(n − 1 − (p + g)/2) ln Λ.
    pub test: ChiSquaredTest,
}

impl Fisher {
    /// `n` is the sample size, where the tests apply.
    pub(crate) fn new(
        pooled: &Pooled,
        structure: Mat<f64>,
        deviations: &[f64],
        n: Option<usize>,
    ) -> Result<Self, Error> {
        let (eigenvalues, axes) = (&pooled.eigenvalues, &pooled.axes);
        let (rank, g) = (pooled.whitening.ncols(), pooled.centroids.nrows());
        let total = eigenvalues.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let test = |first: usize, n: usize| {
            let logs: f64 = eigenvalues[first..].iter().map(|value| value.ln_1p()).sum();
            let statistic = (n as f64 - 1.0 - (rank + g) as f64 / 2.0) * logs;
            let test = ChiSquaredTest::new(statistic, ((rank - first) * (g - 1 - first)) as f64)?;
            Ok(DimensionTest { wilks: (-logs).exp(), test })
        };
        let tests = (0..eigenvalues.len()).filter_map(|first| Some(test(first, n?)));
        Ok(Self {
            eigenvalues: eigenvalues.clone(),
            proportions: eigenvalues.iter().map(|value| value / total).collect(),
            canonical_correlations: eigenvalues.iter().map(|v| (v / (1.0 + v)).sqrt()).collect(),
            coefficients: axes.clone(),
            standardized: Mat::from_fn(axes.nrows(), axes.ncols(), |j, k| {
                axes[(j, k)] * deviations[j]
            }),
            structure,
            centroids: pooled.centroids.clone(),
            tests: tests.collect::<Result<_, Error>>()?,
        })
    }

    /// The non-zero eigenvalues of E⁻¹H, largest first.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// Each eigenvalue's share of their sum.
    pub fn proportions(&self) -> &[f64] {
        &self.proportions
    }

    /// √(λ/(1 + λ)): the correlation of each function with the classes.
    pub fn canonical_correlations(&self) -> &[f64] {
        &self.canonical_correlations
    }

    /// The raw coefficients, p × s, which give each function a pooled variance of 1.
    pub fn coefficients(&self) -> MatRef<'_, f64> {
        self.coefficients.as_ref()
    }

    /// The coefficients times the pooled standard deviations of the variables, p × s.
    pub fn standardized_coefficients(&self) -> MatRef<'_, f64> {
        self.standardized.as_ref()
    }

    /// The pooled correlations within classes of the variables with the functions, p × s.
    pub fn structure(&self) -> MatRef<'_, f64> {
        self.structure.as_ref()
    }

    /// The mean scores of the classes, g × s.
    pub fn centroids(&self) -> MatRef<'_, f64> {
        self.centroids.as_ref()
    }

    /// A test for each function. There are none with shrinkage, with known parameters, or with
    /// more variables than degrees of freedom.
    pub fn tests(&self) -> &[DimensionTest] {
        &self.tests
    }
}
