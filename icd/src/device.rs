//! Logical devices.

use std::sync::Arc;

use ash::{ext, khr, vk};
use scoria_driver::{self as driver, Settings};

use crate::error::Result;
use crate::execution::Engine;
use crate::execution::queue::Queue;
use crate::extensions::{DEVICE_EXTENSIONS, Enabled, check_features};
use crate::ffi::{In, New, Out, Owned, Pooled, member};
use crate::physical::{API_VERSION, PhysicalDevice};

pub struct Device {
    pub driver: Arc<driver::Device>,
    pub engine: Arc<Engine>,
    pub extensions: Enabled,
    /// The newest version whose commands it gives out.
    pub version: u32,
    /// The queues of the only family.
    queues: Vec<Pooled<Queue>>,
}

pub fn create_device(physical: &PhysicalDevice, info: &In<vk::DeviceCreateInfo>, new: New<Device>) -> Result {
    let mut extensions = DEVICE_EXTENSIONS.enable(member!(info.pp_enabled_extension_names[enabled_extension_count]))?;
    if physical.has_debug_utils {
        extensions.add(ext::debug_utils::NAME);
    }
    check_features(info)?;
    let version = if extensions.contains(khr::maintenance5::NAME) {
        physical.requested_version.min(API_VERSION)
    } else {
        API_VERSION
    };
    let has_unrestricted_depth = extensions.contains(ext::depth_range_unrestricted::NAME);
    let driver = driver::Device::new(&Settings { has_unrestricted_depth, ..Settings::from_env()? })?;
    let families = member!(info.p_queue_create_infos[queue_create_info_count]);
    let queue_count = families.iter().map(|family| family.queue_count as usize).sum();
    let engine = Arc::new(Engine::new(&driver, queue_count, physical.messengers.clone()));
    let queues = (0..queue_count).map(|index| Pooled::new(Queue { engine: engine.clone(), index }));
    new.create(Device { queues: queues.collect::<Result<_>>()?, driver, engine, extensions, version })
}

pub fn destroy_device(Owned(device): Owned<Device>) {
    drop(device);
}

/// Destroys any child of a device.
pub fn destroy<T>(_: &Device, Owned(object): Owned<T>) {
    drop(object);
}

pub fn get_queue(device: &Device, _family: u32, index: u32, queue: Out<vk::Queue>) {
    queue.set(device.queues.get(index as usize).map(Pooled::handle).unwrap_or_default());
}

pub fn get_queue2(device: &Device, info: &In<vk::DeviceQueueInfo2>, queue: Out<vk::Queue>) {
    if info.flags.is_empty() {
        get_queue(device, info.queue_family_index, info.queue_index, queue);
    } else {
        // No queue is created with flags.
        queue.set(vk::Queue::null());
    }
}

pub fn wait_idle(device: &Device) -> Result {
    device.engine.wait_idle(0..device.queues.len())
}
