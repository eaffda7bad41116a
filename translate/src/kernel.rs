//! Compiled code, ready to call.

use std::cell::Cell;

use crate::ir::OVERREAD;
use crate::loader::Code;

pub struct Kernel {
    code: Code,
    scratch_lines: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

thread_local! {
    static SCRATCH: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

impl Kernel {
    pub(crate) fn new(code: Code, scratch_size: u32) -> Self {
        let scratch_lines = if scratch_size == 0 { 0 } else { (scratch_size + OVERREAD).div_ceil(64) as usize };
        Self { code, scratch_lines }
    }

    /// Runs the function once, with every lane active.
    ///
    /// # Safety
    /// Every access that the function makes through `argument` must be valid, and the thread's floating-point
    /// mode must be the default one.
    pub unsafe fn run<T>(&self, argument: *const T) {
        // SAFETY: the back end gives every kernel this signature.
        let entry: unsafe extern "C" fn(*const T, *mut Line) = unsafe { std::mem::transmute(self.code.entry()) };
        if self.scratch_lines == 0 {
            // SAFETY: the caller vouches for the argument, and the scratch memory is unused.
            return unsafe { entry(argument, std::ptr::null_mut()) };
        }
        // Taking the memory out lets a kernel call another.
        let mut scratch = SCRATCH.take();
        if scratch.len() < self.scratch_lines {
            scratch.resize(self.scratch_lines, Line([0; 64]));
        }
        // SAFETY: the caller vouches for the argument, and the scratch memory is as large as the function reserved.
        unsafe { entry(argument, scratch.as_mut_ptr()) };
        SCRATCH.set(scratch);
    }
}
