//! Kernels made directly with the builder, run on every vector level.

mod accesses;
mod math;

use scoria_translate::ir::OVERREAD;
use scoria_translate::{Access, Buffer, Builder, Compiler, Cpu, DebugFlags};

const CPUS: [&str; 4] = ["x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64"];
const WIDTH: u32 = 16;

/// Runs a kernel on a copy of `data`, and gives that back. The kernel may touch nothing else.
fn run<T: bytemuck::Pod>(cpu: &str, data: &[T], build: impl for<'b> FnOnce(&'b Builder, Buffer<'b>)) -> Vec<T> {
    let b = Builder::new(WIDTH);
    build(&b, Buffer { base: b.argument(), size: b.u32(size_of_val(data) as u32), access: Access::Local });
    let kernel = Compiler::new(Cpu::named(cpu).unwrap(), DebugFlags::empty()).compile("test", b.finish()).unwrap();
    let mut padded = [data, &[T::zeroed(); OVERREAD as usize]].concat();
    // SAFETY: the kernel stays within the data, and the padding that it may read follows that.
    unsafe { kernel.run(padded.as_mut_ptr()) };
    padded.truncate(data.len());
    padded
}
