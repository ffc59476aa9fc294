//! How another library's side of a job is declared.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::job::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Python,
    R,
    Rust,
}

impl Language {
    /// Also the name of its folder in `mva-peers`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::R => "r",
            Self::Rust => "rust",
        }
    }

    pub(crate) fn program(self) -> Result<PathBuf> {
        let installed = dirs::cache_dir().context("there is no cache folder")?.join("mva-peers");
        let program = installed.join(self.name()).join(match self {
            Self::Python => "bin/python",
            Self::R => "bin/Rscript",
            Self::Rust => "release/mva-rust-peers",
        });
        ensure!(
            program.exists(),
            "{} is missing; `cargo xtask bench` installs it",
            program.display()
        );
        Ok(program)
    }

    /// The process that serves requests.
    pub(crate) fn driver(self) -> Result<Command> {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new(self.program()?);
        match self {
            Self::Python => command.args(["-B", "-m", "peers.driver"]).env("PYTHONPATH", sources),
            Self::R => command
                .arg("--vanilla")
                .args([sources.join("peers/driver.R"), sources.join("peers")]),
            Self::Rust => &mut command,
        };
        Ok(command)
    }
}

/// A function in `peers/` that does a job with some package.
#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) language: Language,
    pub(crate) package: &'static str,
    pub(crate) function: &'static str,
    pub(crate) serial: bool,
    pub(crate) tolerance: f64,
    pub(crate) allow: fn(Shape) -> bool,
}

impl Peer {
    /// `package` is the name that pip knows.
    pub(crate) fn python(package: &'static str, function: &'static str) -> Self {
        Self {
            language: Language::Python,
            package,
            function,
            serial: false,
            tolerance: 0.0,
            allow: |_| true,
        }
    }

    /// `package` is attached before the call; `stats` stands for R itself.
    pub(crate) fn r(package: &'static str, function: &'static str) -> Self {
        Self { language: Language::R, ..Self::python(package, function) }
    }

    /// `package` is the crate's name.
    pub(crate) fn rust(package: &'static str, function: &'static str) -> Self {
        Self { language: Language::Rust, ..Self::python(package, function) }
    }

    /// It never uses a second thread, so one measurement serves every thread count.
    pub(crate) fn serial(self) -> Self {
        Self { serial: true, ..self }
    }

    /// Its answer is only good to this tolerance. Its time counts all the same.
    pub(crate) fn approximate(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// It can do the job at these shapes only.
    pub(crate) fn only(self, allow: fn(Shape) -> bool) -> Self {
        Self { allow, ..self }
    }

    /// Whether `name` is this peer's language, or part of its package's name.
    pub(crate) fn is(&self, name: &str) -> bool {
        match name.to_lowercase().as_str() {
            language @ ("python" | "r" | "rust") => language == self.language.name(),
            part => self.package.to_lowercase().contains(part),
        }
    }
}
