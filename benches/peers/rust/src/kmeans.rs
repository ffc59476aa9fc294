//! k-means.

use anyhow::Result;
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict, Transformer};
use linfa_clustering::{KMeans, KMeansAlgorithm, KMeansInit};
use ndarray::{Array1, Axis};
use smartcore::cluster::kmeans as smart;
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::{Answer, Case};

/// Takes `x`, the starting `centers` and the parameter `passes`; gives `within_ss`. linfa counts
/// the old centre as a member of each cluster, so it may end in another local minimum than Lloyd.
pub(crate) fn linfa_lloyd(case: &mut Case) -> Result<Answer> {
    let (data, centers) = (DatasetBase::from(case.matrix("x")?), case.matrix("centers")?);
    let settings = KMeans::params(centers.nrows())
        .init_method(KMeansInit::Precomputed(centers))
        .algorithm(KMeansAlgorithm::Hamerly)
        .max_n_iterations(case.param("passes")?)
        .tolerance(f64::MIN_POSITIVE)
        .n_runs(1);
    let fit = case.time(|| settings.fit(&data))?;
    Ok(vec![("within_ss", vec![fit.transform(&data.records).sum()])])
}

/// Takes `x`; gives the least `within_ss` of 25 runs.
pub(crate) fn linfa_default(case: &mut Case) -> Result<Answer> {
    let data = DatasetBase::from(case.matrix("x")?);
    let settings = KMeans::params(case.param("k")?).algorithm(KMeansAlgorithm::Hamerly).n_runs(25);
    let fit = case.time(|| settings.fit(&data))?;
    Ok(vec![("within_ss", vec![fit.transform(&data.records).sum()])])
}

/// Takes `x` and `centers`; gives the `sizes` of the clusters.
pub(crate) fn linfa_predict(case: &mut Case) -> Result<Answer> {
    let (x, centers) = (case.matrix("x")?, case.matrix("centers")?);
    let mut sizes = vec![0.0; centers.nrows()];
    let settings =
        KMeans::params(sizes.len()).init_method(KMeansInit::Precomputed(centers.clone()));
    let fit = settings.n_runs(1).fit(&DatasetBase::from(centers))?;
    let labels: Array1<usize> = case.time(|| anyhow::Ok(fit.predict(&x)))?;
    labels.iter().for_each(|&label| sizes[label] += 1.0);
    Ok(vec![("sizes", sizes)])
}

/// Takes `x`; gives the least `within_ss` of 25 runs. smartcore makes one run at a time and keeps
/// its sum of squares private, so only the runs are timed, and not the choice among them.
pub(crate) fn smartcore_default(case: &mut Case) -> Result<Answer> {
    let (x, k) = (case.matrix("x")?, case.param("k")?);
    let values = x.as_slice_memory_order().expect("the matrix is contiguous").to_vec();
    let data = DenseMatrix::new(x.nrows(), x.ncols(), values, !x.is_standard_layout())?;
    let run = |seed| {
        let settings = smart::KMeansParameters { k, max_iter: 300, seed: Some(seed) };
        smart::KMeans::<f64, u32, _, Vec<u32>>::fit(&data, settings)
    };
    let mut least = f64::INFINITY;
    for fit in case.time(|| (0..25).map(run).collect::<Result<Vec<_>, _>>())? {
        let labels = fit.predict(&data)?;
        let of_cluster = |cluster| {
            let rows: Vec<_> = (0..x.nrows()).filter(|&i| labels[i] as usize == cluster).collect();
            let members = x.select(Axis(0), &rows);
            members.mean_axis(Axis(0)).map_or(0.0, |mean| (members - mean).pow2().sum())
        };
        least = least.min((0..k).map(of_cluster).sum());
    }
    Ok(vec![("within_ss", vec![least])])
}
