//! The markup of an xlsx sheet (ECMA-376, part 1, chapter 18).

use std::collections::{HashMap, HashSet};

use super::archive::{Archive, Node};
use super::area::{Area, COLUMNS, Place, ROWS};
use super::markup::{CodeFormat, Markup, Table};
use crate::Error;

/// A file of the archive that another refers to.
struct Link {
    id: String,
    /// The last word of its type, such as `styles`.
    kind: String,
    path: String,
}

fn links(archive: &mut Archive, from: &str) -> Result<Vec<Link>, Error> {
    let (folder, name) = from.rsplit_once('/').unwrap_or(("", from));
    let mut links = Vec::new();
    archive.walk(&format!("{folder}/_rels/{name}.rels"), |node| {
        let Node::Open("Relationship", link) = node else { return };
        let target = link.text("Target");
        let start = if target.starts_with('/') { "" } else { folder };
        let mut path = Vec::new();
        for step in start.split('/').chain(target.split('/')) {
            match step {
                "" | "." => {}
                ".." => drop(path.pop()),
                _ => path.push(step),
            }
        }
        let kind = link.text("Type").rsplit('/').next().unwrap_or_default().into();
        links.push(Link { id: link.text("Id"), kind, path: path.join("/") });
    })?;
    Ok(links)
}

fn path(links: &[Link], is_wanted: impl Fn(&Link) -> bool) -> &str {
    links.iter().find(|link| is_wanted(link)).map_or("", |link| &link.path)
}

pub(super) fn markup(archive: &mut Archive, sheet: &str) -> Result<Markup, Error> {
    let package = links(archive, "")?;
    let workbook = path(&package, |link| link.kind == "officeDocument");
    let (mut id, mut awaits_calculation) = (String::new(), false);
    archive.walk(workbook, |node| match node {
        Node::Open("sheet", own) if own.text("name") == sheet => id = own.text("id"),
        Node::Open("calcPr", own) => awaits_calculation = own.is_set("fullCalcOnLoad"),
        _ => {}
    })?;
    let parts = links(archive, workbook)?;
    let styles = code_formats(archive, path(&parts, |link| link.kind == "styles"))?;
    let sheet = path(&parts, |link| link.id == id);
    let mut markup = cells(archive, sheet, &styles, awaits_calculation)?;
    for link in links(archive, sheet)?.iter().filter(|link| link.kind == "table") {
        archive.walk(&link.path, |node| {
            if let Node::Open("table", own) = node
                && let Some(area) = Area::parse(&own.text("ref"))
            {
                let has_header = own.number("headerRowCount") != Some(0);
                let has_totals = own.number("totalsRowCount").is_some_and(|rows| rows > 0);
                markup.tables.push(Table {
                    name: own.text("displayName"),
                    area,
                    has_header,
                    has_totals,
                });
            }
        })?;
    }
    Ok(markup)
}

/// For each style of cell, its number format if that is a code's.
fn code_formats(archive: &mut Archive, path: &str) -> Result<Vec<Option<CodeFormat>>, Error> {
    let (mut formats, mut styles, mut is_of_cells) = (HashMap::new(), Vec::new(), false);
    archive.walk(path, |node| match node {
        Node::Open("numFmt", own) => {
            formats.insert(own.number("numFmtId"), CodeFormat::new(&own.text("formatCode")));
        }
        Node::Open("cellXfs", _) | Node::Close("cellXfs") => is_of_cells = !is_of_cells,
        Node::Open("xf", own) if is_of_cells => {
            styles.push(formats.get(&own.number("numFmtId")).cloned().flatten());
        }
        _ => {}
    })?;
    Ok(styles)
}

/// The cell that is being read.
#[derive(Default)]
struct Cell {
    place: Place,
    formula: Option<String>,
    /// The stored value of a formula.
    value: String,
    /// Whether that is text, which may well be empty.
    is_text: bool,
}

/// A program that cannot calculate leaves a formula's value out, or stores 0 and marks the workbook
/// as one that `awaits_calculation`. It may have been given true values, so those zeros are
/// believed in a column where another formula has another value.
fn cells(
    archive: &mut Archive,
    path: &str,
    styles: &[Option<CodeFormat>],
    awaits_calculation: bool,
) -> Result<Markup, Error> {
    let (mut markup, mut cell, mut next) = (Markup::default(), Cell::default(), Place::default());
    let (mut zeros, mut calculated_columns) = (Vec::new(), HashSet::new());
    let (mut inside, mut hidden_columns) = ("", Vec::new());
    let has_codes = styles.iter().any(Option::is_some);
    archive.walk(path, |node| match node {
        Node::Open("c", own) => {
            let place = own.get("r").and_then(|name| Area::parse(&name)).map_or(next, Area::first);
            next.column = place.column + 1;
            cell = Cell {
                place,
                is_text: own.get("t").is_some_and(|t| t == "str"),
                ..Cell::default()
            };
            if has_codes
                && let Some(Some(format)) = styles.get(own.number("s").unwrap_or(0) as usize)
            {
                markup.codes.insert(place, format.clone());
            }
        }
        Node::Open("f", _) => (inside, cell.formula) = ("f", Some("=".into())),
        Node::Open("v", _) => inside = "v",
        Node::Text(text) => match (inside, &mut cell.formula) {
            ("f", Some(formula)) => *formula += text,
            ("v", Some(_)) => cell.value += text.trim(),
            _ => {}
        },
        Node::Close("f" | "v") => inside = "",
        Node::Close("c") => match (cell.formula.take(), cell.value.as_str()) {
            (None, _) => {}
            (Some(formula), "") if !cell.is_text || awaits_calculation => {
                markup.uncalculated.insert(cell.place, formula);
            }
            (Some(formula), "0") if awaits_calculation => zeros.push((cell.place, formula)),
            (Some(_), _) => drop(calculated_columns.insert(cell.place.column)),
        },
        Node::Open("row", own) => {
            let row = own.number("r").map_or(next.row, |number| number.saturating_sub(1));
            next = Place { row: row.min(ROWS), column: 0 };
            if own.is_set("hidden") {
                markup.hidden_rows.add(row, 1);
            }
        }
        Node::Close("row") => next.row += 1,
        Node::Open("col", own) if own.is_set("hidden") => {
            hidden_columns.extend(own.number("min").zip(own.number("max")));
        }
        Node::Open("mergeCell", own) => markup.merged.extend(Area::parse(&own.text("ref"))),
        _ => {}
    })?;
    hidden_columns.sort_unstable();
    for (first, last) in hidden_columns {
        let first = first.saturating_sub(1);
        markup.hidden_columns.add(first, last.min(COLUMNS).saturating_sub(first));
    }
    zeros.retain(|(place, _)| !calculated_columns.contains(&place.column));
    markup.uncalculated.extend(zeros);
    Ok(markup)
}
