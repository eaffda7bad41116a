//! The extensions that Vulkan 1.1 took in.

use ash::{khr, vk};
use scoria_driver::{MAX_SET_DESCRIPTORS, SUBGROUP_SIZE};

use super::declare::extensions;
use crate::physical::{heap_size, identity};

extensions! {
    [] {
        features vk::PhysicalDeviceProtectedMemoryFeatures { protected_memory: false }
        properties vk::PhysicalDeviceProtectedMemoryProperties::default();
        properties identity();
        properties subgroups();
    }
    [khr::_16bit_storage] {
        features vk::PhysicalDevice16BitStorageFeatures {
            storage_buffer16_bit_access: true,
            uniform_and_storage_buffer16_bit_access: true,
            storage_push_constant16: true,
            storage_input_output16: true,
        }
    }
    [khr::bind_memory2] {}
    [khr::dedicated_allocation] {}
    [khr::descriptor_update_template] {}
    [khr::device_group] {}
    [khr::external_fence] {}
    [khr::external_memory] {}
    [khr::external_semaphore] {}
    [khr::get_memory_requirements2] {}
    [khr::maintenance1] {}
    [khr::maintenance2] {
        properties vk::PhysicalDevicePointClippingProperties::default()
            .point_clipping_behavior(vk::PointClippingBehavior::ALL_CLIP_PLANES);
    }
    [khr::maintenance3] {
        properties vk::PhysicalDeviceMaintenance3Properties::default()
            .max_per_set_descriptors(MAX_SET_DESCRIPTORS)
            .max_memory_allocation_size(heap_size());
    }
    [khr::multiview] {
        features vk::PhysicalDeviceMultiviewFeatures {
            multiview: true,
            multiview_geometry_shader: true,
            multiview_tessellation_shader: true,
        }
        properties vk::PhysicalDeviceMultiviewProperties::default()
            .max_multiview_view_count(16)
            .max_multiview_instance_index(u32::MAX);
    }
    [khr::relaxed_block_layout] {}
    [khr::sampler_ycbcr_conversion] {
        features vk::PhysicalDeviceSamplerYcbcrConversionFeatures { sampler_ycbcr_conversion: true }
    }
    [khr::shader_draw_parameters] {
        features vk::PhysicalDeviceShaderDrawParametersFeatures { shader_draw_parameters: true }
    }
    [khr::storage_buffer_storage_class] {}
    [khr::variable_pointers] {
        features vk::PhysicalDeviceVariablePointersFeatures {
            variable_pointers_storage_buffer: true,
            variable_pointers: true,
        }
    }
}

fn subgroups() -> vk::PhysicalDeviceSubgroupProperties<'static> {
    use vk::SubgroupFeatureFlags as Class;
    let shuffles =
        Class::SHUFFLE | Class::SHUFFLE_RELATIVE | Class::QUAD | Class::ROTATE_KHR | Class::ROTATE_CLUSTERED_KHR;
    vk::PhysicalDeviceSubgroupProperties::default()
        .subgroup_size(SUBGROUP_SIZE)
        .supported_stages(vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::ALL_GRAPHICS)
        .quad_operations_in_all_stages(true)
        .supported_operations(
            Class::BASIC | Class::VOTE | Class::BALLOT | Class::ARITHMETIC | Class::CLUSTERED | shuffles,
        )
}
