//! `--report` and `--plots`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use mva::Summary;
use mva::plot::{Picture, Plot, Report};

use super::files::{Files, cannot_write};
use crate::failure::refuse;
use crate::options::{OUTPUT, is_stream};
use crate::terminal;
use crate::values::positive;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Svg,
    Png,
}

// The options are global so that they may follow the subcommands of `distribution`.
#[derive(clap::Args, Clone, Debug)]
#[group(skip)]
pub(crate) struct Page {
    /// Write one self-contained HTML page with the tables and pictures
    #[arg(long, global = true, value_name = "FILE", help_heading = OUTPUT)]
    pub(crate) report: Option<PathBuf>,
    /// Write the pictures as files in this directory
    #[arg(long, global = true, value_name = "DIR", help_heading = OUTPUT)]
    pub(crate) plots: Option<PathBuf>,
    /// Kind of file for --plots [default: svg]
    #[arg(long, global = true, value_name = "KIND", requires = "plots", help_heading = OUTPUT)]
    plot_format: Option<Format>,
    /// Dimensions to draw; three are shown as pairs [default: 1,2]
    #[arg(long, global = true, value_name = "I,J", value_delimiter = ',', help_heading = OUTPUT, value_parser = positive)]
    pub(crate) plot_dimensions: Vec<usize>,
}

impl Page {
    pub(crate) fn is_wanted(&self) -> bool {
        self.report.is_some() || self.plots.is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let chosen = &self.plot_dimensions;
        refuse(
            !chosen.is_empty() && !self.is_wanted(),
            "--plot-dimensions needs --report or --plots",
        )?;
        let repeats = (1..chosen.len()).any(|place| chosen[..place].contains(&chosen[place]));
        refuse(
            chosen.len() > 3 || repeats,
            "--plot-dimensions takes up to three different numbers",
        )?;
        refuse(
            self.plots.as_deref().is_some_and(is_stream),
            "--plots needs the name of a directory",
        )?;
        refuse(self.report.as_deref().is_some_and(is_stream), "--report needs the name of a file")?;
        let extension = self.report.as_deref().and_then(|path| path.extension());
        let is_html =
            extension.is_none_or(|own| ["html", "htm"].iter().any(|e| own.eq_ignore_ascii_case(e)));
        refuse(!is_html, "--report writes HTML; give a name that ends in .html")?;
        match &self.plots {
            Some(path) if path.exists() && !path.is_dir() => {
                anyhow::bail!("--plots: {} is not a directory", path.display())
            }
            _ => Ok(()),
        }
    }

    /// Gives a plot the chosen dimensions.
    pub(crate) fn view<'a, T>(&self, plot: Plot<'a, T>) -> Plot<'a, T> {
        match self.plot_dimensions.as_slice() {
            [] => plot,
            chosen => plot.dimensions(chosen.iter().copied()),
        }
    }

    /// Adds a file for each picture, if `--plots` asks for them.
    pub(super) fn write_plots(&self, pictures: &[Picture], files: &mut Files) -> Result<()> {
        let Some(directory) = &self.plots else { return Ok(()) };
        if pictures.is_empty() {
            terminal::message(format_args!("warning: this call has no pictures for --plots"));
        }
        let encode = |picture: &Picture| match self.plot_format {
            Some(Format::Png) => picture.png().map(|bytes| ("png", bytes)),
            _ => Ok(("svg", picture.svg().as_bytes().to_vec())),
        };
        // A picture that is refused must leave no directory behind.
        let encoded = pictures.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        std::fs::create_dir_all(directory).with_context(|| cannot_write(directory))?;
        for (picture, (extension, bytes)) in pictures.iter().zip(encoded) {
            files.add(&directory.join(picture.name()).with_extension(extension), &bytes)?;
        }
        Ok(())
    }

    /// Adds the page, if `--report` asks for it.
    pub(super) fn write_report(
        &self,
        summary: &Summary,
        pictures: &[Picture],
        note: Option<String>,
        files: &mut Files,
    ) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let arguments: Vec<_> = arguments.collect();
        let command = format!("mva {}", shlex::try_join(arguments.iter().map(String::as_str))?);
        let report = Report::new(summary, pictures).command(command);
        let report = note.into_iter().fold(report, Report::note);
        files.add(path, report.to_html().as_bytes())
    }
}
