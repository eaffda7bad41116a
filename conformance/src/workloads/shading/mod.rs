//! Work that is bound by fragment shaders and textures.

pub mod anisotropic;
pub mod antialias;
pub mod bindless;
pub mod deferred;
pub mod foliage;
pub mod march;
pub mod occlusion;
pub mod pbr;
pub mod volume;
mod yard;
