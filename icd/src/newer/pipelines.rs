//! The newer extensions to pipelines, descriptors and commands.

use std::ffi::c_void;

use ash::vk;

super::names! {
    legacy_vertex_attributes = c"VK_EXT_legacy_vertex_attributes", 1;
    maintenance7 = c"VK_KHR_maintenance7", 1;
    primitive_restart_index = c"VK_EXT_primitive_restart_index", 1;
    robustness2 = c"VK_KHR_robustness2", 1;
}

super::structures! {
    PhysicalDeviceLegacyVertexAttributesFeaturesEXT = 1_000_495_000 { legacy_vertex_attributes: vk::Bool32 }
    PhysicalDeviceLegacyVertexAttributesPropertiesEXT = 1_000_495_001 { native_unaligned_performance: vk::Bool32 }
    PhysicalDeviceMaintenance7FeaturesKHR = 1_000_562_000 { maintenance7: vk::Bool32 }
    PhysicalDeviceMaintenance7PropertiesKHR = 1_000_562_001 {
        robust_fragment_shading_rate_attachment_access: vk::Bool32,
        separate_depth_stencil_attachment_access: vk::Bool32,
        max_descriptor_set_total_uniform_buffers_dynamic: u32,
        max_descriptor_set_total_storage_buffers_dynamic: u32,
        max_descriptor_set_total_buffers_dynamic: u32,
        max_descriptor_set_update_after_bind_total_uniform_buffers_dynamic: u32,
        max_descriptor_set_update_after_bind_total_storage_buffers_dynamic: u32,
        max_descriptor_set_update_after_bind_total_buffers_dynamic: u32,
    }
    PhysicalDeviceLayeredApiPropertiesListKHR = 1_000_562_002 { layered_api_count: u32, p_layered_apis: *mut c_void }
    PhysicalDevicePrimitiveRestartIndexFeaturesEXT = 1_000_678_000 { primitive_restart_index: vk::Bool32 }
}

super::commands! {
    PFN_vkCmdSetPrimitiveRestartIndexEXT(u32);
}
