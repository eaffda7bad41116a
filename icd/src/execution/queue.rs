//! Submissions.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Fence, Submission};

use super::Engine;
use crate::error::{Error, Result};
use crate::ffi::{In, member};

pub struct Queue {
    pub engine: Arc<Engine>,
    pub index: usize,
}

impl Queue {
    /// Submits the batches, with `fence` signalled by the last.
    fn submit<T>(&self, batches: &[T], fence: Option<&Fence>, convert: impl Fn(&T) -> Submission) -> Result {
        let mut submissions = batches.iter().map(convert);
        let mut last = submissions.next().unwrap_or_default();
        for next in submissions {
            self.engine.submit(self.index, std::mem::replace(&mut last, next))?;
        }
        last.signals.extend(fence.map(Fence::point));
        self.engine.submit(self.index, last)
    }
}

/// Pairs each semaphore with its value, which only a timeline needs.
fn with_values<'a>(
    semaphores: &'a [In<vk::Semaphore>],
    values: Option<&'a [In<u64>]>,
) -> impl Iterator<Item = (&'a In<vk::Semaphore>, u64)> {
    semaphores.iter().zip(In::values(values.unwrap_or_default()).iter().copied().chain(std::iter::repeat(0)))
}

pub fn submit(queue: &Queue, batches: &[In<vk::SubmitInfo>], fence: Option<&Fence>) -> Result {
    queue.submit(batches, fence, |batch| {
        let values = batch.next::<vk::TimelineSemaphoreSubmitInfo>();
        let waits = with_values(
            member!(batch.p_wait_semaphores[wait_semaphore_count]),
            values.map(|values| member!(values.p_wait_semaphore_values[wait_semaphore_value_count])),
        );
        let signals = with_values(
            member!(batch.p_signal_semaphores[signal_semaphore_count]),
            values.map(|values| member!(values.p_signal_semaphore_values[signal_semaphore_value_count])),
        );
        submission(waits, member!(batch.p_command_buffers[command_buffer_count]).iter(), signals)
    })
}

pub fn submit2(queue: &Queue, batches: &[In<vk::SubmitInfo2>], fence: Option<&Fence>) -> Result {
    fn operation<'a>(info: &'a In<vk::SemaphoreSubmitInfo>) -> (&'a In<vk::Semaphore>, u64) {
        (member!(info.semaphore), info.value)
    }
    queue.submit(batches, fence, |batch| {
        let buffers = member!(batch.p_command_buffer_infos[command_buffer_info_count]);
        submission(
            member!(batch.p_wait_semaphore_infos[wait_semaphore_info_count]).iter().map(operation),
            buffers.iter().map(|info| member!(info.command_buffer)),
            member!(batch.p_signal_semaphore_infos[signal_semaphore_info_count]).iter().map(operation),
        )
    })
}

fn submission<'a>(
    waits: impl Iterator<Item = (&'a In<vk::Semaphore>, u64)>,
    buffers: impl Iterator<Item = &'a In<vk::CommandBuffer>>,
    signals: impl Iterator<Item = (&'a In<vk::Semaphore>, u64)>,
) -> Submission {
    Submission {
        waits: waits.map(|(semaphore, value)| semaphore.object().wait_point(value)).collect(),
        commands: buffers.map(|buffer| buffer.object().recorded.clone()).collect(),
        then: None,
        signals: signals.map(|(semaphore, value)| semaphore.object().signal_point(value)).collect(),
    }
}

pub fn wait_idle(queue: &Queue) -> Result {
    queue.engine.wait_idle([queue.index])
}

pub fn bind_sparse(_: &Queue, _: &[In<vk::BindSparseInfo>], _: Option<&Fence>) -> Result {
    Err(Error::logged(vk::Result::ERROR_FEATURE_NOT_PRESENT, "sparse binding is not supported"))
}
