//! How numbers are shown to a reader.

/// How a column of numbers is shown. CSV always has every digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Values in any unit: common decimals for the column, or exponents where those would hide one.
    Number,
    /// This many decimals, for values without a unit, such as correlations.
    Fixed(u8),
    /// A proportion, shown as a percentage.
    Percent,
    /// Four decimals, or an exponent below 0.0001.
    PValue,
    /// Degrees of freedom: whole where they are whole.
    Degrees,
}

impl Format {
    pub(super) fn column(self, values: &[Option<f64>]) -> Vec<String> {
        let decimals = common_decimals(values.iter().flatten().copied());
        let show = |value: f64| match self {
            Self::Number => in_column(value, decimals),
            Self::Fixed(decimals) => fixed(value, decimals.into()),
            Self::Percent => format!("{}%", fixed(100.0 * value, 2)),
            Self::PValue => p_value(value),
            Self::Degrees => fixed(value, if value.fract() == 0.0 { 0 } else { 2 }),
        };
        values.iter().map(|value| value.map(show).unwrap_or_default()).collect()
    }
}

/// One number with at least four significant digits, for a sentence.
pub fn number(value: f64) -> String {
    in_column(value, common_decimals([value].into_iter()))
}

/// A count with its noun, whose plural takes an s: `1 variable`, `4 variables`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A p-value: four decimals, an exponent below 0.0001, and a bound where it underflows.
pub fn p_value(p: f64) -> String {
    match p {
        ..1e-300 => "<1e-300".to_owned(),
        1e-300..1e-4 => format!("{p:.2e}"),
        _ => fixed(p, 4),
    }
}

/// The most decimals that a column gets before it turns to exponents.
const MOST_DECIMALS: usize = 7;

/// Enough decimals for four digits of the smallest value, but no more than seven of the largest.
fn common_decimals(values: impl Iterator<Item = f64>) -> usize {
    let sizes = values.map(f64::abs).filter(|size| size.is_normal());
    let (least, most) = sizes.fold((f64::MAX, 0.0f64), |(lo, hi), v| (lo.min(v), hi.max(v)));
    let decimals = |size: f64, digits: f64| (digits - 1.0 - size.log10().floor()).max(0.0) as usize;
    decimals(least, 4.0).min(decimals(most, 7.0)).min(MOST_DECIMALS)
}

fn in_column(value: f64, decimals: usize) -> String {
    let has_two_digits = value.abs() * 10f64.powi(decimals as i32) >= 10.0;
    if value == 0.0 || (has_two_digits && value.abs() < 1e12) {
        fixed(value, decimals)
    } else {
        format!("{value:.3e}")
    }
}

fn fixed(value: f64, decimals: usize) -> String {
    fixed_by_scaling(value, decimals).unwrap_or_else(|| fixed_exactly(value, decimals))
}

/// Several times as quick, unless the error of one multiplication leaves the rounding in doubt.
fn fixed_by_scaling(value: f64, decimals: usize) -> Option<String> {
    let scaled = value.abs() * 10u32.checked_pow(decimals as u32)? as f64;
    let mut rest = (scaled + 0.5) as i64;
    if !(scaled < 1e12 && (scaled - rest as f64).abs() < 0.499) {
        return None;
    }
    let is_negative = value < 0.0 && rest > 0;
    let mut text = [b'.'; 16];
    let (mut start, mut digits) = (text.len(), 0);
    while rest > 0 || digits <= decimals {
        start -= 1 + usize::from(digits == decimals && digits > 0);
        text[start] = b'0' + (rest % 10) as u8;
        (rest, digits) = (rest / 10, digits + 1);
    }
    text[start - 1] = b'-';
    str::from_utf8(&text[start - usize::from(is_negative)..]).ok().map(String::from)
}

fn fixed_exactly(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.strip_prefix('-') {
        Some(digits) if digits.bytes().all(|byte| matches!(byte, b'0' | b'.')) => digits.to_owned(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_rounds_as_the_standard_library_does() {
        let mantissas = (-1100..1100).map(|i| f64::from(i) * 0.125).chain([999.9996, f64::NAN]);
        for value in mantissas.flat_map(|m| [1e-9, 1e-3, 1.0, 1.0 / 7.0, 1e9].map(|unit| m * unit))
        {
            for decimals in 0..12 {
                assert_eq!(fixed(value, decimals), fixed_exactly(value, decimals));
            }
        }
    }
}
