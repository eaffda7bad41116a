//! Scoria as a Vulkan installable client driver: entry points, handles, `pNext` chains and window systems.
//!
//! Nothing here renders. An entry point converts its arguments, rewrites an old command into its newest form, and calls
//! `scoria_driver`. Entry points are ordinary Rust functions; [`ffi`] makes their C side, and [`entry_points`] lists them.
//!
//! The library trusts the application to follow Vulkan's rules for pointers and handles, and nothing else. No panic
//! leaves it, and it exports only the three functions below.

mod buffer;
mod clocks;
mod command;
mod debug;
mod descriptor;
mod device;
mod entry_points;
mod error;
mod exit;
mod extensions;
mod ffi;
mod host_copy;
mod image;
mod instance;
mod memory;
mod newer;
mod physical;
mod pipeline;
mod pool;
mod private_data;
mod query;
mod queue;
mod render_pass;
mod sampler;
mod sharing;
mod sync;
mod wsi;

use std::ffi::c_char;

use ash::vk;

use crate::ffi::Handler;

/// # Safety
/// `version` points to the newest interface version that the loader knows.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> vk::Result {
    // SAFETY: the caller's promise.
    unsafe { instance::negotiate_loader_interface.handle((version, ())) }
}

/// # Safety
/// As for `vkGetInstanceProcAddr`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller's promise.
    unsafe { entry_points::get_instance_proc_addr.handle((instance, (name, ()))) }
}

/// # Safety
/// As for `vkGetInstanceProcAddr`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vk_icdGetPhysicalDeviceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller's promise.
    unsafe { entry_points::get_physical_device_proc_addr.handle((instance, (name, ()))) }
}
