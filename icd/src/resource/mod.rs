//! Memory, the buffers and images that are bound to it, and the views and samplers through which shaders see them.

pub mod buffer;
pub mod host_copy;
pub mod image;
pub mod memory;
pub mod sampler;
