//! What the application is given back through pointers.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::slice;

use ash::vk;

use super::In;
use super::call::parameter;
use crate::error::{Status, success_or};

/// Where one result goes.
pub struct Out<'a, T>(&'a mut MaybeUninit<T>);

impl<T> Out<'_, T> {
    pub fn set(self, value: T) {
        self.0.write(value);
    }
}

/// Where several results go, when another argument says how many.
pub struct OutArray<T>(*mut T);

impl<T> OutArray<T> {
    pub fn set(&mut self, index: usize, value: T) {
        // SAFETY: the application vouches for the array, and the caller stays below its count.
        unsafe { self.0.add(index).write(value) }
    }
}

/// The count and array of a call that is made once for the count and again for the items.
pub struct Enumeration<'a, T, Count = u32> {
    count: &'a mut MaybeUninit<Count>,
    first: *mut T,
}

/// The [`Enumeration`] of an output structure's members: `enumeration!(out.pointer[count_field])`.
macro_rules! enumeration {
    ($parent:ident.$pointer:ident[$count:ident]) => {
        // SAFETY: the pointer and its count are members of a structure that the application vouches for.
        unsafe { $crate::ffi::Enumeration::new($parent.$pointer, &mut $parent.$count) }
    };
}
pub(crate) use enumeration;

impl<'a, T> Enumeration<'a, T> {
    /// The body of [`enumeration`].
    ///
    /// # Safety
    /// `first` is null, or points to room for `count` items.
    pub unsafe fn new(first: *mut T, count: &'a mut u32) -> Self {
        // SAFETY: only numbers are written through the reference, so the count stays initialised.
        Self { count: unsafe { &mut *std::ptr::from_mut(count).cast() }, first }
    }
}

/// The size and data of such a call.
pub type SizedBytes<'a> = Enumeration<'a, u8, usize>;

impl<T, Count: TryInto<usize> + TryFrom<usize> + Default> Enumeration<'_, T, Count> {
    pub fn fill(self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Status {
        // SAFETY: `write_each` passes places in the application's array.
        self.write_each(items.into_iter(), |place, item| unsafe { place.write(item) })
    }

    pub fn none(self) {
        self.count.write(Count::default());
    }

    /// Fills structures whose type and `pNext` chain the application has set.
    pub fn update<I>(self, items: &[I], update: impl Fn(&mut In<T>, &I)) -> Status {
        // SAFETY: `write_each` passes places in the application's array, and `In` is transparent.
        self.write_each(items.iter(), |place, item| update(unsafe { &mut *place.cast() }, item))
    }

    /// How many items there is room for, unless the application only asks for the count.
    pub fn capacity(&self) -> Option<usize> {
        // SAFETY: the application sets the count when it passes an array.
        (!self.first.is_null()).then(|| unsafe { self.count.assume_init_read() }.try_into().unwrap_or_default())
    }

    fn write_each<I: ExactSizeIterator>(self, items: I, write: impl Fn(*mut T, I::Item)) -> Status {
        let (total, capacity) = (items.len(), self.capacity());
        for (index, item) in items.take(capacity.unwrap_or(0)).enumerate() {
            write(self.first.wrapping_add(index), item);
        }
        let count = capacity.map_or(total, |capacity| capacity.min(total));
        self.count.write(count.try_into().unwrap_or_default());
        success_or(count == total, vk::Result::INCOMPLETE)
    }
}

/// A buffer, preceded by its size.
pub struct OutBytes<'a>(&'a mut [MaybeUninit<u8>]);

impl OutBytes<'_> {
    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..][..bytes.len()].write_copy_of_slice(bytes);
    }
}

/// `text` in a C array, with zeros after it.
pub fn c_string<const N: usize>(text: &str) -> [c_char; N] {
    let mut array = [0; N];
    for (place, byte) in array[..N - 1].iter_mut().zip(text.bytes()) {
        *place = byte as c_char;
    }
    array
}

parameter! {
    // SAFETY: the application vouches for the pointer.
    ['a, T] Out<'a, T> = |place: *mut T| Out(unsafe { &mut *place.cast() });
    // SAFETY: as above.
    ['a, T] Enumeration<'a, T> = |count: *mut u32, first: *mut T| Enumeration { count: unsafe { &mut *count.cast() }, first };
    ['a] SizedBytes<'a> = |size: *mut usize, data: *mut c_void| {
        // SAFETY: as above.
        Enumeration { count: unsafe { &mut *size.cast() }, first: data.cast() }
    };
    // SAFETY: as above.
    ['a] OutBytes<'a> = |size: usize, data: *mut c_void| OutBytes(unsafe { slice::from_raw_parts_mut(data.cast(), size) });
    [T] OutArray<T> = |first: *mut T| OutArray(first);
}
