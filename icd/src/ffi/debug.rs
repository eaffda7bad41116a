//! The application's debug callbacks.

use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Types};

use super::In;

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
