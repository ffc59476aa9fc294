//! Tells a row of totals or means from an observation, by its numbers.
//!
//! That a row adds up proves little if the numbers are few, small or round. So the test is the
//! [`chance`] that an ordinary row would come as near to the sums or the means as this one does.

/// A row is a summary if the chance is below this.
pub const CERTAIN: f64 = 1e-4;
/// A row is an observation if the chance is above this. In between, its numbers cannot tell.
pub const DOUBTFUL: f64 = 1.0 / 60.0;
/// What any other sign of a summary is worth, such as a gap above it, as a factor of the chance.
pub const SIGN: f64 = 0.01;
/// The chance that stands for a doubt which any other sign would settle.
const UNSETTLED: f64 = 0.002;
/// Numbers so coarse that one in 25 is their mean say nothing, since like answers go together.
const COARSE: f64 = 0.04;
/// A published total may miss the sum by this share, as when it covers rows that are not shown.
const SLACK: f64 = 0.02;
const WIDE_SLACK: f64 = 0.25;

/// What is kept of the other rows' numbers in one column.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    count: f64,
    sum: f64,
    /// The sum of squared deviations from the mean.
    squares: f64,
    min: f64,
    max: f64,
    nonzero: usize,
    /// The largest of …, 10, 5, 1, 0.5, … that divides every number.
    unit: f64,
    last: f64,
    /// The least step from one number to the next, other than zero.
    step: f64,
}

impl Sums {
    /// Takes in a number, unless it is NaN.
    pub fn add(&mut self, value: f64) {
        if value.is_nan() {
            return;
        }
        if self.count == 0.0 {
            (self.min, self.max, self.unit, self.step) =
                (value, value, f64::INFINITY, f64::INFINITY);
        } else {
            self.squares += (value - self.mean()).powi(2) * self.count / (self.count + 1.0);
            if value != self.last {
                self.step = self.step.min((value - self.last).abs());
            }
        }
        self.last = value;
        (self.count, self.sum) = (self.count + 1.0, self.sum + value);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
        self.nonzero += usize::from(value != 0.0);
        if !divides(self.unit, value) {
            self.unit = self.unit.min(unit_of(value));
        }
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        (self.squares / (self.count - 1.0)).sqrt()
    }

    /// The largest absolute value.
    pub fn largest(&self) -> f64 {
        self.max.max(-self.min)
    }

    /// The chance that an observation falls in a `window` around `value`. The tails fall off only
    /// as 1/x, since one country or firm may well be as large as all the others together.
    fn chance_within(&self, window: f64, value: f64) -> f64 {
        // On a grid such as 1/7, 2/7, 3/7 every number is round, however many digits it has.
        let is_step = |to: f64| {
            let steps = ((to - self.min) / self.step).abs();
            steps < 1e4 && (steps - steps.round()).abs() < 1e-6
        };
        let is_on_grid = self.step.is_finite() && is_step(value) && is_step(self.max);
        let window = if is_on_grid { window.max(self.step) } else { window };
        (0.4 * window / (self.deviation() + 2.0 * (value - self.mean()).abs())).min(1.0)
    }

    /// If `value` is the sum to within rounding, the chance of that.
    fn chance_as_sum(&self, value: f64) -> Option<f64> {
        let gap = (value - self.sum).abs();
        let rounding = || unit_of(value).max(self.unit) * (1.0 + self.count.sqrt()) / 2.0;
        // Zero is the sum of centred data, and any number is the sum of itself and zeros.
        (gap <= SLACK * self.sum.abs() && gap <= rounding()).then(|| {
            if value == 0.0 || self.nonzero < 2 || value == self.min || value == self.max {
                return 1.0;
            }
            // Periodic data bring their sum back to their own values again and again.
            let is_ordinary = self.count > 10.0 && (self.min..self.max).contains(&value);
            let least = if is_ordinary { 0.1 } else { 0.0 };
            self.chance_within(self.unit.max(2.0 * gap), value).max(least)
        })
    }

    /// If `value` is the mean to within rounding, the chance of that.
    fn chance_as_mean(&self, value: f64) -> Option<f64> {
        let gap = (value - self.mean()).abs();
        let rounding = || (unit_of(value).min(1.0) + self.unit / self.count.sqrt()) / 2.0;
        (gap <= 0.05 * self.deviation() && gap <= rounding()).then(|| {
            // The centre point of a designed experiment is the mean on purpose.
            let is_centre =
                (self.min + self.max - 2.0 * self.mean()).abs() <= 1e-6 * (self.max - self.min);
            let is_usual_zero = value == 0.0 && (self.nonzero as f64) < self.count;
            let window = unit_of(value).min(10.0 * self.unit).max(2.0 * gap);
            let chance = self.chance_within(window, value);
            if is_centre || is_usual_zero || chance > COARSE { 1.0 } else { chance }
        })
    }
}

/// Digits past the tenth do not count, since arithmetic may have spoilt them.
fn divides(unit: f64, value: f64) -> bool {
    let steps = (value / unit).abs();
    value == 0.0 || steps > 1e9 || (steps > 0.5 && (steps - steps.round()).abs() < 1e-6)
}

/// The worth of a number's last digit, where a last digit of 5 counts as round.
fn unit_of(value: f64) -> f64 {
    let first = 10_f64.powf(value.abs().log10().floor());
    let mut units = (0..12).flat_map(|k| [5.0, 1.0].map(|step| step * first / 10_f64.powi(k)));
    units.find(|&unit| value != 0.0 && divides(unit, value)).unwrap_or(f64::INFINITY)
}

fn compared<'a>(row: &'a [f64], others: &'a [Sums]) -> impl Iterator<Item = (f64, &'a Sums)> {
    row.iter().copied().zip(others).filter(|(value, sums)| !value.is_nan() && sums.count > 1.0)
}

/// The chance that an observation would fit the sums or the means of the `others` as `row` does.
/// NaN is a blank. A total may have means in some columns, and rates or the like in others.
pub fn chance(row: &[f64], others: &[Sums]) -> f64 {
    let (mut fits, mut all) = (Vec::new(), 0);
    for (value, sums) in compared(row, others) {
        let as_sum = sums.chance_as_sum(value);
        let fit = as_sum.or_else(|| sums.chance_as_mean(value));
        // Proportional columns fit or miss together, and have the same shape.
        let shape = || (sums.deviation() / sums.mean()).abs() + (sums.last / sums.sum).abs();
        fits.extend(fit.map(|chance| (shape(), chance, as_sum.is_some())));
        all += 1;
    }
    let misfits = all - fits.len();
    fits.retain(|&(_, chance, is_sum)| chance < 1.0 && (is_sum || 2 * misfits < all));
    fits.sort_by(|a, b| a.0.total_cmp(&b.0));
    fits.dedup_by(|a, b| (a.0 - b.0).abs() <= 1e-9 * b.0);
    // Where some columns miss, any others might have been the ones to fit: a binomial coefficient.
    let factors = fits.iter().zip(1..).map(|(fit, k)| fit.1 * (misfits + k) as f64 / k as f64);
    let chance = factors.map(f64::ln).sum::<f64>().exp();
    // A partial fit needs more proof, and so does a mean: observations are often near it.
    let is_plain_total = misfits == 0 && fits.iter().any(|fit| fit.2);
    let chance = if is_plain_total { chance } else { chance / SIGN };
    // One column among several can only raise a doubt.
    chance.clamp(if misfits > 0 && fits.len() == 1 { UNSETTLED } else { 0.0 }, 1.0)
}

/// The same for a first or last row, which is also in doubt if it only comes near to every sum. A
/// total may cover units that are not listed, so a row that dwarfs the others may miss by more.
///
/// If its label [`announces`] a summary, that settles a fit which is too round to prove anything
/// itself, and raises a doubt about a row that exceeds all the others.
pub fn chance_at_edge(row: &[f64], others: &[Sums], is_announced: bool) -> f64 {
    if is_announced && is_statistic(row, others) {
        return 0.0;
    }
    let is_large = |(value, sums): &(f64, &Sums)| value.abs() > 1.5 * sums.largest();
    let is_near = |(value, sums): (f64, &Sums)| {
        let slack = if value.abs() > 4.0 * sums.largest() { WIDE_SLACK } else { SLACK };
        (value - sums.sum).abs() <= slack * sums.sum.abs()
    };
    let is_rough_total =
        compared(row, others).all(is_near) && compared(row, others).filter(is_large).count() > 1;
    let is_largest = compared(row, others).next().is_some()
        && compared(row, others).all(|(value, sums)| value > sums.max);
    let is_doubtful = is_rough_total || (is_announced && is_largest);
    chance(row, others).min(if is_doubtful { UNSETTLED } else { 1.0 })
}

/// Whether a label calls its row a summary. That is one sign, and decides nothing by itself.
pub fn announces(label: &str) -> bool {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均"];
    WORDS.iter().any(|word| label.trim_suffix(':').eq_ignore_ascii_case(word))
}

/// Whether most of `row` is one of the statistics that are set beside a total or a mean.
pub fn is_statistic(row: &[f64], others: &[Sums]) -> bool {
    let statistics: [fn(&Sums) -> f64; 13] = [
        |s| s.count,
        |s| s.sum,
        |s| s.min,
        |s| s.max,
        |s| s.max - s.min,
        Sums::mean,
        Sums::deviation,
        |s| (s.squares / s.count).sqrt(),
        |s| s.squares / s.count,
        |s| s.deviation().powi(2),
        |s| s.deviation() / s.count.sqrt(),
        |s| s.deviation() / s.mean(),
        |s| s.deviation() / s.mean() * 100.0,
    ];
    statistics.iter().any(|statistic| {
        let fits = |&(value, sums): &(f64, &Sums)| {
            (value - statistic(sums)).abs() <= unit_of(value).min(0.1 * value.abs()).max(1e-9)
        };
        2 * compared(row, others).filter(fits).count() > compared(row, others).count()
    })
}
