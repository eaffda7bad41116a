//! `VK_KHR_device_address_commands`. The flags of an address only describe its buffer.

use ash::vk;

use super::StridedDeviceAddressRangeKHR;

super::names! {
    device_address_commands = c"VK_KHR_device_address_commands", 1;
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DeviceAddressRangeKHR {
    pub address: vk::DeviceAddress,
    pub size: vk::DeviceSize,
}

super::structures! {
    DeviceMemoryCopyKHR = 1_000_318_000 {
        src_range: DeviceAddressRangeKHR,
        src_flags: vk::Flags,
        dst_range: DeviceAddressRangeKHR,
        dst_flags: vk::Flags,
    }
    CopyDeviceMemoryInfoKHR = 1_000_318_001 { region_count: u32, p_regions: *const DeviceMemoryCopyKHR<'static> }
    DeviceMemoryImageCopyKHR = 1_000_318_002 {
        address_range: DeviceAddressRangeKHR,
        address_flags: vk::Flags,
        address_row_length: u32,
        address_image_height: u32,
        image_subresource: vk::ImageSubresourceLayers,
        image_layout: vk::ImageLayout,
        image_offset: vk::Offset3D,
        image_extent: vk::Extent3D,
    }
    CopyDeviceMemoryImageInfoKHR = 1_000_318_003 {
        image: vk::Image,
        region_count: u32,
        p_regions: *const DeviceMemoryImageCopyKHR<'static>,
    }
    PhysicalDeviceDeviceAddressCommandsFeaturesKHR = 1_000_318_006 { device_address_commands: vk::Bool32 }
    BindIndexBuffer3InfoKHR = 1_000_318_007 {
        address_range: DeviceAddressRangeKHR,
        address_flags: vk::Flags,
        index_type: vk::IndexType,
    }
    BindVertexBuffer3InfoKHR = 1_000_318_008 {
        set_stride: vk::Bool32,
        address_range: StridedDeviceAddressRangeKHR,
        address_flags: vk::Flags,
    }
    DrawIndirect2InfoKHR = 1_000_318_009 {
        address_range: StridedDeviceAddressRangeKHR,
        address_flags: vk::Flags,
        draw_count: u32,
    }
    DrawIndirectCount2InfoKHR = 1_000_318_010 {
        address_range: StridedDeviceAddressRangeKHR,
        address_flags: vk::Flags,
        count_address_range: DeviceAddressRangeKHR,
        count_address_flags: vk::Flags,
        max_draw_count: u32,
    }
    DispatchIndirect2InfoKHR = 1_000_318_011 { address_range: DeviceAddressRangeKHR, address_flags: vk::Flags }
    ConditionalRenderingBeginInfo2EXT = 1_000_318_012 {
        address_range: DeviceAddressRangeKHR,
        address_flags: vk::Flags,
        flags: vk::ConditionalRenderingFlagsEXT,
    }
    BindTransformFeedbackBuffer2InfoEXT = 1_000_318_013 {
        address_range: DeviceAddressRangeKHR,
        address_flags: vk::Flags,
    }
}

super::commands! {
    PFN_vkCmdBeginConditionalRendering2EXT(*const ConditionalRenderingBeginInfo2EXT<'static>);
    PFN_vkCmdBeginTransformFeedback2EXT(u32, u32, *const BindTransformFeedbackBuffer2InfoEXT<'static>);
    PFN_vkCmdBindIndexBuffer3KHR(*const BindIndexBuffer3InfoKHR<'static>);
    PFN_vkCmdBindTransformFeedbackBuffers2EXT(u32, u32, *const BindTransformFeedbackBuffer2InfoEXT<'static>);
    PFN_vkCmdBindVertexBuffers3KHR(u32, u32, *const BindVertexBuffer3InfoKHR<'static>);
    PFN_vkCmdCopyImageToMemoryKHR(*const CopyDeviceMemoryImageInfoKHR<'static>);
    PFN_vkCmdCopyMemoryKHR(*const CopyDeviceMemoryInfoKHR<'static>);
    PFN_vkCmdCopyMemoryToImageKHR(*const CopyDeviceMemoryImageInfoKHR<'static>);
    PFN_vkCmdCopyQueryPoolResultsToMemoryKHR(
        vk::QueryPool, u32, u32, *const StridedDeviceAddressRangeKHR, vk::Flags, vk::QueryResultFlags);
    PFN_vkCmdDispatchIndirect2KHR(*const DispatchIndirect2InfoKHR<'static>);
    PFN_vkCmdDrawIndexedIndirect2KHR(*const DrawIndirect2InfoKHR<'static>);
    PFN_vkCmdDrawIndexedIndirectCount2KHR(*const DrawIndirectCount2InfoKHR<'static>);
    PFN_vkCmdDrawIndirect2KHR(*const DrawIndirect2InfoKHR<'static>);
    PFN_vkCmdDrawIndirectByteCount2EXT(u32, u32, *const BindTransformFeedbackBuffer2InfoEXT<'static>, u32, u32);
    PFN_vkCmdDrawIndirectCount2KHR(*const DrawIndirectCount2InfoKHR<'static>);
    PFN_vkCmdEndTransformFeedback2EXT(u32, u32, *const BindTransformFeedbackBuffer2InfoEXT<'static>);
    PFN_vkCmdFillMemoryKHR(*const DeviceAddressRangeKHR, vk::Flags, u32);
    PFN_vkCmdUpdateMemoryKHR(*const DeviceAddressRangeKHR, vk::Flags, vk::DeviceSize, *const std::ffi::c_void);
}
