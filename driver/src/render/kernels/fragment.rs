//! The fragment kernel: what it is specialised on, how it is called, and its loop over vectors of quads.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use ash::vk;
use scoria_translate::{Access, Buffer, Builder, DebugFlags, Kernel, Slot, Type};
use smallvec::SmallVec;

use super::depth_stencil::{self, Tests};
use super::inputs::TileInput;
use super::pixels::{Layout, Pixels};
use super::{blend, shade};
use crate::render::lines::LineStyle;
use crate::render::target::{Planes, Target};
use crate::render::tile::{Plane, Triangles};
use crate::render::{AttachmentSlot, samples};
use crate::variants::{Compiled, Variants};
use crate::{AttachmentBlend, Device, GraphicsState, ResourceKey, Resources, Result, SUBGROUP_SIZE, Shader};

/// Whole blocks that a program shades before it gets a second kernel for them.
const HOT_BLOCKS: u32 = 1 << 16;
/// The most instructions in a shader whose second kernel takes two blocks at a time. A longer one gains too little.
const MAX_DOUBLED_SIZE: usize = 1500;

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

/// The state that a kernel reads instead of being specialised on.
#[repr(C)]
pub struct Uniforms {
    pub blend_constants: [f32; 4],
    pub depth_range: [f32; 2],
    pub viewport_index: u32,
    pub depth_bounds: [f32; 2],
    /// The reference, compare mask and write mask, each for the front face and then the back.
    pub stencil: [[u32; 2]; 3],
    /// See [`samples::packed`].
    pub sample_locations: [u32; 2],
    pub stipple_pattern: u32,
    pub stipple_factor: f32,
    pub half_line_width: f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FragmentCall {
    pub bindings: u64,
    pub uniforms: *const Uniforms,
    pub planes: *mut Plane,
    pub triangles: *const Triangles,
    /// No two of them cover one sample.
    /// Points into the places of a [`crate::render::tile::QuadList`].
    pub quads: *const u32,
    /// A multiple of four, and not zero.
    pub count: u32,
    pub layer: u32,
    pub view_index: u32,
    pub origin: [f32; 2],
    pub samples_passed: *mut u64,
}

pub struct FragmentProgram {
    key: FragmentKey,
    pub for_quads: Kernel,
    for_blocks: OnceLock<Kernel>,
    blocks_shaded: AtomicU32,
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

impl Uniforms {
    pub fn new(state: &GraphicsState, target: &Target, viewport: vk::Viewport, viewport_index: u32) -> Self {
        let faces = [state.stencil.front, state.stencil.back];
        Self {
            blend_constants: state.blend.constants,
            depth_range: depth_stencil::depth_range(state, target, viewport),
            viewport_index,
            depth_bounds: state.depth.bounds,
            stencil: [
                faces.map(|face| face.reference),
                faces.map(|face| face.compare_mask),
                faces.map(|face| face.write_mask),
            ],
            sample_locations: samples::packed(&state.multisample.sample_locations.0),
            stipple_pattern: state.raster.line_stipple.pattern.into(),
            stipple_factor: state.raster.stipple_factor(),
            half_line_width: state.raster.half_line_width(),
        }
    }
}

// SAFETY: threads that share a call run different quads, which cover different samples.
unsafe impl Sync for FragmentCall {}

impl FragmentCall {
    /// The interpreter is slow enough for idle threads to share one tile's quads, unless they must be `in_order`.
    ///
    /// # Safety
    /// The kernel must have been built for what the call points to.
    pub unsafe fn run(&self, device: &Device, kernel: &Kernel, in_order: bool) {
        const PIECE: u32 = 64;
        let piece = if in_order || kernel.is_native() { self.count } else { PIECE };
        device.pool.for_each(self.count.div_ceil(piece) as usize, |index| {
            let first = index as u32 * piece;
            let call =
                Self { quads: self.quads.wrapping_add(first as usize), count: piece.min(self.count - first), ..*self };
            // SAFETY: the caller vouches for the call, of which this is a part.
            unsafe { kernel.run(&call) };
        });
    }
}

impl FragmentProgram {
    pub fn writes_memory(&self) -> bool {
        self.key.writes_memory
    }

    pub fn get(device: &Device, shader: Option<&Shader>, key: FragmentKey) -> Result<Arc<Self>> {
        variants(device, shader).get(key, |key| {
            let for_quads = make(device, shader, key, Layout::Quads)?;
            let head_start = if device.debug.contains(DebugFlags::HOT) { HOT_BLOCKS - 1 } else { 0 };
            Ok(Self { key: key.clone(), for_quads, for_blocks: OnceLock::new(), blocks_shaded: head_start.into() })
        })
    }

    pub fn invocations_per_pixel(&self) -> usize {
        if self.key.runs_per_sample { self.key.samples } else { 1 }
    }

    /// The best kernel so far for `count` whole blocks. Both give the same bits.
    pub fn for_blocks(&self, device: &Device, shader: Option<&Shader>, count: u32) -> &Kernel {
        if count > 0 && self.blocks_shaded.load(Ordering::Relaxed) < HOT_BLOCKS {
            let before = self.blocks_shaded.fetch_add(count, Ordering::Relaxed);
            if (before..before + count).contains(&(HOT_BLOCKS - 1)) {
                match make(device, shader, &self.key, Layout::Block) {
                    Ok(kernel) => self.for_blocks.get_or_init(|| kernel).request_native(),
                    Err(error) => log::warn!("{error}"),
                }
            }
        }
        self.for_blocks.get().filter(|kernel| kernel.is_native()).unwrap_or(&self.for_quads)
    }
}

fn variants<'a>(device: &'a Device, shader: Option<&'a Shader>) -> &'a Variants {
    shader.map_or(&device.routines, |shader| &shader.variants)
}

fn make(device: &Device, shader: Option<&Shader>, key: &FragmentKey, layout: Layout) -> Compiled<Kernel> {
    let name = if layout == Layout::Quads { "fragment_quads" } else { "fragment_blocks" };
    // A shader is mostly one chain of dependent steps, so a second block beside the first costs little.
    let can_double = |shader: &Shader| {
        shader.traits.size <= MAX_DOUBLED_SIZE
            && !shader.traits.has_ballots
            && !key.writes_memory
            && !key.resources.has_shared()
    };
    let is_doubled = layout == Layout::Block && device.level.as_avx512().is_some() && shader.is_some_and(can_double);
    variants(device, shader)
        .compile(key, name, SUBGROUP_SIZE << u32::from(is_doubled), |b| build(b, shader, key, layout))
}

fn build(b: &Builder, shader: Option<&Shader>, key: &FragmentKey, layout: Layout) {
    let call = Buffer::fixed(b.argument());
    let uniforms = Buffer::fixed(call.load(Type::I64, offset_of!(FragmentCall, uniforms)));
    let bindings = call.load(Type::I64, offset_of!(FragmentCall, bindings));
    let resources = shader.map(|shader| Resources::new(b, bindings, &shader.resources, &key.resources));
    let first = call.load(Type::I64, offset_of!(FragmentCall, quads));
    let end = first + (call.load(Type::I32, offset_of!(FragmentCall, count)) * size_of::<u32>()).resize(Type::I64);
    let (next, passed) = (b.var(first), b.var(first.like(0)));

    b.repeat(|done| {
        // Blocks of one triangle get a loop of their own, out of which the triangle's values are lifted.
        let triangles = layout.triangles(call, next.get());
        b.repeat(|next_triangle| {
            let pixels = Pixels::new(call, uniforms, layout, next.get(), end, &triangles);
            shade::build(&pixels, shader.zip(resources.as_ref()), key, passed);
            next.set(pixels.next);
            b.exit_if(next.get().equals(end), done);
            match layout {
                Layout::Block => b.exit_if(layout.triangles(call, next.get())[0].differs(triangles[0]), next_triangle),
                Layout::Quads => b.exit(next_triangle),
            }
        });
    });
    if key.counts_samples {
        let total = Buffer::unbounded(call.load(Type::I64, offset_of!(FragmentCall, samples_passed)), Access::Local);
        total.store(0, &[total.load(Type::I64, 0) + passed.get()]);
    }
}
