//! The output of a command, described once and written as the options ask.

mod csv;
mod files;
mod json;
mod page;
mod per_row;
mod row_pass;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use mva::plot::Picture;
use mva_core::faer::{Mat, MatRef};
use mva_core::{Data, Names, Summary};
use serde::Serialize;

use self::files::{Files, cannot_write};
use self::json::{Object, Sink, Writer};
pub(crate) use self::page::Page;
pub(crate) use self::per_row::PerRow;
use self::row_pass::{Compute, Printed, RowPass};
use crate::failure::usage;
use crate::input::{Input, Rows, file_name};
use crate::options::is_stream;
use crate::terminal;

const BUFFER_BYTES: usize = 1 << 16;

/// A fitted model that gives results for new rows. That serves `--rows`, `--out` and `apply`.
pub(crate) trait Model: Sync {
    /// The variables that it needs, in order.
    fn variables(&self) -> &Names;

    /// Whether it has results for incomplete rows too, which then come with NaN in their gaps.
    fn takes_gaps(&self) -> bool {
        false
    }

    /// The results for a batch of complete rows, which may be empty.
    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>>;
}

type Draw<'a> = Box<dyn FnOnce() -> Result<Vec<Picture>> + 'a>;

/// What a command has to show. Whatever no option asks for is never computed or copied.
pub(crate) struct Output<'a> {
    summary: Summary,
    keys: Vec<(String, Writer<'a>)>,
    computed: Vec<Compute<'a>>,
    whole: Vec<PerRow>,
    objects: Option<&'a Names>,
    saved: Option<Writer<'a>>,
    draws: Vec<Draw<'a>>,
    late_warning: Option<Box<dyn FnOnce() -> Option<String> + 'a>>,
    always_rows: bool,
    takes_gaps: bool,
}

impl<'a> Output<'a> {
    /// The summary is the report, and its warnings are those of the JSON too.
    pub(crate) fn new(summary: Summary) -> Self {
        let (keys, computed, whole) = Default::default();
        Self {
            summary,
            keys,
            computed,
            whole,
            objects: None,
            saved: None,
            draws: Vec::new(),
            late_warning: None,
            always_rows: false,
            takes_gaps: false,
        }
    }

    /// Adds a JSON key. One with dots, as `cv.confusion`, lies in nested objects.
    ///
    /// `n`, `variables`, `left_out`, `dropped`, `notes` and `warnings` are added unless they are given.
    pub(crate) fn key(self, key: &str, value: impl Serialize + 'a) -> Self {
        self.written(key, json::writer(value))
    }

    /// Adds a JSON key whose value is computed only if it is printed.
    pub(crate) fn computed<T: Serialize>(self, key: &str, value: impl FnOnce() -> T + 'a) -> Self {
        self.written(key, Box::new(|sink| Ok(serde_json::to_writer(sink, &value())?)))
    }

    /// The same for a matrix.
    pub(crate) fn computed_matrix(self, key: &str, values: impl FnOnce() -> Mat<f64> + 'a) -> Self {
        self.written(key, Box::new(|sink| json::write_matrix(sink, values().as_ref())))
    }

    fn written(mut self, key: &str, write: Writer<'a>) -> Self {
        self.keys.push((key.into(), write));
        self
    }

    /// Adds a JSON key if there is a value for it.
    pub(crate) fn optional(self, key: &str, value: Option<impl Serialize + 'a>) -> Self {
        value.into_iter().fold(self, |output, value| output.key(key, value))
    }

    /// Adds a matrix to the JSON, as a list of rows.
    pub(crate) fn matrix(self, key: &str, values: MatRef<'a, f64>) -> Self {
        self.written(key, Box::new(move |sink| json::write_matrix(sink, values)))
    }

    /// Adds a list of names to the JSON.
    pub(crate) fn names(self, key: &str, names: &Names) -> Self {
        self.key(key, names.to_vec())
    }

    /// Gives the model for `--save`, and its per-row results.
    pub(crate) fn model(self, model: &'a (impl Model + Serialize)) -> Self {
        self.save(model).rows_of(model)
    }

    /// Gives what `--save` writes, without per-row results.
    pub(crate) fn save(self, value: &'a impl Serialize) -> Self {
        Self { saved: Some(json::writer(value)), ..self }
    }

    /// Adds a model's per-row results. Its variables may be some of the input's.
    pub(crate) fn rows_of(mut self, model: &'a dyn Model) -> Self {
        self.takes_gaps = model.takes_gaps();
        self.per_batch(move |rows| {
            let (data, wanted) = (rows.unlabelled(), model.variables());
            if data.p() == wanted.len() && data.check_variables(wanted).is_ok() {
                return model.rows(data);
            }
            let columns = wanted.iter().map(|name| data.variables().position(&name));
            let columns: Vec<_> = columns.collect::<Option<_>>().context("a variable is absent")?;
            let values = data.values();
            let chosen = Mat::from_fn(data.n(), columns.len(), |i, j| values[(i, columns[j])]);
            model.rows(Data::from(&chosen))
        })
    }

    /// Adds per-row results that are computed from each batch of complete rows (perhaps none), in
    /// a further pass over the file.
    pub(crate) fn per_batch(
        mut self,
        compute: impl Fn(&Rows) -> Result<Vec<PerRow>> + Sync + 'a,
    ) -> Self {
        self.computed.push(Box::new(compute));
        self
    }

    /// Adds a warning that can be known only after the per-row results.
    pub(crate) fn late_warning(self, find: impl FnOnce() -> Option<String> + 'a) -> Self {
        Self { late_warning: Some(Box::new(find)), ..self }
    }

    /// Adds a result that is known for all of [`Input::rows`], or all objects of a matrix.
    pub(crate) fn whole(mut self, result: PerRow) -> Self {
        self.whole.push(result);
        self
    }

    /// Says that the [`whole`](Self::whole) results belong to these objects, not to the rows.
    pub(crate) fn objects(self, names: &'a Names) -> Self {
        Self { objects: Some(names), ..self }
    }

    /// Prints the per-row results without `--rows`, unless `--out` takes them.
    pub(crate) fn always_rows(self) -> Self {
        Self { always_rows: true, ..self }
    }

    /// Adds pictures, which are drawn only for `--report` and `--plots`.
    pub(crate) fn pictures(mut self, draw: impl FnOnce() -> Result<Vec<Picture>> + 'a) -> Self {
        self.draws.push(Box::new(draw));
        self
    }

    fn drawn(&mut self, page: &Page) -> Result<Vec<Picture>> {
        let wanted = self.draws.drain(..).filter(|_| page.is_wanted());
        Ok(wanted.map(|draw| draw()).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Writes the files that the options name, and then prints the report or the JSON.
    pub(crate) fn write(mut self, input: &Input) -> Result<()> {
        let options = input.options();
        let prints_rows = options.rows || (self.always_rows && options.out.is_none());
        if input.wants_rows() && self.computed.is_empty() && self.whole.is_empty() {
            anyhow::bail!("--rows and --out need results for each row, and this call gives none");
        }
        let pictures = self.drawn(&options.page)?;
        let mut files = Files::new(options.is_only_stream());
        options.page.write_plots(&pictures, &mut files)?;
        if let Some(path) = &options.save {
            let write =
                self.saved.take().ok_or_else(|| usage("this call gives no model to --save"))?;
            files.fill(path, |file| buffered(file, write).with_context(|| cannot_write(path)))?;
        }
        let pass = RowPass {
            input,
            computed: &self.computed,
            whole: &self.whole,
            prints: prints_rows,
            takes_gaps: self.takes_gaps,
            objects: self.objects,
        };
        let printed = match options.out.as_deref() {
            Some(path) => files.fill(path, |file| pass.run(Some((path, file))))?,
            None if prints_rows => pass.run(None)?,
            None => Printed::new(),
        };
        self.summary =
            input.notes().into_iter().fold(self.summary, Summary::note).warn(input.warnings());
        self.summary = self.summary.warn(self.late_warning.take().and_then(|find| find()));
        let names: Vec<_> = options.files.iter().map(|file| file_name(file)).collect();
        let note = Some(format!("Input: {}", names.join(", ")));
        options.page.write_report(&self.summary, &pictures, note, &mut files)?;
        files.finish()?;

        if options.out.iter().chain(&options.save).any(|path| is_stream(path)) {
            for note in input.reading_notes() {
                terminal::message(format_args!("note: {note}"));
            }
            // The dropped rows have been told of already.
            let told = input.warnings().into_iter().next().filter(|_| input.dropped() > 0);
            let warnings = self.summary.warnings().iter().filter(|&w| Some(w) != told.as_ref());
            warnings.for_each(|warning| terminal::message(format_args!("warning: {warning}")));
            return Ok(());
        }
        self.optional("n", input.n())
            .key("variables", input.used())
            .key("left_out", input.left_out().into_iter().map(String::from).collect::<Vec<_>>())
            .key("dropped", input.dropped())
            .key("notes", input.reading_notes())
            .print_with(options.json, printed)
    }

    /// Prints the report or the JSON of a command that reads no file.
    pub(crate) fn print(self, json: bool, page: &Page) -> Result<()> {
        page.check()?;
        let mut files = Files::default();
        page.write_plots(&[], &mut files)?;
        page.write_report(&self.summary, &[], None, &mut files)?;
        files.finish()?;
        self.print_with(json, Printed::new())
    }

    fn print_with(self, json: bool, rows: Printed) -> Result<()> {
        terminal::clear_progress();
        let summary = self.summary;
        let write: Writer<'_> = if json {
            let mut object = Object::default();
            self.keys.into_iter().for_each(|(key, value)| object.insert(&key, value));
            object.insert("warnings", json::writer(summary.warnings()));
            for (key, items) in rows {
                let list = move |sink: &mut Sink<'_>| {
                    sink.write_all(b"[")?;
                    items.copy_to(sink)?;
                    sink.write_all(b"]")
                };
                object.insert(key, Box::new(list));
            }
            Box::new(|sink| object.write(sink))
        } else {
            Box::new(|sink| {
                write!(sink, "{summary}")?;
                rows.into_iter().try_for_each(|(_, tables)| tables.copy_to(sink))
            })
        };
        buffered(&mut io::stdout().lock(), write).with_context(|| cannot_write(Path::new("-")))
    }
}

/// Writes a value and a final line feed.
fn buffered(to: &mut dyn Write, write: Writer<'_>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, to);
    write(&mut sink)?;
    writeln!(sink)?;
    sink.flush()
}
