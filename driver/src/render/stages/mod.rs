//! The kernels of the stages before rasterisation, and the chain that a draw makes of them.
//!
//! A vertex shader alone writes straight into the rasteriser's arrays. In a longer chain the stages hand each other
//! records, and a last kernel unpacks those.

pub mod call;
mod control;
mod fetch;
mod geometry;
mod vertex;

use std::sync::Arc;

use ash::vk;
pub use fetch::AttributeSource;
use scoria_translate::{Domain, Kernel, MAX_STREAMS, Slot, Spacing};
pub use vertex::RasterLayout;

use self::fetch::Fetched;
use self::vertex::{Input, VertexKey};
use super::feedback::StreamLayout;
use super::geometry::tessellator::Rules;
use super::geometry::topology::Assembly;
use crate::shader::Varying;
use crate::{
    Error, GraphicsState, MAX_GEOMETRY_INVOCATIONS, MAX_GEOMETRY_VERTICES, MAX_PATCH_SIZE, ResourceKey, Result, Shader,
};

/// A kernel that writes records, and how many words each has.
#[derive(Clone)]
pub struct Writer {
    pub kernel: Arc<Kernel>,
    pub record_words: u32,
}

#[derive(Clone)]
pub struct Stages {
    pub assembly: Assembly,
    /// Writes what the rasteriser reads: the vertex kernel, or with a chain the one that unpacks its last records.
    pub last: Arc<Kernel>,
    pub layout: Arc<RasterLayout>,
    pub chain: Option<Arc<Chain>>,
    /// If not, a vertex that no primitive uses may be shaded.
    pub vertices_have_effects: bool,
    /// See [`final_corners`].
    pub final_corners: u32,
}

pub struct Chain {
    pub vertex: Writer,
    pub tessellation: Option<TessellationStages>,
    pub geometry: Option<GeometryStage>,
    /// The words of the last records that choose a primitive's layer, viewport and ID, where they are written.
    pub routing: [Option<u32>; 3],
    /// Present while transform feedback captures the last records.
    pub(super) captured: Option<[StreamLayout; MAX_STREAMS]>,
}

pub struct TessellationStages {
    pub control: Writer,
    pub control_points: u32,
    pub patch_words: u32,
    pub rules: Rules,
    pub evaluation: Writer,
}

pub struct GeometryStage {
    pub writer: Writer,
    pub invocations: u32,
    pub max_vertices: u32,
    /// Connects the vertices of each stream.
    pub strips: Assembly,
    /// One more than the highest stream that it emits to.
    pub streams: usize,
}

impl Stages {
    /// `resources` has a key for each of [`GraphicsState::shaders`], and `varyings` are the fragment shader's inputs.
    pub fn new(
        state: &GraphicsState,
        resources: &[ResourceKey; 5],
        varyings: Arc<[(Slot, Varying)]>,
        packs_instances: bool,
        has_feedback: bool,
    ) -> Result<Self> {
        let [vertex, control, evaluation, geometry, _] = state.shaders();
        let vertex = vertex.ok_or_else(|| Error::Invalid("a draw has no vertex shader".into()))?;
        let assembly = Assembly::new(state)?;
        if (state.topology == vk::PrimitiveTopology::PATCH_LIST) != (control.is_some() && evaluation.is_some()) {
            return Err(Error::Invalid("patches and the two tessellation shaders go together".into()));
        }
        let final_shader = geometry.or(evaluation).unwrap_or(vertex);
        let layout = Arc::new(RasterLayout::new(&final_shader.traits, varyings));
        let routing = [Slot::Layer, Slot::ViewportIndex, Slot::PrimitiveId]
            .map(|slot| slot.word().filter(|_| final_shader.traits.writes(slot)));
        let key = |input: Input, stage: usize, output: Option<&Arc<RasterLayout>>| VertexKey {
            input,
            resources: resources[stage].clone(),
            output: output.cloned(),
        };
        let attributes = Input::Attributes { attributes: Fetched::all(&state.attributes, vertex), packs_instances };
        let vertices_have_effects = vertex.traits.writes_memory;
        let final_corners = final_corners(state)?;
        let captured = has_feedback.then(|| StreamLayout::all(final_shader)).flatten();
        if Arc::ptr_eq(final_shader, vertex) && routing == [None; 3] && captured.is_none() && !assembly.has_adjacency()
        {
            let last = vertex::kernel(vertex, key(attributes, 0, Some(&layout)))?;
            return Ok(Self { assembly, last, layout, chain: None, vertices_have_effects, final_corners });
        }

        let writer =
            |shader: &Shader, kernel: Arc<Kernel>| Writer { kernel, record_words: shader.traits.record_words() };
        let tessellation = control.zip(evaluation).map(|(control, evaluation)| -> Result<_> {
            let (modes, other) = (&control.code.modes, &evaluation.code.modes);
            let control_points = modes.output_vertices.max(other.output_vertices).clamp(1, MAX_PATCH_SIZE);
            let kernel = control::kernel(control, resources[1].clone(), control_points)?;
            let rules = rules(state, [control, evaluation])?;
            Ok(TessellationStages {
                control: Writer { kernel, record_words: modes.record_words[0] },
                control_points,
                patch_words: modes.record_words[1].max(Rules::LEVELS as u32),
                rules,
                evaluation: writer(
                    evaluation,
                    vertex::kernel(
                        evaluation,
                        key(Input::Domain { is_triangle: rules.domain == Domain::Triangles }, 2, None),
                    )?,
                ),
            })
        });
        let geometry = geometry.map(|shader| -> Result<_> {
            let modes = &shader.code.modes;
            let (invocations, max_vertices) = (
                modes.invocations.clamp(1, MAX_GEOMETRY_INVOCATIONS),
                modes.output_vertices.min(MAX_GEOMETRY_VERTICES),
            );
            let writer = writer(shader, geometry::kernel(shader, resources[3].clone(), invocations, max_vertices)?);
            let strips = Assembly::strips(state, final_corners);
            Ok(GeometryStage {
                writer,
                invocations,
                max_vertices,
                strips,
                streams: usize::from(shader.traits.last_stream) + 1,
            })
        });
        let vertex = writer(vertex, vertex::kernel(vertex, key(attributes, 0, None))?);
        let chain = Chain {
            vertex,
            tessellation: tessellation.transpose()?,
            geometry: geometry.transpose()?,
            routing,
            captured,
        };
        let unpack =
            VertexKey { input: Input::Records, resources: ResourceKey::default(), output: Some(layout.clone()) };
        Ok(Self {
            assembly,
            last: vertex::kernel(final_shader, unpack)?,
            layout,
            chain: Some(Arc::new(chain)),
            vertices_have_effects,
            final_corners,
        })
    }

    /// About how many corners reach the rasteriser for each index.
    pub fn amplification(&self) -> u32 {
        const CORNERS_PER_PATCH: u32 = 768;
        let Some(chain) = &self.chain else { return 1 };
        let by_geometry =
            chain.geometry.as_ref().map_or(1, |geometry| geometry.invocations * geometry.max_vertices.max(1));
        by_geometry * if chain.tessellation.is_some() { CORNERS_PER_PATCH / self.assembly.corners } else { 1 }
    }
}

/// The vertices in each primitive that reaches the rasteriser.
pub fn final_corners(state: &GraphicsState) -> Result<u32> {
    Ok(match state.shaders() {
        [_, _, _, Some(geometry), _] => geometry.code.modes.output_corners.clamp(1, 3),
        [_, Some(control), Some(evaluation), ..] => rules(state, [control, evaluation])?.corners(),
        _ => Assembly::new(state).map(|assembly| assembly.corners / if assembly.has_adjacency() { 2 } else { 1 })?,
    })
}

/// Either shader may declare each mode.
fn rules(state: &GraphicsState, shaders: [&Arc<Shader>; 2]) -> Result<Rules> {
    let [first, second] = shaders.map(|shader| shader.code.modes.tessellation);
    let domain: Domain =
        first.domain.or(second.domain).ok_or_else(|| Error::Invalid("no tessellation shader names a domain".into()))?;
    let is_clockwise = first.is_clockwise.or(second.is_clockwise).unwrap_or(false);
    Ok(Rules {
        domain,
        spacing: first.spacing.or(second.spacing).unwrap_or(Spacing::Equal),
        is_reversed: is_clockwise == (state.domain_origin == vk::TessellationDomainOrigin::LOWER_LEFT),
        makes_points: first.makes_points || second.makes_points,
    })
}
