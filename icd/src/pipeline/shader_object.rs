//! Shader objects. No stage's code depends on another's, so linking them changes nothing.

use std::sync::Arc;

use ash::vk;
use scoria_driver::Shader;

use super::shader::Source;
use crate::descriptor::pipeline_layout;
use crate::device::Device;
use crate::error::{Error, Result, Status};
use crate::ffi::{Allocator, In, OutArray, SizedBytes, member};

/// Stops at the first that fails. That one and those after it get null handles.
pub fn create_shaders(
    device: &Device,
    infos: &[In<vk::ShaderCreateInfoEXT>],
    allocator: Allocator,
    mut out: OutArray<vk::ShaderEXT>,
) -> Result {
    (0..infos.len()).for_each(|index| out.set(index, vk::ShaderEXT::null()));
    for (index, info) in infos.iter().enumerate() {
        out.set(index, allocator.create(create_shader(device, info)?)?);
    }
    Ok(())
}

fn create_shader(device: &Device, info: &In<vk::ShaderCreateInfoEXT>) -> Result<Arc<Shader>> {
    let layout = pipeline_layout(member!(info.p_set_layouts[set_layout_count]))?;
    if info.code_type == vk::ShaderCodeTypeEXT::BINARY {
        return Shader::from_binary(&device.driver, info.code(), layout)
            .ok_or(Error(vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT));
    }
    let source = Source::of_object(info)?;
    Ok(Shader::from_spirv(&device.driver, source.code, &source.options(), layout, None)?)
}

/// Writes the whole binary or nothing.
pub fn get_shader_binary(_: &Device, shader: &Arc<Shader>, data: SizedBytes) -> Status {
    let binary = shader.to_binary();
    if data.capacity().is_some_and(|capacity| capacity < binary.len()) {
        data.none();
        return Ok(vk::Result::INCOMPLETE);
    }
    data.fill(binary)
}
