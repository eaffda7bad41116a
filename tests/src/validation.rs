//! Collects what the validation layer says.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use ash::vk;

pub const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The warnings and errors that have not been reported yet.
#[derive(Default)]
pub struct Messages(Mutex<Vec<String>>);

impl Messages {
    /// Describes a messenger that writes here. `self` must outlive it and stay in place.
    pub fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }

    #[track_caller]
    pub fn assert_none(&self) {
        let messages = std::mem::take(&mut *self.0.lock().unwrap());
        assert!(messages.is_empty(), "the validation layer reported:\n{}", messages.join("\n"));
    }
}

unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user pointer is the `Messages` that outlives the messenger.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    messages.0.lock().unwrap().push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
