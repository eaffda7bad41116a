//! Scoria's Vulkan entry points.
