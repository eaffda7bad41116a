//! Work that is bound by vertices, primitives or draws.

pub mod draws;
pub mod particles;
pub mod plot;
pub mod skinning;
pub mod terrain;
pub mod triangles;
pub mod voxels;
