//! The choices that define an analysis.

use std::fmt;

/// How the loadings are estimated. S is the matrix, A the loadings and D the uniquenesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Method {
    /// The leading eigenvectors of S, each times the root of its eigenvalue.
    #[cfg_attr(feature = "serde", serde(rename = "pc"))]
    PrincipalComponent,
    /// The same of S − D, once, for the starting D: by default 1/sⁱⁱ, from the inverse of S.
    #[cfg_attr(feature = "serde", serde(rename = "paf-one-step"))]
    PrincipalFactorOneStep,
    /// That step and D = diag(S − AA′) in turn, to their limit.
    #[cfg_attr(feature = "serde", serde(rename = "paf"))]
    PrincipalFactor,
    /// Minimises the sum of squares of S − AA′ − D. It needs no inverse, and no distribution.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "minres"))]
    MinimumResidual,
    /// Minimises ln|Σ| + tr(Σ⁻¹S) for Σ = AA′ + D, and tests the fit.
    #[cfg_attr(feature = "serde", serde(rename = "ml"))]
    MaximumLikelihood,
}

/// How the factors are turned towards simple structure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Rotation {
    /// The factors stay as they were extracted.
    None,
    /// Orthogonal: maximises the variance of the squared loadings within each factor.
    Varimax,
    /// Orthogonal: maximises the sum of the fourth powers, and so favours a general factor.
    Quartimax,
    /// Orthogonal: the orthomax criterion with weight m/2, which evens out the factors.
    Equamax,
    /// Oblique: fits the varimax loadings to their signed fourth powers.
    Promax,
    /// Oblique: minimises the products of squared loadings within each variable (γ = 0).
    #[default]
    Oblimin,
}

/// How factor scores are estimated, for a pattern A, factor correlations Φ and uniquenesses D.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Scores {
    /// The weights R⁻¹AΦ, whose scores correlate most with the factors.
    #[default]
    Regression,
    /// The weights (AΦA′ + D)⁻¹AΦ: regression on the model's correlations.
    Thompson,
    /// The weights D⁻¹A(A′D⁻¹A)⁻¹: weighted least squares, which is unbiased.
    Bartlett,
}

/// How the number of factors is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Count {
    /// This many.
    Given(usize),
    /// Horn's count, and then each further factor that stands out from noise in what the others
    /// leave, provided that every factor has three variables of its own.
    #[default]
    Sequential,
    /// As many as there are eigenvalues of the correlations above chance (Horn). It misses factors
    /// that correlate strongly with others.
    Parallel,
    /// The number of components whose removal leaves the least mean squared partial correlation
    /// (Velicer's MAP).
    Map,
    /// As many as there are eigenvalues above their average (Kaiser's rule).
    AboveAverage,
    /// The fewest whose eigenvalues have this share of the total, such as 0.8.
    Variance(f64),
}

impl Rotation {
    /// Whether the factors may correlate.
    pub fn is_oblique(self) -> bool {
        matches!(self, Self::Promax | Self::Oblimin)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PrincipalComponent => "principal component",
            Self::PrincipalFactorOneStep => "one-step principal factor",
            Self::PrincipalFactor => "iterated principal factor",
            Self::MinimumResidual => "minimum residual",
            Self::MaximumLikelihood => "maximum likelihood",
        })
    }
}

impl fmt::Display for Rotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Regression => "regression",
            Self::Thompson => "Thompson",
            Self::Bartlett => "Bartlett",
        })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Given(_) => f.write_str("the number given"),
            Self::Sequential => f.write_str("sequential parallel analysis"),
            Self::Parallel => f.write_str("parallel analysis"),
            Self::Map => f.write_str("Velicer's MAP"),
            Self::AboveAverage => f.write_str("the rule of above-average eigenvalues"),
            Self::Variance(share) => write!(f, "a share of {share} of the variance"),
        }
    }
}

impl From<usize> for Count {
    fn from(factors: usize) -> Self {
        Self::Given(factors)
    }
}
