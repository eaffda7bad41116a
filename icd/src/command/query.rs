//! Commands on queries.

use std::sync::Arc;

use ash::vk;
use scoria_driver::{Buffer, Queries, QueryPool, ResultLayout};

use super::CommandBuffer;

pub fn begin_query(buffer: &mut CommandBuffer, pool: &Arc<QueryPool>, query: u32, flags: vk::QueryControlFlags) {
    begin_stream_query(buffer, pool, query, flags, 0);
}

/// Every count is precise.
pub fn begin_stream_query(
    buffer: &mut CommandBuffer,
    pool: &Arc<QueryPool>,
    _query: u32,
    _: vk::QueryControlFlags,
    stream: u32,
) {
    buffer.recorder.begin_query(pool.kind, stream);
}

pub fn end_query(buffer: &mut CommandBuffer, pool: &Arc<QueryPool>, query: u32) {
    end_stream_query(buffer, pool, query, 0);
}

pub fn end_stream_query(buffer: &mut CommandBuffer, pool: &Arc<QueryPool>, query: u32, stream: u32) {
    buffer.recorder.end_query(pool.queries(query, 1), stream);
}

pub fn write_timestamp<Stage>(buffer: &mut CommandBuffer, _: Stage, pool: &Arc<QueryPool>, query: u32) {
    buffer.recorder.write_timestamp(pool.queries(query, 1));
}

pub fn reset_queries(buffer: &mut CommandBuffer, queries: Queries) {
    buffer.recorder.reset_queries(queries);
}

pub fn copy_query_results(
    buffer: &mut CommandBuffer,
    queries: Queries,
    target: &Arc<Buffer>,
    offset: u64,
    stride: u64,
    flags: vk::QueryResultFlags,
) {
    buffer.recorder.copy_queries(queries, target.range(offset, vk::WHOLE_SIZE), ResultLayout { stride, flags });
}
