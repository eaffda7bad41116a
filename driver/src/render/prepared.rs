//! Resolves a draw's state into the code and the numbers that the two phases use.

use std::sync::Arc;

use scoria_translate::Slot;

use super::feedback::Feedback;
use super::fragment::{FragmentKey, FragmentProgram, Uniforms};
use super::geometry::GeometryState;
use super::hazards::Reach;
use super::lines::{LineCoord, LineStyle};
use super::stages::{self, Stages};
use super::target::Target;
use super::tile::TileState;
use super::{DrawState, View};
use crate::query::{Counters, Statistic};
use crate::shader::Varying;
use crate::{Device, GraphicsState, ResourceKey, Result, Shader};

/// Serves every draw that differs only in its view, and in buffers and bindings that need the same code.
pub struct Prepared {
    pub graphics: Arc<GraphicsState>,
    pub stages: Stages,
    pub tile: TileState,
    pub reach: Reach,
    /// Absent when the rasteriser's own depth test is all that the draw needs.
    pub fragment: Option<Arc<FragmentProgram>>,
    pub counters: Counters,
    pub(super) feedback: Option<Arc<Feedback>>,
    /// What the programs depend on besides the graphics state.
    pub variant: Variant,
}

/// What differs between a draw's viewports.
pub struct Viewport {
    pub geometry: GeometryState,
    pub uniforms: Uniforms,
    /// Each chunk has its own copy. This tells which are of the same viewport.
    pub identity: (usize, usize),
}

#[derive(PartialEq)]
pub struct Variant {
    resources: [ResourceKey; 5],
    packs_instances: bool,
    counts_samples: bool,
}

impl Variant {
    pub fn new(device: &Device, state: &DrawState, packs_instances: bool, counters: &Counters) -> Self {
        let key = |shader: Option<&Arc<Shader>>| {
            shader.map(|shader| shader.resource_key(device, &state.bindings)).unwrap_or_default()
        };
        Self {
            resources: state.graphics.shaders().map(key),
            packs_instances,
            counts_samples: counters.counts_fragments(),
        }
    }
}

impl Prepared {
    pub(super) fn new(
        device: &Device,
        target: &Target,
        state: &DrawState,
        variant: Variant,
        counters: Counters,
        feedback: Option<Arc<Feedback>>,
    ) -> Result<Self> {
        let (graphics, packs_instances) = (&*state.graphics, variant.packs_instances);
        let [.., fragment_resources] = &variant.resources;
        let corners = stages::final_corners(graphics)?;
        let lines = LineStyle::new(&graphics.raster, corners);
        let key = FragmentKey::new(graphics, target, lines, fragment_resources.clone(), variant.counts_samples);
        let needs_kernel = !graphics.raster.discard && key.has_effect();
        let shader = graphics.fragment_shader.as_deref();
        let varyings = if needs_kernel { varyings(shader, lines) } else { Arc::default() };
        let (fragment, stages) = device.pool.join(
            needs_kernel && shader.is_some_and(|shader| shader.variants.count() == 0),
            || needs_kernel.then(|| FragmentProgram::get(device, shader, key.clone())).transpose(),
            || Stages::new(graphics, &variant.resources, varyings.clone(), packs_instances, feedback.is_some()),
        );
        let (stages, fragment) = (stages?, fragment?);
        let (tile, reach) =
            (TileState::new(graphics, target, &key, corners), Reach::new(graphics, &key, feedback.is_some()));
        let graphics = state.graphics.clone();
        Ok(Self { graphics, stages, tile, reach, fragment, counters, feedback, variant })
    }

    pub fn viewport(&self, target: &Target, view: &View, index: usize) -> Viewport {
        let viewport = view.viewports.get(index).copied().unwrap_or_default();
        let scissor = view.scissors.get(index).copied().unwrap_or_default();
        let (corners, margin) = (self.stages.final_corners, self.tile.sample_margin);
        Viewport {
            geometry: GeometryState::new(&self.graphics, target, corners, margin, viewport, scissor),
            uniforms: Uniforms::new(&self.graphics, target, viewport, index as u32),
            identity: (std::ptr::from_ref(view).addr(), index),
        }
    }

    pub fn count(&self, statistic: Statistic, amount: usize) {
        self.counters.add(statistic, amount as u64);
    }
}

/// What the fragment kernel reads of each vertex.
fn varyings(shader: Option<&Shader>, lines: LineStyle) -> Arc<[(Slot, Varying)]> {
    let own = shader.map(|shader| shader.traits.inputs.clone()).unwrap_or_default();
    if !lines.has_coords() {
        return own;
    }
    own.iter().copied().chain((0..LineCoord::COUNT).map(|coord| (Slot::LineCoord(coord), Varying::Linear))).collect()
}
