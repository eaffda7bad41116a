//! The parts of Vulkan that came after `ash` 0.38, which stops at 1.3.281. They are named as `ash` would name them.

mod addresses;
mod images;
mod pipelines;
mod shaders;
mod system;
mod vulkan14;

pub use addresses::*;
pub use images::*;
pub use pipelines::*;
pub use shaders::*;
pub use system::*;
pub use vulkan14::*;

/// Declares a module for each extension, with its name and its revision.
macro_rules! names {
    ($($module:ident = $name:literal, $revision:literal;)*) => {$(
        pub mod $module {
            pub const NAME: &std::ffi::CStr = $name;
            pub const SPEC_VERSION: u32 = $revision;
        }
    )*};
}
use names;

/// Declares the types of commands that a command buffer records, with the parameters after that one.
macro_rules! commands {
    ($($name:ident($($parameter:ty),*);)*) => {$(
        #[allow(non_camel_case_types, reason = "the table of entry points takes the command's name from its type")]
        pub type $name = unsafe extern "system" fn(ash::vk::CommandBuffer, $($parameter),*);
    )*};
}
use commands;

/// Declares structures that have a type and a `pNext` chain. Each is followed by the number of its type.
macro_rules! structures {
    ($($name:ident = $tag:literal { $($member:ident: $type:ty),* $(,)? })*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            s_type: ash::vk::StructureType,
            p_next: *mut std::ffi::c_void,
            $(pub $member: $type,)*
            chain: std::marker::PhantomData<&'a ()>,
        }

        impl Default for $name<'_> {
            fn default() -> Self {
                Self {
                    s_type: <Self as ash::vk::TaggedStructure>::STRUCTURE_TYPE,
                    p_next: std::ptr::null_mut(),
                    $($member: Default::default(),)*
                    chain: Default::default(),
                }
            }
        }

        // SAFETY: the structure starts with its type and its chain.
        unsafe impl ash::vk::TaggedStructure for $name<'_> {
            const STRUCTURE_TYPE: ash::vk::StructureType = ash::vk::StructureType::from_raw($tag);
        }
    )*};
}
use structures;
