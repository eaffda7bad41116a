//! Samplers.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Sampler, SamplerInfo};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::ffi::{In, New};

pub fn create_sampler(device: &Device, info: &In<vk::SamplerCreateInfo>, new: New<Arc<Sampler>>) -> Result {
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
        unnormalized: info.unnormalized_coordinates != vk::FALSE,
    };
    new.create(Sampler::new(&device.driver, &info)?)
}

/// There are none: Vulkan 1.1 requires the entry points, but not the feature.
pub enum YcbcrConversion {}

pub fn create_ycbcr_conversion(
    _: &Device,
    _: &In<vk::SamplerYcbcrConversionCreateInfo>,
    _: New<YcbcrConversion>,
) -> Result {
    Err(Error::logged(vk::Result::ERROR_FEATURE_NOT_PRESENT, "YCbCr conversion is not supported"))
}
