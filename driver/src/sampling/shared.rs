//! Image instructions whose view or sampler is not known when the shader is compiled. The shader writes its operands
//! to a frame and calls the host, which runs a kernel that is specialised on the keys in that frame.

use std::hash::BuildHasher;
use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;
use scoria_translate::{Access, Buffer, Builder, Kernel, Type, Val, Vals};
use smallvec::SmallVec;

use super::request::OPERANDS;
use super::{Bound, Request, needs_sampler};
use crate::{Device, MAX_SUBGROUP_SIZE, Result};

type Row = [u32; MAX_SUBGROUP_SIZE as usize];

#[repr(C)]
pub struct Frame {
    results: [Row; 4],
    operands: [Row; OPERANDS.len()],
    device: *const Device,
    active_lanes: u64,
    /// Of the view and the sampler.
    records: [u64; 2],
    keys: [u32; 2],
    width: u32,
}

fn row(frame: Val, field: usize, index: usize) -> [Val; 1] {
    [frame + (field + index * size_of::<Row>())]
}

/// The calling side, in a shader's kernel.
pub struct SharedCall<'b> {
    routine: Val<'b>,
    device: Val<'b>,
    frame: Val<'b>,
}

impl<'b> SharedCall<'b> {
    /// Takes the addresses of [`shared_routine`] and of the device.
    pub fn new(routine: Val<'b>, device: Val<'b>) -> Self {
        Self { routine, device, frame: routine.b.scratch(size_of::<Frame>() as u32) }
    }

    /// Like [`super::perform`], given a uniform key and the address of a record for each object.
    pub fn perform(&self, request: &Request<'b>, objects: &[(Val<'b>, Val<'b>)]) -> Vals<'b> {
        let b = request.b;
        for (index, operand) in request.operands.iter().enumerate() {
            if let Some(value) = operand {
                b.store_rows(&row(self.frame, offset_of!(Frame, operands), index), value.to_bits(), b.bool(true));
            }
        }
        let frame = Buffer::unbounded(self.frame, Access::Local);
        let [view, sampler] = [objects[0], objects[objects.len() - 1]];
        frame.store(offset_of!(Frame, device), &[self.device]);
        frame.store(offset_of!(Frame, active_lanes), &[b.bool(true).ballot()]);
        frame.store(offset_of!(Frame, keys), &[view.0, sampler.0]);
        frame.store(offset_of!(Frame, width), &[b.u32(b.width())]);
        frame.store(offset_of!(Frame, records), &[view.1, sampler.1]);
        b.call(self.routine, b.constant(Type::I64, request.signature()), self.frame);
        let result = |index| b.load_rows(Type::I32, Access::Local, &row(self.frame, offset_of!(Frame, results), index));
        (0..request.result_count()).map(result).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    signature: u64,
    keys: [u32; 2],
    width: u32,
}

impl Variant {
    fn compile(self, device: &Device) -> Result<Arc<Kernel>> {
        device.routines.get(self, |key| device.routines.compile(key, "shared_sampler", self.width, |b| self.build(b)))
    }

    fn build(self, b: &Builder) {
        let frame = Buffer::fixed(b.argument());
        let operand =
            |index| b.load_rows(Type::I32, Access::Local, &row(frame.base, offset_of!(Frame, operands), index));
        let request = Request::from_signature(b, self.signature, operand);
        let records = frame.load_run(Type::I64, 2, offset_of!(Frame, records));
        let objects = self.keys.into_iter().zip(records).map(|(key, record)| Bound { key, record });
        let objects: SmallVec<[_; 2]> = objects.take(1 + usize::from(needs_sampler(request.form.action))).collect();
        b.when(frame.load(Type::I64, offset_of!(Frame, active_lanes)).lane_bit(), || {
            for (index, result) in super::perform(&request, &objects).into_iter().enumerate() {
                b.store_rows(&row(frame.base, offset_of!(Frame, results), index), result, b.bool(true));
            }
        });
    }
}

/// Stands in front of the device's cache of routines, so that threads find a kernel without writing to shared memory.
pub struct SharedKernels(Vec<OnceLock<(Variant, Arc<Kernel>)>>);

impl Default for SharedKernels {
    fn default() -> Self {
        Self(std::iter::repeat_with(OnceLock::new).take(Self::CAPACITY + Self::PROBES).collect())
    }
}

impl SharedKernels {
    const CAPACITY: usize = 1024;
    const PROBES: usize = 8;

    fn with(&self, device: &Device, variant: Variant, run: impl FnOnce(&Kernel)) -> Result<()> {
        let slots = &self.0[FxBuildHasher.hash_one(variant) as usize % Self::CAPACITY..][..Self::PROBES];
        if let Some((_, kernel)) = slots.iter().map_while(OnceLock::get).find(|(cached, _)| *cached == variant) {
            run(kernel);
            return Ok(());
        }
        let kernel = variant.compile(device)?;
        run(&kernel);
        _ = slots.iter().any(|slot| slot.set((variant, kernel.clone())).is_ok());
        Ok(())
    }
}

/// What a [`SharedCall`] calls. If there is no kernel to be had, the results are zeros.
///
/// # Safety
/// The frame must have been filled in by that call, from bindings that are still alive.
pub unsafe extern "C" fn shared_routine(signature: u64, frame: *mut Frame) {
    // SAFETY: the frame is the calling thread's, and the bound sets keep the device alive.
    let (device, keys, width) = unsafe { ((*frame).device.as_ref(), (*frame).keys, (*frame).width) };
    let has_run = device.is_some_and(|device| {
        // SAFETY: the kernel is built for this frame, and for the keys of the records that the frame names.
        let run = |kernel: &Kernel| unsafe { kernel.run(frame) };
        let attempt = || device.resources.shared_kernels.with(device, Variant { signature, keys, width }, run);
        let outcome = catch_unwind(AssertUnwindSafe(attempt));
        outcome.is_ok_and(|result| result.inspect_err(|error| log::error!("cannot compile a sampler: {error}")).is_ok())
    });
    if !has_run {
        // SAFETY: as above.
        unsafe { (*frame).results = bytemuck::Zeroable::zeroed() };
    }
}
