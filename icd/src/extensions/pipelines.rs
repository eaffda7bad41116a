//! The extensions to pipelines, descriptors and commands.

use ash::{ext, khr, vk};
use scoria_driver::{DESCRIPTOR_SIZE, MAX_BOUND_SETS, MAX_NESTED_LISTS};

use super::declare::extensions;
use crate::ffi::In;
use crate::newer;
use crate::physical::{DESCRIPTORS, build_uuid};

extensions! {
    [ext::color_write_enable] {
        features vk::PhysicalDeviceColorWriteEnableFeaturesEXT { color_write_enable: true }
    }
    [ext::conditional_rendering] {
        features vk::PhysicalDeviceConditionalRenderingFeaturesEXT {
            conditional_rendering: true,
            inherited_conditional_rendering: true,
        }
    }
    [ext::descriptor_buffer] {
        features vk::PhysicalDeviceDescriptorBufferFeaturesEXT {
            descriptor_buffer: true,
            descriptor_buffer_capture_replay: false,
            descriptor_buffer_image_layout_ignored: true,
            descriptor_buffer_push_descriptors: true,
        }
        properties descriptor_buffers();
    }
    [newer::device_address_commands] {
        features newer::PhysicalDeviceDeviceAddressCommandsFeaturesKHR { device_address_commands: true }
    }
    [ext::dynamic_rendering_unused_attachments] {
        features vk::PhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT {
            dynamic_rendering_unused_attachments: true,
        }
    }
    [ext::extended_dynamic_state3] {
        features vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT {
            extended_dynamic_state3_tessellation_domain_origin: true,
            extended_dynamic_state3_depth_clamp_enable: true,
            extended_dynamic_state3_polygon_mode: true,
            extended_dynamic_state3_rasterization_samples: true,
            extended_dynamic_state3_sample_mask: true,
            extended_dynamic_state3_alpha_to_coverage_enable: true,
            extended_dynamic_state3_alpha_to_one_enable: true,
            extended_dynamic_state3_logic_op_enable: true,
            extended_dynamic_state3_color_blend_enable: true,
            extended_dynamic_state3_color_blend_equation: true,
            extended_dynamic_state3_color_write_mask: true,
            extended_dynamic_state3_rasterization_stream: true,
            extended_dynamic_state3_conservative_rasterization_mode: false,
            extended_dynamic_state3_extra_primitive_overestimation_size: false,
            extended_dynamic_state3_depth_clip_enable: true,
            extended_dynamic_state3_sample_locations_enable: true,
            extended_dynamic_state3_color_blend_advanced: true,
            extended_dynamic_state3_provoking_vertex_mode: true,
            extended_dynamic_state3_line_rasterization_mode: true,
            extended_dynamic_state3_line_stipple_enable: true,
            extended_dynamic_state3_depth_clip_negative_one_to_one: true,
            extended_dynamic_state3_viewport_w_scaling_enable: false,
            extended_dynamic_state3_viewport_swizzle: false,
            extended_dynamic_state3_coverage_to_color_enable: false,
            extended_dynamic_state3_coverage_to_color_location: false,
            extended_dynamic_state3_coverage_modulation_mode: false,
            extended_dynamic_state3_coverage_modulation_table_enable: false,
            extended_dynamic_state3_coverage_modulation_table: false,
            extended_dynamic_state3_coverage_reduction_mode: false,
            extended_dynamic_state3_representative_fragment_test_enable: false,
            extended_dynamic_state3_shading_rate_image_enable: false,
        }
        properties vk::PhysicalDeviceExtendedDynamicState3PropertiesEXT::default()
            .dynamic_primitive_topology_unrestricted(true);
    }
    [ext::graphics_pipeline_library, khr::pipeline_library] {
        features vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT { graphics_pipeline_library: true }
        properties vk::PhysicalDeviceGraphicsPipelineLibraryPropertiesEXT::default()
            .graphics_pipeline_library_fast_linking(true)
            .graphics_pipeline_library_independent_interpolation_decoration(true);
    }
    [newer::legacy_vertex_attributes] {
        features newer::PhysicalDeviceLegacyVertexAttributesFeaturesEXT { legacy_vertex_attributes: true }
        properties legacy_vertex_attributes();
    }
    [newer::maintenance7] {
        features newer::PhysicalDeviceMaintenance7FeaturesKHR { maintenance7: true }
        properties maintenance7();
    }
    [ext::multi_draw] {
        features vk::PhysicalDeviceMultiDrawFeaturesEXT { multi_draw: true }
        properties vk::PhysicalDeviceMultiDrawPropertiesEXT::default().max_multi_draw_count(u32::MAX);
    }
    [ext::mutable_descriptor_type] {
        features vk::PhysicalDeviceMutableDescriptorTypeFeaturesEXT { mutable_descriptor_type: true }
    }
    [ext::nested_command_buffer] {
        features vk::PhysicalDeviceNestedCommandBufferFeaturesEXT {
            nested_command_buffer: true,
            nested_command_buffer_rendering: true,
            nested_command_buffer_simultaneous_use: true,
        }
        properties vk::PhysicalDeviceNestedCommandBufferPropertiesEXT::default()
            .max_command_buffer_nesting_level(MAX_NESTED_LISTS);
    }
    [ext::pipeline_protected_access] {
        features vk::PhysicalDevicePipelineProtectedAccessFeaturesEXT { pipeline_protected_access: true }
    }
    [newer::primitive_restart_index] {
        features newer::PhysicalDevicePrimitiveRestartIndexFeaturesEXT { primitive_restart_index: true }
    }
    [ext::robustness2, newer::robustness2] {
        features vk::PhysicalDeviceRobustness2FeaturesEXT {
            robust_buffer_access2: true,
            robust_image_access2: true,
            null_descriptor: true,
        }
        properties vk::PhysicalDeviceRobustness2PropertiesEXT::default()
            .robust_storage_buffer_access_size_alignment(1)
            .robust_uniform_buffer_access_size_alignment(1);
    }
    [ext::shader_object] {
        features vk::PhysicalDeviceShaderObjectFeaturesEXT { shader_object: true }
        properties vk::PhysicalDeviceShaderObjectPropertiesEXT::default()
            .shader_binary_uuid(build_uuid())
            .shader_binary_version(1);
    }
    [ext::vertex_input_dynamic_state] {
        features vk::PhysicalDeviceVertexInputDynamicStateFeaturesEXT { vertex_input_dynamic_state: true }
    }
}

/// The device is not built on another API. The application's array stays as it is.
pub fn report_layered_apis(out: &mut In<vk::PhysicalDeviceProperties2>) {
    if let Some(list) = out.next_mut::<newer::PhysicalDeviceLayeredApiPropertiesListKHR>() {
        list.layered_api_count = 0;
    }
}

fn legacy_vertex_attributes() -> newer::PhysicalDeviceLegacyVertexAttributesPropertiesEXT<'static> {
    let mut properties = newer::PhysicalDeviceLegacyVertexAttributesPropertiesEXT::default();
    properties.native_unaligned_performance = vk::TRUE;
    properties
}

fn maintenance7() -> newer::PhysicalDeviceMaintenance7PropertiesKHR<'static> {
    let mut properties = newer::PhysicalDeviceMaintenance7PropertiesKHR::default();
    properties.separate_depth_stencil_attachment_access = vk::TRUE;
    properties.max_descriptor_set_total_uniform_buffers_dynamic = DESCRIPTORS;
    properties.max_descriptor_set_total_storage_buffers_dynamic = DESCRIPTORS;
    properties.max_descriptor_set_total_buffers_dynamic = 2 * DESCRIPTORS;
    properties.max_descriptor_set_update_after_bind_total_uniform_buffers_dynamic = DESCRIPTORS;
    properties.max_descriptor_set_update_after_bind_total_storage_buffers_dynamic = DESCRIPTORS;
    properties.max_descriptor_set_update_after_bind_total_buffers_dynamic = 2 * DESCRIPTORS;
    properties
}

fn descriptor_buffers() -> vk::PhysicalDeviceDescriptorBufferPropertiesEXT<'static> {
    let (size, sets, range) = (DESCRIPTOR_SIZE as usize, MAX_BOUND_SETS as u32, u32::MAX.into());
    vk::PhysicalDeviceDescriptorBufferPropertiesEXT::default()
        .combined_image_sampler_descriptor_single_array(true)
        .bufferless_push_descriptors(true)
        .descriptor_buffer_offset_alignment(DESCRIPTOR_SIZE.into())
        .max_descriptor_buffer_bindings(sets)
        .max_resource_descriptor_buffer_bindings(sets)
        .max_sampler_descriptor_buffer_bindings(sets)
        .max_embedded_immutable_sampler_bindings(sets)
        .max_embedded_immutable_samplers(1 << 15)
        .sampler_descriptor_size(size)
        .combined_image_sampler_descriptor_size(size)
        .sampled_image_descriptor_size(size)
        .storage_image_descriptor_size(size)
        .uniform_texel_buffer_descriptor_size(size)
        .robust_uniform_texel_buffer_descriptor_size(size)
        .storage_texel_buffer_descriptor_size(size)
        .robust_storage_texel_buffer_descriptor_size(size)
        .uniform_buffer_descriptor_size(size)
        .robust_uniform_buffer_descriptor_size(size)
        .storage_buffer_descriptor_size(size)
        .robust_storage_buffer_descriptor_size(size)
        .input_attachment_descriptor_size(size)
        .max_sampler_descriptor_buffer_range(range)
        .max_resource_descriptor_buffer_range(range)
        .sampler_descriptor_buffer_address_space_size(range)
        .resource_descriptor_buffer_address_space_size(range)
        .descriptor_buffer_address_space_size(range)
}
