//! The shared checks, on their data turned into amounts and into categories.

use mva_ca::faer::MatRef;
use mva_ca::{Answers, Ca, Data, Mca};
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Units, with_amounts};

fn entries(x: MatRef<'_, f64>) -> impl Iterator<Item = f64> {
    x.row_iter().flat_map(|row| row.iter().copied())
}

/// Whether each value exceeds the first finite one of its variable; missing if it is not finite.
fn answers(data: &Data<'_>) -> Answers {
    let columns = data.variables().iter().zip(data.values().col_iter());
    columns.fold(Answers::new(), |answers, (name, column)| {
        let first = column.iter().find(|x| x.is_finite());
        let answer = |x: &f64| x.is_finite().then(|| Some(x) > first);
        answers.variable_with_missing(name, column.iter().map(answer))
    })
}

model_suite!(
    simple,
    Model {
        fit: |data, _| with_amounts(&data, |x| Ok(Ca::builder().dimensions(2).fit(x)?)),
        figures: |ca, data| {
            let rows = with_amounts(&data, |x| Ok(ca.transform(x)?))?;
            Ok(entries(rows.as_ref()).chain(ca.proportions()).collect())
        },
        origin_free: false,
        units: Units::CommonFree,
        constant: Expect::Result,
        wide: Expect::Result,
    }
);

model_suite!(
    multiple,
    Model {
        fit: |data, _| Ok(Mca::builder().dimensions(2).fit(&answers(&data))?),
        figures: |mca, data| {
            let rows = mca.transform(&answers(&data))?;
            Ok(entries(rows.as_ref()).chain(mca.greenacre_proportions()).collect())
        },
        origin_free: true,
        units: Units::EachFree,
        constant: Expect::Result,
        wide: Expect::Result,
    }
);
