//! A small harness that drives a Vulkan driver through the real loader, for the tests and the benchmark.
//!
//! A [`Gpu`] owns every object made from it and destroys them when it is dropped, so the objects here are plain
//! values that borrow it. Memory is host-visible, images rest in the `GENERAL` layout, and a failure panics.
//!
//! # Safety
//!
//! The harness guarantees that handles and pointers are alive when Vulkan sees them, and that nothing is executing
//! while the host touches memory. The rest of Vulkan's valid usage is the caller's duty, which the validation layer
//! enforces: any message from it fails the test before the commands are submitted.

mod binding;
mod buffer;
mod commands;
pub mod driver;
mod gpu;
mod graphics;
mod image;
mod layout;
mod options;
mod pass;
mod picture;
mod pipeline;
mod process;
mod random;
pub mod shader;
mod validation;
pub mod x_server;

pub use binding::{Binding, DescriptorSet};
pub use buffer::Buffer;
pub use commands::Commands;
pub use gpu::Gpu;
pub use graphics::{ALPHA_BLEND, GraphicsBuilder, NO_BLEND};
pub use image::{Image, ImageBuilder, sampler_info};
pub use layout::entry;
pub use options::Options;
pub use pass::{Attachment, Pass, PassBuilder, Subpass};
pub use picture::{Difference, Picture};
pub use pipeline::{ComputeBuilder, Pipeline};
pub use process::Running;
pub use random::Random;
