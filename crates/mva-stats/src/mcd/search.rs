//! The search for the rows of least covariance determinant: FastMCD (Rousseeuw and Van Driessen, 1999).
//!
//! A concentration step replaces a subset by the h rows nearest to its mean under its covariance,
//! which never raises the determinant. Many starts take two steps each on a few hundred rows, the
//! best of them go on with some thousands, and the best of those to the limit with all the rows.

use mva_core::faer::Mat;
use mva_core::{Data, DataError};
use mva_linalg::{Moments, map_parts, random_stream, threads_for};
use rand::seq::SliceRandom;
use rand::seq::index::sample;

use crate::ellipsoid::{Ellipsoid, Rows};

/// The random starts, which are shared among up to `GROUPS` groups of `GROUP_ROWS` rows.
const STARTS: usize = 500;
const GROUPS: usize = 5;
const GROUP_ROWS: usize = 300;

/// The candidates that go on from the groups, all told.
const SURVIVORS: usize = 50;

/// The multiply-adds that the starts may take, and so may the last steps. They limit only problems
/// of over about 50 variables, where a random start is hardly ever free of outliers, or of so many
/// rows that a few steps leave less error than the reweighting removes.
const WORK: usize = 1 << 31;

/// With over `MANY_ROWS`, up to `BAND_STEPS` steps at a time move only the rows near the edge of the
/// subset: this share of the rows on each side of it.
const MANY_ROWS: usize = 5000;
const BAND: f64 = 0.04;
const BAND_STEPS: usize = 15;

/// The steps end when ln det falls by no more than rounding, or after `MOST_STEPS`.
const GAIN: f64 = 1e-10;
const MOST_STEPS: usize = 100;

/// The rows that give the medians, and that the starts are run on.
pub(super) struct Sample {
    /// Their indices in the data.
    rows: Vec<usize>,
    values: Mat<f64>,
    /// The median absolute deviation of each variable or, if that is zero, the mean one.
    spreads: Vec<f64>,
}

/// The rows that a search has settled on, and their ellipsoid.
pub(super) struct Subset {
    pub(super) kept: Vec<bool>,
    pub(super) ellipsoid: Ellipsoid,
}

impl Subset {
    /// The less, the better. A subset on a plane has a determinant of zero, and so comes first. But
    /// one that holds gross errors only seems flat, because they dwarf its other directions.
    fn merit(&self, spreads: &[f64]) -> (bool, usize, f64) {
        let is_swollen = |class: &Moments| {
            let squares = class.columns().sums_of_squares().iter().zip(spreads).enumerate();
            (squares.filter(|(j, _)| !self.ellipsoid.blank.contains(j)))
                .any(|(_, (sum, spread))| (sum / class.n() as f64).sqrt() > 1e3 * spread)
        };
        let whitening = &self.ellipsoid.whitening;
        (
            self.ellipsoid.classes.iter().any(is_swollen),
            whitening.rank(),
            whitening.log_determinant(),
        )
    }
}

/// What is the same throughout a search.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    /// The variables that take no part.
    pub(super) ignored: &'a [usize],
    /// The number of the others.
    pub(super) rank: usize,
    /// h/n.
    pub(super) share: f64,
    pub(super) seed: u64,
}

impl Sample {
    /// Takes rows at random, less the `centres` of their classes if there are classes. A class of
    /// one row has no spread to show.
    pub(super) fn new(rows: Rows<'_>, centres: Option<&[Moments]>, seed: u64) -> Self {
        let (x, p) = (rows.data.values(), rows.data.p());
        let is_telling = |&i: &usize| centres.is_none_or(|centres| centres[rows.class(i)].n() > 1);
        let mut all: Vec<usize> = (0..x.nrows()).filter(is_telling).collect();
        let size = all.len().min(GROUPS * group_rows(p));
        let chosen = all.partial_shuffle(&mut random_stream(seed, 0), size).0.to_vec();
        let centre = |i, j: usize| centres.map_or(0.0, |centres| centres[rows.class(i)].means()[j]);
        let values = Mat::from_fn(size, p, |i, j| x[(chosen[i], j)] - centre(chosen[i], j));
        let spreads = Vec::from_fn(p, |j| spread(values.col_as_slice(j).to_vec()));
        Self { rows: chosen, values, spreads }
    }

    pub(super) fn rows(&self) -> &[usize] {
        &self.rows
    }
}

fn group_rows(p: usize) -> usize {
    GROUP_ROWS.max(6 * p)
}

/// The multiply-adds of one step.
fn step_work(n: usize, p: usize) -> usize {
    2 * n * p * (p + 8)
}

fn median(values: &mut [f64]) -> f64 {
    let middle = values.len() / 2;
    let is_odd = values.len() % 2 == 1;
    let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    if is_odd { upper } else { below.iter().copied().fold(f64::MIN, f64::max).midpoint(upper) }
}

fn spread(mut values: Vec<f64>) -> f64 {
    let centre = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    match median(&mut values) {
        0.0 => (values.iter().sum::<f64>() / values.len() as f64).max(f64::MIN_POSITIVE),
        deviation => deviation,
    }
}

impl Search<'_> {
    /// The best subset of all the `rows`, of which `sample` is a part; or one of some rows that
    /// shows an exact fit.
    pub(super) fn run(self, rows: Rows<'_>, sample: &Sample) -> Result<Subset, DataError> {
        // With classes, the starts are run on residuals from rough centres, as if of one class.
        let centres = rows.codes.map(|_| self.median_ball(rows, &sample.spreads)).transpose()?;
        let residuals = centres.as_ref().map(|centres| Sample::new(rows, Some(centres), self.seed));
        let Sample { values, spreads, .. } = residuals.as_ref().unwrap_or(sample);
        let (size, p) = values.shape();

        let is_exact_fit = |subset: &Subset| self.is_flat(subset) && !subset.merit(spreads).0;
        let groups = (size / group_rows(p)).max(1);
        let starts = STARTS.min(WORK / (6 * size / groups * p * p)) / groups;
        let mut found = Vec::new();
        for group in 0..groups {
            let data =
                Data::new(values.get(size * group / groups..size * (group + 1) / groups, ..));
            let start = |index: usize| match index {
                0 => Ellipsoid::new(self.median_ball(one_class(&data), spreads)?, self.ignored),
                _ => self.elemental(&data, (group * STARTS + index) as u64),
            };
            let mut best = self.best(one_class(&data), spreads, starts + 1, &start, 3)?;
            if is_exact_fit(&best[0]) {
                return Ok(best.swap_remove(0));
            }
            best.truncate(SURVIVORS.min(starts + 1) / groups + 1);
            found.extend(best);
        }
        if groups > 1 {
            // Two steps rank the candidates only roughly, so they take more where those are cheap.
            let steps = (WORK / 8 / (found.len() * step_work(size, p))).clamp(2, MOST_STEPS);
            let start = |index: usize| Ok(found[index].ellipsoid.clone());
            found =
                self.best(one_class(&Data::from(values)), spreads, found.len(), &start, steps)?;
            if is_exact_fit(&found[0]) {
                return Ok(found.swap_remove(0));
            }
        }

        // All the survivors go to the limit if the rows are few, and only the best if they are many.
        let step = step_work(rows.data.n(), p);
        let count = (WORK / 8 / (step * MOST_STEPS)).clamp(1, found.len());
        let start = |index: usize| {
            let own = found[index].ellipsoid.clone();
            Ok(Ellipsoid { classes: centres.clone().unwrap_or(own.classes), ..own })
        };
        let steps = (WORK / step).clamp(2, MOST_STEPS);
        Ok(self.best(rows, spreads, count, &start, steps)?.swap_remove(0))
    }

    /// The subsets, best first, that `steps` steps reach from each of `count` starts.
    fn best(
        self,
        rows: Rows<'_>,
        spreads: &[f64],
        count: usize,
        start: &(dyn Fn(usize) -> Result<Ellipsoid, DataError> + Sync),
        steps: usize,
    ) -> Result<Vec<Subset>, DataError> {
        let (members, p) = (rows.members(), rows.data.p());
        let threads = threads_for(count * steps * rows.data.n() * (p + 16) * (p + 16));
        let parts = map_parts(count, threads, |own| {
            let follow = |index| self.concentrate(rows, &members, &start(index)?, steps);
            own.map(follow).collect::<Vec<_>>()
        });
        let mut found = parts.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        found.sort_by(|a, b| {
            let [a, b] = [a, b].map(|subset| subset.merit(spreads));
            (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2))
        });
        found.dedup_by(|a, b| a.kept == b.kept);
        Ok(found)
    }

    fn concentrate(
        self,
        rows: Rows<'_>,
        members: &[Vec<usize>],
        start: &Ellipsoid,
        steps: usize,
    ) -> Result<Subset, DataError> {
        let step = |from: &Ellipsoid| {
            let distances = from.distances(rows)?;
            if rows.codes.is_none() && distances.len() > MANY_ROWS {
                return self.steps_in_band(rows, members, &distances);
            }
            let kept = self.nearest(&distances, members);
            let ellipsoid = Ellipsoid::new(rows.moments(&kept)?, self.ignored)?;
            Ok::<_, DataError>(Subset { kept, ellipsoid })
        };
        let mut subset = step(start)?;
        for _ in 1..steps {
            // Distances within a plane would lead off it again.
            if self.is_flat(&subset) {
                break;
            }
            let next = step(&subset.ellipsoid)?;
            let [before, after] = [&subset, &next].map(|subset| &subset.ellipsoid.whitening);
            let is_done = before.rank() == after.rank()
                && before.log_determinant() - after.log_determinant() < GAIN;
            subset = next;
            if is_done {
                break;
            }
        }
        Ok(subset)
    }

    /// Steps among the rows whose `distances` are near the edge of the subset. Those well inside
    /// stay, so their moments are found once.
    fn steps_in_band(
        self,
        rows: Rows<'_>,
        members: &[Vec<usize>],
        distances: &[f64],
    ) -> Result<Subset, DataError> {
        let (x, n) = (rows.data.values(), distances.len());
        let [mut kept, within_reach] = [self.share - BAND, (self.share + BAND).min(1.0)]
            .map(|share| Self { share, ..self }.nearest(distances, members));
        let band: Vec<usize> = (0..n).filter(|&row| within_reach[row] && !kept[row]).collect();
        let values = Mat::from_fn(band.len(), x.ncols(), |i, j| x[(band[i], j)]);
        let (data, core) = (Data::from(&values), rows.moments(&kept)?);
        let share = (self.share * n as f64 - core[0].n() as f64) / band.len() as f64;
        let (in_band, members) = (Self { share, ..self }, one_class(&data).members());
        let with_core = |chosen: &[bool]| {
            let mut moments = core.clone();
            moments[0].merge(&one_class(&data).moments(chosen)?[0])?;
            Ellipsoid::new(moments, self.ignored)
        };
        let mut chosen =
            in_band.nearest(&Vec::from_fn(band.len(), |i| distances[band[i]]), &members);
        let mut ellipsoid = with_core(&chosen)?;
        for _ in 1..BAND_STEPS {
            let next = in_band.nearest(&ellipsoid.distances(one_class(&data))?, &members);
            if next == chosen || ellipsoid.whitening.rank() < self.rank {
                break;
            }
            (ellipsoid, chosen) = (with_core(&next)?, next);
        }
        band.iter().zip(chosen).for_each(|(&row, is_chosen)| kept[row] = is_chosen);
        Ok(Subset { kept, ellipsoid })
    }

    fn is_flat(self, subset: &Subset) -> bool {
        subset.ellipsoid.whitening.rank() < self.rank
    }

    /// Marks the share of each class that has the least `distances`. Ties go to the earlier row.
    fn nearest(self, distances: &[f64], members: &[Vec<usize>]) -> Vec<bool> {
        let mut kept = vec![false; distances.len()];
        for members in members {
            let quota = ((self.share * members.len() as f64 - 1e-6).ceil() as usize).max(1);
            // Without their last bits, distances that tie in theory tie whatever the rounding. The
            // bits of numbers that are not negative have the order of the numbers.
            let key = |&row: &usize| (distances[row].to_bits() + (1 << 23)) >> 24;
            let mut keys: Vec<u64> = members.iter().map(key).collect();
            let (below, &mut last, _) = keys.select_nth_unstable(quota - 1);
            let mut ties = 1 + below.iter().filter(|&&other| other == last).count();
            for row in members {
                let is_tie = key(row) == last && ties > 0;
                ties -= usize::from(is_tie);
                kept[*row] = key(row) < last || is_tie;
            }
        }
        kept
    }

    /// The moments of the rows of each class that are nearest to its medians, in robust units. This
    /// start needs no luck, which the random ones do when there are many variables or classes.
    fn median_ball(self, rows: Rows<'_>, spreads: &[f64]) -> Result<Vec<Moments>, DataError> {
        let (x, members) = (rows.data.values(), rows.members());
        let mut distances = vec![0.0; x.nrows()];
        for j in (0..x.ncols()).filter(|j| !self.ignored.contains(j)) {
            for members in &members {
                let centre = median(&mut Vec::from_fn(members.len(), |i| x[(members[i], j)]));
                for &row in members {
                    distances[row] += ((x[(row, j)] - centre) / spreads[j]).powi(2);
                }
            }
        }
        rows.moments(&self.nearest(&distances, &members))
    }

    /// The ellipsoid of p + 1 random rows, or of more if those lie on a plane.
    fn elemental(self, data: &Data<'_>, stream: u64) -> Result<Ellipsoid, DataError> {
        let (x, mut size) = (data.values(), self.rank + 1);
        let mut random = random_stream(self.seed, stream);
        loop {
            let chosen = sample(&mut random, x.nrows(), size.min(x.nrows())).into_vec();
            let rows = Mat::from_fn(chosen.len(), x.ncols(), |i, j| x[(chosen[i], j)]);
            let ellipsoid = Ellipsoid::new(vec![Moments::new(&rows)?], self.ignored)?;
            if ellipsoid.whitening.rank() >= self.rank || 2 * size >= x.nrows() {
                return Ok(ellipsoid);
            }
            size += size.div_ceil(2);
        }
    }
}

fn one_class<'a>(data: &'a Data<'a>) -> Rows<'a> {
    Rows { data, codes: None, classes: 1 }
}
