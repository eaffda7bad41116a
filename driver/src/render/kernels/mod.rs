//! The generated code that runs in a tile, and the structures through which it is called.

mod advanced_blend;
mod blend;
pub mod depth_stencil;
pub mod fragment;
mod inputs;
mod interpolate;
mod lines;
mod pixels;
pub mod resolve;
mod shade;
