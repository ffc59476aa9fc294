//! The moments of each class, gathered from batches of rows.
//!
//! A class's moments take the room of p rows. With many classes a batch is therefore far smaller
//! than its moments, and waits for more rows; the memory stays proportional to that of the result.

use std::collections::HashMap;

use anyhow::Result;
use mva_core::{Classes, Data, Names};
use mva_linalg::{ClassMoments, Moments};

use super::rows::{self, Rows};

/// What a batch contributes.
pub(super) enum Part {
    Moments(ClassMoments),
    /// The values, row by row, and their classes.
    Rows(Vec<f64>, Classes),
}

impl Part {
    pub(super) fn new(rows: &Rows) -> Result<Self> {
        let (data, classes) = (rows.unlabelled(), rows.classes()?);
        if data.n() >= classes.names().len().saturating_sub(1) * data.p() {
            return Ok(Self::Moments(ClassMoments::new(data, classes)?));
        }
        data.check_finite()?;
        let mut values = Vec::with_capacity(data.n() * data.p());
        data.values().row_iter().for_each(|row| values.extend(row.iter()));
        Ok(Self::Rows(values, classes.clone()))
    }
}

pub(super) struct ByClass<'a> {
    group: &'a str,
    variables: &'a Names,
    /// The classes in the order in which they appeared, which is that of their codes.
    names: Vec<String>,
    codes: HashMap<String, u32>,
    moments: HashMap<String, Moments>,
    waiting_values: Vec<f64>,
    waiting_codes: Vec<u32>,
}

impl<'a> ByClass<'a> {
    pub(super) fn new(group: &'a str, variables: &'a Names) -> Self {
        let (names, codes, moments, waiting_values, waiting_codes) = Default::default();
        Self { group, variables, names, codes, moments, waiting_values, waiting_codes }
    }

    pub(super) fn add(&mut self, part: Part) -> Result<()> {
        match part {
            Part::Moments(moments) => {
                self.register(moments.classes())?;
                self.merge(&moments)
            }
            Part::Rows(values, classes) => {
                let codes = self.register(classes.names())?;
                self.waiting_values.extend(values);
                self.waiting_codes.extend(classes.codes().iter().map(|&own| codes[own as usize]));
                let are_enough =
                    self.waiting_codes.len() >= 2 * self.names.len() * self.variables.len();
                if are_enough { self.flush() } else { Ok(()) }
            }
        }
    }

    pub(super) fn finish(mut self) -> Result<ClassMoments> {
        self.flush()?;
        Ok(match self.moments.is_empty() {
            true => ClassMoments::empty(self.variables),
            false => ClassMoments::from_classes(self.moments)?,
        })
    }

    /// The code of each of a batch's classes.
    fn register(&mut self, classes: &Names) -> Result<Vec<u32>> {
        let known = self.names.len();
        let code = |name: std::borrow::Cow<'_, str>| {
            *self.codes.entry(name.into_owned()).or_insert_with_key(|name| {
                self.names.push(name.clone());
                self.names.len() as u32 - 1
            })
        };
        let codes = classes.iter().map(code).collect();
        if self.names.len() > known {
            rows::check_categories(self.group, &self.names.clone().into(), rows::MOST_CLASSES)?;
        }
        Ok(codes)
    }

    fn flush(&mut self) -> Result<()> {
        let (values, codes) = (&self.waiting_values, std::mem::take(&mut self.waiting_codes));
        if codes.is_empty() {
            return Ok(());
        }
        let data = Data::from_row_major(values, codes.len(), self.variables.len())?;
        let classes = Classes::from_codes(self.names.clone(), codes)?;
        let moments = ClassMoments::new(data.with_variables(self.variables)?, classes)?;
        self.waiting_values.clear();
        self.merge(&moments)
    }

    fn merge(&mut self, part: &ClassMoments) -> Result<()> {
        for (name, moments) in part.classes().iter().zip(part.by_class()) {
            match self.moments.get_mut(&*name) {
                Some(known) => known.merge(moments)?,
                None => _ = self.moments.insert(name.into_owned(), moments.clone()),
            }
        }
        Ok(())
    }
}
