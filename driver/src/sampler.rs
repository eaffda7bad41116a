//! Samplers. Their modes choose the code that is generated, and their numbers are read when it runs.

use std::sync::Arc;

use ash::vk;

use crate::descriptor::{Handle, Slot};
use crate::sampling::{SamplerKey, SamplerRecord};
use crate::{Device, Result};

pub const MAX_ANISOTROPY: f32 = 16.0;
pub const MAX_LOD_BIAS: f32 = 16.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct SamplerInfo {
    pub mag_filter: vk::Filter,
    pub min_filter: vk::Filter,
    pub mipmap_mode: vk::SamplerMipmapMode,
    pub address_modes: [vk::SamplerAddressMode; 3],
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub max_anisotropy: Option<f32>,
    pub compare: Option<vk::CompareOp>,
    pub reduction: vk::SamplerReductionMode,
    pub border_color: vk::BorderColor,
    /// The bits of floats or of integers, for a border colour that is custom.
    pub custom_border: [u32; 4],
    pub unnormalized: bool,
    /// The address modes apply to each face of a cube.
    pub has_cube_seams: bool,
}

pub struct Sampler {
    slot: Slot,
}

impl Sampler {
    pub fn new(device: &Device, info: &SamplerInfo) -> Result<Arc<Self>> {
        let slot = device.resources.reserve()?;
        slot.publish(SamplerKey::of(info).into_bits(), SamplerRecord::of(info));
        Ok(Arc::new(Self { slot }))
    }

    pub(crate) fn handle(&self) -> Handle {
        self.slot.handle()
    }
}
