//! A device whose messages are heard through a debug-utils messenger.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use scoria_tests::shader::Source;
use scoria_tests::{Binding, Gpu, Options, Pass, Pipeline, driver};

use super::RGBA8;
use super::child::isolated;
use super::scene::FULL_SCREEN;

pub const TIERS: [(&str, &str); 2] = [("SCORIA_TIER", "interpret"), ("SCORIA_TIER", "jit")];

thread_local! {
    /// A callback on any other thread goes unheard.
    static HEARD: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the caller passes valid data.
    let (name, text) = unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str()) };
    if name.is_some_and(|name| name.to_bytes().starts_with(b"SCORIA")) {
        HEARD.with_borrow_mut(|heard| heard.push(text.unwrap().to_str().unwrap().into()));
    }
    vk::FALSE
}

/// A device with a messenger. The harness would take a report for a failure, so it is never dropped, and each
/// submission goes round the harness.
pub struct Listener(ManuallyDrop<Gpu>);

impl Listener {
    fn new() -> Self {
        let device_extensions = &[khr::buffer_device_address::NAME, khr::shader_non_semantic_info::NAME];
        let api_version = vk::API_VERSION_1_2;
        let gpu = Gpu::open(Options { validation: false, api_version, device_extensions, ..Options::default() });
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::ERROR | vk::DebugUtilsMessageSeverityFlagsEXT::INFO,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::GENERAL | vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(hear));
        let utils = ext::debug_utils::Instance::new(driver::loader(), &gpu.instance);
        // SAFETY: the instance is alive, and the callback needs no data.
        unsafe { utils.create_debug_utils_messenger(&info, None) }.unwrap();
        Self(ManuallyDrop::new(gpu))
    }

    pub fn named(&self, pipeline: Pipeline, name: &CStr) -> Pipeline {
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(pipeline.handle).object_name(name);
        // SAFETY: the pipeline lives as long as the device.
        unsafe { ext::debug_utils::Device::new(&self.0.instance, &self.0.device).set_debug_utils_object_name(&info) }
            .unwrap();
        pipeline
    }

    /// Gives the result of waiting for the commands, and what was heard meanwhile.
    pub fn run(&self, commands: vk::CommandBuffer) -> (VkResult<()>, Vec<String>) {
        let (gpu, buffers) = (&self.0, [commands]);
        // SAFETY: the commands are recorded, and the queue is used by one thread.
        let result = unsafe {
            let info = vk::SubmitInfo::default().command_buffers(&buffers);
            gpu.device.queue_submit(gpu.queue, &[info], vk::Fence::null()).unwrap();
            gpu.device.queue_wait_idle(gpu.queue)
        };
        (result, HEARD.take())
    }

    /// Dispatches one workgroup of a pipeline called "probe", twice.
    pub fn dispatch(&self, source: impl Into<Source>, bindings: &[Binding], pushed: u64) -> Vec<String> {
        let kernel = self.named(self.0.compute(source, bindings).build(), c"probe");
        let commands = self.0.record(|c| c.bind(&kernel).push(pushed).dispatch(1, 1, 1).barrier().dispatch(1, 1, 1));
        let (result, heard) = self.run(commands.handle);
        result.unwrap();
        heard
    }

    /// What is heard, without the name of the shader.
    pub fn faults(&self, source: impl Into<Source>, bindings: &[Binding], pushed: u64) -> Vec<String> {
        let strip = |text: String| text.strip_prefix("the compute shader of \"probe\", ").expect(&text).to_owned();
        self.dispatch(source, bindings, pushed).into_iter().map(strip).collect()
    }

    pub fn fill(&self, fragment: &str, bindings: &[Binding]) -> (VkResult<()>, Vec<String>) {
        let target = self.0.image(RGBA8, [3, 3]).build();
        let pass = Pass::new(&[target.cleared([0f32; 4])]);
        let pipeline = self.named(pass.pipeline(FULL_SCREEN, fragment).bindings(bindings).build(), c"sky");
        self.run(self.0.record(|commands| commands.pass(&pass, |c| c.bind(&pipeline).draw(3, 1, 0, 0))).handle)
    }
}

/// Runs `body` in both tiers, and gives the log, which is the same in both.
#[track_caller]
pub fn listen(setting: (&str, &str), body: impl Fn(&Listener, &Gpu)) -> String {
    let [interpreted, native] = TIERS.map(|tier| {
        isolated(&[setting, tier], || {
            let listener = Listener::new();
            body(&listener, &listener.0);
        })
    });
    assert_eq!(interpreted, native);
    native
}
