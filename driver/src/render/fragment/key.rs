//! What a fragment kernel is specialised on.

use ash::vk;
use scoria_translate::Slot;
use smallvec::SmallVec;

use super::blend;
use super::depth_stencil::Tests;
use super::inputs::TileInput;
use crate::render::lines::LineStyle;
use crate::render::target::{Planes, Target};
use crate::render::{AttachmentSlot, samples};
use crate::{AttachmentBlend, GraphicsState, ResourceKey, Shader};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FragmentKey {
    pub resources: ResourceKey,
    pub samples: usize,
    pub has_sample_locations: bool,
    pub runs_per_sample: bool,
    /// Only if the lines have coordinates.
    pub lines: Option<LineStyle>,
    pub inputs: Vec<TileInput>,
    /// Only those that are written.
    pub colors: SmallVec<[ColorOutput; 2]>,
    pub logic_op: Option<vk::LogicOp>,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
    /// The tests that the kernel runs, if the rasteriser's depth test cannot stand in for them.
    pub tests: Option<Tests>,
    /// The shader's results cannot change what the tests decide, so they run first.
    pub tests_first: bool,
    /// The shader is told of samples that fail the depth test, so the rasteriser must keep them.
    pub sees_hidden_samples: bool,
    pub counts_samples: bool,
    pub changes_coverage: bool,
    pub writes_memory: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColorOutput {
    pub attachment: u32,
    /// The fragment output that it takes.
    pub location: u32,
    pub planes: Planes,
    pub blend: AttachmentBlend,
}

impl FragmentKey {
    pub fn new(
        state: &GraphicsState,
        target: &Target,
        lines: LineStyle,
        resources: ResourceKey,
        counts_samples: bool,
    ) -> Self {
        let shader = state.fragment_shader.as_deref();
        let has = |property: fn(&Shader) -> bool| shader.is_some_and(property);
        let writes = |slot: Slot| shader.is_some_and(|shader| shader.traits.writes(slot));
        let color = |(index, blend): (usize, &AttachmentBlend)| {
            let planes = target
                .planes(AttachmentSlot::Color(index))
                .filter(|_| state.blend.disabled_writes >> index & 1 == 0)?;
            let location = target.locations.get(index).copied().unwrap_or(index as u32);
            let is_written = (0..4).any(|component| writes(Slot::Location { location, component }));
            (is_written && planes.format.component_bits(blend.write_mask) != [0; 4]).then_some(ColorOutput {
                attachment: index as u32,
                location,
                planes,
                blend: blend::essentials(*blend),
            })
        };
        let multisample = state.multisample;
        let samples = target.samples(state);
        let alpha_to_coverage = multisample.alpha_to_coverage && writes(Slot::Location { location: 0, component: 3 });
        let changes_coverage = has(|shader| shader.traits.discards) || writes(Slot::SampleMask) || alpha_to_coverage;
        let writes_memory = has(|shader| shader.traits.writes_memory);
        let is_early = has(|shader| shader.code.modes.early_fragment_tests);
        let needs_shader = !is_early && (writes_memory || writes(Slot::FragDepth) || writes(Slot::StencilReference));
        let tests = Tests::new(state, target);
        let is_late = needs_shader || (!is_early && changes_coverage && tests.writes());
        let runs_per_sample = samples > 1
            && (has(|shader| shader.traits.runs_per_sample) || multisample.min_sample_shading * samples as f32 > 1.0);
        let inputs = shader.map(|shader| TileInput::all(shader, target)).unwrap_or_default();
        let sees_hidden_samples = samples > 1
            && !runs_per_sample
            && has(|shader| shader.traits.reads_sample_mask && !shader.code.modes.post_depth_coverage);
        // The rasteriser writes depth as soon as it finds a sample covered.
        let is_too_soon = lines.is_stippled || inputs.iter().any(|input| input.slot == AttachmentSlot::Depth);
        let tests_depth =
            tests.depth.is_some_and(|depth| is_late || sees_hidden_samples || (depth.writes && is_too_soon));
        Self {
            resources,
            samples,
            has_sample_locations: samples::custom(state, samples).is_some(),
            runs_per_sample,
            lines: lines.has_coords().then_some(lines),
            inputs,
            sees_hidden_samples,
            colors: state.blend.attachments.iter().enumerate().filter_map(color).collect(),
            logic_op: state.blend.logic_op_enable.then_some(state.blend.logic_op),
            alpha_to_coverage,
            alpha_to_one: multisample.alpha_to_one,
            tests: (tests.stencil.is_some() || tests.bounds.is_some() || tests_depth).then_some(tests),
            tests_first: !is_late,
            counts_samples,
            changes_coverage,
            writes_memory,
        }
    }

    /// Whether running the kernel could be noticed.
    pub fn has_effect(&self) -> bool {
        !self.colors.is_empty() || self.tests.is_some_and(Tests::writes) || self.counts_samples || self.writes_memory
    }
}
