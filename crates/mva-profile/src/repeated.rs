//! The univariate analysis of variance for repeated measures.

use mva_linalg::Whitening;
use mva_stats::distribution::MauchlyW;
use mva_stats::{ChiSquaredTest, FTest};

use crate::Error;
use crate::squares::Squares;

/// The univariate F tests. They assume sphericity: that all differences between two measurements
/// have the same variance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RepeatedMeasures {
    /// The test that the means over all subjects are the same at all times.
    pub time: CorrectedTest,
    /// With classes, the test that their profiles are parallel.
    pub interaction: Option<CorrectedTest>,
    /// The test of sphericity, unless there are only two measurements, or too few subjects, or
    /// some are collinear.
    pub mauchly: Option<Mauchly>,
    /// Greenhouse and Geisser's ε, from 1/(p − 1) up to 1 under sphericity.
    pub greenhouse_geisser: f64,
    /// Huynh and Feldt's less conservative ε, with Lecoutre's correction, and at most 1.
    pub huynh_feldt: f64,
}

/// An F test, and its p-values when both degrees of freedom are multiplied by ε.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(from = "crate::saved::FlatCorrectedTest", into = "crate::saved::FlatCorrectedTest")
)]
#[non_exhaustive]
pub struct CorrectedTest {
    /// The test under sphericity.
    pub test: FTest,
    /// The p-value with Greenhouse and Geisser's ε.
    pub greenhouse_geisser_p_value: f64,
    /// The p-value with Huynh and Feldt's ε.
    pub huynh_feldt_p_value: f64,
}

/// Mauchly's test of sphericity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(from = "crate::saved::FlatMauchly", into = "crate::saved::FlatMauchly")
)]
#[non_exhaustive]
pub struct Mauchly {
    /// W = |S|/(tr S/k)ᵏ, for the covariance S of k orthonormal contrasts.
    pub w: f64,
    /// −(ν − (2k² + k + 2)/6k) ln W, on k(k + 1)/2 − 1 degrees of freedom. The p-value is
    /// not that of χ², but the exact one of W.
    pub test: ChiSquaredTest,
}

impl RepeatedMeasures {
    /// `within` whitens the sums of squares and products of the successive differences, if they were
    /// formed.
    pub(crate) fn new(squares: &Squares, within: Option<&Whitening>) -> Result<Self, Error> {
        let (k, [q, df]) = (squares.k as f64, squares.df);
        let greenhouse_geisser =
            ((squares.error / squares.error_norm).powi(2) / k).clamp(1.0 / k, 1.0);
        let dimensions = k * greenhouse_geisser;
        let huynh_feldt = match ((df + 1.0) * dimensions - 2.0) / (k * (df - dimensions)) {
            // One degree of freedom says nothing of sphericity, so the worst is assumed.
            _ if df == 1.0 => greenhouse_geisser,
            epsilon if df > dimensions && epsilon < 1.0 => epsilon.max(greenhouse_geisser),
            _ => 1.0,
        };
        let test = |effect: f64, q: f64| {
            let f = effect / squares.error * df / q;
            let at = |epsilon| FTest::new(f, epsilon * k * q, epsilon * k * df);
            Ok::<_, Error>(CorrectedTest {
                test: at(1.0)?,
                greenhouse_geisser_p_value: at(greenhouse_geisser)?.p_value,
                huynh_feldt_p_value: at(huynh_feldt)?.p_value,
            })
        };
        let within = within.filter(|within| squares.k > 1 && within.is_full_rank());
        Ok(Self {
            time: test(squares.time, 1.0)?,
            interaction: (q > 0.0).then(|| test(squares.interaction, q)).transpose()?,
            mauchly: within.map(|within| Mauchly::new(squares, within)).transpose()?,
            greenhouse_geisser,
            huynh_feldt,
        })
    }
}

impl Mauchly {
    fn new(squares: &Squares, within: &Whitening) -> Result<Self, Error> {
        let (k, [_, df]) = (squares.k as f64, squares.df);
        // As weights on the differences the contrasts are triangular, and the square of their
        // determinant is 1/(k + 1).
        let ln_determinant = within.log_determinant() - (k + 1.0).ln();
        let ln_w = (ln_determinant - k * (squares.error / k).ln()).min(0.0);
        let multiplier = df - (2.0 * k * k + k + 2.0) / (6.0 * k);
        let test = ChiSquaredTest {
            statistic: multiplier * ln_w.abs(),
            df: [k * (k + 1.0) / 2.0 - 1.0],
            p_value: MauchlyW::new(squares.k, df)?.cdf_at_ln(ln_w),
        };
        Ok(Self { w: ln_w.exp(), test })
    }
}
