//! Scoria, tested from outside through the Vulkan loader, against values that the host works out.
//!
//! To prove a test right, run it on another driver. Only the modules skipped here ask for more
//! than Vulkan and common practice do:
//!
//! ```sh
//! SCORIA_TEST_DRIVER=lvp_icd.json cargo test -p scoria-tests -- \
//!     --skip promises:: --skip repeatability:: --skip tiers:: --skip caches:: \
//!     --skip checking:: --skip guards:: --skip guest:: --skip scarcity::
//! ```

mod bindless;
mod blending;
mod caches;
mod checking;
mod clients;
mod clipping;
mod commands;
mod compressed;
mod compute;
mod cooperative_matrices;
mod copy_extensions;
mod depth_stencil;
mod descriptor_buffers;
mod descriptors;
mod draw_control;
mod draw_extensions;
mod feedback;
mod fixed_stages;
mod formats;
mod fragment_order;
mod fragments;
mod guards;
mod guest;
mod lines;
mod multisample;
mod object_extensions;
mod passes;
mod pipelines;
mod promises;
mod rasterization;
mod repeatability;
mod sampler_extensions;
mod sampling;
mod scarcity;
mod shader_extensions;
mod sharing;
mod stages;
mod storage_images;
mod subgroups;
mod support;
mod swapchains;
mod system;
mod tiers;
mod transfers;
mod vertices;
mod wide_formats;
mod workgroups;
mod ycbcr;
