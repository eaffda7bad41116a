//! Acquiring a swapchain's images, and presenting them.

use std::time::Duration;

use ash::vk;
use scoria_driver::{Fence, Semaphore, Submission};

use super::Swapchain;
use super::presenter::Presentation;
use super::screen::Frames;
use crate::device::Device;
use crate::error::{Error, Result, Status, success_or};
use crate::execution::queue::Queue;
use crate::ffi::{In, Out, member};

pub fn acquire(
    device: &Device,
    swapchain: &Swapchain,
    timeout: u64,
    semaphore: Option<&Semaphore>,
    fence: Option<&Fence>,
    image_index: Out<u32>,
) -> Status {
    device.engine.scheduler.check()?;
    let Some(index) = swapchain.presenter.acquire(Duration::from_nanos(timeout))? else {
        return Ok(if timeout == 0 { vk::Result::NOT_READY } else { vk::Result::TIMEOUT });
    };
    image_index.set(index as u32);
    let signals = [semaphore.map(|semaphore| semaphore.signal_point(0)), fence.map(Fence::point)];
    signals.iter().flatten().for_each(|point| device.engine.scheduler.signal(point));
    swapchain.presenter.status()
}

pub fn acquire2(device: &Device, info: &In<vk::AcquireNextImageInfoKHR>, image_index: Out<u32>) -> Status {
    let (semaphore, fence) = (member!(info.semaphore).optional(), member!(info.fence).optional());
    acquire(device, member!(info.swapchain).object(), info.timeout, semaphore, fence, image_index)
}

pub fn release(_: &Device, info: &In<vk::ReleaseSwapchainImagesInfoEXT>) -> Result {
    let presenter = &member!(info.swapchain).object().presenter;
    member!(info.p_image_indices[image_index_count]).iter().for_each(|index| presenter.release(**index as usize));
    Ok(())
}

/// What `info` asks of the swapchain at `position` in its list.
fn presentation(info: &In<vk::PresentInfoKHR>, position: usize, swapchain: &Swapchain) -> Presentation {
    let mut mode = swapchain.mode.lock();
    if let Some(modes) = info.next::<vk::SwapchainPresentModeInfoEXT>() {
        *mode = *member!(modes.p_present_modes[swapchain_count])[position];
    }
    let id = info.next::<vk::PresentIdKHR>().and_then(|ids| member!(ids.p_present_ids[swapchain_count]).get(position));
    let changes = (info.next::<vk::PresentRegionsKHR>())
        .and_then(|regions| member!(regions.p_regions[swapchain_count]).get(position))
        .map(|region| member!(region.p_rectangles[rectangle_count]))
        .filter(|rectangles| !rectangles.is_empty())
        .map(|rectangles| rectangles.iter().filter_map(|changed| Frames::clip(swapchain.extent, changed)).collect());
    let index = *member!(info.p_image_indices[swapchain_count])[position] as usize;
    Presentation { index, mode: *mode, id: id.map_or(0, |id| **id), changes }
}

pub fn present(queue: &Queue, info: &In<vk::PresentInfoKHR>) -> Status {
    let semaphores = member!(info.p_wait_semaphores[wait_semaphore_count]);
    let mut waits = semaphores.iter().map(|semaphore| semaphore.object().wait_point(0));
    let fences = info.next::<vk::SwapchainPresentFenceInfoEXT>().map(|list| member!(list.p_fences[swapchain_count]));
    let mut overall = Ok(vk::Result::SUCCESS);
    for (position, swapchain) in member!(info.p_swapchains[swapchain_count]).iter().map(In::object).enumerate() {
        let submission = Submission {
            waits: waits.by_ref().collect(),
            then: Some(swapchain.presenter.present(presentation(info, position, swapchain))),
            // After this the application's objects are not needed: a swapchain shows what is queued before it goes.
            signals: fences.and_then(|fences| fences[position].optional()).map(Fence::point).into_iter().collect(),
            ..Default::default()
        };
        queue.engine.submit(queue.index, submission)?;
        let status = swapchain.presenter.status();
        info.report(position, status.unwrap_or_else(|Error(code)| code));
        if !matches!(status, Ok(vk::Result::SUCCESS)) {
            overall = overall.and(status);
        }
    }
    overall
}

pub fn wait_for_present(device: &Device, swapchain: &Swapchain, id: u64, timeout: u64) -> Status {
    let shown = swapchain.presenter.await_shown(id, Duration::from_nanos(timeout))?;
    device.engine.scheduler.check()?;
    success_or(shown, vk::Result::TIMEOUT)
}
