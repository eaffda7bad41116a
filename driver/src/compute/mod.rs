//! Dispatches. A workgroup runs on one thread, and a thread takes a run of workgroups at a time.

mod contention;

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use contention::Contention;
use scoria_translate::ir::OVERREAD;
use scoria_translate::{Buffer, Builder, BuiltIn, Intrinsic, Kernel, Type, Val, trace};
use smallvec::smallvec;

use crate::{Bindings, Device, ResourceKey, Resources, Result, Shader};

/// Runs for each thread: enough to even out the load, few enough to stream through memory.
const RUNS_PER_THREAD: u64 = 16;
/// Fewer invocations than this, with no loop, are done before another thread could help.
const MIN_RUN_INVOCATIONS: u64 = 4096;

#[repr(C)]
struct Call {
    bindings: u64,
    base: [u32; 3],
    count: [u32; 3],
    /// These two count in packs of workgroups.
    first: [u32; 3],
    length: u32,
}

/// Runs `count` workgroups, numbered from `base`, to completion.
pub fn dispatch(device: &Device, shader: &Shader, bindings: &Bindings, base: [u32; 3], count: [u32; 3]) -> Result<()> {
    let packed = packed_workgroups(shader);
    let [width, height, depth] = [count[0].div_ceil(packed), count[1], count[2]].map(u64::from);
    let total = (width * height).saturating_mul(depth);
    if total == 0 {
        return Ok(());
    }
    let kernel = kernel(device, shader, bindings)?;
    let invocations = u64::from(shader.code.modes.workgroup_size.iter().product::<u32>() * packed);
    let shortest = if shader.traits.has_loops { 1 } else { MIN_RUN_INVOCATIONS.div_ceil(invocations) };
    let (threads, _span) = (device.pool.threads() as u64, trace::span("dispatch", total));
    let alone = |Range { mut start, end }: Range<u64>| {
        let _span = trace::span("workgroups", end - start);
        while start < end {
            let probe = shader.resources.probe.as_ref();
            if let Some(probe) = probe.filter(|_| device.monitor.is_stopped()) {
                return probe.blame();
            }
            // The interpreter takes little at a time, so that native code can take over. So does a watched shader.
            let length =
                (end - start).min(if kernel.is_native() && probe.is_none() { u32::MAX.into() } else { shortest });
            let first = [start % width, start / width % height, start / (width * height)].map(|id| id as u32);
            let call = Call { bindings: bindings.address(), base, count, first, length: length as u32 };
            // SAFETY: the kernel was built for this structure, and for what these bindings hold.
            unsafe { kernel.run(&call) };
            start += length;
        }
    };
    let shared = |Range { start, end }: Range<u64>| {
        let run = ((end - start) / (threads * RUNS_PER_THREAD)).max(shortest);
        let bound = |index: usize| end.min(start + index as u64 * run);
        device.pool.for_each((end - start).div_ceil(run) as usize, |index| alone(bound(index)..bound(index + 1)));
    };
    // A trial would take too much of a dispatch that has few workgroups.
    if shader.traits.has_global_atomics && kernel.is_native() && threads > 1 && total >= threads * RUNS_PER_THREAD {
        shader.contention.run(total, threads, alone, shared);
    } else {
        shared(0..total);
    }
    Ok(())
}

/// How many workgroups along x share a vector: several small ones can, if the shader cannot tell.
fn packed_workgroups(shader: &Shader) -> u32 {
    let (traits, modes) = (&shader.traits, &shader.code.modes);
    // Workgroups in lockstep could not wait for each other's locks.
    let may_wait = traits.has_loops && traits.has_atomics;
    let is_alone = traits.sees_lanes || modes.shared_size > 0 || may_wait;
    if is_alone { 1 } else { (shader.code.function.width / modes.workgroup_size.iter().product::<u32>()).max(1) }
}

pub(crate) fn kernel(device: &Device, shader: &Shader, bindings: &Bindings) -> Result<Arc<Kernel>> {
    let key = shader.resource_key(device, bindings);
    shader.variants.kernel(key, "compute", |b, key| build(b, shader, key))
}

fn build(b: &Builder, shader: &Shader, key: &ResourceKey) {
    let call = Buffer::fixed(b.argument());
    let triple = |offset: usize| call.load_run(Type::I32, 3, offset);
    let (base, count) = (triple(offset_of!(Call, base)), triple(offset_of!(Call, count)));
    let group: Vec<_> = triple(offset_of!(Call, first)).into_iter().map(|first| b.var(first)).collect();
    let resources = Resources::new(b, call.load(Type::I64, offset_of!(Call, bindings)), &shader.resources, key);
    let modes = &shader.code.modes;
    let invocations: u32 = modes.workgroup_size.iter().product();
    let packed = packed_workgroups(shader);
    let cleared = modes.shared_size.next_multiple_of(4 * b.width());
    let shared = b.scratch(if cleared == 0 { 0 } else { cleared + OVERREAD });

    b.for_range(b.u32(0), call.load(Type::I32, offset_of!(Call, length)), 1, |_| {
        let id: Vec<Val> = group.iter().map(|axis| axis.get()).collect();
        // What an earlier workgroup left there would depend on how the threads shared the work.
        b.for_range(b.u32(0), modes.shared_size, 4 * b.width(), |offset| {
            b.store_rows(&[shared + offset.resize(Type::I64)], b.u32(0), b.bool(true));
        });
        b.each_subgroup(invocations.div_ceil(b.width()), shader.traits.has_barriers, |subgroup| {
            let slot = subgroup * b.width() + b.lane();
            let (x, index) = if packed > 1 {
                (id[0] * packed + slot.udiv(invocations), slot.urem(invocations))
            } else {
                (id[0], slot)
            };
            let is_in_dispatch = if packed > 1 { x.ult(count[0]) } else { b.bool(true) };
            b.when(slot.ult(invocations * packed) & is_in_dispatch, || {
                b.inline(&shader.code.function, |intrinsic, args| match *intrinsic {
                    Intrinsic::BuiltIn(built_in, axis) => smallvec![match (built_in, usize::from(axis)) {
                        (BuiltIn::WorkgroupId, 0) => base[0] + x,
                        (BuiltIn::WorkgroupId, axis) => base[axis] + id[axis],
                        (BuiltIn::NumWorkgroups, axis) => count[axis],
                        (BuiltIn::LocalInvocationId, axis) => local_id(subgroup, index, modes.workgroup_size, axis),
                        (BuiltIn::LocalInvocationIndex, _) => index,
                        (BuiltIn::SubgroupId, _) => subgroup,
                        _ => b.constant(built_in.ty(), 0),
                    }],
                    Intrinsic::SharedMemory => smallvec![shared],
                    _ => resources.lower(intrinsic, args),
                });
            });
        });
        let mut carry = b.bool(true);
        for axis in 0..3 {
            let next = id[axis] + carry.resize(Type::I32);
            carry = if axis == 0 { (next * packed).uge(count[0]) } else { next.equals(count[axis]) };
            group[axis].set(carry.select(b.u32(0), next));
        }
    });
}

/// Written so that an axis along which a subgroup runs straight is affine, and one that it stays on is uniform.
fn local_id<'b>(subgroup: Val<'b>, index: Val<'b>, size: [u32; 3], axis: usize) -> Val<'b> {
    let b = subgroup.b;
    let (width, step) = (b.width(), size[..axis].iter().product::<u32>());
    let span = step * size[axis];
    let is_last = size[axis + 1..].iter().all(|&later| later == 1);
    if size[axis] == 1 {
        b.u32(0)
    } else if step.is_multiple_of(width) {
        subgroup.udiv(step / width).urem(size[axis])
    } else if is_last {
        index.udiv(step)
    } else if span.is_multiple_of(width) {
        (subgroup.urem(span / width) * width + b.lane()).udiv(step)
    } else {
        index.urem(span).udiv(step)
    }
}
