//! Fences, semaphores and events.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use scoria_driver::{Event, Fence, Point, Semaphore, Until};
use smallvec::SmallVec;

use crate::device::Device;
use crate::error::{Result, Status, success_or};
use crate::ffi::{In, New, Out, member};

fn wait(device: &Device, points: impl Iterator<Item = Point>, all: bool, nanoseconds: u64) -> Status {
    let points: SmallVec<[Point; 4]> = points.collect();
    let until = if all { Until::All } else { Until::Any };
    success_or(device.engine.wait(&points, until, Duration::from_nanos(nanoseconds))?, vk::Result::TIMEOUT)
}

pub fn create_fence(_: &Device, info: &In<vk::FenceCreateInfo>, new: New<Fence>) -> Result {
    let mut fence = Fence::new(info.flags.contains(vk::FenceCreateFlags::SIGNALED));
    let export = info.next::<vk::ExportFenceCreateInfo>();
    if export.is_some_and(|export| export.handle_types.contains(vk::ExternalFenceHandleTypeFlags::OPAQUE_FD)) {
        fence.payload.share()?;
    }
    new.create(fence)
}

pub fn reset_fences(_: &Device, fences: &[In<vk::Fence>]) -> Result {
    fences.iter().for_each(|fence| fence.object().reset());
    Ok(())
}

pub fn get_fence_status(device: &Device, fence: &Fence) -> Status {
    success_or(device.engine.wait(&[fence.point()], Until::All, Duration::ZERO)?, vk::Result::NOT_READY)
}

pub fn wait_for_fences(device: &Device, fences: &[In<vk::Fence>], all: vk::Bool32, timeout: u64) -> Status {
    wait(device, fences.iter().map(|fence| fence.object().point()), all != vk::FALSE, timeout)
}

pub fn create_semaphore(_: &Device, info: &In<vk::SemaphoreCreateInfo>, new: New<Semaphore>) -> Result {
    let mut semaphore = match info.next::<vk::SemaphoreTypeCreateInfo>() {
        Some(kind) if kind.semaphore_type == vk::SemaphoreType::TIMELINE => Semaphore::timeline(kind.initial_value),
        _ => Semaphore::binary(),
    };
    let export = info.next::<vk::ExportSemaphoreCreateInfo>();
    if export.is_some_and(|export| export.handle_types.contains(vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD)) {
        semaphore.payload.share()?;
    }
    new.create(semaphore)
}

pub fn get_semaphore_value(device: &Device, semaphore: &Semaphore, value: Out<u64>) -> Result {
    value.set(semaphore.value());
    Ok(device.engine.scheduler.check()?)
}

pub fn signal_semaphore(device: &Device, info: &In<vk::SemaphoreSignalInfo>) -> Result {
    device.engine.scheduler.signal(&member!(info.semaphore).object().signal_point(info.value));
    Ok(())
}

pub fn wait_semaphores(device: &Device, info: &In<vk::SemaphoreWaitInfo>, timeout: u64) -> Status {
    let waits = member!(info.p_semaphores[semaphore_count]).iter().zip(member!(info.p_values[semaphore_count]));
    let points = waits.map(|(semaphore, value)| semaphore.object().wait_point(**value));
    wait(device, points, !info.flags.contains(vk::SemaphoreWaitFlags::ANY), timeout)
}

pub fn create_event(_: &Device, _: &In<vk::EventCreateInfo>, new: New<Arc<Event>>) -> Result {
    new.create(Arc::default())
}

pub fn get_event_status(device: &Device, event: &Arc<Event>) -> Status {
    device.engine.scheduler.check()?;
    Ok(if event.is_set() { vk::Result::EVENT_SET } else { vk::Result::EVENT_RESET })
}

pub fn set_event<const SET: bool>(device: &Device, event: &Arc<Event>) -> Result {
    device.engine.scheduler.set_event(event, SET);
    Ok(())
}
