//! Child processes under a time limit.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// The `mva` command that was built beside this program.
pub(crate) fn mva() -> Result<Command> {
    let name = format!("mva{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::current_exe()?.with_file_name(name);
    ensure!(path.exists(), "{} is not built", path.display());
    Ok(Command::new(path))
}

/// Runs a command in `folder`. Returns false if it was stopped after `limit` seconds.
pub(crate) fn run(command: &mut Command, folder: &Path, limit: f64) -> Result<bool> {
    let log = folder.join("stderr");
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let Some(status) = child.wait_timeout(Duration::from_secs_f64(limit))? else {
        child.kill()?;
        child.wait()?;
        return Ok(false);
    };
    ensure!(status.success(), "{status}\n{}", String::from_utf8_lossy(&fs::read(log)?).trim());
    Ok(true)
}
