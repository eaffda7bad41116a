//! The C boundary, where raw arguments become references, slices and objects.
//!
//! The types here have no public constructors. They arise only from the arguments of a Vulkan call, and stand for the
//! application's promise that those follow the specification. Code that uses them has one duty in return: to read only
//! what the specification says is valid in that call, and to pair each array with its own count.

mod call;
mod debug;
mod input;
mod object;
mod output;
mod pool;
mod structures;

pub use call::{Function, Handler, export};
pub use debug::Callback;
pub(crate) use input::member;
pub use input::{Array, Bytes, In, Opaque};
pub use object::{Allocator, New, Owned, Pooled};
pub(crate) use output::enumeration;
pub use output::{Enumeration, Out, OutArray, OutBytes, SizedBytes, c_string};
pub use pool::Pool;
