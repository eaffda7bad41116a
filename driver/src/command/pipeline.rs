//! A graphics pipeline is a full set of state, and a list of the parts that commands set instead.

use std::sync::Arc;

use ash::vk;

use crate::{Error, GraphicsState, Result};

pub struct GraphicsPipeline {
    pub state: Arc<GraphicsState>,
    pub dynamic: Vec<DynamicState>,
}

impl GraphicsPipeline {
    /// The pipeline's state, with its dynamic parts taken from `commanded`.
    pub(super) fn resolve(&self, commanded: &GraphicsState, strides: &[u32]) -> Arc<GraphicsState> {
        let mut state = self.state.clone();
        for DynamicState(copy) in &self.dynamic {
            copy(Arc::make_mut(&mut state), commanded, strides);
        }
        state
    }
}

/// A part of the state, as the function that copies it from what commands have set, or from their vertex strides.
pub struct DynamicState(fn(&mut GraphicsState, &GraphicsState, &[u32]));

impl DynamicState {
    pub fn new(name: vk::DynamicState) -> Result<Self> {
        macro_rules! fields {
            ($($($path:ident).+),+) => { Self(|to, from, _| { $(to.$($path).+ = from.$($path).+;)+ }) };
        }
        Ok(match name {
            vk::DynamicState::VIEWPORT => {
                Self(|to, from, _| to.viewports.iter_mut().zip(&from.viewports).for_each(|(to, from)| *to = *from))
            }
            vk::DynamicState::SCISSOR => {
                Self(|to, from, _| to.scissors.iter_mut().zip(&from.scissors).for_each(|(to, from)| *to = *from))
            }
            vk::DynamicState::LINE_WIDTH => fields!(raster.line_width),
            vk::DynamicState::DEPTH_BIAS => fields!(raster.depth_bias),
            vk::DynamicState::BLEND_CONSTANTS => fields!(blend.constants),
            vk::DynamicState::DEPTH_BOUNDS => fields!(depth.bounds),
            vk::DynamicState::STENCIL_COMPARE_MASK => fields!(stencil.front.compare_mask, stencil.back.compare_mask),
            vk::DynamicState::STENCIL_WRITE_MASK => fields!(stencil.front.write_mask, stencil.back.write_mask),
            vk::DynamicState::STENCIL_REFERENCE => fields!(stencil.front.reference, stencil.back.reference),
            vk::DynamicState::VIEWPORT_WITH_COUNT => Self(|to, from, _| to.viewports.clone_from(&from.viewports)),
            vk::DynamicState::SCISSOR_WITH_COUNT => Self(|to, from, _| to.scissors.clone_from(&from.scissors)),
            vk::DynamicState::VERTEX_INPUT_BINDING_STRIDE => Self(|to, _, strides| set_strides(to, strides)),
            vk::DynamicState::PRIMITIVE_TOPOLOGY => fields!(topology),
            vk::DynamicState::PRIMITIVE_RESTART_ENABLE => fields!(primitive_restart),
            vk::DynamicState::PATCH_CONTROL_POINTS_EXT => fields!(patch_size),
            vk::DynamicState::RASTERIZER_DISCARD_ENABLE => fields!(raster.discard),
            vk::DynamicState::CULL_MODE => fields!(raster.cull_mode),
            vk::DynamicState::FRONT_FACE => fields!(raster.front_face),
            vk::DynamicState::DEPTH_BIAS_ENABLE => fields!(raster.depth_bias_enable),
            vk::DynamicState::DEPTH_TEST_ENABLE => fields!(depth.test),
            vk::DynamicState::DEPTH_WRITE_ENABLE => fields!(depth.write),
            vk::DynamicState::DEPTH_COMPARE_OP => fields!(depth.compare),
            vk::DynamicState::DEPTH_BOUNDS_TEST_ENABLE => fields!(depth.bounds_test),
            vk::DynamicState::STENCIL_TEST_ENABLE => fields!(stencil.test),
            vk::DynamicState::STENCIL_OP => Self(|to, from, _| {
                copy_stencil_ops(&mut to.stencil.front, from.stencil.front);
                copy_stencil_ops(&mut to.stencil.back, from.stencil.back);
            }),
            vk::DynamicState::LOGIC_OP_EXT => fields!(blend.logic_op),
            // No line is stippled.
            vk::DynamicState::LINE_STIPPLE_KHR => Self(|_, _, _| ()),
            other => return Err(Error::Unsupported(format!("the dynamic state {other:?}"))),
        })
    }
}

fn copy_stencil_ops(to: &mut vk::StencilOpState, from: vk::StencilOpState) {
    *to = vk::StencilOpState {
        compare_mask: to.compare_mask,
        write_mask: to.write_mask,
        reference: to.reference,
        ..from
    };
}

fn set_strides(state: &mut GraphicsState, strides: &[u32]) {
    for attribute in Arc::make_mut(&mut state.attributes) {
        attribute.stride = strides.get(attribute.binding as usize).copied().unwrap_or(0);
    }
}
