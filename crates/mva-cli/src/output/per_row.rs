//! A result that each row has, declared once for text, JSON and CSV.

use std::fmt::Display;
use std::ops::Range;

use anyhow::Result;
use mva_core::Names;
use mva_core::faer::Mat;
use mva_core::saved::Rows;
use mva_core::summary::{Format, Table};

use super::csv::Csv;

/// One result for each of some rows: its JSON key, and the headers of its columns in text and CSV.
pub(crate) struct PerRow {
    pub(super) key: &'static str,
    pub(super) headers: Vec<String>,
    values: Values,
}

enum Values {
    Matrix(Mat<f64>),
    Numbers(Vec<f64>),
    Integers(Vec<usize>),
    Classes(Names, Vec<usize>),
}

impl PerRow {
    /// Several numbers for each row, such as scores.
    pub(crate) fn matrix<H: Display>(
        key: &'static str,
        headers: impl IntoIterator<Item = H>,
        values: Mat<f64>,
    ) -> Self {
        let headers = headers.into_iter().take(values.ncols()).map(|h| h.to_string()).collect();
        Self { key, headers, values: Values::Matrix(values) }
    }

    /// A matrix whose columns are headed `PC1`, `PC2`, … for the prefix `PC`.
    pub(crate) fn numbered(key: &'static str, prefix: &str, values: Mat<f64>) -> Self {
        Self::matrix(key, (1..=values.ncols()).map(|j| format!("{prefix}{j}")), values)
    }

    /// One number for each row. NaN is an empty cell, and null in JSON.
    pub(crate) fn numbers(key: &'static str, header: &str, values: Vec<f64>) -> Self {
        Self { key, headers: vec![header.into()], values: Values::Numbers(values) }
    }

    /// One whole number for each row, such as its cluster.
    pub(crate) fn integers(
        key: &'static str,
        header: &str,
        values: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { key, headers: vec![header.into()], values: Values::Integers(Vec::from_iter(values)) }
    }

    /// A class for each row, as an index into `names`.
    pub(crate) fn classes(
        key: &'static str,
        header: &str,
        names: &Names,
        codes: impl IntoIterator<Item = usize>,
    ) -> Self {
        let values = Values::Classes(names.clone(), Vec::from_iter(codes));
        Self { key, headers: vec![header.into()], values }
    }

    pub(super) fn n(&self) -> usize {
        match &self.values {
            Values::Matrix(values) => values.nrows(),
            Values::Numbers(values) => values.len(),
            Values::Integers(values) | Values::Classes(_, values) => values.len(),
        }
    }

    /// The JSON list of `rows`.
    pub(super) fn json(&self, rows: Range<usize>) -> Result<Vec<u8>> {
        Ok(match &self.values {
            Values::Matrix(values) => serde_json::to_vec(&Rows(values.get(rows, ..))),
            Values::Numbers(values) => serde_json::to_vec(&values[rows]),
            Values::Integers(values) => serde_json::to_vec(&values[rows]),
            Values::Classes(names, codes) => {
                serde_json::to_vec(&Vec::from_iter(codes[rows].iter().map(|&code| names.get(code))))
            }
        }?)
    }

    pub(super) fn add_to(&self, table: Table, rows: Range<usize>) -> Table {
        let header = self.headers.first().map_or_default(String::as_str);
        match &self.values {
            Values::Matrix(values) => {
                let columns = self.headers.iter().zip(values.get(rows, ..).col_iter());
                columns.fold(table, |table, (header, column)| {
                    table.column(
                        header,
                        Format::Number,
                        column.iter().map(|&v| Some(v).filter(|v| !v.is_nan())),
                    )
                })
            }
            Values::Numbers(values) => table.column(
                header,
                Format::Number,
                values[rows].iter().map(|&v| Some(v).filter(|v| !v.is_nan())),
            ),
            Values::Integers(values) => table.counts(header, values[rows].iter().copied()),
            Values::Classes(names, codes) => {
                table.text(header, codes[rows].iter().map(|&code| names.get(code)))
            }
        }
    }

    /// Writes the cells of one row, numbers with every digit.
    pub(super) fn csv(&self, row: usize, to: &mut Csv) {
        match &self.values {
            Values::Matrix(values) => values.row(row).iter().for_each(|&value| to.number(value)),
            Values::Numbers(values) => to.number(values[row]),
            Values::Integers(values) => to.integer(values[row]),
            Values::Classes(names, codes) => to.text(&names.get(codes[row])),
        }
    }
}
