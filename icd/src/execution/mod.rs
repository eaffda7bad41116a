//! Running what was recorded: submitting it, waiting for it and measuring it.

pub mod clocks;
mod engine;
pub mod query;
pub mod queue;
pub mod sync;

pub use engine::Engine;
