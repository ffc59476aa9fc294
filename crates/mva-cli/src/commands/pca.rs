//! `mva pca`

use anyhow::Result;
use mva::pca::{Correlation, Pca, PcaBuilder, Solver};
use mva::{Data, Moments, Names};

use super::correlating::Correlating;
use super::test::Draws;
use super::unused::gives_rows;
use crate::failure::{refuse, usage};
use crate::input::{Input, Sample};
use crate::options::takes::{COVARIANCE, KNOWN_CLASSES, MOMENTS, PAIRWISE, ROWS, SAVE};
use crate::options::{Common, InputKind, Missing};
use crate::output::{Model, Output, PerRow};
use crate::values::{positive, share};

/// With no more variables or rows than this, the variances that are not kept cost next to nothing.
const ALWAYS_LISTED: usize = 300;

/// Principal component analysis, of the correlations unless --no-standardize is given
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mva pca usarrests.csv --label State --components 2 --rows")]
pub(crate) struct Args {
    /// Number of components to keep [default: all]
    #[arg(long, value_name = "K", group = "keep", value_parser = positive)]
    components: Option<usize>,
    /// With --components, list the variances of the others too, however large the table is
    #[arg(long, requires = "components")]
    spectrum: bool,
    /// Keep the fewest components that have this share of the variance, such as 0.9
    #[arg(long, value_name = "SHARE", group = "keep", value_parser = share)]
    variance: Option<f64>,
    /// Keep the components whose variance is above the average (Kaiser's rule)
    #[arg(long, group = "keep")]
    above_average: bool,
    /// Keep the components that stand out from noise (Horn's parallel analysis)
    #[arg(long, group = "keep")]
    parallel: bool,
    #[command(flatten)]
    draws: Draws,
    #[command(flatten)]
    correlating: Correlating,
    /// Scale the scores to variance 1
    #[arg(long)]
    whiten: bool,
    /// How to compute the components
    #[arg(long, value_name = "ROUTE", default_value = "auto")]
    solver: Route,
    #[command(flatten)]
    common: Common<{ COVARIANCE | KNOWN_CLASSES | MOMENTS | PAIRWISE | ROWS | SAVE }>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Route {
    Auto,
    Eigen,
    Gram,
    Truncated,
    Svd,
}

pub(crate) fn run(args: Args) -> Result<()> {
    args.correlating.check(args.common.options())?;
    check_parallel(&args)?;
    check_uses(&args)?;
    let input = args.common.open()?;
    let builder = builder(&args).pairwise(input.is_pairwise());
    let builder = match args.draws.settings(&input) {
        draws if args.draws.permute => {
            builder.retained_by(draws.fit_permuted(input.rows()?.unlabelled())?)
        }
        draws if args.parallel => builder.parallel_analysis(draws),
        _ => builder,
    };
    let sample = args.correlating.sample(&input)?;
    let size = match &sample {
        Sample::Rows(rows) => rows.data().n().min(input.variables().len()),
        _ => input.variables().len(),
    };
    let is_cheap = size <= ALWAYS_LISTED && args.solver != Route::Truncated;
    let builder = builder.whole_spectrum(args.spectrum || is_cheap);
    let pca = match sample {
        Sample::Rows(rows) => builder.fit(rows.data())?,
        Sample::Matrix(given) => builder.fit_covariance(&given)?,
        Sample::Moments(moments) if input.is_streamed() => match args.solver {
            Route::Gram | Route::Truncated => builder.fit(input.rows()?.data())?,
            Route::Svd => second_pass(&builder, &moments, &input)?,
            route => match builder.fit_moments(&moments)? {
                pca if pca.needs_rows() && route == Route::Auto => {
                    second_pass(&builder, &moments, &input)?
                }
                pca => pca,
            },
        },
        Sample::Moments(moments) => builder.fit_moments(&moments)?,
    };
    Output::new(pca.summary())
        .key("variances", pca.variances())
        .key("proportions", pca.proportions())
        .key("cumulative_proportions", pca.cumulative_proportions())
        .key("total_variance", pca.total_variance())
        .key("reconstruction_error", pca.reconstruction_error())
        .optional("spectrum", args.spectrum.then(|| pca.spectrum()))
        .key("solver", pca.solver())
        .matrix("axes", pca.axes())
        .computed_matrix("loadings", || pca.loadings())
        .computed("communalities", || pca.communalities())
        .optional("parallel_analysis", pca.parallel_analysis())
        .pictures(|| crate::pictures::pca(&pca, &input))
        .model(&pca)
        .write(&input)
}

fn check_uses(args: &Args) -> Result<()> {
    let options = args.common.options();
    let draws_scores = options.page.is_wanted() && options.input == InputKind::Data;
    refuse(
        args.whiten && !gives_rows(options) && !draws_scores,
        "--whiten changes only the scores, so it needs --rows, --out, --save or pictures of rows",
    )?;
    refuse(
        !matches!(args.solver, Route::Auto | Route::Eigen) && options.input != InputKind::Data,
        "that --solver needs the rows themselves",
    )?;
    refuse(
        args.solver == Route::Truncated && (args.components.is_none() || args.spectrum),
        "--solver truncated needs a number of components (--components), and has no --spectrum",
    )
}

fn check_parallel(args: &Args) -> Result<()> {
    if !args.parallel {
        return args.draws.check_unused("--parallel");
    }
    let is_plain = args.correlating.correlation() == Correlation::Pearson
        && args.common.options().missing != Missing::Pairwise;
    if args.draws.permute && !is_plain {
        let why = "--permute is for Pearson's correlations of complete rows; the others are \
                   shuffled wherever they need it";
        return Err(usage(why));
    }
    args.draws.check(&args.common)
}

fn builder(args: &Args) -> PcaBuilder {
    let mut builder = Pca::builder().whiten(args.whiten).solver(match args.solver {
        Route::Auto => Solver::Auto,
        Route::Eigen => Solver::Eigen,
        Route::Gram => Solver::Gram,
        Route::Truncated => Solver::Truncated,
        Route::Svd => Solver::Svd,
    });
    builder = builder.correlation(args.correlating.correlation());
    builder = args.correlating.continuity.into_iter().fold(builder, PcaBuilder::continuity);
    if let Some(standardize) = args.correlating.standardize.given() {
        builder = builder.standardize(standardize);
    }
    match (args.components, args.variance) {
        (Some(count), _) => builder.components(count),
        (_, Some(share)) => builder.variance(share),
        _ if args.above_average => builder.above_average(),
        _ => builder,
    }
}

/// Reads the file again, for the small variances that its moments cannot resolve.
fn second_pass(builder: &PcaBuilder, moments: &Moments, input: &Input) -> Result<Pca> {
    let empty = builder.second_pass(moments)?;
    let mut all = empty.clone();
    let factor = |rows: &crate::input::Rows| {
        let mut part = empty.clone();
        part.push(rows.unlabelled())?;
        Ok(part)
    };
    input.pass(factor, |part| Ok(all.merge(&part)?))?;
    Ok(all.finish()?)
}

impl Model for Pca {
    fn variables(&self) -> &Names {
        self.variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        let projection = self.project(&data)?;
        let mut results = vec![
            PerRow::numbered("scores", "PC", projection.scores),
            PerRow::numbers("hotelling_t2", "T2", projection.hotelling_t2),
        ];
        if self.components() < data.p() {
            let distances = projection.residual_distances;
            results.push(PerRow::numbers("residual_distances", "residual", distances));
        }
        Ok(results)
    }
}
