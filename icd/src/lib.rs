//! Scoria as a Vulkan installable client driver: entry points, handles, `pNext` chains and window systems.
//!
//! # Contract
//!
//! - Nothing here renders. An entry point converts its arguments, rewrites an old command into its newest form, and
//!   calls [`scoria_driver`], which never sees a handle.
//! - The library trusts the application to follow Vulkan's rules for pointers and handles, and nothing else.
//! - It is a guest in its process. No panic leaves it, it installs no signal handler, it calls back only on the
//!   application's thread, and it exports only the three functions below.
//!
//! # Layout
//!
//! Entry points are ordinary Rust functions, kept with the object or the family of commands that they belong to.
//!
//! | Modules | Job |
//! | --- | --- |
//! | `ffi`, `entry_points` | The C side of each function, and the table that lists them all |
//! | `physical`, `extensions`, `newer` | What the device offers, and the declarations that `ash` lacks |
//! | `instance`, `device`, `resource`, `descriptor`, `pipeline`, `render_pass`, `private_data` | Objects |
//! | `command`, `execution` | Recording, and running what was recorded |
//! | `wsi`, `sharing` | Windows, and other processes |
//! | `error`, `debug`, `exit` | Failures, messages and the end of the process |

mod command;
mod debug;
mod descriptor;
mod device;
mod entry_points;
mod error;
mod execution;
mod exit;
mod extensions;
mod ffi;
mod instance;
mod newer;
mod physical;
mod pipeline;
mod private_data;
mod render_pass;
mod resource;
mod sharing;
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
