//! The jobs, one file for each method. `benches/README.md` says how to add one.

use crate::job::Job;

/// Every job, in the order of the table.
pub(crate) fn all() -> Vec<Job> {
    let mut jobs = Vec::new();
    jobs.extend(pca::jobs());
    jobs.extend(files::jobs());
    jobs.extend(discrim::jobs());
    jobs.extend(factor::jobs());
    jobs.extend(hclust::jobs());
    jobs.extend(kmeans::jobs());
    jobs.extend(ca::jobs());
    jobs.extend(stats::jobs());
    jobs
}

mod ca;
mod discrim;
mod factor;
mod files;
mod hclust;
mod kmeans;
mod pca;
mod stats;
