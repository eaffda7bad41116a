//! The tessellation control kernel. Small patches share a vector, and a large one is a workgroup of two.

use std::mem::offset_of;
use std::sync::Arc;

use scoria_translate::{Builder, BuiltIn, Intrinsic, Kernel, Record};
use smallvec::smallvec;

use super::call::{Call, StageCall};
use crate::{ResourceKey, Result, Shader};

pub fn kernel(shader: &Shader, resources: ResourceKey, control_points: u32) -> Result<Arc<Kernel>> {
    shader
        .variants
        .kernel((resources, control_points), "control", |b, (resources, _)| build(b, shader, resources, control_points))
}

fn build<'b>(b: &'b Builder, shader: &'b Shader, resources: &ResourceKey, control_points: u32) {
    let (call, patch_lanes) = (Call::new(b), control_points.next_power_of_two());
    let (lanes, step) = (call.word(offset_of!(StageCall, count)) * patch_lanes, patch_lanes.max(b.width()));
    b.for_range(b.u32(0), lanes, step, |first| {
        b.each_subgroup(step / b.width(), shader.traits.has_barriers, |subgroup| {
            let lane = first + subgroup * b.width() + b.lane();
            let (patch, invocation) = (lane.udiv(patch_lanes), lane.urem(patch_lanes));
            b.when(lane.ult(lanes) & invocation.ult(control_points), || {
                call.inline(shader, resources, |intrinsic, args| {
                    Some(match intrinsic {
                        Intrinsic::Record(Record::InputVertex) => call.corner(patch, args[0]),
                        Intrinsic::Record(Record::OutputVertex) => call.record(
                            offset_of!(StageCall, outputs),
                            patch * control_points + args[0].umin(control_points - 1),
                        ),
                        Intrinsic::Record(Record::Patch) => call.record(offset_of!(StageCall, patches), patch),
                        Intrinsic::BuiltIn(BuiltIn::InvocationId, _) => smallvec![invocation],
                        Intrinsic::BuiltIn(BuiltIn::PrimitiveId, _) => {
                            smallvec![call.element(offset_of!(StageCall, ids), patch)]
                        }
                        _ => return None,
                    })
                });
            });
        });
    });
}
