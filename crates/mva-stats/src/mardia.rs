//! Mardia's tests of multivariate normality.

use mva_core::faer::Mat;
use mva_core::summary::{Format, Summary, Table};
use mva_core::{Classes, Data, Names};
use mva_linalg::Moments;

use crate::error::check_rows;
use crate::shape::Whitened;
use crate::{ChiSquaredTest, Error, NormalTest, Warning, rank};

/// Mardia's tests, from dᵢⱼ = (xᵢ − x̄)′S⁻¹(xⱼ − x̄) with S divided by n.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mardia {
    /// The number of rows.
    pub n: usize,
    /// Multivariate skewness, the mean of dᵢⱼ³; 0 for a normal population.
    pub b1: f64,
    /// Multivariate kurtosis, the mean of dᵢᵢ²; p(p + 2) for a normal population.
    pub b2: f64,
    /// n·b₁/6 as χ² on p(p + 1)(p + 2)/6 degrees of freedom.
    pub skewness: ChiSquaredTest,
    /// (b₂ − p(p + 2))/√(8p(p + 2)/n) as a standard normal.
    pub kurtosis: NormalTest,
    /// The skewness test, scaled to have the right mean at this n.
    pub skewness_small_sample: ChiSquaredTest,
    /// The kurtosis test with the exact mean and variance of b₂ at this n.
    pub kurtosis_small_sample: NormalTest,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// [`Mardia`]'s tests in each class.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MardiaByClass {
    /// The names of the classes.
    pub classes: Names,
    /// The tests of each class.
    pub by_class: Vec<Mardia>,
    /// The doubts of all classes.
    pub warnings: Vec<Warning>,
}

/// Tests whether the rows are multivariate normal, in O(np·min(p², n)) time.
pub fn mardia<'a>(data: impl Into<Data<'a>>) -> Result<Mardia, Error> {
    of_rows(&data.into())
}

/// Tests whether the rows of each class are multivariate normal.
pub fn mardia_by_class<'a>(
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Result<MardiaByClass, Error> {
    of_classes(&data.into(), &labels.into())
}

fn of_classes(data: &Data<'_>, labels: &Classes) -> Result<MardiaByClass, Error> {
    labels.check_rows(data.n())?;
    data.check_size(1)?;
    data.check_finite()?;
    let mut members = vec![Vec::new(); labels.names().len()];
    labels.codes().iter().enumerate().for_each(|(i, &class)| members[class as usize].push(i));
    let (mut by_class, mut warnings, x) = (Vec::new(), Vec::new(), data.values());
    for (class, members) in labels.names().iter().zip(members) {
        let rows = Mat::from_fn(data.p(), members.len(), |j, i| x[(members[i], j)]);
        let rows = Data::new(rows.transpose()).with_variables(data.variables())?;
        let test = of_rows(&rows).map_err(|error| error.in_class(&*class))?;
        warnings.extend(test.warnings.iter().map(|warning| warning.clone().in_class(&*class)));
        by_class.push(test);
    }
    Ok(MardiaByClass { classes: labels.names().clone(), by_class, warnings })
}

fn of_rows(data: &Data<'_>) -> Result<Mardia, Error> {
    // With p + 1 rows all samples have the same shape, and with three rows the same kurtosis.
    check_rows(data.n(), data.p(), if data.p() == 1 { 3 } else { 2 })?;
    let moments = Moments::new(data)?;
    moments.columns().standard_deviations()?;
    let (whitening, mut warnings) = rank::reduced(moments.scatter(), data.variables())?;
    let z =
        Whitened { x: data.values(), columns: moments.columns(), whitening: whitening.matrix() };
    let (n, p) = (data.n() as f64, whitening.rank() as f64);
    // The rows are whitened by the scatter matrix, so dᵢⱼ = n·zᵢ′zⱼ.
    let [b1, b2] = z.sums()?.map(|sum| n * sum);

    let df = p * (p + 1.0) * (p + 2.0) / 6.0;
    let mean_b1 = p * (p + 2.0) * ((n + 1.0) * (p + 1.0) - 6.0) / ((n + 1.0) * (n + 3.0));
    let normal = p * (p + 2.0);
    let variance_b2 = 8.0 * normal * (n - 3.0) * (n - p - 1.0) * (n - p + 1.0)
        / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
    let mean_b2 = normal * (n - 1.0) / (n + 1.0);
    // The large-sample kurtosis statistic is off by about √(p(p + 2)/2n) standard errors.
    warnings.extend(Warning::approximation(data.n(), 20.max(2 * normal as usize)));
    Ok(Mardia {
        n: data.n(),
        b1,
        b2,
        skewness: ChiSquaredTest::new(n * b1 / 6.0, df)?,
        kurtosis: NormalTest::new((b2 - normal) / (8.0 * normal / n).sqrt()),
        skewness_small_sample: ChiSquaredTest::new(df * b1 / mean_b1, df)?,
        kurtosis_small_sample: NormalTest::new((b2 - mean_b2) / variance_b2.sqrt()),
        warnings,
    })
}

const TITLE: &str = "Mardia's tests of multivariate normality";

impl Mardia {
    /// The tests of skewness and kurtosis.
    pub fn summary(&self) -> Summary {
        Summary::new(TITLE).table(self.table(format!("{} rows", self.n))).warn(&self.warnings)
    }

    fn table(&self, title: String) -> Table {
        let skewness = [self.skewness, self.skewness_small_sample];
        let kurtosis = [self.kurtosis, self.kurtosis_small_sample];
        let rows = ["Skewness (chi-squared)", "  small-sample", "Kurtosis (z)", "  small-sample"];
        let statistics = [skewness.map(|test| test.statistic), kurtosis.map(|test| test.statistic)];
        let p_values = [skewness.map(|test| test.p_value), kurtosis.map(|test| test.p_value)];
        Table::new(title, rows)
            .column("Estimate", Format::Number, [Some(self.b1), None, Some(self.b2)])
            .column("Statistic", Format::Number, statistics.concat())
            .column("df", Format::Degrees, skewness.map(|test| test.df[0]))
            .column("p-value", Format::PValue, p_values.concat())
    }
}

impl MardiaByClass {
    /// The tests of each class.
    pub fn summary(&self) -> Summary {
        let tables = self.classes.iter().zip(&self.by_class);
        let tables = tables.map(|(class, test)| test.table(format!("{class} ({} rows)", test.n)));
        tables.fold(Summary::new(TITLE), Summary::table).warn(&self.warnings)
    }
}

display_summary!(Mardia);
display_summary!(MardiaByClass);
