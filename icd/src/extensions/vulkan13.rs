//! The extensions that Vulkan 1.3 took in.

use ash::{ext, khr, vk};
use scoria_driver::{MAX_INLINE_BLOCK_SIZE, MAX_SUBGROUP_SIZE, MIN_SUBGROUP_SIZE};

use super::declare::extensions;
use crate::physical::{heap_size, limits};

const INLINE_BLOCKS: u32 = 32;

extensions! {
    [] {
        features vk::PhysicalDeviceTextureCompressionASTCHDRFeatures { texture_compression_astc_hdr: false }
    }
    [ext::_4444_formats] {
        features vk::PhysicalDevice4444FormatsFeaturesEXT { format_a4r4g4b4: true, format_a4b4g4r4: true }
    }
    [ext::extended_dynamic_state] {
        features vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT { extended_dynamic_state: true }
    }
    [ext::extended_dynamic_state2] {
        features vk::PhysicalDeviceExtendedDynamicState2FeaturesEXT {
            extended_dynamic_state2: true,
            extended_dynamic_state2_logic_op: true,
            extended_dynamic_state2_patch_control_points: true,
        }
    }
    [ext::image_robustness] {
        features vk::PhysicalDeviceImageRobustnessFeatures { robust_image_access: true }
    }
    [ext::inline_uniform_block] {
        features vk::PhysicalDeviceInlineUniformBlockFeatures {
            inline_uniform_block: true,
            descriptor_binding_inline_uniform_block_update_after_bind: true,
        }
        properties inline_uniform_blocks();
    }
    [ext::pipeline_creation_cache_control] {
        features vk::PhysicalDevicePipelineCreationCacheControlFeatures { pipeline_creation_cache_control: true }
    }
    [ext::pipeline_creation_feedback] {}
    [ext::private_data] {
        features vk::PhysicalDevicePrivateDataFeatures { private_data: true }
    }
    [ext::shader_demote_to_helper_invocation] {
        features vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures { shader_demote_to_helper_invocation: true }
    }
    [ext::subgroup_size_control] {
        features vk::PhysicalDeviceSubgroupSizeControlFeatures {
            subgroup_size_control: true,
            compute_full_subgroups: true,
        }
        properties subgroup_sizes();
    }
    [ext::texel_buffer_alignment] {
        features vk::PhysicalDeviceTexelBufferAlignmentFeaturesEXT { texel_buffer_alignment: true }
        properties texel_buffer_alignment();
    }
    [ext::tooling_info] {}
    [khr::copy_commands2] {}
    [khr::dynamic_rendering] {
        features vk::PhysicalDeviceDynamicRenderingFeatures { dynamic_rendering: true }
    }
    [khr::format_feature_flags2] {}
    [khr::maintenance4] {
        features vk::PhysicalDeviceMaintenance4Features { maintenance4: true }
        properties vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(heap_size());
    }
    [khr::shader_integer_dot_product] {
        features vk::PhysicalDeviceShaderIntegerDotProductFeatures { shader_integer_dot_product: true }
        properties dot_products();
    }
    [khr::shader_non_semantic_info] {}
    [khr::shader_terminate_invocation] {
        features vk::PhysicalDeviceShaderTerminateInvocationFeatures { shader_terminate_invocation: true }
    }
    [khr::synchronization2] {
        features vk::PhysicalDeviceSynchronization2Features { synchronization2: true }
    }
    [khr::zero_initialize_workgroup_memory] {
        features vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures {
            shader_zero_initialize_workgroup_memory: true,
        }
    }
}

fn inline_uniform_blocks() -> vk::PhysicalDeviceInlineUniformBlockProperties<'static> {
    vk::PhysicalDeviceInlineUniformBlockProperties::default()
        .max_inline_uniform_block_size(MAX_INLINE_BLOCK_SIZE)
        .max_per_stage_descriptor_inline_uniform_blocks(INLINE_BLOCKS)
        .max_per_stage_descriptor_update_after_bind_inline_uniform_blocks(INLINE_BLOCKS)
        .max_descriptor_set_inline_uniform_blocks(INLINE_BLOCKS)
        .max_descriptor_set_update_after_bind_inline_uniform_blocks(INLINE_BLOCKS)
}

fn subgroup_sizes() -> vk::PhysicalDeviceSubgroupSizeControlProperties<'static> {
    vk::PhysicalDeviceSubgroupSizeControlProperties::default()
        .min_subgroup_size(MIN_SUBGROUP_SIZE)
        .max_subgroup_size(MAX_SUBGROUP_SIZE)
        .max_compute_workgroup_subgroups(limits().max_compute_work_group_invocations / MIN_SUBGROUP_SIZE)
        .required_subgroup_size_stages(vk::ShaderStageFlags::COMPUTE)
}

/// Only atomics need alignment, and their texels are four bytes.
fn texel_buffer_alignment() -> vk::PhysicalDeviceTexelBufferAlignmentProperties<'static> {
    vk::PhysicalDeviceTexelBufferAlignmentProperties::default()
        .storage_texel_buffer_offset_alignment_bytes(4)
        .storage_texel_buffer_offset_single_texel_alignment(true)
        .uniform_texel_buffer_offset_alignment_bytes(4)
        .uniform_texel_buffer_offset_single_texel_alignment(true)
}

/// Packed bytes are multiplied in pairs, which is quicker than a shader could do it.
fn dot_products() -> vk::PhysicalDeviceShaderIntegerDotProductProperties<'static> {
    vk::PhysicalDeviceShaderIntegerDotProductProperties::default()
        .integer_dot_product4x8_bit_packed_unsigned_accelerated(true)
        .integer_dot_product4x8_bit_packed_signed_accelerated(true)
        .integer_dot_product4x8_bit_packed_mixed_signedness_accelerated(true)
}
