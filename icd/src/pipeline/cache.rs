//! Pipeline caches: the header that Vulkan prescribes, and then the driver's own entries.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;
use scoria_driver::MemoryCache;

use crate::device::Device;
use crate::error::{Result, Status};
use crate::ffi::{In, New, SizedBytes};
use crate::physical::{DEVICE_ID, VENDOR_ID, build_uuid};

const HEADER_SIZE: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();

pub struct PipelineCache {
    pub entries: Arc<MemoryCache>,
    /// The data whose size the application was last told. Compiles in the background may have added to the entries since.
    promised: Mutex<Option<Vec<u8>>>,
}

fn header() -> Vec<u8> {
    let words = [HEADER_SIZE as u32, vk::PipelineCacheHeaderVersion::ONE.as_raw() as u32, VENDOR_ID, DEVICE_ID];
    [words.map(u32::to_le_bytes).as_flattened(), &build_uuid()].concat()
}

pub fn create_cache(_: &Device, info: &In<vk::PipelineCacheCreateInfo>, new: New<PipelineCache>) -> Result {
    let saved = info.initial_data().strip_prefix(&header()[..]).unwrap_or_default();
    new.create(PipelineCache { entries: Arc::new(MemoryCache::restore(saved)), promised: Mutex::new(None) })
}

pub fn get_cache_data(_: &Device, cache: &PipelineCache, data: SizedBytes) -> Status {
    let current = || [header(), cache.entries.save()].concat();
    let mut promised = cache.promised.lock();
    let Some(capacity) = data.capacity() else { return data.fill(promised.insert(current()).clone()) };
    match Some(current())
        .filter(|bytes| bytes.len() <= capacity)
        .or_else(|| promised.take_if(|bytes| bytes.len() <= capacity))
    {
        Some(bytes) => data.fill(bytes),
        // What is written must be a valid cache, as a header alone is.
        None if capacity >= HEADER_SIZE => data.fill(header()).and(Ok(vk::Result::INCOMPLETE)),
        None => {
            data.none();
            Ok(vk::Result::INCOMPLETE)
        }
    }
}

pub fn merge_caches(_: &Device, cache: &PipelineCache, sources: &[In<vk::PipelineCache>]) -> Result {
    sources.iter().for_each(|source| cache.entries.merge(&source.object().entries));
    Ok(())
}
