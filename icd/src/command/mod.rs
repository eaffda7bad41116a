//! Command buffers and their pools. The commands themselves are in the modules below, by family.

mod addresses;
mod binding;
mod descriptors;
mod draw;
mod feedback;
mod query;
mod rendering;
mod state;
mod sync;
mod transfer;

use std::sync::Arc;

pub use addresses::*;
use ash::vk;
pub use binding::*;
pub use descriptors::*;
pub use draw::*;
pub use feedback::*;
pub use query::*;
pub use rendering::*;
use scoria_driver::{self as driver, BufferRange, CommandList, DescriptorSet, Recorder};
pub use state::*;
pub use sync::*;
pub use transfer::*;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::ffi::{In, New, OutArray, Pool, member};
use crate::render_pass::ActivePass;

pub type CommandPool = Pool<CommandBuffer>;

pub struct CommandBuffer {
    device: Arc<driver::Device>,
    recorder: Recorder,
    pass: Option<ActivePass>,
    /// The descriptors last pushed for graphics and for compute.
    pushed: [Option<Arc<DescriptorSet>>; 2],
    descriptor_buffers: Vec<BufferRange>,
    feedback_buffers: driver::FeedbackBuffers,
    /// Commands cannot fail, so ending the recording does.
    status: Result,
    pub recorded: Arc<CommandList>,
}

impl CommandBuffer {
    pub fn new(device: Arc<driver::Device>) -> Self {
        Self {
            device,
            recorder: Recorder::default(),
            pass: None,
            pushed: [None, None],
            descriptor_buffers: Vec::new(),
            feedback_buffers: Default::default(),
            status: Ok(()),
            recorded: Arc::default(),
        }
    }

    /// Keeps the first failure for the end of the recording.
    pub fn fail(&mut self, error: Error) {
        self.status = self.status.and(Err(error));
    }

    fn check<T>(&mut self, result: std::result::Result<T, impl Into<Error>>) -> Option<T> {
        result.map_err(|error| self.fail(error.into())).ok()
    }
}

pub fn create_pool(_: &Device, _: &In<vk::CommandPoolCreateInfo>, new: New<CommandPool>) -> Result {
    new.create(Pool::new())
}

pub fn reset_pool(_: &Device, pool: &mut CommandPool, _: vk::CommandPoolResetFlags) -> Result {
    pool.objects().try_for_each(|buffer| reset(buffer, vk::CommandBufferResetFlags::empty()))
}

/// A pool keeps no spare memory to give back.
pub fn trim_pool(_: &Device, _: &mut CommandPool, _: vk::CommandPoolTrimFlags) {}

pub fn allocate_buffers(
    device: &Device,
    info: &In<vk::CommandBufferAllocateInfo>,
    out: OutArray<vk::CommandBuffer>,
) -> Result {
    let buffers = (0..info.command_buffer_count).map(|_| Ok(CommandBuffer::new(device.driver.clone())));
    member!(info.command_pool).change(|pool| pool.allocate(buffers, out))
}

pub fn free_buffers(_: &Device, pool: &mut CommandPool, buffers: &[In<vk::CommandBuffer>]) {
    pool.free(buffers);
}

pub fn reset(buffer: &mut CommandBuffer, _: vk::CommandBufferResetFlags) -> Result {
    *buffer = CommandBuffer::new(buffer.device.clone());
    Ok(())
}

/// A secondary buffer needs no inheritance info: it finds its render pass when it runs.
pub fn begin(buffer: &mut CommandBuffer, _: &In<vk::CommandBufferBeginInfo>) -> Result {
    reset(buffer, vk::CommandBufferResetFlags::empty())
}

pub fn end(buffer: &mut CommandBuffer) -> Result {
    buffer.recorded = buffer.recorder.finish();
    buffer.status
}

pub fn execute_commands(buffer: &mut CommandBuffer, secondaries: &[In<vk::CommandBuffer>]) {
    let result =
        secondaries.iter().try_for_each(|secondary| buffer.recorder.execute(secondary.object().recorded.clone()));
    buffer.check(result);
}

/// A group has one device, so there is only one mask.
pub fn set_device_mask(_: &mut CommandBuffer, _mask: u32) {}
