//! Every entry point, once, under the version or extension that brings it.

use std::sync::Arc;

use ash::{ext, khr, vk};
use scoria_driver as driver;

use super::Origin::{Core, Extension, Promoted};
use super::{Group, Level};
use crate::device::destroy;
use crate::execution::{clocks, query, queue, sync};
use crate::ffi::{In, export};
use crate::resource::{buffer, host_copy, image, memory, sampler};
use crate::{
    command, debug, descriptor, device, extensions, instance, newer, physical, pipeline, private_data, render_pass,
    sharing, wsi,
};

mod signatures {
    pub use ash::vk::*;

    pub use crate::newer::*;
}

macro_rules! groups {
    ($($level:ident, $origin:expr => { $($signature:ident: $handler:expr,)* })*) => {
        pub(super) static GROUPS: &[Group] = &[LOADER, $(Group {
            level: Level::$level,
            origin: $origin,
            entries: &[$((stringify!($signature), || export($handler, None::<signatures::$signature>)),)*],
        },)*];
    };
}

/// The loader may look these up in place of the exported symbols.
const LOADER: Group = Group {
    level: Level::Global,
    origin: Core(0),
    entries: &[
        ("PFN_vk_icdNegotiateLoaderICDInterfaceVersion", || export(instance::negotiate_loader_interface, None)),
        ("PFN_vk_icdGetPhysicalDeviceProcAddr", || export(super::get_physical_device_proc_addr, None)),
    ],
};

groups! {
    Global, Core(0) => {
        PFN_vkCreateInstance: instance::create_instance,
        PFN_vkEnumerateInstanceExtensionProperties: instance::enumerate_extensions,
        PFN_vkEnumerateInstanceLayerProperties: instance::enumerate_layers,
        PFN_vkGetInstanceProcAddr: super::get_instance_proc_addr,
    }
    Global, Core(1) => {
        PFN_vkEnumerateInstanceVersion: instance::enumerate_version,
    }
    Instance, Core(0) => {
        PFN_vkDestroyInstance: instance::destroy_instance,
        PFN_vkEnumeratePhysicalDevices: instance::enumerate_physical_devices,
    }
    Instance, Promoted(1, khr::device_group_creation::NAME) => {
        PFN_vkEnumeratePhysicalDeviceGroups: instance::enumerate_physical_device_groups,
    }

    PhysicalDevice, Core(0) => {
        PFN_vkCreateDevice: device::create_device,
        PFN_vkEnumerateDeviceExtensionProperties: extensions::enumerate_extensions,
        PFN_vkEnumerateDeviceLayerProperties: extensions::enumerate_layers,
        PFN_vkGetPhysicalDeviceFeatures: extensions::get_features,
        PFN_vkGetPhysicalDeviceFormatProperties: physical::get_format_properties,
        PFN_vkGetPhysicalDeviceImageFormatProperties: physical::get_image_format_properties,
        PFN_vkGetPhysicalDeviceMemoryProperties: physical::get_memory_properties,
        PFN_vkGetPhysicalDeviceProperties: physical::get_properties,
        PFN_vkGetPhysicalDeviceQueueFamilyProperties: physical::get_queue_families,
        PFN_vkGetPhysicalDeviceSparseImageFormatProperties: physical::get_sparse_format_properties,
    }
    PhysicalDevice, Promoted(1, khr::get_physical_device_properties2::NAME) => {
        PFN_vkGetPhysicalDeviceFeatures2: extensions::get_features2,
        PFN_vkGetPhysicalDeviceFormatProperties2: physical::get_format_properties2,
        PFN_vkGetPhysicalDeviceImageFormatProperties2: physical::get_image_format_properties2,
        PFN_vkGetPhysicalDeviceMemoryProperties2: physical::get_memory_properties2,
        PFN_vkGetPhysicalDeviceProperties2: physical::get_properties2,
        PFN_vkGetPhysicalDeviceQueueFamilyProperties2: physical::get_queue_families2,
        PFN_vkGetPhysicalDeviceSparseImageFormatProperties2: physical::get_sparse_format_properties2,
    }
    PhysicalDevice, Promoted(1, khr::external_fence_capabilities::NAME) => {
        PFN_vkGetPhysicalDeviceExternalFenceProperties: sharing::get_fence_properties,
    }
    PhysicalDevice, Promoted(1, khr::external_memory_capabilities::NAME) => {
        PFN_vkGetPhysicalDeviceExternalBufferProperties: sharing::get_buffer_properties,
    }
    PhysicalDevice, Promoted(1, khr::external_semaphore_capabilities::NAME) => {
        PFN_vkGetPhysicalDeviceExternalSemaphoreProperties: sharing::get_semaphore_properties,
    }
    PhysicalDevice, Promoted(3, ext::tooling_info::NAME) => {
        PFN_vkGetPhysicalDeviceToolProperties: physical::get_tools,
    }
    PhysicalDevice, Extension(khr::cooperative_matrix::NAME) => {
        PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR: physical::get_cooperative_matrices,
    }

    Instance, Extension(ext::debug_utils::NAME) => {
        PFN_vkCreateDebugUtilsMessengerEXT: debug::create_messenger,
        PFN_vkDestroyDebugUtilsMessengerEXT: debug::destroy_messenger,
        PFN_vkSubmitDebugUtilsMessageEXT: debug::submit_message,
    }
    Device, Extension(ext::debug_utils::NAME) => {
        PFN_vkCmdBeginDebugUtilsLabelEXT: debug::label::<command::CommandBuffer>,
        PFN_vkCmdEndDebugUtilsLabelEXT: debug::end_label::<command::CommandBuffer>,
        PFN_vkCmdInsertDebugUtilsLabelEXT: debug::label::<command::CommandBuffer>,
        PFN_vkQueueBeginDebugUtilsLabelEXT: debug::label::<queue::Queue>,
        PFN_vkQueueEndDebugUtilsLabelEXT: debug::end_label::<queue::Queue>,
        PFN_vkQueueInsertDebugUtilsLabelEXT: debug::label::<queue::Queue>,
        PFN_vkSetDebugUtilsObjectNameEXT: debug::set_name,
        PFN_vkSetDebugUtilsObjectTagEXT: debug::set_tag,
    }

    // Devices, queues and synchronisation.
    Device, Core(0) => {
        PFN_vkCreateEvent: sync::create_event,
        PFN_vkCreateFence: sync::create_fence,
        PFN_vkCreateQueryPool: query::create_pool,
        PFN_vkCreateSemaphore: sync::create_semaphore,
        PFN_vkDestroyDevice: device::destroy_device,
        PFN_vkDestroyEvent: destroy::<Arc<driver::Event>>,
        PFN_vkDestroyFence: destroy::<driver::Fence>,
        PFN_vkDestroyQueryPool: destroy::<Arc<driver::QueryPool>>,
        PFN_vkDestroySemaphore: destroy::<driver::Semaphore>,
        PFN_vkDeviceWaitIdle: device::wait_idle,
        PFN_vkGetDeviceProcAddr: super::get_device_proc_addr,
        PFN_vkGetDeviceQueue: device::get_queue,
        PFN_vkGetEventStatus: sync::get_event_status,
        PFN_vkGetFenceStatus: sync::get_fence_status,
        PFN_vkGetQueryPoolResults: query::get_results,
        PFN_vkQueueBindSparse: queue::bind_sparse,
        PFN_vkQueueSubmit: queue::submit,
        PFN_vkQueueWaitIdle: queue::wait_idle,
        PFN_vkResetEvent: sync::set_event::<false>,
        PFN_vkResetFences: sync::reset_fences,
        PFN_vkSetEvent: sync::set_event::<true>,
        PFN_vkWaitForFences: sync::wait_for_fences,
    }
    Device, Core(1) => {
        PFN_vkGetDeviceQueue2: device::get_queue2,
    }
    Device, Promoted(1, khr::device_group::NAME) => {
        PFN_vkCmdDispatchBase: command::dispatch_base,
        PFN_vkCmdSetDeviceMask: command::set_device_mask,
        PFN_vkGetDeviceGroupPeerMemoryFeatures: memory::get_peer_features,
    }
    Device, Promoted(2, ext::host_query_reset::NAME) => {
        PFN_vkResetQueryPool: query::reset,
    }
    Device, Promoted(2, khr::timeline_semaphore::NAME) => {
        PFN_vkGetSemaphoreCounterValue: sync::get_semaphore_value,
        PFN_vkSignalSemaphore: sync::signal_semaphore,
        PFN_vkWaitSemaphores: sync::wait_semaphores,
    }
    Device, Promoted(3, khr::synchronization2::NAME) => {
        PFN_vkCmdPipelineBarrier2: command::pipeline_barrier2,
        PFN_vkCmdResetEvent2: command::reset_event::<vk::PipelineStageFlags2>,
        PFN_vkCmdSetEvent2: command::set_event::<&In<vk::DependencyInfo>>,
        PFN_vkCmdWaitEvents2: command::wait_events2,
        PFN_vkCmdWriteTimestamp2: command::write_timestamp::<vk::PipelineStageFlags2>,
        PFN_vkQueueSubmit2: queue::submit2,
    }
    Device, Promoted(3, ext::private_data::NAME) => {
        PFN_vkCreatePrivateDataSlot: private_data::create_slot,
        PFN_vkDestroyPrivateDataSlot: destroy::<private_data::PrivateDataSlot>,
        PFN_vkGetPrivateData: private_data::get,
        PFN_vkSetPrivateData: private_data::set,
    }

    // Memory and resources.
    Device, Core(0) => {
        PFN_vkAllocateMemory: memory::allocate,
        PFN_vkBindBufferMemory: buffer::bind_memory,
        PFN_vkBindImageMemory: image::bind_memory,
        PFN_vkCreateBuffer: buffer::create_buffer,
        PFN_vkCreateBufferView: buffer::create_view,
        PFN_vkCreateImage: image::create_image,
        PFN_vkCreateImageView: image::create_view,
        PFN_vkCreateSampler: sampler::create_sampler,
        PFN_vkDestroyBuffer: destroy::<Arc<driver::Buffer>>,
        PFN_vkDestroyBufferView: destroy::<Arc<driver::BufferView>>,
        PFN_vkDestroyImage: destroy::<Arc<driver::Image>>,
        PFN_vkDestroyImageView: destroy::<Arc<driver::ImageView>>,
        PFN_vkDestroySampler: destroy::<Arc<driver::Sampler>>,
        PFN_vkFlushMappedMemoryRanges: memory::synchronize_ranges,
        PFN_vkFreeMemory: destroy::<Arc<driver::Memory>>,
        PFN_vkGetBufferMemoryRequirements: buffer::get_requirements,
        PFN_vkGetDeviceMemoryCommitment: memory::get_commitment,
        PFN_vkGetImageMemoryRequirements: image::get_requirements,
        PFN_vkGetImageSparseMemoryRequirements: image::get_sparse_requirements,
        PFN_vkGetImageSubresourceLayout: image::get_subresource_layout,
        PFN_vkInvalidateMappedMemoryRanges: memory::synchronize_ranges,
        PFN_vkMapMemory: memory::map,
        PFN_vkUnmapMemory: memory::unmap,
    }
    Device, Promoted(1, khr::bind_memory2::NAME) => {
        PFN_vkBindBufferMemory2: buffer::bind_memory2,
        PFN_vkBindImageMemory2: image::bind_memory2,
    }
    Device, Promoted(1, khr::get_memory_requirements2::NAME) => {
        PFN_vkGetBufferMemoryRequirements2: buffer::get_requirements2,
        PFN_vkGetImageMemoryRequirements2: image::get_requirements2,
        PFN_vkGetImageSparseMemoryRequirements2: image::get_sparse_requirements2::<vk::ImageSparseMemoryRequirementsInfo2>,
    }
    Device, Promoted(1, khr::sampler_ycbcr_conversion::NAME) => {
        PFN_vkCreateSamplerYcbcrConversion: sampler::create_ycbcr_conversion,
        PFN_vkDestroySamplerYcbcrConversion: destroy::<driver::YcbcrConversion>,
    }
    Device, Promoted(3, khr::maintenance4::NAME) => {
        PFN_vkGetDeviceBufferMemoryRequirements: buffer::predict_requirements,
        PFN_vkGetDeviceImageMemoryRequirements: image::predict_requirements,
        PFN_vkGetDeviceImageSparseMemoryRequirements: image::get_sparse_requirements2::<vk::DeviceImageMemoryRequirements>,
    }
    Device, Promoted(4, khr::maintenance5::NAME) => {
        PFN_vkGetDeviceImageSubresourceLayoutKHR: image::predict_subresource_layout,
        PFN_vkGetImageSubresourceLayout2KHR: image::get_subresource_layout2,
    }
    Device, Promoted(4, ext::host_image_copy::NAME) => {
        PFN_vkCopyImageToImageEXT: host_copy::image_to_image,
        PFN_vkCopyImageToMemoryEXT: host_copy::image_to_memory,
        PFN_vkCopyMemoryToImageEXT: host_copy::memory_to_image,
        PFN_vkGetImageSubresourceLayout2KHR: image::get_subresource_layout2,
        PFN_vkTransitionImageLayoutEXT: host_copy::transition,
    }
    Device, Promoted(4, khr::map_memory2::NAME) => {
        PFN_vkMapMemory2KHR: memory::map2,
        PFN_vkUnmapMemory2KHR: memory::unmap2,
    }
    Device, Promoted(2, khr::buffer_device_address::NAME) => {
        PFN_vkGetBufferDeviceAddress: buffer::get_address,
        PFN_vkGetBufferOpaqueCaptureAddress: buffer::get_capture_address::<vk::BufferDeviceAddressInfo>,
        PFN_vkGetDeviceMemoryOpaqueCaptureAddress: buffer::get_capture_address::<vk::DeviceMemoryOpaqueCaptureAddressInfo>,
    }

    // Descriptors.
    Device, Core(0) => {
        PFN_vkAllocateDescriptorSets: descriptor::allocate_sets,
        PFN_vkCreateDescriptorPool: descriptor::create_pool,
        PFN_vkCreateDescriptorSetLayout: descriptor::create_set_layout,
        PFN_vkCreatePipelineLayout: descriptor::create_pipeline_layout,
        PFN_vkDestroyDescriptorPool: destroy::<descriptor::DescriptorPool>,
        PFN_vkDestroyDescriptorSetLayout: destroy::<Arc<driver::SetLayout>>,
        PFN_vkDestroyPipelineLayout: destroy::<Arc<driver::PipelineLayout>>,
        PFN_vkFreeDescriptorSets: descriptor::free_sets,
        PFN_vkResetDescriptorPool: descriptor::reset_pool,
        PFN_vkUpdateDescriptorSets: descriptor::update_sets,
    }
    Device, Promoted(1, khr::descriptor_update_template::NAME) => {
        PFN_vkCreateDescriptorUpdateTemplate: descriptor::create_template,
        PFN_vkDestroyDescriptorUpdateTemplate: destroy::<descriptor::UpdateTemplate>,
        PFN_vkUpdateDescriptorSetWithTemplate: descriptor::update_with_template,
    }
    Device, Promoted(1, khr::maintenance3::NAME) => {
        PFN_vkGetDescriptorSetLayoutSupport: descriptor::get_set_layout_support,
    }
    Device, Extension(ext::descriptor_buffer::NAME) => {
        PFN_vkCmdBindDescriptorBufferEmbeddedSamplers2EXT: command::bind_embedded_samplers2,
        PFN_vkCmdBindDescriptorBufferEmbeddedSamplersEXT: command::bind_embedded_samplers,
        PFN_vkCmdBindDescriptorBuffersEXT: command::bind_descriptor_buffers,
        PFN_vkCmdSetDescriptorBufferOffsets2EXT: command::set_descriptor_offsets2,
        PFN_vkCmdSetDescriptorBufferOffsetsEXT: command::set_descriptor_offsets,
        PFN_vkGetDescriptorEXT: descriptor::get_descriptor,
        PFN_vkGetDescriptorSetLayoutBindingOffsetEXT: descriptor::get_binding_offset,
        PFN_vkGetDescriptorSetLayoutSizeEXT: descriptor::get_layout_size,
        PFN_vkGetBufferOpaqueCaptureDescriptorDataEXT: descriptor::get_capture_data,
        PFN_vkGetImageOpaqueCaptureDescriptorDataEXT: descriptor::get_capture_data,
        PFN_vkGetImageViewOpaqueCaptureDescriptorDataEXT: descriptor::get_capture_data,
        PFN_vkGetSamplerOpaqueCaptureDescriptorDataEXT: descriptor::get_capture_data,
    }

    // Pipelines.
    Device, Core(0) => {
        PFN_vkCreateComputePipelines: pipeline::create_pipelines::<vk::ComputePipelineCreateInfo>,
        PFN_vkCreateGraphicsPipelines: pipeline::create_pipelines::<vk::GraphicsPipelineCreateInfo>,
        PFN_vkCreatePipelineCache: pipeline::create_cache,
        PFN_vkCreateShaderModule: pipeline::create_shader_module,
        PFN_vkDestroyPipeline: destroy::<pipeline::Pipeline>,
        PFN_vkDestroyPipelineCache: destroy::<pipeline::PipelineCache>,
        PFN_vkDestroyShaderModule: destroy::<pipeline::ShaderModule>,
        PFN_vkGetPipelineCacheData: pipeline::get_cache_data,
        PFN_vkMergePipelineCaches: pipeline::merge_caches,
    }
    Device, Extension(ext::shader_object::NAME) => {
        PFN_vkCmdBindShadersEXT: command::bind_shaders,
        PFN_vkCreateShadersEXT: pipeline::create_shaders,
        PFN_vkDestroyShaderEXT: destroy::<Arc<driver::Shader>>,
        PFN_vkGetShaderBinaryDataEXT: pipeline::get_shader_binary,
    }

    // Render passes.
    Device, Core(0) => {
        PFN_vkCmdBeginRenderPass: command::begin_render_pass::<vk::SubpassContents>,
        PFN_vkCmdClearAttachments: command::clear_attachments,
        PFN_vkCmdEndRenderPass: command::end_render_pass,
        PFN_vkCmdNextSubpass: command::next_subpass,
        PFN_vkCreateFramebuffer: render_pass::create_framebuffer,
        PFN_vkCreateRenderPass: render_pass::create_render_pass,
        PFN_vkDestroyFramebuffer: destroy::<render_pass::Framebuffer>,
        PFN_vkDestroyRenderPass: destroy::<Arc<render_pass::RenderPass>>,
        PFN_vkGetRenderAreaGranularity: render_pass::get_granularity::<&Arc<render_pass::RenderPass>>,
    }
    Device, Promoted(2, khr::create_renderpass2::NAME) => {
        PFN_vkCmdBeginRenderPass2: command::begin_render_pass::<&In<vk::SubpassBeginInfo>>,
        PFN_vkCmdEndRenderPass2: command::end_render_pass2,
        PFN_vkCmdNextSubpass2: command::next_subpass2,
        PFN_vkCreateRenderPass2: render_pass::create_render_pass2,
    }
    Device, Promoted(3, khr::dynamic_rendering::NAME) => {
        PFN_vkCmdBeginRendering: command::begin_rendering,
        PFN_vkCmdEndRendering: command::end_rendering,
    }
    Device, Extension(newer::maintenance10::NAME) => {
        PFN_vkCmdEndRendering2KHR: command::end_rendering2,
    }
    Device, Promoted(4, khr::maintenance5::NAME) => {
        PFN_vkGetRenderingAreaGranularityKHR: render_pass::get_granularity::<&In<vk::RenderingAreaInfoKHR>>,
    }
    Device, Extension(ext::transform_feedback::NAME) => {
        PFN_vkCmdBeginQueryIndexedEXT: command::begin_stream_query,
        PFN_vkCmdBeginTransformFeedbackEXT: command::begin_feedback,
        PFN_vkCmdBindTransformFeedbackBuffersEXT: command::bind_feedback_buffers,
        PFN_vkCmdDrawIndirectByteCountEXT: command::draw_byte_count,
        PFN_vkCmdEndQueryIndexedEXT: command::end_stream_query,
        PFN_vkCmdEndTransformFeedbackEXT: command::end_feedback,
    }
    PhysicalDevice, Extension(ext::sample_locations::NAME) => {
        PFN_vkGetPhysicalDeviceMultisamplePropertiesEXT: crate::extensions::get_multisample_properties,
    }
    Device, Promoted(4, khr::dynamic_rendering_local_read::NAME) => {
        PFN_vkCmdSetRenderingAttachmentLocationsKHR: command::set_attachment_locations,
        PFN_vkCmdSetRenderingInputAttachmentIndicesKHR: command::set_input_indices,
    }

    // Command buffers.
    Device, Core(0) => {
        PFN_vkAllocateCommandBuffers: command::allocate_buffers,
        PFN_vkBeginCommandBuffer: command::begin,
        PFN_vkCmdExecuteCommands: command::execute_commands,
        PFN_vkCreateCommandPool: command::create_pool,
        PFN_vkDestroyCommandPool: destroy::<command::CommandPool>,
        PFN_vkEndCommandBuffer: command::end,
        PFN_vkFreeCommandBuffers: command::free_buffers,
        PFN_vkResetCommandBuffer: command::reset,
        PFN_vkResetCommandPool: command::reset_pool,
    }
    Device, Promoted(1, khr::maintenance1::NAME) => {
        PFN_vkTrimCommandPool: command::trim_pool,
    }

    // State, draws and dispatches.
    Device, Core(0) => {
        PFN_vkCmdBindDescriptorSets: command::bind_descriptor_sets,
        PFN_vkCmdBindIndexBuffer: command::bind_index_buffer,
        PFN_vkCmdBindPipeline: command::bind_pipeline,
        PFN_vkCmdBindVertexBuffers: command::bind_vertex_buffers,
        PFN_vkCmdDispatch: command::dispatch,
        PFN_vkCmdDispatchIndirect: command::dispatch_indirect,
        PFN_vkCmdDraw: command::draw,
        PFN_vkCmdDrawIndexed: command::draw_indexed,
        PFN_vkCmdDrawIndexedIndirect: command::draw_indirect::<true>,
        PFN_vkCmdDrawIndirect: command::draw_indirect::<false>,
        PFN_vkCmdPushConstants: command::push_constants,
        PFN_vkCmdSetBlendConstants: command::set_blend_constants,
        PFN_vkCmdSetDepthBias: command::set_depth_bias,
        PFN_vkCmdSetDepthBounds: command::set_depth_bounds,
        PFN_vkCmdSetLineWidth: command::set_line_width,
        PFN_vkCmdSetScissor: command::set_scissor,
        PFN_vkCmdSetStencilCompareMask: command::set_stencil_compare_mask,
        PFN_vkCmdSetStencilReference: command::set_stencil_reference,
        PFN_vkCmdSetStencilWriteMask: command::set_stencil_write_mask,
        PFN_vkCmdSetViewport: command::set_viewport,
    }
    Device, Promoted(2, khr::draw_indirect_count::NAME) => {
        PFN_vkCmdDrawIndexedIndirectCount: command::draw_indirect_count::<true>,
        PFN_vkCmdDrawIndirectCount: command::draw_indirect_count::<false>,
    }
    Device, Promoted(3, ext::extended_dynamic_state::NAME) => {
        PFN_vkCmdBindVertexBuffers2: command::bind_vertex_buffers2,
        PFN_vkCmdSetCullMode: command::set_cull_mode,
        PFN_vkCmdSetDepthBoundsTestEnable: command::set_depth_bounds_test,
        PFN_vkCmdSetDepthCompareOp: command::set_depth_compare,
        PFN_vkCmdSetDepthTestEnable: command::set_depth_test,
        PFN_vkCmdSetDepthWriteEnable: command::set_depth_write,
        PFN_vkCmdSetFrontFace: command::set_front_face,
        PFN_vkCmdSetPrimitiveTopology: command::set_topology,
        PFN_vkCmdSetScissorWithCount: command::set_all_scissors,
        PFN_vkCmdSetStencilOp: command::set_stencil_ops,
        PFN_vkCmdSetStencilTestEnable: command::set_stencil_test,
        PFN_vkCmdSetViewportWithCount: command::set_all_viewports,
    }
    Device, Promoted(3, ext::extended_dynamic_state2::NAME) => {
        PFN_vkCmdSetDepthBiasEnable: command::set_depth_bias_enable,
        PFN_vkCmdSetPrimitiveRestartEnable: command::set_primitive_restart,
        PFN_vkCmdSetRasterizerDiscardEnable: command::set_discard,
    }
    Device, Extension(ext::extended_dynamic_state2::NAME) => {
        PFN_vkCmdSetLogicOpEXT: command::set_logic_op,
        PFN_vkCmdSetPatchControlPointsEXT: command::set_patch_size,
    }
    Device, Promoted(4, khr::maintenance5::NAME) => {
        PFN_vkCmdBindIndexBuffer2KHR: command::bind_index_buffer2,
    }
    Device, Promoted(4, khr::maintenance6::NAME) => {
        PFN_vkCmdBindDescriptorSets2KHR: command::bind_descriptor_sets2,
        PFN_vkCmdPushConstants2KHR: command::push_constants2,
        PFN_vkCmdPushDescriptorSet2KHR: command::push_descriptors2,
        PFN_vkCmdPushDescriptorSetWithTemplate2KHR: command::push_with_template2,
    }
    Device, Promoted(4, khr::push_descriptor::NAME) => {
        PFN_vkCmdPushDescriptorSetKHR: command::push_descriptors,
        PFN_vkCmdPushDescriptorSetWithTemplateKHR: command::push_with_template,
    }
    Device, Promoted(4, ext::line_rasterization::NAME) => {
        PFN_vkCmdSetLineStippleKHR: command::set_line_stipple,
    }
    Device, Promoted(4, khr::line_rasterization::NAME) => {
        PFN_vkCmdSetLineStippleKHR: command::set_line_stipple,
    }
    Device, Extension(ext::extended_dynamic_state3::NAME) => {
        PFN_vkCmdSetAlphaToCoverageEnableEXT: command::set_alpha_to_coverage,
        PFN_vkCmdSetAlphaToOneEnableEXT: command::set_alpha_to_one,
        PFN_vkCmdSetColorBlendAdvancedEXT: command::set_advanced_blends,
        PFN_vkCmdSetColorBlendEnableEXT: command::set_blend_enables,
        PFN_vkCmdSetColorBlendEquationEXT: command::set_blend_equations,
        PFN_vkCmdSetColorWriteMaskEXT: command::set_write_masks,
        PFN_vkCmdSetDepthClampEnableEXT: command::set_depth_clamp,
        PFN_vkCmdSetDepthClipEnableEXT: command::set_depth_clip,
        PFN_vkCmdSetDepthClipNegativeOneToOneEXT: command::set_depth_from_negative_one,
        PFN_vkCmdSetLineRasterizationModeEXT: command::set_line_mode,
        PFN_vkCmdSetLineStippleEnableEXT: command::set_line_stipple_enable,
        PFN_vkCmdSetLogicOpEnableEXT: command::set_logic_op_enable,
        PFN_vkCmdSetPolygonModeEXT: command::set_polygon_mode,
        PFN_vkCmdSetProvokingVertexModeEXT: command::set_provoking_vertex,
        PFN_vkCmdSetRasterizationSamplesEXT: command::set_samples,
        PFN_vkCmdSetRasterizationStreamEXT: command::set_rasterization_stream,
        PFN_vkCmdSetSampleLocationsEnableEXT: command::set_sample_locations_enable,
        PFN_vkCmdSetSampleMaskEXT: command::set_sample_mask,
        PFN_vkCmdSetTessellationDomainOriginEXT: command::set_domain_origin,
    }
    Device, Extension(ext::attachment_feedback_loop_dynamic_state::NAME) => {
        PFN_vkCmdSetAttachmentFeedbackLoopEnableEXT: command::set_feedback_loop,
    }
    Device, Extension(ext::color_write_enable::NAME) => {
        PFN_vkCmdSetColorWriteEnableEXT: command::set_color_writes,
    }
    Device, Extension(ext::depth_bias_control::NAME) => {
        PFN_vkCmdSetDepthBias2EXT: command::set_depth_bias2,
    }
    Device, Extension(ext::sample_locations::NAME) => {
        PFN_vkCmdSetSampleLocationsEXT: command::set_sample_locations,
    }
    Device, Extension(ext::vertex_input_dynamic_state::NAME) => {
        PFN_vkCmdSetVertexInputEXT: command::set_vertex_input,
    }
    Device, Extension(ext::conditional_rendering::NAME) => {
        PFN_vkCmdBeginConditionalRenderingEXT: command::begin_condition,
        PFN_vkCmdEndConditionalRenderingEXT: command::end_condition,
    }
    Device, Extension(newer::device_address_commands::NAME) => {
        PFN_vkCmdBeginConditionalRendering2EXT: command::begin_condition_at,
        PFN_vkCmdBeginTransformFeedback2EXT: command::begin_feedback_at,
        PFN_vkCmdBindIndexBuffer3KHR: command::bind_indices_at,
        PFN_vkCmdBindTransformFeedbackBuffers2EXT: command::bind_feedback_at,
        PFN_vkCmdBindVertexBuffers3KHR: command::bind_vertices_at,
        PFN_vkCmdCopyImageToMemoryKHR: command::copy_image_at::<false>,
        PFN_vkCmdCopyMemoryKHR: command::copy_memory,
        PFN_vkCmdCopyMemoryToImageKHR: command::copy_image_at::<true>,
        PFN_vkCmdCopyQueryPoolResultsToMemoryKHR: command::copy_query_results_at,
        PFN_vkCmdDispatchIndirect2KHR: command::dispatch_at,
        PFN_vkCmdDrawIndexedIndirect2KHR: command::draw_at::<true>,
        PFN_vkCmdDrawIndexedIndirectCount2KHR: command::draw_count_at::<true>,
        PFN_vkCmdDrawIndirect2KHR: command::draw_at::<false>,
        PFN_vkCmdDrawIndirectByteCount2EXT: command::draw_byte_count_at,
        PFN_vkCmdDrawIndirectCount2KHR: command::draw_count_at::<false>,
        PFN_vkCmdEndTransformFeedback2EXT: command::end_feedback_at,
        PFN_vkCmdFillMemoryKHR: command::fill_memory,
        PFN_vkCmdUpdateMemoryKHR: command::update_memory,
    }
    Device, Extension(newer::primitive_restart_index::NAME) => {
        PFN_vkCmdSetPrimitiveRestartIndexEXT: command::set_restart_index,
    }
    Device, Extension(ext::multi_draw::NAME) => {
        PFN_vkCmdDrawMultiEXT: command::draw_multi,
        PFN_vkCmdDrawMultiIndexedEXT: command::draw_multi_indexed,
    }

    // Barriers, events and queries.
    Device, Core(0) => {
        PFN_vkCmdBeginQuery: command::begin_query,
        PFN_vkCmdCopyQueryPoolResults: command::copy_query_results,
        PFN_vkCmdEndQuery: command::end_query,
        PFN_vkCmdPipelineBarrier: command::pipeline_barrier,
        PFN_vkCmdResetEvent: command::reset_event::<vk::PipelineStageFlags>,
        PFN_vkCmdResetQueryPool: command::reset_queries,
        PFN_vkCmdSetEvent: command::set_event::<vk::PipelineStageFlags>,
        PFN_vkCmdWaitEvents: command::wait_events,
        PFN_vkCmdWriteTimestamp: command::write_timestamp::<vk::PipelineStageFlags>,
    }

    // Transfers.
    Device, Core(0) => {
        PFN_vkCmdBlitImage: command::blit_image,
        PFN_vkCmdClearColorImage: command::clear_color_image,
        PFN_vkCmdClearDepthStencilImage: command::clear_depth_stencil_image,
        PFN_vkCmdCopyBuffer: command::copy_buffer,
        PFN_vkCmdCopyBufferToImage: command::copy_buffer_to_image,
        PFN_vkCmdCopyImage: command::copy_image,
        PFN_vkCmdCopyImageToBuffer: command::copy_image_to_buffer,
        PFN_vkCmdFillBuffer: command::fill_buffer,
        PFN_vkCmdResolveImage: command::resolve_image,
        PFN_vkCmdUpdateBuffer: command::update_buffer,
    }
    Device, Extension(newer::copy_memory_indirect::NAME) => {
        PFN_vkCmdCopyMemoryIndirectKHR: command::copy_memory_indirect,
        PFN_vkCmdCopyMemoryToImageIndirectKHR: command::copy_memory_to_image_indirect,
    }
    Device, Promoted(3, khr::copy_commands2::NAME) => {
        PFN_vkCmdBlitImage2: command::blit_image2,
        PFN_vkCmdCopyBuffer2: command::copy_buffer2,
        PFN_vkCmdCopyBufferToImage2: command::copy_buffer_to_image2,
        PFN_vkCmdCopyImage2: command::copy_image2,
        PFN_vkCmdCopyImageToBuffer2: command::copy_image_to_buffer2,
        PFN_vkCmdResolveImage2: command::resolve_image2,
    }

    // Sharing, and the rest of the system.
    Device, Extension(ext::external_memory_host::NAME) => {
        PFN_vkGetMemoryHostPointerPropertiesEXT: sharing::get_host_pointer_properties,
    }
    Device, Extension(khr::external_memory_fd::NAME) => {
        PFN_vkGetMemoryFdKHR: sharing::export_memory,
        PFN_vkGetMemoryFdPropertiesKHR: sharing::get_descriptor_properties,
    }
    Device, Extension(khr::external_fence_fd::NAME) => {
        PFN_vkGetFenceFdKHR: sharing::export_fence,
        PFN_vkImportFenceFdKHR: sharing::import_fence,
    }
    Device, Extension(khr::external_semaphore_fd::NAME) => {
        PFN_vkGetSemaphoreFdKHR: sharing::export_semaphore,
        PFN_vkImportSemaphoreFdKHR: sharing::import_semaphore,
    }
    Device, Extension(ext::pageable_device_local_memory::NAME) => {
        PFN_vkSetDeviceMemoryPriorityEXT: memory::set_priority,
    }
    PhysicalDevice, Extension(khr::calibrated_timestamps::NAME) => {
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR: clocks::get_domains,
    }
    PhysicalDevice, Extension(ext::calibrated_timestamps::NAME) => {
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT: clocks::get_domains,
    }
    Device, Extension(khr::calibrated_timestamps::NAME) => {
        PFN_vkGetCalibratedTimestampsKHR: clocks::get_timestamps,
    }
    Device, Extension(ext::calibrated_timestamps::NAME) => {
        PFN_vkGetCalibratedTimestampsEXT: clocks::get_timestamps,
    }

    // Window systems.
    Instance, Extension(khr::surface::NAME) => {
        PFN_vkDestroySurfaceKHR: wsi::destroy_surface,
    }
    PhysicalDevice, Extension(khr::surface::NAME) => {
        PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR: wsi::get_capabilities,
        PFN_vkGetPhysicalDeviceSurfaceFormatsKHR: wsi::get_formats,
        PFN_vkGetPhysicalDeviceSurfacePresentModesKHR: wsi::get_present_modes,
        PFN_vkGetPhysicalDeviceSurfaceSupportKHR: wsi::get_support,
    }
    PhysicalDevice, Extension(khr::get_surface_capabilities2::NAME) => {
        PFN_vkGetPhysicalDeviceSurfaceCapabilities2KHR: wsi::get_capabilities2,
        PFN_vkGetPhysicalDeviceSurfaceFormats2KHR: wsi::get_formats2,
    }
    Instance, Extension(ext::headless_surface::NAME) => {
        PFN_vkCreateHeadlessSurfaceEXT: wsi::create_headless_surface,
    }
    Instance, Extension(khr::wayland_surface::NAME) => {
        PFN_vkCreateWaylandSurfaceKHR: wsi::create_wayland_surface,
    }
    PhysicalDevice, Extension(khr::wayland_surface::NAME) => {
        PFN_vkGetPhysicalDeviceWaylandPresentationSupportKHR: wsi::get_wayland_support,
    }
    Instance, Extension(khr::xcb_surface::NAME) => {
        PFN_vkCreateXcbSurfaceKHR: wsi::create_xcb_surface,
    }
    PhysicalDevice, Extension(khr::xcb_surface::NAME) => {
        PFN_vkGetPhysicalDeviceXcbPresentationSupportKHR: wsi::get_xcb_support,
    }
    Instance, Extension(khr::xlib_surface::NAME) => {
        PFN_vkCreateXlibSurfaceKHR: wsi::create_xlib_surface,
    }
    PhysicalDevice, Extension(khr::xlib_surface::NAME) => {
        PFN_vkGetPhysicalDeviceXlibPresentationSupportKHR: wsi::get_xlib_support,
    }
    PhysicalDevice, Extension(khr::swapchain::NAME) => {
        PFN_vkGetPhysicalDevicePresentRectanglesKHR: wsi::get_present_rectangles,
    }
    Device, Extension(khr::swapchain::NAME) => {
        PFN_vkAcquireNextImage2KHR: wsi::acquire2,
        PFN_vkAcquireNextImageKHR: wsi::acquire,
        PFN_vkCreateSwapchainKHR: wsi::create_swapchain,
        PFN_vkDestroySwapchainKHR: destroy::<wsi::Swapchain>,
        PFN_vkGetDeviceGroupPresentCapabilitiesKHR: wsi::get_group_capabilities,
        PFN_vkGetDeviceGroupSurfacePresentModesKHR: wsi::get_group_present_modes,
        PFN_vkGetSwapchainImagesKHR: wsi::get_images,
        PFN_vkQueuePresentKHR: wsi::present,
    }
    Device, Extension(newer::swapchain_maintenance1::NAME) => {
        PFN_vkReleaseSwapchainImagesKHR: wsi::release,
    }
    Device, Extension(ext::swapchain_maintenance1::NAME) => {
        PFN_vkReleaseSwapchainImagesEXT: wsi::release,
    }
    Device, Extension(khr::present_wait::NAME) => {
        PFN_vkWaitForPresentKHR: wsi::wait_for_present,
    }
    Device, Extension(ext::hdr_metadata::NAME) => {
        PFN_vkSetHdrMetadataEXT: wsi::set_hdr_metadata,
    }
}
