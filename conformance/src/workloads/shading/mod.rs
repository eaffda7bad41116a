//! Work that is bound by fragment shaders and textures.

pub mod anisotropic;
pub mod bindless;
pub mod deferred;
pub mod march;
pub mod pbr;
mod yard;
