//! The extensions to the fixed stages of rendering.

use ash::{arm, ext, vk};
use scoria_driver::{MAX_COLOR_ATTACHMENTS, MAX_FEEDBACK_BUFFERS, MAX_STREAMS, SAMPLE_LOCATION_BITS};

use super::declare::extensions;
use crate::ffi::In;
use crate::physical::PhysicalDevice;

/// Of one vertex in a stream or a buffer.
const FEEDBACK_VERTEX_SIZE: u32 = 2048;
/// Every pixel has the same sample locations.
const SAMPLE_GRID: vk::Extent2D = vk::Extent2D { width: 1, height: 1 };
const MOVABLE_SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::from_raw(2 | 4 | 8);

extensions! {
    [ext::attachment_feedback_loop_dynamic_state] {
        features vk::PhysicalDeviceAttachmentFeedbackLoopDynamicStateFeaturesEXT {
            attachment_feedback_loop_dynamic_state: true,
        }
    }
    [ext::attachment_feedback_loop_layout] {
        features vk::PhysicalDeviceAttachmentFeedbackLoopLayoutFeaturesEXT { attachment_feedback_loop_layout: true }
    }
    [ext::blend_operation_advanced] {
        features vk::PhysicalDeviceBlendOperationAdvancedFeaturesEXT { advanced_blend_coherent_operations: true }
        properties vk::PhysicalDeviceBlendOperationAdvancedPropertiesEXT::default()
            .advanced_blend_max_color_attachments(MAX_COLOR_ATTACHMENTS as u32)
            .advanced_blend_independent_blend(true)
            .advanced_blend_non_premultiplied_src_color(true)
            .advanced_blend_non_premultiplied_dst_color(true)
            .advanced_blend_correlated_overlap(true)
            .advanced_blend_all_operations(true);
    }
    [ext::depth_bias_control] {
        features vk::PhysicalDeviceDepthBiasControlFeaturesEXT {
            depth_bias_control: true,
            least_representable_value_force_unorm_representation: true,
            float_representation: true,
            depth_bias_exact: true,
        }
    }
    [ext::depth_clamp_zero_one] {
        features vk::PhysicalDeviceDepthClampZeroOneFeaturesEXT { depth_clamp_zero_one: true }
    }
    [ext::depth_clip_control] {
        features vk::PhysicalDeviceDepthClipControlFeaturesEXT { depth_clip_control: true }
    }
    [ext::depth_clip_enable] {
        features vk::PhysicalDeviceDepthClipEnableFeaturesEXT { depth_clip_enable: true }
    }
    [ext::depth_range_unrestricted] {}
    [ext::fragment_shader_interlock] {
        features vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT {
            fragment_shader_sample_interlock: true,
            fragment_shader_pixel_interlock: true,
            fragment_shader_shading_rate_interlock: false,
        }
    }
    [ext::multisampled_render_to_single_sampled] {
        features vk::PhysicalDeviceMultisampledRenderToSingleSampledFeaturesEXT {
            multisampled_render_to_single_sampled: true,
        }
    }
    [ext::post_depth_coverage] {}
    [ext::primitive_topology_list_restart] {
        features vk::PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT {
            primitive_topology_list_restart: true,
            primitive_topology_patch_list_restart: true,
        }
    }
    [ext::primitives_generated_query] {
        features vk::PhysicalDevicePrimitivesGeneratedQueryFeaturesEXT {
            primitives_generated_query: true,
            primitives_generated_query_with_rasterizer_discard: true,
            primitives_generated_query_with_non_zero_streams: true,
        }
    }
    [ext::provoking_vertex] {
        features vk::PhysicalDeviceProvokingVertexFeaturesEXT {
            provoking_vertex_last: true,
            transform_feedback_preserves_provoking_vertex: true,
        }
        properties vk::PhysicalDeviceProvokingVertexPropertiesEXT::default()
            .provoking_vertex_mode_per_pipeline(true)
            .transform_feedback_preserves_triangle_fan_provoking_vertex(true);
    }
    [ext::rasterization_order_attachment_access, arm::rasterization_order_attachment_access] {
        features vk::PhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT {
            rasterization_order_color_attachment_access: true,
            rasterization_order_depth_attachment_access: true,
            rasterization_order_stencil_attachment_access: true,
        }
    }
    [ext::sample_locations] {
        properties vk::PhysicalDeviceSampleLocationsPropertiesEXT::default()
            .sample_location_sample_counts(MOVABLE_SAMPLES)
            .max_sample_location_grid_size(SAMPLE_GRID)
            .sample_location_coordinate_range([0.0, 1.0 - 1.0 / (1 << SAMPLE_LOCATION_BITS) as f32])
            .sample_location_sub_pixel_bits(SAMPLE_LOCATION_BITS)
            .variable_sample_locations(true);
    }
    [ext::shader_stencil_export] {}
    [ext::transform_feedback] {
        features vk::PhysicalDeviceTransformFeedbackFeaturesEXT { transform_feedback: true, geometry_streams: true }
        properties vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default()
            .max_transform_feedback_streams(MAX_STREAMS as u32)
            .max_transform_feedback_buffers(MAX_FEEDBACK_BUFFERS as u32)
            .max_transform_feedback_buffer_size(u32::MAX.into())
            .max_transform_feedback_stream_data_size(FEEDBACK_VERTEX_SIZE)
            .max_transform_feedback_buffer_data_size(FEEDBACK_VERTEX_SIZE)
            .max_transform_feedback_buffer_data_stride(FEEDBACK_VERTEX_SIZE)
            .transform_feedback_queries(true)
            .transform_feedback_streams_lines_triangles(true)
            .transform_feedback_rasterization_stream_select(true)
            .transform_feedback_draw(true);
    }
}

pub fn get_multisample_properties(
    _: &PhysicalDevice,
    samples: vk::SampleCountFlags,
    out: &mut In<vk::MultisamplePropertiesEXT>,
) {
    out.max_sample_location_grid_size =
        if MOVABLE_SAMPLES.contains(samples) { SAMPLE_GRID } else { Default::default() };
}
