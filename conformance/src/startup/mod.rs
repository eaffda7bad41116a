//! The wait before the first result, each time in a new process. These rows stay out of the steady-state mean.

mod compare;
mod first;
mod growth;
mod materials;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
pub use compare::{Bench, compare, median};
use scoria_tests::{Gpu, Options};

use crate::measure::{Measurement, parse_seconds};
use crate::workloads::Kind;

pub struct Trial {
    name: &'static str,
    work: &'static str,
    /// A graphics trial saves a picture. The others check their own results.
    kind: Kind,
    /// An earlier process has filled the disk cache.
    is_warm: bool,
    /// What `SCORIA_TIER` is.
    tier: &'static str,
    run: fn(&Gpu, &Arguments) -> Result<Measurement>,
}

const COLD: Trial = Trial {
    name: "start-cold",
    work: "40 pipelines created and used, caches cold",
    kind: Kind::Graphics,
    is_warm: false,
    tier: "auto",
    run: materials::run,
};
const TRIANGLE: Trial = Trial {
    name: "start-triangle",
    work: "Process start to first triangle, caches cold",
    kind: Kind::Compute,
    run: first::triangle,
    ..COLD
};
const SMALL_SHADER: Trial = Trial {
    name: "start-compile-1x",
    work: "Compile a generated shader, SCORIA_TIER=jit",
    tier: "jit",
    run: |gpu, _| growth::run(gpu, 1),
    ..TRIANGLE
};
const LARGE_SHADER: Trial = Trial {
    name: "start-compile-10x",
    work: "The same at ten times the size",
    run: |gpu, _| growth::run(gpu, 10),
    ..SMALL_SHADER
};
const TRIALS: &[Trial] = &[
    COLD,
    Trial { name: "start-warm", work: "The same with a warm disk cache", is_warm: true, ..COLD },
    TRIANGLE,
    Trial { name: "start-dispatch", work: "A tiny dispatch, submit to fence", run: first::dispatch, ..TRIANGLE },
    SMALL_SHADER,
    LARGE_SHADER,
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A trial, such as start-cold
    #[arg(value_parser = find)]
    trial: &'static Trial,
    /// How long a trial that repeats its work is timed for
    #[arg(long, default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
    /// Save the picture, if the trial draws one, as a PNG file
    #[arg(long)]
    picture: Option<PathBuf>,
    /// When this process was started, in nanoseconds since 1970 [default: when it reads its arguments]
    #[arg(long, default_value_t = first::now(), hide_default_value = true)]
    started: u64,
    /// Check the trial with the validation layer
    #[arg(long)]
    validate: bool,
}

fn find(name: &str) -> Result<&'static Trial> {
    TRIALS.iter().find(|trial| trial.name == name).context("no such trial: `scoria-bench list` names them")
}

pub fn list() {
    TRIALS.iter().for_each(|trial| println!("{:<20} {}", trial.name, trial.work));
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let gpu = Gpu::open(Options { validation: arguments.validate, ..Options::default() });
    println!("{}", (arguments.trial.run)(&gpu, arguments)?);
    Ok(())
}
