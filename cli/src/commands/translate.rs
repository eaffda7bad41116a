//! `scoria translate`: the kernel that the device builds around a shader.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scoria_driver::{Device, Settings, Stage, host};
use scoria_translate::{Cpu, Form, Tier};

use crate::files;
use crate::options::shader::Source;
use crate::scene::stand_in;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The form of the code
    #[arg(long, value_enum, ignore_case = true, default_value = "ir")]
    emit: Emit,
    /// The file to write, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The stage, if the SPIR-V module has several entry points of one name
    #[arg(long, value_enum, ignore_case = true)]
    stage: Option<StageName>,
    /// x86-64, x86-64-v2, x86-64-v3 or x86-64-v4 [default: what the driver uses here]
    #[arg(long, value_parser = Cpu::target)]
    cpu: Option<Cpu>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// Scoria's scalar IR, with the shape of each value
    Ir,
    /// LLVM's vector IR
    Llvm,
    /// Assembly
    Asm,
    /// An ELF object file
    Obj,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StageName {
    Vertex,
    /// Tessellation control
    Control,
    /// Tessellation evaluation
    Evaluation,
    Geometry,
    Fragment,
    Compute,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let form = match arguments.emit {
        Emit::Ir => Form::Ir,
        Emit::Llvm => Form::Llvm,
        Emit::Asm => Form::Assembly,
        Emit::Obj => Form::Object,
    };
    let stage = arguments.stage.map(|stage| match stage {
        StageName::Vertex => Stage::Vertex,
        StageName::Control => Stage::TessControl,
        StageName::Evaluation => Stage::TessEvaluation,
        StageName::Geometry => Stage::Geometry,
        StageName::Fragment => Stage::Fragment,
        StageName::Compute => Stage::Compute,
    });
    let output = arguments.output.as_deref();
    let is_for_terminal = output.is_none_or(files::is_stream) && std::io::stdout().is_terminal();
    ensure!(form != Form::Object || !is_for_terminal, "an object file is not text: name a file for it with -o");

    // Only the listing needs LLVM, and nothing here is worth caching.
    let settings = Settings { tier: Tier::Interpret, cache_directory: None, ..Settings::from_env()? };
    let device = Device::new(&settings)?;
    let shader = arguments.source.load(&device, stage)?.shader;
    let code = || -> Result<_> {
        let draw = stand_in::draw(&device, &shader)?;
        let (name, function) = host::kernel(&device, &shader, draw, &stand_in::textures(&device, &shader)?)?;
        Ok(form.of(&name, &function, arguments.cpu.unwrap_or(settings.cpu))?)
    };
    files::write(output, &code().with_context(|| arguments.source.name())?)
}
