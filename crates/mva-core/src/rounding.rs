//! How finely the entries of a given matrix were printed.

use faer::MatRef;

/// The error, as a correlation, that any entry may have. It admits a matrix that was computed in
/// single precision, and no typing error.
pub(crate) const SINGLE_PRECISION: f64 = 1e-6;

/// Entries with more significant digits than this were not rounded for print.
const MOST_DIGITS: i32 = 7;

/// The precision of a matrix, which is printed to so many decimals or to so many digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rounding {
    /// The most decimals of any entry.
    decimals: i32,
    /// The most significant digits of any entry.
    digits: i32,
}

impl Rounding {
    /// `None` if the entries have too many digits to have been rounded.
    pub(crate) fn of(matrix: MatRef<'_, f64>) -> Option<Self> {
        let mut found = Self { decimals: i32::MIN, digits: 1 };
        let entries = matrix.col_iter().flat_map(|column| column.iter());
        for entry in entries.filter(|&&entry| entry != 0.0) {
            // Rust prints the shortest decimal that reads back as the same number.
            let text = format!("{:e}", entry.abs());
            let (mantissa, exponent) = text.split_once('e')?;
            let digits = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32;
            (digits <= MOST_DIGITS).then_some(())?;
            found.digits = found.digits.max(digits);
            found.decimals = found.decimals.max(digits - 1 - exponent.parse::<i32>().ok()?);
        }
        Some(found)
    }

    /// One unit in the last place of `entry`, divided by `scale`, the product of the two standard
    /// deviations. Short numbers such as 0.5 or 12 are more often exact than that coarse, so the
    /// unit is at most 0.01, or 0.05 for small covariances that are printed to two decimals.
    pub(crate) fn unit(self, entry: f64, scale: f64) -> f64 {
        let by_decimals = 10f64.powi(self.decimals.saturating_neg());
        let by_digits = 10f64.powf(entry.abs().log10().floor() + f64::from(1 - self.digits));
        let coarsest = if self.decimals == 2 { 0.05 } else { 0.01 };
        (by_decimals.max(by_digits) / scale).clamp(SINGLE_PRECISION, coarsest)
    }
}
