//! Memory that is exported as a file descriptor, or imported from one or from a host pointer.

use std::ffi::c_void;
use std::os::fd::IntoRawFd;
use std::sync::Arc;

use ash::vk::{self, ExternalMemoryFeatureFlags as Can, ExternalMemoryHandleTypeFlags as Handle};
use scoria_driver::{Memory, OVERREAD};

use super::{consume, invalid_handle};
use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Opaque, Out, member};
use crate::physical::PhysicalDevice;

/// What an imported host pointer is a multiple of: a page, as for any other memory.
pub const HOST_POINTER_ALIGNMENT: u64 = 4096;

const HOST_POINTERS: Handle =
    Handle::from_raw(Handle::HOST_ALLOCATION_EXT.as_raw() | Handle::HOST_MAPPED_FOREIGN_MEMORY_EXT.as_raw());

/// What memory with this type of handle can do, for any buffer or image.
pub fn memory_properties(handle_type: Handle) -> Option<vk::ExternalMemoryProperties> {
    let properties = vk::ExternalMemoryProperties::default().compatible_handle_types(handle_type);
    match handle_type {
        Handle::OPAQUE_FD => Some(
            properties
                .external_memory_features(Can::EXPORTABLE | Can::IMPORTABLE)
                .export_from_imported_handle_types(handle_type),
        ),
        _ => HOST_POINTERS.intersects(handle_type).then(|| properties.external_memory_features(Can::IMPORTABLE)),
    }
}

pub fn get_buffer_properties(
    _: &PhysicalDevice,
    info: &In<vk::PhysicalDeviceExternalBufferInfo>,
    out: &mut In<vk::ExternalBufferProperties>,
) {
    // A handle type is always compatible with itself.
    let unsupported = vk::ExternalMemoryProperties::default().compatible_handle_types(info.handle_type);
    out.external_memory_properties = memory_properties(info.handle_type).unwrap_or(unsupported);
}

/// The bytes that a buffer needs after its end. Memory of our own always has them, but the application's may not.
pub fn buffer_padding(info: &In<vk::BufferCreateInfo>) -> u64 {
    let external = info.next::<vk::ExternalMemoryBufferCreateInfo>();
    if external.is_some_and(|external| external.handle_types.intersects(HOST_POINTERS)) { OVERREAD } else { 0 }
}

/// Imports the memory, or allocates it so that it can be exported, if `info` asks for either.
pub fn create_memory(info: &In<vk::MemoryAllocateInfo>, new: New<Arc<Memory>>) -> Result {
    let size = info.allocation_size;
    if let Some(file) = info.next::<vk::ImportMemoryFdInfoKHR>().filter(|file| !file.handle_type.is_empty()) {
        return consume(file.fd, |descriptor| new.create(Memory::import(descriptor, size)?));
    }
    if let Some(host) = info.next::<vk::ImportMemoryHostPointerInfoEXT>().filter(|host| !host.handle_type.is_empty()) {
        check_host_pointer(host.p_host_pointer)?;
        // SAFETY: the application keeps the pages for as long as the memory, and buffers in them are padded.
        return new.create(unsafe { Memory::borrow(host.p_host_pointer.cast(), size) });
    }
    let export = info.next::<vk::ExportMemoryAllocateInfo>();
    let is_exported = export.is_some_and(|export| export.handle_types.contains(Handle::OPAQUE_FD));
    new.create(if is_exported { Memory::allocate_shared(size) } else { Memory::allocate(size) }?)
}

fn check_host_pointer(pointer: *const c_void) -> Result {
    if pointer.is_null() || !(pointer as u64).is_multiple_of(HOST_POINTER_ALIGNMENT) {
        return Err(invalid_handle(format_args!("{pointer:?} is not a pointer aligned to {HOST_POINTER_ALIGNMENT}")));
    }
    Ok(())
}

pub fn get_host_pointer_properties(
    _: &Device,
    _: Handle,
    pointer: Opaque,
    out: &mut In<vk::MemoryHostPointerPropertiesEXT>,
) -> Result {
    out.memory_type_bits = 1;
    check_host_pointer(pointer.as_ptr())
}

pub fn export_memory(_: &Device, info: &In<vk::MemoryGetFdInfoKHR>, descriptor: Out<i32>) -> Result {
    descriptor.set(member!(info.memory).object().export()?.into_raw_fd());
    Ok(())
}

/// This query is not for opaque file descriptors, and there is no other kind.
pub fn get_descriptor_properties(_: &Device, kind: Handle, _: i32, _: &mut In<vk::MemoryFdPropertiesKHR>) -> Result {
    Err(invalid_handle(format_args!("memory of handle type {kind:?} has no properties to ask for")))
}
