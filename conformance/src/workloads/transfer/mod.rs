//! Copies, blits and clears.

pub mod clears;
pub mod copy;
pub mod image_copy;
pub mod mipmaps;
