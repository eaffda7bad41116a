//! The newer extensions to what shaders can do.

use ash::vk;

super::names! {
    compute_shader_derivatives = c"VK_KHR_compute_shader_derivatives", 1;
    shader_relaxed_extended_instruction = c"VK_KHR_shader_relaxed_extended_instruction", 1;
    shader_replicated_composites = c"VK_EXT_shader_replicated_composites", 1;
    shader_untyped_pointers = c"VK_KHR_shader_untyped_pointers", 1;
}

super::structures! {
    PhysicalDeviceComputeShaderDerivativesFeaturesKHR = 1_000_201_000 {
        compute_derivative_group_quads: vk::Bool32,
        compute_derivative_group_linear: vk::Bool32,
    }
    PhysicalDeviceComputeShaderDerivativesPropertiesKHR = 1_000_511_000 {
        mesh_and_task_shader_derivatives: vk::Bool32,
    }
    PhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR = 1_000_558_000 {
        shader_relaxed_extended_instruction: vk::Bool32,
    }
    PhysicalDeviceShaderReplicatedCompositesFeaturesEXT = 1_000_564_000 {
        shader_replicated_composites: vk::Bool32,
    }
    PhysicalDeviceShaderUntypedPointersFeaturesKHR = 1_000_387_000 {
        shader_untyped_pointers: vk::Bool32,
    }
}
