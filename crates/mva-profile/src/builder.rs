//! The settings of a profile analysis, and the ways to run one.

use mva_core::{Classes, Data, DataError, Names};
use mva_linalg::{ClassMoments, Moments, check_memory};

use crate::analysis::{Analysis, check_room_for_moments, subjects_needed};
use crate::{Error, Profile, Warning, Wide, times};

/// The polynomials take degree² × p steps, and this many take a few seconds.
const MOST_TREND_WORK: usize = 1 << 30;

/// The settings of a [`Profile`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ProfileBuilder {
    alpha: f64,
    times: Option<Vec<f64>>,
    order: Option<Vec<String>>,
    degree: Option<usize>,
}

impl Default for ProfileBuilder {
    fn default() -> Self {
        Self { alpha: 0.05, times: None, order: None, degree: None }
    }
}

impl ProfileBuilder {
    /// The significance level of each test; the intervals have confidence 1 − `alpha`.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The time of each measurement, for the trends. By default the times are the variables' names
    /// if those are numbers or dates, or the one number in which they differ, and otherwise they are
    /// equally spaced.
    pub fn times(self, times: &[f64]) -> Self {
        Self { times: Some(times.to_vec()), ..self }
    }

    /// The names of all the measurements in the order of time, which is then that of the results and
    /// of any [`times`](Self::times). For records, see [`Wide::from_long_in_order`].
    pub fn order(self, names: impl Into<Names>) -> Self {
        Self { order: Some(names.into().to_vec()), ..self }
    }

    /// The highest degree of trend. The default is 3, or as many as there are.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree: Some(degree), ..self }
    }

    /// Analyses one sample, with a row for each subject.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Profile, Error> {
        let data = data.into();
        self.run(data.variables(), data.n(), 1, &|analysis| {
            if data.n() < subjects_needed(data.p(), 1) {
                return analysis.on_rows(&data, &Classes::new(vec!["all"; data.n()]));
            }
            check_room_for_moments(data.p(), 1)?;
            of_sample(analysis, &Moments::new(&data)?, Some(&data))
        })
    }

    /// Compares the profiles of the classes.
    pub fn fit_classes<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Profile, Error> {
        let (data, labels) = (data.into(), labels.into());
        labels.check_rows(data.n())?;
        let g = labels.names().len();
        self.run(data.variables(), data.n(), g, &|analysis| {
            check_classes(g)?;
            if data.n() < subjects_needed(data.p(), g) {
                return analysis.on_rows(&data, &labels);
            }
            check_room_for_moments(data.p(), g)?;
            of_classes(analysis, &ClassMoments::new(&data, &labels)?, Some((&data, &labels)))
        })
    }

    /// Analyses records that were gathered by subject, with their classes if they have any.
    pub fn fit_wide(&self, wide: &Wide) -> Result<Profile, Error> {
        let has_own = self.times.is_some() || self.order.is_some();
        let mut builder = if has_own { self.clone() } else { self.clone().times(wide.times()) };
        let mut warnings: Vec<_> = wide.warnings().collect();
        warnings.retain(|warning| !(has_own && *warning == Warning::AlphabeticalTimes));
        if warnings.contains(&Warning::AlphabeticalTimes) {
            builder = builder.degree(0);
        }
        let mut profile = match wide.classes() {
            Some(classes) => builder.fit_classes(wide.data(), classes),
            None => builder.fit(wide.data()),
        }?;
        profile.warnings.extend(warnings);
        Ok(profile)
    }

    /// As [`fit`](Self::fit), from moments.
    pub fn fit_moments(&self, moments: &Moments) -> Result<Profile, Error> {
        self.run(moments.variables(), moments.n(), 1, &|analysis| {
            check_room_for_moments(moments.p(), 1)?;
            of_sample(analysis, moments, None)
        })
    }

    /// As [`fit_classes`](Self::fit_classes), from moments.
    pub fn fit_class_moments(&self, moments: &ClassMoments) -> Result<Profile, Error> {
        let g = moments.classes().len();
        self.run(moments.variables(), moments.n(), g, &|analysis| {
            check_classes(g)?;
            check_room_for_moments(moments.p(), g)?;
            of_classes(analysis, moments, None)
        })
    }

    /// Checks the settings against `n` subjects in `g` classes, and has them analysed.
    fn run(
        &self,
        variables: &Names,
        n: usize,
        g: usize,
        analyse: &dyn Fn(Analysis) -> Result<Profile, Error>,
    ) -> Result<Profile, Error> {
        let (alpha, p, needed) = (self.alpha, variables.len(), g.max(1) + 1);
        (p > 0).ok_or(DataError::NoVariables)?;
        (p > 1).ok_or(Error::OneMeasurement)?;
        (n >= needed).ok_or(Error::TooFewSubjects { needed, found: n })?;
        (alpha > 0.0 && alpha < 1.0).ok_or(Error::Alpha(alpha))?;
        let (degree, most) = (self.degree.unwrap_or(3.min(p - 1)), (MOST_TREND_WORK / p).isqrt());
        (degree < p).ok_or(Error::Degree { degree, p })?;
        (degree <= most).ok_or(Error::TooManyTrends { most, p })?;
        check_memory(2 * degree as u128 * (p + g * degree) as u128, "the trends")?;

        let analysis = |times| Analysis { variables: variables.clone(), times, degree, alpha };
        let (names, given) = (variables.to_vec(), self.checked_times(p)?);
        let Some(order) = &self.order else {
            let times = match given {
                Some(times) => Some(times),
                None => times::of_names(&names)?.filter(|times| times::are_distinct(times)),
            };
            // Columns such as `baseline, week12, week2` come from a pivot that sorted them as text.
            let is_scrambled = times.is_none() && times::out_of_order(&names).is_some();
            let analysis = analysis(times.unwrap_or_else(|| times::equally_spaced(p)));
            let degree = if is_scrambled { 0 } else { degree };
            let mut profile = analyse(Analysis { degree, ..analysis })?;
            profile.warnings.extend(is_scrambled.then_some(Warning::AlphabeticalTimes));
            return Ok(profile);
        };
        let (places, mut times) = (times::positions(&names, order)?, vec![0.0; p]);
        let in_order = given.unwrap_or_else(|| times::in_given_order(order));
        places.iter().zip(in_order).for_each(|(&j, time)| times[j] = time);
        Ok(analyse(analysis(times))?.reordered(&places))
    }

    fn checked_times(&self, p: usize) -> Result<Option<Vec<f64>>, Error> {
        if let Some(times) = &self.times {
            DataError::check_length("times", p, times.len())?;
            let are_finite = times.iter().all(|time| time.is_finite());
            (are_finite && times::are_distinct(times)).ok_or(Error::Times)?;
        }
        Ok(self.times.clone())
    }
}

fn check_classes(found: usize) -> Result<(), Error> {
    Ok((found > 1).ok_or(mva_stats::Error::TooFewClasses { found })?)
}

fn of_sample(
    analysis: Analysis,
    moments: &Moments,
    rows: Option<&Data<'_>>,
) -> Result<Profile, Error> {
    let one_class = |moments| ClassMoments::from_classes([("all", moments)]);
    analysis.on_moments(&one_class(moments.clone())?, &|c| {
        one_class(moments.combine(c.weights.as_ref(), &c.names, rows)?)
    })
}

fn of_classes(
    analysis: Analysis,
    moments: &ClassMoments,
    rows: Option<(&Data<'_>, &Classes)>,
) -> Result<Profile, Error> {
    analysis.on_moments(moments, &|c| moments.combine(c.weights.as_ref(), &c.names, rows))
}
