//! Window systems: surfaces on X11, on Wayland or on nothing, and their swapchains.

mod present;
pub mod presenter;
pub mod screen;
mod surface;
mod swapchain;
mod wayland;
mod x11;

pub use present::*;
pub use surface::*;
pub use swapchain::*;
