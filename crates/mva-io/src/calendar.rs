//! Dates and times that a file stores as counts, written out as in ISO 8601.
//!
//! A count that lies outside the calendar is written as it is.

use chrono::DateTime;

/// The nanoseconds in a second.
pub(crate) const SECOND: i128 = 1_000_000_000;
/// The nanoseconds in a day.
pub(crate) const DAY: i128 = 86_400 * SECOND;

/// Seconds as nanoseconds, to the nearest microsecond: a double holds a date no more finely.
pub(crate) fn nanoseconds(seconds: f64) -> i128 {
    i128::from((seconds * 1e6).round() as i64) * 1000
}

/// The day that is so many `days` after the first of 1970, as `2024-01-31`.
pub(crate) fn date(days: i64) -> String {
    let midnight = DateTime::from_timestamp(days.saturating_mul(86_400), 0);
    midnight.map_or_else(|| days.to_string(), |time| time.date_naive().to_string())
}

/// The moment that is so many `nanoseconds` into 1970, as `2024-01-31 13:05:09.250`.
pub(crate) fn timestamp(nanoseconds: i128) -> String {
    let days = i64::try_from(nanoseconds.div_euclid(DAY)).unwrap_or(i64::MAX);
    format!("{} {}", date(days), clock(nanoseconds.rem_euclid(DAY)))
}

/// A time of day or a duration, as `13:05:09.250`. The hours may pass 24.
pub(crate) fn clock(nanoseconds: i128) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let (seconds, fraction) = (nanoseconds.abs() / SECOND, nanoseconds.abs() % SECOND);
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let text = format!("{sign}{hours:02}:{minutes:02}:{seconds:02}.{fraction:09}");
    text.trim_end_matches("000").trim_end_matches('.').into()
}

/// The period that is `count` after the first of `year`, where a year has so many `parts`.
pub(crate) fn period(count: i64, year: i64, parts: i64) -> String {
    let (year, part) = (year.saturating_add(count.div_euclid(parts)), count.rem_euclid(parts) + 1);
    match parts {
        1 => year.to_string(),
        2 => format!("{year}H{part}"),
        4 => format!("{year}Q{part}"),
        12 => format!("{year}-{part:02}"),
        _ => format!("{year}w{part}"),
    }
}
