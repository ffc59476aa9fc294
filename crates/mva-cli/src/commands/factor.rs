//! `mva factor`

use anyhow::Result;
use mva::factor::{
    Count, Error, FactorAnalysis, FactorAnalysisBuilder, Layout, Method, Rotation, Scores,
};
use mva::{Data, Names};
use serde_json::json;

use super::correlating::Correlating;
use super::unused::shows_tables;
use crate::failure::refuse;
use crate::input::{Input, Sample};
use crate::options::Common;
use crate::options::takes::{COVARIANCE, KNOWN_CLASSES, MOMENTS, PAIRWISE, ROWS, SAVE};
use crate::output::{Model, Output, PerRow};
use crate::values::{positive, proportion, share};

/// Exploratory factor analysis
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    mva factor bfi.csv --missing pairwise --correlation polychoric --sort --cutoff 0.3")]
pub(crate) struct Args {
    /// Number of factors, or a rule: sequential, parallel, map or above-average
    #[arg(long, value_name = "M", default_value = "sequential", value_parser = count)]
    factors: Count,
    /// Take the fewest factors whose eigenvalues have this share of the variance, such as 0.8
    #[arg(long, value_name = "SHARE", conflicts_with = "factors", value_parser = share)]
    variance: Option<f64>,
    /// How to extract the factors
    #[arg(long, default_value = "minres")]
    method: MethodName,
    /// How to rotate them
    #[arg(long, default_value = "oblimin")]
    rotation: RotationName,
    /// Rotate without Kaiser normalisation
    #[arg(long)]
    no_kaiser: bool,
    /// Starts of the rotation [default: 10, or 30 if those disagree]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    restarts: Option<u32>,
    /// How to estimate scores [default: regression]
    #[arg(long, value_name = "METHOD")]
    scores: Option<ScoresName>,
    #[command(flatten)]
    correlating: Correlating,
    /// Uniquenesses to start from, one for each variable, as shares of the variances
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = proportion)]
    uniquenesses: Option<Vec<f64>>,
    /// Least uniqueness, as a share of the variance [default: 0.005; 1e-6 for pc]
    #[arg(long, value_name = "SHARE", value_parser = floor)]
    floor: Option<f64>,
    /// Most iterations of the extraction [default: 500]
    #[arg(long, value_name = "N", value_parser = positive)]
    max_iterations: Option<usize>,
    /// Print the variables grouped by factor, largest loading first
    #[arg(long)]
    sort: bool,
    /// Leave blank the printed loadings smaller than this, such as 0.3
    #[arg(long, value_name = "SIZE", default_value = "0", value_parser = proportion)]
    cutoff: f64,
    /// Add the matrix of residuals, and to JSON the correlations too
    #[arg(long)]
    residuals: bool,
    #[command(flatten)]
    common: Common<{ COVARIANCE | KNOWN_CLASSES | MOMENTS | PAIRWISE | ROWS | SAVE }>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// Principal component
    Pc,
    /// Principal factor, iterated
    Paf,
    /// Principal factor, one step
    PafOneStep,
    /// Minimum residual
    Minres,
    /// Maximum likelihood
    Ml,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RotationName {
    None,
    Varimax,
    Quartimax,
    Equamax,
    Promax,
    Oblimin,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScoresName {
    Regression,
    Thompson,
    Bartlett,
}

fn count(text: &str) -> Result<Count, &'static str> {
    match (text, positive(text)) {
        (_, Ok(count)) => Ok(Count::Given(count)),
        ("sequential", _) => Ok(Count::Sequential),
        ("parallel", _) => Ok(Count::Parallel),
        ("map", _) => Ok(Count::Map),
        ("above-average", _) => Ok(Count::AboveAverage),
        _ => Err("give a whole number from 1, or sequential, parallel, map or above-average"),
    }
}

fn floor(text: &str) -> Result<f64, &'static str> {
    let floor = text.parse().ok().filter(|floor| (1e-6..=0.5).contains(floor));
    floor.ok_or("give a share from 1e-6 to 0.5")
}

pub(crate) fn run(args: Args) -> Result<()> {
    check(&args)?;
    let input = args.common.open()?;
    let builder = builder(&args, &input);
    let fitted = match args.correlating.sample(&input)? {
        Sample::Rows(rows) => builder.fit(rows.data()),
        Sample::Moments(moments) => builder.fit_moments(&moments),
        Sample::Matrix(given) => builder.fit_covariance(&given),
    };
    let model = fitted.map_err(with_options)?;
    let layout = Layout::default().sort(args.sort).cutoff(args.cutoff).residuals(args.residuals);
    let (structure, residuals) = (model.structure(), args.residuals.then(|| model.residuals()));
    let names = |items: &[usize]| model.variables().select(items);
    let scales = model.scales().iter().map(|scale| {
        json!({
            "items": names(&scale.items),
            "reversed": names(&scale.reversed),
            "alpha": scale.alpha,
            "standardized_alpha": scale.standardized_alpha,
        })
    });
    let goodness = model.goodness();
    let mut output = Output::new(model.summary_with(layout))
        .key("factors", model.factors())
        .key("method", model.method())
        .key("rotation", model.rotation())
        .key("kaiser", model.kaiser())
        .key("correlation", model.correlation())
        .key("converged", model.converged())
        .key("iterations", model.iterations())
        .key("objective", model.objective())
        .optional("kmo", model.kmo())
        .optional("item_kmo", model.adequacy().map(|adequacy| &adequacy.item_kmo))
        .optional("sphericity", model.sphericity())
        .key("eigenvalues", model.eigenvalues())
        .optional("parallel_analysis", model.parallel_analysis())
        .optional("map", model.map())
        .matrix("loadings", model.loadings())
        .matrix("structure", structure.as_ref())
        .matrix("factor_correlations", model.factor_correlations())
        .matrix("unrotated_loadings", model.unrotated_loadings())
        .matrix("rotation_matrix", model.rotation_matrix())
        .key("uniquenesses", model.uniquenesses())
        .key("communalities", model.communalities())
        .key("floor", model.floor())
        .key("variances", model.variances())
        .key("proportions", model.proportions())
        .key("residual_rms", model.residual_rms())
        .optional("test", model.test())
        .optional("rmsea", goodness.map(|fit| fit.rmsea))
        .optional("rmsea_interval", goodness.map(|fit| fit.rmsea_interval))
        .optional("tli", goodness.and_then(|fit| fit.tli))
        .optional("bic", goodness.map(|fit| fit.bic))
        .key("score_method", model.score_method())
        .matrix("score_weights", model.score_weights())
        .key("determinacy", model.determinacy())
        .key("scales", scales.collect::<Vec<_>>());
    if let Some(residuals) = &residuals {
        output = output.matrix("correlations", model.correlations());
        output = output.matrix("residuals", residuals.as_ref());
    }
    output.pictures(|| crate::pictures::factor(&model, &input)).model(&model).write(&input)
}

fn check(args: &Args) -> Result<()> {
    let options = args.common.options();
    refuse(
        args.uniquenesses.is_some() && matches!(args.method, MethodName::Pc),
        "--method pc has no use for --uniquenesses; try --method paf-one-step",
    )?;
    refuse(
        args.max_iterations.is_some()
            && matches!(args.method, MethodName::Pc | MethodName::PafOneStep),
        "--max-iterations needs a method that iterates: minres, ml or paf",
    )?;
    refuse(
        (args.no_kaiser || args.restarts.is_some()) && matches!(args.rotation, RotationName::None),
        "--no-kaiser and --restarts have no use with --rotation none",
    )?;
    refuse(
        args.restarts.is_some() && args.factors == Count::Given(1),
        "--restarts has no use with one factor, which is never rotated",
    )?;
    refuse(
        (args.sort || args.cutoff > 0.0) && !shows_tables(options),
        "--sort and --cutoff change only the printed loadings, and this call prints none",
    )?;
    refuse(
        args.residuals && !shows_tables(options) && !options.json,
        "--residuals adds to the report or to --json, and this call prints neither",
    )?;
    args.correlating.check(options)
}

fn builder(args: &Args, input: &Input) -> FactorAnalysisBuilder {
    let mut builder = FactorAnalysis::builder()
        .factors(args.variance.map_or(args.factors, Count::Variance))
        .method(match args.method {
            MethodName::Pc => Method::PrincipalComponent,
            MethodName::Paf => Method::PrincipalFactor,
            MethodName::PafOneStep => Method::PrincipalFactorOneStep,
            MethodName::Minres => Method::MinimumResidual,
            MethodName::Ml => Method::MaximumLikelihood,
        })
        .rotation(match args.rotation {
            RotationName::None => Rotation::None,
            RotationName::Varimax => Rotation::Varimax,
            RotationName::Quartimax => Rotation::Quartimax,
            RotationName::Equamax => Rotation::Equamax,
            RotationName::Promax => Rotation::Promax,
            RotationName::Oblimin => Rotation::Oblimin,
        })
        .kaiser(!args.no_kaiser)
        .correlation(args.correlating.correlation())
        .pairwise(input.is_pairwise())
        .seed(input.seed())
        .progress(input.progress("Parallel analysis"));
    let scores = args.scores.map(|name| match name {
        ScoresName::Regression => Scores::Regression,
        ScoresName::Thompson => Scores::Thompson,
        ScoresName::Bartlett => Scores::Bartlett,
    });
    if let Some(scores) = scores {
        builder = builder.scores(scores);
    }
    if let Some(standardize) = args.correlating.standardize.given() {
        builder = builder.standardize(standardize);
    }
    if let Some(continuity) = args.correlating.continuity {
        builder = builder.continuity(continuity);
    }
    if let Some(restarts) = args.restarts {
        builder = builder.restarts(restarts as usize);
    }
    if let Some(shares) = &args.uniquenesses {
        builder = builder.uniquenesses(shares.clone());
    }
    if let Some(floor) = args.floor {
        builder = builder.floor(floor);
    }
    if let Some(most) = args.max_iterations {
        builder = builder.max_iterations(most);
    }
    builder
}

/// Adds the options that do what the library's message advises.
fn with_options(error: Error) -> anyhow::Error {
    let options = match error {
        Error::UnknownSampleSize => "--n N, --factors M or --factors map",
        Error::NoFactor(_) => "--factors M",
        Error::NotIdentified { .. } => "--method pc",
        Error::Singular { .. } => "--exclude, --method minres or --method pc",
        Error::SingularScores { .. } => "--exclude, --scores thompson or --scores bartlett",
        Error::UnequalUnits { .. } => "--standardize",
        Error::EmptyFactors { found: 1.., .. } => "--factors M or --floor",
        _ => return error.into(),
    };
    anyhow::anyhow!("{error} ({options})")
}

impl Model for FactorAnalysis {
    fn variables(&self) -> &Names {
        self.variables()
    }

    fn takes_gaps(&self) -> bool {
        self.is_pairwise()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        Ok(vec![PerRow::matrix("scores", self.factor_names().iter(), self.transform(&data)?)])
    }
}
