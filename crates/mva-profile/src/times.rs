//! The times that the names of measurements stand for: numbers, dates, or a number within text.

use std::collections::HashMap;

use crate::Error;

/// The time of each name, if they tell. Names such as `1` and `1.0` may get the same time.
///
/// The order of the `names` settles whether a hyphen is a minus, and whether a clock passes
/// midnight, unless it is alphabetical and so may mean nothing.
pub(crate) fn of_names(names: &[String]) -> Result<Option<Vec<f64>>, Error> {
    let is_ordered = !is_alphabetical(names);
    let number = |name: &String| name.trim().parse::<f64>().ok().filter(|time| time.is_finite());
    if let Some(numbers) = names.iter().map(number).collect::<Option<Vec<_>>>() {
        return Ok(Some(compact_dates(&numbers).unwrap_or(numbers)));
    }
    let Some(fields) = Fields::of(names, Numerals::Whole) else {
        return Ok(numbered(names, is_ordered));
    };
    let mut readings = fields.dates();
    match readings.len() {
        0 => Ok(fields.clock(is_ordered).or_else(|| numbered(names, is_ordered))),
        1 => Ok(readings.pop()),
        // Whichever of the day and the month it is that varies, it gives the spacing.
        _ => match fields.only_varying() {
            Some(times) => Ok(Some(times)),
            None if readings[0] == readings[1] => Ok(readings.pop()),
            None => Err(Error::AmbiguousDates { names: names.to_vec() }),
        },
    }
}

/// Whether the names stand as a program or a spreadsheet would sort them.
pub(crate) fn is_alphabetical(names: &[String]) -> bool {
    names.is_sorted() || names.is_sorted_by_key(|name| name.to_lowercase())
}

/// Two names that differ only in a number, of which the greater comes first.
pub(crate) fn out_of_order(names: &[String]) -> Option<[String; 2]> {
    let mut latest = HashMap::new();
    names.iter().find_map(|name| {
        let (texts, numbers) = split(name, Numerals::Signed);
        // A hyphen may or may not be a minus, so such a name proves nothing.
        let number = *numbers.first().filter(|&&first| numbers.len() == 1 && first >= 0.0)?;
        let (before, earlier) = latest.insert(texts, (number, name))?;
        (before > number).then(|| [earlier.clone(), name.clone()])
    })
}

pub(crate) fn ascend(times: &[f64]) -> bool {
    times.is_sorted_by(|a, b| a < b)
}

pub(crate) fn are_distinct(times: &[f64]) -> bool {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    ascend(&sorted)
}

/// 1, 2, …, `count`.
pub(crate) fn equally_spaced(count: usize) -> Vec<f64> {
    Vec::from_fn(count, |place| (place + 1) as f64)
}

/// The one number in which the names differ: `week1`, `week12`; `dose 0.5`; `day-7`, `day0`.
fn numbered(names: &[String], is_ordered: bool) -> Option<Vec<f64>> {
    let read = |numerals| Fields::of(names, numerals)?.only_varying();
    let signed = read(Numerals::Signed);
    // A hyphen that all names have belongs to the text, as in `week-1`, unless they count down.
    let Some(unsigned) = read(Numerals::Decimal) else {
        return signed.or_else(|| read(Numerals::Whole));
    };
    if let Some(signed) = signed.filter(|signed| is_ordered && ascend(signed)) {
        return Some(signed);
    }
    // In `q1.1`, `q1.2`, … `q1.10` the point is no decimal point.
    let whole = || read(Numerals::Whole).filter(|whole| are_distinct(whole));
    if are_distinct(&unsigned) { Some(unsigned) } else { whole().or(Some(unsigned)) }
}

/// What is taken as part of a number.
#[derive(Clone, Copy, PartialEq)]
enum Numerals {
    /// Digits.
    Whole,
    /// Also a point or a comma between digits, and a sign that cannot be a hyphen.
    Decimal,
    /// Also any sign before them.
    Signed,
}

/// The numbers in a name, and the texts before, between and after them. The texts lose their case,
/// their spaces and a final s, so that `1 week` and `2 Weeks` have the same.
fn split(name: &str, numerals: Numerals) -> (Vec<String>, Vec<f64>) {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let plain = |text: &str| text.to_lowercase().split_whitespace().collect::<String>();
    let (mut texts, mut numbers, mut rest) = (Vec::new(), Vec::new(), name);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (mut before, mut sign) = (&rest[..start], 1.0);
        let mut end = start + digits(&rest[start..]);
        if numerals != Numerals::Whole
            && let Some(fraction @ 1..) = rest[end..].strip_prefix(['.', ',']).map(digits)
        {
            end += 1 + fraction;
        }
        // A hyphen can join only to a word or a number before it.
        let is_apart = |text: &str| {
            text.chars().next_back().map_or(numbers.is_empty(), |c| !c.is_alphanumeric())
        };
        if let Some(text) = before.strip_suffix(['-', '−', '+'])
            && (numerals == Numerals::Signed || numerals == Numerals::Decimal && is_apart(text))
        {
            sign = if before.ends_with('+') { 1.0 } else { -1.0 };
            before = text;
        }
        texts.push(plain(before));
        // The comma of `1,000` groups thousands, and that of `2,5` or `0,125` is a decimal mark.
        let number = &rest[start..end];
        let is_grouped = number.split_once(',').is_some_and(|(a, b)| a != "0" && b.len() == 3);
        let number = number.replace(',', if is_grouped { "" } else { "." });
        numbers.push(sign * number.parse().unwrap_or(f64::INFINITY));
        rest = &rest[end..];
    }
    let last = plain(rest);
    if let ("am" | "pm", Some(hour)) = (last.as_str(), numbers.first_mut()) {
        *hour %= 12.0;
    }
    texts.push(last.trim_suffix('s').to_owned());
    (texts, numbers)
}

/// Names that have the same texts around their numbers.
struct Fields {
    texts: Vec<String>,
    /// The numbers of each name.
    numbers: Vec<Vec<f64>>,
}

impl Fields {
    fn of(names: &[String], numerals: Numerals) -> Option<Self> {
        let (texts, _) = split(names.first()?, numerals);
        let numbers = |name: &String| {
            let (own, numbers) = split(name, numerals);
            (own == texts && numbers.iter().all(|number| number.is_finite())).then_some(numbers)
        };
        let numbers = names.iter().map(numbers).collect::<Option<_>>()?;
        Some(Self { texts, numbers })
    }

    fn only_varying(&self) -> Option<Vec<f64>> {
        let first = &self.numbers[0];
        let mut varying =
            (0..first.len()).filter(|&k| self.numbers.iter().any(|own| own[k] != first[k]));
        let field = varying.next().filter(|_| varying.next().is_none())?;
        Some(self.numbers.iter().map(|own| own[field]).collect())
    }

    /// What stands between the numbers.
    fn separators(&self) -> Vec<&str> {
        self.texts.iter().skip(1).rev().skip(1).rev().map(String::as_str).collect()
    }

    /// The days (or months) since the first, for each way to read all the names as dates.
    fn dates(&self) -> Vec<Vec<f64>> {
        let read = |time: &dyn Fn(&[f64]) -> Option<f64>| {
            self.numbers.iter().map(|own| time(own)).collect::<Option<_>>().map(since_first)
        };
        let in_order = |[year, month, day]: [usize; 3]| {
            read(&|own| {
                // Only a year that comes last may be cut to two digits.
                let century = if year == 2 && own[year] < 100.0 { 2000.0 } else { 0.0 };
                let minutes = minutes(&own[3..])?;
                Some(day_number(century + own[year], own[month], own[day])? + minutes / 1440.0)
            })
        };
        let month = |own: &[f64]| month_number(own[0].max(own[1]), own[0].min(own[1]));
        let orders: &[[usize; 3]] = match self.separators()[..] {
            ["-" | "/" | "_"] => return Vec::from_iter(read(&month)),
            [".", ".", ..] => &[[0, 1, 2], [2, 1, 0]],
            ["-", "-", ..] | ["/", "/", ..] => &[[0, 1, 2], [2, 1, 0], [2, 0, 1]],
            ["_", "_", ..] | ["年", "月", ..] => &[[0, 1, 2]],
            _ => &[],
        };
        orders.iter().copied().filter_map(in_order).collect()
    }

    /// The minutes of `8:30` or `8:30:15`.
    fn clock(&self, is_ordered: bool) -> Option<Vec<f64>> {
        matches!(self.separators()[..], [":"] | [":", ":"]).then_some(())?;
        let times: Vec<f64> = self.numbers.iter().map(|own| minutes(own)).collect::<Option<_>>()?;
        let next_day = |&time: &f64| if time < times[0] { time + 1440.0 } else { time };
        let overnight: Vec<f64> = times.iter().map(next_day).collect();
        Some(if is_ordered && ascend(&overnight) { overnight } else { times })
    }
}

/// From hours, minutes and seconds, of which the later or all may be absent.
fn minutes(fields: &[f64]) -> Option<f64> {
    let is_valid = fields.len() <= 3 && fields.iter().skip(1).all(|&field| field < 60.0);
    is_valid.then(|| fields.iter().zip([60.0, 1.0, 1.0 / 60.0]).map(|(n, unit)| n * unit).sum())
}

/// Numbers that are all dates such as 20240131, or all months such as 202401.
fn compact_dates(numbers: &[f64]) -> Option<Vec<f64>> {
    let split = |number: f64| ((number / 100.0).floor(), number % 100.0);
    let day = |&number: &f64| {
        let (months, day) = split(number);
        let (year, month) = split(months);
        day_number(year, month, day)
    };
    let month = |&number: &f64| month_number(split(number).0, split(number).1);
    let days: Option<Vec<f64>> = numbers.iter().map(day).collect();
    days.or_else(|| numbers.iter().map(month).collect()).map(since_first)
}

/// The months since a fixed one, if this is a plausible month.
fn month_number(year: f64, month: f64) -> Option<f64> {
    day_number(year, month, 1.0).map(|_| 12.0 * year + month)
}

/// The days since a fixed date, if this is a plausible date of the Gregorian calendar.
fn day_number(year: f64, month: f64, day: f64) -> Option<f64> {
    let is_date = (1800.0..2200.0).contains(&year)
        && (1.0..=12.0).contains(&month)
        && (1.0..=31.0).contains(&day);
    // In a year that starts in March the leap day comes last, and five months have 153 days.
    let (year, month) = if month < 3.0 { (year - 1.0, month + 9.0) } else { (year, month - 3.0) };
    let leap_days = (year / 4.0).floor() - (year / 100.0).floor() + (year / 400.0).floor();
    is_date.then(|| 365.0 * year + leap_days + ((153.0 * month + 2.0) / 5.0).floor() + day)
}

fn since_first(times: Vec<f64>) -> Vec<f64> {
    let first = times.iter().copied().fold(f64::INFINITY, f64::min);
    times.iter().map(|time| time - first).collect()
}

/// Where each name of the `order` stands among the `names`, all of which it must have once.
pub(crate) fn positions(names: &[String], order: &[String]) -> Result<Vec<usize>, Error> {
    let mut unused: HashMap<&String, usize> = names.iter().zip(0..).collect();
    let found: Option<Vec<usize>> = order.iter().map(|name| unused.remove(name)).collect();
    let is_whole = |found: &Vec<usize>| found.len() == names.len();
    found
        .filter(is_whole)
        .ok_or_else(|| Error::Order { given: order.to_vec(), times: names.to_vec() })
}

/// The times of names whose order was given: their own if those ascend, and otherwise 1, 2, …
pub(crate) fn in_given_order(names: &[String]) -> Vec<f64> {
    let own = of_names(names).ok().flatten().filter(|times| ascend(times));
    own.unwrap_or_else(|| equally_spaced(names.len()))
}
