//! How the tile phase treats a draw.

use ash::vk::{ColorComponentFlags, CompareOp};

use super::depth::{EarlyDepth, bias_unit};
use crate::render::fragment::depth_stencil::{Tests, depth_scale};
use crate::render::fragment::{ColorOutput, FragmentKey};
use crate::render::lines::LineStyle;
use crate::render::target::Target;
use crate::render::{AttachmentSlot, samples};
use crate::{DepthBias, GraphicsState, SampleLocations};

#[derive(Clone, Copy)]
pub struct TileState {
    pub samples: usize,
    pub sample_mask: u32,
    pub sample_locations: SampleLocations,
    pub sample_margin: f32,
    /// The primitives are parallelograms.
    pub is_expanded: bool,
    /// Fragments of one pixel are shaded in order even if they share no sample.
    pub orders_pixels: bool,
    /// The test that the rasteriser runs before any shading: the real one, or one that only spares the kernel work.
    pub early_depth: Option<EarlyDepth>,
    /// The comparison under which depth is written, by the rasteriser or by the kernel.
    pub depth_write: Option<CompareOp>,
    /// With the unit of its constant, unless that depends on the depth.
    pub depth_bias: Option<(DepthBias, Option<f32>)>,
    /// A fragment replaces all that is under it and does nothing else, so only the last one need be shaded.
    pub is_opaque: bool,
    /// It replaces nothing of another subpass.
    pub subpass: u32,
    /// A bit for each of the target's attachments that the draw writes, and for each that it needs in the tile.
    pub written: u32,
    pub used: u32,
}

impl TileState {
    pub fn new(state: &GraphicsState, target: &Target, key: &FragmentKey, corners: u32) -> Self {
        let tests = Tests::new(state, target);
        let shader = state.fragment_shader.as_deref();
        let exports_depth = shader.is_some_and(|shader| shader.traits.writes(scoria_translate::Slot::FragDepth));
        // Later depth writes can only make such a test stricter, so what fails now would fail in the kernel too.
        let is_monotone = |compare| {
            matches!(
                compare,
                CompareOp::LESS | CompareOp::LESS_OR_EQUAL | CompareOp::GREATER | CompareOp::GREATER_OR_EQUAL
            )
        };
        let may_reject = !tests.writes_stencil()
            && !key.sees_hidden_samples
            && (key.tests_first || !(exports_depth || key.writes_memory));
        let early_depth = tests
            .depth
            .filter(|test| key.tests.is_none() || (may_reject && is_monotone(test.compare)))
            .map(|test| EarlyDepth {
                first_plane: test.planes.first,
                compare: test.compare,
                writes: test.writes && key.tests.is_none(),
                scale: depth_scale(test.planes.format),
                range: [0.0, 1.0],
            });

        let replaces = |color: &ColorOutput| {
            let bits = |components| color.planes.format.component_bits(components);
            !color.blend.enable && bits(color.blend.write_mask) == bits(ColorComponentFlags::RGBA)
        };
        let color_count = target.drawn().filter(|attachment| attachment.planes.format.is_color()).count();
        let replaces_all =
            key.logic_op.is_none() && key.colors.iter().filter(|color| replaces(color)).count() == color_count;
        let does_more = key.tests.is_some()
            || key.changes_coverage
            || key.writes_memory
            || key.counts_samples
            || key.lines.is_some()
            || !key.inputs.is_empty();

        let bit = |slot: AttachmentSlot, is_set: bool| {
            target.find_drawn(slot).filter(|_| is_set).map_or(0, |index| 1 << index)
        };
        let colors: u32 =
            key.colors.iter().fold(0, |all, color| all | bit(AttachmentSlot::Color(color.attachment as usize), true));
        let depth_write = tests.depth.filter(|test| test.writes).map(|test| test.compare);

        let biased = target.planes(AttachmentSlot::Depth).filter(|_| state.raster.depth_bias_enable && corners == 3);
        let sample_locations = samples::for_coverage(state, key.samples, LineStyle::new(&state.raster, corners));
        Self {
            samples: key.samples,
            sample_locations,
            is_expanded: state.raster.expands(corners),
            sample_margin: samples::margin(&sample_locations.0[..key.samples]),
            orders_pixels: !key.inputs.is_empty() || shader.is_some_and(|shader| shader.code.modes.interlocks_pixels),
            sample_mask: state.multisample.sample_mask,
            early_depth,
            depth_write,
            depth_bias: biased
                .map(|planes| (state.raster.depth_bias, bias_unit(state.raster.depth_bias, planes.format))),
            is_opaque: early_depth.is_some() && replaces_all && !does_more,
            subpass: target.subpass_number,
            written: colors
                | bit(AttachmentSlot::Depth, depth_write.is_some())
                | bit(AttachmentSlot::Stencil, tests.writes_stencil()),
            used: bit(AttachmentSlot::Depth, tests.depth.is_some() || tests.bounds.is_some())
                | bit(AttachmentSlot::Stencil, tests.stencil.is_some())
                | key
                    .inputs
                    .iter()
                    .filter_map(|input| target.find(input.slot))
                    .fold(0, |used, index| used | 1 << index),
        }
    }
}
