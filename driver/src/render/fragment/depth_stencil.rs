//! The depth bounds, stencil and depth tests, for draws that the rasteriser's plain depth test cannot serve.

use std::mem::offset_of;

use ash::vk::{CompareOp, StencilOp, StencilOpState, Viewport};
use scoria_translate::{Type, Val};

use super::Uniforms;
use super::pixels::Pixels;
use crate::render::AttachmentSlot;
use crate::render::target::{Planes, Target};
use crate::{Format, GraphicsState, Numeric};

const STENCIL_MAX: u32 = 0xff;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tests {
    pub bounds: Option<Planes>,
    /// With the front face's operations and the back's.
    pub stencil: Option<(Planes, [Face; 2])>,
    pub depth: Option<DepthTest>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepthTest {
    pub planes: Planes,
    pub compare: CompareOp,
    pub writes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Face {
    compare: CompareOp,
    /// For a failed stencil test, a failed depth test, and a pass.
    ops: [StencilOp; 3],
}

/// What interpolated and exported depths are clamped to.
pub fn depth_range(state: &GraphicsState, target: &Target, viewport: Viewport) -> [f32; 2] {
    let (near, far) = (viewport.min_depth, viewport.max_depth);
    let range = if state.raster.depth_clamp { [near.min(far), near.max(far)] } else { [f32::MIN, f32::MAX] };
    if target.is_depth_unrestricted { range } else { range.map(|end| end.clamp(0.0, 1.0)) }
}

/// The integer that stands for a depth of one, unless the format holds floats.
pub fn depth_scale(format: &Format) -> Option<f32> {
    format.fields[0].filter(|_| format.numeric == Numeric::Unorm).map(|field| ((1u32 << field.bits) - 1) as f32)
}

impl Tests {
    pub fn new(state: &GraphicsState, target: &Target) -> Self {
        let depth_planes = target.planes(AttachmentSlot::Depth);
        let depth =
            depth_planes.map(|planes| DepthTest { planes, compare: state.depth.compare, writes: state.depth.write });
        let face = |face: StencilOpState| Face {
            compare: face.compare_op,
            ops: [face.fail_op, face.depth_fail_op, face.pass_op],
        };
        let faces = [state.stencil.front, state.stencil.back].map(face);
        Self {
            bounds: depth_planes.filter(|_| state.depth.bounds_test),
            stencil: target
                .planes(AttachmentSlot::Stencil)
                .filter(|_| state.stencil.test)
                .map(|planes| (planes, faces)),
            depth: depth.filter(|depth| state.depth.test && (depth.writes || depth.compare != CompareOp::ALWAYS)),
        }
    }

    pub fn writes_stencil(self) -> bool {
        self.stencil.is_some_and(|(_, faces)| faces.iter().any(|face| face.ops != [StencilOp::KEEP; 3]))
    }

    pub fn writes(self) -> bool {
        self.writes_stencil() || self.depth.is_some_and(|depth| depth.writes)
    }

    /// Tests and updates one sample of each pixel, and says where it lives on.
    pub(super) fn build<'b>(
        self,
        pixels: &Pixels<'b>,
        sample: Val<'b>,
        depth: Val<'b>,
        exported_reference: Option<Val<'b>>,
        mut is_live: Val<'b>,
    ) -> Val<'b> {
        let b = pixels.b;
        if let Some(planes) = self.bounds {
            let bounds = [0, 1].map(|end| pixels.uniform(Type::F32, offset_of!(Uniforms, depth_bounds), end));
            let stored = pixels.load(planes, sample)[0];
            let (stored, [low, high]) = match depth_scale(planes.format) {
                Some(scale) => (stored.to_f32(), bounds.map(|bound| (bound * scale).round())),
                None => (stored.bitcast(Type::F32), bounds),
            };
            is_live = is_live & stored.ge(low) & stored.le(high);
        }
        let passes_depth = self.depth.map_or(b.bool(true), |test| {
            compare(
                test.compare,
                quantize(test.planes.format, depth),
                pixels.load(test.planes, sample)[0].bitcast(Type::F32),
            )
        });
        if let Some((planes, faces)) = self.stencil {
            let by_face = |front: Val<'b>, back: Val<'b>| pixels.is_front_facing().select(front, back);
            let uniform = |index: usize| pixels.uniform(Type::I32, offset_of!(Uniforms, stencil), index) & STENCIL_MAX;
            let [reference, compare_mask, write_mask] =
                [0, 2, 4].map(|index| by_face(uniform(index), uniform(index + 1)));
            let reference = exported_reference.map_or(reference, |exported| exported & STENCIL_MAX);
            let stored = pixels.load(planes, sample)[0];
            let [front, back] =
                faces.map(|face| compare(face.compare, reference & compare_mask, stored & compare_mask));
            let passes = by_face(front, back);
            if self.writes_stencil() {
                let [failed, hidden, passed] = [0, 1, 2].map(|outcome| {
                    let [front, back] = faces.map(|face| apply(face.ops[outcome], stored, reference));
                    by_face(front, back)
                });
                let updated = passes.select(passes_depth.select(passed, hidden), failed);
                pixels.store(planes, sample, &[(updated & write_mask) | (stored & !write_mask)], is_live);
            }
            is_live = is_live & passes;
        }
        is_live = is_live & passes_depth;
        if let Some(test) = self.depth.filter(|test| test.writes) {
            pixels.store(test.planes, sample, &[quantize(test.planes.format, depth).to_bits()], is_live);
        }
        is_live
    }
}

/// The attachment's bits, as a float: small integers keep their order when compared as floats.
fn quantize<'b>(format: &Format, depth: Val<'b>) -> Val<'b> {
    depth_scale(format).map_or(depth, |scale| (depth * scale).round_to_i32().bitcast(Type::F32))
}

fn compare<'b>(op: CompareOp, new: Val<'b>, old: Val<'b>) -> Val<'b> {
    let below = |a: Val<'b>, b: Val<'b>| if a.ty().is_float() { a.lt(b) } else { a.ult(b) };
    match op {
        CompareOp::LESS => below(new, old),
        CompareOp::GREATER => below(old, new),
        CompareOp::LESS_OR_EQUAL => !below(old, new),
        CompareOp::GREATER_OR_EQUAL => !below(new, old),
        CompareOp::EQUAL => new.equals(old),
        CompareOp::NOT_EQUAL => new.differs(old),
        _ => new.b.bool(op == CompareOp::ALWAYS),
    }
}

fn apply<'b>(op: StencilOp, stored: Val<'b>, reference: Val<'b>) -> Val<'b> {
    match op {
        StencilOp::ZERO => stored.like(0),
        StencilOp::REPLACE => reference,
        StencilOp::INCREMENT_AND_CLAMP => (stored + 1).umin(STENCIL_MAX),
        StencilOp::DECREMENT_AND_CLAMP => stored.umax(1) - 1,
        StencilOp::INVERT => !stored,
        StencilOp::INCREMENT_AND_WRAP => stored + 1,
        StencilOp::DECREMENT_AND_WRAP => stored - 1,
        _ => stored,
    }
}
