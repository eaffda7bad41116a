//! The extensions and features on offer. One declaration answers queries and checks what a new device asks for.

mod declare;
mod images;
mod instance;
mod names;
mod pipelines;
mod rendering;
mod shaders;
mod system;
mod versions;
mod vulkan10;
mod vulkan11;
mod vulkan12;
mod vulkan13;
mod vulkan14;

use ash::vk;
pub use names::*;
pub use rendering::get_multisample_properties;

use self::declare::{Family, Features};
use crate::error::Result;
use crate::ffi::{In, Out, member};
use crate::physical::PhysicalDevice;

const FAMILIES: &[Family] = &[
    vulkan11::FAMILY,
    vulkan12::FAMILY,
    vulkan13::FAMILY,
    vulkan14::FAMILY,
    images::FAMILY,
    pipelines::FAMILY,
    rendering::FAMILY,
    shaders::FAMILY,
    system::FAMILY,
];

/// Whether an extension offers the feature with this member's name.
fn is_supported(name: &str) -> bool {
    FAMILIES.iter().any(|family| family.features.contains(&(name, true)))
}

pub fn check_features(info: &In<vk::DeviceCreateInfo>) -> Result {
    let chained = info.next::<vk::PhysicalDeviceFeatures2>().map(|chained| member!(chained.features));
    chained.or(member!(*info.p_enabled_features)).map_or(Ok(()), |features| features.check())?;
    FAMILIES.iter().try_for_each(|family| (family.check_features)(info))?;
    versions::check_features(info)
}

pub fn get_features(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceFeatures>) {
    let mut features = vk::PhysicalDeviceFeatures::default();
    features.report();
    out.set(features);
}

pub fn get_features2(_: &PhysicalDevice, out: &mut In<vk::PhysicalDeviceFeatures2>) {
    out.features.report();
    FAMILIES.iter().for_each(|family| (family.report_features)(out));
    versions::report_features(out);
}

fn report_extensions(out: &mut In<vk::PhysicalDeviceProperties2>) {
    FAMILIES.iter().for_each(|family| (family.report_properties)(out));
}

pub fn report_properties(out: &mut In<vk::PhysicalDeviceProperties2>) {
    report_extensions(out);
    pipelines::report_layered_apis(out);
    versions::report_properties(out);
}
