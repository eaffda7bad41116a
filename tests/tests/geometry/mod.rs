//! From a draw command to the primitives that reach the rasteriser.

mod clipping;
mod draw_control;
mod draw_extensions;
mod feedback;
mod stages;
mod vertices;
