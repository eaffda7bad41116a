//! The road from a built function to a kernel.

use std::fs::OpenOptions;
use std::io::Write;

use crate::error::{Error, Result};
use crate::ir::Function;
use crate::shape::Shapes;
use crate::{Cpu, Kernel, llvm, loader, passes, widen};

/// The most scratch memory that one kernel may use.
const MAX_SCRATCH_SIZE: u32 = 256 << 20;

bitflags::bitflags! {
    /// What the compiler reports of each kernel.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DebugFlags: u32 {
        /// Print the scalar IR, with each value's shape.
        const IR = 1 << 0;
        /// Print the widened IR.
        const WIDE = 1 << 1;
        /// Print the LLVM IR.
        const LLVM = 1 << 2;
        /// Print the assembly.
        const ASM = 1 << 3;
        /// Name the code in the map file that `perf` reads.
        const PERF = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Compiler {
    cpu: Cpu,
    debug: DebugFlags,
}

impl Compiler {
    pub fn new(cpu: Cpu, debug: DebugFlags) -> Self {
        Self { cpu, debug }
    }

    /// `name` labels the kernel in dumps and profiles.
    pub fn compile(&self, name: &str, function: Function) -> Result<Kernel> {
        let start = std::time::Instant::now();
        let scalar = passes::optimize(&function);
        let shapes = Shapes::of(&scalar);
        if self.debug.contains(DebugFlags::IR) {
            eprintln!("{name}:\n{}", scalar.annotated(|value| Some(shapes.get(value).to_string())));
        }
        let wide = widen::widen(&scalar, &shapes);
        if self.debug.contains(DebugFlags::WIDE) {
            eprintln!("{name}, widened:\n{}", wide.annotated(|value| wide[value].wide.then(|| "vector".into())));
        }
        if wide.scratch_size > MAX_SCRATCH_SIZE {
            return Err(Error::TooLarge(format!("its arrays need more than {MAX_SCRATCH_SIZE} bytes")));
        }
        let before_llvm = start.elapsed();
        let code = loader::load(&llvm::compile(name, &wide, self.cpu, self.debug)?)?;
        log::debug!(
            "compiled {name}: {} instructions, {before_llvm:.1?} of {:.1?} before LLVM",
            wide.insts.len(),
            start.elapsed()
        );
        if self.debug.contains(DebugFlags::PERF) {
            let map =
                OpenOptions::new().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
            let line = format!("{:x} {:x} {name}\n", code.entry().addr(), code.size());
            if let Err(error) = map.and_then(|mut map| map.write_all(line.as_bytes())) {
                log::error!("cannot write the perf map: {error}");
            }
        }
        Ok(Kernel::new(code, wide.scratch_size))
    }
}
