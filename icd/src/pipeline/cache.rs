//! Pipeline caches. They hold only their header: no code is kept between pipelines.

use ash::vk;

use crate::device::Device;
use crate::error::{Result, Status};
use crate::ffi::{In, New, SizedBytes};
use crate::physical::{DEVICE_ID, VENDOR_ID, build_uuid};

const HEADER_SIZE: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();

pub struct PipelineCache;

pub fn create_cache(_: &Device, _: &In<vk::PipelineCacheCreateInfo>, new: New<PipelineCache>) -> Result {
    new.create(PipelineCache)
}

pub fn get_cache_data(_: &Device, _: &PipelineCache, data: SizedBytes) -> Status {
    // Part of a header would not be a valid cache.
    if data.capacity().is_some_and(|capacity| capacity < HEADER_SIZE) {
        data.none();
        return Ok(vk::Result::INCOMPLETE);
    }
    let words = [HEADER_SIZE as u32, vk::PipelineCacheHeaderVersion::ONE.as_raw() as u32, VENDOR_ID, DEVICE_ID];
    data.fill([words.map(u32::to_le_bytes).as_flattened(), &build_uuid()].concat())
}

pub fn merge_caches(_: &Device, _: &PipelineCache, _: &[In<vk::PipelineCache>]) -> Result {
    Ok(())
}
