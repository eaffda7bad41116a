//! The device's limits. Those of stages and features that it lacks are zero.

use ash::vk;
use scoria_driver::{
    LINE_WIDTH_RANGE, MAX_ANISOTROPY, MAX_BOUND_SETS, MAX_COLOR_ATTACHMENTS, MAX_DISTANCES, MAX_DYNAMIC_BUFFERS,
    MAX_FRAMEBUFFER_SIZE, MAX_IMAGE_LAYERS, MAX_IMAGE_SIZE, MAX_IMAGE_SIZE_3D, MAX_LOD_BIAS, MAX_PUSH_CONSTANTS_SIZE,
    MAX_TEXEL_BUFFER_ELEMENTS, MAX_VERTEX_BINDINGS, POINT_SIZE_RANGE, RESOURCE_ALIGNMENT, SUBPIXEL_BITS,
};

pub const SAMPLE_COUNTS: vk::SampleCountFlags = vk::SampleCountFlags::from_raw(1 | 4);
/// Of each type.
const DESCRIPTORS: u32 = 1 << 20;
const VARYING_WORDS: u32 = 128;
/// Generated code reaches a buffer by signed 32-bit offsets.
const BUFFER_RANGE: u32 = i32::MAX as u32 - 63;
const BUFFER_OFFSET_ALIGNMENT: u64 = 16;

pub fn limits() -> vk::PhysicalDeviceLimits {
    vk::PhysicalDeviceLimits {
        max_image_dimension1_d: MAX_IMAGE_SIZE,
        max_image_dimension2_d: MAX_IMAGE_SIZE,
        max_image_dimension3_d: MAX_IMAGE_SIZE_3D,
        max_image_dimension_cube: MAX_IMAGE_SIZE,
        max_image_array_layers: MAX_IMAGE_LAYERS,
        max_texel_buffer_elements: MAX_TEXEL_BUFFER_ELEMENTS,
        max_uniform_buffer_range: BUFFER_RANGE,
        max_storage_buffer_range: BUFFER_RANGE,
        max_push_constants_size: MAX_PUSH_CONSTANTS_SIZE as u32,
        max_memory_allocation_count: u32::MAX,
        max_sampler_allocation_count: 1 << 15,
        buffer_image_granularity: 1,

        max_bound_descriptor_sets: MAX_BOUND_SETS as u32,
        max_per_stage_descriptor_samplers: DESCRIPTORS,
        max_per_stage_descriptor_uniform_buffers: DESCRIPTORS,
        max_per_stage_descriptor_storage_buffers: DESCRIPTORS,
        max_per_stage_descriptor_sampled_images: DESCRIPTORS,
        max_per_stage_descriptor_storage_images: DESCRIPTORS,
        max_per_stage_descriptor_input_attachments: DESCRIPTORS,
        max_per_stage_resources: DESCRIPTORS,
        max_descriptor_set_samplers: DESCRIPTORS,
        max_descriptor_set_uniform_buffers: DESCRIPTORS,
        max_descriptor_set_uniform_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
        max_descriptor_set_storage_buffers: DESCRIPTORS,
        max_descriptor_set_storage_buffers_dynamic: MAX_DYNAMIC_BUFFERS as u32 / 2,
        max_descriptor_set_sampled_images: DESCRIPTORS,
        max_descriptor_set_storage_images: DESCRIPTORS,
        max_descriptor_set_input_attachments: DESCRIPTORS,

        max_vertex_input_attributes: 32,
        max_vertex_input_bindings: MAX_VERTEX_BINDINGS as u32,
        max_vertex_input_attribute_offset: 2047,
        max_vertex_input_binding_stride: 2048,
        max_vertex_output_components: VARYING_WORDS,
        max_fragment_input_components: VARYING_WORDS,
        max_fragment_output_attachments: MAX_COLOR_ATTACHMENTS as u32,
        max_fragment_dual_src_attachments: 1,
        max_fragment_combined_output_resources: DESCRIPTORS,
        max_compute_shared_memory_size: 32 << 10,
        max_compute_work_group_count: [65535; 3],
        max_compute_work_group_invocations: 1024,
        max_compute_work_group_size: [1024; 3],
        max_draw_indexed_index_value: u32::MAX,
        max_draw_indirect_count: u32::MAX,
        max_clip_distances: MAX_DISTANCES as u32,
        max_cull_distances: MAX_DISTANCES as u32,
        max_combined_clip_and_cull_distances: MAX_DISTANCES as u32,

        sub_texel_precision_bits: 8,
        mipmap_precision_bits: 6,
        max_sampler_lod_bias: MAX_LOD_BIAS,
        max_sampler_anisotropy: MAX_ANISOTROPY,
        min_texel_offset: -32,
        max_texel_offset: 31,
        min_texel_gather_offset: -32,
        max_texel_gather_offset: 31,

        sub_pixel_precision_bits: SUBPIXEL_BITS,
        max_viewports: 1,
        max_viewport_dimensions: [MAX_FRAMEBUFFER_SIZE; 2],
        viewport_bounds_range: [-2.0 * MAX_FRAMEBUFFER_SIZE as f32, 2.0 * MAX_FRAMEBUFFER_SIZE as f32 - 1.0],
        viewport_sub_pixel_bits: SUBPIXEL_BITS,
        min_interpolation_offset: -0.5,
        max_interpolation_offset: 0.5,
        sub_pixel_interpolation_offset_bits: 4,
        point_size_range: POINT_SIZE_RANGE,
        line_width_range: LINE_WIDTH_RANGE,
        point_size_granularity: 1.0 / 128.0,
        line_width_granularity: 1.0 / 128.0,
        strict_lines: vk::TRUE,
        standard_sample_locations: vk::TRUE,

        max_framebuffer_width: MAX_FRAMEBUFFER_SIZE,
        max_framebuffer_height: MAX_FRAMEBUFFER_SIZE,
        max_framebuffer_layers: MAX_IMAGE_LAYERS,
        max_color_attachments: MAX_COLOR_ATTACHMENTS as u32,
        framebuffer_color_sample_counts: SAMPLE_COUNTS,
        framebuffer_depth_sample_counts: SAMPLE_COUNTS,
        framebuffer_stencil_sample_counts: SAMPLE_COUNTS,
        framebuffer_no_attachments_sample_counts: SAMPLE_COUNTS,
        sampled_image_color_sample_counts: SAMPLE_COUNTS,
        sampled_image_integer_sample_counts: SAMPLE_COUNTS,
        sampled_image_depth_sample_counts: SAMPLE_COUNTS,
        sampled_image_stencil_sample_counts: SAMPLE_COUNTS,
        storage_image_sample_counts: SAMPLE_COUNTS,
        max_sample_mask_words: 1,

        min_memory_map_alignment: RESOURCE_ALIGNMENT as usize,
        min_texel_buffer_offset_alignment: BUFFER_OFFSET_ALIGNMENT,
        min_uniform_buffer_offset_alignment: BUFFER_OFFSET_ALIGNMENT,
        min_storage_buffer_offset_alignment: BUFFER_OFFSET_ALIGNMENT,
        optimal_buffer_copy_offset_alignment: RESOURCE_ALIGNMENT,
        optimal_buffer_copy_row_pitch_alignment: RESOURCE_ALIGNMENT,
        non_coherent_atom_size: RESOURCE_ALIGNMENT,

        timestamp_compute_and_graphics: vk::TRUE,
        timestamp_period: 1.0,
        discrete_queue_priorities: 2,
        ..Default::default()
    }
}
