//! The newer extensions to formats, images and copies.

use ash::vk;

super::names! {
    copy_memory_indirect = c"VK_KHR_copy_memory_indirect", 1;
    maintenance8 = c"VK_KHR_maintenance8", 1;
    maintenance9 = c"VK_KHR_maintenance9", 1;
    maintenance10 = c"VK_KHR_maintenance10", 1;
    unified_image_layouts = c"VK_KHR_unified_image_layouts", 1;
}

pub const COPY_IMAGE_INDIRECT_DST: vk::FormatFeatureFlags2 = vk::FormatFeatureFlags2::from_raw(1 << 59);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct StridedDeviceAddressRangeKHR {
    pub address: vk::DeviceAddress,
    pub size: vk::DeviceSize,
    pub stride: vk::DeviceSize,
}

super::structures! {
    PhysicalDeviceCopyMemoryIndirectFeaturesKHR = 1_000_549_000 {
        indirect_memory_copy: vk::Bool32,
        indirect_memory_to_image_copy: vk::Bool32,
    }
    PhysicalDeviceCopyMemoryIndirectPropertiesKHR = 1_000_426_001 { supported_queues: vk::QueueFlags }
    CopyMemoryIndirectInfoKHR = 1_000_549_002 {
        src_copy_flags: vk::Flags,
        dst_copy_flags: vk::Flags,
        copy_count: u32,
        copy_address_range: StridedDeviceAddressRangeKHR,
    }
    CopyMemoryToImageIndirectInfoKHR = 1_000_549_003 {
        src_copy_flags: vk::Flags,
        copy_count: u32,
        copy_address_range: StridedDeviceAddressRangeKHR,
        dst_image: vk::Image,
        dst_image_layout: vk::ImageLayout,
        p_image_subresources: *const vk::ImageSubresourceLayers,
    }
    PhysicalDeviceMaintenance8FeaturesKHR = 1_000_574_000 { maintenance8: vk::Bool32 }
    PhysicalDeviceMaintenance9FeaturesKHR = 1_000_584_000 { maintenance9: vk::Bool32 }
    PhysicalDeviceMaintenance9PropertiesKHR = 1_000_584_001 {
        image2_d_view_of3_d_sparse: vk::Bool32,
        default_vertex_attribute_value: i32,
    }
    QueueFamilyOwnershipTransferPropertiesKHR = 1_000_584_002 { optimal_image_transfer_to_queue_families: u32 }
    PhysicalDeviceMaintenance10FeaturesKHR = 1_000_630_000 { maintenance10: vk::Bool32 }
    PhysicalDeviceMaintenance10PropertiesKHR = 1_000_630_001 {
        rgba4_opaque_black_swizzled: vk::Bool32,
        resolve_srgb_format_applies_transfer_function: vk::Bool32,
        resolve_srgb_format_supports_transfer_function_control: vk::Bool32,
    }
    RenderingEndInfoKHR = 1_000_619_003 {}
    ResolveImageModeInfoKHR = 1_000_630_004 {
        flags: vk::Flags,
        resolve_mode: vk::ResolveModeFlags,
        stencil_resolve_mode: vk::ResolveModeFlags,
    }
    PhysicalDeviceUnifiedImageLayoutsFeaturesKHR = 1_000_527_000 {
        unified_image_layouts: vk::Bool32,
        unified_image_layouts_video: vk::Bool32,
    }
}

super::commands! {
    PFN_vkCmdCopyMemoryIndirectKHR(*const CopyMemoryIndirectInfoKHR<'static>);
    PFN_vkCmdCopyMemoryToImageIndirectKHR(*const CopyMemoryToImageIndirectInfoKHR<'static>);
    PFN_vkCmdEndRendering2KHR(*const RenderingEndInfoKHR<'static>);
}
