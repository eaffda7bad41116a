//! Scoria, tested from outside through the Vulkan loader, against values that the host works out.
//!
//! To prove a test right, run it on another driver. Only [`promises`] asks for more than Vulkan and common practice do:
//!
//! ```sh
//! SCORIA_TEST_DRIVER=lvp_icd.json cargo test -p scoria-tests -- --skip promises::
//! ```

mod descriptors;
mod geometry;
mod images;
mod objects;
mod pixels;
mod promises;
mod shaders;
mod support;
mod windows;
