//! `VK_EXT_debug_utils`: names for the driver's messages, and the messengers that they go to.
//!
//! Vulkan allows a callback only inside one of the application's calls, and on its thread. So messages wait for the
//! next call that submits to the device, waits for it or destroys it.

use std::ffi::CString;
use std::sync::{Arc, Weak};

use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Types};
use parking_lot::Mutex;
use scoria_driver::{MessageKind, Monitor};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{Callback, In, New, Owned};
use crate::instance::Instance;
use crate::pipeline::Pipeline;

pub struct Messenger {
    _callback: Arc<Callback>,
}

/// Those of one instance.
#[derive(Clone, Default)]
pub struct Messengers(Arc<Mutex<Vec<Weak<Callback>>>>);

impl Messengers {
    fn send(&self, severity: Severity, types: Types, data: &vk::DebugUtilsMessengerCallbackDataEXT) {
        let callbacks = Vec::from_iter(self.0.lock().iter().filter_map(Weak::upgrade));
        callbacks.iter().for_each(|callback| callback.call(severity, types, data));
    }

    /// Passes on all that a device has said so far.
    pub fn deliver(&self, monitor: &Monitor) {
        for message in monitor.take_messages() {
            let (severity, types, name) = match message.kind {
                MessageKind::Print => (Severity::INFO, Types::GENERAL | Types::VALIDATION, c"SCORIA-DEBUG-PRINTF"),
                MessageKind::Fault => (Severity::ERROR, Types::VALIDATION, c"SCORIA-CHECK"),
                MessageKind::DeviceLost => (Severity::ERROR, Types::GENERAL, c"SCORIA-DEVICE-LOST"),
            };
            let text = CString::new(message.text).unwrap_or_default();
            let data = vk::DebugUtilsMessengerCallbackDataEXT::default().message_id_name(name).message(&text);
            self.send(severity, types, &data);
        }
    }
}

pub fn create_messenger(
    instance: &Instance,
    info: &In<vk::DebugUtilsMessengerCreateInfoEXT>,
    new: New<Messenger>,
) -> Result {
    let callback = Arc::new(Callback::new(info));
    let mut callbacks = instance.messengers.0.lock();
    callbacks.retain(|other| other.strong_count() > 0);
    callbacks.push(Arc::downgrade(&callback));
    new.create(Messenger { _callback: callback })
}

pub fn destroy_messenger(_: &Instance, Owned(messenger): Owned<Messenger>) {
    drop(messenger);
}

pub fn submit_message(
    instance: &Instance,
    severity: Severity,
    types: Types,
    data: &In<vk::DebugUtilsMessengerCallbackDataEXT>,
) {
    instance.messengers.send(severity, types, data);
}

/// Only the names of pipelines and shader objects appear in messages.
pub fn set_name(_: &Device, info: &In<vk::DebugUtilsObjectNameInfoEXT>) -> Result {
    let name = info.name().filter(|name| !name.is_empty()).map(|name| name.to_string_lossy());
    let set = |shader: &Arc<scoria_driver::Shader>| shader.set_name(name.as_deref());
    match info.named::<vk::Pipeline>() {
        Some(Pipeline::Compute(shader)) => set(shader),
        Some(Pipeline::Graphics(pipeline)) => pipeline.shaders().for_each(set),
        None => info.named::<vk::ShaderEXT>().into_iter().for_each(set),
    }
    Ok(())
}

/// Tags and labels are for tools that record calls.
pub fn set_tag(_: &Device, _: &In<vk::DebugUtilsObjectTagInfoEXT>) -> Result {
    Ok(())
}

pub fn label<T>(_: &T, _: &In<vk::DebugUtilsLabelEXT>) {}

pub fn end_label<T>(_: &T) {}
