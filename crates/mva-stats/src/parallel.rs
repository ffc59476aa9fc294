//! Horn's parallel analysis.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use mva_core::faer::{Mat, MatRef};
use mva_core::summary::{Format, Summary, Table};
use mva_core::{Covariance, DEFAULT_SEED, Data, DataError, DataWarning, Progress};
use mva_linalg::{
    Centred, ColumnMoments, Moments, Random, check_memory, cross_product, eigenvalues, map_parts,
    random_stream, semidefinite, threads_for, to_correlation,
};
use rand::seq::SliceRandom;

use crate::Error;
use crate::error::within;
use crate::sampling::Bartlett;

/// The default number of draws, and the number that may do if each takes `COSTLY` multiply-adds.
const DRAWS: usize = 200;
const FIRST_DRAWS: usize = 20;
const COSTLY: usize = 40_000_000;

/// Horn's parallel analysis: how many eigenvalues of the correlation matrix exceed those of
/// unrelated variables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ParallelAnalysis {
    retained: usize,
    eigenvalues: Vec<f64>,
    thresholds: Vec<f64>,
    draws: usize,
    quantile: f64,
    permuted: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    warnings: Vec<DataWarning>,
}

/// The settings of a [`ParallelAnalysis`].
#[derive(Clone, Debug)]
pub struct ParallelAnalysisBuilder {
    draws: Option<usize>,
    quantile: f64,
    seed: u64,
    progress: Progress,
}

impl Default for ParallelAnalysisBuilder {
    fn default() -> Self {
        Self { draws: None, quantile: 0.95, seed: DEFAULT_SEED, progress: Progress::default() }
    }
}

impl ParallelAnalysis {
    /// Starts with 200 draws and their 95th percentile.
    pub fn builder() -> ParallelAnalysisBuilder {
        ParallelAnalysisBuilder::default()
    }

    /// The number of eigenvalues before the first that does not exceed its threshold. It can be 0.
    pub fn retained(&self) -> usize {
        self.retained
    }

    /// The eigenvalues of the correlation matrix, largest first: p of them, or n − 1 if fewer.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The chosen quantile of each eigenvalue over the draws.
    pub fn thresholds(&self) -> &[f64] {
        &self.thresholds
    }

    /// What was done to mend the rounding of a given matrix.
    pub fn warnings(&self) -> &[DataWarning] {
        &self.warnings
    }

    /// The eigenvalues beside their thresholds, to a few past those retained.
    pub fn summary(&self) -> Summary {
        let shown = self.eigenvalues.len().min(self.retained.saturating_add(3));
        let kind = if self.permuted { "permutations" } else { "normal draws" };
        let table = Table::new("Parallel analysis", 1..=shown)
            .column("Eigenvalue", Format::Fixed(4), self.eigenvalues.iter().copied())
            .column("Threshold", Format::Fixed(4), self.thresholds.iter().copied())
            .text("Retained", std::iter::repeat_n("yes", self.retained.min(shown)))
            .note(format!(
                "Thresholds are the {} quantile of {} {kind}.",
                self.quantile, self.draws
            ));
        Summary::new("Horn's parallel analysis")
            .note(format!("Dimensions retained: {}", self.retained))
            .table(table)
            .warn(&self.warnings)
    }
}

display_summary!(ParallelAnalysis);

impl ParallelAnalysisBuilder {
    /// The number of random data sets. By default it is 200, but a large problem stops at 20 if
    /// those leave no doubt about the count.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws: Some(draws), ..self }
    }

    /// The quantile of the random eigenvalues that an eigenvalue must exceed.
    pub fn quantile(self, quantile: f64) -> Self {
        Self { quantile, ..self }
    }

    /// The seed of the draws.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports each draw.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Compares Pearson correlations with those of normal draws.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<ParallelAnalysis, Error> {
        let data = data.into();
        self.fit_eigenvalues(&pearson_eigenvalues(&data)?, data.n(), data.p())
    }

    /// As [`fit`](Self::fit), from moments.
    pub fn fit_moments(&self, moments: &Moments) -> Result<ParallelAnalysis, Error> {
        let observed = eigenvalues(moments.correlation()?.as_ref())?;
        self.fit_eigenvalues(&observed, moments.n(), moments.p())
    }

    /// As [`fit`](Self::fit), from a covariance or correlation matrix, which must have its n.
    pub fn fit_covariance(&self, given: &Covariance) -> Result<ParallelAnalysis, Error> {
        let n = given.n().ok_or(Error::UnknownSampleSize)?;
        given.standard_deviations()?;
        let given = semidefinite(given)?;
        let observed = eigenvalues(to_correlation(given.matrix()).as_ref())?;
        let found = self.fit_eigenvalues(&observed, n, given.p())?;
        Ok(ParallelAnalysis { warnings: given.warnings().to_vec(), ..found })
    }

    /// As [`fit`](Self::fit), from the leading eigenvalues, largest first, of the correlations of
    /// `n` rows of `p` variables. The time does not depend on n.
    pub fn fit_eigenvalues(
        &self,
        observed: &[f64],
        n: usize,
        p: usize,
    ) -> Result<ParallelAnalysis, Error> {
        DataError::check_rows(3, n)?;
        let size = p.min(n - 1);
        check_memory(4 * size as u128 * p as u128, "a random correlation matrix")?;
        let bartlett = Bartlett::new(p, (n - 1) as f64)?;
        let draw = |random: &mut Random| {
            let mut factor = bartlett.draw(random);
            for j in 0..p {
                let column = &mut factor.col_as_slice_mut(j)[..size.min(j + 1)];
                let scale = column.iter().map(|entry| entry * entry).sum::<f64>().sqrt().recip();
                column.iter_mut().for_each(|entry| *entry *= scale);
            }
            // TT′ has the eigenvalues of the correlations T′T, and is never the larger.
            Ok(eigenvalues(cross_product(factor.transpose()).as_ref())?)
        };
        self.compare(&observed[..size.min(observed.len())], size * p * (size + 400), false, &draw)
    }

    /// Compares Pearson correlations with those of the data with each column shuffled, which keeps
    /// the variables' own distributions, however skewed or discrete.
    pub fn fit_permuted<'a>(&self, data: impl Into<Data<'a>>) -> Result<ParallelAnalysis, Error> {
        self.permute(&data.into(), &pearson_eigenvalues)
    }

    /// As [`fit_permuted`](Self::fit_permuted), for any kind of correlation: `correlate` gives the
    /// p × p matrix of the data and of each shuffle. NaN cells stay where they are.
    pub fn fit_permuted_with<'a, E: From<Error> + Send>(
        &self,
        data: impl Into<Data<'a>>,
        correlate: impl Fn(&Data<'_>) -> Result<Mat<f64>, E> + Sync,
    ) -> Result<ParallelAnalysis, E> {
        self.permute(&data.into(), &|data| {
            Ok(eigenvalues(correlate(data)?.as_ref()).map_err(Error::Data)?)
        })
    }

    fn permute<E: From<Error> + Send>(
        &self,
        data: &Data<'_>,
        spectrum: &(dyn Fn(&Data<'_>) -> Result<Vec<f64>, E> + Sync),
    ) -> Result<ParallelAnalysis, E> {
        data.check_size(3).map_err(Error::Data)?;
        let (n, p) = (data.n(), data.p());
        let mut observed = spectrum(data)?;
        observed.truncate(n - 1);
        let columns = data.values().to_owned();
        let draw = |random: &mut Random| {
            let shuffled = shuffled(columns.as_ref(), random);
            spectrum(&Data::from(&shuffled).with_variables(data.variables()).map_err(Error::Data)?)
        };
        self.compare(&observed, n * p * (p + 400), true, &draw)
    }

    /// `work` is the cost of a draw, in multiply-adds.
    fn compare<E: From<Error> + Send>(
        &self,
        observed: &[f64],
        work: usize,
        permuted: bool,
        draw: &(dyn Fn(&mut Random) -> Result<Vec<f64>, E> + Sync),
    ) -> Result<ParallelAnalysis, E> {
        let Self { quantile, seed, ref progress, .. } = *self;
        let draws = self.draws.unwrap_or(DRAWS);
        within("the number of draws", draws as f64, 1.0, 1e6)?;
        within("the quantile", quantile, 0.0, 1.0)?;
        let done = AtomicU64::new(0);
        let one = |index: usize| {
            let spectrum = draw(&mut random_stream(seed, index as u64));
            progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, draws as u64);
            spectrum
        };
        let mut spectra = Vec::with_capacity(draws);
        let mut draw_until = |end: usize| {
            let (first, count) = (spectra.len(), end - spectra.len());
            let some = |part: Range<usize>| part.map(|index| one(first + index)).collect();
            for part in map_parts(count, threads_for(work.saturating_mul(count)), some) {
                let part: Result<Vec<_>, E> = part;
                spectra.extend(part?);
            }
            Ok(judge(observed, &spectra, quantile, permuted))
        };
        // So few draws say nothing of a more extreme quantile.
        if self.draws.is_none() && work >= COSTLY && (0.05..=0.95).contains(&quantile) {
            let first: Result<_, E> = draw_until(FIRST_DRAWS);
            if let (found, true) = first? {
                progress.report(draws as u64, draws as u64);
                return Ok(found);
            }
        }
        Ok(draw_until(draws)?.0)
    }
}

/// The analysis, and whether its count is beyond doubt: each eigenvalue that decides it is further
/// from its threshold than the draws are from each other.
fn judge(
    observed: &[f64],
    spectra: &[Vec<f64>],
    quantile: f64,
    permuted: bool,
) -> (ParallelAnalysis, bool) {
    let drawn = |k: usize| spectra.iter().map(move |spectrum| spectrum[k]);
    let threshold = |k| sample_quantile(drawn(k).collect(), quantile);
    let thresholds = Vec::from_fn(observed.len(), threshold);
    // Rounding must not decide a tie, as with one variable, whose eigenvalue is always 1.
    let exceeds = |&k: &usize| observed[k] > thresholds[k] + 1e-10;
    let retained = (0..observed.len()).take_while(exceeds).count();
    let range = |k| drawn(k).fold(f64::MIN, f64::max) - drawn(k).fold(f64::MAX, f64::min);
    let is_clear = (0..observed.len().min(retained + 1))
        .all(|k| (observed[k] - thresholds[k]).abs() > range(k));
    let (eigenvalues, draws, warnings) = (observed.to_vec(), spectra.len(), Vec::new());
    (
        ParallelAnalysis { retained, eigenvalues, thresholds, draws, quantile, permuted, warnings },
        is_clear,
    )
}

/// The eigenvalues of the Pearson correlations, from the smaller of Z′Z and ZZ′.
fn pearson_eigenvalues(data: &Data<'_>) -> Result<Vec<f64>, Error> {
    if data.n() > data.p() {
        return Ok(eigenvalues(Moments::new(data)?.correlation()?.as_ref())?);
    }
    let columns = ColumnMoments::new(data)?;
    columns.standard_deviations()?;
    let factors: Vec<_> = columns.sums_of_squares().iter().map(|sum| sum.sqrt().recip()).collect();
    Ok(eigenvalues(Centred::about(data.values(), &columns).scaled(&factors).gram()?.as_ref())?)
}

/// A copy with the values of each column in random order, and its NaN cells left in place.
fn shuffled(values: MatRef<'_, f64>, random: &mut Random) -> Mat<f64> {
    let mut copy = values.to_owned();
    for j in 0..copy.ncols() {
        let column = copy.col_as_slice_mut(j);
        if column.iter().fold(true, |all, value| all & !value.is_nan()) {
            column.shuffle(random);
            continue;
        }
        let mut present: Vec<f64> = column.iter().copied().filter(|v| !v.is_nan()).collect();
        present.shuffle(random);
        column.iter_mut().filter(|v| !v.is_nan()).zip(present).for_each(|(cell, v)| *cell = v);
    }
    copy
}

/// Linear interpolation between order statistics, as R and NumPy do by default.
fn sample_quantile(mut values: Vec<f64>, level: f64) -> f64 {
    let position = level * (values.len() - 1) as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let next = above.iter().copied().reduce(f64::min).unwrap_or(below);
    below + position.fract() * (next - below)
}
