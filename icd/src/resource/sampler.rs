//! Samplers and Y′CbCr conversions.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Sampler, SamplerInfo, YcbcrConversion};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, member};

pub fn create_sampler(device: &Device, info: &In<vk::SamplerCreateInfo>, new: New<Arc<Sampler>>) -> Result {
    let custom = info.next::<vk::SamplerCustomBorderColorCreateInfoEXT>();
    let info = SamplerInfo {
        mag_filter: info.mag_filter,
        min_filter: info.min_filter,
        mipmap_mode: info.mipmap_mode,
        address_modes: [info.address_mode_u, info.address_mode_v, info.address_mode_w],
        lod_bias: info.mip_lod_bias,
        min_lod: info.min_lod,
        max_lod: info.max_lod,
        max_anisotropy: (info.anisotropy_enable != vk::FALSE).then_some(info.max_anisotropy),
        compare: (info.compare_enable != vk::FALSE).then_some(info.compare_op),
        reduction: info.next::<vk::SamplerReductionModeCreateInfo>().map(|it| it.reduction_mode).unwrap_or_default(),
        border_color: info.border_color,
        custom_border: custom.map(|custom| member!(custom.custom_border_color).words()).unwrap_or_default(),
        unnormalized: info.unnormalized_coordinates != vk::FALSE,
        has_cube_seams: info.flags.contains(vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT),
    };
    new.create(Sampler::new(&device.driver, &info)?)
}

/// The view's conversion is the same as the sampler's, and only the view uses it.
pub fn create_ycbcr_conversion(
    _: &Device,
    info: &In<vk::SamplerYcbcrConversionCreateInfo>,
    new: New<YcbcrConversion>,
) -> Result {
    new.create(YcbcrConversion {
        model: info.ycbcr_model,
        range: info.ycbcr_range,
        components: info.components,
        chroma_offsets: [info.x_chroma_offset, info.y_chroma_offset],
        chroma_filter: info.chroma_filter,
    })
}
