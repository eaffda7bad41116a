//! Lists the extensions on offer, and checks those that are asked for.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::declare::Family;
use super::{FAMILIES, instance};
use crate::error::{Error, Result, Status};
use crate::ffi::{Enumeration, In, c_string};
use crate::physical::PhysicalDevice;

pub struct Extensions(&'static [Family]);

pub const INSTANCE_EXTENSIONS: Extensions = Extensions(&[instance::FAMILY]);
pub const DEVICE_EXTENSIONS: Extensions = Extensions(FAMILIES);

/// The extensions that an instance or a device was created with.
pub struct Enabled(Vec<&'static CStr>);

impl Enabled {
    pub fn contains(&self, name: &CStr) -> bool {
        self.0.contains(&name)
    }

    pub fn add(&mut self, name: &'static CStr) {
        self.0.push(name);
    }
}

impl Extensions {
    fn revisions(&self) -> impl Iterator<Item = (&'static CStr, u32)> {
        self.0.iter().flat_map(|family| family.names).copied()
    }

    pub fn find(&self, name: &CStr) -> Option<&'static CStr> {
        self.revisions().map(|(offered, _)| offered).find(|&offered| offered == name)
    }

    pub fn enable(&self, names: &[In<*const c_char>]) -> Result<Enabled> {
        let missing =
            |name| Error::logged(vk::Result::ERROR_EXTENSION_NOT_PRESENT, format_args!("{name:?} is not supported"));
        let found = names.iter().map(In::string).map(|name| self.find(name).ok_or_else(|| missing(name)));
        found.collect::<Result<_>>().map(Enabled)
    }

    pub fn enumerate(&self, layer: Option<&CStr>, extensions: Enumeration<vk::ExtensionProperties>) -> Status {
        if layer.is_some() {
            return Err(Error(vk::Result::ERROR_LAYER_NOT_PRESENT));
        }
        extensions.fill(Vec::from_iter(self.revisions().map(|(name, spec_version)| vk::ExtensionProperties {
            extension_name: c_string(&name.to_string_lossy()),
            spec_version,
        })))
    }
}

pub fn enumerate_extensions(
    _: &PhysicalDevice,
    layer: Option<&CStr>,
    extensions: Enumeration<vk::ExtensionProperties>,
) -> Status {
    DEVICE_EXTENSIONS.enumerate(layer, extensions)
}

pub fn enumerate_layers(_: &PhysicalDevice, layers: Enumeration<vk::LayerProperties>) -> Status {
    layers.fill([])
}
