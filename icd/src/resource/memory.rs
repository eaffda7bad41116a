//! Device memory. It is the host's: always mapped, and coherent.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, Memory, RESOURCE_ALIGNMENT};

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Out, member};
use crate::physical::heap_size;
use crate::sharing;

pub fn allocate(_: &Device, info: &In<vk::MemoryAllocateInfo>, new: New<Arc<Memory>>) -> Result {
    // The kernel might promise more, and kill the process when it is used.
    check_fits(info.allocation_size, "device memory")?;
    sharing::create_memory(info, new)
}

/// A priority is a hint about what to evict. The kernel decides that, by what was used last.
pub fn set_priority(_: &Device, _: &Arc<Memory>, _priority: f32) {}

pub fn check_fits(bytes: u64, purpose: &'static str) -> Result {
    if bytes > heap_size() {
        return Err(driver::Error::OutOfMemory { bytes, purpose }.into());
    }
    Ok(())
}

pub fn map(
    _: &Device,
    memory: &Arc<Memory>,
    offset: u64,
    _size: u64,
    _: vk::MemoryMapFlags,
    data: Out<*mut c_void>,
) -> Result {
    data.set(memory.as_ptr().wrapping_add(offset as usize).cast());
    Ok(())
}

pub fn map2(device: &Device, info: &In<vk::MemoryMapInfoKHR>, data: Out<*mut c_void>) -> Result {
    map(device, member!(info.memory).object(), info.offset, info.size, info.flags, data)
}

pub fn unmap(_: &Device, _: &Arc<Memory>) {}

pub fn unmap2(_: &Device, _: &In<vk::MemoryUnmapInfoKHR>) -> Result {
    Ok(())
}

/// Tries every binding, tells those that ask how it went, and returns the first failure.
pub fn bind_each<T: vk::TaggedStructure>(infos: &[In<T>], bind: impl Fn(&In<T>) -> Result) -> Result {
    let mut all = Ok(());
    for info in infos {
        let result = bind(info);
        if let Some(status) = info.next::<vk::BindMemoryStatusKHR>() {
            status.report(result.err().map_or(vk::Result::SUCCESS, |error| error.0));
        }
        all = all.and(result);
    }
    all
}

pub fn synchronize_ranges(_: &Device, _: &[In<vk::MappedMemoryRange>]) -> Result {
    Ok(())
}

pub fn get_commitment(_: &Device, memory: &Arc<Memory>, bytes: Out<u64>) {
    bytes.set(memory.size());
}

pub fn get_peer_features(_: &Device, _heap: u32, _local: u32, _remote: u32, out: Out<vk::PeerMemoryFeatureFlags>) {
    use vk::PeerMemoryFeatureFlags as Can;
    out.set(Can::COPY_SRC | Can::COPY_DST | Can::GENERIC_SRC | Can::GENERIC_DST);
}

/// What a resource of `size` bytes needs.
pub fn requirements(size: u64) -> vk::MemoryRequirements {
    vk::MemoryRequirements { size, alignment: RESOURCE_ALIGNMENT, memory_type_bits: 1 }
}

pub fn report_requirements(size: u64, out: &mut In<vk::MemoryRequirements2>) {
    out.memory_requirements = requirements(size);
    // Nothing gains from a dedicated allocation.
    out.set_next(vk::MemoryDedicatedRequirements::default());
}
