//! Instances.

use std::ffi::CStr;

use ash::vk;

use crate::debug::{Messengers, start_log};
use crate::error::{Result, Status};
use crate::extensions::{Enabled, INSTANCE_EXTENSIONS};
use crate::ffi::{Enumeration, In, New, Out, Owned, Pooled, member};
use crate::physical::{API_VERSION, PhysicalDevice};

/// The newest version of the loader's driver interface that the library follows.
const LOADER_INTERFACE: u32 = 7;

pub struct Instance {
    pub extensions: Enabled,
    pub messengers: Messengers,
    physical_device: Pooled<PhysicalDevice>,
}

impl Instance {
    pub fn offers(extension: &CStr) -> bool {
        INSTANCE_EXTENSIONS.find(extension).is_some()
    }
}

pub fn negotiate_loader_interface(version: &mut In<u32>) -> Result {
    **version = LOADER_INTERFACE.min(**version);
    Ok(())
}

pub fn create_instance(info: &In<vk::InstanceCreateInfo>, new: New<Instance>) -> Result {
    start_log();
    // A program that skips this device never creates it, so the setting for such programs is checked here.
    scoria_driver::Identity::from_env()?;
    let extensions = INSTANCE_EXTENSIONS.enable(member!(info.pp_enabled_extension_names[enabled_extension_count]))?;
    let requested_version = member!(*info.p_application_info).map_or(0, |application| application.api_version);
    let (messengers, has_debug_utils) = (Messengers::default(), extensions.contains(ash::ext::debug_utils::NAME));
    let physical_device =
        Pooled::new(PhysicalDevice { requested_version, messengers: messengers.clone(), has_debug_utils })?;
    new.create(Instance { extensions, messengers, physical_device })
}

pub fn destroy_instance(Owned(instance): Owned<Instance>) {
    drop(instance);
}

pub fn enumerate_version(version: Out<u32>) -> Result {
    version.set(API_VERSION);
    Ok(())
}

pub fn enumerate_extensions(layer: Option<&CStr>, extensions: Enumeration<vk::ExtensionProperties>) -> Status {
    INSTANCE_EXTENSIONS.enumerate(layer, extensions)
}

pub fn enumerate_layers(layers: Enumeration<vk::LayerProperties>) -> Status {
    layers.fill([])
}

pub fn enumerate_physical_devices(instance: &Instance, devices: Enumeration<vk::PhysicalDevice>) -> Status {
    devices.fill([instance.physical_device.handle()])
}

pub fn enumerate_physical_device_groups(
    instance: &Instance,
    groups: Enumeration<vk::PhysicalDeviceGroupProperties>,
) -> Status {
    groups.update(&[instance.physical_device.handle()], |group, &device| {
        group.physical_device_count = 1;
        group.physical_devices = Default::default();
        group.physical_devices[0] = device;
        group.subset_allocation = vk::FALSE;
    })
}
