//! Tests that drive Scoria through the Vulkan loader.
