//! Box's M test of equal covariance matrices.

use mva_core::summary::{Format, Summary, Table, number};
use mva_core::{Classes, Data, Names};
use mva_linalg::{ClassMoments, Moments, map_parts, threads_for};

use crate::error::{check_classes, check_rows};
use crate::{ChiSquaredTest, Error, Warning, rank};

/// Box's test that the classes have the same covariance matrix.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BoxM {
    /// M = Σ(nᵢ − 1)(ln|S| − ln|Sᵢ|), where S is the pooled covariance matrix.
    pub m: f64,
    /// Box's χ² approximation.
    pub test: ChiSquaredTest,
    /// The names of the classes.
    pub classes: Names,
    /// The number of rows in each class.
    pub sizes: Vec<usize>,
    /// ln|Sᵢ| for each class.
    pub log_determinants: Vec<f64>,
    /// ln|S|.
    pub pooled_log_determinant: f64,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// Tests whether the classes have the same covariance matrix. The test assumes normal data, and
/// heavy tails alone can make it reject.
pub fn box_m<'a>(data: impl Into<Data<'a>>, labels: impl Into<Classes>) -> Result<BoxM, Error> {
    let (data, labels) = (data.into(), labels.into());
    check_sizes(labels.names(), &labels.sizes(), data.p())?;
    box_m_from_moments(&ClassMoments::new(data, labels)?)
}

fn check_sizes(classes: &Names, sizes: &[usize], p: usize) -> Result<(), Error> {
    check_classes(sizes.len())?;
    let check = |(class, &n)| check_rows(n, p, 1).map_err(|error| error.in_class(class));
    classes.iter().zip(sizes).try_for_each(check)
}

/// [`box_m`] from the moments of the classes.
pub fn box_m_from_moments(moments: &ClassMoments) -> Result<BoxM, Error> {
    let (classes, sizes) = (moments.classes().clone(), moments.sizes());
    check_sizes(&classes, &sizes, moments.p())?;
    rank::check_varying(moments.by_class())?;
    let (pooled, mut warnings) = rank::reduced(moments.within().as_ref(), moments.variables())?;
    let (p, g) = (pooled.rank() as f64, sizes.len() as f64);
    let df = moments.n() as f64 - g;
    let pooled_log_determinant = pooled.log_determinant() - p * df.ln();

    let log_determinant = |class: &Moments| {
        let narrowed = (!pooled.is_full_rank()).then(|| class.select(pooled.kept()));
        let class = narrowed.as_ref().unwrap_or(class);
        class.columns().standard_deviations()?;
        let whitening = rank::full(class.scatter(), class.variables())?;
        Ok::<_, Error>(whitening.log_determinant() - p * (class.n() as f64 - 1.0).ln())
    };
    let threads = threads_for(sizes.len() * pooled.rank().pow(2) * (pooled.rank() + 50));
    let parts = map_parts(sizes.len(), threads, |own| {
        moments.by_class()[own].iter().map(log_determinant).collect::<Vec<_>>()
    });
    let (mut m, mut reciprocals, mut log_determinants) = (0.0, -1.0 / df, Vec::new());
    for ((name, class), own) in
        classes.iter().zip(moments.by_class()).zip(parts.into_iter().flatten())
    {
        let own = own.map_err(|error| error.in_class(name))?;
        m += (class.n() - 1) as f64 * (pooled_log_determinant - own);
        reciprocals += 1.0 / (class.n() - 1) as f64;
        log_determinants.push(own);
    }
    let m = m.max(0.0);
    let correction = reciprocals * (2.0 * p * p + 3.0 * p - 1.0) / (6.0 * (p + 1.0) * (g - 1.0));
    let test = ChiSquaredTest::new(m * (1.0 - correction), (g - 1.0) * p * (p + 1.0) / 2.0)?;

    let smallest = sizes.iter().zip(classes.iter()).min();
    warnings.extend(smallest.and_then(|(&n, class)| {
        Some(Warning::approximation(n, 20.max(4 * pooled.rank()))?.in_class(class))
    }));
    Ok(BoxM { m, test, classes, sizes, log_determinants, pooled_log_determinant, warnings })
}

impl BoxM {
    /// The test, and the determinant of each class.
    pub fn summary(&self) -> Summary {
        let classes = Table::new("Classes", self.classes.iter())
            .counts("n", self.sizes.iter().copied())
            .column("Log determinant", Format::Number, self.log_determinants.iter().copied())
            .note(format!("Pooled: {}.", number(self.pooled_log_determinant)));
        let test = ChiSquaredTest::table("Test", &[("Equal covariances", self.test)])
            .note("The test assumes normality; heavy tails alone can make it reject.");
        Summary::new("Box's M test")
            .note(format!("M = {}", number(self.m)))
            .table(test)
            .table(classes)
            .warn(&self.warnings)
    }
}

display_summary!(BoxM);
