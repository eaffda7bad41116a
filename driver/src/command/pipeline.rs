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
    pub(super) fn resolve(&self, commanded: &GraphicsState) -> Arc<GraphicsState> {
        let mut state = self.state.clone();
        for DynamicState(copy) in &self.dynamic {
            copy(Arc::make_mut(&mut state), commanded);
        }
        state
    }
}

/// A part of the state, as the function that copies it.
pub struct DynamicState(fn(&mut GraphicsState, &GraphicsState));

impl DynamicState {
    pub fn new(name: vk::DynamicState) -> Result<Self> {
        macro_rules! fields {
            ($($($path:ident).+),+) => { Self(|to, from| { $(to.$($path).+ = from.$($path).+;)+ }) };
        }
        Ok(match name {
            vk::DynamicState::VIEWPORT => {
                Self(|to, from| to.viewports.iter_mut().zip(&from.viewports).for_each(|(to, from)| *to = *from))
            }
            vk::DynamicState::SCISSOR => {
                Self(|to, from| to.scissors.iter_mut().zip(&from.scissors).for_each(|(to, from)| *to = *from))
            }
            vk::DynamicState::LINE_WIDTH => fields!(raster.line_width),
            vk::DynamicState::DEPTH_BIAS => fields!(raster.depth_bias),
            vk::DynamicState::BLEND_CONSTANTS => fields!(blend.constants),
            vk::DynamicState::DEPTH_BOUNDS => fields!(depth.bounds),
            vk::DynamicState::STENCIL_COMPARE_MASK => fields!(stencil.front.compare_mask, stencil.back.compare_mask),
            vk::DynamicState::STENCIL_WRITE_MASK => fields!(stencil.front.write_mask, stencil.back.write_mask),
            vk::DynamicState::STENCIL_REFERENCE => fields!(stencil.front.reference, stencil.back.reference),
            other => return Err(Error::Unsupported(format!("the dynamic state {other:?}"))),
        })
    }
}
