//! An instance, a device and a queue, and the owner of everything made from them.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};

use crate::driver;
use crate::validation::{self, Messages};

/// Creates a device object that lives as long as the [`Gpu`].
macro_rules! create {
    ($gpu:expr, $create:ident, $destroy:ident, $info:expr) => {{
        let (gpu, info): (&crate::Gpu, _) = ($gpu, $info);
        // SAFETY: `info` borrows what it points to, and its handles live as long as the `Gpu`.
        let handle = unsafe { gpu.device.$create(info, None) }.expect(stringify!($create));
        // SAFETY: deferred work runs once, on an idle device.
        gpu.defer(move |gpu| unsafe { gpu.device.$destroy(handle, None) });
        handle
    }};
}
pub(crate) use create;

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

type Cleanup = Box<dyn FnOnce(&Gpu)>;

/// An open device of the driver under test.
pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub properties: vk::PhysicalDeviceProperties,
    /// Pipelines are created with this. It starts as null.
    pub pipeline_cache: vk::PipelineCache,
    pub(crate) command_pool: vk::CommandPool,
    pub(crate) messages: Box<Messages>,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl Default for Gpu {
    fn default() -> Self {
        Self::open(Options::default())
    }
}

impl Gpu {
    pub fn open(options: Options) -> Self {
        let messages = Box::<Messages>::default();
        let instance = create_instance(&options);
        let utils = ext::debug_utils::Instance::new(driver::loader(), &instance);
        // SAFETY: `messages` is boxed, and is dropped after the messenger is destroyed.
        let messenger = unsafe { utils.create_debug_utils_messenger(&messages.messenger(), None) }.unwrap();
        // SAFETY: the instance is alive.
        let physical = unsafe { instance.enumerate_physical_devices() }.expect("the driver has a device")[0];
        let device = create_device(&instance, physical, &options);
        // SAFETY: the device was made from `physical`, with the queues of family 0.
        let (properties, queue) =
            unsafe { (instance.get_physical_device_properties(physical), device.get_device_queue(0, 0)) };

        let (pipeline_cache, command_pool) = Default::default();
        let cleanups = RefCell::default();
        let mut gpu =
            Self { instance, physical, device, queue, properties, pipeline_cache, command_pool, messages, cleanups };
        // SAFETY: this is the first cleanup, so it runs after every other object is gone.
        gpu.defer(move |gpu| unsafe {
            gpu.device.destroy_device(None);
            utils.destroy_debug_utils_messenger(messenger, None);
            gpu.instance.destroy_instance(None);
        });
        gpu.command_pool =
            create!(&gpu, create_command_pool, destroy_command_pool, &vk::CommandPoolCreateInfo::default());
        gpu
    }

    /// Runs `cleanup` when the `Gpu` is dropped: on an idle device, and last in, first out.
    pub fn defer(&self, cleanup: impl FnOnce(&Gpu) + 'static) {
        self.cleanups.borrow_mut().push(Box::new(cleanup));
    }

    /// Runs `work`, then resets every command buffer and destroys what `work` made. None of that may be used again.
    pub fn scoped(&self, work: impl FnOnce()) {
        let kept = self.cleanups.borrow().len();
        work();
        // SAFETY: the device is alive, a `Gpu` is used by one thread, and the pool is reset once nothing executes.
        unsafe {
            self.device.device_wait_idle().expect("the device is not lost");
            self.device.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::RELEASE_RESOURCES).unwrap();
        }
        let cleanups = self.cleanups.borrow_mut().split_off(kept);
        cleanups.into_iter().rev().for_each(|cleanup| cleanup(self));
    }

    pub fn with_extensions(device_extensions: &'static [&'static CStr]) -> Self {
        Self::open(Options { device_extensions, ..Options::default() })
    }

    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().expect("the name ends").to_string_lossy().into_owned()
    }

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the instance is alive.
        unsafe { self.instance.get_physical_device_format_properties(self.physical, format) }
    }

    pub fn subgroup_size(&self) -> u32 {
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: the instance is alive and at version 1.1.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        subgroup.subgroup_size
    }

    /// Allocates host-visible, coherent memory.
    pub fn allocate(&self, requirements: vk::MemoryRequirements) -> VkResult<vk::DeviceMemory> {
        self.allocate_with(requirements, vk::MemoryAllocateFlags::empty())
    }

    pub(crate) fn allocate_with(
        &self,
        requirements: vk::MemoryRequirements,
        flags: vk::MemoryAllocateFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the instance is alive.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let index = (0..memory.memory_type_count).find(|&index| {
            requirements.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(wanted)
        });
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
        let info = vk::MemoryAllocateInfo::default()
            .push_next(&mut flags)
            .allocation_size(requirements.size)
            .memory_type_index(index.expect("a CPU device's memory is host-visible"));
        // SAFETY: the device is alive.
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        // SAFETY: deferred work runs once, on an idle device.
        self.defer(move |gpu| unsafe { gpu.device.free_memory(memory, None) });
        Ok(memory)
    }

    pub fn event(&self) -> vk::Event {
        create!(self, create_event, destroy_event, &vk::EventCreateInfo::default())
    }

    pub fn semaphore(&self) -> vk::Semaphore {
        create!(self, create_semaphore, destroy_semaphore, &vk::SemaphoreCreateInfo::default())
    }

    pub fn fence(&self) -> vk::Fence {
        create!(self, create_fence, destroy_fence, &vk::FenceCreateInfo::default())
    }

    pub fn statistics_pool(&self, statistics: vk::QueryPipelineStatisticFlags) -> vk::QueryPool {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::PIPELINE_STATISTICS).query_count(1);
        create!(self, create_query_pool, destroy_query_pool, &info.pipeline_statistics(statistics))
    }

    pub fn query_pool(&self, kind: vk::QueryType, count: u32) -> vk::QueryPool {
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(count);
        create!(self, create_query_pool, destroy_query_pool, &info)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // After a failure the device may never become idle, so it is leaked.
        if std::thread::panicking() {
            std::mem::forget(std::mem::take(&mut self.messages));
            return;
        }
        // SAFETY: the device is alive, and a `Gpu` is used by one thread.
        unsafe { self.device.device_wait_idle() }.expect("the device is not lost");
        for cleanup in self.cleanups.take().into_iter().rev() {
            cleanup(self);
        }
        self.messages.assert_none();
    }
}

fn pointers(names: &[&CStr]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

fn create_instance(options: &Options) -> ash::Instance {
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
    vec![
        (ext::descriptor_indexing::NAME, Box::<vk::PhysicalDeviceDescriptorIndexingFeatures>::default()),
        (ext::color_write_enable::NAME, Box::<vk::PhysicalDeviceColorWriteEnableFeaturesEXT>::default()),
        (ext::conditional_rendering::NAME, Box::<vk::PhysicalDeviceConditionalRenderingFeaturesEXT>::default()),
        (ext::descriptor_buffer::NAME, Box::<vk::PhysicalDeviceDescriptorBufferFeaturesEXT>::default()),
        (
            ext::dynamic_rendering_unused_attachments::NAME,
            Box::<vk::PhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT>::default(),
        ),
        (ext::extended_dynamic_state3::NAME, Box::<vk::PhysicalDeviceExtendedDynamicState3FeaturesEXT>::default()),
        (ext::graphics_pipeline_library::NAME, Box::<vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT>::default()),
        (ext::multi_draw::NAME, Box::<vk::PhysicalDeviceMultiDrawFeaturesEXT>::default()),
        (ext::mutable_descriptor_type::NAME, Box::<vk::PhysicalDeviceMutableDescriptorTypeFeaturesEXT>::default()),
        (ext::nested_command_buffer::NAME, Box::<vk::PhysicalDeviceNestedCommandBufferFeaturesEXT>::default()),
        (
            ext::pipeline_creation_cache_control::NAME,
            Box::<vk::PhysicalDevicePipelineCreationCacheControlFeatures>::default(),
        ),
        (ext::robustness2::NAME, Box::<vk::PhysicalDeviceRobustness2FeaturesEXT>::default()),
        (ext::shader_object::NAME, Box::<vk::PhysicalDeviceShaderObjectFeaturesEXT>::default()),
        (ext::vertex_input_dynamic_state::NAME, Box::<vk::PhysicalDeviceVertexInputDynamicStateFeaturesEXT>::default()),
        (khr::buffer_device_address::NAME, Box::<vk::PhysicalDeviceBufferDeviceAddressFeatures>::default()),
        (ext::extended_dynamic_state::NAME, Box::<vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT>::default()),
        (ext::extended_dynamic_state2::NAME, Box::<vk::PhysicalDeviceExtendedDynamicState2FeaturesEXT>::default()),
        (ext::index_type_uint8::NAME, Box::<vk::PhysicalDeviceIndexTypeUint8FeaturesKHR>::default()),
        (ext::line_rasterization::NAME, Box::<vk::PhysicalDeviceLineRasterizationFeaturesKHR>::default()),
        (
            ext::attachment_feedback_loop_layout::NAME,
            Box::<vk::PhysicalDeviceAttachmentFeedbackLoopLayoutFeaturesEXT>::default(),
        ),
        (ext::blend_operation_advanced::NAME, Box::<vk::PhysicalDeviceBlendOperationAdvancedFeaturesEXT>::default()),
        (ext::depth_bias_control::NAME, Box::<vk::PhysicalDeviceDepthBiasControlFeaturesEXT>::default()),
        (ext::depth_clip_control::NAME, Box::<vk::PhysicalDeviceDepthClipControlFeaturesEXT>::default()),
        (ext::depth_clip_enable::NAME, Box::<vk::PhysicalDeviceDepthClipEnableFeaturesEXT>::default()),
        (ext::fragment_shader_interlock::NAME, Box::<vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT>::default()),
        (
            ext::multisampled_render_to_single_sampled::NAME,
            Box::<vk::PhysicalDeviceMultisampledRenderToSingleSampledFeaturesEXT>::default(),
        ),
        (
            ext::primitive_topology_list_restart::NAME,
            Box::<vk::PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT>::default(),
        ),
        (
            ext::primitives_generated_query::NAME,
            Box::<vk::PhysicalDevicePrimitivesGeneratedQueryFeaturesEXT>::default(),
        ),
        (ext::provoking_vertex::NAME, Box::<vk::PhysicalDeviceProvokingVertexFeaturesEXT>::default()),
        (
            ext::rasterization_order_attachment_access::NAME,
            Box::<vk::PhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT>::default(),
        ),
        (ext::transform_feedback::NAME, Box::<vk::PhysicalDeviceTransformFeedbackFeaturesEXT>::default()),
        (ext::border_color_swizzle::NAME, Box::<vk::PhysicalDeviceBorderColorSwizzleFeaturesEXT>::default()),
        (ext::custom_border_color::NAME, Box::<vk::PhysicalDeviceCustomBorderColorFeaturesEXT>::default()),
        (ext::host_image_copy::NAME, Box::<vk::PhysicalDeviceHostImageCopyFeaturesEXT>::default()),
        (ext::image_2d_view_of_3d::NAME, Box::<vk::PhysicalDeviceImage2DViewOf3DFeaturesEXT>::default()),
        (ext::image_sliced_view_of_3d::NAME, Box::<vk::PhysicalDeviceImageSlicedViewOf3DFeaturesEXT>::default()),
        (ext::image_view_min_lod::NAME, Box::<vk::PhysicalDeviceImageViewMinLodFeaturesEXT>::default()),
        (ext::non_seamless_cube_map::NAME, Box::<vk::PhysicalDeviceNonSeamlessCubeMapFeaturesEXT>::default()),
        (ext::shader_image_atomic_int64::NAME, Box::<vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT>::default()),
        (ext::ycbcr_2plane_444_formats::NAME, Box::<vk::PhysicalDeviceYcbcr2Plane444FormatsFeaturesEXT>::default()),
        (khr::sampler_ycbcr_conversion::NAME, Box::<vk::PhysicalDeviceSamplerYcbcrConversionFeatures>::default()),
        (ext::private_data::NAME, Box::<vk::PhysicalDevicePrivateDataFeatures>::default()),
        (ext::subgroup_size_control::NAME, Box::<vk::PhysicalDeviceSubgroupSizeControlFeatures>::default()),
        (ext::vertex_attribute_divisor::NAME, Box::<vk::PhysicalDeviceVertexAttributeDivisorFeaturesKHR>::default()),
        (khr::_8bit_storage::NAME, Box::<vk::PhysicalDevice8BitStorageFeatures>::default()),
        (khr::shader_float16_int8::NAME, Box::<vk::PhysicalDeviceShaderFloat16Int8Features>::default()),
        (khr::dynamic_rendering::NAME, Box::<vk::PhysicalDeviceDynamicRenderingFeatures>::default()),
        (
            khr::dynamic_rendering_local_read::NAME,
            Box::<vk::PhysicalDeviceDynamicRenderingLocalReadFeaturesKHR>::default(),
        ),
        (khr::imageless_framebuffer::NAME, Box::<vk::PhysicalDeviceImagelessFramebufferFeatures>::default()),
        (khr::timeline_semaphore::NAME, Box::<vk::PhysicalDeviceTimelineSemaphoreFeatures>::default()),
        (khr::present_id::NAME, Box::<vk::PhysicalDevicePresentIdFeaturesKHR>::default()),
        (khr::present_wait::NAME, Box::<vk::PhysicalDevicePresentWaitFeaturesKHR>::default()),
        (ext::swapchain_maintenance1::NAME, Box::<vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT>::default()),
        (khr::maintenance4::NAME, Box::<vk::PhysicalDeviceMaintenance4Features>::default()),
    ]
}

fn create_device(instance: &ash::Instance, physical: vk::PhysicalDevice, options: &Options) -> ash::Device {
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
