//! Resolves a draw's state into the code and the numbers that the two phases use.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::DrawState;
use super::geometry::GeometryState;
use super::kernels::fragment::{FragmentKey, FragmentProgram, Uniforms};
use super::kernels::vertex::{AttributeSource, VertexKey, VertexProgram};
use super::target::Target;
use super::tile::TileState;
use crate::{Device, Error, ResourceKey, Result};

pub struct Prepared {
    /// Keeps alive everything that the addresses in here point to.
    pub state: DrawState,
    pub vertex: Arc<VertexProgram>,
    pub attributes: SmallVec<[AttributeSource; 4]>,
    pub geometry: GeometryState,
    pub tile: TileState,
    /// Absent when the rasteriser's own depth test is all that the draw needs.
    pub fragment: Option<Arc<FragmentProgram>>,
    pub uniforms: Uniforms,
    pub counter: Option<Arc<AtomicU64>>,
    /// What the programs depend on besides the graphics state.
    variant: Variant,
}

#[derive(PartialEq)]
struct Variant {
    resources: [ResourceKey; 2],
    packs_instances: bool,
    counts_samples: bool,
}

impl Prepared {
    /// `previous` is a draw of the same pass, whose programs often serve again.
    pub fn new(
        device: &Device,
        target: &Target,
        state: &DrawState,
        packs_instances: bool,
        counter: Option<Arc<AtomicU64>>,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let graphics = &*state.graphics;
        let shaders = [&graphics.vertex_shader, &graphics.fragment_shader];
        let resources = shaders.map(|shader| {
            shader.as_ref().map(|shader| shader.resource_key(device, &state.bindings)).unwrap_or_default()
        });
        let variant = Variant { resources, packs_instances, counts_samples: counter.is_some() };
        let twin = previous
            .filter(|previous| Arc::ptr_eq(&previous.state.graphics, &state.graphics) && previous.variant == variant);
        let (vertex, geometry, tile, fragment) = if let Some(twin) = twin {
            (twin.vertex.clone(), twin.geometry, twin.tile, twin.fragment.clone())
        } else {
            let shader = graphics
                .vertex_shader
                .as_ref()
                .ok_or_else(|| Error::Unsupported("a draw without a vertex shader".into()))?;
            let key = FragmentKey::new(graphics, target, variant.resources[1].clone(), variant.counts_samples);
            let tile = TileState::new(graphics, target, &key);
            let needs_kernel = !graphics.raster.discard && key.has_effect();
            let fragment = needs_kernel
                .then(|| FragmentProgram::get(device, graphics.fragment_shader.as_deref(), key))
                .transpose()?;
            let varyings =
                graphics.fragment_shader.as_ref().filter(|_| needs_kernel).map(|shader| shader.traits.inputs.clone());
            let (attributes, resources) = (graphics.attributes.clone(), variant.resources[0].clone());
            let key = VertexKey { attributes, varyings: varyings.unwrap_or_default(), resources, packs_instances };
            (VertexProgram::get(shader, key)?, GeometryState::new(graphics, target)?, tile, fragment)
        };
        let attributes = graphics
            .attributes
            .iter()
            .map(|attribute| AttributeSource::new(attribute, &state.vertex_buffers))
            .collect();
        let uniforms = Uniforms::new(graphics, &state.bindings);
        Ok(Self { state: state.clone(), vertex, attributes, geometry, tile, fragment, uniforms, counter, variant })
    }

    pub fn serves(&self, state: &DrawState, packs_instances: bool, counter: Option<&Arc<AtomicU64>>) -> bool {
        Arc::ptr_eq(&self.state.graphics, &state.graphics)
            && Arc::ptr_eq(&self.state.bindings, &state.bindings)
            && Arc::ptr_eq(&self.state.vertex_buffers, &state.vertex_buffers)
            && self.variant.packs_instances == packs_instances
            && self.counter.as_ref().map(Arc::as_ptr) == counter.map(Arc::as_ptr)
    }
}
