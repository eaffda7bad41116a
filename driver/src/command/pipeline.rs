//! A graphics pipeline is a set of state, and a list of the pieces that commands set instead. A library is the same
//! with only some of its parts, so linking copies pieces and compiles nothing.

use std::sync::Arc;

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts};
use smallvec::SmallVec;

use super::pieces::{PIECES, Piece};
use crate::{Error, GraphicsState, Result, Shader, View};

const VIEW: [vk::DynamicState; 4] = [
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::VIEWPORT_WITH_COUNT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::SCISSOR_WITH_COUNT,
];

pub struct GraphicsPipeline {
    state: Arc<GraphicsState>,
    parts: Parts,
    dynamic: Vec<&'static Piece>,
    has_dynamic_strides: bool,
    /// Whether each of [`VIEW`] is dynamic.
    dynamic_view: [bool; 4],
    unused: UnusedAttachments,
}

/// The attachments that a pipeline leaves alone, even if the rendering has them.
#[derive(Clone, Copy, Default)]
pub struct UnusedAttachments {
    /// A bit for each.
    pub colors: u32,
    pub depth: bool,
    pub stencil: bool,
}

impl UnusedAttachments {
    fn disable(self, state: &mut GraphicsState) {
        state.blend.disabled_writes |= self.colors;
        state.depth.test &= !self.depth;
        state.depth.bounds_test &= !self.depth;
        state.stencil.test &= !self.stencil;
    }
}

impl GraphicsPipeline {
    /// Takes `own_parts` from `state`, `dynamic` and `unused`, and any other parts from the libraries.
    pub fn new(
        own_parts: Parts,
        mut state: GraphicsState,
        dynamic: &[vk::DynamicState],
        mut unused: UnusedAttachments,
        libraries: &[&Self],
    ) -> Result<Arc<Self>> {
        let mut dynamic: Vec<_> = dynamic.iter().map(|&name| piece_named(name)).collect::<Result<_>>()?;
        dynamic.retain(|piece| own_parts.contains(piece.part));
        let mut parts = own_parts;
        for library in libraries {
            let pieces = PIECES.iter().filter(|piece| library.parts.contains(piece.part));
            pieces.for_each(|piece| (piece.copy)(&mut state, &library.state));
            dynamic.extend(&library.dynamic);
            parts |= library.parts;
            if library.parts.contains(Parts::FRAGMENT_OUTPUT_INTERFACE) {
                unused = library.unused;
            }
        }
        unused.disable(&mut state);
        let has_dynamic_strides = dynamic.iter().any(|piece| {
            matches!(
                piece.name,
                Some(vk::DynamicState::VERTEX_INPUT_BINDING_STRIDE | vk::DynamicState::VERTEX_INPUT_EXT)
            )
        });
        let dynamic_view = VIEW.map(|name| dynamic.iter().any(|piece| piece.name == Some(name)));
        Ok(Arc::new(Self { state: Arc::new(state), parts, dynamic, has_dynamic_strides, dynamic_view, unused }))
    }

    pub fn shaders(&self) -> impl Iterator<Item = &Arc<Shader>> {
        self.state.shaders().into_iter().flatten()
    }

    /// Whether it is known that no primitive will be rasterised.
    pub fn always_discards(&self) -> bool {
        let is_dynamic = |piece: &&Piece| piece.name == Some(vk::DynamicState::RASTERIZER_DISCARD_ENABLE);
        self.state.raster.discard && !self.dynamic.iter().any(is_dynamic)
    }

    /// The pipeline's state, with its dynamic pieces taken from `commanded`.
    pub(super) fn resolve(&self, commanded: &GraphicsState, strides: &[u32]) -> Arc<GraphicsState> {
        if self.dynamic.iter().all(|piece| piece.name.is_some_and(|name| VIEW.contains(&name))) {
            return self.state.clone();
        }
        let mut resolved = self.state.clone();
        let state = Arc::make_mut(&mut resolved);
        self.dynamic.iter().for_each(|piece| (piece.copy)(state, commanded));
        if self.has_dynamic_strides {
            set_strides(state, strides);
        }
        self.unused.disable(state);
        resolved
    }

    pub(super) fn resolve_view(&self, commanded: &GraphicsState) -> View {
        let [viewports, viewport_count, scissors, scissor_count] = self.dynamic_view;
        View {
            viewports: resolve_list(&self.state.viewports, &commanded.viewports, viewports, viewport_count),
            scissors: resolve_list(&self.state.scissors, &commanded.scissors, scissors, scissor_count),
        }
    }
}

fn resolve_list<T: Copy>(own: &[T], commanded: &[T], takes_values: bool, takes_count: bool) -> SmallVec<[T; 1]> {
    if takes_count {
        return SmallVec::from_slice(commanded);
    }
    let taken = if takes_values { commanded } else { own };
    own.iter().enumerate().map(|(index, own)| *taken.get(index).unwrap_or(own)).collect()
}

fn piece_named(name: vk::DynamicState) -> Result<&'static Piece> {
    let piece = PIECES.iter().find(|piece| piece.name == Some(name));
    piece.ok_or_else(|| Error::Unsupported(format!("the dynamic state {name:?}")))
}

/// `strides` is by binding number.
pub(super) fn set_strides(state: &mut GraphicsState, strides: &[u32]) {
    for index in 0..state.attributes.len() {
        let stride = strides.get(state.attributes[index].binding as usize).copied().unwrap_or(0);
        if state.attributes[index].stride != stride {
            Arc::make_mut(&mut state.attributes)[index].stride = stride;
        }
    }
}
