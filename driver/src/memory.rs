//! Device memory, and the place in it that a buffer or an image is bound to.

use std::sync::Arc;

use memmap2::{Advice, MmapMut, MmapRaw};

use crate::{Error, Result};

/// What the offset of a buffer or an image in its memory should be a multiple of.
pub const RESOURCE_ALIGNMENT: u64 = 64;

/// Generated code reads whole words and vectors, and so may read this far past the end of a resource.
pub const OVERREAD: u64 = 64;

const HUGE_PAGE: u64 = 2 << 20;

/// An allocation that the host and the device share. It starts zeroed, and its pages are committed when touched.
pub struct Memory {
    mapping: MmapRaw,
    size: u64,
}

impl Memory {
    pub fn allocate(size: u64) -> Result<Arc<Self>> {
        let failure = || Error::OutOfMemory { bytes: size, purpose: "device memory" };
        let is_huge = size >= HUGE_PAGE;
        // The kernel aligns a mapping to huge pages only if its length is a multiple of them.
        let length = size.saturating_add(OVERREAD).checked_next_multiple_of(if is_huge { HUGE_PAGE } else { 1 });
        let mapping = MmapMut::map_anon(length.ok_or_else(failure)? as usize).map_err(|_| failure())?;
        if is_huge {
            // Only a hint, which a kernel without huge pages refuses.
            _ = mapping.advise_range(Advice::HugePage, 0, size as usize);
        }
        Ok(Arc::new(Self { mapping: mapping.into(), size }))
    }

    /// Memory that someone else can see too, such as a window system. The last 64 bytes are not part of it.
    pub fn from_mapping(mapping: MmapMut) -> Arc<Self> {
        Arc::new(Self { size: (mapping.len() as u64).saturating_sub(OVERREAD), mapping: mapping.into() })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The first byte, aligned to a page.
    pub fn as_ptr(&self) -> *mut u8 {
        self.mapping.as_mut_ptr()
    }
}

/// An address in device memory, which keeps that memory alive.
#[derive(Clone)]
pub(crate) struct Placement {
    memory: Arc<Memory>,
    offset: u64,
}

impl Placement {
    /// Checks that `size` bytes fit at `offset`.
    pub fn new(memory: Arc<Memory>, offset: u64, size: u64) -> Result<Self> {
        if offset.saturating_add(size) > memory.size {
            return Err(Error::Invalid(format!("{size} bytes at {offset} do not fit in memory of {}", memory.size)));
        }
        Ok(Self { memory, offset })
    }

    pub fn address(&self) -> u64 {
        self.memory.as_ptr() as u64 + self.offset
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }

    pub fn advanced(&self, bytes: u64) -> Self {
        Self { memory: self.memory.clone(), offset: self.offset + bytes }
    }
}
