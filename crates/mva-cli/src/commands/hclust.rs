//! `mva hclust`

use anyhow::Result;
use clap::ValueEnum;
use mva::cluster::{
    By, Criteria, Distances, Error, Hierarchical, HierarchicalBuilder, Linkage, Metric, Objects,
    Silhouette, Warning,
};
use mva::{Data, Summary};

use super::kmeans::agreement;
use crate::failure::usage;
use crate::input::Input;
use crate::options::takes::{DISTANCES, KNOWN_CLASSES, ROWS};
use crate::options::{Common, InputKind, Standardize};
use crate::output::{Output, PerRow};
use crate::values::positive;

/// Hierarchical clustering of observations, of variables, or from given distances; --group names
/// known classes to compare a cut with
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mva hclust usarrests.csv --label State --standardize --clusters 4 --rows"
)]
pub(crate) struct Args {
    /// Distance between clusters [default: ward for Euclidean distances between observations,
    /// otherwise average]
    #[arg(long, value_name = "NAME")]
    linkage: Option<LinkageName>,
    /// β of flexible linkage, from -1 to below 1 [default: -0.25]
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// The four coefficients of lance-williams linkage
    #[arg(long, value_name = "A1,A2,B,G", value_delimiter = ',', allow_hyphen_values = true)]
    coefficients: Vec<f64>,
    /// Distance between objects [default: euclidean]
    #[arg(long, value_name = "NAME")]
    metric: Option<MetricName>,
    /// Power of the minkowski metric, at least 1
    #[arg(long, value_name = "Q")]
    power: Option<f64>,
    /// What to cluster [default: observations]
    #[arg(long, value_name = "OBJECTS")]
    by: Option<ObjectsName>,
    #[command(flatten)]
    standardize: Standardize,
    /// Cut the tree into this many clusters
    #[arg(long, value_name = "K", group = "cut", value_parser = positive)]
    clusters: Option<usize>,
    /// Cut the tree at the first merge above this height
    #[arg(long, value_name = "H", group = "cut", allow_negative_numbers = true, value_parser = height)]
    height: Option<f64>,
    /// Add the cophenetic correlation and the silhouette, whose time grows as n²; without a cut,
    /// the silhouette of 2 to 10 clusters
    #[arg(long)]
    diagnostics: bool,
    #[command(flatten)]
    common: Common<{ DISTANCES | KNOWN_CLASSES | ROWS }>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LinkageName {
    Single,
    Complete,
    Average,
    AverageSquared,
    Weighted,
    Centroid,
    Median,
    Ward,
    Flexible,
    LanceWilliams,
    Divisive,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MetricName {
    Euclidean,
    SquaredEuclidean,
    Manhattan,
    Chebyshev,
    Minkowski,
    Mahalanobis,
    Cosine,
    Correlation,
    AbsCorrelation,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ObjectsName {
    Observations,
    Variables,
}

fn height(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&height| height >= 0.0).ok_or("give a number, zero or more")
}

impl Args {
    fn linkage(&self) -> Result<Option<Linkage>> {
        if self.beta.is_some() && self.linkage != Some(LinkageName::Flexible) {
            return Err(usage("--beta needs --linkage flexible"));
        }
        if !self.coefficients.is_empty() && self.linkage != Some(LinkageName::LanceWilliams) {
            return Err(usage("--coefficients needs --linkage lance-williams"));
        }
        let Some(name) = self.linkage else { return Ok(None) };
        Ok(Some(match name {
            LinkageName::Single => Linkage::Single,
            LinkageName::Complete => Linkage::Complete,
            LinkageName::Average => Linkage::Average,
            LinkageName::AverageSquared => Linkage::AverageSquared,
            LinkageName::Weighted => Linkage::Weighted,
            LinkageName::Centroid => Linkage::Centroid,
            LinkageName::Median => Linkage::Median,
            LinkageName::Ward => Linkage::Ward,
            LinkageName::Flexible => {
                Linkage::Flexible { beta: self.beta.unwrap_or(Linkage::DEFAULT_BETA) }
            }
            LinkageName::LanceWilliams => match self.coefficients[..] {
                [first, second, beta, gamma] => {
                    Linkage::LanceWilliams { alpha: [first, second], beta, gamma }
                }
                _ => return Err(usage("give four --coefficients, such as 0.5,0.5,0,0.25")),
            },
            LinkageName::Divisive => Linkage::Divisive,
        }))
    }

    fn metric(&self) -> Result<Metric> {
        Ok(match (self.metric.unwrap_or(MetricName::Euclidean), self.power) {
            (MetricName::Minkowski, Some(power)) => Metric::Minkowski(power),
            (MetricName::Minkowski, _) | (_, Some(_)) => {
                return Err(usage("--metric minkowski and --power go together"));
            }
            (MetricName::Euclidean, _) => Metric::Euclidean,
            (MetricName::SquaredEuclidean, _) => Metric::SquaredEuclidean,
            (MetricName::Manhattan, _) => Metric::Manhattan,
            (MetricName::Chebyshev, _) => Metric::Chebyshev,
            (MetricName::Mahalanobis, _) => Metric::Mahalanobis,
            (MetricName::Cosine, _) => Metric::Cosine,
            (MetricName::Correlation, _) => Metric::Correlation,
            (MetricName::AbsCorrelation, _) => Metric::AbsCorrelation,
        })
    }

    /// The settings, once they are known to agree with each other.
    fn builder(&self) -> Result<HierarchicalBuilder> {
        let (options, standardize) =
            (self.common.options(), self.standardize.given() == Some(true));
        if options.input == InputKind::Distances
            && (self.metric.is_some() || self.by.is_some() || standardize)
        {
            return Err(usage("--metric, --by and --standardize need data, not given distances"));
        }
        let is_cut = self.clusters.is_some() || self.height.is_some();
        if (options.rows || options.out.is_some()) && !is_cut {
            return Err(usage("--rows and --out need a cut: give --clusters or --height"));
        }
        let has_rows =
            options.input != InputKind::Distances && self.by != Some(ObjectsName::Variables);
        if options.group.is_some() && !(is_cut && has_rows) {
            return Err(usage(
                "--group is compared with clusters of rows: give data, and --clusters or --height",
            ));
        }
        let by =
            if self.by == Some(ObjectsName::Variables) { By::Variables } else { By::Observations };
        let builder =
            Hierarchical::builder().metric(self.metric()?).by(by).standardize(standardize);
        let builder = self.linkage()?.into_iter().fold(builder, HierarchicalBuilder::linkage);
        builder.check().map_err(|error| usage(error.to_string()))?;
        Ok(builder)
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let builder = args.builder()?;
    let input = args.common.open()?;
    let given;
    let objects = if input.kind() == InputKind::Distances {
        let matrix = input.matrix()?;
        given = Distances::from_square(Data::from(&matrix.values).with_labels(&matrix.names)?)?;
        Objects::from(&given)
    } else {
        Objects::from(input.rows()?.data())
    };
    let tree = builder.progress(input.progress("Clustering")).fit(objects.clone())?;
    Analysis::new(&args, tree, &objects)?.write(&input, &objects)
}

/// A tree, its cut if there is one, and what was found out about them.
struct Analysis {
    tree: Hierarchical,
    clusters: Option<usize>,
    /// Counted from 1.
    labels: Option<Vec<usize>>,
    criteria: Option<Criteria>,
    silhouette: Option<Silhouette>,
    cophenetic_correlation: Option<f64>,
    /// The statistics that these data do not have.
    undefined: Vec<Error>,
    ties: Option<Warning>,
}

impl Analysis {
    fn new(args: &Args, tree: Hierarchical, objects: &Objects<'_>) -> Result<Self> {
        let at_height = args.height.map(|height| tree.clusters_at_height(height)).transpose()?;
        let clusters = args.clusters.or(at_height);
        let mut labels = clusters.map(|clusters| tree.cut(clusters)).transpose()?;
        labels.iter_mut().flatten().for_each(|label| *label += 1);
        let mut undefined = Vec::new();
        let mut criteria = defined(tree.criteria(objects.clone()), &mut undefined)?;
        let (mut silhouette, mut cophenetic_correlation) = (None, None);
        if args.diagnostics {
            cophenetic_correlation =
                defined(tree.cophenetic_correlation(objects.clone()), &mut undefined)?;
            if let Some(labels) = &labels {
                silhouette = defined(tree.silhouette(objects.clone(), labels), &mut undefined)?;
            } else if let Some(plain) = criteria {
                criteria = Some(plain.with_silhouettes(&tree, objects.clone(), Criteria::SHOWN)?);
            }
        }
        let ties =
            clusters.map_or(Ok(None), |clusters| tree.tie_warning(objects.clone(), clusters))?;
        Ok(Self {
            tree,
            clusters,
            labels,
            criteria,
            silhouette,
            cophenetic_correlation,
            undefined,
            ties,
        })
    }

    fn summary(&self) -> Result<Summary> {
        let mut summary = self.tree.summary();
        if let Some(correlation) = self.cophenetic_correlation {
            summary = summary.note(format!("Cophenetic correlation {correlation:.4}"));
        }
        let parts = [
            self.criteria.as_ref().map(|criteria| criteria.summary_with(self.clusters)),
            self.clusters.map(|clusters| self.tree.cut_summary(clusters)).transpose()?,
            self.silhouette.as_ref().map(Silhouette::summary),
        ];
        Ok(parts
            .into_iter()
            .flatten()
            .fold(summary, Summary::append)
            .warn(&self.undefined)
            .warn(&self.ties))
    }

    fn write(&self, input: &Input, objects: &Objects<'_>) -> Result<()> {
        let tree = &self.tree;
        let table = self.criteria.as_ref().map(Criteria::all);
        let cut = table.zip(self.clusters).map(|(table, clusters)| table[clusters - 1]);
        let merges = || -> Vec<_> {
            tree.merges().iter().map(|m| (m.left, m.right, m.height, m.size)).collect()
        };
        let (mut summary, mut index) = (self.summary()?, None);
        if let (Some(labels), Objects::Data(_)) = (&self.labels, objects) {
            index = agreement(labels, input.rows()?, &mut summary)?;
        }
        let mut output = Output::new(summary)
            .optional("adjusted_rand_index", index)
            .key("linkage", tree.linkage())
            .optional("metric", tree.metric())
            .optional("n", tree.metric().is_none().then(|| tree.n()))
            .computed("heights", || tree.heights())
            .computed("merges", merges)
            .computed("order", || tree.order())
            .optional("criteria", table.map(|table| &table[..table.len().min(Criteria::SHOWN)]))
            .optional("clusters", self.clusters)
            .optional("r_squared", cut.map(|cut| cut.r_squared))
            .optional("pseudo_f", cut.map(|cut| cut.pseudo_f))
            .optional("silhouette", self.silhouette.as_ref().map(Silhouette::mean))
            .optional("cophenetic_correlation", self.cophenetic_correlation);
        if tree.by() == By::Variables {
            output = output.objects(tree.variables());
        }
        if let Some(labels) = &self.labels {
            output = output.whole(PerRow::integers("labels", "cluster", labels.iter().copied()));
        }
        if let Some(silhouette) = &self.silhouette {
            let widths = silhouette.widths().to_vec();
            output = output.whole(PerRow::numbers("silhouette_widths", "silhouette", widths));
        }
        let plot = mva::plot::cluster::pictures(tree, objects.clone(), self.clusters);
        output.pictures(|| crate::pictures::draw(plot, input)).write(input)
    }
}

/// A statistic that these data do not have costs a warning, not the tree.
fn defined<T>(result: Result<T, Error>, undefined: &mut Vec<Error>) -> Result<Option<T>> {
    match result {
        Err(error @ (Error::Undefined { .. } | Error::OneCluster)) => {
            undefined.push(error);
            Ok(None)
        }
        result => Ok(Some(result?)),
    }
}
