//! From a primitive to the attachments of a pass.

mod blending;
mod depth_stencil;
mod extensions;
mod fragment_order;
mod fragments;
mod lines;
mod multisample;
mod passes;
pub mod rasterization;
