//! Turns shaders into vector machine code. It knows nothing of Vulkan objects.
//!
//! 1. A front end, [`spirv`] or [`tgsi`], translates a shader into a [`Shader`]: scalar [`ir`] for one invocation,
//!    with an [`Intrinsic`] for all that it needs from outside.
//! 2. Whoever runs it builds a function around it with a [`Builder`], and supplies the intrinsics in
//!    [`Builder::inline`].
//! 3. A [`Compiler`] optimises that function, widens it to a subgroup and makes a [`Kernel`], which is interpreted or
//!    native.
//!
//! # Contract
//!
//! - **No shader is trusted.** A malformed one, or one beyond the [`limits`], gives an [`Error`] that names the
//!   cause. A function that is built by hand is trusted: a wrong type in it is a panic.
//! - **The bits depend on the program and its data alone**, never on the [`Cpu`] or the [`Tier`]. [`ir::eval`] defines
//!   each operation for every input. The caller keeps the default floating-point mode while it translates, compiles
//!   or runs.
//! - **Every access is checked against its [`Buffer`]**, unless that is made unbounded. A load may touch
//!   [`ir::OVERREAD`] bytes beyond it. [`Kernel::run`] is the one unsafe function, since only the caller knows what the
//!   argument leads to.
//! - **Caches are disposable.** An entry is found by a hash of the build and of all that it was made from, and one
//!   that is damaged is made again.
//! - **No memory is writable and executable at once.** Where executable memory is denied, kernels are interpreted.

#![deny(unsafe_code)]

mod builder;
pub mod cache;
mod compiler;
mod cpu;
mod error;
mod frontend;
#[expect(unsafe_code, reason = "it makes a kernel's accesses")]
mod interpret;
pub mod ir;
pub mod limits;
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
pub use compiler::{Compiler, DebugFlags, Form, Kernel, Tier};
pub use cpu::Cpu;
pub use error::{Error, Result};
pub use ir::{Access, Atomic, Binary, Compare, Convert, Type, Unary};
pub use shader::*;
