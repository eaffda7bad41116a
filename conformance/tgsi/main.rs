//! `scoria-tgsi` checks and times the TGSI front end on what Mesa makes of GLSL. It produces every input as it runs.
//!
//! It links the driver, and so stays apart from `scoria-bench`, whose start-up times would then include loading LLVM.

mod agree;
mod mesa;
mod piglit;
mod roads;
mod speed;

use clap::Parser;

/// Checks and times Scoria's TGSI front end with Mesa and piglit.
#[derive(Parser)]
#[command(version)]
enum Check {
    /// Translate every shader that Mesa dumps for random piglit tests
    Piglit(piglit::Arguments),
    /// Run GLSL shaders by Mesa's TGSI and by glslang's SPIR-V, and compare the values
    Agree(agree::Arguments),
    /// Time GLSL shaders by both of those roads
    Speed(speed::Arguments),
}

fn main() -> anyhow::Result<()> {
    match &Check::parse() {
        Check::Piglit(arguments) => piglit::run(arguments),
        Check::Agree(arguments) => agree::run(arguments),
        Check::Speed(arguments) => speed::run(arguments),
    }
}
