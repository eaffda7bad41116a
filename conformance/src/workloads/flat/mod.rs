//! Two-dimensional work: interfaces, compositing and presenting.

pub mod cards;
pub mod interface;
pub mod layers;
pub mod paths;
pub mod present;
pub mod video;
