//! Distances and linkages straight from their definitions, and data to try them on.

use mva_cluster::faer::Mat;
use mva_cluster::{Hierarchical, Linkage, Metric};
use mva_tests::normal_matrix;

pub(crate) type Square = Vec<Vec<f64>>;

pub(crate) const AGGLOMERATIVE: [Linkage; 10] = [
    Linkage::Single,
    Linkage::Complete,
    Linkage::Average,
    Linkage::AverageSquared,
    Linkage::Weighted,
    Linkage::Centroid,
    Linkage::Median,
    Linkage::Ward,
    Linkage::Flexible { beta: Linkage::DEFAULT_BETA },
    Linkage::LanceWilliams { alpha: [0.4, 0.7], beta: -0.1, gamma: 0.15 },
];

pub(crate) fn every_linkage() -> impl Iterator<Item = Linkage> {
    AGGLOMERATIVE.into_iter().chain([Linkage::Divisive])
}

/// Noise about five centres; if `tied`, rounded to few distinct values.
pub(crate) fn blobs(n: usize, p: usize, seed: u64, tied: bool) -> Mat<f64> {
    let (noise, centres) = (normal_matrix(n, p, seed), normal_matrix(5, p, !seed));
    let value = |i: usize, j: usize| noise[(i, j)] + 2.0 * centres[(i % 5, j)];
    Mat::from_fn(n, p, |i, j| if tied { value(i, j).round() } else { value(i, j) })
}

pub(crate) fn distance(metric: Metric, x: &[f64], y: &[f64]) -> f64 {
    let sizes = || x.iter().zip(y).map(|(x, y)| (x - y).abs());
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    let cosine = |x: &[f64], y: &[f64]| dot(x, y) / (dot(x, x) * dot(y, y)).sqrt();
    let centred = |x: &[f64]| {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        x.iter().map(|x| x - mean).collect::<Vec<_>>()
    };
    match metric {
        Metric::Euclidean => distance(Metric::SquaredEuclidean, x, y).sqrt(),
        Metric::SquaredEuclidean => sizes().map(|d| d * d).sum(),
        Metric::Manhattan => sizes().sum(),
        Metric::Chebyshev => sizes().fold(0.0, f64::max),
        Metric::Minkowski(q) => sizes().map(|d| d.powf(q)).sum::<f64>().powf(q.recip()),
        Metric::Cosine => 1.0 - cosine(x, y),
        Metric::Correlation => 1.0 - cosine(&centred(x), &centred(y)),
        Metric::AbsCorrelation => 1.0 - cosine(&centred(x), &centred(y)).abs(),
        other => panic!("{other} distances are compared with R's"),
    }
}

pub(crate) fn square(metric: Metric, x: &Mat<f64>) -> Square {
    let rows: Square = x.row_iter().map(|row| row.iter().copied().collect()).collect();
    rows.iter().map(|x| rows.iter().map(|y| distance(metric, x, y)).collect()).collect()
}

pub(crate) fn condensed(d: &Square) -> Vec<f64> {
    d.iter().enumerate().flat_map(|(i, row)| row[i + 1..].to_vec()).collect()
}

/// Replays the merges of a tree by the textbook recurrence, asserting that each joins a least pair
/// at its true height. That determines the tree where there are no ties.
#[track_caller]
pub(crate) fn assert_minimal(tree: &Hierarchical, mut d: Square) {
    use Linkage::*;
    let (n, linkage) = (d.len(), tree.linkage());
    let power = if matches!(linkage, Ward | Centroid | Median | AverageSquared) { 2 } else { 1 };
    d.iter_mut().flatten().for_each(|d| *d = d.powi(power));
    let (mut live, mut homes): (Vec<_>, Vec<_>) = ((0..n).collect(), (0..n).collect());
    let mut sizes = vec![1.0; n];
    assert_eq!(tree.n(), n);
    for (step, merge) in tree.merges().iter().enumerate() {
        let (left, right) = (homes[merge.left], homes[merge.right]);
        let (a, b) = (usize::min(left, right), usize::max(left, right));
        let rows = live.iter().enumerate().map(|(place, &i): (_, &usize)| {
            live[..place].iter().fold(f64::INFINITY, |least, &j| least.min(d[i][j]))
        });
        let (least, own) = (rows.fold(f64::INFINITY, f64::min), d[a][b]);
        for found in [own, merge.height.powi(power)] {
            let error = (found - least).abs();
            assert!(
                error <= 1e-10 * least.abs() + 1e-14,
                "{linkage}, step {step}: {found}, {least}"
            );
        }
        live.retain(|&cluster| cluster != b);
        let (na, nb) = (sizes[a], sizes[b]);
        for &c in live.iter().filter(|&&c| c != a) {
            let (nc, both) = (sizes[c], na + nb);
            let [first, second, beta, gamma] = match linkage {
                Single => [0.5, 0.5, 0.0, -0.5],
                Complete => [0.5, 0.5, 0.0, 0.5],
                Average | AverageSquared => [na / both, nb / both, 0.0, 0.0],
                Weighted => [0.5, 0.5, 0.0, 0.0],
                Centroid => [na / both, nb / both, -na * nb / (both * both), 0.0],
                Median => [0.5, 0.5, -0.25, 0.0],
                Ward => [na + nc, nb + nc, -nc, 0.0].map(|weight| weight / (both + nc)),
                Flexible { beta } => [(1.0 - beta) / 2.0, (1.0 - beta) / 2.0, beta, 0.0],
                LanceWilliams { alpha, beta, gamma } => [alpha[0], alpha[1], beta, gamma],
                other => panic!("{other} linkage has no recurrence"),
            };
            let (to_a, to_b) = (d[a][c], d[b][c]);
            d[a][c] = first * to_a + second * to_b + beta * own + gamma * (to_a - to_b).abs();
            d[c][a] = d[a][c];
        }
        sizes[a] += nb;
        assert_eq!(merge.size as f64, sizes[a]);
        homes.push(a);
    }
}

/// DIANA's cophenetic distances: the diameter of the last cluster that holds both objects.
pub(crate) fn diana(d: &Square) -> Square {
    let mut heights = vec![vec![0.0; d.len()]; d.len()];
    let mut pending = vec![(0..d.len()).collect::<Vec<_>>()];
    let sum = |i: usize, group: &[usize]| group.iter().map(|&j| d[i][j]).sum::<f64>();
    while let Some(mut rest) = pending.pop() {
        let diameter =
            rest.iter().flat_map(|&i| rest.iter().map(move |&j| d[i][j])).fold(0.0, f64::max);
        let mut splinter = Vec::new();
        while rest.len() > 1 {
            let excess = |i: usize| match splinter.len() {
                0 => sum(i, &rest),
                left => sum(i, &rest) / (rest.len() - 1) as f64 - sum(i, &splinter) / left as f64,
            };
            let excesses = rest.iter().map(|&i| excess(i)).enumerate().rev();
            let (place, most) = excesses.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            if most <= 1e-12 && !splinter.is_empty() {
                break;
            }
            splinter.push(rest.remove(place));
        }
        for (&i, &j) in splinter.iter().flat_map(|i| rest.iter().map(move |j| (i, j))) {
            (heights[i][j], heights[j][i]) = (diameter, diameter);
        }
        splinter.sort_unstable();
        pending.extend([splinter, rest].into_iter().filter(|half| half.len() > 1));
    }
    heights
}

pub(crate) fn silhouette(d: &Square, labels: &[usize]) -> Vec<f64> {
    let mean = |i: usize, cluster: usize| {
        let others: Vec<_> = (0..d.len()).filter(|&j| j != i && labels[j] == cluster).collect();
        (!others.is_empty())
            .then(|| others.iter().map(|&j| d[i][j]).sum::<f64>() / others.len() as f64)
    };
    let count = labels.iter().max().unwrap() + 1;
    let width = |i: usize| {
        let others = (0..count).filter(|&cluster| cluster != labels[i]);
        let b = others.filter_map(|cluster| mean(i, cluster)).fold(f64::INFINITY, f64::min);
        mean(i, labels[i]).map_or(0.0, |a| (b - a) / a.max(b))
    };
    Vec::from_fn(d.len(), width)
}
