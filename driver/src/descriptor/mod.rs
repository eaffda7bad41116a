//! How shaders find their resources: bindings lead to sets, descriptors in those to the device's table, and its
//! records to memory. Each step is checked, and a step that fails leads to a null object, which reads as zeros.

mod addresses;
mod bindings;
mod layout;
mod lower;
mod set;
mod table;
mod uses;

pub(crate) use addresses::{AddressMap, Region};
pub use bindings::Bindings;
pub use layout::{LayoutBinding, PipelineLayout, SetLayout};
pub use lower::Resources;
pub use set::{DESCRIPTOR_SIZE, Descriptor, DescriptorSet};
pub use table::ResourceTable;
pub(crate) use table::{BufferRecord, Handle, Slot, zeros_address};
pub use uses::{ResourceKey, ResourceUses};

pub const MAX_BOUND_SETS: usize = 8;
pub const MAX_SET_DESCRIPTORS: u32 = 1 << 24;
pub const MAX_INLINE_BLOCK_SIZE: u32 = 1 << 20;
pub const MAX_PUSH_CONSTANTS_SIZE: usize = 256;
