//! Images and their views.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, Format, Image, ImageInfo, ImageView, Memory, ViewInfo};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{Enumeration, In, New, Out, member};
use crate::resource::memory;

pub fn format(format: vk::Format) -> Result<&'static Format> {
    Ok(Format::of(format).ok_or_else(|| driver::Error::Unsupported(format!("the format {format:?}")))?)
}

pub fn is_attachment_only(usage: vk::ImageUsageFlags) -> bool {
    !usage.intersects(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE)
}

pub fn create_image(_: &Device, info: &In<vk::ImageCreateInfo>, new: New<Arc<Image>>) -> Result {
    new.create(unbound_image(info)?)
}

fn unbound_image(info: &In<vk::ImageCreateInfo>) -> Result<Arc<Image>> {
    let stencil_usage = info.next::<vk::ImageStencilUsageCreateInfo>();
    Ok(Image::new(&ImageInfo {
        image_type: info.image_type,
        format: format(info.format)?,
        extent: info.extent,
        levels: info.mip_levels,
        layers: info.array_layers,
        samples: info.samples.as_raw(),
        linear: info.tiling == vk::ImageTiling::LINEAR,
        is_attachment_only: is_attachment_only(
            info.usage | stencil_usage.map(|it| it.stencil_usage).unwrap_or_default(),
        ),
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
    let plane = info.next::<vk::ImagePlaneMemoryRequirementsInfo>().map(|plane| plane.plane_aspect);
    memory::report_requirements(memory_size(member!(info.image).object(), plane), out);
}

pub fn predict_requirements(
    _: &Device,
    info: &In<vk::DeviceImageMemoryRequirements>,
    out: &mut In<vk::MemoryRequirements2>,
) {
    let image = member!(*info.p_create_info).and_then(|image| unbound_image(image).ok());
    memory::report_requirements(image.map_or(0, |image| memory_size(&image, Some(info.plane_aspect))), out);
}

/// Of the plane, if the image is disjoint.
fn memory_size(image: &Image, plane: Option<vk::ImageAspectFlags>) -> u64 {
    plane.filter(|_| image.info.is_disjoint()).map_or_else(|| image.size(), |plane| or_logged(image.plane_size(plane)))
}

/// For the queries that cannot return an error.
fn or_logged<T: Default>(answer: driver::Result<T>) -> T {
    answer.inspect_err(|error| log::error!("{error}")).unwrap_or_default()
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
    layout.set(or_logged(image.subresource_layout(subresource)));
}

pub fn get_subresource_layout2(
    _: &Device,
    image: &Arc<Image>,
    subresource: &In<vk::ImageSubresource2KHR>,
    out: &mut In<vk::SubresourceLayout2KHR>,
) {
    out.subresource_layout = or_logged(image.subresource_layout(&subresource.image_subresource));
    if let Some(host_copy) = out.next_mut::<vk::SubresourceHostMemcpySizeEXT>() {
        host_copy.size = or_logged(image.packed_size(&subresource.image_subresource));
    }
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
        let image = member!(info.image).object();
        match info.next::<vk::BindImagePlaneMemoryInfo>().filter(|_| image.info.is_disjoint()) {
            Some(plane) => Ok(image.bind_plane(plane.plane_aspect, memory.clone(), offset)?),
            None => bind_memory(device, image, memory, offset),
        }
    })
}

pub fn create_view(device: &Device, info: &In<vk::ImageViewCreateInfo>, new: New<Arc<ImageView>>) -> Result {
    let view = ViewInfo {
        view_type: info.view_type,
        format: format(info.format)?,
        components: info.components,
        range: info.subresource_range,
        min_lod: info.next::<vk::ImageViewMinLodCreateInfoEXT>().map_or(0.0, |limit| limit.min_lod),
        slices: info.next::<vk::ImageViewSlicedCreateInfoEXT>().map(|slices| (slices.slice_offset, slices.slice_count)),
        conversion: info
            .next::<vk::SamplerYcbcrConversionInfo>()
            .and_then(|it| member!(it.conversion).optional().copied()),
    };
    new.create(ImageView::new(&device.driver, member!(info.image).object().clone(), &view)?)
}
