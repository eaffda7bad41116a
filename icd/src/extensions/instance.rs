//! The extensions of an instance.

use ash::{ext, khr};

use super::declare::extensions;
use crate::newer;

extensions! {
    [ext::debug_utils] {}
    [ext::headless_surface] {}
    [khr::device_group_creation] {}
    [khr::external_fence_capabilities] {}
    [khr::external_memory_capabilities] {}
    [khr::external_semaphore_capabilities] {}
    [khr::get_physical_device_properties2] {}
    [khr::get_surface_capabilities2] {}
    [khr::surface] {}
    [newer::surface_maintenance1, ext::surface_maintenance1] {}
    [khr::surface_protected_capabilities] {}
    [ext::swapchain_colorspace] {}
    [khr::wayland_surface] {}
    [khr::xcb_surface] {}
    [khr::xlib_surface] {}
}
