//! Window systems: surfaces on X11 or on nothing, and their swapchains.

mod presenter;
mod surface;
mod swapchain;
mod x11;

pub use surface::*;
pub use swapchain::*;
