//! The tests and the means of a sample, from its moments or, with few subjects, from its rows.

use mva_core::faer::Mat;
use mva_core::{Classes, Data, DataError, Names};
use mva_linalg::{ClassMoments, ColumnMoments, Moments, Whitening, check_memory, project};
use mva_stats::distribution::HotellingT2;

use crate::contrasts::{self, Combinations};
use crate::hypotheses::{Hypotheses, Shape};
use crate::squares::{Squares, rounding_noise};
use crate::{Error, Profile, RepeatedMeasures, Trend, Warning, trends};

/// Gives the moments of some combinations of the measurements.
pub(crate) type Combine<'a> = &'a dyn Fn(&Combinations) -> Result<ClassMoments, DataError>;

/// The settings, checked against a sample.
pub(crate) struct Analysis {
    pub(crate) variables: Names,
    pub(crate) times: Vec<f64>,
    pub(crate) degree: usize,
    pub(crate) alpha: f64,
}

/// What is found of the changes within subjects.
struct Changes {
    shape: Shape,
    repeated_measures: RepeatedMeasures,
    warning: Option<Warning>,
}

/// The subjects that T² and Λ need for `p` measurements in `g` classes.
pub(crate) fn subjects_needed(p: usize, g: usize) -> usize {
    p - 1 + g
}

/// Refuses moments that cannot be held together with those of the differences and their products.
pub(crate) fn check_room_for_moments(p: usize, g: usize) -> Result<(), DataError> {
    check_memory((3 * g as u128 + 8) * (p as u128).pow(2), "the cross-products of the measurements")
}

impl Analysis {
    pub(crate) fn on_moments(
        self,
        moments: &ClassMoments,
        combine: Combine<'_>,
    ) -> Result<Profile, Error> {
        let differences = combine(&contrasts::differences(&self.variables))?;
        let (squares, within) =
            (Squares::of_differences(&differences), Whitening::new(differences.within().as_ref())?);
        let repeated_measures = self.repeated_measures(&squares, Some(&within))?;
        let needed = subjects_needed(moments.p(), moments.classes().len());
        let (multivariate, reason) = if moments.n() < needed {
            (None, Warning::FewSubjects { needed })
        } else {
            (Shape::multivariate(&differences, &within, self.alpha)?, Warning::ConstantChange)
        };
        let changes = if let Some(shape) = multivariate {
            let warning = within.collinearity(differences.variables()).map(Warning::Data);
            Changes { shape, repeated_measures, warning }
        } else {
            let all = ClassMoments::from_classes([("all", differences.total())])?;
            self.univariate(repeated_measures, &Squares::of_differences(&all), reason)?
        };
        let combined = combine(&contrasts::sum_and_trends(&self.times, self.degree))?;
        let classes: Vec<_> = moments.by_class().iter().map(Moments::columns).collect();
        self.finish(moments.classes(), &classes, changes, trends::test(&combined, |_| 0.0)?)
    }

    /// For fewer subjects than T² needs. It takes the memory of a few copies of the rows.
    pub(crate) fn on_rows(self, data: &Data<'_>, labels: &Classes) -> Result<Profile, Error> {
        let (n, p, sizes) = (data.n(), data.p(), labels.sizes());
        let values = n as u128 * (3 * p + n.min(p)) as u128 + 6 * sizes.len() as u128 * p as u128;
        check_memory(values, "the measurements and their products")?;
        let total = ColumnMoments::new(data)?;
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&row| labels.codes()[row]);
        let subjects = Mat::from_fn(p, n, |j, i| data.values()[(order[i], j)]);

        let squares = Squares::of_subjects(subjects.as_ref(), &sizes)?;
        let repeated_measures = self.repeated_measures(&squares, None)?;
        let one_sample = Squares::of_subjects(subjects.as_ref(), &[n])?;
        let reason = Warning::FewSubjects { needed: subjects_needed(p, sizes.len()) };
        let changes = self.univariate(repeated_measures, &one_sample, reason)?;

        // One origin for all measurements keeps digits, and changes only the mean of the row sums.
        let weights = contrasts::sum_and_trends(&self.times, self.degree).weights;
        let combined = project(data, &vec![total.means()[0]; p], weights.transpose())?;
        let largest = subjects.norm_max();
        let noise = |degree| rounding_noise(largest * weights.row(degree).norm_l1());
        let trends = trends::test(&ClassMoments::new(&combined, labels)?, noise)?;

        let (mut classes, mut first) = (Vec::new(), 0);
        for size in sizes {
            classes.push(ColumnMoments::new(Data::new(subjects.subcols(first, size).transpose()))?);
            first += size;
        }
        self.finish(labels.names(), &Vec::from_iter(&classes), changes, trends)
    }

    fn repeated_measures(
        &self,
        squares: &Squares,
        within: Option<&Whitening>,
    ) -> Result<RepeatedMeasures, Error> {
        if squares.error <= 0.0 {
            let difference = contrasts::difference_name(&self.variables, 1);
            return Err(Error::ConstantDifference { difference });
        }
        RepeatedMeasures::new(squares, within)
    }

    /// Lets the univariate tests stand in for the multivariate ones, for this `reason`.
    fn univariate(
        &self,
        repeated_measures: RepeatedMeasures,
        one_sample: &Squares,
        reason: Warning,
    ) -> Result<Changes, Error> {
        let one_sample = self.repeated_measures(one_sample, None)?;
        let shape = Shape::univariate(&repeated_measures, &one_sample, self.alpha)?;
        Ok(Changes { shape, repeated_measures, warning: Some(reason) })
    }

    /// The first of the `trends` is that of the row sums.
    fn finish(
        self,
        names: &Names,
        classes: &[&ColumnMoments],
        changes: Changes,
        mut trends: Vec<Trend>,
    ) -> Result<Profile, Error> {
        let Self { variables, times, alpha, .. } = self;
        let level = trends.remove(0).interaction;
        let mut warnings = Vec::from_iter(changes.warning);
        warnings.extend((classes.len() > 1 && level.is_none()).then_some(Warning::ConstantSums));
        Ok(Profile {
            classes: names.clone(),
            sizes: classes.iter().map(|class| class.n()).collect(),
            means: Mat::from_fn(classes.len(), times.len(), |class, j| classes[class].means()[j]),
            margins: margins(classes, alpha)?,
            hypotheses: Hypotheses::new(changes.shape, level, alpha)?,
            repeated_measures: changes.repeated_measures,
            variables,
            times,
            alpha,
            trends,
            warnings,
        })
    }
}

/// Half the width of each mean's t interval. A class of one row borrows the pooled variance.
fn margins(classes: &[&ColumnMoments], alpha: f64) -> Result<Mat<f64>, Error> {
    let p = classes[0].means().len();
    // The margins of a single row, from the variance within these classes.
    let of_one_row = |sources: &[&ColumnMoments]| {
        let df = sources.iter().map(|source| source.n() - 1).sum::<usize>() as f64;
        let t = HotellingT2::new(1, df)?.upper_quantile(alpha)?.sqrt();
        let squares = |j: usize| sources.iter().map(|own| own.sums_of_squares()[j]).sum::<f64>();
        Ok::<_, Error>(Vec::from_fn(p, |j| t * (squares(j) / df).sqrt()))
    };
    let has_single_rows = classes.iter().any(|class| class.n() == 1);
    let pooled = if has_single_rows { of_one_row(classes)? } else { Vec::new() };
    let mut margins = Mat::zeros(classes.len(), p);
    for (i, class) in classes.iter().enumerate() {
        let own = if class.n() > 1 { &of_one_row(&classes[i..=i])? } else { &pooled };
        (0..p).for_each(|j| margins[(i, j)] = own[j] / (class.n() as f64).sqrt());
    }
    Ok(margins)
}
