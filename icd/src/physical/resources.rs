//! The properties of descriptors, samplers and texel buffers that came after Vulkan 1.1.

use ash::vk;
use scoria_driver::{MAX_DYNAMIC_BUFFERS, MAX_INLINE_BLOCK_SIZE};

use super::limits::DESCRIPTORS;

const INLINE_BLOCKS: u32 = 32;

/// Descriptors are read when a command runs, so updating them after binding costs nothing and has the same limits.
/// Buffers are gathered lane by lane, but an image instruction is repeated for each descriptor that the lanes name.
pub fn descriptor_indexing() -> vk::PhysicalDeviceDescriptorIndexingProperties<'static> {
    vk::PhysicalDeviceDescriptorIndexingProperties::default()
        .max_update_after_bind_descriptors_in_all_pools(u32::MAX)
        .shader_uniform_buffer_array_non_uniform_indexing_native(true)
        .shader_storage_buffer_array_non_uniform_indexing_native(true)
        .robust_buffer_access_update_after_bind(true)
        .quad_divergent_implicit_lod(true)
        .max_per_stage_update_after_bind_resources(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_samplers(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_uniform_buffers(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_storage_buffers(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_sampled_images(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_storage_images(DESCRIPTORS)
        .max_per_stage_descriptor_update_after_bind_input_attachments(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_samplers(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_uniform_buffers(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_storage_buffers(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_sampled_images(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_storage_images(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_input_attachments(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_uniform_buffers_dynamic(MAX_DYNAMIC_BUFFERS as u32 / 2)
        .max_descriptor_set_update_after_bind_storage_buffers_dynamic(MAX_DYNAMIC_BUFFERS as u32 / 2)
}

pub fn inline_uniform_blocks() -> vk::PhysicalDeviceInlineUniformBlockProperties<'static> {
    vk::PhysicalDeviceInlineUniformBlockProperties::default()
        .max_inline_uniform_block_size(MAX_INLINE_BLOCK_SIZE)
        .max_per_stage_descriptor_inline_uniform_blocks(INLINE_BLOCKS)
        .max_per_stage_descriptor_update_after_bind_inline_uniform_blocks(INLINE_BLOCKS)
        .max_descriptor_set_inline_uniform_blocks(INLINE_BLOCKS)
        .max_descriptor_set_update_after_bind_inline_uniform_blocks(INLINE_BLOCKS)
}

pub fn filter_minmax() -> vk::PhysicalDeviceSamplerFilterMinmaxProperties<'static> {
    vk::PhysicalDeviceSamplerFilterMinmaxProperties::default()
        .filter_minmax_single_component_formats(true)
        .filter_minmax_image_component_mapping(true)
}

/// Only atomics need alignment, and their texels are four bytes.
pub fn texel_buffer_alignment() -> vk::PhysicalDeviceTexelBufferAlignmentProperties<'static> {
    vk::PhysicalDeviceTexelBufferAlignmentProperties::default()
        .storage_texel_buffer_offset_alignment_bytes(4)
        .storage_texel_buffer_offset_single_texel_alignment(true)
        .uniform_texel_buffer_offset_alignment_bytes(4)
        .uniform_texel_buffer_offset_single_texel_alignment(true)
}
