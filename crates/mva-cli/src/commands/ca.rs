//! `mva ca`

use anyhow::{Result, ensure};
use mva::ca::{Ca, Contingency, Error, Points, Warning};
use mva::faer::{Mat, MatRef};
use mva::plot::ca::supplementary_map;
use mva::{Classes, Data, Names};

use crate::failure::usage;
use crate::input::{Input, Pick, Rows};
use crate::options::takes::{COUNTS, ROWS, SAVE};
use crate::options::{Common, Missing};
use crate::output::{Model, Output, PerRow};
use crate::values::positive;

/// Correspondence analysis of a table of counts, or of two columns of records
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mva ca caith.csv --dimensions 2\n  \
    mva ca haireye.csv --cross Hair,Eye --weight Freq")]
pub(crate) struct Args {
    /// FILE holds records: cross-tabulate these two columns
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cross: Vec<String>,
    /// Column with the count or weight of each record
    #[arg(long, value_name = "COL", requires = "cross")]
    weight: Option<String>,
    /// Number of dimensions to keep [default: all, or 10 of more than 500]
    #[arg(long, value_name = "K", value_parser = positive)]
    dimensions: Option<usize>,
    /// Rows to place on the map without letting them shape it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    supplementary_rows: Vec<String>,
    /// Columns to place on the map without letting them shape it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    supplementary_columns: Vec<String>,
    /// Add the counts, profiles, expected counts and residuals
    #[arg(long)]
    tables: bool,
    /// Add the chi-squared distances between profiles
    #[arg(long)]
    distances: bool,
    /// Add the counts as the kept dimensions give them
    #[arg(long)]
    reconstitute: bool,
    #[command(flatten)]
    common: Common<{ COUNTS | ROWS | SAVE }>,
}

pub(crate) fn run(mut args: Args) -> Result<()> {
    if !args.supplementary_rows.is_empty() {
        args.common.keep_totals();
    }
    let input = open(&args)?;
    let mut filled = None;
    let whole = read_table(&input, &mut filled)?;
    let builder = args.dimensions.into_iter().fold(Ca::builder(), |b, k| b.dimensions(k));
    let split = Split::new(&whole, &args)?;
    let active = split.as_ref().map(|split| split.active()).transpose()?;
    let table = active.as_ref().unwrap_or(&whole);
    check_room(&args, table)?;
    let ca = builder.fit_table(table)?;
    let supplementary = split.as_ref().map(|split| split.place(&ca)).transpose()?;

    let mut summary = ca.summary();
    if let Some([rows, columns]) = whole.titles() {
        summary = summary.note(format!("Rows: {rows}; columns: {columns}"));
    }
    let mut matrices = Vec::new();
    if args.tables {
        summary = summary.append(table.cell_summary());
        matrices.extend([
            ("counts", table.counts().to_owned()),
            ("correspondence", table.correspondence()),
            ("row_profiles", table.row_profiles()),
            ("column_profiles", table.column_profiles()),
            ("expected", table.expected()),
            ("pearson_residuals", table.pearson_residuals()),
            ("adjusted_residuals", table.adjusted_residuals()),
        ]);
    }
    let (row_names, column_names) = (ca.rows().names(), ca.columns().names());
    let mut extra = Vec::new();
    if args.distances {
        let (rows, columns) = (table.row_distances()?, table.column_distances()?);
        extra.push(("row_distances", "Distances between rows", &row_names, &row_names, rows));
        extra.push((
            "column_distances",
            "Distances between columns",
            &column_names,
            &column_names,
            columns,
        ));
    }
    if args.reconstitute {
        let counts = ca.reconstitute(ca.dimensions())?;
        extra.push(("reconstituted", "Reconstituted counts", &row_names, &column_names, counts));
    }
    for (key, title, down, across, values) in extra {
        let table = mva::summary::Table::new(title, down.iter());
        summary = summary.table(table.matrix(
            across.iter(),
            mva::summary::Format::Number,
            values.as_ref(),
        ));
        matrices.push((key, values));
    }
    for (_, title, points) in supplementary.iter().flatten() {
        summary = summary.append(points.summary(title));
    }
    summary = summary.warn(reading_warnings(&input, &whole));

    let mut output = Output::new(summary)
        .key("total", ca.total())
        .key("principal_inertias", ca.principal_inertias())
        .key("proportions", ca.proportions())
        .key("total_inertia", ca.total_inertia())
        .optional("test", ca.test())
        .pictures(|| crate::pictures::draw(mva::plot::ca::pictures(&ca, table), &input))
        .save(&ca);
    output = with_points(with_points(output, "row", ca.rows()), "column", ca.columns());
    for (prefix, _, points) in supplementary.iter().flatten() {
        output = with_points(output, prefix, points);
    }
    if let Some(sets) = &supplementary {
        let set = |key| sets.iter().find(|set| set.0 == key).map(|set| &set.2);
        let map = supplementary_map(&ca, set("supplementary_row"), set("supplementary_column"));
        output = output.pictures(|| Ok(vec![input.options().page.view(map).draw()?]));
    }
    for (key, values) in &matrices {
        output = output.matrix(key, values.as_ref());
    }
    if args.cross.is_empty() {
        // `row_coordinates` has the rows that were analysed; this has every row of the file.
        let each_row = |rows: &Rows| Ok(vec![place("coordinates", &ca, rows.unlabelled())?]);
        output = output.key("n", ca.n()).per_batch(each_row);
    }
    output.write(&input)
}

/// Refuses, before the fit, a report that has no room. A number in one of its tables takes the
/// room of two, and some are held as a matrix too.
fn check_room(args: &Args, table: &Contingency<'_>) -> Result<()> {
    let (rows, columns) = (table.counts().nrows() as u128, table.counts().ncols() as u128);
    let dimensions = (args.dimensions.unwrap_or(0) as u128).min(rows).min(columns);
    let values = 9 * dimensions * (rows + columns)
        + (19 * u128::from(args.tables) + 3 * u128::from(args.reconstitute)) * rows * columns
        + 3 * u128::from(args.distances) * (rows * rows + columns * columns);
    let what = format!("the results asked for, of a table of {rows} by {columns},");
    Ok(mva_linalg::check_memory(values, &what)?)
}

fn open(args: &Args) -> Result<Input> {
    let options = args.common.options();
    match args.cross.len() {
        0 => args.common.open(),
        2 if options.rows || options.out.is_some() => {
            Err(usage("--rows and --out need a table of counts; records have no coordinates"))
        }
        2 => args.common.open_with(Pick::named(&args.weight), Pick::named(&args.cross)),
        _ => Err(usage("--cross takes two columns, as in --cross A,B; `mva mca` takes more")),
    }
}

/// The table of counts, or of crossed records. `filled` holds the counts if gaps became zeros.
pub(super) fn read_table<'a>(
    input: &'a Input,
    filled: &'a mut Option<Mat<f64>>,
) -> Result<Contingency<'a>> {
    let rows = input.rows()?;
    *filled = (input.options().missing == Missing::Zero).then(|| with_zeros(rows.data().values()));
    let values = filled.as_ref().map_or(rows.unlabelled().values(), Mat::as_ref);
    let whole = match rows.categories() {
        [] => {
            check_counts(input, rows)?;
            Contingency::new(counts(rows, values)?)
        }
        categories => cross(categories, values),
    };
    let whole = whole.or_else(|error| check_signs(&rows.data()).and(Err(error.into())))?;
    let doubt = whole.warnings().iter().find(|w| matches!(w, Warning::NotTotal { .. }));
    if let Some(Warning::NotTotal { side, name }) = doubt
        && !input.options().keep_totals
    {
        anyhow::bail!(
            "{side} \"{name}\" could be either the total of the other {side}s, or a category that \
             fits by chance; leave it out with --last-line or --exclude, or keep it with --keep-totals"
        );
    }
    Ok(whole)
}

/// Refuses a table of counts that has two readings, unless an option chooses one.
fn check_counts(input: &Input, rows: &Rows) -> Result<()> {
    let options = input.options();
    ensure!(
        options.is_missing_given || input.partly_observed() == 0,
        "the table has empty cells; read them as counts of 0 with --missing zero, or leave \
         their rows out with --missing drop"
    );
    ensure!(
        rows.labels().is_some() || !options.columns.is_empty() || !starts_with_scale(rows),
        "\"{}\" could be either the names of the rows, such as years or doses, or counts; make \
         it names with --label, or list the columns of counts with --columns",
        input.variables().get(0)
    );
    Ok(())
}

/// What was left out of the table that [`read_table`] gave.
pub(super) fn reading_warnings(input: &Input, table: &Contingency<'_>) -> Vec<String> {
    let is_left_out = |w: &&Warning| matches!(w, Warning::Empty { .. } | Warning::Total { .. });
    let mut warnings: Vec<_> =
        table.warnings().iter().filter(is_left_out).map(Warning::to_string).collect();
    // The reader takes a first or last row of totals before the table can.
    let totals = input.source().and_then(mva_io::Source::summary_line);
    warnings.extend(totals.map(|line| {
        format!("line {line} is a Total row or another summary of the rest, and was left out")
    }));
    warnings
}

/// Whether the first column holds years in order, steps evenly as ages do, or rises through round
/// numbers as doses do.
fn starts_with_scale(rows: &Rows) -> bool {
    let first: Vec<f64> = rows.unlabelled().values().col(0).iter().copied().collect();
    let steps: Vec<f64> = first.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if steps.len() < 2 {
        return false;
    }
    let [rises, falls] = [1.0, -1.0].map(|sign| steps.iter().all(|step| sign * step > 0.0));
    let are_years = first.iter().all(|x| x.fract() == 0.0 && (1800.0..2200.0).contains(x));
    let is_even = steps.iter().all(|&step| step == steps[0]);
    let are_counted = is_even && first[0] <= 1.0 && steps[0] == 1.0;
    let are_round = first.iter().all(|x| x % 5.0 == 0.0 || *x < 5.0);
    are_counted
        || ((rises || falls) && are_years)
        || (rises && steps.len() >= 3 && (is_even || are_round))
}

fn with_zeros(values: MatRef<'_, f64>) -> Mat<f64> {
    let cell = |i, j| Some(values[(i, j)]).filter(|count: &f64| !count.is_nan()).unwrap_or(0.0);
    Mat::from_fn(values.nrows(), values.ncols(), cell)
}

/// `values` under the names of `rows`.
fn counts<'a>(rows: &Rows, values: MatRef<'a, f64>) -> Result<Data<'a>> {
    let data = Data::new(values).with_variables(rows.unlabelled().variables())?;
    Ok(rows.labels().into_iter().try_fold(data, Data::with_labels)?)
}

/// Refuses a negative count or weight, by its line in the file.
fn check_signs(data: &Data<'_>) -> Result<()> {
    let mut cells = (0..data.n()).flat_map(|i| (0..data.p()).map(move |j| (i, j)));
    match cells.find(|&cell| data.values()[cell] < 0.0) {
        Some((i, j)) => {
            let (row, column) = (data.describe_row(i), data.variables().get(j).into_owned());
            Err(Error::NegativeCount { row, column, value: data.values()[(i, j)] }.into())
        }
        None => Ok(()),
    }
}

/// Cross-tabulates the two categorical columns, with the weights in `values` if it has a column.
fn cross(categories: &[Classes], values: MatRef<'_, f64>) -> Result<Contingency<'static>, Error> {
    let (down, across) = (&categories[0], &categories[1]);
    match values.col_iter().next().map(|weights| Vec::from_iter(weights.iter().copied())) {
        Some(weights) => Contingency::cross_weighted(down, across, &weights),
        None => Contingency::cross(down, across),
    }
}

/// Adds the figures of some points to the JSON, under keys such as `row_coordinates`.
pub(super) fn with_points<'a>(output: Output<'a>, prefix: &str, points: &'a Points) -> Output<'a> {
    /// A matrix that is computed only if it is written.
    struct Derived<'a>(&'a Points, fn(&Points) -> Mat<f64>);
    impl serde::Serialize for Derived<'_> {
        fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            mva::saved::Rows(self.1(self.0).as_ref()).serialize(to)
        }
    }
    let key = |name: &str| format!("{prefix}_{name}");
    output
        .names(&key("names"), &points.names())
        .key(&key("masses"), points.masses())
        .key(&key("inertias"), points.inertias())
        .matrix(&key("coordinates"), points.coordinates())
        .key(&key("standard_coordinates"), Derived(points, Points::standard_coordinates))
        .key(&key("contributions"), Derived(points, Points::contributions))
        .key(&key("cos2"), Derived(points, Points::cos2))
        .key(&key("quality"), points.quality())
}

/// A table cut into its active part, its supplementary rows and its supplementary columns.
struct Split([Part; 3]);

struct Part {
    counts: Mat<f64>,
    rows: Names,
    columns: Names,
}

impl Part {
    fn data(&self) -> Result<Data<'_>> {
        Ok(Data::from(&self.counts).with_labels(&self.rows)?.with_variables(&self.columns)?)
    }
}

impl Split {
    fn new(table: &Contingency<'_>, args: &Args) -> Result<Option<Self>> {
        if args.supplementary_rows.is_empty() && args.supplementary_columns.is_empty() {
            return Ok(None);
        }
        let partition = |what, names: &Names, chosen: &[String]| -> Result<_> {
            if let Some(name) = chosen.iter().find(|name| names.position(name).is_none()) {
                let reason = table.warnings().iter().find(|warning| match warning {
                    Warning::Empty { side, names } => {
                        side.to_string() == what && names.contains(name)
                    }
                    Warning::Total { side, name: own } => side.to_string() == what && own == name,
                    _ => false,
                });
                return Err(match reason {
                    Some(reason) => anyhow::anyhow!("\"{name}\" cannot be supplementary: {reason}"),
                    None => mva_io::Error::unknown(what, name, names.to_vec()).into(),
                });
            }
            let is_active = |&i: &usize| chosen.iter().all(|name| *name != names.get(i));
            Ok((0..names.len()).partition::<Vec<_>, _>(is_active))
        };
        let (row_names, column_names) = (table.row_names(), table.column_names());
        let (rows, more_rows) = partition("row", &row_names, &args.supplementary_rows)?;
        let (columns, more_columns) =
            partition("column", &column_names, &args.supplementary_columns)?;
        let part = |rows: &[usize], columns: &[usize]| Part {
            counts: Mat::from_fn(rows.len(), columns.len(), |i, j| {
                table.counts()[(rows[i], columns[j])]
            }),
            rows: row_names.select(rows),
            columns: column_names.select(columns),
        };
        Ok(Some(Self([
            part(&rows, &columns),
            part(&more_rows, &columns),
            part(&rows, &more_columns),
        ])))
    }

    fn active(&self) -> Result<Contingency<'_>> {
        Ok(Contingency::new(self.0[0].data()?)?)
    }

    /// The supplementary points, each set with its JSON prefix and its title.
    fn place(&self, ca: &Ca) -> Result<Vec<(&'static str, &'static str, Points)>> {
        let mut sets = vec![
            ("supplementary_row", "Supplementary rows", ca.supplementary_rows(self.0[1].data()?)?),
            (
                "supplementary_column",
                "Supplementary columns",
                ca.supplementary_columns(self.0[2].data()?)?,
            ),
        ];
        sets.retain(|(_, _, points)| !points.masses().is_empty());
        Ok(sets)
    }
}

/// The coordinates of rows of counts. A row without counts has no profile, and gets empty cells.
fn place(key: &'static str, ca: &Ca, data: Data<'_>) -> Result<PerRow> {
    if let Ok(coordinates) = ca.transform(&data) {
        return Ok(PerRow::numbered(key, "Dim", coordinates));
    }
    let (wanted, values) = (ca.variables(), data.values());
    let columns: Vec<usize> = match data.p() == wanted.len() {
        true => (0..data.p()).collect(),
        false => {
            let mut given = data.variables().iter().enumerate();
            wanted.iter().filter_map(|name| Some(given.find(|(_, own)| *own == name)?.0)).collect()
        }
    };
    let count =
        |i: usize, j: usize| Some(values[(i, j)]).filter(|count| !count.is_nan()).unwrap_or(0.0);
    let is_empty: Vec<bool> =
        (0..data.n()).map(|i| columns.iter().all(|&j| count(i, j) == 0.0)).collect();
    let counts =
        Mat::from_fn(
            data.n(),
            columns.len(),
            |i, j| if is_empty[i] { 1.0 } else { count(i, columns[j]) },
        );
    let placed = ca.transform(&counts);
    let mut coordinates = placed.or_else(|error| check_signs(&data).and(Err(error.into())))?;
    (0..data.n()).filter(|&i| is_empty[i]).for_each(|i| coordinates.row_mut(i).fill(f64::NAN));
    Ok(PerRow::numbered(key, "Dim", coordinates))
}

impl Model for Ca {
    fn variables(&self) -> &Names {
        self.variables()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        Ok(vec![place("row_coordinates", self, data)?])
    }
}
