//! The `scoria` command: shows the code of a shader, draws one, or runs a program on the driver.

mod companion;
mod files;
mod render;
mod resources;
mod run;
mod shader;
mod translate;
mod values;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use scoria_driver::{SUBGROUP_SIZE, Settings};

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
        Command::Run(arguments) => (Err(run::run(&arguments)), ExitCode::from(run::NOT_STARTED)),
        Command::Info => (info(), ExitCode::FAILURE),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("scoria: {error:#}");
        failure
    })
}

fn info() -> Result<()> {
    let Settings { threads, cpu, .. } = Settings::from_env()?;
    let rows = [
        ("device", format!("Scoria {}, a CPU device", env!("CARGO_PKG_VERSION"))),
        ("library", run::library().map_or_else(|error| error.to_string(), |path| path.display().to_string())),
        ("cpu", cpu.name().to_owned()),
        ("features", cpu.features().collect::<Vec<_>>().join(" ")),
        ("subgroup", format!("{SUBGROUP_SIZE} lanes")),
        ("threads", threads.to_string()),
    ];
    files::write(None, rows.map(|(name, value)| format!("{:<10}{value}\n", format!("{name}:"))).concat().as_bytes())
}
