//! The settings of k-means, and its restarts.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use faer::Mat;
use mva_core::{Classes, DEFAULT_SEED, Data, DataError, Names, Progress};
use mva_linalg::{random_stream, threads_for};

use super::run::{Origin, Run, Solution};
use super::space::{Space, Units};
use super::{Algorithm, KMeans, Sweep, seeding};
use crate::scaling::Scaling;
use crate::{Error, Hierarchical, Warning, tasks};

const RESTARTS: usize = 25;
/// Each run keeps a record, so their number is bounded.
const MOST_RESTARTS: usize = 10_000_000;
const MAX_ITERATIONS: usize = 300;
/// What any pass costs to set up, in multiply-adds.
const PASS_OVERHEAD: usize = 10_000;

/// Sums of squares that agree to this share belong to the same solution.
const SAME: f64 = 1e-10;

/// The best of at least [`MANY_RESTARTS`] is a lucky one if no other comes within this share of it.
const NEAR: f64 = 1e-3;
const MANY_RESTARTS: usize = 10;

#[derive(Clone, Debug)]
enum Start {
    Random,
    Centres(Mat<f64>, Names),
    Partition(Result<Classes, Error>),
}

/// The settings of a [`KMeans`].
#[derive(Clone, Debug)]
#[must_use]
pub struct KMeansBuilder {
    k: usize,
    algorithm: Algorithm,
    start: Start,
    restarts: Option<usize>,
    max_iterations: usize,
    standardize: bool,
    seed: u64,
    progress: Progress,
}

impl KMeansBuilder {
    pub(super) fn new(k: usize) -> Self {
        Self {
            k,
            algorithm: Algorithm::default(),
            start: Start::Random,
            restarts: None,
            max_iterations: MAX_ITERATIONS,
            standardize: false,
            seed: DEFAULT_SEED,
            progress: Progress::default(),
        }
    }

    /// Chooses how rows move between clusters. The default is [`Algorithm::Hartigan`].
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Starts from these centres, one to a row, in the units of the data. Clusters keep their order.
    pub fn centers<'a>(self, centers: impl Into<Data<'a>>) -> Self {
        let centers = centers.into();
        Self {
            start: Start::Centres(centers.values().to_owned(), centers.variables().clone()),
            ..self
        }
    }

    /// Starts from this partition of the rows. Clusters keep the order of its classes.
    pub fn partition(self, labels: impl Into<Classes>) -> Self {
        Self { start: Start::Partition(Ok(labels.into())), ..self }
    }

    /// Starts from a tree of the same rows, cut into as many clusters as are wanted.
    pub fn tree(self, tree: &Hierarchical) -> Self {
        Self { start: Start::Partition(tree.cut(self.k).map(Classes::new)), ..self }
    }

    /// Keeps the best of this many runs. The default is 25, or one if the start is given; further
    /// runs then start from k-means++.
    pub fn restarts(self, count: usize) -> Self {
        Self { restarts: Some(count), ..self }
    }

    /// Stops each run after this many passes over the rows. The default is 300.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Divides each variable by its standard deviation first. The default is not to.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Seeds k-means++. Each run has its own stream, whatever the number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports the passes that are done, or were not needed.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Clusters the rows.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<KMeans, Error> {
        let data = data.into();
        self.fit_prepared(&self.prepare(&data)?, &self.progress)
    }

    /// Fits every number of clusters from 1 to this builder's, each from k-means++.
    pub fn sweep<'a>(&self, data: impl Into<Data<'a>>) -> Result<Sweep, Error> {
        self.sweep_of(&data.into(), false)
    }

    /// The same with the mean silhouette width of each fit, at the cost of all n² distances each.
    pub fn sweep_with_silhouettes<'a>(&self, data: impl Into<Data<'a>>) -> Result<Sweep, Error> {
        self.sweep_of(&data.into(), true)
    }

    /// The rows that k-means++ picks as the centres of the first run.
    pub fn starting_rows<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<usize>, Error> {
        let space = self.prepare(&data.into())?.space;
        Ok(seeding::choose(&space, self.k, &mut random_stream(self.seed, 0), self.work(&space)))
    }

    fn sweep_of(&self, data: &Data<'_>, with_silhouettes: bool) -> Result<Sweep, Error> {
        let (prepared, most) = (self.prepare(data)?, self.k as u64);
        let fit = |k: usize| {
            // The time of a fit grows with k, so k counts for k steps of the whole.
            let (outer, before) = (self.progress.clone(), (k * (k - 1) / 2) as u64);
            let progress = Progress::new(move |done, total| {
                let share = (1000 * k) as u128 * u128::from(done) / u128::from(total);
                outer.report(1000 * before + share as u64, 500 * most * (most + 1));
            });
            let fit = Self { k, start: Start::Random, ..self.clone() }
                .fit_prepared(&prepared, &progress)?;
            let distances = crate::Distances::builder().standardize(self.standardize);
            let silhouette = (with_silhouettes && k > 1)
                .then(|| distances.silhouette(data, fit.labels()))
                .transpose()?;
            Ok((fit, silhouette.map(|silhouette| silhouette.mean())))
        };
        Sweep::new((1..=self.k).map(fit), prepared.warning.clone())
    }

    fn prepare<'a>(&self, data: &Data<'a>) -> Result<Prepared<'a>, Error> {
        let counts = [
            ("the number of restarts", self.restarts),
            ("the number of passes", Some(self.max_iterations)),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(Error::Setting { name, allowed: "at least 1", value: 0.0 });
        }
        if let Some(count) = self.restarts.filter(|&count| count > MOST_RESTARTS) {
            let (name, allowed) = ("the number of restarts", "at most ten million");
            return Err(Error::Setting { name, allowed, value: count as f64 });
        }
        data.check_size(2)?;
        Error::check_clusters(self.k, data.n())?;
        let scaling = Scaling::new(data, self.standardize)?;
        let units = Units::new(data, &scaling);
        let space = Space::new(data, &scaling, &units)?;
        match space.distinct(self.k) {
            distinct if distinct < self.k => Err(Error::TooFewDistinct { k: self.k, distinct }),
            _ => Ok(Prepared {
                space,
                units,
                variables: data.variables().clone(),
                warning: scaling.warning(),
            }),
        }
    }

    /// The multiply-adds of a pass, with a little for handling each row.
    fn work(&self, space: &Space<'_>) -> usize {
        space.n.saturating_mul((self.k + 8) * (space.p + 4) / 2)
    }

    fn given(&self, prepared: &Prepared<'_>) -> Result<Option<Origin<'_>>, Error> {
        Ok(match &self.start {
            Start::Random => None,
            Start::Centres(centres, variables) => {
                DataError::check_length("starting centres", self.k, centres.nrows())?;
                let centres = Data::from(centres).with_variables(variables)?;
                let checked =
                    centres.check_variables(&prepared.variables).and(centres.check_finite());
                checked.map_err(Error::StartingCenters)?;
                Some(Origin::Centres(prepared.units.rows(&centres)?.into_owned()))
            }
            Start::Partition(classes) => {
                let classes = classes.as_ref().map_err(Clone::clone)?;
                classes.check_rows(prepared.space.n)?;
                DataError::check_length(
                    "classes in the starting partition",
                    self.k,
                    classes.names().len(),
                )?;
                Some(Origin::Partition(classes.codes()))
            }
        })
    }

    fn fit_prepared(&self, prepared: &Prepared<'_>, progress: &Progress) -> Result<KMeans, Error> {
        let given = self.given(prepared)?;
        let restarts = self.restarts.unwrap_or(if given.is_some() { 1 } else { RESTARTS });
        let is_ordered = given.is_some();
        let (mut best, totals) = self.best_run(&prepared.space, given, restarts, progress);
        // Only Hartigan's rule leaves no row on a tie, which the order of the clusters would decide.
        if self.algorithm == Algorithm::Hartigan && !is_ordered {
            renumber(&mut best);
        }
        let within_ss: f64 = best.cluster_ss.iter().sum();
        let count_within =
            |share: f64| totals.iter().filter(|&&total| total <= within_ss * (1.0 + share)).count();
        let warnings = [
            prepared.warning.clone(),
            (!best.converged)
                .then_some(Warning::NotConverged { clusters: self.k, iterations: best.iterations }),
            (restarts >= MANY_RESTARTS && count_within(NEAR) == 1)
                .then_some(Warning::Unstable { restarts }),
        ];
        Ok(KMeans {
            variables: prepared.variables.clone(),
            algorithm: self.algorithm,
            centers: prepared.units.restore(&best.centres),
            units: prepared.units.clone(),
            scaled_centers: best.centres,
            labels: best.labels.iter().map(|&label| label as usize).collect(),
            sizes: best.sizes,
            cluster_ss: best.cluster_ss,
            total_ss: if self.k == 1 { within_ss } else { prepared.space.total_ss.max(within_ss) },
            iterations: best.iterations,
            converged: best.converged,
            restarts,
            reached_best: count_within(SAME),
            warnings: warnings.into_iter().flatten().collect(),
        })
    }

    /// The run with the least sum of squares, the first of a tie; and the sum of every run.
    fn best_run(
        &self,
        space: &Space<'_>,
        mut given: Option<Origin<'_>>,
        restarts: usize,
        progress: &Progress,
    ) -> (Solution, Vec<f64>) {
        let work = self.work(space);
        let all_work = work.saturating_add(PASS_OVERHEAD).saturating_mul(8 * (restarts - 1));
        // With runs enough for every thread, each keeps to its own.
        let own_work = if restarts >= 4 * threads_for(all_work) { 0 } else { work };
        let (done, most) = (AtomicU64::new(0), self.max_iterations.min(u32::MAX as usize) as u64);
        let total = most.saturating_mul(restarts as u64);
        let advance =
            |steps: u64| progress.report(done.fetch_add(steps, Ordering::Relaxed) + steps, total);
        let best = Mutex::new(None::<((f64, usize), Solution)>);
        let starts = (0..restarts).map(|restart| (restart, given.take()));
        let totals = tasks::map(all_work, starts, |(restart, origin)| {
            let origin = origin.unwrap_or_else(|| {
                let mut random = random_stream(self.seed, restart as u64);
                Origin::Centres(space.select(&seeding::choose(
                    space,
                    self.k,
                    &mut random,
                    own_work,
                )))
            });
            let (rule, passes) = ((self.algorithm, self.max_iterations), std::cell::Cell::new(0));
            let solution = Run::solve(space, (self.k, origin), rule, own_work, &|| {
                passes.set(passes.get() + 1);
                advance(1);
            });
            advance(most.saturating_sub(passes.get()));
            let rank = (solution.cluster_ss.iter().sum(), restart);
            let mut best = best.lock().expect("no run panics");
            if best.as_ref().is_none_or(|(best, _)| rank < *best) {
                *best = Some((rank, solution));
            }
            rank.0
        });
        (best.into_inner().ok().flatten().expect("there is at least one run").1, totals)
    }
}

/// What the fits of one set of rows share.
struct Prepared<'a> {
    space: Space<'a>,
    units: Units,
    variables: Names,
    warning: Option<Warning>,
}

/// Numbers the clusters as they first appear, so that equal partitions get equal labels.
fn renumber(solution: &mut Solution) {
    let k = solution.sizes.len();
    let (mut order, mut ranks) = (Vec::with_capacity(k), vec![None; k]);
    for label in &mut solution.labels {
        *label = *ranks[*label as usize].get_or_insert_with(|| {
            order.push(*label as usize);
            order.len() as u32 - 1
        });
    }
    let p = solution.centres.len() / k;
    solution.centres =
        order.iter().flat_map(|&c| &solution.centres[c * p..][..p]).copied().collect();
    solution.sizes = order.iter().map(|&c| solution.sizes[c]).collect();
    solution.cluster_ss = order.iter().map(|&c| solution.cluster_ss[c]).collect();
}
