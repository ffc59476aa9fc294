//! What every classifier is told: the rule, the priors and the costs.

use faer::Mat;
use mva_core::{DataError, Names};

use crate::error::positions;
use crate::{Error, Warning};

/// Probabilities that were rounded to two decimals miss their sum by at most this each.
const ROUNDING: f64 = 0.005;

/// How a row is assigned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Rule {
    /// To the class with the largest posterior or, given costs, the least expected cost.
    #[default]
    Bayes,
    /// To the class at the smallest Mahalanobis distance, with no prior and no determinant.
    /// The posteriors are then proportional to exp(−d²/2).
    Distance,
}

/// The probability of each class before a row is seen. Pairs of class and prior convert into it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Priors {
    /// The classes' shares of the sample; equal where there is no sample.
    #[default]
    Proportional,
    /// The same for each class.
    Equal,
    /// One for each class, by name. They are scaled to sum to 1.
    Given(Vec<(String, f64)>),
    /// The same without names, in the order in which the classes sort.
    InOrder(Vec<f64>),
}

impl<S: ToString, I: IntoIterator<Item = (S, f64)>> From<I> for Priors {
    fn from(priors: I) -> Self {
        Self::Given(priors.into_iter().map(|(class, prior)| (class.to_string(), prior)).collect())
    }
}

impl Priors {
    pub(crate) fn resolve(
        &self,
        classes: &Names,
        sizes: Option<&[usize]>,
    ) -> Result<Vec<f64>, Error> {
        let weights = match (self, sizes) {
            (Self::Proportional, Some(sizes)) => sizes.iter().map(|&size| size as f64).collect(),
            (Self::Proportional | Self::Equal, _) => vec![1.0; classes.len()],
            (Self::Given(given), _) => {
                let sources = sources(classes, "the priors", given.iter().map(|(name, _)| name))?;
                sources.iter().map(|&source| given[source].1).collect()
            }
            (Self::InOrder(weights), _) => {
                DataError::check_length("priors", classes.len(), weights.len())?;
                weights.clone()
            }
        };
        for (class, &weight) in classes.iter().zip(&weights) {
            let what = format_args!("the prior of class \"{class}\"");
            Error::check((0.0..1e300).contains(&weight), what, "finite and at least 0", weight)?;
        }
        let sum: f64 = weights.iter().sum();
        Error::check(sum > 0.0, "the largest prior", "positive", 0.0)?;
        Ok(weights.iter().map(|weight| weight / sum).collect())
    }

    /// Numbers that look like probabilities but do not sum to 1 may have been mistyped.
    pub(crate) fn warning(&self) -> Option<Warning> {
        let weights = match self {
            Self::Proportional | Self::Equal => return None,
            Self::Given(given) => given.iter().map(|&(_, weight)| weight).collect(),
            Self::InOrder(weights) => weights.clone(),
        };
        let sum: f64 = weights.iter().sum();
        let is_doubtful = weights.iter().all(|&weight| weight < 1.0)
            && (sum - 1.0).abs() > ROUNDING * weights.len() as f64;
        is_doubtful.then_some(Warning::PriorsScaled { sum })
    }
}

/// What each kind of mistake costs.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Costs {
    true_classes: Names,
    assigned_classes: Names,
    rows: Vec<Vec<f64>>,
}

impl Costs {
    /// Takes a row for each true class and a column for each assigned one, both in the order of
    /// `classes`. Costs must not be negative.
    pub fn new<R: AsRef<[f64]>>(classes: impl Into<Names>, rows: &[R]) -> Self {
        let classes = classes.into();
        let rows = rows.iter().map(|row| row.as_ref().to_vec()).collect();
        Self { true_classes: classes.clone(), assigned_classes: classes, rows }
    }

    /// Names the columns, where their order is not that of the rows.
    pub fn with_assigned(self, classes: impl Into<Names>) -> Self {
        Self { assigned_classes: classes.into(), ..self }
    }

    pub(crate) fn resolve(&self, classes: &Names) -> Result<Mat<f64>, Error> {
        let g = classes.len();
        let rows = sources(classes, "the rows of the costs", self.true_classes.iter())?;
        let columns = sources(classes, "the columns of the costs", self.assigned_classes.iter())?;
        DataError::check_length("rows of costs", g, self.rows.len())?;
        for (row, truth) in self.rows.iter().zip(self.true_classes.iter()) {
            DataError::check_length("costs in each row", g, row.len())?;
            for (&cost, assigned) in row.iter().zip(self.assigned_classes.iter()) {
                let what = format_args!("the cost of assigning \"{truth}\" to \"{assigned}\"");
                Error::check((0.0..1e300).contains(&cost), what, "finite and at least 0", cost)?;
            }
        }
        let costs = Mat::from_fn(g, g, |i, j| self.rows[rows[i]][columns[j]]);
        Error::check(costs.norm_max() > 0.0, "the largest cost", "positive", 0.0)?;
        Ok(costs)
    }
}

/// For each class, where it stands among `names`, which must hold every class once.
fn sources<S: AsRef<str>>(
    classes: &Names,
    place: &'static str,
    names: impl Iterator<Item = S>,
) -> Result<Vec<usize>, Error> {
    let mut sources = vec![None; classes.len()];
    for (source, class) in positions("class", classes, place, names)?.into_iter().enumerate() {
        sources[class] = Some(source);
    }
    let missing = |class| Error::MissingClass { place, class: classes.get(class).into_owned() };
    sources.iter().enumerate().map(|(class, source)| source.ok_or_else(|| missing(class))).collect()
}

/// The settings that all builders have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) rule: Rule,
    pub(crate) priors: Priors,
    pub(crate) costs: Option<Costs>,
}

/// The setters of a builder's field `settings`.
macro_rules! setters {
    () => {
        /// Sets how a row is assigned. The default is [`Rule::Bayes`](crate::Rule::Bayes).
        pub fn rule(mut self, rule: crate::Rule) -> Self {
            self.settings.rule = rule;
            self
        }

        /// Sets the priors. The default is the classes' shares of the sample.
        pub fn priors(mut self, priors: impl Into<crate::Priors>) -> Self {
            self.settings.priors = priors.into();
            self
        }

        /// Assigns by least expected cost instead of largest posterior.
        pub fn costs(mut self, costs: crate::Costs) -> Self {
            self.settings.costs = Some(costs);
            self
        }
    };
}
pub(crate) use setters;
