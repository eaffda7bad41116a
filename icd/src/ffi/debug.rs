//! The application's debug callbacks, and the objects that it names.

use std::ffi::CStr;

use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Types};

use super::object::ObjectHandle;
use super::{In, member};

/// A messenger's function, and the messages that it wants.
pub struct Callback {
    function: vk::PFN_vkDebugUtilsMessengerCallbackEXT,
    user_data: usize,
    severities: Severity,
    types: Types,
}

impl Callback {
    pub fn new(info: &In<vk::DebugUtilsMessengerCreateInfoEXT>) -> Self {
        Self {
            function: info.pfn_user_callback,
            user_data: info.p_user_data.expose_provenance(),
            severities: info.message_severity,
            types: info.message_type,
        }
    }

    pub fn call(&self, severity: Severity, types: Types, data: &vk::DebugUtilsMessengerCallbackDataEXT) {
        let is_wanted = self.severities.intersects(severity) && self.types.intersects(types);
        if let Some(function) = self.function.filter(|_| is_wanted) {
            // SAFETY: the application vouches for its function for as long as the messenger lives.
            unsafe { function(severity, types, data, std::ptr::with_exposed_provenance_mut(self.user_data)) };
        }
    }
}

impl In<vk::DebugUtilsObjectNameInfoEXT<'_>> {
    pub fn name(&self) -> Option<&CStr> {
        (!self.p_object_name.is_null()).then(|| member!(self.p_object_name).string())
    }

    /// The object, if it is of this type. The loader keeps instances, physical devices and surfaces to itself in some
    /// versions, so those must not be asked for.
    pub fn named<H: ObjectHandle + 'static>(&self) -> Option<&H::Object> {
        // SAFETY: a handle is 64 bits, and this one has the type that the application vouches for.
        let handle = || unsafe { self.array((&raw const self.object_handle).cast::<H>(), 1) };
        (self.object_type == H::TYPE).then(handle)?[0].optional()
    }
}
