//! Seeded property tests that the constant folder, the interpreter and native code for each CPU give the same bits.
//!
//! `SCORIA_TEST_ROUNDS=100` runs a hundred times the cases, and `SCORIA_TEST_SEED` names the first seed.

mod algebra;
mod expression;
mod lanes;
mod memory;
mod operations;
mod primitives;
mod program;
mod programs;
mod reference;

use std::ops::Range;

use scoria_translate::ir::Function;
use scoria_translate::{Compiler, Cpu, DebugFlags, Tier};

use crate::memory::Memory;

const CPUS: [&str; 4] = ["x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64"];

/// A way to run a function. The interpreter too has code for each CPU.
#[derive(Clone, Copy, Debug)]
struct Backend {
    tier: Tier,
    cpu: &'static str,
}

impl Backend {
    fn all() -> impl Iterator<Item = Self> {
        [Tier::Interpret, Tier::Jit].into_iter().flat_map(|tier| CPUS.map(|cpu| Self { tier, cpu }))
    }

    /// Takes the CPUs in turn.
    fn for_seed(tier: Tier, seed: u64) -> Self {
        Self { tier, cpu: CPUS[seed as usize % CPUS.len()] }
    }

    /// What a function leaves in the memory that its argument points to. It must stay inside that.
    fn run(self, function: &Function, memory: &Memory) -> Memory {
        let compiler = Compiler::new(Cpu::named(self.cpu).unwrap(), DebugFlags::empty()).with_tier(self.tier);
        let kernel = compiler.compile("test", function.clone()).unwrap();
        assert_eq!(kernel.is_native(), self.tier == Tier::Jit);
        let mut memory = memory.clone();
        // SAFETY: every function here is built for the layout of its memory, which is padded for overreads.
        unsafe { kernel.run(memory.bytes_mut().as_mut_ptr()) };
        memory
    }
}

/// The seeds of a test that has `count` cases in a round.
fn seeds(count: u64) -> Range<u64> {
    let setting = |name: &str| Some(std::env::var(name).ok()?.parse::<u64>().expect(name));
    let first = setting("SCORIA_TEST_SEED").unwrap_or(0);
    first..first + count * setting("SCORIA_TEST_ROUNDS").unwrap_or(1)
}

fn pick<T: Clone>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
