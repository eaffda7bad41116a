//! The switches of `SCORIA_DEBUG`.

bitflags::bitflags! {
    /// Switches for whoever works on the compiler or on a shader.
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
        /// Whoever makes kernels should treat each as hot from its first run, so that tests reach that path.
        const HOT = 1 << 5;
        /// Write a [`crate::trace`].
        const TRACE = 1 << 6;
        /// Have shaders report their faults, through [`crate::probe`].
        const CHECK = 1 << 7;
    }
}
