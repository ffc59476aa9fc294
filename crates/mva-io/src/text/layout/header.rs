//! Finds the top of the table among the first rows of a file: its titles and its header.

use std::collections::HashSet;

use mva_core::summary::without_formula_guard;

use super::ends::{Row, mode};
use super::{columns, matrix};
use crate::cell::{any_number, is_bound};
use crate::missing::Missing;
use crate::text::Declared;
use crate::{Error, Options};

/// The most rows that may stand above the header, and the most that are compared with it.
const TITLES: usize = 100;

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

/// The first rows of a file, and what the later ones among them show its data to be like.
pub(super) struct Table<'a> {
    pub(super) rows: &'a [Row<'a>],
    /// The fields that hold numbers, and those that hold words.
    pub(super) numeric: Vec<usize>,
    texts: Vec<usize>,
    width: usize,
    /// The cells that a full row fills.
    full: usize,
    /// Whether rows may stop at their last cell.
    is_uneven: bool,
    options: &'a Options,
    declared: Declared,
    missing: Missing,
}

impl<'a> Table<'a> {
    /// `rows` is not empty. The `last` row of a large triangle is its widest.
    pub(super) fn new(
        rows: &'a [Row<'a>],
        last: Option<&Row<'_>>,
        options: &'a Options,
        declared: Declared,
        missing: &Missing,
    ) -> Self {
        let is_uneven = declared.is_sheet || options.square;
        let data = &rows[(rows.len() / 2).min(TITLES)..];
        let widths = data.iter().chain(last.filter(|_| options.square)).map(|row| row.cells.len());
        let width = if is_uneven { widths.max().unwrap_or(0) } else { mode(widths) };
        let (data, missing) = (&data[..data.len().min(TITLES)], missing.with_scoped(options));
        let tallies = (0..width).map(|j| (j, columns::tally(data, j, &missing)));
        let (numeric, texts): (Vec<_>, Vec<_>) = tallies
            .filter(|(_, tally)| tally.numbers + tally.words > 0)
            .partition(|(_, tally)| tally.is_numeric());
        let [numeric, texts] =
            [numeric, texts].map(|own| own.into_iter().map(|(j, _)| j).collect());
        let full = data.iter().map(Row::filled).max().unwrap_or(0);
        Self { rows, numeric, texts, width, full, is_uneven, options, declared, missing }
    }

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
            let (mut names, used) = names(above, &rows[..depth]);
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

    pub(super) fn is_word(&self, cell: &str) -> bool {
        !self.missing.is_number(cell) && any_number(cell).is_none()
    }

    /// The cells of `row` that stand where numbers belong.
    fn measures<'r>(&self, row: &'r Row<'_>) -> impl Iterator<Item = &'r str> + Clone {
        self.numeric.iter().map(|&j| row.get(j))
    }

    fn has_words(&self, row: &Row<'_>) -> bool {
        self.measures(row).any(|cell| self.is_word(cell))
    }

    fn has_numbers(&self, row: &Row<'_>) -> bool {
        self.measures(row).any(|cell| any_number(cell).is_some())
    }

    /// The first row of the header or, without one, of the data.
    fn top(&self) -> usize {
        let (rows, full) = (&self.rows[..self.rows.len().min(TITLES)], self.full);
        let is_data = |row: &Row<'_>| {
            2 * row.filled() > full
                && self.has_numbers(row)
                && !self.has_words(row)
                && row.cells.len() + 1 >= self.width.min(full)
        };
        // A line such as `Year,2024` is no data if it stands above the first full row, of names.
        let names_all = |&i: &usize| self.measures(&rows[i]).all(|cell| self.is_word(cell));
        let start = rows.iter().position(|row| row.filled() >= full).filter(names_all).unwrap_or(0);
        let Some(data) = (start..rows.len()).find(|&i| is_data(&rows[i])) else {
            return rows
                .iter()
                .position(|row| 2 * row.filled() > full && row.filled() + 1 >= full)
                .unwrap_or(0);
        };
        let above = &rows[..data];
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
            let has_cells = row.filled() > 1 || !row.cells.iter().any(|cell| self.is_word(cell));
            row.cells.len() == self.width && has_cells && !self.has_words(row)
        };
        (self.fullest_names(above))
            .or(data.checked_sub(1).filter(is_misfit))
            .or(above.iter().position(is_sparse_data))
            .unwrap_or(data)
    }

    /// The fullest row of names among those above the data, if it is full enough to be no title.
    fn fullest_names(&self, rows: &[Row<'_>]) -> Option<usize> {
        let fullness = |row: &Row<'_>| {
            let is_short = row.cells.len() + 1 == self.width;
            let fits = row.cells.iter().skip(self.width + 1).all(|cell| cell.is_empty())
                && (!row.get(0).starts_with('#') || row.cells.len() >= self.width);
            // Row labels need no name.
            let corner = row.get(0).is_empty() || (is_short && !self.numeric.contains(&0));
            let is_names =
                fits && (is_short || self.has_words(row) || !self.has_numbers(row) && corner);
            (row.filled() + usize::from(corner)).min(self.full) * usize::from(is_names)
        };
        let fullest = rows.iter().map(fullness).max().filter(|&most| 2 * most > self.full)?;
        let is_fullest = |row: &Row<'_>| fullness(row) == fullest;
        // A row with numbers may be data with a typing error, which must be reported.
        let is_names = |row: &Row<'_>| is_fullest(row) && row.numbers() == 0;
        let mut top = rows.iter().rposition(is_names).or(rows.iter().position(is_fullest))?;
        // Of adjacent full rows the first starts the header, so that none is skipped unseen.
        while let [.., above, row] = &rows[..=top]
            && self.full > 1
            && is_fullest(above)
            && !above.get(0).starts_with('#')
            && (above.next_line, above.cells.len()) == (row.line, row.cells.len())
        {
            top -= 1;
        }
        Some(top)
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
        let values =
            |row: &Row<'_>| Vec::from_iter(self.measures(row).take(TITLES).filter_map(any_number));
        let own = values(first);
        let is_shared =
            || 2 * below.iter().filter(|row| is_series(&values(row))).count() > below.len();
        let are_years = own.iter().all(|v| v.fract() == 0.0 && (1800.0..2200.0).contains(v));
        let is_regular = is_even(&own) || (are_years && is_series(&own));
        let is_series = is_regular || (is_series(&own) && !is_shared());
        let unlike =
            self.numeric.iter().take(TITLES).filter(|&&j| is_unlike(first.get(j), column(j)));
        let is_unlike = 2 * unlike.count() >= own.len().max(1);
        if self.texts.iter().any(recurs) && !(by_labels && is_series && is_unlike) {
            Ok(false)
        } else if (by_labels && (is_series || is_unlike))
            || (!self.texts.is_empty() && is_regular && is_unlike)
        {
            Ok(true)
        } else if by_labels
            || count > 0
            || is_unlike
            || (is_series && own.len() > 2)
            || own == [0.0, 1.0]
        {
            ask()
        } else {
            Ok(false)
        }
    }

    /// The number of first `rows` that are the header, with its units, questions and second level.
    fn depth(&self, rows: &[Row<'_>]) -> Result<usize, Error> {
        // Qualtrics ends its header with a row of JSON.
        let json = rows.iter().take(3).position(|row| row.get(0).starts_with("{\"ImportId\""));
        let mut depth = json.map_or(1, |row| row + 1);
        let corner = rows[0].get(0);
        // pandas gives the name of the index a row of its own, below names of several levels.
        let names_index =
            |row: &Row<'_>| row.filled() == 1 && self.is_word(row.get(0)) && self.width > 1;
        while let Some(row) = rows.get(depth).filter(|_| !self.options.square && depth < 4) {
            let is_ambiguous =
                !are_distinct(self.measures(&rows[0]).filter(|name| !name.is_empty()));
            let is_level = depth == 1
                && is_ambiguous
                && (row.get(0).is_empty() && corner.is_empty()
                    || rows.get(2).is_some_and(names_index));
            let is_index = depth > 1 && names_index(row) && (is_ambiguous || corner.is_empty());
            if !is_level && !is_index && !self.is_units(&rows[0], row, &rows[depth + 1..])? {
                break;
            }
            depth += 1;
        }
        Ok(depth)
    }

    /// Units have words where numbers belong, which the data `below` do not have, and no numbers.
    fn is_units(&self, names: &Row<'_>, row: &Row<'_>, below: &[Row<'_>]) -> Result<bool, Error> {
        let is_unit = |cell: &&str| {
            self.is_word(cell) && !cell.starts_with(|c: char| c.is_ascii_digit()) && !is_bound(cell)
        };
        let units: Vec<&str> = self.measures(row).filter(is_unit).collect();
        let recurs = |&j: &usize| {
            is_unit(&row.get(j))
                && below.iter().any(|data| data.get(j) == row.get(j) && self.has_numbers(data))
        };
        if units.is_empty()
            || self.has_numbers(row)
            || self.measures(row).any(is_bound)
            || self.numeric.iter().take(TITLES).any(recurs)
        {
            return Ok(false);
        }
        let is_aside =
            |cell: &str| !cell.contains(char::is_alphanumeric) || cell.starts_with(['(', '[']);
        let is_label = |&j: &usize| {
            !is_aside(row.get(j))
                && !names.get(j).is_empty()
                && !row.get(j).to_lowercase().starts_with("unit")
        };
        let is_labelled =
            self.texts.iter().any(is_label) || (self.texts.is_empty() && units.len() == 1);
        // `Ann, absent, absent` is no row of units.
        if is_labelled && units.iter().all(|unit| *unit == units[0] && !is_aside(unit)) {
            return Err(Error::AmbiguousUnits { line: row.line, cells: row.excerpt() });
        }
        Ok(true)
    }
}

fn are_distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(cell))
}

/// The names in the first of `rows` that tells the columns apart, or else in the first two joined,
/// and a clause that says which. The upper level may be the sparse row `above`.
fn names(above: Option<&Row<'_>>, rows: &[Row<'_>]) -> (Vec<String>, String) {
    let tidy =
        |name: &str| without_formula_guard(name).split_whitespace().collect::<Vec<_>>().join(" ");
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_complete = |row: &&Row<'_>| {
        2 * row.filled() >= width
            && row.numbers() <= rows[0].numbers()
            && are_distinct(row.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty()))
    };
    let groups = above.filter(|above| above.filled() > 1);
    let levels =
        rows.get(1).map(|lower| (&rows[0], lower)).or(groups.map(|upper| (upper, &rows[0])));
    if let Some((upper, lower)) = levels.filter(|_| !is_complete(&&rows[0])) {
        let mut group = "";
        let join = |j: usize| {
            group = Some(upper.get(j)).filter(|name| !name.is_empty()).unwrap_or(group);
            let index = rows.get(2).filter(|row| j == 0 && row.filled() == 1);
            let name = if group == lower.get(j) {
                group.into()
            } else {
                format!("{group} {}", lower.get(j))
            };
            tidy(index.map_or(&name, |row| row.get(0)))
        };
        return ((0..width).map(join).collect(), "their names are joined".into());
    }
    // The name of the row labels may stand lower down.
    let name = |j| rows.iter().map(|row| row.get(j)).find(|name| !name.is_empty()).map(tidy);
    let names = (0..width)
        .map(|j| name(j).filter(|_| j > 0 || !rows[0].get(0).is_empty()).unwrap_or_default());
    (names.collect(), "the first gives the names".into())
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
