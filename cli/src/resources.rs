//! Which descriptors a shader reads, and the samplers that the command puts there.

use std::ops::Range;

use anyhow::Result;
use scoria_driver::host::{Arguments, vk};
use scoria_driver::{Binding, Device, Sampler, SamplerInfo, Shader, tgsi};
use scoria_translate::ir::{Op, Value};
use scoria_translate::{ImageAction, Intrinsic, Operand};

/// The descriptors that an operand may name.
pub struct Elements {
    pub binding: Binding,
    pub range: Range<u32>,
}

pub struct Lookup {
    pub action: ImageAction,
    pub compares: bool,
    pub views: Elements,
    samplers: Option<Elements>,
}

impl Elements {
    fn new(shader: &Shader, binding: Binding, index: Option<Value>) -> Self {
        let known = index.and_then(|index| shader.code().function.constant(index)).map(|index| index as u32);
        let range = known.map_or(0..u32::MAX, |index| index..index.saturating_add(1));
        Self { binding, range: range.start..range.end.min(tgsi::MAX_RESOURCES) }
    }

    pub fn contains(&self, (binding, element): (Binding, u32)) -> bool {
        self.binding == binding && self.range.contains(&element)
    }
}

pub fn lookups(shader: &Shader) -> Vec<Lookup> {
    let mut found = Vec::new();
    shader.code().function.for_each_inst(|inst| {
        let Op::Intrinsic(Intrinsic::Image(access)) = &inst.op else { return };
        let elements = |binding, operand| Elements::new(shader, binding, access.operand(&inst.args, operand));
        found.push(Lookup {
            action: access.action,
            compares: access.operands.contains(&Operand::Reference),
            views: elements(access.image, Operand::ImageIndex),
            samplers: access.sampler.map(|binding| elements(binding, Operand::SamplerIndex)),
        });
    });
    found
}

pub fn buffers(shader: &Shader) -> Vec<Elements> {
    let mut found = Vec::new();
    shader.code().function.for_each_inst(|inst| {
        if let Op::Intrinsic(Intrinsic::Buffer(binding)) = inst.op {
            found.push(Elements::new(shader, binding, Some(inst.args[0])));
        }
    });
    found
}

#[derive(Default, clap::Args)]
pub struct Sampling {
    /// How textures are filtered
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    filter: Filter,
    /// What textures hold outside 0 to 1
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    wrap: Wrap,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Filter {
    /// Between texels and between mipmap levels
    #[default]
    Linear,
    /// The nearest texel of the full-size level
    Nearest,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

impl Sampling {
    /// Gives every lookup of the shader a sampler.
    pub fn bind(&self, device: &Device, shader: &Shader, arguments: &mut Arguments) -> Result<()> {
        for lookup in lookups(shader) {
            let Some(Elements { binding, mut range }) = lookup.samplers else { continue };
            let compare = lookup.compares.then_some(vk::CompareOp::LESS_OR_EQUAL);
            let sampler = Sampler::new(device, &SamplerInfo { compare, ..self.info() })?;
            range.try_for_each(|element| arguments.set_sampler(binding, element, sampler.clone()))?;
        }
        Ok(())
    }

    fn info(&self) -> SamplerInfo {
        let (filter, mipmap_mode, max_lod) = match self.filter {
            Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
            Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST, 0.0),
        };
        let address_modes = [match self.wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        }; 3];
        SamplerInfo {
            mag_filter: filter,
            min_filter: filter,
            mipmap_mode,
            address_modes,
            max_lod,
            ..Default::default()
        }
    }
}
