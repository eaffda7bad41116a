//! The extensions that Vulkan 1.4 took in.

use ash::{ext, khr, vk};
use scoria_driver::SUBPIXEL_BITS;

use super::declare::extensions;

/// Each push copies them all.
const MAX_PUSH_DESCRIPTORS: u32 = 32;

extensions! {
    [ext::pipeline_robustness] {
        features vk::PhysicalDevicePipelineRobustnessFeaturesEXT { pipeline_robustness: true }
        properties robustness();
    }
    [khr::dynamic_rendering_local_read] {
        features vk::PhysicalDeviceDynamicRenderingLocalReadFeaturesKHR { dynamic_rendering_local_read: true }
    }
    [khr::global_priority] {
        features vk::PhysicalDeviceGlobalPriorityQueryFeaturesKHR { global_priority_query: true }
    }
    [khr::index_type_uint8, ext::index_type_uint8] {
        features vk::PhysicalDeviceIndexTypeUint8FeaturesKHR { index_type_uint8: true }
    }
    [khr::line_rasterization, ext::line_rasterization] {
        features vk::PhysicalDeviceLineRasterizationFeaturesKHR {
            rectangular_lines: true,
            bresenham_lines: true,
            smooth_lines: true,
            stippled_rectangular_lines: true,
            stippled_bresenham_lines: true,
            stippled_smooth_lines: true,
        }
        properties vk::PhysicalDeviceLineRasterizationPropertiesKHR::default()
            .line_sub_pixel_precision_bits(SUBPIXEL_BITS);
    }
    [khr::load_store_op_none, ext::load_store_op_none] {}
    [khr::maintenance5] {
        features vk::PhysicalDeviceMaintenance5FeaturesKHR { maintenance5: true }
        properties vk::PhysicalDeviceMaintenance5PropertiesKHR::default()
            .depth_stencil_swizzle_one_support(true)
            .polygon_mode_point_size(true);
    }
    [khr::maintenance6] {
        features vk::PhysicalDeviceMaintenance6FeaturesKHR { maintenance6: true }
        properties vk::PhysicalDeviceMaintenance6PropertiesKHR::default()
            .block_texel_view_compatible_multiple_layers(true)
            .max_combined_image_sampler_descriptor_count(1);
    }
    [khr::map_memory2] {}
    [khr::push_descriptor] {
        properties vk::PhysicalDevicePushDescriptorPropertiesKHR::default().max_push_descriptors(MAX_PUSH_DESCRIPTORS);
    }
    [khr::shader_expect_assume] {
        features vk::PhysicalDeviceShaderExpectAssumeFeaturesKHR { shader_expect_assume: true }
    }
    [khr::shader_float_controls2] {
        features vk::PhysicalDeviceShaderFloatControls2FeaturesKHR { shader_float_controls2: true }
    }
    [khr::shader_subgroup_rotate] {
        features vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR {
            shader_subgroup_rotate: true,
            shader_subgroup_rotate_clustered: true,
        }
    }
    [khr::vertex_attribute_divisor, ext::vertex_attribute_divisor] {
        features vk::PhysicalDeviceVertexAttributeDivisorFeaturesKHR {
            vertex_attribute_instance_rate_divisor: true,
            vertex_attribute_instance_rate_zero_divisor: true,
        }
        properties vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default().max_vertex_attrib_divisor(u32::MAX);
        properties vk::PhysicalDeviceVertexAttributeDivisorPropertiesKHR::default()
            .max_vertex_attrib_divisor(u32::MAX)
            .supports_non_zero_first_instance(true);
    }
}

/// Every access is checked, whatever a pipeline asks for.
fn robustness() -> vk::PhysicalDevicePipelineRobustnessPropertiesEXT<'static> {
    let buffers = vk::PipelineRobustnessBufferBehaviorEXT::ROBUST_BUFFER_ACCESS;
    vk::PhysicalDevicePipelineRobustnessPropertiesEXT::default()
        .default_robustness_storage_buffers(buffers)
        .default_robustness_uniform_buffers(buffers)
        .default_robustness_vertex_inputs(buffers)
        .default_robustness_images(vk::PipelineRobustnessImageBehaviorEXT::ROBUST_IMAGE_ACCESS_2)
}
