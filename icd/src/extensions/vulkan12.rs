//! The extensions that Vulkan 1.2 took in.

use ash::{ext, khr, vk};

use super::declare::extensions;
use crate::physical::{DESCRIPTORS, driver_properties};

extensions! {
    [ext::descriptor_indexing] {
        features vk::PhysicalDeviceDescriptorIndexingFeatures {
            shader_input_attachment_array_dynamic_indexing: true,
            shader_uniform_texel_buffer_array_dynamic_indexing: true,
            shader_storage_texel_buffer_array_dynamic_indexing: true,
            shader_uniform_buffer_array_non_uniform_indexing: true,
            shader_sampled_image_array_non_uniform_indexing: true,
            shader_storage_buffer_array_non_uniform_indexing: true,
            shader_storage_image_array_non_uniform_indexing: true,
            shader_input_attachment_array_non_uniform_indexing: true,
            shader_uniform_texel_buffer_array_non_uniform_indexing: true,
            shader_storage_texel_buffer_array_non_uniform_indexing: true,
            descriptor_binding_uniform_buffer_update_after_bind: true,
            descriptor_binding_sampled_image_update_after_bind: true,
            descriptor_binding_storage_image_update_after_bind: true,
            descriptor_binding_storage_buffer_update_after_bind: true,
            descriptor_binding_uniform_texel_buffer_update_after_bind: true,
            descriptor_binding_storage_texel_buffer_update_after_bind: true,
            descriptor_binding_update_unused_while_pending: true,
            descriptor_binding_partially_bound: true,
            descriptor_binding_variable_descriptor_count: true,
            runtime_descriptor_array: true,
        }
        properties descriptor_indexing();
    }
    [ext::host_query_reset] {
        features vk::PhysicalDeviceHostQueryResetFeatures { host_query_reset: true }
    }
    [ext::sampler_filter_minmax] {
        properties filter_minmax();
    }
    [ext::scalar_block_layout] {
        features vk::PhysicalDeviceScalarBlockLayoutFeatures { scalar_block_layout: true }
    }
    [ext::separate_stencil_usage] {}
    [ext::shader_viewport_index_layer] {}
    [khr::_8bit_storage] {
        features vk::PhysicalDevice8BitStorageFeatures {
            storage_buffer8_bit_access: true,
            uniform_and_storage_buffer8_bit_access: true,
            storage_push_constant8: true,
        }
    }
    [khr::buffer_device_address] {
        features vk::PhysicalDeviceBufferDeviceAddressFeatures {
            buffer_device_address: true,
            buffer_device_address_capture_replay: false,
            buffer_device_address_multi_device: false,
        }
    }
    [khr::create_renderpass2] {}
    [khr::depth_stencil_resolve] {
        properties resolves();
    }
    [khr::draw_indirect_count] {}
    [khr::driver_properties] {
        properties driver_properties();
    }
    [khr::image_format_list] {}
    [khr::imageless_framebuffer] {
        features vk::PhysicalDeviceImagelessFramebufferFeatures { imageless_framebuffer: true }
    }
    [khr::sampler_mirror_clamp_to_edge] {}
    [khr::separate_depth_stencil_layouts] {
        features vk::PhysicalDeviceSeparateDepthStencilLayoutsFeatures { separate_depth_stencil_layouts: true }
    }
    [khr::shader_atomic_int64] {
        features vk::PhysicalDeviceShaderAtomicInt64Features {
            shader_buffer_int64_atomics: true,
            shader_shared_int64_atomics: true,
        }
    }
    [khr::shader_float16_int8] {
        features vk::PhysicalDeviceShaderFloat16Int8Features { shader_float16: true, shader_int8: true }
    }
    [khr::shader_float_controls] {
        properties float_controls();
    }
    [khr::shader_subgroup_extended_types] {
        features vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures { shader_subgroup_extended_types: true }
    }
    [khr::spirv_1_4] {}
    [khr::timeline_semaphore] {
        features vk::PhysicalDeviceTimelineSemaphoreFeatures { timeline_semaphore: true }
        properties vk::PhysicalDeviceTimelineSemaphoreProperties::default()
            .max_timeline_semaphore_value_difference(u64::MAX);
    }
    [khr::uniform_buffer_standard_layout] {
        features vk::PhysicalDeviceUniformBufferStandardLayoutFeatures { uniform_buffer_standard_layout: true }
    }
    [khr::vulkan_memory_model] {
        features vk::PhysicalDeviceVulkanMemoryModelFeatures {
            vulkan_memory_model: true,
            vulkan_memory_model_device_scope: true,
            vulkan_memory_model_availability_visibility_chains: true,
        }
    }
}

/// Descriptors are read when a command runs, so updating them after binding costs nothing and has the same limits.
/// Buffers are gathered lane by lane, but an image instruction is repeated for each descriptor that the lanes name.
fn descriptor_indexing() -> vk::PhysicalDeviceDescriptorIndexingProperties<'static> {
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
        .max_descriptor_set_update_after_bind_uniform_buffers_dynamic(DESCRIPTORS)
        .max_descriptor_set_update_after_bind_storage_buffers_dynamic(DESCRIPTORS)
}

fn filter_minmax() -> vk::PhysicalDeviceSamplerFilterMinmaxProperties<'static> {
    vk::PhysicalDeviceSamplerFilterMinmaxProperties::default()
        .filter_minmax_single_component_formats(true)
        .filter_minmax_image_component_mapping(true)
}

fn resolves() -> vk::PhysicalDeviceDepthStencilResolveProperties<'static> {
    use vk::ResolveModeFlags as Mode;
    let exact = Mode::SAMPLE_ZERO | Mode::MIN | Mode::MAX;
    vk::PhysicalDeviceDepthStencilResolveProperties::default()
        .supported_depth_resolve_modes(exact | Mode::AVERAGE)
        .supported_stencil_resolve_modes(exact)
        .independent_resolve_none(true)
        .independent_resolve(true)
}

/// There is one arithmetic: it keeps subnormals and special values, and rounds to nearest.
fn float_controls() -> vk::PhysicalDeviceFloatControlsProperties<'static> {
    vk::PhysicalDeviceFloatControlsProperties::default()
        .denorm_behavior_independence(vk::ShaderFloatControlsIndependence::ALL)
        .rounding_mode_independence(vk::ShaderFloatControlsIndependence::ALL)
        .shader_signed_zero_inf_nan_preserve_float16(true)
        .shader_signed_zero_inf_nan_preserve_float32(true)
        .shader_signed_zero_inf_nan_preserve_float64(true)
        .shader_denorm_preserve_float16(true)
        .shader_denorm_preserve_float32(true)
        .shader_denorm_preserve_float64(true)
        .shader_rounding_mode_rte_float16(true)
        .shader_rounding_mode_rte_float32(true)
        .shader_rounding_mode_rte_float64(true)
}
