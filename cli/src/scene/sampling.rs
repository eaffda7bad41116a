//! The samplers of a shader's textures.

use anyhow::Result;
use scoria_driver::host::{Arguments, vk};
use scoria_driver::{Device, Sampler, SamplerInfo, Shader};

use super::resources::{Elements, lookups};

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
