//! The combinations of the measurements that the tests work on.

use mva_core::Names;
use mva_core::faer::Mat;

/// Weights with a named row for each combination.
pub(crate) struct Combinations {
    pub(crate) weights: Mat<f64>,
    pub(crate) names: Names,
}

/// The p − 1 successive differences.
pub(crate) fn differences(variables: &Names) -> Combinations {
    let p = variables.len();
    Combinations {
        weights: Mat::from_fn(p - 1, p, |i, j| f64::from(j == i + 1) - f64::from(j == i)),
        names: (1..p).map(|j| difference_name(variables, j)).collect(),
    }
}

/// The name of measurement `j` less the one before it.
pub(crate) fn difference_name(variables: &Names, j: usize) -> String {
    format!("{} - {}", variables.get(j), variables.get(j - 1))
}

/// The sum, then the polynomial trends.
pub(crate) fn sum_and_trends(times: &[f64], degree: usize) -> Combinations {
    let trends = polynomials(times, degree);
    let weight = |i: usize, j: usize| if i == 0 { 1.0 } else { trends[i][j] };
    Combinations {
        weights: Mat::from_fn(1 + degree, times.len(), weight),
        names: std::iter::once("row sum".into()).chain((1..=degree).map(trend_name)).collect(),
    }
}

pub(crate) fn trend_name(degree: usize) -> String {
    match degree {
        1..=3 => ["Linear", "Quadratic", "Cubic"][degree - 1].into(),
        _ => format!("Degree {degree}"),
    }
}

/// Orthonormal (Helmert) contrasts of the measurements, as weights on their k differences.
pub(crate) fn orthonormal_of_differences(k: usize) -> Mat<f64> {
    let length = |i: usize| (((i + 1) * (i + 2)) as f64).sqrt();
    Mat::from_fn(k, k, |i, j| if j <= i { (j + 1) as f64 / length(i) } else { 0.0 })
}

/// The orthonormal polynomials of degree 0 to `degree` at the times.
///
/// Each is the last times t, made orthogonal twice; plain powers of t lose every digit by degree 20.
fn polynomials(times: &[f64], degree: usize) -> Vec<Vec<f64>> {
    let ends = [f64::min, f64::max].map(|end| times.iter().copied().fold(times[0], end));
    let (middle, reach) = (ends[0].midpoint(ends[1]), ends[1].midpoint(-ends[0]));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut found = vec![vec![(times.len() as f64).sqrt().recip(); times.len()]];
    for last in 0..degree {
        let raised = found[last].iter().zip(times);
        let mut next: Vec<f64> = raised.map(|(value, t)| value * ((t - middle) / reach)).collect();
        for earlier in found.iter().chain(&found) {
            let overlap = dot(earlier, &next);
            next.iter_mut().zip(earlier).for_each(|(next, earlier)| *next -= overlap * earlier);
        }
        let length = dot(&next, &next).sqrt();
        found.push(next.iter().map(|value| value / length).collect());
    }
    found
}
