//! What the application passes in: structures, their members and `pNext` chains, arrays and strings.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use ash::vk;

use super::call::parameter;

/// A value from the application, whose pointers and handles are therefore valid.
#[repr(transparent)]
pub struct In<T>(T);

impl<T> Deref for In<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for In<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Reads a member of an [`In`] structure: `info.field`, `*info.pointer` (an `Option`) or `info.pointer[count_field]`.
macro_rules! member {
    ($parent:ident.$pointer:ident[$count:ident]) => {
        // SAFETY: the pointer and its count are members of a structure that the application vouches for.
        unsafe { $crate::ffi::In::array($parent, $parent.$pointer, $parent.$count as usize) }
    };
    (*$parent:ident.$($pointer:ident).+) => {
        // SAFETY: the pointer is a member of a structure that the application vouches for.
        unsafe { $crate::ffi::In::array($parent, $parent.$($pointer).+, 1) }.first()
    };
    ($parent:ident.$field:ident) => {
        // SAFETY: this is a member of a structure that the application vouches for.
        &unsafe { $crate::ffi::In::array($parent, &raw const $parent.$field, 1) }[0]
    };
}
pub(crate) use member;

/// # Safety
/// Unless it is null, `first` points to `count` values that live for `'a`.
pub(super) unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() || count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count) } }
}

impl<T> In<T> {
    /// The body of [`member`].
    ///
    /// # Safety
    /// `first` is null, or leads from `self` to `count` values.
    pub unsafe fn array<U>(&self, first: *const U, count: usize) -> &[In<U>] {
        // SAFETY: the caller's promise, and `In` is transparent.
        unsafe { array(first.cast(), count) }
    }

    pub fn values(items: &[Self]) -> &[T] {
        // SAFETY: `In` is transparent.
        unsafe { array(items.as_ptr().cast(), items.len()) }
    }
}

impl<T: vk::TaggedStructure> In<T> {
    /// The structure of type `U` in the `pNext` chain.
    pub fn next<U: vk::TaggedStructure>(&self) -> Option<&In<U>> {
        // SAFETY: the chain lives as long as its head.
        unsafe { self.find::<U>().as_ref() }
    }

    /// The structure of type `U` in the `pNext` chain of an output.
    pub fn next_mut<U: vk::TaggedStructure>(&mut self) -> Option<&mut In<U>> {
        // SAFETY: the chain of a writable structure is writable, and lives as long.
        unsafe { self.find::<U>().as_mut() }
    }

    /// Overwrites an output, and keeps its `pNext` chain.
    pub fn set(&mut self, value: T) {
        let header = ptr::from_mut(self).cast::<vk::BaseOutStructure>();
        // SAFETY: every tagged structure starts like `BaseOutStructure`.
        unsafe {
            let chain = (*header).p_next;
            header.cast::<T>().write(value);
            (*header).p_next = chain;
        }
    }

    /// Overwrites the structure of `value`'s type in the chain of an output, if there is one.
    pub fn set_next<U: vk::TaggedStructure>(&mut self, value: U) {
        if let Some(link) = self.next_mut::<U>() {
            link.set(value);
        }
    }

    fn find<U: vk::TaggedStructure>(&self) -> *mut In<U> {
        // SAFETY: every tagged structure starts like `BaseOutStructure`, and the chain is valid.
        unsafe {
            let mut link = (*ptr::from_ref(self).cast::<vk::BaseOutStructure>()).p_next;
            while !link.is_null() && (*link).s_type != U::STRUCTURE_TYPE {
                link = (*link).p_next;
            }
            link.cast()
        }
    }
}

impl In<vk::PhysicalDeviceProperties2<'_>> {
    /// What `report` writes to a structure of type `U` in the chain.
    pub fn ask<U: vk::ExtendsPhysicalDeviceProperties2 + Default>(
        report: fn(&mut In<vk::PhysicalDeviceProperties2>),
    ) -> U {
        let mut answer = U::default();
        report(&mut In(vk::PhysicalDeviceProperties2::default().push_next(&mut answer)));
        answer
    }
}

/// An array whose count is not the argument before it.
pub struct Array<'a, T>(*const T, PhantomData<&'a T>);

impl<'a, T> Array<'a, T> {
    /// For items that hold handles or pointers.
    pub fn vouched(self) -> Array<'a, In<T>> {
        Array(self.0.cast(), PhantomData)
    }

    pub fn with_count(self, count: usize) -> &'a [T] {
        // SAFETY: the application vouches for the array, and the caller pairs it with its count.
        unsafe { array(self.0, count) }
    }

    /// The same for items that lie `stride` bytes apart.
    pub fn with_stride(self, count: u32, stride: u32) -> impl Iterator<Item = &'a T>
    where
        T: 'a,
    {
        // SAFETY: the application vouches for the array, and the caller pairs it with its count and stride.
        (0..count as usize).map(move |index| unsafe { &*self.0.byte_add(index * stride as usize) })
    }
}

/// Data preceded by its size, which has type `Size`.
pub struct Bytes<'a, Size>(pub &'a [u8], PhantomData<Size>);

/// Memory whose layout another argument describes.
#[derive(Clone, Copy)]
pub struct Opaque<'a>(pub(super) *const c_void, pub(super) PhantomData<&'a c_void>);

impl<'a> Opaque<'a> {
    pub fn as_ptr(self) -> *const c_void {
        self.0
    }

    pub fn at<T>(self, offset: usize) -> &'a In<T> {
        // SAFETY: the caller reads what the application's description says is there.
        unsafe { &*self.0.byte_add(offset).cast() }
    }
}

/// A type that is passed as it is: it holds nothing that needs vouching for.
pub trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty),* $(,)?) => {$(
        impl Plain for $type {}
        parameter! { [] $type = |value: $type| value; }
    )*};
}

plain! {
    u16, u32, i32, u64, usize, f32, *mut c_void, vk::BufferCopy, vk::BufferImageCopy, vk::ClearRect,
    vk::CommandBufferResetFlags, vk::CommandPoolResetFlags, vk::CommandPoolTrimFlags, vk::DependencyFlags,
    vk::DescriptorPoolResetFlags, vk::Filter, vk::Format, vk::ImageBlit, vk::ImageCopy, vk::ImageCreateFlags,
    vk::ImageLayout, vk::ImageResolve, vk::ImageSubresourceRange, vk::ImageTiling, vk::ImageType, vk::ImageUsageFlags,
    vk::IndexType, vk::MemoryMapFlags, vk::PipelineBindPoint, vk::PipelineStageFlags, vk::PipelineStageFlags2,
    vk::QueryControlFlags, vk::QueryResultFlags, vk::Rect2D, vk::SampleCountFlags, vk::ShaderStageFlags,
    vk::StencilFaceFlags, vk::SubpassContents, vk::Viewport, vk::CompareOp, vk::CullModeFlags, vk::FrontFace,
    vk::LogicOp, vk::PrimitiveTopology, vk::StencilOp, vk::ColorBlendAdvancedEXT, vk::ColorBlendEquationEXT,
    vk::ColorComponentFlags, vk::ImageAspectFlags, vk::LineRasterizationModeKHR, vk::PolygonMode,
    vk::ProvokingVertexModeEXT, vk::TessellationDomainOrigin, vk::DebugUtilsMessageSeverityFlagsEXT,
    vk::DebugUtilsMessageTypeFlagsEXT, vk::ExternalMemoryHandleTypeFlags,
}

parameter! {
    [] bool = |flag: vk::Bool32| flag != vk::FALSE;
    // SAFETY: the application vouches for the pointer, and `In` is transparent.
    ['a, T] &'a In<T> = |pointer: *const T| unsafe { &*pointer.cast() };
    // SAFETY: as above.
    ['a, T] &'a mut In<T> = |pointer: *mut T| unsafe { &mut *pointer.cast() };
    // SAFETY: as above.
    ['a, T] &'a [In<T>] = |count: u32, first: *const T| unsafe { array(first.cast(), count as usize) };
    // SAFETY: the application vouches for the array.
    ['a, T: Plain] &'a [T] = |count: u32, first: *const T| unsafe { array(first, count as usize) };
    ['a, Size: Into<u64>] Bytes<'a, Size> = |size: Size, data: *const c_void| {
        // SAFETY: the application vouches for the data.
        Bytes(unsafe { array(data.cast(), size.into() as usize) }, PhantomData)
    };
    ['a] Option<&'a CStr> = |string: *const c_char| {
        // SAFETY: the application's strings end with a zero.
        (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })
    };
    ['a, T] Array<'a, T> = |first: *const T| Array(first, PhantomData);
    ['a] Opaque<'a> = |data: *const c_void| Opaque(data, PhantomData);
}
