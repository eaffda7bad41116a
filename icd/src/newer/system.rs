//! The newer extensions to memory and window systems.

use ash::vk;

pub mod zero_initialize_device_memory {
    pub const NAME: &std::ffi::CStr = c"VK_EXT_zero_initialize_device_memory";
    pub const SPEC_VERSION: u32 = 1;
}

pub mod surface_maintenance1 {
    pub const NAME: &std::ffi::CStr = c"VK_KHR_surface_maintenance1";
    pub const SPEC_VERSION: u32 = 1;
}

pub mod swapchain_maintenance1 {
    pub const NAME: &std::ffi::CStr = c"VK_KHR_swapchain_maintenance1";
    pub const SPEC_VERSION: u32 = 1;
}

pub const IMAGE_LAYOUT_ZERO_INITIALIZED: vk::ImageLayout = vk::ImageLayout::from_raw(1_000_620_000);

super::structures! {
    PhysicalDeviceZeroInitializeDeviceMemoryFeaturesEXT = 1_000_620_000 { zero_initialize_device_memory: vk::Bool32 }
}

#[expect(non_camel_case_types, reason = "the table of entry points takes the command's name from its type")]
pub type PFN_vkReleaseSwapchainImagesKHR = vk::PFN_vkReleaseSwapchainImagesEXT;

#[expect(non_camel_case_types, reason = "as above")]
pub type PFN_vkGetCalibratedTimestampsEXT = vk::PFN_vkGetCalibratedTimestampsKHR;

#[expect(non_camel_case_types, reason = "as above")]
pub type PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT = vk::PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR;
