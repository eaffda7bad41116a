//! The extensions to memory, queues, sharing and window systems.

use ash::{ext, khr, vk};

use super::declare::extensions;
use crate::newer;
use crate::sharing::HOST_POINTER_ALIGNMENT;

extensions! {
    [khr::calibrated_timestamps, ext::calibrated_timestamps] {}
    [ext::global_priority, ext::global_priority_query] {}
    [ext::queue_family_foreign] {}

    [ext::memory_budget] {}
    [ext::memory_priority] {
        features vk::PhysicalDeviceMemoryPriorityFeaturesEXT { memory_priority: true }
    }
    [ext::pageable_device_local_memory] {
        features vk::PhysicalDevicePageableDeviceLocalMemoryFeaturesEXT { pageable_device_local_memory: true }
    }
    // All new memory is zeroed.
    [newer::zero_initialize_device_memory] {
        features newer::PhysicalDeviceZeroInitializeDeviceMemoryFeaturesEXT { zero_initialize_device_memory: true }
    }

    [khr::external_fence_fd] {}
    [khr::external_memory_fd] {}
    [khr::external_semaphore_fd] {}
    [ext::external_memory_host] {
        properties vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default()
            .min_imported_host_pointer_alignment(HOST_POINTER_ALIGNMENT);
    }

    [khr::swapchain] {}
    [khr::swapchain_mutable_format] {}
    [khr::incremental_present] {}
    [ext::hdr_metadata] {}
    [newer::swapchain_maintenance1, ext::swapchain_maintenance1] {
        features vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT { swapchain_maintenance1: true }
    }
    [khr::present_id] {
        features vk::PhysicalDevicePresentIdFeaturesKHR { present_id: true }
    }
    [khr::present_wait] {
        features vk::PhysicalDevicePresentWaitFeaturesKHR { present_wait: true }
    }
}
