//! Buffers and their views.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Buffer, BufferView, Memory};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Out, member};
use crate::resource::{image, memory};
use crate::sharing;

pub fn create_buffer(device: &Device, info: &In<vk::BufferCreateInfo>, new: New<Arc<Buffer>>) -> Result {
    memory::check_fits(info.size, "a buffer")?;
    new.create(Buffer::padded(&device.driver, info.size, sharing::buffer_padding(info))?)
}

pub fn get_requirements(_: &Device, buffer: &Arc<Buffer>, out: Out<vk::MemoryRequirements>) {
    out.set(memory::requirements(buffer.footprint()));
}

pub fn get_requirements2(
    _: &Device,
    info: &In<vk::BufferMemoryRequirementsInfo2>,
    out: &mut In<vk::MemoryRequirements2>,
) {
    memory::report_requirements(member!(info.buffer).object().footprint(), out);
}

pub fn predict_requirements(
    _: &Device,
    info: &In<vk::DeviceBufferMemoryRequirements>,
    out: &mut In<vk::MemoryRequirements2>,
) {
    let size = member!(*info.p_create_info).map_or(0, |it| it.size.saturating_add(sharing::buffer_padding(it)));
    memory::report_requirements(size, out);
}

pub fn bind_memory(_: &Device, buffer: &Arc<Buffer>, memory: &Arc<Memory>, offset: u64) -> Result {
    Ok(buffer.bind(memory.clone(), offset)?)
}

pub fn bind_memory2(device: &Device, infos: &[In<vk::BindBufferMemoryInfo>]) -> Result {
    memory::bind_each(infos, |info| {
        bind_memory(device, member!(info.buffer).object(), member!(info.memory).object(), info.memory_offset)
    })
}

/// Shaders use the host's addresses.
pub fn get_address(device: &Device, info: &In<vk::BufferDeviceAddressInfo>) -> u64 {
    member!(info.buffer).object().device_address(&device.driver)
}

/// For a buffer or for memory. Zero says that addresses cannot be captured and replayed.
pub fn get_capture_address<Info>(_: &Device, _: &In<Info>) -> u64 {
    0
}

pub fn create_view(device: &Device, info: &In<vk::BufferViewCreateInfo>, new: New<Arc<BufferView>>) -> Result {
    let range = member!(info.buffer).object().range(info.offset, info.range);
    new.create(BufferView::new(&device.driver, range, image::format(info.format)?)?)
}
