//! Swapchains. Their images live in files that the window system maps too, so presenting copies nothing here.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use memmap2::{Mmap, MmapMut};
use scoria_driver::{self as driver, Fence, Image, ImageInfo, Memory, Semaphore, Submission};

use super::Surface;
use super::presenter::{Frame, Presenter, Screen};
use super::x11::WindowScreen;
use crate::device::Device;
use crate::error::{Error, Result, Status};
use crate::ffi::{Enumeration, In, New, Out, Pooled, member};
use crate::image::format;
use crate::queue::Queue;

pub struct Swapchain {
    images: Vec<(Pooled<Arc<Image>>, Arc<Memory>)>,
    presenter: Presenter,
}

impl Swapchain {
    pub fn memory(&self, image_index: u32) -> &Arc<Memory> {
        &self.images[image_index as usize].1
    }
}

/// A file of `size` bytes that lives in memory, with a mapping to write it and one to read it.
fn shared_file(size: u64) -> io::Result<(File, MmapMut, Mmap)> {
    // SAFETY: the name ends with a zero.
    let descriptor = unsafe { libc::memfd_create(c"scoria-swapchain".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new. Nothing shrinks the file, and it is read only while it is not rendered to.
    unsafe {
        let file = File::from_raw_fd(descriptor);
        file.set_len(size)?;
        let (writable, readable) = (MmapMut::map_mut(&file)?, Mmap::map(&file)?);
        Ok((file, writable, readable))
    }
}

pub fn create_swapchain(_: &Device, info: &In<vk::SwapchainCreateInfoKHR>, new: New<Swapchain>) -> Result {
    let image_info = ImageInfo {
        image_type: vk::ImageType::TYPE_2D,
        format: format(info.image_format)?,
        extent: info.image_extent.into(),
        levels: 1,
        layers: info.image_array_layers,
        samples: 1,
        linear: false,
        flags: vk::ImageCreateFlags::empty(),
    };
    if image_info.format.bytes as usize != Frame::PIXEL_BYTES {
        return Err(driver::Error::Unsupported(format!("a swapchain of {:?}", info.image_format)).into());
    }
    let (mut images, mut frames, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..info.min_image_count {
        let image = Image::new(&image_info)?;
        let failure =
            |cause| Error::logged(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, format_args!("a swapchain image: {cause}"));
        let (file, writable, pixels) = shared_file(image.size() + driver::OVERREAD).map_err(failure)?;
        let memory = Memory::from_mapping(writable);
        image.bind(memory.clone(), 0)?;
        let color = vk::ImageSubresource { aspect_mask: vk::ImageAspectFlags::COLOR, ..Default::default() };
        let row_pitch = image.subresource_layout(&color)?.row_pitch as usize;
        frames.push(Frame { pixels, extent: info.image_extent, row_pitch });
        images.push((Pooled::new(image)?, memory));
        files.push(file);
    }
    let screen: Option<Box<dyn Screen>> = match member!(info.surface).object() {
        Surface::Headless => None,
        Surface::X11(window) => Some(Box::new(WindowScreen::new(window.clone(), files)?)),
    };
    let presenter = Presenter::new(screen, frames, info.present_mode == vk::PresentModeKHR::FIFO)?;
    new.create(Swapchain { images, presenter })
}

pub fn get_images(_: &Device, swapchain: &Swapchain, images: Enumeration<vk::Image>) -> Status {
    images.fill(swapchain.images.iter().map(|(image, _)| image.handle()))
}

pub fn acquire(
    device: &Device,
    swapchain: &Swapchain,
    timeout: u64,
    semaphore: Option<&Semaphore>,
    fence: Option<&Fence>,
    image_index: Out<u32>,
) -> Status {
    device.scheduler.check()?;
    let Some(index) = swapchain.presenter.acquire(Duration::from_nanos(timeout))? else {
        return Ok(if timeout == 0 { vk::Result::NOT_READY } else { vk::Result::TIMEOUT });
    };
    image_index.set(index as u32);
    let signals = [semaphore.map(|semaphore| semaphore.signal_point(0)), fence.map(Fence::point)];
    signals.iter().flatten().for_each(|point| device.scheduler.signal(point));
    swapchain.presenter.status()
}

pub fn acquire2(device: &Device, info: &In<vk::AcquireNextImageInfoKHR>, image_index: Out<u32>) -> Status {
    let (semaphore, fence) = (member!(info.semaphore).optional(), member!(info.fence).optional());
    acquire(device, member!(info.swapchain).object(), info.timeout, semaphore, fence, image_index)
}

pub fn present(queue: &Queue, info: &In<vk::PresentInfoKHR>) -> Status {
    let semaphores = member!(info.p_wait_semaphores[wait_semaphore_count]);
    let mut waits = semaphores.iter().map(|semaphore| semaphore.object().wait_point(0));
    let swapchains = member!(info.p_swapchains[swapchain_count]).iter().map(|swapchain| &swapchain.object().presenter);
    let mut overall = Ok(vk::Result::SUCCESS);
    for (position, (presenter, index)) in swapchains.zip(member!(info.p_image_indices[swapchain_count])).enumerate() {
        let then = Some(presenter.present(**index as usize));
        queue
            .scheduler
            .submit(queue.index, Submission { waits: waits.by_ref().collect(), then, ..Default::default() })?;
        let status = presenter.status();
        if !info.p_results.is_null() {
            // SAFETY: the application gives room for a result for each swapchain.
            unsafe { info.p_results.add(position).write(status.unwrap_or_else(|Error(code)| code)) };
        }
        if !matches!(status, Ok(vk::Result::SUCCESS)) {
            overall = overall.and(status);
        }
    }
    overall
}
