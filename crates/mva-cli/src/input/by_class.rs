//! The moments of each class, gathered from batches of rows.
//!
//! A class's moments take the room of p rows. With many classes a batch is therefore far smaller
//! than its moments, and waits for more rows; the memory stays proportional to that of the result.

use std::collections::HashMap;

use anyhow::Result;
use mva_core::{Classes, Data, Names};
use mva_linalg::{ClassMoments, Moments, check_memory};

use super::rows::{self, Rows};
use super::{Input, Purpose};
use crate::options::InputKind;

impl Input {
    /// The moments of each class, unless the rows are better kept as they are. `prefers_rows` judges
    /// that from the numbers of rows, variables and classes.
    pub(crate) fn class_moments_unless(
        &self,
        prefers_rows: impl Fn(usize, usize, usize) -> bool,
    ) -> Result<Option<ClassMoments>> {
        if self.kind() != InputKind::Data {
            return self.class_moments().map(Some);
        }
        let p = self.variables().len();
        if !self.is_streamed() {
            let rows = self.rows()?;
            if prefers_rows(rows.n(), p, rows.classes()?.names().len()) {
                return Ok(None);
            }
        }
        let by_class = ByClass::gather(self)?;
        let is_bulky = prefers_rows(self.n().unwrap_or(0), p, by_class.names.len());
        (!is_bulky).then(|| by_class.finish()).transpose()
    }
}

/// What a batch contributes.
enum Part {
    Moments(ClassMoments),
    /// The values, row by row, and their classes.
    Rows(Vec<f64>, Classes),
}

impl Part {
    fn new(rows: &Rows) -> Result<Self> {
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
    input: &'a Input,
    /// The classes in the order in which they appeared, which is that of their codes.
    names: Vec<String>,
    codes: HashMap<String, u32>,
    moments: HashMap<String, Moments>,
    waiting_values: Vec<f64>,
    waiting_codes: Vec<u32>,
}

impl<'a> ByClass<'a> {
    /// Goes over the rows once.
    pub(super) fn gather(input: &'a Input) -> Result<Self> {
        let (names, codes, moments, waiting_values, waiting_codes) = Default::default();
        let mut all = Self { input, names, codes, moments, waiting_values, waiting_codes };
        input.pass_for(Purpose::Sums, Part::new, |part| all.add(part))?;
        Ok(all)
    }

    fn add(&mut self, part: Part) -> Result<()> {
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
                    self.waiting_codes.len() >= 2 * self.names.len() * self.input.variables().len();
                if are_enough { self.flush() } else { Ok(()) }
            }
        }
    }

    pub(super) fn finish(mut self) -> Result<ClassMoments> {
        self.flush()?;
        let all = if self.moments.is_empty() {
            ClassMoments::empty(self.input.variables())
        } else {
            ClassMoments::from_classes(self.moments)?
        };
        self.input.classes.get_or_init(|| all.classes().clone());
        Ok(all)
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
            let group = self.input.options.group.as_deref().unwrap_or_default();
            rows::check_categories(group, &self.names.clone().into(), rows::MOST_CLASSES)?;
        }
        Ok(codes)
    }

    fn flush(&mut self) -> Result<()> {
        let (values, codes) = (&self.waiting_values, std::mem::take(&mut self.waiting_codes));
        if codes.is_empty() {
            return Ok(());
        }
        let data = Data::from_row_major(values, codes.len(), self.input.variables().len())?;
        let classes = Classes::from_codes(self.names.clone(), codes)?;
        let moments = ClassMoments::new(data.with_variables(self.input.variables())?, classes)?;
        self.waiting_values.clear();
        self.merge(&moments)
    }

    fn merge(&mut self, part: &ClassMoments) -> Result<()> {
        if self.moments.len() < self.names.len() {
            // Sorting the classes at the end makes a second copy.
            let values = 2 * self.names.len() as u128 * (part.p() as u128).pow(2);
            check_memory(values, "the cross-products of each class")?;
        }
        for (name, moments) in part.classes().iter().zip(part.by_class()) {
            match self.moments.get_mut(&*name) {
                Some(known) => known.merge(moments)?,
                None => _ = self.moments.insert(name.into_owned(), moments.clone()),
            }
        }
        Ok(())
    }
}
