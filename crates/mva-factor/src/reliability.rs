//! The reliability of the scale that each factor's items form.

use mva_core::faer::MatRef;

use crate::sample::Sample;

/// A standardised loading of at least this size is salient.
pub(crate) const SALIENT: f64 = 0.3;

/// The items of one factor, and the reliability of their sum.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Scale {
    /// The variables whose largest standardised loading is on this factor, and at least 0.3 in size.
    pub items: Vec<usize>,
    /// Those of the items that load negatively, and so count in reverse.
    pub reversed: Vec<usize>,
    /// Cronbach's α of the items in their own units, if there are two or more. A given correlation
    /// matrix has lost the units, and so has none.
    pub alpha: Option<f64>,
    /// α from the correlations that were analysed; from polychoric ones it is ordinal α.
    pub standardized_alpha: Option<f64>,
}

/// The factor on which a variable loads most.
pub(crate) fn main_factor(loadings: MatRef<'_, f64>, variable: usize) -> usize {
    let size = |k: &usize| loadings[(variable, *k)].abs();
    (0..loadings.ncols()).rev().max_by(|j, k| size(j).total_cmp(&size(k))).unwrap_or(0)
}

/// A scale for each column of the standardised `pattern`.
pub(crate) fn scales(pattern: MatRef<'_, f64>, sample: &Sample<'_>) -> Vec<Scale> {
    let homes = Vec::from_fn(sample.p(), |i| main_factor(pattern, i));
    let scale = |k: usize| {
        let belongs = |&i: &usize| homes[i] == k && pattern[(i, k)].abs() >= SALIENT;
        let items: Vec<usize> = (0..sample.p()).filter(belongs).collect();
        let key = |i: usize| pattern[(i, k)].signum();
        let largest = items.iter().fold(0.0, |largest, &i| sample.deviations[i].max(largest));
        Scale {
            reversed: items.iter().copied().filter(|&i| key(i) < 0.0).collect(),
            alpha: alpha(&items, sample.pearson(), &|i| key(i) * sample.deviations[i] / largest)
                .filter(|_| sample.has_units),
            standardized_alpha: alpha(&items, sample.correlations.as_ref(), &key),
            items,
        }
    };
    Vec::from_fn(pattern.ncols(), scale)
}

/// k/(k − 1)·(1 − Σ variances/variance of the sum), for items with these signed deviations.
fn alpha(items: &[usize], r: MatRef<'_, f64>, deviation: &dyn Fn(usize) -> f64) -> Option<f64> {
    let weights: Vec<(usize, f64)> = items.iter().map(|&i| (i, deviation(i))).collect();
    let with_all = |j: usize| weights.iter().map(|&(i, weight)| weight * r[(i, j)]).sum::<f64>();
    let of_sum = weights.iter().map(|&(j, weight)| weight * with_all(j)).sum::<f64>();
    let of_items = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>();
    let k = items.len() as f64;
    (k >= 2.0 && of_sum > 0.0).then(|| k / (k - 1.0) * (1.0 - of_items / of_sum))
}
