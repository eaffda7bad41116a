//! Code that is ready to call, interpreted until its native form is there.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Compiler, Source};
use crate::interpret::Program;
use crate::ir::OVERREAD;
use crate::loader::Code;

/// A kernel is hot once the interpreter has spent about a tenth of what LLVM would take on it: this many steps
/// for each of its own, and this many more.
const HOT_STEPS: (usize, usize) = (800, 150_000);

/// Both forms give the same bits, so it does not matter to a caller which one runs.
#[derive(Clone)]
pub struct Kernel(pub(super) Arc<Forms>);

pub(super) struct Forms {
    /// A compile in the background holds this alone, and so never the last handle of its own thread.
    native: Arc<Native>,
    interpreted: Option<Interpreted>,
    scratch_lines: usize,
}

pub(super) type Native = OnceLock<Code>;

pub(super) struct Interpreted {
    pub program: Program,
    pub steps_taken: AtomicUsize,
    /// What is needed to compile it, until that has been asked for.
    pub pending: Mutex<Option<(Compiler, Source)>>,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

thread_local! {
    static SCRATCH: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

impl Kernel {
    /// One of the two forms must be there.
    pub(super) fn new(native: Option<Code>, interpreted: Option<Interpreted>, scratch_size: u32) -> Self {
        let scratch_lines = if scratch_size == 0 { 0 } else { (scratch_size + OVERREAD).div_ceil(64) as usize };
        let native = Arc::new(native.map_or_else(OnceLock::new, OnceLock::from));
        Self(Arc::new(Forms { native, interpreted, scratch_lines }))
    }

    /// While this is false, short calls let a caller change over sooner.
    pub fn is_native(&self) -> bool {
        self.0.native.get().is_some()
    }

    /// Has the kernel compiled in the background, without waiting for it to prove hot.
    pub fn request_native(&self) {
        if let Some((compiler, source)) =
            self.0.interpreted.as_ref().and_then(|interpreted| interpreted.pending.lock().take())
        {
            compiler.compile_in_background(source, Arc::downgrade(&self.0.native));
        }
    }

    /// Runs the function once, with every lane active.
    ///
    /// # Safety
    /// Every access that the function makes through `argument` must be valid, and the thread's floating-point
    /// mode must be the default one.
    pub unsafe fn run<T>(&self, argument: *const T) {
        // Taking the memory out lets a kernel call another.
        let mut scratch = if self.0.scratch_lines == 0 { Vec::new() } else { SCRATCH.take() };
        if scratch.len() < self.0.scratch_lines {
            scratch.resize(self.0.scratch_lines, Line([0; 64]));
        }
        // SAFETY: the caller vouches for the argument, and the scratch memory is as large as the function reserved.
        unsafe {
            match self.0.native.get() {
                Some(code) => code.call(argument as u64, scratch.as_mut_ptr() as u64),
                None => self.interpret(argument as u64, scratch.as_mut_ptr() as u64),
            }
        }
        if !scratch.is_empty() {
            SCRATCH.set(scratch);
        }
    }

    /// # Safety
    /// As for [`Program::run`].
    unsafe fn interpret(&self, argument: u64, scratch: u64) {
        let interpreted = self.0.interpreted.as_ref().expect("a kernel has one form or the other");
        // SAFETY: the caller vouches for both addresses.
        let steps = unsafe { interpreted.program.run(argument, scratch, &|| self.request_native()) };
        if interpreted.steps_taken.fetch_add(steps, Ordering::Relaxed) + steps
            > HOT_STEPS.0 * interpreted.program.len() + HOT_STEPS.1
        {
            self.request_native();
        }
    }
}
