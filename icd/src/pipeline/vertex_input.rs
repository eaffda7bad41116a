//! Vertex attributes, as a pipeline or a command describes them.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, VertexAttribute};

use crate::error::Result;
use crate::ffi::{In, member};
use crate::resource::image::format;

type Binding = vk::VertexInputBindingDescription2EXT<'static>;

pub fn vertex_attributes(
    bindings: &[vk::VertexInputBindingDescription2EXT],
    attributes: impl Iterator<Item = vk::VertexInputAttributeDescription>,
) -> Result<Arc<[VertexAttribute]>> {
    let convert = |vk::VertexInputAttributeDescription { location, binding, format: name, offset }| {
        let missing = || driver::Error::Invalid(format!("vertex attribute {location} has no binding {binding}"));
        let source = bindings.iter().find(|source| source.binding == binding).ok_or_else(missing)?;
        let divisor = (source.input_rate == vk::VertexInputRate::INSTANCE).then_some(source.divisor);
        Ok(VertexAttribute { location, binding, format: format(name)?, offset, stride: source.stride, divisor })
    };
    attributes.map(convert).collect()
}

pub(super) fn read(info: &In<vk::PipelineVertexInputStateCreateInfo>) -> Result<Arc<[VertexAttribute]>> {
    let divisors = info.next::<vk::PipelineVertexInputDivisorStateCreateInfoKHR>();
    let divisors =
        divisors.map_or(&[][..], |list| member!(list.p_vertex_binding_divisors[vertex_binding_divisor_count]));
    let with_divisor = |&vk::VertexInputBindingDescription { binding, stride, input_rate }| {
        let divisor = divisors.iter().find(|entry| entry.binding == binding).map_or(1, |entry| entry.divisor);
        Binding { binding, stride, input_rate, divisor, ..Default::default() }
    };
    let bindings = In::values(member!(info.p_vertex_binding_descriptions[vertex_binding_description_count]));
    let attributes = In::values(member!(info.p_vertex_attribute_descriptions[vertex_attribute_description_count]));
    vertex_attributes(&Vec::from_iter(bindings.iter().map(with_divisor)), attributes.iter().copied())
}
