//! Handles. Each is the address of a slot that holds its object, allocated as the application asks.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, Handle};
use scoria_driver as driver;

use super::In;
use super::call::{Parameter, parameter};
use crate::error::{Error, Result};
use crate::execution::queue;
use crate::private_data::{PrivateData, PrivateDataSlot};
use crate::{command, debug, descriptor, device, instance, physical, pipeline, render_pass, wsi};

/// What a handle stands for.
pub trait Object: Sized {
    type Handle: Handle + Copy;
}

/// The inverse of [`Object`].
pub trait ObjectHandle: Handle + Copy {
    type Object: Object<Handle = Self>;
}

macro_rules! objects {
    ($($handle:ident => $object:ty,)*) => {$(
        impl Object for $object {
            type Handle = vk::$handle;
        }
        impl ObjectHandle for vk::$handle {
            type Object = $object;
        }
    )*};
}

objects! {
    Buffer => Arc<driver::Buffer>,
    BufferView => Arc<driver::BufferView>,
    CommandBuffer => command::CommandBuffer,
    CommandPool => command::CommandPool,
    DebugUtilsMessengerEXT => debug::Messenger,
    DescriptorPool => descriptor::DescriptorPool,
    DescriptorSet => Arc<driver::DescriptorSet>,
    DescriptorSetLayout => Arc<driver::SetLayout>,
    DescriptorUpdateTemplate => descriptor::UpdateTemplate,
    Device => device::Device,
    DeviceMemory => Arc<driver::Memory>,
    Event => Arc<driver::Event>,
    Fence => driver::Fence,
    Framebuffer => render_pass::Framebuffer,
    Image => Arc<driver::Image>,
    ImageView => Arc<driver::ImageView>,
    Instance => instance::Instance,
    PhysicalDevice => physical::PhysicalDevice,
    Pipeline => pipeline::Pipeline,
    PipelineCache => pipeline::PipelineCache,
    PipelineLayout => Arc<driver::PipelineLayout>,
    PrivateDataSlot => PrivateDataSlot,
    QueryPool => Arc<driver::QueryPool>,
    Queue => queue::Queue,
    RenderPass => Arc<render_pass::RenderPass>,
    Sampler => Arc<driver::Sampler>,
    SamplerYcbcrConversion => driver::YcbcrConversion,
    Semaphore => driver::Semaphore,
    ShaderEXT => Arc<driver::Shader>,
    ShaderModule => pipeline::ShaderModule,
    SurfaceKHR => wsi::Surface,
    SwapchainKHR => wsi::Swapchain,
}

/// What the loader expects to find at the start of a new dispatchable object.
const LOADER_MAGIC: usize = 0x01CD_C0DE;

#[repr(C)]
struct Slot<T> {
    header: Header,
    object: T,
}

#[repr(C)]
struct Header {
    /// The loader keeps its dispatch table here.
    loader: usize,
    private_data: PrivateData,
}

/// Where the object of `handle` is, unless that is null.
fn place<T: Object>(handle: T::Handle) -> Option<NonNull<T>> {
    let slot = NonNull::new(handle.as_raw() as *mut Slot<T>)?;
    NonNull::new(slot.as_ptr().wrapping_byte_add(std::mem::offset_of!(Slot<T>, object)).cast())
}

fn required<T: Object>(handle: T::Handle) -> NonNull<T> {
    place(handle).unwrap_or_else(|| panic!("a handle of type {:?} is null", T::Handle::TYPE))
}

impl<H: ObjectHandle> In<H> {
    pub fn object(&self) -> &H::Object {
        // SAFETY: the application vouches for the handle.
        unsafe { required(**self).as_ref() }
    }

    /// Changes an object that Vulkan has the application synchronise for this call.
    pub fn change<R>(&self, change: impl FnOnce(&mut H::Object) -> R) -> R {
        // SAFETY: the application vouches for the handle, and for nobody else using it.
        change(unsafe { required(**self).as_mut() })
    }

    pub fn optional(&self) -> Option<&H::Object> {
        (!self.is_null()).then(|| self.object())
    }
}

/// The application's allocation callbacks, if it gave any.
#[derive(Clone, Copy, Default)]
pub struct Allocator<'a>(Option<&'a vk::AllocationCallbacks<'a>>);

impl Allocator<'_> {
    /// A handle for `object`, which the application must destroy.
    pub fn create<T: Object>(self, object: T) -> Result<T::Handle> {
        let layout = Layout::new::<Slot<T>>();
        let scope = match T::Handle::TYPE {
            vk::ObjectType::INSTANCE => vk::SystemAllocationScope::INSTANCE,
            vk::ObjectType::DEVICE => vk::SystemAllocationScope::DEVICE,
            _ => vk::SystemAllocationScope::OBJECT,
        };
        // SAFETY: the application vouches for its callbacks, and a slot is never empty.
        let slot: *mut Slot<T> = unsafe {
            match self.0.and_then(|callbacks| Some((callbacks.pfn_allocation?, callbacks.p_user_data))) {
                Some((allocate, user_data)) => allocate(user_data, layout.size(), layout.align(), scope).cast(),
                None => alloc::alloc(layout).cast(),
            }
        };
        if slot.is_null() {
            let cause = format_args!("no memory for an object of type {:?}", T::Handle::TYPE);
            return Err(Error::logged(vk::Result::ERROR_OUT_OF_HOST_MEMORY, cause));
        }
        // SAFETY: the slot was just allocated with this layout.
        unsafe {
            slot.write(Slot { header: Header { loader: LOADER_MAGIC, private_data: Default::default() }, object })
        };
        Ok(T::Handle::from_raw(slot as u64))
    }

    /// # Safety
    /// `handle` is null or came from a compatible allocator, and is not used again.
    unsafe fn destroy<T: Object>(self, handle: T::Handle) -> Option<T> {
        let slot = handle.as_raw() as *mut Slot<T>;
        // SAFETY: the caller's promise.
        unsafe {
            let Slot { object, .. } = NonNull::new(slot)?.read();
            match self.0.and_then(|callbacks| Some((callbacks.pfn_free?, callbacks.p_user_data))) {
                Some((free, user_data)) => free(user_data, slot.cast()),
                None => alloc::dealloc(slot.cast(), Layout::new::<Slot<T>>()),
            }
            Some(object)
        }
    }
}

/// The allocator and output of a call that creates an object. If the call fails, the handle is null.
pub struct New<'a, T: Object>(Allocator<'a>, &'a mut T::Handle);

impl<T: Object> New<'_, T> {
    pub fn create(self, object: T) -> Result {
        *self.1 = self.0.create(object)?;
        Ok(())
    }
}

/// The object of a call that destroys it. Its handle is already gone.
pub struct Owned<T>(pub Option<T>);

/// An object with a handle that lives as long as this does: its parent owns it, not the application.
pub struct Pooled<T: Object>(T::Handle, PhantomData<T>);

impl<T: Object> Pooled<T> {
    pub fn new(object: T) -> Result<Self> {
        Ok(Self(Allocator::default().create(object)?, PhantomData))
    }

    pub fn handle(&self) -> T::Handle {
        self.0
    }

    /// Vulkan has the application leave an object alone while its parent is being changed.
    pub fn object_mut(&mut self) -> &mut T {
        // SAFETY: the slot lives until `self` is dropped.
        unsafe { required(self.0).as_mut() }
    }
}

impl<T: Object> Drop for Pooled<T> {
    fn drop(&mut self) {
        // SAFETY: `new` made the handle with this allocator.
        unsafe { Allocator::default().destroy::<T>(self.0) };
    }
}

impl<T: Object> Parameter for &mut T {
    type Raw<Rest> = (T::Handle, Rest);

    unsafe fn take<Rest>((handle, rest): Self::Raw<Rest>) -> (Self, Rest) {
        // SAFETY: the application vouches for the handle. Entry points ask for `&mut` only where Vulkan requires
        // external synchronisation.
        (unsafe { required(handle).as_mut() }, rest)
    }

    fn recording<Rest>(&(handle, _): &Self::Raw<Rest>) -> vk::CommandBuffer {
        Handle::from_raw(if T::Handle::TYPE == vk::ObjectType::COMMAND_BUFFER { handle.as_raw() } else { 0 })
    }
}

/// Fails the recording that a command has panicked in, since the command itself has no result.
///
/// # Safety
/// `recording` is null, or a command buffer that nothing else is using.
#[cold]
pub(super) unsafe fn spoil(recording: vk::CommandBuffer) {
    if let Some(mut buffer) = place::<command::CommandBuffer>(recording) {
        // SAFETY: the caller's promise.
        unsafe { buffer.as_mut() }.fail(Error(vk::Result::ERROR_UNKNOWN));
    }
}

parameter! {
    // SAFETY: the application vouches for the handle.
    ['a, T: Object] &'a T = |handle: T::Handle| unsafe { required(handle).as_ref() };
    // SAFETY: the application vouches for the handle.
    ['a, T: Object] Option<&'a T> = |handle: T::Handle| place(handle).map(|place| unsafe { place.as_ref() });
    // SAFETY: the application vouches for the pointer.
    ['a] Allocator<'a> = |callbacks: *const vk::AllocationCallbacks<'a>| Allocator(unsafe { callbacks.as_ref() });
    ['a, T: Object] New<'a, T> = |callbacks: *const vk::AllocationCallbacks<'a>, place: *mut T::Handle| {
        // SAFETY: the application vouches for both pointers.
        unsafe {
            place.write(T::Handle::from_raw(0));
            New(Allocator(callbacks.as_ref()), &mut *place)
        }
    };
    [T: Object] Owned<T> = |handle: T::Handle, callbacks: *const vk::AllocationCallbacks<'static>| {
        // SAFETY: the application gives the handle up, with an allocator like the one that made it.
        Owned(unsafe { Allocator(callbacks.as_ref()).destroy(handle) })
    };
    ['a] &'a PrivateData = |_type: vk::ObjectType, handle: u64| {
        // SAFETY: the application vouches for the handle, and a slot of any type starts with a header.
        &unsafe { (handle as *const Header).as_ref() }.expect("an object with private data is not null").private_data
    };
    [] driver::Queries = |pool: vk::QueryPool, first: u32, count: u32| {
        // SAFETY: the application vouches for the handle.
        unsafe { required::<Arc<driver::QueryPool>>(pool).as_ref() }.queries(first, count)
    };
    // SAFETY: as above. Images have one layout, so the one that is named is not needed.
    [] Arc<driver::Image> = |image: vk::Image, _layout: vk::ImageLayout| unsafe { required::<Self>(image).as_ref() }.clone();
}
