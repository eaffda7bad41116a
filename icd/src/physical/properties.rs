//! The device's identity.

use ash::vk;

use super::PhysicalDevice;
use super::limits::limits;
use crate::ffi::{In, Out, c_string};

pub const API_VERSION: u32 = vk::make_api_version(0, 1, 4, 303);
/// Scoria has no registered vendor or driver ID, and uses nobody else's.
pub const VENDOR_ID: u32 = 0;
pub const DEVICE_ID: u32 = 0;
const NAME: &str = "Scoria";
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn uuid(text: &str) -> [u8; vk::UUID_SIZE] {
    let mut uuid = [0; vk::UUID_SIZE];
    uuid.iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
    uuid
}

/// Differs between builds whose caches do not suit each other.
pub fn build_uuid() -> [u8; vk::UUID_SIZE] {
    std::array::from_fn(|index| scoria_driver::build_id().bytes()[index])
}

/// A setting that is not valid has already failed the creation of the instance.
fn claimed() -> scoria_driver::Identity {
    scoria_driver::Identity::from_env().unwrap_or_default()
}

fn properties() -> vk::PhysicalDeviceProperties {
    let [major, minor, patch] =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
            .map(|number| number.parse().expect("cargo checks the version"));
    vk::PhysicalDeviceProperties {
        api_version: API_VERSION,
        driver_version: vk::make_api_version(0, major, minor, patch),
        vendor_id: VENDOR_ID,
        device_id: DEVICE_ID,
        device_type: claimed().device_type,
        device_name: c_string(NAME),
        pipeline_cache_uuid: build_uuid(),
        limits: limits(),
        sparse_properties: Default::default(),
    }
}

pub fn get_properties(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceProperties>) {
    out.set(properties());
}

pub fn get_properties2(_: &PhysicalDevice, out: &mut In<vk::PhysicalDeviceProperties2>) {
    out.properties = properties();
    crate::extensions::report_properties(out);
}

pub fn identity() -> vk::PhysicalDeviceIDProperties<'static> {
    vk::PhysicalDeviceIDProperties::default().device_uuid(uuid(NAME)).driver_uuid(build_uuid())
}

pub fn driver_properties() -> vk::PhysicalDeviceDriverProperties<'static> {
    vk::PhysicalDeviceDriverProperties {
        driver_name: c_string(NAME),
        driver_info: c_string(VERSION),
        conformance_version: claimed().conformance_version,
        ..Default::default()
    }
}
