//! Random tables in random combinations of the forms that people save, each small and large. Every
//! one is read exactly or refused, and never misread. `MVA_FUZZ_ROUNDS` makes the run longer.

use mva_io::{Error, Options, Progress, Selection, Source};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Header {
    Words,
    Absent,
    Years,
    Doses,
    Units,
    Survey,
    Levels,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Summary {
    Absent,
    TotalLast,
    TotalFirst,
    MeanAndDeviation,
    Subtotals,
    SecondTable,
}

#[derive(Debug)]
struct Form {
    delimiter: &'static str,
    has_commas: bool,
    ending: &'static str,
    title: &'static str,
    header: Header,
    has_labels: bool,
    has_identifier: bool,
    summary: Summary,
    summary_label: &'static str,
    note: &'static str,
    /// Each column's centre and spread, in hundredths.
    columns: Vec<(i64, i64)>,
    has_gaps: bool,
}

impl Form {
    fn new(rng: &mut Rng) -> Self {
        use Header as H;
        use Summary as S;
        let delimiter = *[",", ",", ";", "\t", "|", "  "].choose(rng).unwrap();
        let headers = [
            H::Words,
            H::Words,
            H::Words,
            H::Absent,
            H::Years,
            H::Doses,
            H::Units,
            H::Survey,
            H::Levels,
        ];
        let summaries = [
            S::Absent,
            S::Absent,
            S::Absent,
            S::TotalLast,
            S::TotalFirst,
            S::MeanAndDeviation,
            S::Subtotals,
            S::SecondTable,
        ];
        let header = *headers.choose(rng).unwrap();
        let header = if delimiter == "  " && header == H::Levels { H::Words } else { header };
        let column = |rng: &mut Rng| {
            *[(0, 300), (5000, 900), (800, 200), (90_000, 40_000)].choose(rng).unwrap()
        };
        Self {
            delimiter,
            has_commas: delimiter != "," && rng.random_bool(0.4),
            ending: ["\n", "\r\n"].choose(rng).unwrap(),
            title: ["", "", "Measurements\n\n", "# exported today\n"].choose(rng).unwrap(),
            header,
            has_labels: header == H::Levels || rng.random_bool(0.7),
            has_identifier: matches!(header, H::Words | H::Survey) && rng.random_bool(0.3),
            summary: *summaries.choose(rng).unwrap(),
            summary_label: ["Total", "全国", "Yhteensä"].choose(rng).unwrap(),
            note: ["", "", "\nSource: made up\n", "Note: rounded\n"].choose(rng).unwrap(),
            columns: (0..rng.random_range(3..7)).map(|_| column(rng)).collect(),
            has_gaps: rng.random_bool(0.3),
        }
    }

    fn line(&self, label: &str, identifier: &str, cells: impl Iterator<Item = String>) -> String {
        let label = self.has_labels.then(|| label.to_owned());
        let all = label
            .into_iter()
            .chain(cells)
            .chain(self.has_identifier.then(|| identifier.to_owned()));
        all.collect::<Vec<_>>().join(self.delimiter) + "\n"
    }

    fn numbers(&self, label: &str, identifier: &str, values: impl Iterator<Item = f64>) -> String {
        let mark = if self.has_commas { "," } else { "." };
        let cell =
            |x: f64| if x.is_nan() { "NA".into() } else { format!("{x:.2}").replace('.', mark) };
        self.line(label, identifier, values.map(cell))
    }

    fn header(&self) -> String {
        let row = |label, identifier, name: fn(usize) -> String| {
            self.line(label, identifier, (0..self.columns.len()).map(name))
        };
        let words = row("site", "participant", |j| format!("v{j}"));
        match self.header {
            Header::Words => words,
            Header::Absent => String::new(),
            Header::Years => row("site", "", |j| (2015 + j).to_string()),
            Header::Doses => row("site", "", |j| [1, 3, 10, 30, 100, 300][j].to_string()),
            Header::Units => words + &row("(name)", "", |j| ["kg", "(cm)", "%"][j % 3].into()),
            Header::Survey => words + &row("Where?", "Who?", |j| format!("Question{j}?")),
            Header::Levels => {
                row("", "", |j| format!("g{}", j / 2))
                    + &row("", "", |j| ["mean", "std"][j % 2].into())
                    + &row("site", "", |_| String::new())
            }
        }
    }

    /// The text, and the rows of data in it.
    fn write(&self, n: usize, rng: &mut Rng) -> (String, Vec<Vec<f64>>) {
        let mut value = |&(centre, spread): &(i64, i64)| {
            let hundredths = centre
                + rng.random_range(-spread..=spread)
                + rng.random_range(-spread..=spread) / 2;
            if self.has_gaps && rng.random_bool(0.02) {
                f64::NAN
            } else {
                hundredths as f64 / 100.0
            }
        };
        let data: Vec<Vec<f64>> =
            (0..n).map(|_| self.columns.iter().map(&mut value).collect()).collect();
        let rows = |range: std::ops::Range<usize>| -> String {
            range
                .map(|i| {
                    self.numbers(&format!("s{i}"), &(1001 + i).to_string(), data[i].iter().copied())
                })
                .collect()
        };
        let summary = |label: &str, rows: &[Vec<f64>], of: fn(&[f64]) -> f64| {
            let column =
                |j: usize| Vec::from_iter(rows.iter().map(|row| row[j]).filter(|x| !x.is_nan()));
            self.numbers(label, "NA", (0..self.columns.len()).map(|j| of(&column(j))))
        };
        let total = |rows: &[Vec<f64>]| summary(self.summary_label, rows, |x| x.iter().sum());
        let body = match self.summary {
            Summary::Absent => rows(0..n),
            Summary::TotalLast => rows(0..n) + &total(&data),
            Summary::TotalFirst => total(&data) + &rows(0..n),
            Summary::MeanAndDeviation => {
                rows(0..n) + "\n" + &summary("M", &data, mean) + &summary("SD", &data, deviation)
            }
            Summary::Subtotals => rows(0..n / 2) + &total(&data[..n / 2]) + &rows(n / 2..n),
            Summary::SecondTable => {
                let names = (0..self.columns.len()).map(|j| (2001 + j).to_string());
                rows(0..n / 2) + "\n" + &self.line("region", "2", names) + &rows(n / 2..n)
            }
        };
        ([self.title, &self.header(), &body, self.note].concat().replace('\n', self.ending), data)
    }
}

fn mean(x: &[f64]) -> f64 {
    x.iter().sum::<f64>() / x.len() as f64
}

fn deviation(x: &[f64]) -> f64 {
    let centre = mean(x);
    (x.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / (x.len() - 1) as f64).sqrt()
}

fn read(text: &str) -> Result<Vec<Vec<f64>>, Error> {
    let source = Source::from_reader(text.as_bytes(), &Options::default())?;
    let selection = Selection { numbers: source.numeric_columns(), ..Selection::default() };
    let batch = source.load(&selection, &Progress::default())?;
    Ok(batch.numbers().row_iter().map(|row| row.iter().copied().collect()).collect())
}

#[test]
#[allow(clippy::print_stdout, reason = "the share refused is a figure of the manual")]
fn every_form_is_read_exactly_or_refused_with_its_cause() {
    let rounds =
        std::env::var("MVA_FUZZ_ROUNDS").map_or(150, |own| own.parse::<u64>().unwrap() / 10);
    let (mut readable, mut refused, mut wrong) = ([0; 2], [0; 2], Vec::new());
    for seed in 0..rounds {
        let rng = &mut Rng::seed_from_u64(seed);
        let form = Form::new(rng);
        for (size, n) in [rng.random_range(12..40), 12_000].into_iter().enumerate() {
            let (text, data) = form.write(n, rng);
            let is_readable = !matches!(form.summary, Summary::Subtotals | Summary::SecondTable);
            let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
            let result = read(&text);
            let is_right = match &result {
                Ok(rows) => {
                    is_readable
                        && rows.len() == n
                        && rows[0].len() == data[0].len()
                        && rows.iter().flatten().zip(data.iter().flatten()).all(same)
                }
                Err(Error::Subtotal { .. }) => form.summary == Summary::Subtotals,
                Err(Error::SecondTable { .. }) => form.summary == Summary::SecondTable,
                Err(Error::AmbiguousTotal { .. }) => form.summary != Summary::Absent,
                Err(Error::AmbiguousHeader { .. }) => {
                    matches!(form.header, Header::Absent | Header::Years | Header::Doses)
                }
                Err(_) => false,
            };
            readable[size] += usize::from(is_readable);
            refused[size] += usize::from(is_readable && result.is_err());
            let outcome = result.map(|rows| (rows.len(), rows[0].len()));
            wrong.extend(
                (!is_right).then(|| format!("seed {seed}, {n} rows: {outcome:?} for {form:?}")),
            );
        }
    }
    println!("of {readable:?} small and large tables with one reading, {refused:?} were refused");
    assert!(
        wrong.is_empty(),
        "{} are wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(25)].join("\n")
    );
    assert!(5 * (refused[0] + refused[1]) < readable[0] + readable[1]);
}
