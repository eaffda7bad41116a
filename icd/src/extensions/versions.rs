//! The structures that gather what a version of Vulkan added. Their values come from the extensions' structures.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::declare::check_one;
use super::{DEVICE_EXTENSIONS, is_supported, report_extensions};
use crate::error::Result;
use crate::ffi::{In, enumeration};
use crate::newer::{PhysicalDeviceVulkan14Features, PhysicalDeviceVulkan14Properties};
use crate::physical::{SAMPLE_COUNTS, build_uuid};

/// Inline uniform blocks are part of their sets, so only the size of a set limits them.
const INLINE_TOTAL_SIZE: u32 = scoria_driver::MAX_SET_DESCRIPTORS * scoria_driver::DESCRIPTOR_SIZE;

/// The features that stand for an extension which had no structure for them.
const STAND_INS: [(&str, &CStr); 7] = [
    ("descriptor_indexing", ext::descriptor_indexing::NAME),
    ("draw_indirect_count", khr::draw_indirect_count::NAME),
    ("push_descriptor", khr::push_descriptor::NAME),
    ("sampler_filter_minmax", ext::sampler_filter_minmax::NAME),
    ("sampler_mirror_clamp_to_edge", khr::sampler_mirror_clamp_to_edge::NAME),
    ("shader_output_layer", ext::shader_viewport_index_layer::NAME),
    ("shader_output_viewport_index", ext::shader_viewport_index_layer::NAME),
];

fn is_offered(name: &str) -> bool {
    // A broadcast is a shuffle, so its lane need not be a constant.
    name == "subgroup_broadcast_dynamic_id"
        || is_supported(name)
        || STAND_INS.iter().any(|&(feature, extension)| feature == name && DEVICE_EXTENSIONS.find(extension).is_some())
}

macro_rules! features {
    ($($type:path { $($name:ident,)* })*) => {
        pub fn report_features(head: &mut In<vk::PhysicalDeviceFeatures2>) {
            $(if let Some(features) = head.next_mut::<$type>() {
                $(features.$name = is_offered(stringify!($name)).into();)*
            })*
        }

        pub fn check_features(head: &In<vk::DeviceCreateInfo>) -> Result {
            $(if let Some(features) = head.next::<$type>() {
                $(check_one(stringify!($name), features.$name, is_offered(stringify!($name)))?;)*
            })*
            Ok(())
        }
    };
}

features! {
    vk::PhysicalDeviceVulkan11Features {
        storage_buffer16_bit_access, uniform_and_storage_buffer16_bit_access, storage_push_constant16,
        storage_input_output16, multiview, multiview_geometry_shader, multiview_tessellation_shader,
        variable_pointers_storage_buffer, variable_pointers, protected_memory, sampler_ycbcr_conversion,
        shader_draw_parameters,
    }
    vk::PhysicalDeviceVulkan12Features {
        sampler_mirror_clamp_to_edge, draw_indirect_count, storage_buffer8_bit_access,
        uniform_and_storage_buffer8_bit_access, storage_push_constant8, shader_buffer_int64_atomics,
        shader_shared_int64_atomics, shader_float16, shader_int8, descriptor_indexing,
        shader_input_attachment_array_dynamic_indexing, shader_uniform_texel_buffer_array_dynamic_indexing,
        shader_storage_texel_buffer_array_dynamic_indexing, shader_uniform_buffer_array_non_uniform_indexing,
        shader_sampled_image_array_non_uniform_indexing, shader_storage_buffer_array_non_uniform_indexing,
        shader_storage_image_array_non_uniform_indexing, shader_input_attachment_array_non_uniform_indexing,
        shader_uniform_texel_buffer_array_non_uniform_indexing, shader_storage_texel_buffer_array_non_uniform_indexing,
        descriptor_binding_uniform_buffer_update_after_bind, descriptor_binding_sampled_image_update_after_bind,
        descriptor_binding_storage_image_update_after_bind, descriptor_binding_storage_buffer_update_after_bind,
        descriptor_binding_uniform_texel_buffer_update_after_bind,
        descriptor_binding_storage_texel_buffer_update_after_bind, descriptor_binding_update_unused_while_pending,
        descriptor_binding_partially_bound, descriptor_binding_variable_descriptor_count, runtime_descriptor_array,
        sampler_filter_minmax, scalar_block_layout, imageless_framebuffer, uniform_buffer_standard_layout,
        shader_subgroup_extended_types, separate_depth_stencil_layouts, host_query_reset, timeline_semaphore,
        buffer_device_address, buffer_device_address_capture_replay, buffer_device_address_multi_device,
        vulkan_memory_model, vulkan_memory_model_device_scope, vulkan_memory_model_availability_visibility_chains,
        shader_output_viewport_index, shader_output_layer, subgroup_broadcast_dynamic_id,
    }
    vk::PhysicalDeviceVulkan13Features {
        robust_image_access, inline_uniform_block, descriptor_binding_inline_uniform_block_update_after_bind,
        pipeline_creation_cache_control, private_data, shader_demote_to_helper_invocation, shader_terminate_invocation,
        subgroup_size_control, compute_full_subgroups, synchronization2, texture_compression_astc_hdr,
        shader_zero_initialize_workgroup_memory, dynamic_rendering, shader_integer_dot_product, maintenance4,
    }
    PhysicalDeviceVulkan14Features {
        global_priority_query, shader_subgroup_rotate, shader_subgroup_rotate_clustered, shader_float_controls2,
        shader_expect_assume, rectangular_lines, bresenham_lines, smooth_lines, stippled_rectangular_lines,
        stippled_bresenham_lines, stippled_smooth_lines, vertex_attribute_instance_rate_divisor,
        vertex_attribute_instance_rate_zero_divisor, index_type_uint8, dynamic_rendering_local_read, maintenance5,
        maintenance6, pipeline_protected_access, pipeline_robustness, host_image_copy, push_descriptor,
    }
}

/// Fills a structure in the chain, if it is there: the members that are its own, and then those of each part.
macro_rules! gather {
    (@copy $whole:ident $part:ident $name:ident) => { $whole.$name = $part.$name };
    (@copy $whole:ident $part:ident $name:ident $renamed:ident) => { $whole.$renamed = $part.$name };
    ($out:ident, $type:path [$($own:ident: $value:expr),*] {
        $($part:ident { $($name:ident $(as $renamed:ident)?),* $(,)? })*
    }) => {
        if let Some(whole) = $out.next_mut::<$type>() {
            $(whole.$own = $value;)*
            $(
                let part: vk::$part = In::ask(report_extensions);
                $(gather!(@copy whole part $name $($renamed)?);)*
            )*
        }
    };
}

/// An image's bytes are the same in every layout, so the host copies in any that the device has.
const HOST_COPY_LAYOUTS: [vk::ImageLayout; 19] = {
    use vk::ImageLayout as Layout;
    [
        Layout::GENERAL,
        Layout::COLOR_ATTACHMENT_OPTIMAL,
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
        Layout::SHADER_READ_ONLY_OPTIMAL,
        Layout::TRANSFER_SRC_OPTIMAL,
        Layout::TRANSFER_DST_OPTIMAL,
        Layout::PREINITIALIZED,
        Layout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
        Layout::DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL,
        Layout::DEPTH_ATTACHMENT_OPTIMAL,
        Layout::DEPTH_READ_ONLY_OPTIMAL,
        Layout::STENCIL_ATTACHMENT_OPTIMAL,
        Layout::STENCIL_READ_ONLY_OPTIMAL,
        Layout::READ_ONLY_OPTIMAL,
        Layout::ATTACHMENT_OPTIMAL,
        Layout::RENDERING_LOCAL_READ_KHR,
        Layout::ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT,
        Layout::PRESENT_SRC_KHR,
    ]
};

/// These members include arrays of the application's, so they are filled in place.
macro_rules! report_host_copies {
    ($out:ident, $type:path) => {
        if let Some(properties) = $out.next_mut::<$type>() {
            _ = enumeration!(properties.p_copy_src_layouts[copy_src_layout_count]).fill(HOST_COPY_LAYOUTS);
            _ = enumeration!(properties.p_copy_dst_layouts[copy_dst_layout_count]).fill(HOST_COPY_LAYOUTS);
            properties.optimal_tiling_layout_uuid = build_uuid();
            properties.identical_memory_type_requirements = vk::TRUE;
        }
    };
}

pub fn report_properties(out: &mut In<vk::PhysicalDeviceProperties2>) {
    gather!(out, vk::PhysicalDeviceVulkan11Properties [] {
        PhysicalDeviceIDProperties { device_uuid, driver_uuid, device_luid, device_node_mask, device_luid_valid }
        PhysicalDeviceSubgroupProperties {
            subgroup_size, supported_stages as subgroup_supported_stages,
            supported_operations as subgroup_supported_operations,
            quad_operations_in_all_stages as subgroup_quad_operations_in_all_stages,
        }
        PhysicalDevicePointClippingProperties { point_clipping_behavior }
        PhysicalDeviceMultiviewProperties { max_multiview_view_count, max_multiview_instance_index }
        PhysicalDeviceProtectedMemoryProperties { protected_no_fault }
        PhysicalDeviceMaintenance3Properties { max_per_set_descriptors, max_memory_allocation_size }
    });
    gather!(out, vk::PhysicalDeviceVulkan12Properties [framebuffer_integer_color_sample_counts: SAMPLE_COUNTS] {
        PhysicalDeviceDriverProperties { driver_id, driver_name, driver_info, conformance_version }
        PhysicalDeviceFloatControlsProperties {
            denorm_behavior_independence, rounding_mode_independence, shader_signed_zero_inf_nan_preserve_float16,
            shader_signed_zero_inf_nan_preserve_float32, shader_signed_zero_inf_nan_preserve_float64,
            shader_denorm_preserve_float16, shader_denorm_preserve_float32, shader_denorm_preserve_float64,
            shader_denorm_flush_to_zero_float16, shader_denorm_flush_to_zero_float32,
            shader_denorm_flush_to_zero_float64, shader_rounding_mode_rte_float16, shader_rounding_mode_rte_float32,
            shader_rounding_mode_rte_float64, shader_rounding_mode_rtz_float16, shader_rounding_mode_rtz_float32,
            shader_rounding_mode_rtz_float64,
        }
        PhysicalDeviceDescriptorIndexingProperties {
            max_update_after_bind_descriptors_in_all_pools, shader_uniform_buffer_array_non_uniform_indexing_native,
            shader_sampled_image_array_non_uniform_indexing_native,
            shader_storage_buffer_array_non_uniform_indexing_native,
            shader_storage_image_array_non_uniform_indexing_native,
            shader_input_attachment_array_non_uniform_indexing_native, robust_buffer_access_update_after_bind,
            quad_divergent_implicit_lod, max_per_stage_descriptor_update_after_bind_samplers,
            max_per_stage_descriptor_update_after_bind_uniform_buffers,
            max_per_stage_descriptor_update_after_bind_storage_buffers,
            max_per_stage_descriptor_update_after_bind_sampled_images,
            max_per_stage_descriptor_update_after_bind_storage_images,
            max_per_stage_descriptor_update_after_bind_input_attachments, max_per_stage_update_after_bind_resources,
            max_descriptor_set_update_after_bind_samplers, max_descriptor_set_update_after_bind_uniform_buffers,
            max_descriptor_set_update_after_bind_uniform_buffers_dynamic,
            max_descriptor_set_update_after_bind_storage_buffers,
            max_descriptor_set_update_after_bind_storage_buffers_dynamic,
            max_descriptor_set_update_after_bind_sampled_images, max_descriptor_set_update_after_bind_storage_images,
            max_descriptor_set_update_after_bind_input_attachments,
        }
        PhysicalDeviceDepthStencilResolveProperties {
            supported_depth_resolve_modes, supported_stencil_resolve_modes, independent_resolve_none,
            independent_resolve,
        }
        PhysicalDeviceSamplerFilterMinmaxProperties {
            filter_minmax_single_component_formats, filter_minmax_image_component_mapping,
        }
        PhysicalDeviceTimelineSemaphoreProperties { max_timeline_semaphore_value_difference }
    });
    gather!(out, vk::PhysicalDeviceVulkan13Properties [max_inline_uniform_total_size: INLINE_TOTAL_SIZE] {
        PhysicalDeviceSubgroupSizeControlProperties {
            min_subgroup_size, max_subgroup_size, max_compute_workgroup_subgroups, required_subgroup_size_stages,
        }
        PhysicalDeviceInlineUniformBlockProperties {
            max_inline_uniform_block_size, max_per_stage_descriptor_inline_uniform_blocks,
            max_per_stage_descriptor_update_after_bind_inline_uniform_blocks, max_descriptor_set_inline_uniform_blocks,
            max_descriptor_set_update_after_bind_inline_uniform_blocks,
        }
        PhysicalDeviceShaderIntegerDotProductProperties {
            integer_dot_product8_bit_unsigned_accelerated, integer_dot_product8_bit_signed_accelerated,
            integer_dot_product8_bit_mixed_signedness_accelerated,
            integer_dot_product4x8_bit_packed_unsigned_accelerated,
            integer_dot_product4x8_bit_packed_signed_accelerated,
            integer_dot_product4x8_bit_packed_mixed_signedness_accelerated,
            integer_dot_product16_bit_unsigned_accelerated, integer_dot_product16_bit_signed_accelerated,
            integer_dot_product16_bit_mixed_signedness_accelerated, integer_dot_product32_bit_unsigned_accelerated,
            integer_dot_product32_bit_signed_accelerated, integer_dot_product32_bit_mixed_signedness_accelerated,
            integer_dot_product64_bit_unsigned_accelerated, integer_dot_product64_bit_signed_accelerated,
            integer_dot_product64_bit_mixed_signedness_accelerated,
            integer_dot_product_accumulating_saturating8_bit_unsigned_accelerated,
            integer_dot_product_accumulating_saturating8_bit_signed_accelerated,
            integer_dot_product_accumulating_saturating8_bit_mixed_signedness_accelerated,
            integer_dot_product_accumulating_saturating4x8_bit_packed_unsigned_accelerated,
            integer_dot_product_accumulating_saturating4x8_bit_packed_signed_accelerated,
            integer_dot_product_accumulating_saturating4x8_bit_packed_mixed_signedness_accelerated,
            integer_dot_product_accumulating_saturating16_bit_unsigned_accelerated,
            integer_dot_product_accumulating_saturating16_bit_signed_accelerated,
            integer_dot_product_accumulating_saturating16_bit_mixed_signedness_accelerated,
            integer_dot_product_accumulating_saturating32_bit_unsigned_accelerated,
            integer_dot_product_accumulating_saturating32_bit_signed_accelerated,
            integer_dot_product_accumulating_saturating32_bit_mixed_signedness_accelerated,
            integer_dot_product_accumulating_saturating64_bit_unsigned_accelerated,
            integer_dot_product_accumulating_saturating64_bit_signed_accelerated,
            integer_dot_product_accumulating_saturating64_bit_mixed_signedness_accelerated,
        }
        PhysicalDeviceTexelBufferAlignmentProperties {
            storage_texel_buffer_offset_alignment_bytes, storage_texel_buffer_offset_single_texel_alignment,
            uniform_texel_buffer_offset_alignment_bytes, uniform_texel_buffer_offset_single_texel_alignment,
        }
        PhysicalDeviceMaintenance4Properties { max_buffer_size }
    });
    gather!(out, PhysicalDeviceVulkan14Properties [
        dynamic_rendering_local_read_depth_stencil_attachments: vk::TRUE,
        dynamic_rendering_local_read_multisampled_attachments: vk::TRUE
    ] {
        PhysicalDeviceLineRasterizationPropertiesKHR { line_sub_pixel_precision_bits }
        PhysicalDeviceVertexAttributeDivisorPropertiesKHR { max_vertex_attrib_divisor, supports_non_zero_first_instance }
        PhysicalDevicePushDescriptorPropertiesKHR { max_push_descriptors }
        PhysicalDeviceMaintenance5PropertiesKHR {
            early_fragment_multisample_coverage_after_sample_counting,
            early_fragment_sample_mask_test_before_sample_counting, depth_stencil_swizzle_one_support,
            polygon_mode_point_size, non_strict_single_pixel_wide_lines_use_parallelogram,
            non_strict_wide_lines_use_parallelogram,
        }
        PhysicalDeviceMaintenance6PropertiesKHR {
            block_texel_view_compatible_multiple_layers, max_combined_image_sampler_descriptor_count,
            fragment_shading_rate_clamp_combiner_inputs,
        }
        PhysicalDevicePipelineRobustnessPropertiesEXT {
            default_robustness_storage_buffers, default_robustness_uniform_buffers, default_robustness_vertex_inputs,
            default_robustness_images,
        }
    });
    report_host_copies!(out, PhysicalDeviceVulkan14Properties);
    report_host_copies!(out, vk::PhysicalDeviceHostImageCopyPropertiesEXT);
}
