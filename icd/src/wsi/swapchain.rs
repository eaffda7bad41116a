//! Swapchains. Their images live in files that the window system maps too, so presenting copies nothing here.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;
use scoria_driver::{self as driver, Image, ImageInfo, Memory};

use super::presenter::Presenter;
use super::screen::{Frames, Screen};
use super::{Surface, wayland, x11};
use crate::device::Device;
use crate::error::{Result, Status};
use crate::ffi::{Array, Enumeration, In, New, Pooled, member};
use crate::resource::image::format;

pub struct Swapchain {
    pub(super) presenter: Presenter,
    pub(super) extent: vk::Extent2D,
    /// The mode of the latest presentation.
    pub(super) mode: Mutex<vk::PresentModeKHR>,
    images: Vec<(Pooled<Arc<Image>>, Arc<Memory>)>,
}

impl Swapchain {
    pub fn memory(&self, image_index: u32) -> &Arc<Memory> {
        &self.images[image_index as usize].1
    }
}

pub fn create_swapchain(_: &Device, info: &In<vk::SwapchainCreateInfoKHR>, new: New<Swapchain>) -> Result {
    let is_mutable = info.flags.contains(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT);
    let image_info = ImageInfo {
        image_type: vk::ImageType::TYPE_2D,
        format: format(info.image_format)?,
        extent: info.image_extent.into(),
        levels: 1,
        layers: info.image_array_layers,
        samples: 1,
        linear: false,
        is_attachment_only: crate::resource::image::is_attachment_only(info.image_usage),
        flags: if is_mutable { vk::ImageCreateFlags::MUTABLE_FORMAT } else { vk::ImageCreateFlags::empty() },
    };
    if image_info.format.bytes as usize != Frames::PIXEL_BYTES {
        return Err(driver::Error::Unsupported(format!("a swapchain of {:?}", info.image_format)).into());
    }
    let (mut images, mut frames) =
        (Vec::new(), Frames { memories: Vec::new(), extent: info.image_extent, row_pitch: 0 });
    for _ in 0..info.min_image_count {
        let image = Image::new(&image_info)?;
        let memory = Memory::allocate_shared(image.size())?;
        image.bind(memory.clone(), 0)?;
        let color = vk::ImageSubresource { aspect_mask: vk::ImageAspectFlags::COLOR, ..Default::default() };
        frames.row_pitch = image.subresource_layout(&color)?.row_pitch as usize;
        frames.memories.push(memory.clone());
        images.push((Pooled::new(image)?, memory));
    }
    let has_alpha = info.composite_alpha != vk::CompositeAlphaFlagsKHR::OPAQUE;
    let screen: Option<Box<dyn Screen>> = match member!(info.surface).object() {
        Surface::Headless => None,
        Surface::Wayland(window) => Some(Box::new(wayland::WindowScreen::new(window, &frames, has_alpha)?)),
        Surface::X11(window) => Some(Box::new(x11::WindowScreen::new(window.clone(), frames)?)),
    };
    let presenter = Presenter::new(screen, images.len(), info.image_extent)?;
    new.create(Swapchain { presenter, extent: info.image_extent, mode: info.present_mode.into(), images })
}

pub fn get_images(_: &Device, swapchain: &Swapchain, images: Enumeration<vk::Image>) -> Status {
    images.fill(swapchain.images.iter().map(|(image, _)| image.handle()))
}

/// The metadata is a hint for colour spaces with a high dynamic range, and surfaces offer only sRGB.
pub fn set_hdr_metadata(_: &Device, _: &[In<vk::SwapchainKHR>], _: Array<vk::HdrMetadataEXT>) {}
