//! The extensions on offer.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::PhysicalDevice;
use crate::error::{Error, Result, Status};
use crate::ffi::{Enumeration, In, c_string};

/// Names and revisions.
pub struct Extensions(&'static [(&'static CStr, u32)]);

macro_rules! extensions {
    ($($author:ident::$name:ident,)*) => {
        Extensions(&[$(($author::$name::NAME, $author::$name::SPEC_VERSION),)*])
    };
}

pub const INSTANCE_EXTENSIONS: Extensions = extensions![
    ext::headless_surface,
    khr::device_group_creation,
    khr::external_fence_capabilities,
    khr::external_memory_capabilities,
    khr::external_semaphore_capabilities,
    khr::get_physical_device_properties2,
    khr::get_surface_capabilities2,
    khr::surface,
    khr::xcb_surface,
    khr::xlib_surface,
];

pub const DEVICE_EXTENSIONS: Extensions = extensions![
    ext::_4444_formats,
    ext::descriptor_indexing,
    ext::extended_dynamic_state,
    ext::extended_dynamic_state2,
    ext::host_query_reset,
    ext::image_robustness,
    ext::index_type_uint8,
    ext::inline_uniform_block,
    ext::line_rasterization,
    ext::load_store_op_none,
    ext::pipeline_creation_cache_control,
    ext::pipeline_creation_feedback,
    ext::pipeline_robustness,
    ext::private_data,
    ext::sampler_filter_minmax,
    ext::scalar_block_layout,
    ext::separate_stencil_usage,
    ext::shader_demote_to_helper_invocation,
    ext::shader_viewport_index_layer,
    ext::subgroup_size_control,
    ext::texel_buffer_alignment,
    ext::tooling_info,
    ext::vertex_attribute_divisor,
    khr::_16bit_storage,
    khr::_8bit_storage,
    khr::bind_memory2,
    khr::buffer_device_address,
    khr::copy_commands2,
    khr::create_renderpass2,
    khr::dedicated_allocation,
    khr::depth_stencil_resolve,
    khr::descriptor_update_template,
    khr::device_group,
    khr::draw_indirect_count,
    khr::driver_properties,
    khr::dynamic_rendering,
    khr::dynamic_rendering_local_read,
    khr::external_fence,
    khr::external_memory,
    khr::external_semaphore,
    khr::format_feature_flags2,
    khr::get_memory_requirements2,
    khr::global_priority,
    khr::image_format_list,
    khr::imageless_framebuffer,
    khr::index_type_uint8,
    khr::line_rasterization,
    khr::load_store_op_none,
    khr::maintenance1,
    khr::maintenance2,
    khr::maintenance3,
    khr::maintenance4,
    khr::maintenance5,
    khr::maintenance6,
    khr::map_memory2,
    khr::multiview,
    khr::push_descriptor,
    khr::relaxed_block_layout,
    khr::sampler_mirror_clamp_to_edge,
    khr::separate_depth_stencil_layouts,
    khr::shader_atomic_int64,
    khr::shader_draw_parameters,
    khr::shader_expect_assume,
    khr::shader_float16_int8,
    khr::shader_float_controls,
    khr::shader_float_controls2,
    khr::shader_integer_dot_product,
    khr::shader_non_semantic_info,
    khr::shader_subgroup_extended_types,
    khr::shader_subgroup_rotate,
    khr::shader_terminate_invocation,
    khr::spirv_1_4,
    khr::storage_buffer_storage_class,
    khr::swapchain,
    khr::synchronization2,
    khr::timeline_semaphore,
    khr::uniform_buffer_standard_layout,
    khr::variable_pointers,
    khr::vertex_attribute_divisor,
    khr::vulkan_memory_model,
    khr::zero_initialize_workgroup_memory,
];

/// The extensions that an instance or a device was created with.
pub struct Enabled(Vec<&'static CStr>);

impl Enabled {
    pub fn contains(&self, name: &CStr) -> bool {
        self.0.contains(&name)
    }
}

impl Extensions {
    pub fn find(&self, name: &CStr) -> Option<&'static CStr> {
        self.0.iter().map(|&(offered, _)| offered).find(|&offered| offered == name)
    }

    pub fn enable(&self, names: &[In<*const c_char>]) -> Result<Enabled> {
        let missing =
            |name| Error::logged(vk::Result::ERROR_EXTENSION_NOT_PRESENT, format_args!("{name:?} is not supported"));
        let found = names.iter().map(In::string).map(|name| self.find(name).ok_or_else(|| missing(name)));
        found.collect::<Result<_>>().map(Enabled)
    }

    pub fn enumerate(&self, layer: Option<&CStr>, extensions: Enumeration<vk::ExtensionProperties>) -> Status {
        if layer.is_some() {
            return Err(Error(vk::Result::ERROR_LAYER_NOT_PRESENT));
        }
        extensions.fill(self.0.iter().map(|&(name, spec_version)| vk::ExtensionProperties {
            extension_name: c_string(&name.to_string_lossy()),
            spec_version,
        }))
    }
}

pub fn enumerate_extensions(
    _: &PhysicalDevice,
    layer: Option<&CStr>,
    extensions: Enumeration<vk::ExtensionProperties>,
) -> Status {
    DEVICE_EXTENSIONS.enumerate(layer, extensions)
}

pub fn enumerate_layers(_: &PhysicalDevice, layers: Enumeration<vk::LayerProperties>) -> Status {
    layers.fill([])
}
