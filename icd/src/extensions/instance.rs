//! The extensions of an instance.

use ash::{ext, khr};

use super::declare::extensions;

extensions! {
    [ext::headless_surface] {}
    [khr::device_group_creation] {}
    [khr::external_fence_capabilities] {}
    [khr::external_memory_capabilities] {}
    [khr::external_semaphore_capabilities] {}
    [khr::get_physical_device_properties2] {}
    [khr::get_surface_capabilities2] {}
    [khr::surface] {}
    [khr::xcb_surface] {}
    [khr::xlib_surface] {}
}
