//! Finds where the table starts, below any titles.

use super::columns;
use super::ends::{Row, mode};
use crate::Options;
use crate::cell::any_number;
use crate::missing::Missing;
use crate::text::Declared;

/// The most rows that may stand above the header, and the most that are compared with it.
pub(super) const TITLES: usize = 100;

/// The first rows of a file, and what the later ones among them show its data to be like.
pub(super) struct Table<'a> {
    pub(super) rows: &'a [Row<'a>],
    /// The fields that hold numbers, and those that hold words.
    pub(super) numeric: Vec<usize>,
    pub(super) texts: Vec<usize>,
    pub(super) width: usize,
    /// The cells that a full row fills.
    pub(super) full: usize,
    /// Whether rows may stop at their last cell.
    pub(super) is_uneven: bool,
    pub(super) options: &'a Options,
    pub(super) declared: Declared,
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

    pub(super) fn is_word(&self, cell: &str) -> bool {
        !self.missing.is_number(cell) && any_number(cell).is_none()
    }

    /// The cells of `row` that stand where numbers belong.
    pub(super) fn measures<'r>(&self, row: &'r Row<'_>) -> impl Iterator<Item = &'r str> + Clone {
        self.numeric.iter().map(|&j| row.get(j))
    }

    fn has_words(&self, row: &Row<'_>) -> bool {
        self.measures(row).any(|cell| self.is_word(cell))
    }

    pub(super) fn has_numbers(&self, row: &Row<'_>) -> bool {
        self.measures(row).any(|cell| any_number(cell).is_some())
    }

    /// The first row of the header or, without one, of the data.
    pub(super) fn top(&self) -> usize {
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
}
