//! Which column of the wide table each time of a long one gets.

use mva_core::Classes;

use crate::{Error, Warning, times};

/// The columns of a wide table, in the order of time.
pub(crate) struct Columns {
    pub(crate) names: Vec<String>,
    pub(crate) times: Vec<f64>,
    /// The column of each class of the records' times. `1` and `1.0` share one.
    pub(crate) of_time: Vec<usize>,
}

impl Columns {
    /// In the `order` that the caller names.
    pub(crate) fn given(times: &Classes, order: Vec<String>) -> Result<Self, Error> {
        let sources = times::positions(&times.names().to_vec(), &order)?;
        Ok(Self { times: times::in_given_order(&order), of_time: inverse(&sources), names: order })
    }

    /// In the order that the names tell, or else that in which all subjects have their records.
    ///
    /// The second result is the verdict on that order. It waits, because a fault in the records, such
    /// as a second value at one time, would be its cause and is the better thing to report.
    pub(crate) fn inferred(
        subjects: &Classes,
        times: &Classes,
    ) -> Result<(Self, Result<Option<Warning>, Error>), Error> {
        let mut order = order_of_fullest_subject(subjects, times);
        let dissent = dissent(subjects, times, &inverse(&order));
        if dissent.is_some() {
            // An alphabetical order is taken as no evidence of anything.
            order.sort_by_key(|&time| times.names().get(time));
        }
        let names = times.names().select(&order).to_vec();
        if let Some(values) = times::of_names(&names)? {
            return Ok((Self::by_value(&order, names, &values), Ok(None)));
        }
        let verdict = match (dissent, times::out_of_order(&names)) {
            (Some(error), _) => Err(error),
            (_, Some([first, second])) => Err(Error::UnknownOrder { subject: None, first, second }),
            _ => Ok(times::is_alphabetical(&names).then_some(Warning::AlphabeticalTimes)),
        };
        let (times, of_time) = (times::equally_spaced(names.len()), inverse(&order));
        Ok((Self { names, times, of_time }, verdict))
    }

    /// Sorts the `classes` of time, which have these `names`, by their `values`.
    fn by_value(classes: &[usize], names: Vec<String>, values: &[f64]) -> Self {
        let mut sorted: Vec<_> = values.iter().zip(classes).zip(names).collect();
        sorted.sort_by(|((a, i), _), ((b, j), _)| a.total_cmp(b).then(i.cmp(j)));
        let (names, times) = Default::default();
        let mut columns = Self { names, times, of_time: vec![0; classes.len()] };
        for ((&value, &class), name) in sorted {
            if columns.times.last() != Some(&value) {
                columns.times.push(value);
                columns.names.push(name);
            }
            columns.of_time[class] = columns.times.len() - 1;
        }
        columns
    }
}

fn inverse(permutation: &[usize]) -> Vec<usize> {
    let mut places = vec![0; permutation.len()];
    permutation.iter().enumerate().for_each(|(place, &item)| places[item] = place);
    places
}

/// The classes of time as they come for the subject with the most records, and then any others.
/// Some subject must have every time, so if all agree on an order, this is it.
fn order_of_fullest_subject(subjects: &Classes, times: &Classes) -> Vec<usize> {
    let sizes = subjects.sizes();
    let fullest = (0..sizes.len()).rev().max_by_key(|&subject| sizes[subject]).unwrap_or(0);
    let records = subjects.codes().iter().zip(times.codes());
    let own = records.filter(|&(&subject, _)| subject as usize == fullest);
    let mut is_new = vec![true; times.names().len()];
    own.map(|(_, &time)| time as usize)
        .chain(0..times.names().len())
        .filter(|&time| std::mem::take(&mut is_new[time]))
        .collect()
}

/// The error for the first subject whose records go back in the order that `places` gives.
fn dissent(subjects: &Classes, times: &Classes, places: &[usize]) -> Option<Error> {
    let mut latest = vec![None; subjects.names().len()];
    subjects.codes().iter().zip(times.codes()).find_map(|(&subject, &time)| {
        let (subject, time) = (subject as usize, time as usize);
        let before = latest[subject].replace(time)?;
        (places[before] > places[time]).then(|| Error::UnknownOrder {
            subject: Some(subjects.names().get(subject).into_owned()),
            first: times.names().get(before).into_owned(),
            second: times.names().get(time).into_owned(),
        })
    })
}
