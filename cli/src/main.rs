//! The `scoria` command: shows the code of a shader, draws one, or runs a program on the driver.
//!
//! `translate` and `render` call `scoria_driver` directly, with no Vulkan loader. Each of [`commands`] reads its
//! [`options`], and gives the shader a [`scene`] in place of an application's. `run` only points the loader at the
//! library that [`installation`] finds.
//!
//! A failure is one line on standard error, and leaves no output file. The exit status is then 1, or 2 for wrong
//! options, or 127 for a program that `run` could not start.

#![forbid(unsafe_code)]

mod commands;
mod files;
mod installation;
mod options;
mod picture;
mod scene;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{info, render, run, translate};

/// A Vulkan driver that runs on the CPU, and its translator for SPIR-V and TGSI.
#[derive(Parser)]
#[command(name = "scoria", version)]
enum Command {
    /// Print the code that the driver makes of a shader
    Translate(translate::Arguments),
    /// Draw a fragment shader over a whole image
    Render(render::Arguments),
    /// Run a Vulkan program on Scoria
    Run(run::Arguments),
    /// Print the device, the CPU features in use and the thread count
    Info,
}

fn main() -> ExitCode {
    env_logger::init_from_env(env_logger::Env::new().filter("SCORIA_LOG"));
    let (result, failure) = match Command::parse() {
        Command::Translate(arguments) => (translate::run(&arguments), ExitCode::FAILURE),
        Command::Render(arguments) => (render::run(&arguments), ExitCode::FAILURE),
        Command::Run(arguments) => (run::run(&arguments).map(drop), ExitCode::from(run::NOT_STARTED)),
        Command::Info => (info::run(), ExitCode::FAILURE),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("scoria: {error:#}");
        failure
    })
}
