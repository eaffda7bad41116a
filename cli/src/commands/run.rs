//! `scoria run`: becomes another program, with the Vulkan loader set to see Scoria alone.

use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result};

use crate::installation::Installation;

/// The exit status when the program could not be started, as a shell gives.
pub const NOT_STARTED: u8 = 127;

#[derive(clap::Args)]
pub struct Arguments {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// Returns only if it fails.
pub fn run(arguments: &Arguments) -> Result<Infallible> {
    let (installation, program) = (Installation::find()?, &arguments.command[0]);
    let manifest = installation.manifest()?;
    let drivers = std::env::join_paths([manifest])
        .with_context(|| format!("cannot give {} to the Vulkan loader", manifest.display()))?;
    let error = Command::new(program)
        .args(&arguments.command[1..])
        .env("VK_DRIVER_FILES", &drivers)
        // The same, for loaders before 1.3.207.
        .env("VK_ICD_FILENAMES", &drivers)
        .env_remove("VK_LOADER_DRIVERS_SELECT")
        .env_remove("VK_LOADER_DRIVERS_DISABLE")
        .exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}
