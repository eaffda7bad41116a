//! Two-dimensional work: interfaces and compositing.

pub mod interface;
pub mod layers;
