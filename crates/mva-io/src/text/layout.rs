//! Finds the table among the first rows of a file: its titles, its header and its width.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use mva_core::summary::without_formula_guard;

use crate::cell::{Tally, any_number};
use crate::error::excerpt;
use crate::missing::Missing;
use crate::{Error, Options};

/// The most rows that may stand above the header.
const TITLES: usize = 100;

/// A row that is not empty.
pub(super) struct Row<'a> {
    pub(super) line: u64,
    /// The line after its last.
    pub(super) next_line: u64,
    pub(super) cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    pub(super) fn get(&self, field: usize) -> &str {
        self.cells.get(field).map_or("", |cell| cell)
    }

    pub(super) fn first_filled(&self) -> &str {
        self.cells.iter().find(|cell| !cell.is_empty()).map_or("", |cell| cell)
    }

    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(super) fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| any_number(cell).is_some()).count()
    }

    fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct Layout {
    /// The index of the header or, without one, of the first row of data.
    pub(super) top: usize,
    /// The index of the first row of data.
    pub(super) body: usize,
    /// A name for each field, which may be empty.
    pub(super) header: Option<Vec<String>>,
    pub(super) width: usize,
    /// Whether the header is one name short.
    pub(super) lacks_corner: bool,
}

/// The commonest value, and the largest among equals.
pub(super) fn mode(values: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(value, _)| value)
}

pub(super) fn tally(rows: &[Row<'_>], width: usize, missing: &Missing) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); width];
    for row in rows {
        tallies.iter_mut().zip(&row.cells).for_each(|(tally, cell)| tally.count(cell, missing));
    }
    tallies
}

/// `rows` is not empty. They are `uneven` if they may stop at their last cell.
pub(super) fn find(
    rows: &[Row<'_>],
    uneven: bool,
    options: &Options,
    missing: &Missing,
) -> Result<Layout, Error> {
    // The later rows show what data look like.
    let body = &rows[(rows.len() / 2).min(TITLES)..];
    let widths = body.iter().map(|row| row.cells.len());
    let width = if uneven { widths.max().unwrap_or(0) } else { mode(widths) };
    let body = &body[..body.len().min(TITLES)];
    let tallies = tally(body, width, missing);
    let numeric: Vec<usize> = (0..width).filter(|&j| tallies[j].is_numeric()).collect();
    let table = Table { rows, body, width, numeric, missing };

    let top = match options.skip {
        Some(_) => 0,
        None if options.square => table.top_of_matrix(),
        None => table.top(),
    };
    let (first, below) = (&rows[top], &rows[top + 1..]);
    // R leaves out the name of its row labels, which never repeat.
    let is_short = first.cells.len() + 1 == width;
    let lacks_corner = is_short
        && below.iter().any(|row| !row.get(width - 1).is_empty())
        && below.iter().map(|row| row.get(0)).collect::<HashSet<_>>().len() == below.len()
        && (!uneven || (options.square && tallies[0].words > 0));
    let has_header = match options.header {
        Some(given) => given,
        None if lacks_corner && !uneven => true,
        None if options.square => table.matrix_has_header(first, below),
        None => table.has_header(first, below)?,
    };
    let header = has_header.then(|| {
        let tidy = |name: &Cow<'_, str>| {
            without_formula_guard(name).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let corner = lacks_corner.then(String::new);
        let mut names: Vec<_> = corner.into_iter().chain(first.cells.iter().map(tidy)).collect();
        // NumPy writes its header as a comment.
        if names[0] == "#" && names.len() == width + 1 {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.contains(' ')) {
            names[0] = name.to_owned();
        }
        names
    });
    let has_units =
        has_header && !options.square && below.first().is_some_and(|row| table.is_units(row));
    let body = top + usize::from(has_header) + usize::from(has_units);
    let width = match &header {
        // The header decides, and the rows that differ from it are the ones at fault.
        Some(names) if !uneven => names.len(),
        Some(names) => names.len().max(width),
        None if uneven => rows[top..].iter().map(Row::filled_width).max().unwrap_or(0),
        None => width,
    };
    Ok(Layout { top, body, header, width, lacks_corner: lacks_corner && has_header })
}

struct Table<'a> {
    rows: &'a [Row<'a>],
    body: &'a [Row<'a>],
    width: usize,
    numeric: Vec<usize>,
    missing: &'a Missing,
}

impl Table<'_> {
    fn is_word(&self, cell: &str) -> bool {
        !self.missing.is_number(cell) && any_number(cell).is_none()
    }

    fn has_word_for_number(&self, row: &Row<'_>) -> bool {
        self.numeric.iter().any(|&j| self.is_word(row.get(j)))
    }

    /// A row of units has several words where numbers belong, no number, and no label of its own.
    fn is_units(&self, row: &Row<'_>) -> bool {
        let is_unit = |&&j: &&usize| !self.missing.is_category(row.get(j));
        let is_blank = |cell: &str| {
            !cell.contains(char::is_alphanumeric)
                || cell.starts_with(['(', '['])
                || ["unit", "units"].contains(&cell.to_lowercase().as_str())
        };
        let mut texts = (0..self.width).filter(|j| self.numeric.binary_search(j).is_err());
        self.numeric.iter().filter(is_unit).count() > 1
            && row.numbers() == 0
            && texts.all(|j| is_blank(row.get(j)))
    }

    /// The header or, without one, the first row of data.
    fn top(&self) -> usize {
        let usual = self.body.iter().map(Row::filled).max().unwrap_or(0);
        let is_full = |row: &Row<'_>| 2 * row.filled() > usual;
        let has_number =
            |row: &Row<'_>| self.numeric.iter().any(|&j| any_number(row.get(j)).is_some());
        let is_data = |row: &Row<'_>| {
            is_full(row)
                && has_number(row)
                && !self.has_word_for_number(row)
                && row.cells.len() + 1 >= self.width.min(usual)
        };
        let rows = &self.rows[..self.rows.len().min(TITLES)];
        // A line such as `Year,2024` is no data if it stands above the first full row, of names.
        let names_all = |&i: &usize| self.numeric.iter().all(|&j| self.is_word(rows[i].get(j)));
        let start =
            rows.iter().position(|row| row.filled() >= usual).filter(names_all).unwrap_or(0);
        let Some(data) = (start..rows.len()).find(|&i| is_data(&rows[i])) else {
            return rows
                .iter()
                .position(|row| is_full(row) && row.filled() + 1 >= usual)
                .unwrap_or(0);
        };
        let above = &rows[..data];
        self.header_among(above, usual).unwrap_or_else(|| {
            // Names just above data that they do not fit are a fault to report, and no title.
            let is_misfit = |&i: &usize| {
                let row = &above[i];
                row.next_line == rows[data].line
                    && row.cells.len() != self.width
                    && row.filled() > 1
                    && !row.get(0).starts_with('#')
                    && row.cells.iter().all(|cell| self.is_word(cell))
            };
            // Without a header, rows with few values may come first.
            let is_sparse_data = |row: &Row<'_>| {
                row.cells.len() == self.width
                    && (has_number(row)
                        || row.filled() > 1
                        || self.missing.is_number(row.first_filled()))
                    && !self.has_word_for_number(row)
            };
            let misfit = data.checked_sub(1).filter(is_misfit);
            misfit.or(above.iter().position(is_sparse_data)).unwrap_or(data)
        })
    }

    /// The fullest of the rows above the data, if it is full enough to be no title.
    fn header_among(&self, rows: &[Row<'_>], usual: usize) -> Option<usize> {
        let fullness = |row: &Row<'_>| {
            let is_short = row.cells.len() + 1 == self.width;
            let fits = row.filled_width() <= self.width.max(usual) + 1;
            // Unnamed row labels count as named.
            let is_corner_named = row.get(0).is_empty() || (is_short && !self.numeric.contains(&0));
            match fits && (is_short || self.has_word_for_number(row)) {
                true => (row.filled() + usize::from(is_corner_named)).min(usual),
                false => 0,
            }
        };
        let fullest = rows.iter().map(fullness).max().filter(|&fullest| 2 * fullest > usual)?;
        let is_fullest = |row: &Row<'_>| fullness(row) == fullest;
        // A row with numbers may be data with a typing error, which must be reported.
        let is_names = |row: &Row<'_>| is_fullest(row) && row.numbers() == 0;
        let mut top = rows.iter().rposition(is_names).or(rows.iter().position(is_fullest))?;
        // Of adjacent full rows the first is the header, so that none is skipped unseen.
        while let [.., above, row] = &rows[..=top]
            && usual > 1
            && is_fullest(above)
            && !above.get(0).starts_with('#')
            && (above.next_line, above.cells.len()) == (row.line, row.cells.len())
        {
            top -= 1;
        }
        Some(top)
    }

    /// A triangle starts with one cell, so here the header is the row just above the first number.
    fn top_of_matrix(&self) -> usize {
        let is_data = |row: &Row<'_>| {
            row.numbers() > 0 && !row.cells.iter().skip(1).any(|cell| self.is_word(cell))
        };
        let data = self.rows.iter().position(is_data).unwrap_or(0);
        let is_header = |row: &Row<'_>| {
            row.cells.iter().skip(1).any(|cell| self.is_word(cell))
                && row.filled() + 2 >= self.numeric.len()
        };
        let Some(mut top) = self.rows[..data].iter().rposition(is_header) else { return data };
        // A row of the matrix with a typing error must be reported, not taken for the header.
        while let [.., above, row] = &self.rows[..=top]
            && is_header(above)
            && (2 * row.numbers() >= row.filled()
                || !row.get(0).is_empty() && above.cells.contains(&row.cells[0]))
        {
            top -= 1;
        }
        top
    }

    fn matrix_has_header(&self, first: &Row<'_>, below: &[Row<'_>]) -> bool {
        let labels = below.iter().map(|row| row.get(0));
        let repeats_labels = below.len() > 1
            && self.is_word(first.get(0))
            && first.cells.len() > below.len()
            && first.cells[1..].iter().zip(labels).all(|(name, label)| name == label);
        let is_extra_row = first.filled() == self.numeric.len() && below.len() == first.filled();
        let has_empty_corner = first.get(0).is_empty()
            && first.filled() > 1
            && below.first().is_some_and(|row| row.get(0) == first.get(1));
        // Journals head the columns with the numbers of the rows.
        let counts_rows = below.len() > 1
            && self.is_word(first.get(0))
            && (1..=below.len()).all(|j| any_number(first.get(j)) == Some(j as f64))
            && first.filled() == below.len() + 1;
        first.cells.iter().skip(1).any(|cell| self.is_word(cell))
            || counts_rows
            || repeats_labels
            || is_extra_row
            || has_empty_corner
    }

    fn has_header(&self, first: &Row<'_>, below: &[Row<'_>]) -> Result<bool, Error> {
        let words = self.numeric.iter().filter(|&&j| self.is_word(first.get(j))).count();
        if 2 * words > self.numeric.len() || (words > 0 && first.numbers() == 0) {
            return Ok(true);
        }
        let column = |j: usize| below.iter().map(move |row| row.get(j));
        let texts: Vec<usize> = (0..self.width)
            .filter(|j| self.numeric.binary_search(j).is_err())
            .filter(|&j| !first.get(j).is_empty() || column(j).any(|cell| !cell.is_empty()))
            .collect();
        let recurs = |&j: &usize| !first.get(j).is_empty() && column(j).any(|c| c == first.get(j));
        let ambiguous = || {
            let cells = first.cells.iter().take(30).map(|cell| &**cell).collect::<Vec<_>>();
            Err(Error::AmbiguousHeader { line: first.line, cells: excerpt(&cells.join(", "), 40) })
        };
        if self.numeric.is_empty() {
            return if texts.iter().all(recurs) { ambiguous() } else { Ok(true) };
        }
        if words == 0 && texts.iter().any(recurs) {
            return Ok(false);
        }
        let corner = (0..self.width).find(|&j| column(j).any(|cell| !cell.is_empty()));
        let lacks_corner = corner.is_some_and(|j| first.get(j).is_empty());
        if lacks_corner && corner == texts.first().copied() {
            return Ok(true);
        }
        let values: Vec<(usize, f64)> =
            self.numeric.iter().filter_map(|&j| Some((j, any_number(first.get(j))?))).collect();
        let is_outside = |&(j, value): &(usize, f64)| {
            let others = || column(j).filter_map(any_number);
            others().all(|other| other < value) || others().all(|other| other > value)
        };
        let stands_out = || below.len() > 2 && values.iter().take(50).all(is_outside);
        let values: Vec<f64> = values.iter().map(|&(_, value)| value).collect();
        let are_years = !values.is_empty()
            && values.iter().all(|v| v.fract() == 0.0 && (1800.0..2200.0).contains(v));
        if words > 0 {
            // Names that are mostly numbers, or data with a typing error, which must not be lost.
            let is_typo = |&j: &usize| {
                self.is_word(first.get(j)) && first.get(j).starts_with(|c: char| c.is_ascii_digit())
            };
            let are_few = values.len() <= words && values.iter().all(|v| v.fract() == 0.0);
            let are_plausible =
                !self.numeric.iter().any(is_typo) && (are_few || is_sequence(&values));
            return match are_plausible || are_years || stands_out() {
                true => Ok(true),
                false if texts.iter().any(recurs) => Ok(false),
                false => ambiguous(),
            };
        }
        let could_be_names = (are_years && stands_out())
            || (is_sequence(&values) && (values.len() > 2 || stands_out()));
        if !could_be_names {
            return Ok(false);
        }
        // A word that heads a column of recurring categories, and is none of them, is its name.
        let is_categorical =
            |&j: &usize| 2 * column(j).collect::<HashSet<_>>().len() <= below.len();
        let is_named =
            !texts.is_empty() && (are_years && stands_out() || texts.iter().any(is_categorical));
        if is_named || lacks_corner { Ok(true) } else { ambiguous() }
    }
}

/// Like time points, doses or wavelengths: evenly spaced, or round and rising, or long and rising.
fn is_sequence(values: &[f64]) -> bool {
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let Some(&step) = steps.first() else { return false };
    let is_even = steps.len() > 1 && steps.iter().all(|s| (s - step).abs() < 1e-6 * step.abs());
    let is_rising = steps.iter().all(|&step| step > 0.0);
    let is_long = steps.len() >= 7 && (is_rising || steps.iter().all(|&step| step < 0.0));
    is_even || is_long || (is_rising && values.iter().all(|value| (4.0 * value).fract() == 0.0))
}
