//! Images and their views.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, Format, Image, ImageInfo, ImageView, Memory, ViewInfo};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{Enumeration, In, New, Out, member};
use crate::memory;

pub fn format(format: vk::Format) -> Result<&'static Format> {
    Ok(Format::of(format).ok_or_else(|| driver::Error::Unsupported(format!("the format {format:?}")))?)
}

pub fn create_image(_: &Device, info: &In<vk::ImageCreateInfo>, new: New<Arc<Image>>) -> Result {
    new.create(unbound_image(info)?)
}

fn unbound_image(info: &In<vk::ImageCreateInfo>) -> Result<Arc<Image>> {
    Ok(Image::new(&ImageInfo {
        image_type: info.image_type,
        format: format(info.format)?,
        extent: info.extent,
        levels: info.mip_levels,
        layers: info.array_layers,
        samples: info.samples.as_raw(),
        linear: info.tiling == vk::ImageTiling::LINEAR,
        flags: info.flags,
    })?)
}

pub fn get_requirements(_: &Device, image: &Arc<Image>, out: Out<vk::MemoryRequirements>) {
    out.set(memory::requirements(image.size()));
}

pub fn get_requirements2(
    _: &Device,
    info: &In<vk::ImageMemoryRequirementsInfo2>,
    out: &mut In<vk::MemoryRequirements2>,
) {
    memory::report_requirements(member!(info.image).object().size(), out);
}

pub fn predict_requirements(
    _: &Device,
    info: &In<vk::DeviceImageMemoryRequirements>,
    out: &mut In<vk::MemoryRequirements2>,
) {
    let image = member!(*info.p_create_info).and_then(|image| unbound_image(image).ok());
    memory::report_requirements(image.map_or(0, |image| image.size()), out);
}

pub fn get_sparse_requirements(_: &Device, _: &Arc<Image>, out: Enumeration<vk::SparseImageMemoryRequirements>) {
    out.none();
}

pub fn get_sparse_requirements2<Info>(_: &Device, _: &In<Info>, out: Enumeration<vk::SparseImageMemoryRequirements2>) {
    out.none();
}

pub fn get_subresource_layout(
    _: &Device,
    image: &Arc<Image>,
    subresource: &In<vk::ImageSubresource>,
    layout: Out<vk::SubresourceLayout>,
) {
    layout.set(subresource_layout(image, subresource));
}

pub fn get_subresource_layout2(
    _: &Device,
    image: &Arc<Image>,
    subresource: &In<vk::ImageSubresource2KHR>,
    out: &mut In<vk::SubresourceLayout2KHR>,
) {
    out.subresource_layout = subresource_layout(image, &subresource.image_subresource);
}

pub fn predict_subresource_layout(
    device: &Device,
    info: &In<vk::DeviceImageSubresourceInfoKHR>,
    out: &mut In<vk::SubresourceLayout2KHR>,
) {
    if let (Some(Ok(image)), Some(subresource)) =
        (member!(*info.p_create_info).map(unbound_image), member!(*info.p_subresource))
    {
        get_subresource_layout2(device, &image, subresource, out);
    }
}

fn subresource_layout(image: &Image, subresource: &vk::ImageSubresource) -> vk::SubresourceLayout {
    image.subresource_layout(subresource).inspect_err(|error| log::error!("{error}")).unwrap_or_default()
}

pub fn bind_memory(_: &Device, image: &Arc<Image>, memory: &Arc<Memory>, offset: u64) -> Result {
    Ok(image.bind(memory.clone(), offset)?)
}

pub fn bind_memory2(device: &Device, infos: &[In<vk::BindImageMemoryInfo>]) -> Result {
    memory::bind_each(infos, |info| {
        let alias = info.next::<vk::BindImageMemorySwapchainInfoKHR>();
        let (memory, offset) = match alias {
            Some(alias) => (member!(alias.swapchain).object().memory(alias.image_index), 0),
            None => (member!(info.memory).object(), info.memory_offset),
        };
        bind_memory(device, member!(info.image).object(), memory, offset)
    })
}

pub fn create_view(device: &Device, info: &In<vk::ImageViewCreateInfo>, new: New<Arc<ImageView>>) -> Result {
    let view = ViewInfo {
        view_type: info.view_type,
        format: format(info.format)?,
        components: info.components,
        range: info.subresource_range,
    };
    new.create(ImageView::new(&device.driver, member!(info.image).object().clone(), &view)?)
}
