//! Finds entry points by name.

mod table;

use std::ffi::CStr;

use ash::{ext, vk};

use crate::device::Device;
use crate::extensions::Enabled;
use crate::ffi::Function;
use crate::instance::Instance;
use crate::physical::API_VERSION;

/// Shader objects bring the commands of these extensions too.
const WITH_SHADER_OBJECTS: [&CStr; 4] = [
    ext::extended_dynamic_state::NAME,
    ext::extended_dynamic_state2::NAME,
    ext::extended_dynamic_state3::NAME,
    ext::vertex_input_dynamic_state::NAME,
];

/// What an entry point takes as its first argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Global,
    Instance,
    PhysicalDevice,
    Device,
}

/// What brings an entry point.
#[derive(Clone, Copy)]
enum Origin {
    /// Vulkan 1.x.
    Core(u32),
    Extension(&'static CStr),
    /// Vulkan 1.x, and an extension, where the name ends with its author, such as `KHR`.
    Promoted(u32, &'static CStr),
}

struct Group {
    level: Level,
    origin: Origin,
    entries: &'static [Entry],
}

impl Group {
    fn name_of(&self, signature: &'static str) -> &'static str {
        let name = &signature["PFN_".len()..];
        match self.origin {
            // ash knows the commands of Vulkan 1.4 only by their extensions' names.
            Origin::Promoted(..) => name.trim_end_matches(|letter: char| letter.is_ascii_uppercase()),
            _ => name,
        }
    }
}

/// The name of ash's function type, and a way to get the function.
type Entry = (&'static str, fn() -> Function);

/// The entry point called `name`, if `offered` accepts its level, and the extension that the name belongs to.
fn find(name: Option<&CStr>, version: u32, offered: impl Fn(Level, Option<&CStr>) -> bool) -> Function {
    let name = name?.to_str().ok()?;
    let in_core = |minor| minor <= vk::api_version_minor(version);
    table::GROUPS.iter().find_map(|group| {
        let (name, extension) = match group.origin {
            Origin::Extension(extension) => (name, Some(extension)),
            Origin::Promoted(_, extension) if let Some(name) = without_author(name, extension) => {
                (name, Some(extension))
            }
            Origin::Core(minor) | Origin::Promoted(minor, _) => in_core(minor).then_some((name, None))?,
        };
        let (_, function) = group.entries.iter().find(|(signature, _)| group.name_of(signature) == name)?;
        offered(group.level, extension).then(function)?
    })
}

fn without_author<'a>(name: &'a str, extension: &CStr) -> Option<&'a str> {
    name.strip_suffix(extension.to_str().ok()?.split('_').nth(1)?)
}

fn allows(enabled: &Enabled, extension: Option<&CStr>) -> bool {
    extension.is_none_or(|extension| enabled.contains(extension))
}

pub fn get_instance_proc_addr(instance: Option<&Instance>, name: Option<&CStr>) -> Function {
    find(name, API_VERSION, |level, extension| match instance {
        None => level == Level::Global,
        // Which device extensions will be enabled is not known yet.
        Some(instance) => !extension.is_some_and(Instance::offers) || allows(&instance.extensions, extension),
    })
}

pub fn get_physical_device_proc_addr(_: Option<&Instance>, name: Option<&CStr>) -> Function {
    find(name, API_VERSION, |level, _| level == Level::PhysicalDevice)
}

fn get_device_proc_addr(device: &Device, name: Option<&CStr>) -> Function {
    let comes_with_shader_objects = |extension: Option<&CStr>| {
        extension.is_some_and(|name| WITH_SHADER_OBJECTS.contains(&name))
            && device.extensions.contains(ext::shader_object::NAME)
    };
    find(name, device.version, |level, extension| {
        level == Level::Device && (allows(&device.extensions, extension) || comes_with_shader_objects(extension))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exists(name: &CStr, enabled: &[&CStr]) -> bool {
        find(Some(name), vk::API_VERSION_1_1, |_, extension| {
            extension.is_none_or(|extension| enabled.contains(&extension))
        })
        .is_some()
    }

    #[test]
    fn an_alias_needs_its_extension_and_a_core_name_its_version() {
        assert!(exists(c"vkTrimCommandPool", &[]));
        assert!(!exists(c"vkTrimCommandPoolKHR", &[]));
        assert!(exists(c"vkTrimCommandPoolKHR", &[c"VK_KHR_maintenance1"]));
        assert!(exists(c"vkResetQueryPoolEXT", &[c"VK_EXT_host_query_reset"]));
        assert!(!exists(c"vkResetQueryPoolKHR", &[c"VK_EXT_host_query_reset"]));
        assert!(!exists(c"vkResetQueryPool", &[c"VK_EXT_host_query_reset"]));
    }
}
