//! Distance matrices, computed or given.

mod angular;
pub(crate) mod condensed;
mod gram_schmidt;
mod metric;
mod minkowski;
mod pairs;
mod points;
#[cfg(feature = "serde")]
mod saved;

use std::borrow::Cow;

use mva_core::{Classes, Data, DataError, Names, Progress};
use mva_linalg::distance::{Lanes, WIDTH, transposed};
use mva_linalg::simd::prefetch;

pub use metric::{By, Metric};
pub(crate) use pairs::{Computed, Pairs};
pub(crate) use points::{Measure, Points};

use crate::{Error, Silhouette, Warning, tasks};

/// A distance above this leaves no room for sums.
const LARGEST: f64 = 1e290;
/// The relative difference up to which the two halves of a given matrix agree.
const ASYMMETRY: f64 = 1e-8;

/// The distances between all pairs of n objects, held as one triangle.
///
/// ```
/// use mva_cluster::{Distances, Hierarchical, Metric};
///
/// let x = [[0.0, 0.0], [3.0, 4.0], [3.0, 5.0]];
/// let distances = Distances::builder().metric(Metric::Manhattan).fit(&x)?;
/// assert_eq!(distances.condensed(), [7.0, 8.0, 1.0]);
/// assert_eq!(Hierarchical::builder().fit(&distances)?.heights(), [1.0, 7.5]);
/// # Ok::<(), mva_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Distances {
    values: Vec<f64>,
    n: usize,
    labels: Option<Names>,
    /// How they were computed, unless they were given.
    measure: Option<Measure>,
    warnings: Vec<Warning>,
}

/// The settings of a distance matrix.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DistancesBuilder(Measure);

impl DistancesBuilder {
    /// The metric; Euclidean by default.
    pub fn metric(self, metric: Metric) -> Self {
        Self(Measure { metric, ..self.0 })
    }

    /// Whether to compare observations (the default) or variables.
    pub fn by(self, by: By) -> Self {
        Self(Measure { by, ..self.0 })
    }

    /// Whether to centre each variable and divide it by its standard deviation first; off by default.
    pub fn standardize(self, standardize: bool) -> Self {
        Self(Measure { standardize, ..self.0 })
    }

    /// Computes the matrix.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Distances, Error> {
        Distances::compute(self.0, &data.into())
    }

    /// The silhouette of any labelling under these distances, in O(np) memory.
    pub fn silhouette<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Silhouette, Error> {
        Silhouette::of(
            &Objects::Data(data.into()).pairs(self.0)?,
            labels.into(),
            &Progress::default(),
        )
    }
}

impl Distances {
    /// Starts the settings for computing distances from data.
    pub fn builder() -> DistancesBuilder {
        DistancesBuilder::default()
    }

    fn compute(measure: Measure, data: &Data<'_>) -> Result<Self, Error> {
        let n = measure.shape(data).0;
        condensed::check_room(n)?;
        let (computed, warnings) = measure.computed(data)?;
        let measure = Measure { metric: computed.metric, ..measure };
        let values = computed.into_condensed()?;
        Ok(Self { values, n, labels: measure.labels(data), measure: Some(measure), warnings })
    }

    /// Takes distances that are known to be sound.
    pub(crate) fn trusted(values: Vec<f64>, n: usize, labels: Option<Names>) -> Self {
        Self { values, n, labels, measure: None, warnings: Vec::new() }
    }

    /// Takes distances in SciPy's condensed order, which is also that of R's `dist`:
    /// (0, 1), (0, 2), …, (0, n − 1), (1, 2), …
    pub fn from_condensed(values: Vec<f64>) -> Result<Self, Error> {
        let (len, n) = (values.len(), (2 * values.len()).isqrt() + 1);
        if n < 2 || condensed::start(n, n - 1) != len {
            return Err(Error::NotCondensed { len });
        }
        let distances = Self::trusted(values, n, None);
        let faults = tasks::map(8 * len, 0..n, |i| {
            let row = distances.row(i);
            let sound = row.iter().fold(true, |sound, d| sound & (*d >= 0.0) & (*d < LARGEST));
            let pair = |j| format!("objects {} and {}", i + 1, j + 1);
            let check = |(j, &value)| check_distance(value, || pair(j));
            if sound { Ok(()) } else { (i + 1..).zip(row).try_for_each(check) }
        });
        faults.into_iter().collect::<Result<(), _>>().map(|()| distances)
    }

    /// Takes a full symmetric matrix. Its row labels, or else its variables, name the objects.
    pub fn from_square<'a>(matrix: impl Into<Data<'a>>) -> Result<Self, Error> {
        Self::read_square(&matrix.into())
    }

    fn read_square(data: &Data<'_>) -> Result<Self, Error> {
        let (a, n) = (data.values(), data.n());
        if n != data.p() {
            return Err(DataError::NotSquare { rows: n, columns: data.p() }.into());
        }
        data.check_size(2)?;
        let labels = data.labels().or(Some(data.variables()).filter(|names| names.are_given()));
        let name = |i: usize| labels.unwrap_or(data.variables()).get(i).into_owned();
        let mut values = condensed::zeros(n)?;
        let rows = condensed::rows_mut(&mut values, n).into_iter().enumerate();
        let faults = tasks::map(32 * n * n, rows, |(i, row)| {
            let mut largest = 0.0;
            for (j, value) in (i + 1..).zip(row) {
                let (lower, upper) = (a[(j, i)], a[(i, j)]);
                let pair = || format!("\"{}\" and \"{}\"", name(i), name(j));
                check_distance(lower, pair)?;
                check_distance(upper, pair)?;
                if (lower - upper).abs() > ASYMMETRY * lower {
                    let (row, column) = (name(j), name(i));
                    return Err(DataError::NotSymmetric { row, column, lower, upper }.into());
                }
                *value = lower.midpoint(upper);
                largest = value.max(largest);
            }
            Ok(largest)
        });
        let largest = faults
            .into_iter()
            .try_fold(0.0, |all, own: Result<f64, Error>| own.map(|own| own.max(all)))?;
        // 1 − r and the like leave rounding error on the diagonal.
        let is_zero = |i: usize| a[(i, i)].abs() <= ASYMMETRY * largest;
        if let Some(i) = (0..n).find(|&i| !is_zero(i)) {
            return Err(Error::SelfDistance {
                object: format!("\"{}\"", name(i)),
                value: a[(i, i)],
            });
        }
        Ok(Self::trusted(values, n, labels.cloned()))
    }

    /// Names the objects.
    pub fn with_labels(self, labels: impl Into<Names>) -> Result<Self, Error> {
        let labels = labels.into();
        DataError::check_length("labels", self.n, labels.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// The number of objects.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The names of the objects, if they have any.
    pub fn labels(&self) -> Option<&Names> {
        self.labels.as_ref()
    }

    /// Doubts about the data from which the distances were computed.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The distance between two objects, which must be below [`n`](Self::n).
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        if i == j { 0.0 } else { self.row(i.min(j))[i.abs_diff(j) - 1] }
    }

    /// The distances in the order of [`from_condensed`](Self::from_condensed).
    pub fn condensed(&self) -> &[f64] {
        &self.values
    }

    /// The same, without a copy.
    pub fn into_condensed(self) -> Vec<f64> {
        self.values
    }

    /// The silhouette of any labelling of the objects.
    pub fn silhouette(&self, labels: impl Into<Classes>) -> Result<Silhouette, Error> {
        Silhouette::of(&Pairs::Stored(Cow::Borrowed(self)), labels.into(), &Progress::default())
    }

    pub(crate) fn measure(&self) -> Option<Measure> {
        self.measure
    }

    /// The distances from object `i` to the later ones.
    #[inline]
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        &self.values[condensed::start(self.n, i)..][..self.n - 1 - i]
    }

    /// See [`Pairs::tile`].
    #[inline(always)]
    fn tile(&self, first: usize, panel: usize) -> [Lanes; 4] {
        let (n, others) = (self.n, panel * WIDTH);
        let mut tile = [Lanes::splat(0.0); 4];
        // From a place in one row to the same column in the next.
        let down = |place: usize, row: usize| place + n - row - 2;
        if first + 4 <= others {
            let mut place = condensed::start(n, first) + others - first - 1;
            for (row, lanes) in (first..).zip(&mut tile) {
                *lanes = Lanes::load(&self.values[place..], 0.0);
                let ahead = (place + 16 * (n - row)).saturating_sub(152);
                [0, 8].iter().for_each(|k| prefetch(self.values.as_ptr().wrapping_add(ahead + k)));
                place = down(place, row);
            }
        } else if others + WIDTH <= first && first + 4 <= n {
            let mut place = condensed::start(n, others) + first - others - 1;
            for quarter in 0..WIDTH / 4 {
                let mut block = [[0.0; 4]; 4];
                for (row, four) in (others + 4 * quarter..).zip(&mut block) {
                    four.copy_from_slice(&self.values[place..][..4]);
                    prefetch(self.values.as_ptr().wrapping_add(place + 16));
                    place = down(place, row);
                }
                for (lanes, four) in tile.iter_mut().zip(transposed(block)) {
                    lanes.0.as_chunks_mut().0[quarter] = four;
                }
            }
        } else {
            for (i, lanes) in (first..n).zip(&mut tile) {
                (others..n).zip(&mut lanes.0).for_each(|(j, lane)| *lane = self.get(i, j));
            }
        }
        tile
    }
}

#[inline]
fn check_distance(value: f64, pair: impl Fn() -> String) -> Result<(), Error> {
    match value {
        0.0..LARGEST => Ok(()),
        ..0.0 => Err(Error::NegativeDistance { pair: pair(), value }),
        _ => Err(Error::DistanceNotFinite { pair: pair(), value }),
    }
}

/// What a tree is grown from. Anything that converts into [`Data`] converts into this, and so
/// does `&Distances`.
#[derive(Clone, Debug)]
pub enum Objects<'a> {
    /// Values, from which distances are computed.
    Data(Data<'a>),
    /// The distances themselves.
    Distances(&'a Distances),
}

impl<'a> Objects<'a> {
    pub(crate) fn pairs(&self, measure: Measure) -> Result<Pairs<'a>, Error> {
        Ok(match self {
            // A silhouette reads each pair twice, and a small matrix is cheaper than long rows.
            Self::Data(data) if matches!(measure.shape(data), (n, p @ 64..) if n <= (16 * p).min(8192)) => {
                Pairs::Stored(Cow::Owned(Distances::compute(measure, data)?))
            }
            Self::Data(data) => Pairs::Computed(measure.computed(data)?.0),
            Self::Distances(distances) => Pairs::Stored(Cow::Borrowed(distances)),
        })
    }
}

impl<'a, T: Into<Data<'a>>> From<T> for Objects<'a> {
    fn from(data: T) -> Self {
        Self::Data(data.into())
    }
}

impl<'a> From<&'a Distances> for Objects<'a> {
    fn from(distances: &'a Distances) -> Self {
        Self::Distances(distances)
    }
}
