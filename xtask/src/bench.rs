//! Installs the peers in the user's cache folder, then hands over to the runner in `benches/`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::shell::{self, Run};
use crate::workspace::Workspace;

/// The newest Python for which every peer has a wheel; fastcluster has none for 3.14.
const PYTHON: &str = "python=3.13";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Options {
    /// For the runner; `cargo xtask bench --help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    // The default release profile, as a dependent crate would build.
    workspace.cargo("build --release --package mva-bench --package mva-cli").run()?;
    let runner = || {
        let mut runner = shell::command(".", workspace.target.join("release/mva-bench"), "");
        runner.args(&options.arguments);
        runner
    };
    // Only the runner knows which peers these arguments call for.
    let languages = runner().arg("--languages").read()?;
    let peers = dirs::cache_dir().context("there is no cache folder")?.join("mva-peers");
    for language in languages.lines() {
        let folder = peers.join(language);
        match language {
            "python" => python(workspace, &folder),
            "r" => r(workspace, &folder),
            "rust" => rust(workspace, &folder),
            _ => continue,
        }
        .with_context(|| format!("cannot install the {language} peers; --peers chooses others"))?;
    }
    runner().run()
}

fn python(workspace: &Workspace, folder: &Path) -> Result<()> {
    conda(workspace, folder, &[PYTHON, "pip"])?;
    let install =
        "install --quiet --disable-pip-version-check -r benches/peers/python-packages.txt";
    shell::command(&workspace.root, folder.join("bin/pip"), install).run()
}

fn r(workspace: &Workspace, folder: &Path) -> Result<()> {
    let list = fs::read_to_string(workspace.root.join("benches/peers/r-packages.txt"))?;
    conda(workspace, folder, &list.lines().collect::<Vec<_>>())
}

/// Makes `folder` an environment with these packages of conda-forge, each NAME or NAME=VERSION.
fn conda(workspace: &Workspace, folder: &Path, packages: &[&str]) -> Result<()> {
    // An environment records each package as conda-meta/NAME-VERSION-BUILD.json.
    let records = fs::read_dir(folder.join("conda-meta")).into_iter().flatten().flatten();
    let records: Vec<_> =
        records.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let is_installed = |package: &&str| {
        let (name, version) = package.split_once('=').unwrap_or((package, ""));
        records.iter().any(|record| match record.rsplitn(3, '-').collect::<Vec<_>>()[..] {
            [_, own_version, own_name] => own_name == name && own_version.starts_with(version),
            _ => false,
        })
    };
    if packages.iter().all(is_installed) {
        return Ok(());
    }
    if records.is_empty() && folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let mut micromamba =
        workspace.command("micromamba", if records.is_empty() { "create" } else { "install" });
    micromamba.args(["--yes", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    micromamba.arg(folder).args(packages).run()
}

fn rust(workspace: &Workspace, folder: &Path) -> Result<()> {
    let build = "build --release --manifest-path benches/peers/rust/Cargo.toml --target-dir";
    workspace.cargo(build).arg(folder).run()
}
