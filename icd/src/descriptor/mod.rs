//! Descriptor set layouts, pipeline layouts, and pools of sets.

mod buffer;
mod update;

use std::sync::Arc;

use ash::vk;
pub use buffer::*;
use scoria_driver::{
    DescriptorSet, LayoutBinding, MAX_INLINE_BLOCK_SIZE, MAX_SET_DESCRIPTORS, PipelineLayout, SetLayout,
};
pub use update::*;

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, OutArray, Pool, member};

/// Sets come from the heap, so a pool never runs out or fragments.
pub type DescriptorPool = Pool<Arc<DescriptorSet>>;

fn layout_bindings(info: &In<vk::DescriptorSetLayoutCreateInfo>) -> Vec<LayoutBinding> {
    let flags = info.next::<vk::DescriptorSetLayoutBindingFlagsCreateInfo>();
    let flags = flags.map_or(&[][..], |flags| member!(flags.p_binding_flags[binding_count]));
    let convert = |(index, binding): (usize, &In<vk::DescriptorSetLayoutBinding>)| {
        let samplers = match binding.descriptor_type {
            vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER => {
                member!(binding.p_immutable_samplers[descriptor_count])
            }
            _ => &[],
        };
        LayoutBinding {
            binding: binding.binding,
            descriptor_type: binding.descriptor_type,
            count: binding.descriptor_count,
            has_variable_count: flags
                .get(index)
                .is_some_and(|it| it.contains(vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT)),
            immutable_samplers: samplers.iter().map(|sampler| sampler.object().clone()).collect(),
        }
    };
    member!(info.p_bindings[binding_count]).iter().enumerate().map(convert).collect()
}

pub fn create_set_layout(_: &Device, info: &In<vk::DescriptorSetLayoutCreateInfo>, new: New<Arc<SetLayout>>) -> Result {
    new.create(SetLayout::new(layout_bindings(info))?)
}

pub fn get_set_layout_support(
    _: &Device,
    info: &In<vk::DescriptorSetLayoutCreateInfo>,
    support: &mut In<vk::DescriptorSetLayoutSupport>,
) {
    let bindings = layout_bindings(info);
    let fixed = bindings
        .iter()
        .filter(|binding| !binding.has_variable_count)
        .fold(0, |sum, binding| binding.room(binding.count).saturating_add(sum));
    let limit = |binding: &LayoutBinding| if binding.is_inline() { MAX_INLINE_BLOCK_SIZE } else { MAX_SET_DESCRIPTORS };
    let variable = bindings.iter().find(|binding| binding.has_variable_count).map_or(0, limit);
    let max_variable_descriptor_count = variable.min(MAX_SET_DESCRIPTORS.saturating_sub(fixed));
    support.set_next(vk::DescriptorSetVariableDescriptorCountLayoutSupport {
        max_variable_descriptor_count,
        ..Default::default()
    });
    support.supported =
        (bindings.iter().all(|binding| binding.count <= limit(binding)) && SetLayout::new(bindings).is_ok()).into();
}

pub fn create_pipeline_layout(
    _: &Device,
    info: &In<vk::PipelineLayoutCreateInfo>,
    new: New<Arc<PipelineLayout>>,
) -> Result {
    new.create(pipeline_layout(member!(info.p_set_layouts[set_layout_count]))?)
}

/// A set that the shaders do not use may be null.
pub fn pipeline_layout(sets: &[In<vk::DescriptorSetLayout>]) -> Result<Arc<PipelineLayout>> {
    Ok(PipelineLayout::new(sets.iter().map(|set| set.optional().cloned().unwrap_or_default()).collect())?)
}

pub fn create_pool(_: &Device, _: &In<vk::DescriptorPoolCreateInfo>, new: New<DescriptorPool>) -> Result {
    new.create(Pool::new())
}

pub fn reset_pool(_: &Device, pool: &mut DescriptorPool, _: vk::DescriptorPoolResetFlags) -> Result {
    pool.clear();
    Ok(())
}

pub fn allocate_sets(
    device: &Device,
    info: &In<vk::DescriptorSetAllocateInfo>,
    out: OutArray<vk::DescriptorSet>,
) -> Result {
    let layouts = member!(info.p_set_layouts[descriptor_set_count]);
    let counts = info.next::<vk::DescriptorSetVariableDescriptorCountAllocateInfo>();
    let counts = counts.map_or(&[][..], |counts| In::values(member!(counts.p_descriptor_counts[descriptor_set_count])));
    let sets = layouts.iter().enumerate().map(|(index, layout)| {
        let count = counts.get(index).copied().unwrap_or(0);
        Ok(DescriptorSet::with_variable_count(&device.driver, layout.object().clone(), count)?)
    });
    member!(info.descriptor_pool).change(|pool| pool.allocate(sets, out))
}

pub fn free_sets(_: &Device, pool: &mut DescriptorPool, sets: &[In<vk::DescriptorSet>]) -> Result {
    pool.free(sets);
    Ok(())
}
