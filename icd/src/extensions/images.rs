//! The extensions to formats, images, samplers and copies.

use ash::{ext, vk};

use super::declare::extensions;
use crate::newer;

extensions! {
    [ext::border_color_swizzle] {
        features vk::PhysicalDeviceBorderColorSwizzleFeaturesEXT {
            border_color_swizzle: true,
            border_color_swizzle_from_image: true,
        }
    }
    [newer::copy_memory_indirect] {
        features newer::PhysicalDeviceCopyMemoryIndirectFeaturesKHR {
            indirect_memory_copy: true,
            indirect_memory_to_image_copy: true,
        }
        properties indirect_copies();
    }
    [ext::custom_border_color] {
        features vk::PhysicalDeviceCustomBorderColorFeaturesEXT {
            custom_border_colors: true,
            custom_border_color_without_format: true,
        }
        properties vk::PhysicalDeviceCustomBorderColorPropertiesEXT::default()
            .max_custom_border_color_samplers(crate::physical::limits().max_sampler_allocation_count);
    }
    [ext::host_image_copy] {
        features vk::PhysicalDeviceHostImageCopyFeaturesEXT { host_image_copy: true }
    }
    [ext::image_2d_view_of_3d] {
        features vk::PhysicalDeviceImage2DViewOf3DFeaturesEXT {
            image2_d_view_of3_d: true,
            sampler2_d_view_of3_d: true,
        }
    }
    [ext::image_sliced_view_of_3d] {
        features vk::PhysicalDeviceImageSlicedViewOf3DFeaturesEXT { image_sliced_view_of3_d: true }
    }
    [ext::image_view_min_lod] {
        features vk::PhysicalDeviceImageViewMinLodFeaturesEXT { min_lod: true }
    }
    [newer::maintenance8] {
        features newer::PhysicalDeviceMaintenance8FeaturesKHR { maintenance8: true }
    }
    [newer::maintenance9] {
        features newer::PhysicalDeviceMaintenance9FeaturesKHR { maintenance9: true }
        // No image is sparse, and a missing attribute is four zeros.
        properties newer::PhysicalDeviceMaintenance9PropertiesKHR::default();
    }
    [newer::maintenance10] {
        features newer::PhysicalDeviceMaintenance10FeaturesKHR { maintenance10: true }
        properties borders_and_resolves();
    }
    [ext::non_seamless_cube_map] {
        features vk::PhysicalDeviceNonSeamlessCubeMapFeaturesEXT { non_seamless_cube_map: true }
    }
    [ext::shader_image_atomic_int64] {
        features vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT {
            shader_image_int64_atomics: true,
            sparse_image_int64_atomics: false,
        }
    }
    [newer::unified_image_layouts] {
        features newer::PhysicalDeviceUnifiedImageLayoutsFeaturesKHR {
            unified_image_layouts: true,
            unified_image_layouts_video: false,
        }
    }
    [ext::ycbcr_2plane_444_formats] {
        features vk::PhysicalDeviceYcbcr2Plane444FormatsFeaturesEXT { ycbcr2plane444_formats: true }
    }
    [ext::ycbcr_image_arrays] {
        features vk::PhysicalDeviceYcbcrImageArraysFeaturesEXT { ycbcr_image_arrays: true }
    }
}

fn indirect_copies() -> newer::PhysicalDeviceCopyMemoryIndirectPropertiesKHR<'static> {
    let mut properties = newer::PhysicalDeviceCopyMemoryIndirectPropertiesKHR::default();
    properties.supported_queues = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE | vk::QueueFlags::TRANSFER;
    properties
}

fn borders_and_resolves() -> newer::PhysicalDeviceMaintenance10PropertiesKHR<'static> {
    let mut properties = newer::PhysicalDeviceMaintenance10PropertiesKHR::default();
    properties.rgba4_opaque_black_swizzled = vk::TRUE;
    properties.resolve_srgb_format_applies_transfer_function = vk::TRUE;
    properties
}
