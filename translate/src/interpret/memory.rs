//! The interpreter's loads, stores, atomics and calls. Widening has settled their bounds.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering, fence};

use super::Other;
use super::registers::{Operand, Registers};
use crate::ir::{Atomic, Op, Type, eval};

/// # Safety
/// The bytes at `address` must be readable.
#[inline(always)]
pub unsafe fn read<T: bytemuck::Pod>(address: u64) -> T {
    // SAFETY: the caller vouches for the address.
    unsafe { (address as *const T).read_unaligned() }
}

/// Offsets are signed.
#[inline(always)]
pub fn offset(base: u64, offset: u32) -> u64 {
    base.wrapping_add_signed(offset.cast_signed().into())
}

/// # Safety
/// The scalar at `address` must be readable.
#[inline(always)]
unsafe fn load(address: u64, ty: Type) -> u64 {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match ty.bytes() {
            4 => read::<u32>(address).into(),
            8 => read(address),
            2 => read::<u16>(address).into(),
            _ => read::<u8>(address).into(),
        }
    }
}

/// # Safety
/// The scalar at `address` must be writable.
#[inline(always)]
unsafe fn store(address: u64, ty: Type, bits: u64) {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match ty.bytes() {
            4 => (address as *mut u32).write_unaligned(bits as u32),
            8 => (address as *mut u64).write_unaligned(bits),
            2 => (address as *mut u16).write_unaligned(bits as u16),
            _ => (address as *mut u8).write(bits as u8),
        }
    }
}

/// Replaces a scalar atomically, and gives the old one.
///
/// # Safety
/// The scalar at `address` must be writable.
unsafe fn update(address: u64, ty: Type, new: impl Fn(u64) -> u64) -> u64 {
    macro_rules! update_as {
        ($atomic:ty) => {{
            // SAFETY: the caller vouches for the address.
            let cell = unsafe { <$atomic>::from_ptr(address as *mut _) };
            cell.update(Ordering::SeqCst, Ordering::SeqCst, |old| new(old.into()) as _).into()
        }};
    }
    match ty.bytes() {
        4 => update_as!(AtomicU32),
        8 => update_as!(AtomicU64),
        2 => update_as!(AtomicU16),
        _ => update_as!(AtomicU8),
    }
}

impl Other {
    /// # Safety
    /// The access must be valid.
    #[inline(always)]
    pub(super) unsafe fn access(&self, registers: &mut Registers) {
        let (args, width) = (&self.args[..], registers.width);
        let indexed = |registers: &Registers, lane: usize| {
            offset(registers.get(args[0], lane), registers.get(args[1], lane) as u32)
        };
        let in_rows = |registers: &Registers, rows: &[Operand], offsets: &[u64], lane: usize| {
            registers.get(rows[(lane * rows.len()) >> width.trailing_zeros()], 0) + offsets[lane]
        };
        let parts = |ty: Type| (0..).step_by(ty.bytes() as usize);
        // SAFETY: the caller vouches for the addresses and for the function called.
        unsafe {
            match &self.op {
                Op::Load(run) => {
                    let address = indexed(registers, 0);
                    parts(run.ty)
                        .zip(&self.results)
                        .for_each(|(part, &result)| registers.fill(result, load(address + part, run.ty)));
                }
                Op::Gather(run) => {
                    for (part, &result) in parts(run.ty).zip(&self.results) {
                        registers.set_each(result, |registers, lane| load(indexed(registers, lane) + part, run.ty));
                    }
                }
                Op::LoadRows(run, offsets) => {
                    for (part, &result) in parts(run.ty).zip(&self.results) {
                        registers.set_each(result, |registers, lane| {
                            load(in_rows(registers, args, offsets, lane) + part, run.ty)
                        });
                    }
                }
                Op::Store(run) => parts(run.ty)
                    .zip(&args[3..])
                    .for_each(|(part, &value)| store(indexed(registers, 0) + part, run.ty, registers.get(value, 0))),
                Op::Scatter(run) => {
                    for lane in (0..width).filter(|&lane| registers.get(args[2], lane) != 0) {
                        for (part, &value) in parts(run.ty).zip(&args[3..]) {
                            store(indexed(registers, lane) + part, run.ty, registers.get(value, lane));
                        }
                    }
                }
                Op::StoreRows(run, offsets) => {
                    let (values, rows) = args[1..].split_at(run.count.into());
                    for lane in (0..width).filter(|&lane| registers.get(args[0], lane) != 0) {
                        let address = in_rows(registers, rows, offsets, lane);
                        parts(run.ty)
                            .zip(values)
                            .for_each(|(part, &value)| store(address + part, run.ty, registers.get(value, lane)));
                    }
                }
                Op::Atomic(op, _) => {
                    let (ty, value) = (args[3].ty, registers.get(args[3], 0));
                    let old = update(indexed(registers, 0), ty, |old| match *op {
                        Atomic::Update(op) => {
                            eval::arithmetic(&Op::Binary(op), ty, ty, &[old, value]).expect("it is arithmetic")
                        }
                        Atomic::CompareExchange if old != registers.get(args[4], 0) => old,
                        Atomic::Exchange | Atomic::CompareExchange => value,
                        Atomic::UpdateFloat(_) => unreachable!("{op:?} does not survive widening"),
                    });
                    registers.fill(self.results[0], old);
                }
                Op::Clock => registers.fill(self.results[0], std::arch::x86_64::_rdtsc()),
                Op::Fence => fence(Ordering::AcqRel),
                Op::Call => {
                    let function =
                        std::mem::transmute::<usize, extern "C" fn(u64, u64)>(registers.get(args[0], 0) as usize);
                    function(registers.get(args[1], 0), registers.get(args[2], 0));
                }
                op => unreachable!("{op:?} does not survive widening"),
            }
        }
    }
}
