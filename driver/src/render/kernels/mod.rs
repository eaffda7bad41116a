//! The generated code that runs in a tile, and the structures through which it is called.

mod blend;
pub mod depth_stencil;
pub mod fragment;
mod interpolate;
mod pixels;
pub mod resolve;
mod shade;
