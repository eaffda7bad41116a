//! The Scoria device, as a safe Rust API. It uses Vulkan's enums and plain structures, but no handles.
//!
//! Objects are shared through `Arc`s and stay alive for as long as any work needs them. Results depend on the
//! commands alone: never on timing, on the number of threads or on the CPU. Generated code checks every access.

mod buffer;
mod command;
pub mod compute;
mod descriptor;
mod device;
mod error;
mod float_mode;
mod format;
pub mod host;
mod image;
mod memory;
mod monitor;
mod pool;
mod query;
mod queue;
mod render;
mod sampler;
mod sampling;
mod settings;
mod shader;
mod state;
mod sync;
pub mod transfer;

pub use buffer::*;
pub use command::*;
pub use descriptor::*;
pub use device::{Device, MAX_SUBGROUP_SIZE, MIN_SUBGROUP_SIZE, SUBGROUP_SIZE, build_id};
pub use error::{Error, Result};
pub use float_mode::FloatMode;
pub use format::*;
pub use image::*;
pub use memory::*;
pub use monitor::{Message, MessageKind, Monitor};
pub use query::*;
pub use queue::*;
pub use render::*;
pub use sampler::*;
pub use scoria_translate::{Binding, MemoryCache, Stage, spirv, tgsi};
pub use settings::{Identity, Settings};
pub use shader::Shader;
pub use state::*;
pub use sync::*;
