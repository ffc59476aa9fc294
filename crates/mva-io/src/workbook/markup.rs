//! What a sheet declares beside the values of its cells. calamine, which reads those, does not
//! report most of this, so each format has a module that looks it up.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::area::{Area, Place, Runs};

#[derive(Debug, Default)]
pub(super) struct Markup {
    pub(super) tables: Vec<Table>,
    pub(super) merged: Vec<Area>,
    /// Rows that are hidden or filtered out.
    pub(super) hidden_rows: Runs,
    pub(super) hidden_columns: Runs,
    /// The formulas that have no stored value.
    pub(super) uncalculated: BTreeMap<Place, String>,
    /// The numbers that are shown as codes.
    pub(super) codes: BTreeMap<Place, CodeFormat>,
}

/// A range that was made a table with Excel's Insert Table.
#[derive(Debug)]
pub(super) struct Table {
    pub(super) name: String,
    /// With its header and its totals.
    pub(super) area: Area,
    pub(super) has_header: bool,
    pub(super) has_totals: bool,
}

/// A number format that pads with zeros, such as `00000` or `000-00-0000`.
#[derive(Clone, Debug)]
pub(super) struct CodeFormat(Arc<str>);

impl CodeFormat {
    pub(super) fn new(format: &str) -> Option<Self> {
        let positive = format.split(';').next()?.replace(['\\', '"'], "");
        let is_code = positive.starts_with("00") && positive.chars().all(|c| "0- ".contains(c));
        is_code.then(|| Self(positive.into()))
    }

    /// The number as it is shown, unless that would round it or it has a sign.
    pub(super) fn show(&self, number: f64) -> Option<String> {
        if number.fract() != 0.0 || number.is_sign_negative() {
            return None;
        }
        let zeros = self.0.matches('0').count();
        let digits = format!("{number:0zeros$}");
        let (surplus, rest) = digits.split_at(digits.len() - zeros);
        let mut rest = rest.chars();
        let filled = self.0.chars().filter_map(|c| if c == '0' { rest.next() } else { Some(c) });
        Some(surplus.chars().chain(filled).collect())
    }
}
