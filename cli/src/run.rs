//! `scoria run`: becomes another program, with the Vulkan loader set to see Scoria alone.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Error, Result};

/// The exit status when the program could not be started, as a shell gives.
pub const NOT_STARTED: u8 = 127;

const LIBRARY: &str = "libvulkan_scoria.so";
const MANIFEST: &str = "scoria_icd.json";
/// It names the library relative to itself.
const MANIFEST_TEXT: &str = include_str!("../../scripts/scoria_icd.json");

#[derive(clap::Args)]
pub struct Arguments {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// Beside this program, as in a build, or in the `lib` beside its directory, as in an installation.
pub fn library() -> Result<PathBuf> {
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    let found = [LIBRARY.to_owned(), format!("../lib/{LIBRARY}")].map(|path| program.with_file_name(path));
    let found = found.iter().find_map(|path| path.canonicalize().ok());
    found.with_context(|| format!("{LIBRARY} is neither beside {} nor in ../lib from there", program.display()))
}

/// `cargo build` alone leaves none beside the library, so it may have to be written.
fn manifest() -> Result<PathBuf> {
    let path = library()?.with_file_name(MANIFEST);
    if !path.exists() {
        let write = || -> Result<()> {
            let directory = path.parent().context("it has no directory")?;
            let mut file =
                tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(directory)?;
            file.write_all(MANIFEST_TEXT.as_bytes())?;
            Ok(fs::rename(file.path(), &path)?)
        };
        write().with_context(|| format!("cannot write the manifest {}", path.display()))?;
    }
    Ok(path)
}

/// Returns only if it fails.
pub fn run(arguments: &Arguments) -> Error {
    let (manifest, program) = match manifest() {
        Ok(manifest) => (manifest, &arguments.command[0]),
        Err(error) => return error,
    };
    let error = Command::new(program)
        .args(&arguments.command[1..])
        .env("VK_DRIVER_FILES", &manifest)
        // The same, for loaders before 1.3.207.
        .env("VK_ICD_FILENAMES", &manifest)
        .env_remove("VK_LOADER_DRIVERS_SELECT")
        .env_remove("VK_LOADER_DRIVERS_DISABLE")
        .exec();
    Error::new(error).context(format!("cannot run {}", program.display()))
}
