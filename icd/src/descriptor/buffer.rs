//! The bytes that applications put in descriptor buffers. They are those that a set holds.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use scoria_driver::{Descriptor, SetLayout};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, Out, OutBytes, member};
use crate::resource::image::format;

pub fn get_layout_size(_: &Device, layout: &Arc<SetLayout>, size: Out<u64>) {
    size.set(layout.size());
}

pub fn get_binding_offset(_: &Device, layout: &Arc<SetLayout>, binding: u32, offset: Out<u64>) {
    offset.set(layout.offset_of(binding).unwrap_or(0));
}

/// The call cannot fail, so a descriptor that cannot be made is null, and the log says why.
pub fn get_descriptor(device: &Device, info: &In<vk::DescriptorGetInfoEXT>, mut out: OutBytes) {
    out.write(0, bytemuck::bytes_of(&describe(device, info).unwrap_or_default()));
}

fn describe(device: &Device, info: &In<vk::DescriptorGetInfoEXT>) -> Result<Descriptor> {
    let described = match info.ty {
        Type::SAMPLER => {
            member!(*info.data.p_sampler).map(|it| Descriptor::image(None, it.optional().map(Arc::as_ref)))
        }
        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER => {
            member!(*info.data.p_storage_buffer).map(|it| Descriptor::buffer_at(&device.driver, it.address, it.range))
        }
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
            let Some(texels) = member!(*info.data.p_storage_texel_buffer) else {
                return Ok(Descriptor::default());
            };
            Some(Descriptor::texel_buffer_at(&device.driver, texels.address, texels.range, format(texels.format)?)?)
        }
        kind => member!(*info.data.p_sampled_image)
            .map(|image| super::describe_image(image, kind, kind == Type::COMBINED_IMAGE_SAMPLER)),
    };
    Ok(described.unwrap_or_default())
}

/// For any kind of object. Descriptors cannot be captured and replayed, so their data has a size of zero.
pub fn get_capture_data<Info>(_: &Device, _: &In<Info>, _data: *mut c_void) -> Result {
    Ok(())
}
