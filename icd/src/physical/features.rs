//! The features on offer: one table answers queries and checks what a new device asks for.

use ash::vk;

use super::{PhysicalDevice, versions};
use crate::error::{Error, Result};
use crate::ffi::{In, Out, member};

trait Features {
    fn report(&mut self);
    /// Fails if an unsupported feature is on.
    fn check(&self) -> Result;
}

macro_rules! features {
    (@implement $type:ty { $($name:ident: $supported:literal,)* }) => {
        impl Features for $type {
            fn report(&mut self) {
                $(self.$name = $supported.into();)*
            }

            fn check(&self) -> Result {
                $(check_one(stringify!($name), self.$name, $supported)?;)*
                Ok(())
            }
        }
    };
    (@list { $($name:ident: $supported:literal,)* }) => { [$((stringify!($name), $supported),)*] };
    ($core:ident $core_features:tt $($chained:ident $features:tt)*) => {
        features!(@implement vk::$core $core_features);
        $(features!(@implement vk::$chained<'_> $features);)*

        /// Whether a chained structure offers the feature with this member's name.
        pub(super) fn is_supported(name: &str) -> bool {
            [$(&features!(@list $features)[..],)*].iter().any(|list| list.contains(&(name, true)))
        }

        fn report_chain(head: &mut In<vk::PhysicalDeviceFeatures2>) {
            $(if let Some(features) = head.next_mut::<vk::$chained>() {
                features.report();
            })*
        }

        fn check_chain(head: &In<vk::DeviceCreateInfo>) -> Result {
            $(if let Some(features) = head.next::<vk::$chained>() {
                features.check()?;
            })*
            Ok(())
        }
    };
}

features! {
    PhysicalDeviceFeatures {
        robust_buffer_access: true,
        full_draw_index_uint32: true,
        image_cube_array: true,
        independent_blend: true,
        geometry_shader: true,
        tessellation_shader: true,
        sample_rate_shading: true,
        dual_src_blend: true,
        logic_op: true,
        multi_draw_indirect: true,
        draw_indirect_first_instance: true,
        depth_clamp: true,
        depth_bias_clamp: true,
        fill_mode_non_solid: true,
        depth_bounds: true,
        wide_lines: true,
        large_points: true,
        alpha_to_one: true,
        multi_viewport: true,
        sampler_anisotropy: true,
        texture_compression_etc2: true,
        texture_compression_astc_ldr: true,
        texture_compression_bc: true,
        occlusion_query_precise: true,
        pipeline_statistics_query: true,
        vertex_pipeline_stores_and_atomics: true,
        fragment_stores_and_atomics: true,
        shader_tessellation_and_geometry_point_size: true,
        shader_image_gather_extended: true,
        shader_storage_image_extended_formats: true,
        shader_storage_image_multisample: true,
        shader_storage_image_read_without_format: true,
        shader_storage_image_write_without_format: true,
        shader_uniform_buffer_array_dynamic_indexing: true,
        shader_sampled_image_array_dynamic_indexing: true,
        shader_storage_buffer_array_dynamic_indexing: true,
        shader_storage_image_array_dynamic_indexing: true,
        shader_clip_distance: true,
        shader_cull_distance: true,
        shader_float64: true,
        shader_int64: true,
        shader_int16: true,
        shader_resource_residency: false,
        shader_resource_min_lod: true,
        sparse_binding: false,
        sparse_residency_buffer: false,
        sparse_residency_image2_d: false,
        sparse_residency_image3_d: false,
        sparse_residency2_samples: false,
        sparse_residency4_samples: false,
        sparse_residency8_samples: false,
        sparse_residency16_samples: false,
        sparse_residency_aliased: false,
        variable_multisample_rate: false,
        inherited_queries: true,
    }
    PhysicalDevice16BitStorageFeatures {
        storage_buffer16_bit_access: true,
        uniform_and_storage_buffer16_bit_access: true,
        storage_push_constant16: true,
        storage_input_output16: true,
    }
    PhysicalDevice8BitStorageFeatures {
        storage_buffer8_bit_access: true,
        uniform_and_storage_buffer8_bit_access: true,
        storage_push_constant8: true,
    }
    PhysicalDevice4444FormatsFeaturesEXT {
        format_a4r4g4b4: true,
        format_a4b4g4r4: true,
    }
    PhysicalDeviceBufferDeviceAddressFeatures {
        buffer_device_address: true,
        buffer_device_address_capture_replay: false,
        buffer_device_address_multi_device: false,
    }
    PhysicalDeviceDescriptorIndexingFeatures {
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
    PhysicalDeviceDynamicRenderingFeatures {
        dynamic_rendering: true,
    }
    PhysicalDeviceDynamicRenderingLocalReadFeaturesKHR {
        dynamic_rendering_local_read: true,
    }
    PhysicalDeviceExtendedDynamicState2FeaturesEXT {
        extended_dynamic_state2: true,
        extended_dynamic_state2_logic_op: true,
        extended_dynamic_state2_patch_control_points: true,
    }
    PhysicalDeviceExtendedDynamicStateFeaturesEXT {
        extended_dynamic_state: true,
    }
    PhysicalDeviceGlobalPriorityQueryFeaturesKHR {
        global_priority_query: true,
    }
    PhysicalDeviceHostQueryResetFeatures {
        host_query_reset: true,
    }
    PhysicalDeviceImageRobustnessFeatures {
        robust_image_access: true,
    }
    PhysicalDeviceInlineUniformBlockFeatures {
        inline_uniform_block: true,
        descriptor_binding_inline_uniform_block_update_after_bind: true,
    }
    PhysicalDeviceImagelessFramebufferFeatures {
        imageless_framebuffer: true,
    }
    PhysicalDeviceIndexTypeUint8FeaturesKHR {
        index_type_uint8: true,
    }
    PhysicalDeviceLineRasterizationFeaturesKHR {
        rectangular_lines: true,
        bresenham_lines: true,
        smooth_lines: false,
        stippled_rectangular_lines: false,
        stippled_bresenham_lines: false,
        stippled_smooth_lines: false,
    }
    PhysicalDeviceMaintenance4Features {
        maintenance4: true,
    }
    PhysicalDeviceMaintenance5FeaturesKHR {
        maintenance5: true,
    }
    PhysicalDeviceMaintenance6FeaturesKHR {
        maintenance6: true,
    }
    PhysicalDeviceMultiviewFeatures {
        multiview: true,
        multiview_geometry_shader: true,
        multiview_tessellation_shader: true,
    }
    PhysicalDevicePipelineCreationCacheControlFeatures {
        pipeline_creation_cache_control: true,
    }
    PhysicalDevicePipelineRobustnessFeaturesEXT {
        pipeline_robustness: true,
    }
    PhysicalDevicePrivateDataFeatures {
        private_data: true,
    }
    PhysicalDeviceProtectedMemoryFeatures {
        protected_memory: false,
    }
    PhysicalDeviceSamplerYcbcrConversionFeatures {
        sampler_ycbcr_conversion: false,
    }
    PhysicalDeviceScalarBlockLayoutFeatures {
        scalar_block_layout: true,
    }
    PhysicalDeviceSeparateDepthStencilLayoutsFeatures {
        separate_depth_stencil_layouts: true,
    }
    PhysicalDeviceShaderAtomicInt64Features {
        shader_buffer_int64_atomics: true,
        shader_shared_int64_atomics: true,
    }
    PhysicalDeviceShaderDemoteToHelperInvocationFeatures {
        shader_demote_to_helper_invocation: true,
    }
    PhysicalDeviceShaderDrawParametersFeatures {
        shader_draw_parameters: true,
    }
    PhysicalDeviceShaderExpectAssumeFeaturesKHR {
        shader_expect_assume: true,
    }
    PhysicalDeviceShaderFloat16Int8Features {
        shader_float16: true,
        shader_int8: true,
    }
    PhysicalDeviceShaderFloatControls2FeaturesKHR {
        shader_float_controls2: true,
    }
    PhysicalDeviceShaderIntegerDotProductFeatures {
        shader_integer_dot_product: true,
    }
    PhysicalDeviceShaderSubgroupExtendedTypesFeatures {
        shader_subgroup_extended_types: true,
    }
    PhysicalDeviceShaderSubgroupRotateFeaturesKHR {
        shader_subgroup_rotate: true,
        shader_subgroup_rotate_clustered: true,
    }
    PhysicalDeviceShaderTerminateInvocationFeatures {
        shader_terminate_invocation: true,
    }
    PhysicalDeviceSubgroupSizeControlFeatures {
        subgroup_size_control: true,
        compute_full_subgroups: true,
    }
    PhysicalDeviceSynchronization2Features {
        synchronization2: true,
    }
    PhysicalDeviceTexelBufferAlignmentFeaturesEXT {
        texel_buffer_alignment: true,
    }
    PhysicalDeviceTextureCompressionASTCHDRFeatures {
        texture_compression_astc_hdr: false,
    }
    PhysicalDeviceTimelineSemaphoreFeatures {
        timeline_semaphore: true,
    }
    PhysicalDeviceUniformBufferStandardLayoutFeatures {
        uniform_buffer_standard_layout: true,
    }
    PhysicalDeviceVariablePointersFeatures {
        variable_pointers_storage_buffer: true,
        variable_pointers: true,
    }
    PhysicalDeviceVertexAttributeDivisorFeaturesKHR {
        vertex_attribute_instance_rate_divisor: true,
        vertex_attribute_instance_rate_zero_divisor: true,
    }
    PhysicalDeviceVulkanMemoryModelFeatures {
        vulkan_memory_model: true,
        vulkan_memory_model_device_scope: true,
        vulkan_memory_model_availability_visibility_chains: true,
    }
    PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures {
        shader_zero_initialize_workgroup_memory: true,
    }
}

pub(super) fn check_one(name: &str, wanted: vk::Bool32, supported: bool) -> Result {
    if wanted == vk::FALSE || supported {
        return Ok(());
    }
    Err(Error::logged(vk::Result::ERROR_FEATURE_NOT_PRESENT, format_args!("the feature {name} is not supported")))
}

pub fn check_features(info: &In<vk::DeviceCreateInfo>) -> Result {
    let chained = info.next::<vk::PhysicalDeviceFeatures2>().map(|chained| member!(chained.features));
    chained.or(member!(*info.p_enabled_features)).map_or(Ok(()), |features| features.check())?;
    check_chain(info)?;
    versions::check_features(info)
}

pub fn get_features(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceFeatures>) {
    let mut features = vk::PhysicalDeviceFeatures::default();
    features.report();
    out.set(features);
}

pub fn get_features2(_: &PhysicalDevice, out: &mut In<vk::PhysicalDeviceFeatures2>) {
    out.features.report();
    report_chain(out);
    versions::report_features(out);
}
