//! `mva kmeans`

use std::path::PathBuf;

use anyhow::{Context, Result};
use mva::cluster::{
    Algorithm, Distances, Error, Hierarchical, KMeans, KMeansBuilder, adjusted_rand_index,
};
use mva::plot::cluster::{kmeans_pictures, kmeans_statistics};
use mva::summary::{Format, Table};
use mva::{Data, Names, Summary};

use crate::failure::usage;
use crate::input::{Input, Pick, Rows};
use crate::options::takes::{KNOWN_CLASSES, ROWS, SAVE};
use crate::options::{Common, Standardize};
use crate::output::{Model, Output, PerRow};
use crate::values::positive;

/// k-means clustering; --group names known classes to compare the clusters with
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mva kmeans usarrests.csv --standardize --sweep 8\n  \
    mva kmeans iris.csv --clusters 3 --group Species --out clustered.csv")]
pub(crate) struct Args {
    /// Number of clusters
    #[arg(long, value_name = "K", value_parser = positive)]
    #[arg(required_unless_present_any = ["centers", "partition", "sweep"])]
    clusters: Option<usize>,
    /// Start from the centres in this file, one to a row, in the units of the data
    #[arg(long, value_name = "FILE", group = "start")]
    centers: Option<PathBuf>,
    /// Start from the partition in this column
    #[arg(long, value_name = "COL", group = "start")]
    partition: Option<String>,
    /// Start from Ward's tree, cut into --clusters
    #[arg(long, group = "start", requires = "clusters")]
    from_tree: bool,
    /// Compare every number of clusters from 1 to this
    #[arg(long, value_name = "K", conflicts_with = "start", value_parser = positive)]
    sweep: Option<usize>,
    /// How rows move between clusters
    #[arg(long, default_value = "hartigan")]
    algorithm: Rule,
    /// Number of runs, of which the best is kept [default: 25, or 1 from a given start]
    #[arg(long, value_name = "N", value_parser = positive)]
    restarts: Option<usize>,
    /// Most passes over the rows in each run [default: 300]
    #[arg(long, value_name = "N", value_parser = positive)]
    max_iterations: Option<usize>,
    #[command(flatten)]
    standardize: Standardize,
    /// Add the silhouette, of each step of a sweep too; its time grows as n²
    #[arg(long)]
    diagnostics: bool,
    #[command(flatten)]
    common: Common<{ KNOWN_CLASSES | ROWS | SAVE }>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rule {
    /// All rows move, then all centres
    Lloyd,
    /// Rows move one at a time to the nearest centre, as in R
    Macqueen,
    /// The same, with centres that move during the first pass too
    MacqueenOnline,
    /// Ends where no transfer of a single row lowers the sum of squares
    Hartigan,
}

impl Args {
    fn standardizes(&self) -> bool {
        self.standardize.given() == Some(true)
    }

    fn builder(&self, clusters: usize, input: &Input) -> KMeansBuilder {
        let mut builder = KMeans::builder(clusters)
            .standardize(self.standardizes())
            .seed(input.seed())
            .progress(input.progress("Clustering"))
            .algorithm(match self.algorithm {
                Rule::Lloyd => Algorithm::Lloyd,
                Rule::Macqueen => Algorithm::MacQueen,
                Rule::MacqueenOnline => Algorithm::MacQueenOnline,
                Rule::Hartigan => Algorithm::Hartigan,
            });
        if let Some(count) = self.restarts {
            builder = builder.restarts(count);
        }
        self.max_iterations.into_iter().fold(builder, |builder, most| builder.max_iterations(most))
    }

    /// The settings with their start, unless only a sweep is wanted.
    fn start(&self, input: &Input) -> Result<Option<KMeansBuilder>> {
        let rows = input.rows()?;
        let builder = |found: usize| self.builder(self.clusters.unwrap_or(found), input);
        Ok(Some(match (&self.centers, rows.categories().first(), self.clusters) {
            (Some(path), _, _) => {
                let centres = input.side_table(path, false)?.matching(input.variables());
                let centres = centres.with_context(|| path.display().to_string())?;
                builder(centres.nrows()).centers(&centres)
            }
            (_, Some(classes), _) => builder(classes.names().len()).partition(classes),
            (_, _, Some(clusters)) if self.from_tree => {
                let ward = Hierarchical::builder().standardize(self.standardizes());
                builder(clusters)
                    .tree(&ward.progress(input.progress("Tree")).fit(rows.unlabelled())?)
            }
            (_, _, Some(clusters)) => builder(clusters),
            (_, _, None) => return Ok(None),
        }))
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let options = args.common.options();
    let needs_fit = options.rows || options.out.is_some() || options.save.is_some();
    if needs_fit && args.sweep.is_some() && args.clusters.is_none() {
        return Err(usage("a sweep alone gives no clusters; choose their number with --clusters"));
    }
    let input = args.common.open_with(Pick::Rest, Pick::named(&args.partition))?;
    let rows = input.rows()?;
    let data = rows.unlabelled();
    let fit = args.start(&input)?.map(|builder| builder.fit(&data)).transpose()?;
    let sweep = match args.sweep.map(|most| args.builder(most, &input)) {
        Some(builder) if args.diagnostics => Some(builder.sweep_with_silhouettes(&data)?),
        Some(builder) => Some(builder.sweep(&data)?),
        None => None,
    };
    let steps = sweep.as_ref().map(|sweep| sweep.steps());
    let chosen = fit.as_ref().map(KMeans::clusters);
    let against_k = || Ok(sweep.iter().map(|sweep| kmeans_statistics(sweep, chosen)).collect());
    let Some(fit) = fit else {
        let summary = sweep.iter().map(|sweep| sweep.summary()).next().unwrap_or_default();
        return Output::new(summary).optional("sweep", steps).pictures(against_k).write(&input);
    };

    let mut summary =
        sweep.iter().fold(fit.summary(), |summary, sweep| summary.append(sweep.summary()));
    let labels: Vec<usize> = fit.labels().iter().map(|label| label + 1).collect();
    let index = agreement(fit.labels(), rows, &mut summary)?;
    let mut silhouette = None;
    if args.diagnostics && fit.clusters() == 1 {
        summary = summary.warn([Error::OneCluster]);
    } else if args.diagnostics {
        let distances = Distances::builder().standardize(args.standardizes());
        let found = distances.silhouette(&data, &labels)?;
        (summary, silhouette) = (summary.append(found.summary()), Some(found.mean()));
    }
    Output::new(summary)
        .key("within_ss", fit.within_ss())
        .key("between_ss", fit.between_ss())
        .key("total_ss", fit.total_ss())
        .key("cluster_ss", fit.cluster_ss())
        .key("r_squared", fit.r_squared())
        .optional("pseudo_f", fit.pseudo_f())
        .matrix("centers", fit.centers())
        .key("sizes", fit.sizes())
        .key("iterations", fit.iterations())
        .key("converged", fit.converged())
        .key("restarts", fit.restarts())
        .key("reached_best", fit.reached_best())
        .optional("adjusted_rand_index", index)
        .optional("silhouette", silhouette)
        .optional("sweep", steps)
        .pictures(|| crate::pictures::draw(kmeans_pictures(&fit, rows.data()), &input))
        .pictures(against_k)
        .save(&fit)
        .whole(PerRow::integers("labels", "cluster", labels))
        .write(&input)
}

/// The adjusted Rand index with the known classes, over the rows that have one. It is added to the
/// summary.
pub(super) fn agreement(
    labels: &[usize],
    rows: &Rows,
    summary: &mut Summary,
) -> Result<Option<f64>> {
    let Some(classes) = rows.group() else { return Ok(None) };
    let known = rows.with_class();
    if known.len() < 2 {
        *summary = std::mem::take(summary).warn(["too few rows have a class to compare with"]);
        return Ok(None);
    }
    let (found, given): (Vec<_>, Vec<_>) =
        known.iter().map(|&row| (labels[row], classes.codes()[row])).unzip();
    let index = adjusted_rand_index(&found, &given)?;
    let mut table = Table::new("Agreement with the classes", ["Adjusted Rand index"]);
    if known.len() < rows.n() {
        table =
            table.note(format!("Over the {} of {} rows that have a class.", known.len(), rows.n()));
    }
    *summary = std::mem::take(summary).table(table.column("Value", Format::Fixed(4), [index]));
    Ok(Some(index))
}

impl Model for KMeans {
    fn variables(&self) -> &Names {
        self.variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        let labels = self.predict(data)?.into_iter().map(|label| label + 1);
        Ok(vec![PerRow::integers("labels", "cluster", labels)])
    }
}
