//! Query pools.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{self as driver, Queries, QueryKind, QueryPool, ResultLayout};

use crate::device::Device;
use crate::error::{Result, Status, success_or};
use crate::ffi::{In, New, OutBytes};

pub fn create_pool(_: &Device, info: &In<vk::QueryPoolCreateInfo>, new: New<Arc<QueryPool>>) -> Result {
    let kind = match info.query_type {
        vk::QueryType::OCCLUSION => QueryKind::Occlusion,
        vk::QueryType::PIPELINE_STATISTICS => QueryKind::Statistics(info.pipeline_statistics),
        vk::QueryType::TIMESTAMP => QueryKind::Timestamp,
        vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT => QueryKind::Feedback,
        vk::QueryType::PRIMITIVES_GENERATED_EXT => QueryKind::PrimitivesGenerated,
        other => return Err(driver::Error::Unsupported(format!("the query type {other:?}")).into()),
    };
    new.create(QueryPool::new(kind, info.query_count)?)
}

pub fn reset(_: &Device, queries: Queries) {
    queries.reset();
}

pub fn get_results(
    device: &Device,
    queries: Queries,
    mut data: OutBytes,
    stride: u64,
    flags: vk::QueryResultFlags,
) -> Status {
    if flags.contains(vk::QueryResultFlags::WAIT) {
        device.engine.wait_until(|| queries.are_available())?;
    }
    device.engine.scheduler.check()?;
    let complete = queries.write_results(ResultLayout { stride, flags }, |at, word| data.write(at as usize, word));
    success_or(complete, vk::Result::NOT_READY)
}
