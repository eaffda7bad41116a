//! The physical device: what it is, and what it can do.

mod formats;
mod limits;
mod matrices;
mod memory;
mod properties;

use ash::vk;
pub use formats::*;
pub use limits::*;
pub use matrices::get_cooperative_matrices;
pub use memory::*;
pub use properties::*;

use crate::debug::Messengers;
use crate::error::Status;
use crate::ffi::Enumeration;
use crate::newer::QueueFamilyOwnershipTransferPropertiesKHR;

/// Each queue has a thread of its own once it is used, and they share the workers.
const QUEUE_COUNT: u32 = 4;

/// Each instance has one.
pub struct PhysicalDevice {
    /// The version of Vulkan that the application is written for.
    pub requested_version: u32,
    pub messengers: Messengers,
    /// Whether its instance has `VK_EXT_debug_utils`, some of whose commands belong to devices.
    pub has_debug_utils: bool,
}

fn queue_family() -> vk::QueueFamilyProperties {
    vk::QueueFamilyProperties {
        queue_flags: vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE | vk::QueueFlags::TRANSFER,
        queue_count: QUEUE_COUNT,
        timestamp_valid_bits: 64,
        min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
    }
}

pub fn get_queue_families(_: &PhysicalDevice, families: Enumeration<vk::QueueFamilyProperties>) {
    _ = families.fill([queue_family()]);
}

pub fn get_queue_families2(_: &PhysicalDevice, families: Enumeration<vk::QueueFamilyProperties2>) {
    use vk::QueueGlobalPriorityKHR as Priority;
    // A priority is a hint. Any is accepted, and the system schedules all queues alike.
    let priorities = [Priority::LOW, Priority::MEDIUM, Priority::HIGH, Priority::REALTIME];
    _ = families.update(&[queue_family()], |out, &family| {
        out.queue_family_properties = family;
        out.set_next(vk::QueueFamilyGlobalPriorityPropertiesKHR::default().priorities(&priorities));
        // There is no other family to transfer to.
        out.set_next(QueueFamilyOwnershipTransferPropertiesKHR::default());
    });
}

/// Tools are layers, which add themselves to this list.
pub fn get_tools(_: &PhysicalDevice, tools: Enumeration<vk::PhysicalDeviceToolProperties>) -> Status {
    tools.fill([])
}
