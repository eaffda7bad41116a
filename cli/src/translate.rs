//! `scoria translate`: the kernel that the device builds around a shader, under a plain state that stands in for a
//! program's own.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use scoria_driver::host::{self, Draw, vk};
use scoria_driver::{Device, MAX_COLOR_ATTACHMENTS, Settings, Shader, Stage};
use scoria_translate::ir::Op;
use scoria_translate::{Cpu, Form, ImageAction, Intrinsic, Slot, Tier};

use crate::resources::{Elements, Sampling, lookups};
use crate::shader::Source;
use crate::{companion, files};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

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
        let draw = stand_in_draw(&device, &shader)?;
        let (name, function) = host::kernel(&device, &shader, draw, &stand_in_textures(&device, &shader)?)?;
        Ok(form.of(&name, &function, arguments.cpu.unwrap_or(settings.cpu))?)
    };
    files::write(output, &code().with_context(|| arguments.source.name())?)
}

fn stand_in_draw(device: &Device, shader: &Arc<Shader>) -> Result<Option<Draw>> {
    if shader.code().stage == Stage::Compute {
        return Ok(None);
    }
    let (vertex, fragment) = (companion::covering_triangle(device, &[])?, companion::reader_of(device, shader)?);
    let mut draw = Draw::new(vertex, fragment, host::image(device, FORMAT, [1, 1])?, companion::VERTEX_COUNT);
    if matches!(shader.code().stage, Stage::TessControl | Stage::TessEvaluation) {
        draw.set_shader(companion::tessellation_partner(device, shader)?)?;
    }
    let mut colors = BTreeSet::new();
    shader.code().function.for_each_inst(|inst| {
        if let Op::Intrinsic(Intrinsic::Output(Slot::Location { location, component })) = inst.op {
            colors.insert((location as usize, component, inst.args[0]));
        }
    });
    // TGSI may send one colour to every attachment, which is not worth showing eight times.
    let is_distinct = |&&(location, component, value): &&_| {
        (1..MAX_COLOR_ATTACHMENTS).contains(&location) && !colors.contains(&(0, component, value))
    };
    for &(location, ..) in colors.iter().filter(is_distinct).filter(|_| shader.code().stage == Stage::Fragment) {
        draw.set_color(location, host::image(device, FORMAT, [1, 1])?);
    }
    for intrinsic in shader.code().intrinsics() {
        match *intrinsic {
            Intrinsic::Input(Slot::Location { location, .. }, _) if shader.code().stage == Stage::Vertex => {
                draw.set_input(location, vk::Format::R32G32B32A32_SFLOAT, host::buffer(device, &[0f32; 4])?)?;
            }
            Intrinsic::Output(Slot::FragDepth) => {
                draw.set_depth(host::image(device, vk::Format::D32_SFLOAT, [1, 1])?, vk::CompareOp::LESS);
            }
            _ => {}
        }
    }
    Ok(Some(draw))
}

/// The code of a lookup depends on what is bound, and with nothing bound there would be none.
fn stand_in_textures(device: &Arc<Device>, shader: &Shader) -> Result<host::Arguments> {
    let mut arguments = host::Arguments::new(device);
    Sampling::default().bind(device, shader, &mut arguments)?;
    for lookup in lookups(shader) {
        let view = match lookup.action {
            ImageAction::Atomic(_) => host::image(device, vk::Format::R32_UINT, [1, 1])?,
            _ if lookup.compares => host::image(device, vk::Format::D32_SFLOAT, [1, 1])?,
            _ => host::texture(device, FORMAT, [2, 2], 2, &[0u32; 4])?,
        };
        let Elements { binding, mut range } = lookup.views;
        range.try_for_each(|element| arguments.set_view(binding, element, view.clone()))?;
    }
    Ok(arguments)
}
