//! The fragment kernels: interpolation, tests, the shader and blending, generated as one function.

mod advanced_blend;
mod blend;
mod call;
pub mod depth_stencil;
mod inputs;
mod interpolate;
mod key;
mod lines;
mod pixels;
mod program;
mod shade;

pub use call::{FragmentCall, Uniforms};
pub use key::{ColorOutput, FragmentKey};
pub use program::FragmentProgram;
