//! Opening an instance and a device, with the features of the extensions that are asked for.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use crate::{driver, validation};

/// How to open a device. Every supported Vulkan 1.1 feature is enabled, but for robust buffer access.
#[derive(Clone, Copy)]
pub struct Options {
    pub api_version: u32,
    pub validation: bool,
    pub robust_buffer_access: bool,
    pub instance_extensions: &'static [&'static CStr],
    pub device_extensions: &'static [&'static CStr],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            api_version: vk::API_VERSION_1_1,
            validation: true,
            robust_buffer_access: false,
            instance_extensions: &[],
            device_extensions: &[],
        }
    }
}

fn pointers(names: &[&CStr]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

pub(crate) fn create_instance(options: &Options) -> ash::Instance {
    let application = vk::ApplicationInfo::default().api_version(options.api_version);
    let layers = pointers(options.validation.then_some(validation::LAYER).as_slice());
    let extensions = pointers(&[options.instance_extensions, &[ext::debug_utils::NAME]].concat());
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions);
    // SAFETY: the names are static, and `info` borrows the rest.
    unsafe { driver::loader().create_instance(&info, None) }.expect("the driver, its layers and extensions load")
}

/// The features that are enabled with each extension.
fn extension_features() -> Vec<(&'static CStr, Box<dyn vk::ExtendsPhysicalDeviceFeatures2>)> {
    macro_rules! table {
        ($($author:ident::$extension:ident => $features:ident,)*) => {
            vec![$(($author::$extension::NAME, Box::<vk::$features>::default()),)*]
        };
    }
    table! {
        ext::attachment_feedback_loop_layout => PhysicalDeviceAttachmentFeedbackLoopLayoutFeaturesEXT,
        ext::blend_operation_advanced => PhysicalDeviceBlendOperationAdvancedFeaturesEXT,
        ext::border_color_swizzle => PhysicalDeviceBorderColorSwizzleFeaturesEXT,
        ext::color_write_enable => PhysicalDeviceColorWriteEnableFeaturesEXT,
        ext::conditional_rendering => PhysicalDeviceConditionalRenderingFeaturesEXT,
        ext::custom_border_color => PhysicalDeviceCustomBorderColorFeaturesEXT,
        ext::depth_bias_control => PhysicalDeviceDepthBiasControlFeaturesEXT,
        ext::depth_clip_control => PhysicalDeviceDepthClipControlFeaturesEXT,
        ext::depth_clip_enable => PhysicalDeviceDepthClipEnableFeaturesEXT,
        ext::descriptor_buffer => PhysicalDeviceDescriptorBufferFeaturesEXT,
        ext::descriptor_indexing => PhysicalDeviceDescriptorIndexingFeatures,
        ext::dynamic_rendering_unused_attachments => PhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT,
        ext::extended_dynamic_state => PhysicalDeviceExtendedDynamicStateFeaturesEXT,
        ext::extended_dynamic_state2 => PhysicalDeviceExtendedDynamicState2FeaturesEXT,
        ext::extended_dynamic_state3 => PhysicalDeviceExtendedDynamicState3FeaturesEXT,
        ext::fragment_shader_interlock => PhysicalDeviceFragmentShaderInterlockFeaturesEXT,
        ext::graphics_pipeline_library => PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT,
        ext::host_image_copy => PhysicalDeviceHostImageCopyFeaturesEXT,
        ext::image_2d_view_of_3d => PhysicalDeviceImage2DViewOf3DFeaturesEXT,
        ext::image_sliced_view_of_3d => PhysicalDeviceImageSlicedViewOf3DFeaturesEXT,
        ext::image_view_min_lod => PhysicalDeviceImageViewMinLodFeaturesEXT,
        ext::index_type_uint8 => PhysicalDeviceIndexTypeUint8FeaturesKHR,
        ext::line_rasterization => PhysicalDeviceLineRasterizationFeaturesKHR,
        ext::multi_draw => PhysicalDeviceMultiDrawFeaturesEXT,
        ext::multisampled_render_to_single_sampled => PhysicalDeviceMultisampledRenderToSingleSampledFeaturesEXT,
        ext::mutable_descriptor_type => PhysicalDeviceMutableDescriptorTypeFeaturesEXT,
        ext::nested_command_buffer => PhysicalDeviceNestedCommandBufferFeaturesEXT,
        ext::non_seamless_cube_map => PhysicalDeviceNonSeamlessCubeMapFeaturesEXT,
        ext::pipeline_creation_cache_control => PhysicalDevicePipelineCreationCacheControlFeatures,
        ext::primitive_topology_list_restart => PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT,
        ext::primitives_generated_query => PhysicalDevicePrimitivesGeneratedQueryFeaturesEXT,
        ext::private_data => PhysicalDevicePrivateDataFeatures,
        ext::provoking_vertex => PhysicalDeviceProvokingVertexFeaturesEXT,
        ext::rasterization_order_attachment_access => PhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT,
        ext::robustness2 => PhysicalDeviceRobustness2FeaturesEXT,
        ext::shader_image_atomic_int64 => PhysicalDeviceShaderImageAtomicInt64FeaturesEXT,
        ext::shader_object => PhysicalDeviceShaderObjectFeaturesEXT,
        ext::subgroup_size_control => PhysicalDeviceSubgroupSizeControlFeatures,
        ext::swapchain_maintenance1 => PhysicalDeviceSwapchainMaintenance1FeaturesEXT,
        ext::transform_feedback => PhysicalDeviceTransformFeedbackFeaturesEXT,
        ext::vertex_attribute_divisor => PhysicalDeviceVertexAttributeDivisorFeaturesKHR,
        ext::vertex_input_dynamic_state => PhysicalDeviceVertexInputDynamicStateFeaturesEXT,
        ext::ycbcr_2plane_444_formats => PhysicalDeviceYcbcr2Plane444FormatsFeaturesEXT,
        khr::_8bit_storage => PhysicalDevice8BitStorageFeatures,
        khr::buffer_device_address => PhysicalDeviceBufferDeviceAddressFeatures,
        khr::dynamic_rendering => PhysicalDeviceDynamicRenderingFeatures,
        khr::dynamic_rendering_local_read => PhysicalDeviceDynamicRenderingLocalReadFeaturesKHR,
        khr::imageless_framebuffer => PhysicalDeviceImagelessFramebufferFeatures,
        khr::maintenance4 => PhysicalDeviceMaintenance4Features,
        khr::present_id => PhysicalDevicePresentIdFeaturesKHR,
        khr::present_wait => PhysicalDevicePresentWaitFeaturesKHR,
        khr::sampler_ycbcr_conversion => PhysicalDeviceSamplerYcbcrConversionFeatures,
        khr::shader_float16_int8 => PhysicalDeviceShaderFloat16Int8Features,
        khr::timeline_semaphore => PhysicalDeviceTimelineSemaphoreFeatures,
    }
}

pub(crate) fn create_device(instance: &ash::Instance, physical: vk::PhysicalDevice, options: &Options) -> ash::Device {
    let mut storage_16bit = vk::PhysicalDevice16BitStorageFeatures::default();
    let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default();
    let mut draw_parameters = vk::PhysicalDeviceShaderDrawParametersFeatures::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut storage_16bit)
        .push_next(&mut multiview)
        .push_next(&mut draw_parameters);
    let mut optional = extension_features();
    for (_, extension) in optional.iter_mut().filter(|(name, _)| options.device_extensions.contains(name)) {
        features = features.push_next(&mut **extension);
    }
    // SAFETY: `physical` belongs to `instance`, which is at version 1.1.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    features.features.robust_buffer_access = options.robust_buffer_access.into();

    // SAFETY: as above.
    let family = unsafe { instance.get_physical_device_queue_family_properties(physical) }[0];
    let priorities = vec![1.0; family.queue_count as usize];
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&priorities)];
    let extensions = pointers(options.device_extensions);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut features);
    // SAFETY: the names are static, and `info` borrows the rest.
    unsafe { instance.create_device(physical, &info, None) }.expect("the device opens")
}
