//! Copies, clears, blits and resolves. Each runs to completion, on every thread if it is large, and refuses a region
//! that does not lie inside its buffer or image.

mod blit;
mod clear;
mod copy;
mod decode;
mod host;
mod indirect;
mod region;
mod stream;
#[cfg(test)]
mod tests;

pub use blit::{ResolveModes, blit_image, resolve_image};
pub use clear::{clear_color_image, clear_depth_stencil_image, fill_buffer};
pub use copy::{copy_buffer, copy_buffer_to_image, copy_image, copy_image_to_buffer, update_buffer};
pub use decode::{decode_mapped_blocks, decode_written_blocks, decode_zeroed_image};
pub use host::{copy_image_to_memory, copy_memory_to_image};
pub use indirect::IndirectRegions;
