//! A square matrix, given in full or as a triangle.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Names, Progress};

use crate::{Error, Kind, Selection, Source};

/// A square matrix and the names of its rows and columns.
#[derive(Clone, Debug)]
pub struct SquareMatrix {
    /// The entries, with a missing triangle filled in from the other.
    pub values: Mat<f64>,
    /// The names, from the header or else the row labels.
    pub names: Names,
}

impl Source {
    /// Reads a file that was opened with [`Options::square`](crate::Options::square).
    ///
    /// The rows are named by the column `label`, or else by a first column of text. A diagonal
    /// that the file leaves out is filled with `diagonal`, if that is given.
    pub fn square_matrix(
        &self,
        label: Option<usize>,
        diagonal: Option<f64>,
    ) -> Result<SquareMatrix, Error> {
        let columns = self.columns();
        let text = columns.first().is_some_and(|first| first.kind == Kind::Text).then_some(0);
        let label = label.or(self.label_column()).or(text);
        let numbers: Vec<usize> = (0..columns.len()).filter(|&j| Some(j) != label).collect();
        let texts = Vec::from_iter(label);
        let selection = Selection { numbers, texts, label, ..Selection::default() };
        let batch = self.load(&selection, &Progress::default())?;
        let header: Vec<&str> = selection.numbers.iter().map(|&j| columns[j].name()).collect();
        let header = self.has_header().then_some(header);
        let labels: Option<Vec<&str>> = batch.texts().first().map(|texts| texts.iter().collect());

        let cells = batch.numbers();
        let (n, p) = cells.shape();
        if n == 0 || p == 0 {
            return Err(Error::Empty);
        }
        let shape = || Error::NotSquare(format!("it has {n} rows and {p} columns of numbers"));
        let is_lower =
            |above: usize| (0..n).all(|i| (i + above..p).all(|j| cells[(i, j)].is_nan()));
        // R prints distances without the first row and the last column, which would be empty.
        let lacks_first_row = diagonal.is_some()
            && is_lower(1)
            && (n + 1 == p || (n == p && (0..n).all(|i| Some(cells[(i, i)]) != diagonal)))
            && (header.is_none() || labels.is_none() || n + 1 == p || header != labels)
            && (diagonal != Some(1.0) || (0..n).all(|i| cells[(i, i)].abs() <= 1.0));
        // No object is farther from itself than from all others.
        let is_peak = |i: usize| {
            (0..i)
                .map(|j| (i, j))
                .chain((i + 1..n).map(|k| (k, i)))
                .all(|cell| cells[cell] < cells[(i, i)])
        };
        let is_named = header.is_some() && labels.is_some();
        if lacks_first_row
            && diagonal == Some(0.0)
            && !is_named
            && n == p
            && n > 2
            && (0..n).all(is_peak)
        {
            return Err(Error::Similarities);
        }
        let size = n + usize::from(lacks_first_row);
        if p != size && !(p + 1 == size && (lacks_first_row || is_lower(0))) {
            return Err(shape());
        }
        let order = match (&header, &labels) {
            (Some(header), Some(labels)) if !lacks_first_row => row_order(header, labels)?,
            _ => (0..n).collect(),
        };
        let names = match (header, labels) {
            (Some(header), _) if header.len() == size => Names::from(&header),
            (Some(header), Some(labels)) => header.iter().chain(labels.last()).collect(),
            (None, Some(labels)) if labels.len() == size => Names::from(&labels),
            (None, Some(labels)) => std::iter::once("x1").chain(labels).collect(),
            _ => Names::numbered(size),
        };
        let values = complete(cells, &order, &names, diagonal)?;
        Ok(SquareMatrix { values, names })
    }
}

/// The row of each column. Labels that share no name with the header, such as its long forms, are
/// taken to be in its order.
fn row_order(header: &[&str], labels: &[&str]) -> Result<Vec<usize>, Error> {
    let in_order = || (0..labels.len()).collect();
    if labels.starts_with(header) {
        return Ok(in_order());
    }
    let rows: std::collections::HashMap<_, _> = labels.iter().zip(0..).collect();
    let found: Vec<Option<usize>> = header.iter().map(|name| rows.get(name).copied()).collect();
    let Some(moved) = (0..found.len()).find(|&j| found[j].is_some_and(|row| row != j)) else {
        return Ok(in_order());
    };
    let order: std::collections::BTreeSet<_> = found.iter().flatten().collect();
    if order.len() == labels.len() {
        return Ok(found.into_iter().flatten().collect());
    }
    let name = header[moved];
    Err(Error::NotSquare(format!("\"{name}\" has different places among its rows and its columns")))
}

/// Fills a missing triangle from its mirror image. `order` gives the last rows of the matrix.
fn complete(
    cells: MatRef<'_, f64>,
    order: &[usize],
    names: &Names,
    diagonal: Option<f64>,
) -> Result<Mat<f64>, Error> {
    let size = names.len();
    let given = |i: usize, j: usize| {
        let row = order[i.checked_sub(size - order.len())?];
        (j < cells.ncols()).then(|| cells[(row, j)]).filter(|value| !value.is_nan())
    };
    let mut values = Mat::zeros(size, size);
    let places = || (0..size).flat_map(|j| (0..size).map(move |i| (i, j)));
    // A gap in a matrix that has both triangles is a missing value, and not a way of writing it.
    let is_full = places().any(|(i, j)| i > j && given(i, j).and(given(j, i)).is_some());
    for (i, j) in places() {
        let mirror = || given(j, i).filter(|_| !is_full);
        let value = given(i, j).or_else(mirror).or(diagonal.filter(|_| i == j));
        values[(i, j)] = value.ok_or_else(|| {
            let (row, column) = (names.get(i), names.get(j));
            Error::NotSquare(format!("the entry for \"{row}\" with \"{column}\" is missing"))
        })?;
    }
    Ok(values)
}
