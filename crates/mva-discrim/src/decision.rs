//! From log densities to posteriors and an assigned class.

use std::cmp::Reverse;

use faer::{Mat, MatRef};
use mva_core::{Data, DataError, Names};
use mva_linalg::elementary::exp;
use pulp::{Scalar, Simd};

use crate::error::positions;
use crate::settings::Settings;
use crate::tile::{Lanes, TILE, lanes, tile_rows};
use crate::{Classification, Costs, Error, Priors, Rule, rows};

/// Stands for an infinite distance or −ln 0, so that sums of a few of them still compare.
pub(crate) const NEVER: f64 = 1e300;

/// Classes this close in log posterior or relative cost tie, and the first wins. Otherwise rounding,
/// and so the units and the origin, would decide a row that lies on a boundary.
const TIE: f64 = 1e-11;

/// The Bayes rule over densities of your own: largest posterior or, with costs, least expected cost.
///
/// ```
/// use mva_discrim::{BayesRule, Costs};
///
/// let log_densities = [[0.10f64.ln(), 0.63f64.ln()]];
/// let rule = BayesRule::new(["sound", "faulty"], [("sound", 0.9), ("faulty", 0.1)])?;
/// assert_eq!(rule.classify(&log_densities)?.predicted().get(0), "sound");
///
/// let wary = rule.with_costs(&Costs::new(["sound", "faulty"], &[[0.0, 1.0], [5.0, 0.0]]))?;
/// assert_eq!(wary.classify(&log_densities)?.predicted().get(0), "faulty");
/// # Ok::<(), mva_discrim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BayesRule(pub(crate) Decision);

impl BayesRule {
    /// A rule for these classes, in the order of the columns of the log densities.
    pub fn new(classes: impl Into<Names>, priors: impl Into<Priors>) -> Result<Self, Error> {
        let settings = Settings { priors: priors.into(), ..Settings::default() };
        Decision::new(&settings, &classes.into(), None).map(Self)
    }

    /// Assigns by least expected cost.
    pub fn with_costs(mut self, costs: &Costs) -> Result<Self, Error> {
        self.0.costs = Some(costs.resolve(&self.0.classes)?);
        Ok(self)
    }

    /// Classifies from ln fᵢ(x), with a row for each x and a column for each class; −∞ is allowed.
    pub fn classify<'a>(
        &self,
        log_densities: impl Into<Data<'a>>,
    ) -> Result<Classification, Error> {
        self.0.classify_densities(&log_densities.into())
    }
}

/// The settings, resolved for the classes of a fit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Decision {
    pub(crate) classes: Names,
    pub(crate) rule: Rule,
    pub(crate) priors: Vec<f64>,
    pub(crate) costs: Option<Mat<f64>>,
}

impl Decision {
    pub(crate) fn new(
        settings: &Settings,
        classes: &Names,
        sizes: Option<&[usize]>,
    ) -> Result<Self, Error> {
        match classes.len() {
            0 => return Err(DataError::TooFewRows { needed: 3, found: 0 }.into()),
            1 => return Err(Error::OneClass { class: classes.get(0).into_owned() }),
            g if sizes.is_some_and(|sizes| sizes.iter().all(|&size| size == 1)) => {
                return Err(Error::SingleRows { classes: g });
            }
            // Fits and reports hold no such table, but a caller may ask for one.
            g => mva_linalg::check_memory((g as u128).pow(2), "a table of class by class")?,
        }
        if sizes.is_none() {
            positions("class", classes, "the classes", classes.iter())?;
        }
        Ok(Self {
            classes: classes.clone(),
            rule: settings.rule,
            priors: settings.priors.resolve(classes, sizes)?,
            costs: settings.costs.as_ref().map(|costs| costs.resolve(classes)).transpose()?,
        })
    }

    /// What the rule adds to each log density.
    pub(crate) fn log_priors(&self) -> Vec<f64> {
        let log = |prior: &f64| if self.rule == Rule::Bayes { prior.ln().max(-NEVER) } else { 0.0 };
        self.priors.iter().map(log).collect()
    }

    /// c(`assigned` | `truth`). Without costs, each mistake costs 1.
    pub(crate) fn cost(&self, truth: usize, assigned: usize) -> f64 {
        self.costs.as_ref().map_or(f64::from(truth != assigned), |costs| costs[(truth, assigned)])
    }

    /// The expected cost of assigning every row to one class.
    pub(crate) fn cost_of_guess(&self, class: usize) -> f64 {
        if self.costs.is_none() {
            return 1.0 - self.priors[class];
        }
        self.priors.iter().enumerate().map(|(truth, prior)| prior * self.cost(truth, class)).sum()
    }

    /// The class that is cheapest to assign every row to. Of several, it is the largest.
    pub(crate) fn best_guess(&self, sizes: Option<&[usize]>) -> usize {
        let costs = Vec::from_fn(self.priors.len(), |class| self.cost_of_guess(class));
        let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
        let cheapest = (0..costs.len()).filter(|&class| costs[class] <= least * (1.0 + TIE));
        cheapest.min_by_key(|&class| Reverse(sizes.map(|sizes| sizes[class]))).unwrap_or(0)
    }

    /// What to add to each log density so that the largest sum is that of the assigned class.
    ///
    /// If every mistake on a row of class j costs the same rⱼ more than the right answer, the least
    /// expected cost goes with the largest rⱼ·P(j | x). Other costs have no such form.
    pub(crate) fn log_weights(&self) -> Option<Vec<f64>> {
        let log_priors = self.log_priors();
        if self.costs.is_none() || self.rule == Rule::Distance {
            return Some(log_priors);
        }
        let g = log_priors.len();
        let weight = |truth: usize| {
            let mistake = self.cost(truth, (truth + 1) % g);
            let is_even = (0..g).all(|other| other == truth || self.cost(truth, other) == mistake);
            let regret = mistake - self.cost(truth, truth);
            (is_even && regret >= 0.0).then(|| (log_priors[truth] + regret.ln()).max(-NEVER))
        };
        (0..g).map(weight).collect()
    }

    /// Turns squared distances into log weights, and decides on those.
    #[inline(always)]
    pub(crate) fn by_distances<S: Simd>(
        &self,
        simd: S,
        offsets: &[f64],
        values: &mut [Lanes],
        normalize: bool,
    ) -> Lanes {
        for (value, offset) in values.iter_mut().zip(offsets) {
            let (mut distance, mut weight) = (Lanes::splat(NEVER), Lanes::splat(*offset));
            distance.lower_to(simd, value);
            weight.add_product(simd, &Lanes::splat(-0.5), &distance);
            *value = weight;
        }
        self.decide(simd, values, normalize)
    }

    /// Returns each row's class. If `normalize`, the log weights become posteriors.
    #[inline(always)]
    fn decide<S: Simd>(&self, simd: S, weights: &mut [Lanes], normalize: bool) -> Lanes {
        let (mut best, mut assigned) = (weights[0], Lanes::ZERO);
        for (class, weight) in weights.iter().enumerate().skip(1) {
            let (before, bar) = (best, best.less(simd, -TIE));
            assigned.replace_where_less(simd, [&bar, weight], &Lanes::splat(class as f64));
            best.replace_where_less(simd, [&before, weight], weight);
        }
        let costs = self.costs.as_ref().filter(|_| self.rule == Rule::Bayes);
        if !normalize && costs.is_none() {
            return assigned;
        }
        let mut sum = Lanes::ZERO;
        for weight in weights.iter_mut() {
            *weight = lanes!(|l| exp(weight[l] - best[l]));
            sum.add_product(simd, weight, &Lanes::splat(1.0));
        }
        let factor = lanes!(|l| 1.0 / sum[l]);
        for weight in weights.iter_mut() {
            *weight = lanes!(|l| weight[l] * factor[l]);
        }
        match costs {
            Some(costs) => cheapest(costs.as_ref(), weights),
            None => assigned,
        }
    }

    fn classify_densities(&self, data: &Data<'_>) -> Result<Classification, Error> {
        let (x, g) = (data.values(), self.classes.len());
        DataError::check_length("columns of log densities", g, data.p())?;
        let is_usable = |i: &usize| {
            (0..g).all(|k| x[(*i, k)] < f64::INFINITY)
                && (0..g).any(|k| x[(*i, k)].is_finite() && self.priors[k] > 0.0)
        };
        if let Some(row) = (0..data.n()).find(|i| !is_usable(i)) {
            return Err(Error::LogDensities { row: data.describe_row(row) });
        }
        let log_priors: Vec<f64> = self.priors.iter().map(|prior| prior.ln()).collect();
        let (results, _) = rows::fill(data, g, 64 * g, &|rows, mut output| {
            let mut weights = vec![Lanes::ZERO; g];
            for first in (0..rows.len()).step_by(TILE) {
                let own = tile_rows(first, rows.len(), None);
                for (k, weight) in weights.iter_mut().enumerate() {
                    *weight = lanes!(|l| x[(rows.start + own[l], k)] + log_priors[k]);
                }
                let assigned = self.decide(Scalar, &mut weights, true);
                output.write(&own, &assigned, &weights);
            }
            Some(Vec::new())
        })?;
        Ok(Classification::new(&self.classes, results))
    }
}

/// The class l with the least Σⱼ P(j | x) · c(l | j).
#[inline(always)]
fn cheapest(costs: MatRef<'_, f64>, posteriors: &[Lanes]) -> Lanes {
    let (mut least, mut assigned) = (Lanes::splat(f64::INFINITY), Lanes::ZERO);
    for class in 0..posteriors.len() {
        let mut expected = Lanes::ZERO;
        expected.pin();
        for (truth, posterior) in posteriors.iter().enumerate() {
            let cost = costs[(truth, class)];
            expected = lanes!(|l| expected[l] + cost * posterior[l]);
        }
        let bar = lanes!(|l| least[l] * (1.0 - TIE));
        assigned = lanes!(|l| if expected[l] < bar[l] { class as f64 } else { assigned[l] });
        least = lanes!(|l| if expected[l] < bar[l] { expected[l] } else { least[l] });
    }
    assigned
}
