//! Decides whether the table has a header.

use std::collections::HashSet;

use super::ends::{Row, are_distinct};
use super::matrix;
use super::names::names;
use super::top::{TITLES, Table};
use crate::Error;
use crate::cell::{any_number, is_bound};

#[derive(Default)]
pub(super) struct Header {
    /// The index of the first row of data.
    pub(super) body: usize,
    /// A name for each field, which may be empty.
    pub(super) names: Option<Vec<String>>,
    /// The first row of the header, if it starts with a name, as a second table may too.
    pub(super) heading: Option<Vec<String>>,
    pub(super) width: usize,
    pub(super) notes: Vec<String>,
}

impl Table<'_> {
    pub(super) fn header(&self, delimiter: u8) -> Result<Header, Error> {
        let given = self
            .options
            .header_rows
            .or(self.declared.header_rows.filter(|_| self.options.header.is_none()));
        let top = match self.options.skip {
            None if self.options.square => matrix::top(self),
            None if !self.declared.is_exact => self.top(),
            _ => 0,
        };
        let (titles, rows) = self.rows.split_at(top);
        let (first, below) = (&rows[0], &rows[1..]);
        if titles.iter().filter(|row| row.numbers() > 1 && !row.get(0).starts_with('#')).count() > 2
        {
            return Err(Error::SecondTable { line: first.line });
        }
        // R leaves out the name of its row labels, which never repeat.
        let lacks_corner = first.cells.len() + 1 == self.width
            && below.iter().any(|row| !row.get(self.width - 1).is_empty())
            && are_distinct(below.iter().map(|row| row.get(0)))
            && (!self.is_uneven || (self.options.square && self.texts.contains(&0)));
        let has_header = match given.map(|rows| rows > 0).or(self.options.header) {
            Some(given) => given,
            None if self.options.square => matrix::has_header(self, first, below),
            None => lacks_corner || self.has_header(first, &below[..below.len().min(TITLES)])?,
        };
        let mut header = Header { body: top, width: self.width, ..Header::default() };
        let above = titles.last().filter(|above| above.next_line == first.line);
        let mut line = first.line;
        if has_header {
            let depth =
                given.map_or_else(|| self.depth(rows), |given| Ok(given.min(rows.len())))?;
            let (mut names, are_joined) = names(above, &rows[..depth]);
            let is_corner = !lacks_corner && !self.options.square && self.is_word(first.get(0));
            header.heading =
                is_corner.then(|| first.cells.iter().map(|cell| cell.to_string()).collect());
            // NumPy writes its header as a comment.
            if names[0] == "#" && names.len() == self.width + 1 {
                names.remove(0);
            } else if let Some(name) = names[0].strip_prefix("# ").filter(|n| !n.contains(' ')) {
                names[0] = name.to_owned();
            }
            if lacks_corner {
                names.insert(0, String::new());
                header.notes.extend((!self.options.square).then(|| {
                    "The header is one name short, so the first column labels the rows".into()
                }));
            }
            if depth > 1 {
                let last = rows[depth - 1].line;
                let used =
                    if are_joined { "their names are joined" } else { "the first gives the names" };
                header.notes.push(format!("Lines {line} to {last} are the header, and {used}"));
            }
            // The header decides the width, and rows that differ from it are the ones at fault.
            header.width = names.len().max(if self.is_uneven { self.width } else { 0 });
            (header.body, header.names) = (top + depth, Some(names));
        } else if let Some(above) =
            above.filter(|_| delimiter == b'\t' && self.options.header.is_none())
        {
            // Names may be typed with spaces above data that were pasted with tabs.
            let words = above.cells.iter().flat_map(|cell| cell.split_whitespace());
            let corner =
                (words.clone().count() < self.width && self.texts.contains(&0)).then_some("");
            let names: Vec<String> = corner.into_iter().chain(words).map(String::from).collect();
            if names.len() == self.width {
                (line, header.names) = (above.line, Some(names));
            }
        }
        if self.rows[0].line < line {
            header.notes.insert(0, format!("The table starts in line {line}, below a title"));
        }
        Ok(header)
    }

    /// Whether the `first` row is names. If it has numbers, its labels and its numbers must agree.
    fn has_header(&self, first: &Row<'_>, below: &[Row<'_>]) -> Result<bool, Error> {
        let ask = || Err(Error::AmbiguousHeader { line: first.line, cells: first.excerpt() });
        let column = |j: usize| below.iter().map(move |row| row.get(j));
        let recurs = |&j: &usize| !first.get(j).is_empty() && column(j).any(|c| c == first.get(j));
        if self.numeric.is_empty() {
            return if !self.texts.is_empty() && self.texts.iter().all(recurs) {
                ask()
            } else {
                Ok(true)
            };
        }
        let words = self.measures(first).filter(|cell| self.is_word(cell) && !is_bound(cell));
        let count = words.clone().count();
        // R quotes names and not numbers, and leaves its row labels without a name, as pandas does.
        let is_quoted = |row: &Row<'_>| {
            self.numeric
                .last()
                .is_some_and(|&j| row.quoted.get(j) == Some(&true) && !row.get(j).contains(','))
        };
        let corner = self.numeric.iter().chain(&self.texts).copied().min().unwrap_or(0);
        let lacks_corner = first.get(corner).is_empty() && are_distinct(column(corner));
        let is_index =
            || self.texts.contains(&corner) || column(corner).map(any_number).is_sorted();
        if 2 * count > self.numeric.len()
            || (count > 0 && first.numbers() == 0)
            || (is_quoted(first) && !below.is_empty() && !below.iter().any(is_quoted))
            || (lacks_corner && is_index())
        {
            return Ok(true);
        }
        // It is none of the categories that recur below it, or the only label without a digit.
        let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
        let is_name = |&j: &usize| {
            let is_categorical = 2 * column(j).collect::<HashSet<_>>().len() <= below.len();
            let is_numbered =
                below.len() > 2 && column(j).all(has_digit) && !has_digit(first.get(j));
            self.is_word(first.get(j)) && (is_categorical || is_numbered)
        };
        let is_typo = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let by_labels = (lacks_corner && column(corner).all(|cell| cell.parse::<u64>().is_ok()))
            || (count > 0 && !words.clone().any(is_typo))
            || self.texts.iter().any(is_name);
        let numbers = self.signs(first, below);
        let are_odd = numbers.are_series || numbers.are_unlike;
        if self.texts.iter().any(recurs) {
            // A label that is one of the categories outweighs anything less than every sign.
            return Ok(by_labels && numbers.are_series && numbers.are_unlike);
        }
        let are_surely_names = !self.texts.is_empty() && numbers.are_regular && numbers.are_unlike;
        if (by_labels && are_odd) || are_surely_names {
            return Ok(true);
        }
        // Two numbers rise by chance too often for that to be a sign on its own, unless they are years.
        let is_telling = first.numbers() > 2 || (numbers.are_regular && !self.texts.is_empty());
        let has_sign = by_labels || count > 0 || numbers.are_unlike || (are_odd && is_telling);
        if has_sign || first.cells == ["0", "1"] { ask() } else { Ok(false) }
    }

    fn signs(&self, first: &Row<'_>, below: &[Row<'_>]) -> Signs {
        let values =
            |row: &Row<'_>| Vec::from_iter(self.measures(row).take(TITLES).filter_map(any_number));
        let own = values(first);
        let are_years = own.iter().all(|v| v.fract() == 0.0 && (1800.0..2200.0).contains(v));
        let are_regular = is_even(&own) || (are_years && is_series(&own));
        let alike = below.iter().filter(|row| is_series(&values(row)));
        let unlike = |&&j: &&usize| is_unlike(first.get(j), below.iter().map(|row| row.get(j)));
        Signs {
            are_regular,
            are_series: are_regular || (is_series(&own) && 2 * alike.count() <= below.len()),
            are_unlike: 2 * self.numeric.iter().take(TITLES).filter(unlike).count()
                >= own.len().max(1),
        }
    }
}

/// What suggests that the numbers in a first row are names.
struct Signs {
    /// They are evenly spaced, or are years.
    are_regular: bool,
    /// They are that, or are in order as the rows below are not.
    are_series: bool,
    /// At least half do not fit their columns.
    are_unlike: bool,
}

fn is_even(values: &[f64]) -> bool {
    let is_step = |w: &[f64]| (w[0] + w[2] - 2.0 * w[1]).abs() < 1e-6 * (w[1] - w[0]).abs();
    values.len() > 2 && values.windows(3).all(is_step)
}

/// Like time points, doses or wavelengths: round and rising, or long and in order.
fn is_series(values: &[f64]) -> bool {
    let (rises, falls) = (values.is_sorted_by(|a, b| a < b), values.is_sorted_by(|a, b| a > b));
    let are_round = values.iter().all(|value| (4.0 * value).fract() == 0.0);
    (values.len() > 1 && rises && are_round) || (values.len() > 7 && (rises || falls))
}

/// Whether a number is far outside the range of those below it, or alone lacks decimals.
fn is_unlike<'a>(cell: &str, below: impl Iterator<Item = &'a str> + Clone) -> bool {
    let numbers = below.clone().filter_map(any_number);
    let (low, high) =
        (numbers.clone().fold(f64::MAX, f64::min), numbers.clone().fold(f64::MIN, f64::max));
    let n = numbers.count();
    // The range of a few numbers says less.
    let margin = (high - low) * (0.25 + 6.0 / n as f64);
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok();
    any_number(cell).is_some_and(|value| n > 2 && (value < low - margin || value > high + margin))
        || (n > 5 && is_whole(cell) && !below.into_iter().any(is_whole))
}
