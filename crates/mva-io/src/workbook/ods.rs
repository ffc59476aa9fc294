//! The markup of an ods workbook (OpenDocument 1.3, part 3, chapter 9).

use std::collections::HashMap;

use super::archive::{Archive, Attributes, Node};
use super::area::{Area, Place};
use super::markup::{CodeFormat, Markup};
use crate::{Error, limits};

/// The sheets so far, and the place that has been reached in the last.
#[derive(Default)]
struct Walk {
    sheets: Vec<(String, Markup)>,
    /// The column that the next description of columns is about.
    described: u32,
    next: Place,
    /// A row or a cell stands for a number of equal ones.
    row_repeats: u32,
    /// The cells that are being read, if they are numbers, and the text that they show.
    numbers: Option<(Area, String)>,
    /// The rows and the columns up to the last value of this sheet, and the cells of those before.
    size: (u64, u64, u64),
}

/// The markup of each sheet. calamine makes room for every cell up to the last, empty or not, so
/// a workbook with too many is refused first.
pub(super) fn markup(archive: &mut Archive) -> Result<HashMap<String, Markup>, Error> {
    let mut walk = Walk::default();
    archive.walk("content.xml", |node| {
        if !walk.is_too_large() {
            walk.take(node);
        }
    })?;
    if walk.is_too_large() {
        return Err(Error::Limit {
            what: "the workbook".into(),
            limit: limits::SHEET_CELLS,
            unit: "cells",
        });
    }
    Ok(walk.sheets.into_iter().collect())
}

fn count(own: &Attributes<'_>, name: &str) -> u32 {
    own.number(name).unwrap_or(1).max(1)
}

fn is_hidden(own: &Attributes<'_>) -> bool {
    matches!(own.get("visibility").as_deref(), Some("collapse" | "filter"))
}

fn area(first: Place, rows: u32, columns: u32) -> Area {
    let (bottom, right) =
        (first.row.saturating_add(rows - 1), first.column.saturating_add(columns - 1));
    Area { bottom, right, ..Area::at(first) }
}

fn places(area: Area) -> impl Iterator<Item = Place> {
    (area.top..=area.bottom)
        .flat_map(move |row| (area.left..=area.right).map(move |column| Place { row, column }))
}

impl Walk {
    fn cells(&self) -> u64 {
        self.size.0.saturating_mul(self.size.1).saturating_add(self.size.2)
    }

    fn is_too_large(&self) -> bool {
        self.cells() > limits::SHEET_CELLS as u64
    }

    fn take(&mut self, node: Node<'_>) {
        if let Node::Open("table", own) = &node {
            self.sheets.push((own.text("name"), Markup::default()));
            (self.described, self.next, self.size) = (0, Place::default(), (0, 0, self.cells()));
        }
        let Some((_, markup)) = self.sheets.last_mut() else { return };
        match node {
            Node::Open("table-column", own) => {
                let repeats = count(&own, "number-columns-repeated");
                if is_hidden(&own) {
                    markup.hidden_columns.add(self.described, repeats);
                }
                self.described = self.described.saturating_add(repeats);
            }
            Node::Open("table-row", own) => {
                self.row_repeats = count(&own, "number-rows-repeated");
                if is_hidden(&own) {
                    markup.hidden_rows.add(self.next.row, self.row_repeats);
                }
            }
            Node::Close("table-row") => {
                self.next =
                    Place { row: self.next.row.saturating_add(self.row_repeats), column: 0 };
            }
            Node::Open("table-cell" | "covered-table-cell", own) => self.open_cell(&own),
            Node::Text(text) => {
                self.numbers.iter_mut().for_each(|(_, shown)| *shown += text.trim())
            }
            Node::Close("table-cell") => {
                // What a code shows is its format, filled in.
                if let Some((cells, shown)) = self.numbers.take()
                    && (shown.starts_with('0') || shown.contains('-'))
                    && let Some(format) =
                        CodeFormat::new(&shown.replace(|c: char| c.is_ascii_digit(), "0"))
                {
                    markup.codes.extend(places(cells).map(|place| (place, format.clone())));
                }
            }
            _ => {}
        }
    }

    fn open_cell(&mut self, own: &Attributes<'_>) {
        let cells = area(self.next, self.row_repeats.max(1), count(own, "number-columns-repeated"));
        let merged = area(
            self.next,
            count(own, "number-rows-spanned"),
            count(own, "number-columns-spanned"),
        );
        self.next.column = cells.right.saturating_add(1);
        let (kind, formula) = (own.get("value-type"), own.get("formula"));
        if kind.is_some() || formula.is_some() || own.get("value").is_some() {
            self.size.0 = u64::from(cells.bottom) + 1;
            self.size.1 = self.size.1.max(u64::from(cells.right) + 1);
        }
        let is_too_large = self.is_too_large();
        let Some((_, markup)) = self.sheets.last_mut().filter(|_| !is_too_large) else { return };
        if merged.is_in_sheet() && merged.size() > 1 {
            markup.merged.push(merged);
        }
        self.numbers = (kind.as_deref() == Some("float")).then(|| (cells, String::new()));
        if let (None, Some(formula)) = (kind, formula) {
            markup
                .uncalculated
                .extend(places(cells).map(|place| (place, formula.trim_prefix("of:").into())));
        }
    }
}
