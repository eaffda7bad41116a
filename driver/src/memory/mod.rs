//! Device memory, and the place in it that a buffer or an image is bound to.

mod shared_file;

use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{Advice, MmapMut};

pub(crate) use self::shared_file::SharedFile;
use crate::{Error, Result};

/// What the offset of a buffer or an image in its memory should be a multiple of.
pub const RESOURCE_ALIGNMENT: u64 = 64;

/// Generated code reads whole words and vectors, and so may read this far past the end of a resource.
pub const OVERREAD: u64 = 64;

const HUGE_PAGE: u64 = 2 << 20;

static ALLOCATED: AtomicU64 = AtomicU64::new(0);

/// An allocation that the host and the device share. It starts zeroed, and its pages are committed when touched.
pub struct Memory {
    start: *mut u8,
    size: u64,
    pages: Pages,
}

// SAFETY: `start` points into `pages`, which any thread may reach.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

enum Pages {
    Private {
        _mapping: MmapMut,
    },
    Shared(SharedFile),
    /// They are the application's.
    Borrowed,
}

impl Memory {
    fn new(start: *mut u8, size: u64, pages: Pages) -> Arc<Self> {
        ALLOCATED.fetch_add(size, Ordering::Relaxed);
        Arc::new(Self { start, size, pages })
    }

    pub fn allocate(size: u64) -> Result<Arc<Self>> {
        let failure = || Error::OutOfMemory { bytes: size, purpose: "device memory" };
        let is_huge = size >= HUGE_PAGE;
        // The kernel aligns a mapping to huge pages only if its length is a multiple of them.
        let length = size.saturating_add(OVERREAD).checked_next_multiple_of(if is_huge { HUGE_PAGE } else { 1 });
        let mut mapping = MmapMut::map_anon(length.ok_or_else(failure)? as usize).map_err(|_| failure())?;
        if is_huge {
            // Only a hint, which a kernel without huge pages refuses.
            _ = mapping.advise_range(Advice::HugePage, 0, size as usize);
        }
        Ok(Self::new(mapping.as_mut_ptr(), size, Pages::Private { _mapping: mapping }))
    }

    /// Memory that can be exported, to another device or to a window system.
    pub fn allocate_shared(size: u64) -> Result<Arc<Self>> {
        let file = SharedFile::create("scoria-memory", size.saturating_add(OVERREAD))?;
        Ok(Self::new(file.mapping.as_mut_ptr(), size, Pages::Shared(file)))
    }

    /// A file whose first bytes are the memory.
    pub fn export(&self) -> Result<OwnedFd> {
        match &self.pages {
            Pages::Shared(file) => file.export(),
            _ => Err(Error::Invalid("the memory was not allocated for export".into())),
        }
    }

    pub fn import(descriptor: BorrowedFd, size: u64) -> Result<Arc<Self>> {
        let file = SharedFile::open(descriptor)?;
        let exported = (file.mapping.len() as u64).saturating_sub(OVERREAD);
        if size > exported {
            return Err(Error::Import(format!("the exported memory has {exported} bytes, not {size}")));
        }
        Ok(Self::new(file.mapping.as_mut_ptr(), size, Pages::Shared(file)))
    }

    /// # Safety
    /// The `size` bytes at `start` stay mapped while the device uses them, and so do the [`OVERREAD`] bytes after any
    /// buffer that is bound to them.
    pub unsafe fn borrow(start: *mut u8, size: u64) -> Arc<Self> {
        Self::new(start, size, Pages::Borrowed)
    }

    /// The bytes of all the device memory in this process.
    pub fn total() -> u64 {
        ALLOCATED.load(Ordering::Relaxed)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The first byte, aligned to a page.
    pub fn as_ptr(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        ALLOCATED.fetch_sub(self.size, Ordering::Relaxed);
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
