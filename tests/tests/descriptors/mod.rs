//! How shaders find their resources.

mod bindless;
mod buffers;
mod sets;
