//! The short way for a program to run shaders without Vulkan. Each call here finishes its work before it returns.
//!
//! [`load`] a shader in either language, put [`buffer`]s and [`image`]s in its [`Arguments`], then [`draw`] or
//! [`crate::compute::dispatch`]. The crate's `triangle` example does all of that.

mod arguments;
mod data;
mod drawing;
mod source;

pub use arguments::{Arguments, MAX_BINDINGS, layout};
pub use ash::vk;
pub use data::{buffer, image, read_buffer, read_image, texture};
pub use drawing::{Draw, draw, kernel};
pub use source::{LoadOptions, is_spirv, load};
