//! What shaders compute, mostly in dispatches.

mod compute;
mod cooperative_matrices;
mod extensions;
mod subgroups;
mod workgroups;
