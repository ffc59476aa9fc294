//! From the half of the rows that the search found to all those that belong with them.

use super::search::Subset;
use crate::Error;
use crate::distribution::{ChiSquared, HotellingT2};
use crate::ellipsoid::{Ellipsoid, Null, Rows};

/// The share of normal rows that is set aside with the outliers.
const TRIMMED: f64 = 0.025;

/// Readmission ends after this many rounds, or when a round adds under one row in `FEW`.
const ROUNDS: usize = 20;
const FEW: usize = 500;

/// The rows that are kept, and the factor that makes their covariances consistent for normal data.
///
/// The first cut is Cerioli's (2010), by the distribution that Hardin and Rocke found for distances
/// from the raw estimate. In a small sample it still leaves out good rows, which then look farther
/// out than they are. So rows are readmitted for as long as the rest predict them.
pub(super) fn reweight(
    rows: Rows<'_>,
    raw: Subset,
    share: f64,
    ignored: &[usize],
) -> Result<(Vec<bool>, f64), Error> {
    let (n, p) = (rows.data.n(), raw.ellipsoid.whitening.rank());
    let df = wishart_degrees(n + 1 - rows.classes, p, share)?;
    let cut = consistency(p, share)? * HotellingT2::new(p, df)?.upper_quantile(TRIMMED)?;
    let mut kept = raw.kept;
    let distances = raw.ellipsoid.distances(rows)?;
    kept.iter_mut().zip(distances).for_each(|(is_kept, distance)| *is_kept |= distance <= cut);

    let factor = consistency(p, 1.0 - TRIMMED)?;
    for _ in 0..ROUNDS {
        let ellipsoid = Ellipsoid::new(rows.moments(&kept)?, ignored)?;
        let sizes = ellipsoid.sizes();
        let limits = Null::new(&sizes, ellipsoid.whitening.rank())?.limits(TRIMMED, false)?;
        let mut admitted = 0;
        for (row, distance) in ellipsoid.distances(rows)?.into_iter().enumerate() {
            if !kept[row] && distance <= factor * limits[rows.class(row)] {
                kept[row] = true;
                admitted += 1;
            }
        }
        if admitted <= n / FEW {
            break;
        }
    }
    Ok((kept, factor))
}

/// The central `share` of a normal distribution has its covariances divided by this.
fn consistency(p: usize, share: f64) -> Result<f64, Error> {
    let radius = ChiSquared::new(p as f64)?.quantile(share)?;
    Ok(share / ChiSquared::new(p as f64 + 2.0)?.cdf(radius))
}

/// The degrees of freedom of the Wishart matrix that varies as much as the raw estimate does.
///
/// The asymptotic variance of its diagonal is Croux and Haesbroeck's (1999), and the adjustment for
/// small samples is Hardin and Rocke's (2005).
fn wishart_degrees(n: usize, p: usize, share: f64) -> Result<f64, Error> {
    let c = consistency(p, share)?;
    let (n, p) = (n as f64, p as f64);
    let radius = ChiSquared::new(p)?.quantile(share)?;
    let c2 = -ChiSquared::new(p + 2.0)?.cdf(radius) / 2.0;
    let c3 = -ChiSquared::new(p + 4.0)?.cdf(radius) / 2.0;
    let b1 = -2.0 * c * c3 / share;
    let b2 = 0.5 + c / share * (c3 - radius / p * (c2 + share / 2.0));
    let v1 = share * b1 * b1 * ((1.0 - share) * (c * radius / p - 1.0).powi(2) - 1.0)
        - 2.0 * c3 * c * c * (3.0 * (b1 - p * b2).powi(2) + (p + 2.0) * b2 * (2.0 * b1 - p * b2));
    let v2 = n * (b1 * (b1 - p * b2) * share * c).powi(2);
    let asymptotic = 2.0 * v2 / (c * c * v1);
    // The adjustment was fitted to small problems, and would fall below 1 far beyond them.
    let adjustment = (0.725 - 0.00663 * p - 0.0780 * n.ln()).exp().max(1.0);
    // With few rows for each variable the search fits its subset too well. Shrinking by this factor,
    // which the simulation of false alarms chose, keeps those near their level.
    let shrinkage = (1.0 - 1.5 * p / n).max(0.0);
    Ok(p + 1.0 + shrinkage * (asymptotic * adjustment - p - 1.0).max(0.0))
}
