//! Logical devices.

use std::sync::Arc;
use std::time::Duration;

use ash::{khr, vk};
use scoria_driver::{self as driver, Scheduler, Settings, Until};

use crate::debug::Courier;
use crate::error::Result;
use crate::extensions::{DEVICE_EXTENSIONS, Enabled, check_features};
use crate::ffi::{In, New, Out, Owned, Pooled, member};
use crate::physical::{API_VERSION, PhysicalDevice};
use crate::queue::Queue;

pub struct Device {
    pub driver: Arc<driver::Device>,
    pub scheduler: Arc<Scheduler>,
    pub courier: Courier,
    pub extensions: Enabled,
    /// The newest version whose commands it gives out.
    pub version: u32,
    /// The queues of the only family.
    queues: Vec<Pooled<Queue>>,
}

pub fn create_device(physical: &PhysicalDevice, info: &In<vk::DeviceCreateInfo>, new: New<Device>) -> Result {
    let mut extensions = DEVICE_EXTENSIONS.enable(member!(info.pp_enabled_extension_names[enabled_extension_count]))?;
    extensions.add(physical.has_debug_utils.then_some(ash::ext::debug_utils::NAME));
    check_features(info)?;
    let version = if extensions.contains(khr::maintenance5::NAME) {
        physical.requested_version.min(API_VERSION)
    } else {
        API_VERSION
    };
    let has_unrestricted_depth = extensions.contains(ash::ext::depth_range_unrestricted::NAME);
    let driver = driver::Device::new(&Settings { has_unrestricted_depth, ..Settings::from_env()? })?;
    let families = member!(info.p_queue_create_infos[queue_create_info_count]);
    let queue_count = families.iter().map(|family| family.queue_count as usize).sum();
    let scheduler = Arc::new(Scheduler::new(driver.clone(), queue_count));
    let courier = Courier { monitor: driver.monitor.clone(), messengers: physical.messengers.clone() };
    let queues = (0..queue_count)
        .map(|index| Pooled::new(Queue { scheduler: scheduler.clone(), courier: courier.clone(), index }));
    new.create(Device { queues: queues.collect::<Result<_>>()?, driver, scheduler, courier, extensions, version })
}

pub fn destroy_device(Owned(device): Owned<Device>) {
    device.inspect(|device| device.courier.deliver(()));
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
    let idle: Vec<_> = (0..device.queues.len()).map(|index| device.scheduler.idle_point(index)).collect();
    device.courier.deliver(device.scheduler.wait(&idle, Until::All, Duration::MAX))?;
    Ok(())
}
