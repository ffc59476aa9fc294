//! Batches joined in the order of the file. A validator works on every fold of every class for
//! each batch that it is given, so it is given few.

use std::collections::HashMap;

use anyhow::{Context, Result};
use mva::discrim::Classifier;
use mva::faer::MatMut;
use mva::{Classes, Data, Names};

use crate::input::Rows;

/// The values in a full chunk: 16 MB.
const VALUES: usize = 1 << 21;

/// A copy of one batch, by rows.
pub(super) struct Piece {
    values: Vec<f64>,
    labels: Classes,
}

impl Piece {
    pub(super) fn new(rows: &Rows) -> Result<Self> {
        let x = rows.unlabelled().values();
        let mut values = vec![0.0; x.nrows() * x.ncols()];
        MatMut::from_row_major_slice_mut(&mut values, x.nrows(), x.ncols()).copy_from(x);
        Ok(Self { values, labels: rows.classes()?.clone() })
    }
}

type Use<'a> = dyn FnMut(Data<'_>, Classes) -> Result<()> + 'a;

pub(super) struct Chunk {
    p: usize,
    classes: Names,
    positions: HashMap<String, u32>,
    values: Vec<f64>,
    codes: Vec<u32>,
}

impl Chunk {
    pub(super) fn new(model: &Classifier) -> Self {
        let (p, classes) = (model.variables().len(), model.classes().clone());
        let positions = classes.to_vec().into_iter().zip(0..).collect();
        Self { p, classes, positions, values: Vec::new(), codes: Vec::new() }
    }

    /// Adds a batch, and hands the rows over if that fills the chunk.
    pub(super) fn push(&mut self, piece: &Piece, take: &mut Use<'_>) -> Result<()> {
        let own = piece.labels.names().iter().map(|class| self.positions.get(&*class).copied());
        let own: Vec<u32> =
            own.collect::<Option<_>>().context("the file changed while it was read")?;
        self.codes.extend(piece.labels.codes().iter().map(|&code| own[code as usize]));
        self.values.extend_from_slice(&piece.values);
        if self.values.len() >= VALUES { self.flush(take) } else { Ok(()) }
    }

    /// Hands over the rows that wait.
    pub(super) fn flush(&mut self, take: &mut Use<'_>) -> Result<()> {
        if self.codes.is_empty() {
            return Ok(());
        }
        let labels = Classes::from_codes(self.classes.to_vec(), std::mem::take(&mut self.codes))?;
        take(Data::from_row_major(&self.values, labels.n(), self.p)?, labels)?;
        self.values.clear();
        Ok(())
    }
}
