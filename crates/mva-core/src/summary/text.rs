//! Summaries as text for a terminal.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{Summary, Table};

/// Columns that would pass this width continue in a further block.
const LINE_WIDTH: usize = 100;
const GAP: usize = 2;

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.title))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{}", printable(note)))?;
        self.tables.iter().try_for_each(|table| write!(f, "\n\n{table}"))?;
        if !self.warnings.is_empty() {
            writeln!(f)?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {}", printable(warning)))
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.title))?;
        let labels = Padded::new(&self.corner, self.shown_labels().to_vec(), true);
        let columns: Vec<_> =
            self.shown().map(|(c, cells)| Padded::new(&c.header, cells, c.is_text())).collect();
        let mut rest = columns.as_slice();
        loop {
            let mut width = labels.width;
            let fitting = rest.iter().take_while(|column| {
                width += GAP + column.width;
                width <= LINE_WIDTH
            });
            let block;
            (block, rest) = rest.split_at(fitting.count().max(1).min(rest.len()));
            write_block(f, &labels, block)?;
            if rest.is_empty() {
                break;
            }
            writeln!(f)?;
        }
        self.shown_notes().try_for_each(|note| write!(f, "\n{}", printable(&note)))
    }
}

/// A header and its cells, which are padded to one display width.
struct Padded {
    width: usize,
    to_the_left: bool,
    /// Each cell with its own width.
    lines: Vec<(String, usize)>,
}

impl Padded {
    fn new(header: &str, cells: Vec<String>, to_the_left: bool) -> Self {
        let measured = |cell: String| {
            let (width, cell) = match is_plain(&cell) {
                true => (cell.len(), cell),
                false => (printable(&cell).width(), printable(&cell).into_owned()),
            };
            (cell, width)
        };
        let lines: Vec<_> = std::iter::once(header.into()).chain(cells).map(measured).collect();
        Self { width: lines.iter().map(|(_, width)| *width).max().unwrap_or(0), to_the_left, lines }
    }

    fn add_to(&self, line: &mut String, row: usize) {
        let (cell, width) = &self.lines[row];
        let padding = self.width - width;
        let before = if self.to_the_left { 0 } else { padding };
        line.extend(std::iter::repeat_n(' ', before));
        line.push_str(cell);
        line.extend(std::iter::repeat_n(' ', padding - before));
    }
}

fn write_block(f: &mut Formatter<'_>, labels: &Padded, block: &[Padded]) -> fmt::Result {
    let mut line = String::new();
    for row in 0..labels.lines.len() {
        line.clear();
        labels.add_to(&mut line, row);
        for column in block {
            line.extend([' '; GAP]);
            column.add_to(&mut line, row);
        }
        if row > 0 || !line.trim_end().is_empty() {
            write!(f, "\n{}", line.trim_end())?;
        }
    }
    Ok(())
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// A name may hold a line break or a terminal escape; neither reaches the screen.
fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text) { text.into() } else { text.replace(char::is_control, " ").into() }
}
