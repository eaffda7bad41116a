//! How large a shader may be. Each limit lies far above real shaders, and bounds the time and memory of a refusal.

use crate::{Error, Result};

/// How many bytes a SPIR-V module or a TGSI text may have.
pub const MAX_SOURCE_SIZE: usize = 1 << 24;

/// How deeply selections, loops, switches and calls may nest, taken together; and likewise types.
pub const MAX_NESTING: usize = 256;

/// How many scalars and aggregates one value or one private variable may be made of.
pub const MAX_VALUE_SIZE: usize = 1 << 18;

/// How many operations a shader may have once its calls and built-in functions are expanded, counting each scalar.
pub const MAX_INLINED_SIZE: usize = 1 << 22;

/// How many of those may remain once constants are folded and equal operations merged.
pub const MAX_INSTRUCTIONS: usize = 1 << 20;

/// How many instructions a TGSI text may have.
pub const MAX_TGSI_INSTRUCTIONS: usize = 1 << 16;

/// How many scalars of variables may pass through the ends of branches and loops, counting each end.
pub const MAX_JOINED_SCALARS: usize = 1 << 22;

/// How many values may be in scope at barriers, counting each barrier.
pub const MAX_VALUES_AT_BARRIERS: usize = 1 << 25;

/// How many bytes of workgroup memory a shader may declare.
pub const MAX_SHARED_SIZE: u32 = 1 << 24;

/// How many bytes of arrays and saved values one kernel may keep, for all its lanes and subgroups.
pub const MAX_SCRATCH_SIZE: u32 = 1 << 28;

/// A bound on a workgroup that keeps sizes from overflowing, far above what any device allows.
pub(crate) const MAX_INVOCATIONS: u64 = 1 << 16;

/// `what` follows the limit in the message.
pub(crate) fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit { Err(Error::TooLarge(format!("more than {limit} {what}"))) } else { Ok(()) }
}

pub(crate) fn check_source_size(bytes: usize) -> Result<()> {
    check(bytes, MAX_SOURCE_SIZE, "bytes of source")
}

pub(crate) fn check_size(operations: usize, instructions: usize) -> Result<()> {
    check(operations, MAX_INLINED_SIZE, "operations after inlining")?;
    check(instructions, MAX_INSTRUCTIONS, "distinct operations after inlining")
}
