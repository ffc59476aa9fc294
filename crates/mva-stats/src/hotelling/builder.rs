//! The hypothesis of a T² test, and the samples that it is tested on.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Classes, Data, DataError, Names};
use mva_linalg::simd::vectorized;
use mva_linalg::{ClassMoments, Moments, as_row_major_slice, map_parts, threads_for};

use super::Hotelling;
use super::statistic::Hypothesis;
use crate::Error;
use crate::error::{check_classes, check_rows, level};

/// The settings of a [`Hotelling`] test of Cμ = `mean`, or of C(μ₁ − μ₂) = `mean`.
#[derive(Clone, Debug)]
pub struct HotellingBuilder {
    mean: Option<Vec<f64>>,
    contrasts: Option<Contrasts>,
    unequal_covariances: bool,
    confidence: f64,
}

#[derive(Clone, Debug)]
struct Contrasts {
    weights: Mat<f64>,
    variables: Names,
    names: Names,
}

impl Default for HotellingBuilder {
    fn default() -> Self {
        Self { mean: None, contrasts: None, unequal_covariances: false, confidence: 0.95 }
    }
}

impl HotellingBuilder {
    /// The value under the hypothesis of each mean, contrast or difference. The default is zero.
    pub fn mean(self, mean: &[f64]) -> Self {
        Self { mean: Some(mean.to_vec()), ..self }
    }

    /// Tests the linear combinations in the rows of C, named by its row labels.
    pub fn contrasts<'a>(self, c: impl Into<Data<'a>>) -> Self {
        let c = c.into();
        let numbered = || (1..=c.n()).map(|i| format!("contrast {i}")).collect();
        let names = c.labels().cloned().unwrap_or_else(numbered);
        let (weights, variables) = (c.values().to_owned(), c.variables().clone());
        Self { contrasts: Some(Contrasts { weights, variables, names }), ..self }
    }

    /// Gives each of two samples its own covariance matrix, rather than pooling them.
    pub fn unequal_covariances(self, unequal_covariances: bool) -> Self {
        Self { unequal_covariances, ..self }
    }

    /// The joint confidence of the intervals, and one less the level of the critical value.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Tests one sample.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Hotelling, Error> {
        let data = data.into();
        self.check_rows(data.n(), data.p(), 1)?;
        self.test(&[self.contrasted(&Moments::new(&data)?, Some(&data))?], None)
    }

    /// Tests one sample, from its moments.
    pub fn fit_moments(&self, moments: &Moments) -> Result<Hotelling, Error> {
        self.test(&[self.contrasted(moments, None)?], None)
    }

    /// Tests the rows of `first` less the matching rows of `second`.
    pub fn fit_paired<'a, 'b>(
        &self,
        first: impl Into<Data<'a>>,
        second: impl Into<Data<'b>>,
    ) -> Result<Hotelling, Error> {
        let (first, second) = (first.into(), second.into());
        self.check_rows(first.n(), first.p(), 1)?;
        self.fit_moments(&differences(&first, &second)?)
    }

    /// Tests two independent samples.
    pub fn fit_two_sample<'a, 'b>(
        &self,
        first: impl Into<Data<'a>>,
        second: impl Into<Data<'b>>,
    ) -> Result<Hotelling, Error> {
        let (first, second) = (first.into(), second.into());
        second.check_variables(first.variables())?;
        self.check_rows(first.n() + second.n(), first.p(), 2)?;
        let sample = |data: &Data<'_>| self.contrasted(&Moments::new(data)?, Some(data));
        self.test(&[sample(&first)?, sample(&second)?], None)
    }

    /// Tests two independent samples that are the two classes of one table.
    pub fn fit_classes<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Hotelling, Error> {
        let (data, labels) = (data.into(), labels.into());
        check_two(labels.names())?;
        self.check_rows(data.n(), data.p(), 2)?;
        self.of_classes(&ClassMoments::new(&data, &labels)?, Some((&data, &labels)))
    }

    /// Tests two independent samples, from their moments.
    pub fn fit_class_moments(&self, moments: &ClassMoments) -> Result<Hotelling, Error> {
        check_two(moments.classes())?;
        self.of_classes(moments, None)
    }

    fn of_classes(
        &self,
        moments: &ClassMoments,
        rows: Option<(&Data<'_>, &Classes)>,
    ) -> Result<Hotelling, Error> {
        let classes = Some(moments.classes());
        match self.checked_contrasts(moments.variables())? {
            Some(c) => {
                self.test(moments.combine(c.weights.as_ref(), &c.names, rows)?.by_class(), classes)
            }
            None => self.test(moments.by_class(), classes),
        }
    }

    /// Refuses wide data before their cross-products are formed.
    fn check_rows(&self, n: usize, p: usize, samples: usize) -> Result<(), Error> {
        check_rows(n, self.contrasts.as_ref().map_or(p, |c| c.names.len()), samples)
    }

    fn checked_contrasts(&self, variables: &Names) -> Result<Option<&Contrasts>, DataError> {
        let Some(c) = &self.contrasts else { return Ok(None) };
        DataError::check_length("weights in each contrast", variables.len(), c.variables.len())?;
        DataError::check_variables(variables, &c.variables)?;
        let weights = Data::from(&c.weights).with_variables(variables)?.with_labels(&c.names)?;
        weights.check_finite()?;
        if c.names.is_empty() { Err(DataError::NoVariables) } else { Ok(Some(c)) }
    }

    fn contrasted(&self, moments: &Moments, rows: Option<&Data<'_>>) -> Result<Moments, DataError> {
        match self.checked_contrasts(moments.variables())? {
            Some(c) => moments.combine(c.weights.as_ref(), &c.names, rows),
            None => Ok(moments.clone()),
        }
    }

    fn test(&self, samples: &[Moments], classes: Option<&Names>) -> Result<Hotelling, Error> {
        let variables = samples[0].variables();
        let mean = self.mean.clone().unwrap_or_else(|| vec![0.0; variables.len()]);
        DataError::check_length("values in the hypothesised mean", variables.len(), mean.len())?;
        let row = Data::from_row_major(&mean, 1, mean.len())?.with_variables(variables)?;
        row.with_labels(["hypothesis"])?.check_finite()?;
        let confidence = level("the confidence", self.confidence)?;
        let unequal_covariances = self.unequal_covariances && samples.len() == 2;
        Hypothesis { mean: &mean, unequal_covariances, confidence }.test(samples, classes)
    }
}

fn check_two(classes: &Names) -> Result<(), Error> {
    match classes.len() {
        found @ 3.. => Err(Error::TooManyClasses { found }),
        found => check_classes(found),
    }
}

/// The moments of `first` − `second`, formed a block of rows at a time.
fn differences(first: &Data<'_>, second: &Data<'_>) -> Result<Moments, DataError> {
    let (n, p) = (first.n(), first.p());
    DataError::check_length("rows in the second sample", n, second.n())?;
    DataError::check_length("variables in the second sample", p, second.p())?;
    let (a, b, variables) = (first.values(), second.values(), first.variables());
    let block_rows = ((1 << 16) / p.max(1)).max(8 * p).max(512);
    let is_by_row = a.col_stride() == 1 && a.row_stride() != 1;
    let parts = map_parts(n, threads_for(n * p * (p + 32) / 2), |rows| {
        let (mut moments, mut largest) = (None::<Moments>, 0.0f64);
        let mut buffer = vec![0.0; block_rows.min(rows.len()) * p];
        for start in rows.clone().step_by(block_rows) {
            let len = block_rows.min(rows.end - start);
            let (a, b, buffer) =
                (a.subrows(start, len), b.subrows(start, len), &mut buffer[..len * p]);
            let block = if is_by_row {
                largest = largest.max(subtract(a.transpose(), b.transpose(), buffer));
                Data::from_row_major(buffer, len, p)
            } else {
                largest = largest.max(subtract(a, b, buffer));
                Data::from_column_major(buffer, len, p)
            };
            let own = Moments::new(block?.with_variables(variables)?)?;
            match &mut moments {
                Some(moments) => moments.merge(&own)?,
                None => moments = Some(own),
            }
        }
        Ok::<_, DataError>((moments.unwrap_or_else(|| Moments::empty(variables)), largest))
    });
    let merged = parts.into_iter().reduce(|all, part| {
        let ((mut moments, largest), (own, own_largest)) = (all?, part?);
        moments.merge(&own)?;
        Ok((moments, largest.max(own_largest)))
    });
    let (moments, largest) = merged
        .expect("there is always one part")
        .map_err(|error| first.check_finite().and(second.check_finite()).err().unwrap_or(error))?;
    // A constant shift in decimals leaves differences that vary by the rounding of the values.
    let variances = moments.columns().variances()?;
    let is_noise = |&j: &usize| {
        let size = variances[j].sqrt() / f64::EPSILON;
        size > 0.0 && size <= largest && size <= a.col(j).norm_max()
    };
    match (0..p).find(is_noise) {
        Some(j) => Err(DataError::Constant { variable: variables.get(j).into_owned() }),
        None => Ok(moments),
    }
}

/// Writes a − b by columns, and returns the largest size of an entry of `a`.
fn subtract(a: MatRef<'_, f64>, b: MatRef<'_, f64>, target: &mut [f64]) -> f64 {
    // Sizes are ordered as their bits, and a maximum of integers is vectorised.
    #[inline(always)]
    fn line<'a>(pairs: impl Iterator<Item = (&'a f64, &'a f64)>, target: &mut [f64]) -> u64 {
        let mut largest = 0;
        for (difference, (a, b)) in target.iter_mut().zip(pairs) {
            *difference = a - b;
            largest = largest.max(a.abs().to_bits());
        }
        largest
    }
    f64::from_bits(vectorized(
        #[inline(always)]
        || {
            if let [Some(a), Some(b)] = [a, b].map(|x| as_row_major_slice(x.transpose())) {
                return line(a.iter().zip(b), target);
            }
            let mut largest = 0;
            for (j, target) in target.chunks_exact_mut(a.nrows().max(1)).enumerate() {
                largest = largest.max(match [a, b].map(|x| x.col(j).try_as_col_major()) {
                    [Some(a), Some(b)] => line(a.as_slice().iter().zip(b.as_slice()), target),
                    _ => line(a.col(j).iter().zip(b.col(j).iter()), target),
                });
            }
            largest
        },
    ))
}
