//! What an application would put around a shader: the other stages, its resources and its state.

pub mod companion;
mod resources;
pub mod sampling;
pub mod slots;
pub mod stand_in;
