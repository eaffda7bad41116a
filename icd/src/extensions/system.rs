//! The extensions to memory, queues, sharing and window systems.

use ash::khr;

use super::declare::extensions;

extensions! {
    [khr::swapchain] {}
}
