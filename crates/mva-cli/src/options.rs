//! The options that commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use mva_core::DEFAULT_SEED;

use crate::failure::{refuse, usage};
use crate::input::{Input, Pick};
use crate::output::Page;
use crate::values::positive;

/// What a command takes beyond a file of data, as in `Common<{ GROUP | SAVE }>`.
pub(crate) mod takes {
    /// `--group` may be given.
    pub(crate) const GROUP: u32 = 1;
    /// `--group` must be given, unless moments files bring the classes.
    pub(crate) const NEEDS_GROUP: u32 = 1 << 1;
    /// `--input covariance|correlation`, and `--n`.
    pub(crate) const COVARIANCE: u32 = 1 << 2;
    /// `--input distances`.
    pub(crate) const DISTANCES: u32 = 1 << 3;
    /// `--input moments`.
    pub(crate) const MOMENTS: u32 = 1 << 4;
    /// `--missing pairwise`.
    pub(crate) const PAIRWISE: u32 = 1 << 5;
    /// `--rows` and `--out`.
    pub(crate) const ROWS: u32 = 1 << 6;
    /// `--save`.
    pub(crate) const SAVE: u32 = 1 << 7;
    /// `--group` may be given, but only colours or is compared with.
    pub(crate) const KNOWN_CLASSES: u32 = 1 << 8;
    /// Each row gets its own results, and none affects another's.
    pub(crate) const NO_FIT: u32 = 1 << 9;
    /// `--missing category`.
    pub(crate) const MISSING_CATEGORY: u32 = 1 << 16;
    /// `--missing zero`; and a first column of text names the rows, as in any table of counts.
    pub(crate) const COUNTS: u32 = 1 << 17;
    /// Constant columns are variables too, even if nobody named them.
    pub(crate) const CONSTANTS: u32 = 1 << 18;
}

/// The options that only some commands take, each with the flags that allow it.
const OPTIONAL: [(&str, u32); 6] = [
    ("group", takes::GROUP | takes::NEEDS_GROUP | takes::KNOWN_CLASSES),
    ("input", takes::COVARIANCE | takes::DISTANCES | takes::MOMENTS),
    ("n", takes::COVARIANCE),
    ("rows", takes::ROWS),
    ("out", takes::ROWS),
    ("save", takes::SAVE),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum InputKind {
    Data,
    Covariance,
    Correlation,
    Distances,
    Moments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Missing {
    Drop,
    Pairwise,
    Category,
    Zero,
    Error,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Hidden {
    Read,
    Skip,
}

const VARIABLES: &str = "Variables and rows";
const READING: &str = "Reading the file";
pub(crate) const OUTPUT: &str = "Output";
const RUNNING: &str = "Running";

#[derive(Args, Clone, Debug)]
#[group(skip)]
pub(crate) struct Options {
    /// Delimited text, xlsx, xls, ods, Parquet or a folder of it, npy, SPSS, Stata or SAS, each also as gzip or zstd; - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub(crate) files: Vec<PathBuf>,

    /// Variables to use [default: every numeric column that has no other role]
    #[arg(long, value_name = "A,B", help_heading = VARIABLES)]
    pub(crate) columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", help_heading = VARIABLES)]
    pub(crate) exclude: Vec<String>,
    /// Column of row names [default: a first column without a name]
    #[arg(long, value_name = "COL", help_heading = VARIABLES)]
    pub(crate) label: Option<String>,
    /// Column of classes
    #[arg(long, value_name = "COL", help_heading = VARIABLES)]
    pub(crate) group: Option<String>,
    /// What to do with incomplete rows. Most of the rows are dropped only if this is given
    #[arg(long, value_name = "HOW", default_value = "drop", help_heading = VARIABLES)]
    pub(crate) missing: Missing,
    #[arg(skip)]
    pub(crate) holds_counts: bool,
    #[arg(skip)]
    pub(crate) is_missing_given: bool,
    #[arg(skip)]
    is_input_given: bool,
    #[arg(skip)]
    takes: u32,

    /// What FILE holds; a matrix may be a triangle, and moments may be several files
    #[arg(long, value_name = "KIND", default_value = "data", help_heading = READING)]
    pub(crate) input: InputKind,
    /// Number of observations behind a given matrix
    #[arg(long, value_parser = at_least_two, help_heading = READING)]
    pub(crate) n: Option<usize>,
    /// Further spellings of a missing value, such as -99; b=99 or b:d=99 for some columns
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    #[arg(help_heading = READING)]
    na: Vec<String>,
    /// Spellings of a missing value that are categories here, such as NA
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = READING)]
    not_na: Vec<String>,
    /// Sheet of a workbook, by name or number [default: the first that is not empty]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    sheet: Option<String>,
    /// Cells of the sheet that are the table, such as B3:F40 or B:F [default: worked out]
    #[arg(long, value_name = "CELLS", help_heading = READING)]
    range: Option<String>,
    /// What to do with a sheet's hidden or filtered rows and columns [default: read, and warn]
    #[arg(long, value_name = "HOW", help_heading = READING)]
    hidden: Option<Hidden>,
    /// Encoding of text that is not UTF-8, such as windows-1252 or gbk
    #[arg(long, value_name = "NAME", help_heading = READING)]
    encoding: Option<String>,
    /// Character between cells, or tab or space [default: worked out]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = READING)]
    delimiter: Option<u8>,
    /// Decimal mark [default: worked out]
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<Decimal>,
    /// The first line names the columns [default: worked out]
    #[arg(long, conflicts_with = "no_header", help_heading = READING)]
    header: bool,
    /// The first line is data; the columns are x1, x2, …
    #[arg(long, help_heading = READING)]
    no_header: bool,
    /// Rows that the header takes, with those of units or questions [default: worked out]
    #[arg(long, value_name = "N", conflicts_with = "no_header", help_heading = READING)]
    header_rows: Option<usize>,
    /// Line on which the table ends [default: worked out]
    #[arg(long, value_name = "LINE", help_heading = READING)]
    last_line: Option<u64>,
    /// Lines above the table [default: worked out]
    #[arg(long, value_name = "LINES", help_heading = READING)]
    skip: Option<u64>,
    /// Rows are data, even if they are totals or means of the others
    #[arg(long, help_heading = READING)]
    pub(crate) keep_totals: bool,

    /// Print one JSON object instead of the report
    #[arg(long, help_heading = OUTPUT)]
    pub(crate) json: bool,
    /// Add the results of each row used
    #[arg(long, help_heading = OUTPUT)]
    pub(crate) rows: bool,
    /// Write each input row with its results as CSV; - for standard output
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub(crate) out: Option<PathBuf>,
    /// Write the fitted model, for `mva apply`; - for standard output
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub(crate) save: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) page: Page,

    /// Seed of the random choices, if there are any
    #[arg(long, default_value_t = DEFAULT_SEED, help_heading = RUNNING)]
    pub(crate) seed: u64,
    /// Number of threads [default: one per core]
    #[arg(long, value_name = "N", help_heading = RUNNING, value_parser = positive)]
    threads: Option<usize>,
}

fn at_least_two(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&n| n >= 2).ok_or("give a whole number, at least 2")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[byte] if byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => Ok(byte),
        _ => Err("give one punctuation mark, tab or space"),
    }
}

/// Whether a path is `-`, for standard input or output.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Options {
    /// Whether a constant column is a variable even if nobody named it.
    pub(crate) fn keeps_constants(&self) -> bool {
        self.takes & (takes::COUNTS | takes::CONSTANTS) != 0
    }

    pub(crate) fn reading(&self) -> mva_io::Options {
        let mut reading = mva_io::Options::default();
        reading.encoding.clone_from(&self.encoding);
        reading.delimiter = self.delimiter;
        reading.decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => mva_io::Decimal::Point,
            Decimal::Comma => mva_io::Decimal::Comma,
        });
        reading.header = (self.header || self.no_header).then_some(self.header);
        reading.skip = self.skip;
        reading.sheet.clone_from(&self.sheet);
        reading.range.clone_from(&self.range);
        reading.hidden = self.hidden.map(|choice| match choice {
            Hidden::Read => mva_io::Hidden::Read,
            Hidden::Skip => mva_io::Hidden::Skip,
        });
        (reading.header_rows, reading.last_line) = (self.header_rows, self.last_line);
        for list in &self.na {
            // In `b=98,99` both codes are those of b.
            let mut columns = "";
            for entry in list.split(',') {
                let own = entry.rfind('=').filter(|_| entry.starts_with(char::is_alphanumeric));
                columns = own.map_or(columns, |at| &entry[..=at]);
                reading.missing.push(format!("{columns}{}", &entry[own.map_or(0, |at| at + 1)..]));
            }
        }
        reading.not_missing.clone_from(&self.not_na);
        reading.keep_totals = self.keep_totals;
        // A table of counts is judged with its columns, which may settle the doubt.
        reading.keep_doubtful_totals = self.holds_counts;
        reading.square = self.input != InputKind::Data;
        reading
    }

    /// The files that will be written, each with its option.
    fn outputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let outputs =
            [("--out", &self.out), ("--save", &self.save), ("--report", &self.page.report)];
        outputs.into_iter().filter_map(|(option, path)| Some((option, path.as_deref()?)))
    }

    /// Whether the call writes nothing but standard output.
    pub(crate) fn is_only_stream(&self) -> bool {
        self.page.plots.is_none() && self.outputs().all(|(_, path)| is_stream(path))
    }

    /// Whether `--group` only colours or is compared with, so that a row needs no class.
    pub(crate) fn are_classes_optional(&self) -> bool {
        self.takes & takes::KNOWN_CLASSES != 0
    }

    /// Whether the command could take a matrix, and nobody said what the file holds.
    pub(crate) fn may_be_a_matrix(&self) -> bool {
        !self.is_input_given && self.takes & (takes::COVARIANCE | takes::DISTANCES) != 0
    }

    /// What the user could do instead, if the call may not drop most of the rows unasked.
    pub(crate) fn ways_to_keep_rows(&self) -> Option<&'static str> {
        if self.is_missing_given || self.takes & takes::NO_FIT != 0 {
            return None;
        }
        Some(match self.takes {
            own if own & takes::PAIRWISE != 0 => ", use every value with --missing pairwise,",
            own if own & takes::MISSING_CATEGORY != 0 => ", keep the rows with --missing category,",
            own if own & takes::COUNTS != 0 => ", read empty cells as 0 with --missing zero,",
            _ => ",",
        })
    }

    /// Refuses to write over a file that is read.
    pub(crate) fn protect(&self, input: &Path) -> Result<()> {
        let input = if is_stream(input) { Path::new("/dev/stdin") } else { input };
        let is_part = |output: &Path| {
            let paths = output.canonicalize().ok().zip(input.canonicalize().ok());
            paths.is_some_and(|(output, folder)| output.starts_with(folder))
        };
        let is_read = |output| {
            (input.is_file() && is_same(input, output)) || (input.is_dir() && is_part(output))
        };
        match self.outputs().find(|(_, output)| is_read(output)) {
            Some((option, path)) => {
                anyhow::bail!("{option} {} would write over the input", path.display())
            }
            None => Ok(()),
        }
    }

    fn check(&self, takes: u32) -> Result<()> {
        let (is_data, is_moments) =
            (self.input == InputKind::Data, self.input == InputKind::Moments);
        refuse(self.files.len() > 1 && !is_moments, "give one FILE; only moments can be merged")?;
        let lacks_group = takes & takes::NEEDS_GROUP != 0 && self.group.is_none() && !is_moments;
        refuse(lacks_group, "name the column of classes with --group")?;
        let is_covariance = matches!(self.input, InputKind::Covariance | InputKind::Correlation);
        refuse(self.n.is_some() && !is_covariance, "--n needs --input covariance or correlation")?;
        let lacks_rows = is_covariance || is_moments;
        let wants_rows = self.rows || self.out.is_some();
        refuse(lacks_rows && wants_rows, "--rows and --out need data; use --save and `mva apply`")?;
        refuse(!is_data && self.missing != Missing::Drop, "--missing needs rows of data")?;
        refuse(!is_data && !is_moments && self.group.is_some(), "--group needs rows of data")?;
        let describes_table = [&self.sheet, &self.range, &self.encoding]
            .iter()
            .any(|given| given.is_some())
            || (self.hidden.is_some() || self.header_rows.is_some() || self.last_line.is_some())
            || (self.delimiter.is_some() || self.decimal.is_some() || self.skip.is_some())
            || (self.header
                || self.no_header
                || self.keep_totals
                || !self.na.is_empty()
                || !self.not_na.is_empty());
        refuse(is_moments && describes_table, "moments files take no options for reading a table")?;
        refuse(is_moments && self.label.is_some(), "--label needs rows, which moments lack")?;
        let prints_csv = self.out.as_deref().is_some_and(is_stream);
        refuse(
            prints_csv && (self.json || self.rows),
            "--out - leaves no room for --json or --rows",
        )?;
        let extension = self.out.as_deref().and_then(Path::extension).unwrap_or_default();
        let is_binary = "xlsx xls ods parquet npy sav zsav dta sas7bdat xpt gz zst"
            .split(' ')
            .any(|e| extension.eq_ignore_ascii_case(e));
        refuse(is_binary, "--out writes CSV; give a name that ends in .csv")?;
        let prints_model = self.save.as_deref().is_some_and(is_stream);
        refuse(
            prints_model && (self.json || self.rows),
            "--save - leaves no room for --json or --rows",
        )?;
        self.page.check()?;
        for (place, (option, path)) in self.outputs().enumerate() {
            if let Some((other, _)) = self.outputs().take(place).find(|(_, p)| is_same(p, path)) {
                return Err(usage(format!("{other} and {option} name the same file")));
            }
            let will_be_made =
                |own| self.page.plots.as_ref().is_some_and(|plots| is_same(plots, own));
            // Better now than after a long fit.
            let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
            if let Some(directory) = directory.filter(|&own| !own.is_dir() && !will_be_made(own)) {
                anyhow::bail!("{option}: there is no directory {}", directory.display());
            }
        }
        self.files.iter().try_for_each(|file| self.protect(file))
    }

    fn start_threads(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            // More threads than this only cost time and memory.
            let most = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).max(64);
            rayon::ThreadPoolBuilder::new().num_threads(threads.min(most)).build_global()?;
        }
        Ok(())
    }
}

fn is_same(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| {
        let to_be_made = |_| mva_io::WholeFile::destination(path);
        path.canonicalize().or_else(to_be_made).or_else(|_| std::path::absolute(path)).ok()
    };
    resolve(a) == resolve(b)
}

/// FILE and the shared options, of which those that `TAKES` lacks are hidden and refused.
#[derive(Debug)]
pub(crate) struct Common<const TAKES: u32>(Options);

impl<const TAKES: u32> Common<TAKES> {
    /// Opens the input, with the numeric columns as its variables.
    pub(crate) fn open(&self) -> Result<Input> {
        self.open_with(Pick::Rest, Pick::none())
    }

    /// Opens the input with other columns as `numbers`, or with some as `categories`.
    pub(crate) fn open_with(&self, numbers: Pick, categories: Pick) -> Result<Input> {
        self.0.check(TAKES)?;
        self.0.start_threads()?;
        Input::open(self.0.clone(), numbers, categories)
    }

    /// Keeps the rows with missing answers, unless they are to be refused.
    pub(crate) fn keep_missing_answers(&mut self) {
        if self.0.missing == Missing::Drop {
            self.0.missing = Missing::Category;
        }
    }

    /// Reads the rows of totals too, for a command that is told what to do with them.
    pub(crate) fn keep_totals(&mut self) {
        self.0.keep_totals = true;
    }

    /// The shared options, for a command that must check them against its own.
    pub(crate) fn options(&self) -> &Options {
        &self.0
    }
}

impl<const TAKES: u32> Args for Common<TAKES> {
    fn augment_args(command: Command) -> Command {
        restrict(Options::augment_args(command), TAKES)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const TAKES: u32> FromArgMatches for Common<TAKES> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        parse(matches, TAKES).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

fn restrict(command: Command, takes: u32) -> Command {
    /// Offers each value whose flag is taken, or is zero.
    fn only<E>(
        takes: u32,
        values: &[(&'static str, u32)],
    ) -> impl TypedValueParser<Value = E> + use<E>
    where
        E: ValueEnum + Send + Sync + 'static,
    {
        let taken = values.iter().filter(|(_, flag)| takes & flag == *flag).map(|(name, _)| *name);
        PossibleValuesParser::new(taken).try_map(|name| E::from_str(&name, false))
    }
    let kinds = [
        ("data", 0),
        ("covariance", takes::COVARIANCE),
        ("correlation", takes::COVARIANCE),
        ("distances", takes::DISTANCES),
        ("moments", takes::MOMENTS),
    ];
    let policies = [
        ("drop", 0),
        ("pairwise", takes::PAIRWISE),
        ("category", takes::MISSING_CATEGORY),
        ("zero", takes::COUNTS),
        ("error", 0),
    ];
    command.next_help_heading(None).mut_args(|arg| match arg.get_id().as_str() {
        id if OPTIONAL.iter().any(|&(own, flags)| own == id && takes & flags == 0) => {
            arg.hide(true)
        }
        "input" => arg.value_parser(only::<InputKind>(takes, &kinds)),
        "missing" => arg.value_parser(only::<Missing>(takes, &policies)),
        "files" if takes & takes::MOMENTS == 0 => arg.num_args(1).action(clap::ArgAction::Set),
        _ => arg,
    })
}

fn parse(matches: &ArgMatches, takes: u32) -> Result<Options, clap::Error> {
    let is_given = |id| matches.value_source(id) == Some(ValueSource::CommandLine);
    let mut options = Options::from_arg_matches(matches)?;
    options.holds_counts = takes & takes::COUNTS != 0;
    options.takes = takes;
    (options.is_missing_given, options.is_input_given) = (is_given("missing"), is_given("input"));
    let is_harmless = |id| id == "input" && options.input == InputKind::Data;
    match OPTIONAL
        .iter()
        .find(|&&(id, flags)| takes & flags == 0 && is_given(id) && !is_harmless(id))
    {
        Some((id, _)) => {
            let message = format!("this command has no use for --{id}");
            Err(clap::Error::raw(ErrorKind::UnknownArgument, message))
        }
        None => Ok(options),
    }
}

#[derive(Args, Clone, Copy, Debug)]
#[group(skip)]
pub(crate) struct Standardize {
    /// Centre each variable and divide it by its standard deviation
    #[arg(long, overrides_with = "no_standardize")]
    standardize: bool,
    /// Keep the variables in their own units
    #[arg(long)]
    no_standardize: bool,
}

impl Standardize {
    /// The user's choice, if there is one.
    pub(crate) fn given(self) -> Option<bool> {
        (self.standardize || self.no_standardize).then_some(self.standardize)
    }
}
