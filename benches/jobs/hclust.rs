//! Distance matrices, hierarchical clustering and its diagnostics.

use anyhow::Result;
use mva_bench_data::{Kind, Matrix};
use mva_cluster::faer::Mat;
use mva_cluster::{Distances, Hierarchical, Linkage, Metric, Silhouette};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    let python = |package, function| Peer::python(package, function).serial();
    let vector = || python("fastcluster", "fastcluster_vector").only(|shape| shape.n <= 100_000);
    let fits = |shape: Shape| shape.n <= 20_000;
    let stored = || python("fastcluster", "fastcluster_stored").only(fits);
    let kodama = || Peer::rust("kodama", "kodama_linkage").serial().only(fits);
    let mst = || Peer::python("quitefastmst", "quitefastmst_single");
    let pdist = || python("SciPy", "scipy_distances");
    let pairwise = || Peer::python("scikit-learn", "sklearn_distances").approximate(1e-6);
    let shapes = |most| Shapes {
        n: 20..=most,
        p: 2..=2000,
        k: 0..=0,
        allow: |Shape { n, p, .. }| n * n * p <= 4_000_000_000,
    };
    let job = |name: &str, word: &'static str, linkage| {
        Job::new(format!("hclust/{name}"), move |case| tree(case, word, linkage, false))
    };
    let given = |word: &'static str, linkage| {
        Job::new(format!("hclust/given-{word}"), move |case| tree(case, word, linkage, true))
            .peer(kodama())
            .peer(stored())
            .sweep(Shapes { p: 2..=100, ..shapes(10_000) })
    };
    let metric = |word: &'static str, metric, shapes| {
        let job = Job::new(format!("hclust/metric-{word}"), move |c| distances(c, word, metric));
        job.peer(pdist()).sweep(shapes)
    };
    let euclidean = |name| Job::new(name, |case| distances(case, "euclidean", Metric::Euclidean));
    // With two variables every correlation is ±1, and tied rows of a few are often constant.
    let angular = || Shapes { p: 20..=2000, ..shapes(15_000) };
    let powers = || Shapes { allow: |Shape { n, p, .. }| n * n * p <= 100_000_000, ..shapes(5000) };
    let whitened = |Shape { n, p, .. }| n > 2 * p && n * n * p * p <= 2_000_000_000;
    let of_centres = |word, linkage, target| {
        let job = job(word, word, linkage).shape(20_000, 10, 0).target(target);
        job.peer(vector()).peer(kodama()).sweep(shapes(30_000))
    };
    let of_matrix = |word, linkage| {
        let job = job(word, word, linkage).shape(20_000, 10, 0).target(6.0);
        job.peer(stored()).peer(kodama()).sweep(shapes(15_000))
    };
    let cuts = || Shapes { n: 20..=1_000_000, p: 2..=3, k: 2..=10, allow: |_| true };
    vec![
        euclidean("hclust/distances")
            .shape(15_000, 10, 0)
            .target(2.5)
            .peer(pdist())
            .peer(pairwise())
            .sweep(shapes(15_000)),
        euclidean("hclust/distances-wide")
            .shape(15_000, 200, 0)
            .target(3.0)
            .peer(pairwise())
            .peer(pdist()),
        metric("sqeuclidean", Metric::SquaredEuclidean, shapes(15_000)).peer(pairwise()),
        metric("cityblock", Metric::Manhattan, shapes(15_000)),
        metric("chebyshev", Metric::Chebyshev, shapes(15_000)),
        metric("cubes", Metric::Minkowski(3.0), powers()),
        metric("minkowski", Metric::Minkowski(1.7), powers()),
        metric("mahalanobis", Metric::Mahalanobis, Shapes { allow: whitened, ..shapes(15_000) }),
        metric("cosine", Metric::Cosine, angular()).peer(pairwise()),
        metric("correlation", Metric::Correlation, angular())
            .peer(Peer::python("NumPy", "numpy_correlation")),
        of_centres("ward", Linkage::Ward, 10.0),
        // No peer reaches the second of these, which shows how the time and memory grow.
        job("ward-100k", "ward", Linkage::Ward).shape(100_000, 3, 0).peer(vector()),
        job("ward-million", "ward", Linkage::Ward).shape(1_000_000, 3, 0),
        of_centres("centroid", Linkage::Centroid, 4.0),
        of_centres("median", Linkage::Median, 4.0),
        of_matrix("average", Linkage::Average),
        of_matrix("complete", Linkage::Complete),
        job("weighted", "weighted", Linkage::Weighted)
            .peer(kodama())
            .peer(stored())
            .sweep(shapes(15_000)),
        job("average-squared", "average-squared", Linkage::AverageSquared)
            .peer(kodama())
            .sweep(shapes(15_000)),
        job("flexible", "flexible", Linkage::Flexible { beta: Linkage::DEFAULT_BETA })
            .peer(Peer::r("cluster", "cluster_flexible").serial())
            .sweep(shapes(1500)),
        given("single", Linkage::Single),
        given("average", Linkage::Average),
        given("ward", Linkage::Ward),
        given("centroid", Linkage::Centroid),
        job("single", "single", Linkage::Single)
            .shape(20_000, 10, 0)
            .peer(mst())
            .peer(vector())
            .peer(kodama())
            .sweep(shapes(30_000)),
        job("single-large", "single", Linkage::Single)
            .shape(500_000, 3, 0)
            .peer(mst())
            .sweep(Shapes { n: 20_000..=1_000_000, p: 2..=5, k: 0..=0, allow: |_| true }),
        job("diana", "divisive", Linkage::Divisive)
            .shape(2000, 10, 0)
            .target(50.0)
            .peer(Peer::r("cluster", "cluster_diana").serial())
            .sweep(shapes(1000)),
        Job::new("hclust/silhouette", |case| silhouette(case, false))
            .shape(20_000, 10, 20)
            .target(10.0)
            .peer(Peer::python("scikit-learn", "sklearn_silhouette"))
            .sweep(Shapes { k: 2..=19, ..shapes(20_000) }),
        Job::new("hclust/cophenetic", cophenetic)
            .shape(10_000, 10, 0)
            .peer(python("SciPy", "scipy_cophenetic"))
            .sweep(shapes(8000)),
        Job::new("hclust/given-silhouette", |case| silhouette(case, true))
            .peer(Peer::r("cluster", "cluster_silhouette").serial())
            .peer(Peer::python("scikit-learn", "sklearn_silhouette"))
            .sweep(Shapes { p: 2..=20, k: 2..=19, ..shapes(8000) }),
        Job::new("hclust/ultrametric", ultrametric)
            .peer(python("SciPy", "scipy_ultrametric"))
            .sweep(Shapes { p: 2..=20, ..shapes(10_000) }),
        Job::new("hclust/cut", cut).peer(python("SciPy", "scipy_cut")).sweep(cuts()),
        Job::new("hclust/criteria", criteria)
            .peer(python("scikit-learn", "sklearn_criteria"))
            .sweep(Shapes { p: 2..=500, allow: |s| s.n * s.n * s.p <= 20_000_000_000, ..cuts() }),
    ]
}

/// Every so many of the values, about a thousand in all.
fn thinned(values: &[f64]) -> impl Iterator<Item = &f64> {
    values.iter().rev().step_by(values.len().div_ceil(1000))
}

fn distances(case: &mut Case, word: &str, metric: Metric) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.param("metric", word);
    if let Metric::Minkowski(power) = metric {
        case.param("power", power);
    }
    case.flops(3 * n * n * p / 2);
    case.bytes(4 * n * n);
    let distances = case.time(|| Distances::builder().metric(metric).fit(&x))?;
    case.agree("first", thinned(&distances.condensed()[..n - 1]), 1e-12);
    Ok(())
}

fn tree(case: &mut Case, word: &str, linkage: Linkage, is_given: bool) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.param("linkage", word);
    case.param("given", is_given);
    let mut heights = if is_given {
        let distances = Distances::builder().fit(&x)?;
        case.time(|| Hierarchical::builder().linkage(linkage).fit(&distances))?.heights()
    } else {
        case.command(&format!("hclust --linkage {word}"), &x)?;
        case.time(|| Hierarchical::builder().linkage(linkage).fit(&x))?.heights()
    };
    heights.sort_by(f64::total_cmp);
    // Ties allow several trees. Only single linkage gives all of them the same heights, and the
    // others share no more than the first merge or, for DIANA, the first split.
    let is_unique = case.kind() != Kind::Tied || linkage == Linkage::Single;
    let shared = match linkage {
        _ if is_unique => 0..n - 1,
        Linkage::Divisive => n - 2..n - 1,
        _ => 0..1,
    };
    case.param("from", shared.start);
    case.param("to", shared.end);
    case.agree("heights", thinned(&heights[shared]), 1e-9);
    Ok(())
}

fn silhouette(case: &mut Case, is_given: bool) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let (x, labels) = case.data().blobs(n, p, k, 2.0);
    case.input("x", &x)?;
    case.labels(&labels)?;
    case.param("given", is_given);
    let silhouette = if is_given {
        let distances = Distances::builder().fit(&x)?;
        case.time(|| distances.silhouette(&labels))?
    } else {
        case.time(|| Silhouette::new(&x, &labels))?
    };
    // The peer's distances come from inner products, which lose half the digits of small ones.
    case.agree("widths", thinned(silhouette.widths()), 1e-6);
    Ok(())
}

fn cophenetic(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    let tree = Hierarchical::builder().linkage(Linkage::Single).fit(&x)?;
    let correlation = case.time(|| tree.cophenetic_correlation(&x))?;
    case.agree("correlation", [correlation], 1e-9);
    Ok(())
}

/// Ward's tree and its data, which the peers get too, the tree as SciPy's linkage matrix.
fn shared_tree(case: &mut Case) -> Result<(Hierarchical, Matrix)> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    let tree = Hierarchical::builder().fit(&x)?;
    let entry = |step: usize, column: usize| {
        let merge = tree.merges()[step];
        [merge.left as f64, merge.right as f64, merge.height, merge.size as f64][column]
    };
    case.input("x", &x)?;
    case.input("tree", &Mat::from_fn(n - 1, 4, entry))?;
    Ok((tree, x))
}

fn ultrametric(case: &mut Case) -> Result<()> {
    let (tree, _) = shared_tree(case)?;
    let distances = case.time(|| tree.cophenetic_distances())?;
    case.agree("heights", thinned(distances.condensed()), 0.0);
    Ok(())
}

fn cut(case: &mut Case) -> Result<()> {
    let (tree, _) = shared_tree(case)?;
    // A height, unlike a number of clusters, gives one partition even where merges tie.
    let height = tree.merges()[tree.n() - 1 - case.shape().k].height;
    case.param("height", height);
    let labels = case.time(|| tree.cut_at_height(height))?;
    let mut sizes = vec![0.0; tree.clusters_at_height(height)?];
    labels.iter().for_each(|&label| sizes[label] += 1.0);
    sizes.sort_by(f64::total_cmp);
    case.agree("sizes", sizes, 0.0);
    Ok(())
}

/// We give the figures of every cut; the peer is given one cut, and finds its pseudo-F.
fn criteria(case: &mut Case) -> Result<()> {
    let ((tree, x), k) = (shared_tree(case)?, case.shape().k);
    case.labels(&tree.cut(k)?.iter().map(|&label| label as u32).collect::<Vec<_>>())?;
    let criteria = case.time(|| tree.criteria(&x))?;
    case.agree("pseudo_f", criteria.at(k)?.pseudo_f, 1e-9);
    Ok(())
}
