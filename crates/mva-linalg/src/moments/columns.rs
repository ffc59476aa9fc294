//! Means and variances without the cross-products.

use faer::MatRef;
use mva_core::{Data, DataError, Names};

use super::accumulator::{Plan, Products};
use super::scan::scan;
use crate::map_parts;
use crate::simd::{prefetch, vectorized};
use crate::threads::blocks;

/// A standard deviation below this many times ε·|mean| is what rounding leaves of a constant.
pub(super) const ROUNDING_NOISE: f64 = 8.0;

/// A sum of squares below this has lost digits to underflow, or its products will.
const LEAST_SQUARES: f64 = 1e-280;

/// The fewest values that repay a thread's waking.
const PART_VALUES: usize = 1 << 16;

/// The columns that are summed side by side where the data lie row after row.
const STRIP: usize = 256;

/// The count, means and centred sums of squares of each variable, in O(p) memory.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnMoments {
    pub(super) variables: Names,
    pub(super) n: usize,
    pub(super) means: Vec<f64>,
    /// What rounding took from the means. Differences of means far from the origin need it.
    pub(super) residuals: Vec<f64>,
    pub(super) squares: Vec<f64>,
}

/// a + b and its rounding error, by Knuth's two-sum.
pub(super) fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_taken = sum - a;
    (sum, (a - (sum - b_taken)) + (b - b_taken))
}

/// Independent partial sums, so that a loop down a column vectorises.
const LANES: usize = 16;

/// The mean less the first value, and the sum of squares: two passes over each run while it is in
/// the first cache, and Chan's formula between the runs.
#[inline(always)]
fn of_column(values: &[f64]) -> (f64, f64) {
    #[inline(always)]
    fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
        let ((whole, rest), mut lanes) = (values.as_chunks::<LANES>(), [0.0; LANES]);
        for values in whole {
            prefetch(values.as_ptr().wrapping_add(RUN));
            for (lane, &value) in lanes.iter_mut().zip(values) {
                *lane += term(value);
            }
        }
        let quarter = |l: usize| (lanes[l] + lanes[l + 8]) + (lanes[l + 4] + lanes[l + 12]);
        let total = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
        rest.iter().fold(total, |sum, &value| sum + term(value))
    }
    const RUN: usize = 512;
    let (origin, mut count, mut mean, mut squares) = (values[0], 0.0, 0.0, 0.0);
    for run in values.chunks(RUN) {
        let new = run.len() as f64;
        let own = sum(run, |value| value - origin) / new;
        let (delta, share) = (own - mean, new / (count + new));
        squares += sum(run, |value| (value - origin - own).powi(2)) + count * share * delta * delta;
        (count, mean) = (count + new, mean + share * delta);
    }
    (mean, squares)
}

impl ColumnMoments {
    /// Reads the data once. NaN and infinity are refused by name.
    pub fn new<'a>(data: impl Into<Data<'a>>) -> Result<Self, DataError> {
        Self::of(&data.into())
    }

    fn of(data: &Data<'_>) -> Result<Self, DataError> {
        data.check_size(0)?;
        let (x, (n, p)) = (data.values(), data.values().shape());
        // The longer side is shared out. The parts depend on the size alone, not on the threads,
        // because the last bit of a standard deviation decides among tied distances.
        let parts = (n * p / PART_VALUES).min(n.max(p) / STRIP).clamp(1, 64);
        let variables = data.variables().clone();
        let all = if n >= p {
            let mut all = Self::empty(Names::numbered(p));
            map_parts(n, parts, |rows| Self::of_part(x.get(rows, ..)))
                .iter()
                .for_each(|part| all.absorb(part));
            all
        } else {
            Self::side_by_side(n, map_parts(p, parts, |columns| Self::of_part(x.get(.., columns))))
        };
        let all = Self { variables, ..all };
        all.check_range(data)?;
        Ok(all)
    }

    fn of_part(x: MatRef<'_, f64>) -> Self {
        let (n, p) = x.shape();
        if n >= LANES
            && let Some(x) = x.try_as_col_major()
        {
            let (mut origin, mut offsets, mut squares) = (vec![0.0; p], vec![0.0; p], vec![0.0; p]);
            vectorized(
                #[inline(always)]
                || {
                    for j in 0..p {
                        origin[j] = x[(0, j)];
                        (offsets[j], squares[j]) = of_column(x.col(j).as_slice());
                    }
                },
            );
            return Self::from_origin(Names::numbered(p), n, &origin, &offsets, squares);
        }
        let strips = blocks(0..p, STRIP).map(|columns| {
            let (plan, names) =
                (Plan::new(n, columns.len(), 1, Products::Squares), Names::numbered(columns.len()));
            scan(x.get(.., columns), None, 1, plan)[0].columns(names)
        });
        Self::side_by_side(n, strips)
    }

    fn side_by_side(n: usize, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::empty(Names::numbered(0));
        for part in parts {
            all.means.extend(part.means);
            all.residuals.extend(part.residuals);
            all.squares.extend(part.squares);
        }
        Self { variables: Names::numbered(all.means.len()), n, ..all }
    }

    pub(super) fn empty(variables: Names) -> Self {
        let zeros = vec![0.0; variables.len()];
        Self { variables, n: 0, means: zeros.clone(), residuals: zeros.clone(), squares: zeros }
    }

    pub(super) fn from_origin(
        variables: Names,
        n: usize,
        origin: &[f64],
        offsets: &[f64],
        mut squares: Vec<f64>,
    ) -> Self {
        // A variable that moved but whose squares underflowed must not pass for a constant.
        for (square, _) in squares.iter_mut().zip(offsets).filter(|(s, o)| **s == 0.0 && **o != 0.0)
        {
            *square = f64::MIN_POSITIVE;
        }
        let (means, residuals) = origin.iter().zip(offsets).map(|(&a, &b)| exact_sum(a, b)).unzip();
        Self { variables, n, means, residuals, squares }
    }

    /// Explains sums that are not finite, and refuses squares that underflowed.
    pub(super) fn check_range(&self, data: &Data<'_>) -> Result<(), DataError> {
        if !self.squares.iter().chain(&self.means).all(|value| value.is_finite()) {
            return Err(data.explain_not_finite());
        }
        match self.squares.iter().position(|&square| square > 0.0 && square < LEAST_SQUARES) {
            Some(j) => Err(DataError::OutOfRange { variable: self.variables.get(j).into_owned() }),
            None => Ok(()),
        }
    }

    /// Chan's update of the count, means and squares.
    pub(super) fn absorb(&mut self, other: &Self) {
        if self.n == 0 {
            *self = Self { variables: self.variables.clone(), ..other.clone() };
            return;
        }
        let share = other.n as f64 / (self.n + other.n) as f64;
        for (j, delta) in other.difference(self).into_iter().enumerate() {
            self.squares[j] += other.squares[j] + self.n as f64 * share * delta * delta;
            (self.means[j], self.residuals[j]) =
                exact_sum(self.means[j], self.residuals[j] + share * delta);
        }
        self.n += other.n;
    }

    /// These means less those of `other`, keeping its digits far from the origin.
    pub fn difference(&self, other: &Self) -> Vec<f64> {
        let gap =
            |j: usize| (self.means[j] - other.means[j]) + (self.residuals[j] - other.residuals[j]);
        Vec::from_fn(self.means.len(), gap)
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The means; zeros if there are no rows.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The true means less the rounded [`means`](Self::means).
    pub fn mean_residuals(&self) -> &[f64] {
        &self.residuals
    }

    /// The sums of squares about the means.
    pub fn sums_of_squares(&self) -> &[f64] {
        &self.squares
    }

    /// The variances, with divisor n − 1; an error with fewer than two rows.
    pub fn variances(&self) -> Result<Vec<f64>, DataError> {
        DataError::check_rows(2, self.n)?;
        Ok(self.squares.iter().map(|square| square / (self.n - 1) as f64).collect())
    }

    /// Whether a variable is constant, or varies only in the last bits of its values.
    pub fn is_constant(&self, variable: usize) -> bool {
        let noise = ROUNDING_NOISE * f64::EPSILON * self.means[variable].abs();
        (self.squares[variable] / self.n.max(1) as f64).sqrt() <= noise
    }

    /// The standard deviations, for standardising; an error if a variable is constant.
    pub fn standard_deviations(&self) -> Result<Vec<f64>, DataError> {
        let variances = self.variances()?;
        match (0..variances.len()).find(|&j| self.is_constant(j)) {
            Some(j) => Err(DataError::Constant { variable: self.variables.get(j).into_owned() }),
            None => Ok(variances.into_iter().map(f64::sqrt).collect()),
        }
    }
}
