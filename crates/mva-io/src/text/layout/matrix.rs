//! The top of a square matrix, which may be a triangle that starts with a single cell.

use std::fs::File;
use std::io::{BufWriter, Write};

use super::ends::Row;
use super::top::Table;
use crate::Error;
use crate::cell::any_number;
use crate::text::chunks::TextFile;
use crate::text::cursor::Cursor;

/// The header, which is the row just above the first number, or else that number's row.
pub(super) fn top(table: &Table<'_>) -> usize {
    let has_words = |row: &Row<'_>| row.cells.iter().skip(1).any(|cell| table.is_word(cell));
    let data = table.rows.iter().position(|row| row.numbers() > 0 && !has_words(row)).unwrap_or(0);
    let is_header = |row: &Row<'_>| has_words(row) && row.filled() + 2 >= table.numeric.len();
    let Some(mut top) = table.rows[..data].iter().rposition(is_header) else { return data };
    // A row of the matrix with a typing error must be reported, not taken for the header.
    while let [.., above, row] = &table.rows[..=top]
        && is_header(above)
        && (2 * row.numbers() >= row.filled()
            || !row.get(0).is_empty() && above.cells.contains(&row.cells[0]))
    {
        top -= 1;
    }
    top
}

/// A header has words, or the labels of the rows, or their numbers as in journals; or it is one
/// row too many.
pub(super) fn has_header(table: &Table<'_>, first: &Row<'_>, below: &[Row<'_>]) -> bool {
    let heads = |(row, j): (&Row<'_>, usize)| {
        first.get(j) == row.get(0) || any_number(first.get(j)) == Some(j as f64)
    };
    let has_corner = first.get(0).is_empty() || table.is_word(first.get(0));
    first.cells.iter().skip(1).any(|cell| table.is_word(cell))
        || (has_corner && below.len() > 1 && below.iter().zip(1..).all(heads))
        || (first.filled() == table.numeric.len() && below.len() == first.filled())
}

/// Whether the rows start with numbers and end with their names, as after a diagonal.
pub(super) fn has_names_last(rows: &[Row<'_>]) -> bool {
    let is_name =
        |cell: &str| cell.starts_with(char::is_alphabetic) && cell != "NA" && cell != "NaN";
    let ends_in_name = |row: &Row<'_>| {
        row.cells
            .iter()
            .rev()
            .find(|cell| !cell.is_empty())
            .is_some_and(|cell| any_number(cell).is_none())
            && row.cells.iter().any(|cell| is_name(cell))
    };
    let data = || rows.iter().filter(|row| any_number(row.get(0)).is_some());
    2 * data().count() > rows.len() && data().all(ends_in_name)
}

/// A copy, delimited by tabs, in which all that follows a row's numbers has become its first cell.
pub(super) fn with_names_first(file: &TextFile, delimiter: u8) -> Result<File, Error> {
    let mut copy = BufWriter::new(tempfile::tempfile()?);
    for block in file.blocks(Some(delimiter), 1 << 20) {
        let chunk = block.cut()?;
        let mut cursor = Cursor::new(chunk.text()?, delimiter, chunk.first_line);
        while !cursor.is_done() {
            let cells = cursor.row(0)?;
            let (numbers, name) = cells.split_at(
                cells.iter().take_while(|cell| !cell.starts_with(char::is_alphabetic)).count(),
            );
            writeln!(copy, "\"{}\"\t{}", name.join(" ").replace('"', "\"\""), numbers.join("\t"))?;
        }
    }
    Ok(copy.into_inner().map_err(std::io::Error::from)?)
}
