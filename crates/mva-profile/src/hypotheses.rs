//! Parallel, then coincident, then flat.

use std::borrow::Cow;

use mva_linalg::{ClassMoments, Whitening};
use mva_stats::distribution::{FisherF, Wilks};
use mva_stats::{FTest, Hotelling, Manova, T2Test, manova_from_moments};

use crate::{CorrectedTest, Error, RepeatedMeasures, StatsError};

/// What the statistic of a [`ProfileTest`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Statistic {
    /// Hotelling's T², which rejects above its critical value.
    T2,
    /// Wilks' Λ, which rejects below its critical value.
    Wilks,
    /// F, which rejects above its critical value.
    F,
    /// The univariate F, with Huynh and Feldt's ε in its degrees of freedom. It stands in where T² or
    /// Λ cannot be computed, and its critical value and p-value are approximate.
    CorrectedF,
}

/// The test of one hypothesis about the profiles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ProfileTest {
    /// What the statistic is.
    pub kind: Statistic,
    /// Its value.
    pub statistic: f64,
    /// Its critical value, which is exact except for a corrected F.
    pub critical_value: f64,
    /// The equivalent F; for Λ, Rao's approximation.
    pub f: f64,
    /// The degrees of freedom of F.
    pub df: [f64; 2],
    /// The p-value, which is exact in the same way.
    pub p_value: f64,
    /// Whether no hypothesis that this test takes for granted was rejected.
    pub applicable: bool,
    /// Whether the p-value is at most the significance level.
    pub rejected: bool,
}

impl ProfileTest {
    fn new(kind: Statistic, statistic: f64, critical_value: f64, test: FTest, alpha: f64) -> Self {
        let FTest { f, df, p_value } = test;
        let rejected = p_value <= alpha;
        Self { kind, statistic, critical_value, f, df, p_value, applicable: true, rejected }
    }

    fn of_t2(test: T2Test, alpha: f64) -> Result<Self, Error> {
        let critical_value = test.critical_value(alpha)?;
        Ok(Self::new(Statistic::T2, test.statistic, critical_value, test.f_test(), alpha))
    }

    fn of_f(kind: Statistic, test: FTest, alpha: f64) -> Result<Self, Error> {
        let critical_value = FisherF::new(test.df[0], test.df[1])?.upper_quantile(alpha)?;
        Ok(Self::new(kind, test.f, critical_value, test, alpha))
    }

    fn given(self, applicable: bool) -> Self {
        Self { applicable, ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hypotheses {
    pub(crate) parallel: Option<ProfileTest>,
    pub(crate) coincident: Option<ProfileTest>,
    pub(crate) flat: ProfileTest,
    pub(crate) flat_given_parallel: Option<ProfileTest>,
}

/// The tests of the profiles' shape, before their assumptions are looked at.
pub(crate) struct Shape {
    flat: ProfileTest,
    /// With classes: parallel, and flat given that.
    of_classes: Option<[ProfileTest; 2]>,
}

impl Shape {
    /// T² and Λ from the moments of the successive `differences`, whose sums of squares and products
    /// `within` whitens. `None` if some combination of them is constant, and not zero.
    pub(crate) fn multivariate(
        differences: &ClassMoments,
        within: &Whitening,
        alpha: f64,
    ) -> Result<Option<Self>, Error> {
        let Some(varying) = varying(differences) else { return Ok(None) };
        let Some(flat) = if_finite(Hotelling::builder().fit_moments(&varying.total()))? else {
            return Ok(None);
        };
        let flat = ProfileTest::of_t2(flat.test, alpha)?;
        if differences.classes().len() == 1 {
            return Ok(Some(Self { flat, of_classes: None }));
        }
        let Some(manova) = if_finite(manova_from_moments(&varying))? else { return Ok(None) };
        let (total, df) = (differences.total_columns(), manova.error_df as f64);
        let t2 = total.n() as f64 * df * within.squared_distance(total.means());
        let given_parallel = ProfileTest::of_t2(T2Test::new(t2, within.rank(), df)?, alpha)?;
        Ok(Some(Self { flat, of_classes: Some([parallel(&manova, alpha)?, given_parallel]) }))
    }

    /// The same hypotheses by the corrected univariate tests, as Greenhouse and Geisser (1959)
    /// proposed: from those `within` the classes, and those of all subjects as `one_sample`.
    pub(crate) fn univariate(
        within: &RepeatedMeasures,
        one_sample: &RepeatedMeasures,
        alpha: f64,
    ) -> Result<Self, Error> {
        let corrected = |own: CorrectedTest, among: &RepeatedMeasures| {
            let df = own.test.df.map(|df| df * among.huynh_feldt);
            let test = FTest { f: own.test.f, df, p_value: own.huynh_feldt_p_value };
            ProfileTest::of_f(Statistic::CorrectedF, test, alpha)
        };
        let of_classes = match within.interaction {
            Some(parallel) => Some([corrected(parallel, within)?, corrected(within.time, within)?]),
            None => None,
        };
        Ok(Self { flat: corrected(one_sample.time, one_sample)?, of_classes })
    }
}

impl Hypotheses {
    /// `level` is the test that the classes have the same row sums, if those vary.
    pub(crate) fn new(shape: Shape, level: Option<FTest>, alpha: f64) -> Result<Self, Error> {
        let Shape { flat, of_classes } = shape;
        let Some([parallel, given_parallel]) = of_classes else {
            return Ok(Self { parallel: None, coincident: None, flat, flat_given_parallel: None });
        };
        let coincident =
            level.map(|test| ProfileTest::of_f(Statistic::F, test, alpha)).transpose()?;
        let are_one = !parallel.rejected && !coincident.is_some_and(|test| test.rejected);
        Ok(Self {
            parallel: Some(parallel),
            coincident: coincident.map(|test| test.given(!parallel.rejected)),
            flat: flat.given(are_one),
            flat_given_parallel: Some(given_parallel.given(!parallel.rejected)),
        })
    }
}

/// `None` for a test whose statistic would be infinite.
fn if_finite<T>(test: Result<T, StatsError>) -> Result<Option<T>, Error> {
    match test {
        Err(StatsError::EffectWithoutError { .. }) => Ok(None),
        test => Ok(Some(test?)),
    }
}

/// Leaves out the differences of equal measurements. `None` if any other is constant.
fn varying(differences: &ClassMoments) -> Option<Cow<'_, ClassMoments>> {
    let classes = differences.by_class();
    let (constant, varying): (Vec<_>, Vec<_>) = (0..differences.p())
        .partition(|&j| classes.iter().all(|class| class.columns().is_constant(j)));
    if constant.is_empty() {
        return Some(Cow::Borrowed(differences));
    }
    let are_zero = constant.iter().all(|&j| classes.iter().all(|class| class.means()[j] == 0.0));
    are_zero.then(|| Cow::Owned(differences.select(&varying)))
}

fn parallel(manova: &Manova, alpha: f64) -> Result<ProfileTest, Error> {
    let (df, wilks) = (manova.error_df as f64, manova.wilks);
    if manova.hypothesis_df == 1 {
        return ProfileTest::of_t2(
            T2Test::new(df * manova.eigenvalues[0], manova.rank, df)?,
            alpha,
        );
    }
    let critical_value = Wilks::new(manova.rank, manova.hypothesis_df, df)?.quantile(alpha)?;
    let test = FTest { f: wilks.f, df: wilks.df, p_value: wilks.p_value };
    Ok(ProfileTest::new(Statistic::Wilks, wilks.statistic, critical_value, test, alpha))
}
