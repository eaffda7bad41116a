//! The extensions to what shaders can do.

use ash::{ext, google, khr, vk};

use super::declare::extensions;
use crate::newer;

extensions! {
    [google::decorate_string] {}
    [google::hlsl_functionality1] {}
    [google::user_type] {}
    [ext::shader_subgroup_ballot] {}
    [ext::shader_subgroup_vote] {}
    [ext::shader_atomic_float] {
        features vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT {
            shader_buffer_float32_atomics: true,
            shader_buffer_float32_atomic_add: true,
            shader_buffer_float64_atomics: true,
            shader_buffer_float64_atomic_add: true,
            shader_shared_float32_atomics: true,
            shader_shared_float32_atomic_add: true,
            shader_shared_float64_atomics: true,
            shader_shared_float64_atomic_add: true,
            shader_image_float32_atomics: true,
            shader_image_float32_atomic_add: true,
            sparse_image_float32_atomics: false,
            sparse_image_float32_atomic_add: false,
        }
    }
    [ext::shader_atomic_float2] {
        features vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT {
            shader_buffer_float16_atomics: true,
            shader_buffer_float16_atomic_add: true,
            shader_buffer_float16_atomic_min_max: true,
            shader_buffer_float32_atomic_min_max: true,
            shader_buffer_float64_atomic_min_max: true,
            shader_shared_float16_atomics: true,
            shader_shared_float16_atomic_add: true,
            shader_shared_float16_atomic_min_max: true,
            shader_shared_float32_atomic_min_max: true,
            shader_shared_float64_atomic_min_max: true,
            shader_image_float32_atomic_min_max: true,
            sparse_image_float32_atomic_min_max: false,
        }
    }
    [khr::cooperative_matrix] {
        features vk::PhysicalDeviceCooperativeMatrixFeaturesKHR {
            cooperative_matrix: true,
            cooperative_matrix_robust_buffer_access: true,
        }
        properties vk::PhysicalDeviceCooperativeMatrixPropertiesKHR::default()
            .cooperative_matrix_supported_stages(vk::ShaderStageFlags::COMPUTE);
    }
    [khr::shader_clock] {
        features vk::PhysicalDeviceShaderClockFeaturesKHR { shader_subgroup_clock: true, shader_device_clock: true }
    }
    [khr::shader_maximal_reconvergence] {
        features vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR { shader_maximal_reconvergence: true }
    }
    [khr::shader_quad_control] {
        features vk::PhysicalDeviceShaderQuadControlFeaturesKHR { shader_quad_control: true }
    }
    [khr::shader_subgroup_uniform_control_flow] {
        features vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR {
            shader_subgroup_uniform_control_flow: true,
        }
    }
    [khr::workgroup_memory_explicit_layout] {
        features vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR {
            workgroup_memory_explicit_layout: true,
            workgroup_memory_explicit_layout_scalar_block_layout: true,
            workgroup_memory_explicit_layout8_bit_access: true,
            workgroup_memory_explicit_layout16_bit_access: true,
        }
    }
    [newer::compute_shader_derivatives] {
        features newer::PhysicalDeviceComputeShaderDerivativesFeaturesKHR {
            compute_derivative_group_quads: true,
            compute_derivative_group_linear: true,
        }
        properties newer::PhysicalDeviceComputeShaderDerivativesPropertiesKHR::default();
    }
    [newer::shader_relaxed_extended_instruction] {
        features newer::PhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR {
            shader_relaxed_extended_instruction: true,
        }
    }
    [newer::shader_replicated_composites] {
        features newer::PhysicalDeviceShaderReplicatedCompositesFeaturesEXT { shader_replicated_composites: true }
    }
    [newer::shader_untyped_pointers] {
        features newer::PhysicalDeviceShaderUntypedPointersFeaturesKHR { shader_untyped_pointers: true }
    }
}
