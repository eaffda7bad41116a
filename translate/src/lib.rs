//! Turns shaders into vector machine code. It knows nothing of Vulkan objects.
//!
//! A front end translates a shader into a scalar [`Shader`]. Whoever runs it builds a function around it with a
//! [`Builder`], supplying its [`Intrinsic`]s, and compiles that into a kernel that runs a subgroup at a time.
//! Results depend on the program and its data alone, never on the CPU.

mod builder;
pub mod cache;
mod compiler;
mod cpu;
mod error;
mod frontend;
mod interpret;
pub mod ir;
mod listing;
mod llvm;
mod loader;
pub mod math;
mod passes;
pub mod probe;
mod shader;
mod shape;
pub mod spirv;
mod storage;
pub mod tgsi;
pub mod trace;
mod widen;

pub use builder::{Buffer, Builder, IntoVal, Registers, Val, Vals, Var};
pub use cache::{DiskCache, Key, MemoryCache};
pub use compiler::{Compiler, DebugFlags, Kernel, Tier};
pub use cpu::Cpu;
pub use error::{Error, Result};
pub use ir::{Access, Atomic, Binary, Compare, Convert, Type, Unary};
pub use listing::Form;
pub use shader::*;
