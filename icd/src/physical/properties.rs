//! The device's identity, and the properties that versions and extensions add.

use ash::vk;
use scoria_driver::{MAX_SET_DESCRIPTORS, MAX_SUBGROUP_SIZE, MIN_SUBGROUP_SIZE, SUBGROUP_SIZE, SUBPIXEL_BITS};

use super::limits::limits;
use super::{PhysicalDevice, heap_size};
use crate::ffi::{In, Out, c_string};

pub const API_VERSION: u32 = vk::make_api_version(0, 1, 3, vk::HEADER_VERSION);
/// Scoria has no registered vendor or driver ID, and uses nobody else's.
pub const VENDOR_ID: u32 = 0;
pub const DEVICE_ID: u32 = 0;
/// Each push copies them all.
const MAX_PUSH_DESCRIPTORS: u32 = 32;
const NAME: &str = "Scoria";
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn uuid(text: &str) -> [u8; vk::UUID_SIZE] {
    let mut uuid = [0; vk::UUID_SIZE];
    uuid.iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
    uuid
}

/// Differs between builds whose caches do not suit each other.
pub fn build_uuid() -> [u8; vk::UUID_SIZE] {
    std::array::from_fn(|index| scoria_driver::build_id().bytes()[index])
}

fn properties() -> vk::PhysicalDeviceProperties {
    let [major, minor, patch] =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
            .map(|number| number.parse().expect("cargo checks the version"));
    vk::PhysicalDeviceProperties {
        api_version: API_VERSION,
        driver_version: vk::make_api_version(0, major, minor, patch),
        vendor_id: VENDOR_ID,
        device_id: DEVICE_ID,
        device_type: vk::PhysicalDeviceType::CPU,
        device_name: c_string(NAME),
        pipeline_cache_uuid: build_uuid(),
        limits: limits(),
        sparse_properties: Default::default(),
    }
}

pub fn get_properties(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceProperties>) {
    out.set(properties());
}

pub fn get_properties2(_: &PhysicalDevice, out: &mut In<vk::PhysicalDeviceProperties2>) {
    out.properties = properties();
    report_extensions(out);
    super::versions::report_properties(out);
}

pub(super) fn report_extensions(out: &mut In<vk::PhysicalDeviceProperties2>) {
    report_commands(out);
    out.set_next(vk::PhysicalDeviceIDProperties::default().device_uuid(uuid(NAME)).driver_uuid(build_uuid()));
    // Its conformance version stays 0.0.0.0 until Khronos approves a submission.
    out.set_next(vk::PhysicalDeviceDriverProperties {
        driver_name: c_string(NAME),
        driver_info: c_string(VERSION),
        ..Default::default()
    });
    out.set_next(subgroups());
    out.set_next(subgroup_sizes());
    out.set_next(float_controls());
    out.set_next(dot_products());
    out.set_next(resolves());
    out.set_next(super::resources::descriptor_indexing());
    out.set_next(super::resources::inline_uniform_blocks());
    out.set_next(super::resources::filter_minmax());
    out.set_next(super::resources::texel_buffer_alignment());
    out.set_next(
        vk::PhysicalDeviceMaintenance3Properties::default()
            .max_per_set_descriptors(MAX_SET_DESCRIPTORS)
            .max_memory_allocation_size(heap_size()),
    );
    out.set_next(
        vk::PhysicalDeviceMultiviewProperties::default()
            .max_multiview_view_count(16)
            .max_multiview_instance_index(u32::MAX),
    );
    out.set_next(
        vk::PhysicalDevicePointClippingProperties::default()
            .point_clipping_behavior(vk::PointClippingBehavior::ALL_CLIP_PLANES),
    );
    out.set_next(vk::PhysicalDeviceProtectedMemoryProperties::default());
    out.set_next(
        vk::PhysicalDeviceTimelineSemaphoreProperties::default().max_timeline_semaphore_value_difference(u64::MAX),
    );
}

/// The properties of the extensions that add commands and pipeline state.
fn report_commands(out: &mut In<vk::PhysicalDeviceProperties2>) {
    let (buffers, images) = (
        vk::PipelineRobustnessBufferBehaviorEXT::ROBUST_BUFFER_ACCESS,
        vk::PipelineRobustnessImageBehaviorEXT::ROBUST_IMAGE_ACCESS,
    );
    // Every access is checked, whatever a pipeline asks for.
    out.set_next(
        vk::PhysicalDevicePipelineRobustnessPropertiesEXT::default()
            .default_robustness_storage_buffers(buffers)
            .default_robustness_uniform_buffers(buffers)
            .default_robustness_vertex_inputs(buffers)
            .default_robustness_images(images),
    );
    out.set_next(
        vk::PhysicalDeviceLineRasterizationPropertiesKHR::default().line_sub_pixel_precision_bits(SUBPIXEL_BITS),
    );
    out.set_next(vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(heap_size()));
    out.set_next(
        vk::PhysicalDeviceMaintenance5PropertiesKHR::default()
            .depth_stencil_swizzle_one_support(true)
            .polygon_mode_point_size(true),
    );
    out.set_next(
        vk::PhysicalDeviceMaintenance6PropertiesKHR::default()
            .block_texel_view_compatible_multiple_layers(true)
            .max_combined_image_sampler_descriptor_count(1),
    );
    out.set_next(vk::PhysicalDevicePushDescriptorPropertiesKHR::default().max_push_descriptors(MAX_PUSH_DESCRIPTORS));
    out.set_next(vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default().max_vertex_attrib_divisor(u32::MAX));
    out.set_next(
        vk::PhysicalDeviceVertexAttributeDivisorPropertiesKHR::default()
            .max_vertex_attrib_divisor(u32::MAX)
            .supports_non_zero_first_instance(true),
    );
}

fn subgroups() -> vk::PhysicalDeviceSubgroupProperties<'static> {
    use vk::SubgroupFeatureFlags as Class;
    let shuffles =
        Class::SHUFFLE | Class::SHUFFLE_RELATIVE | Class::QUAD | Class::ROTATE_KHR | Class::ROTATE_CLUSTERED_KHR;
    vk::PhysicalDeviceSubgroupProperties::default()
        .subgroup_size(SUBGROUP_SIZE)
        .supported_stages(vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT)
        .supported_operations(
            Class::BASIC | Class::VOTE | Class::BALLOT | Class::ARITHMETIC | Class::CLUSTERED | shuffles,
        )
}

fn subgroup_sizes() -> vk::PhysicalDeviceSubgroupSizeControlProperties<'static> {
    vk::PhysicalDeviceSubgroupSizeControlProperties::default()
        .min_subgroup_size(MIN_SUBGROUP_SIZE)
        .max_subgroup_size(MAX_SUBGROUP_SIZE)
        .max_compute_workgroup_subgroups(limits().max_compute_work_group_invocations / MIN_SUBGROUP_SIZE)
        .required_subgroup_size_stages(vk::ShaderStageFlags::COMPUTE)
}

/// There is one arithmetic: it keeps subnormals and special values, and rounds to nearest.
fn float_controls() -> vk::PhysicalDeviceFloatControlsProperties<'static> {
    vk::PhysicalDeviceFloatControlsProperties::default()
        .denorm_behavior_independence(vk::ShaderFloatControlsIndependence::ALL)
        .rounding_mode_independence(vk::ShaderFloatControlsIndependence::ALL)
        .shader_signed_zero_inf_nan_preserve_float16(true)
        .shader_signed_zero_inf_nan_preserve_float32(true)
        .shader_signed_zero_inf_nan_preserve_float64(true)
        .shader_denorm_preserve_float16(true)
        .shader_denorm_preserve_float32(true)
        .shader_denorm_preserve_float64(true)
        .shader_rounding_mode_rte_float16(true)
        .shader_rounding_mode_rte_float32(true)
        .shader_rounding_mode_rte_float64(true)
}

/// Packed bytes are multiplied in pairs, which is quicker than a shader could do it.
fn dot_products() -> vk::PhysicalDeviceShaderIntegerDotProductProperties<'static> {
    vk::PhysicalDeviceShaderIntegerDotProductProperties::default()
        .integer_dot_product4x8_bit_packed_unsigned_accelerated(true)
        .integer_dot_product4x8_bit_packed_signed_accelerated(true)
        .integer_dot_product4x8_bit_packed_mixed_signedness_accelerated(true)
}

fn resolves() -> vk::PhysicalDeviceDepthStencilResolveProperties<'static> {
    use vk::ResolveModeFlags as Mode;
    let exact = Mode::SAMPLE_ZERO | Mode::MIN | Mode::MAX;
    vk::PhysicalDeviceDepthStencilResolveProperties::default()
        .supported_depth_resolve_modes(exact | Mode::AVERAGE)
        .supported_stencil_resolve_modes(exact)
        .independent_resolve_none(true)
        .independent_resolve(true)
}
