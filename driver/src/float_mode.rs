//! The floating-point mode that all of Scoria's arithmetic assumes.

use std::arch::asm;
use std::marker::PhantomData;

/// Rounding to nearest, denormals kept, and every exception masked.
const DEFAULT_MXCSR: u32 = 0x1f80;

/// Puts the thread in the default mode, and gives it back its own when dropped.
pub struct FloatMode {
    saved: u32,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl FloatMode {
    #[must_use]
    pub fn enter() -> Self {
        let mut saved = 0u32;
        // SAFETY: the instruction writes the four bytes of `saved`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut saved, options(nostack, preserves_flags)) };
        set(DEFAULT_MXCSR);
        Self { saved, stays_on_its_thread: PhantomData }
    }
}

impl Drop for FloatMode {
    fn drop(&mut self) {
        set(self.saved);
    }
}

fn set(mode: u32) {
    // SAFETY: the value is the default or one that the register held.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
}
