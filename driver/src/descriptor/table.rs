//! The device's table of the objects that shaders can reach. A descriptor holds a handle into it, so one that is
//! stale or forged finds a live object or nothing, and never freed memory.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Weak};

use bytemuck::{Pod, Zeroable};
use memmap2::{MmapOptions, MmapRaw};
use parking_lot::Mutex;

use super::addresses::AddressMap;
use crate::sampling::{ImageRecord, LevelTable, SharedKernels};
use crate::{Error, Image, Result};

/// An index in the low bits, and above them a generation. Zero is null.
pub(crate) type Handle = u32;

/// How many buffers, views and samplers can exist at once.
pub(super) const CAPACITY: u32 = 1 << 20;

/// A tag, which is the handle with the object's key above it, and then the object's record.
type Entry = [AtomicU64; 8];

pub(super) const ENTRY_SIZE: u32 = size_of::<Entry>() as u32;
pub(super) const RECORD_OFFSET: u32 = size_of::<u64>() as u32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BufferRecord {
    pub address: u64,
    pub size: u64,
}

/// The address of some readable zeros.
pub(crate) fn zeros_address() -> u64 {
    static ZEROS: [u128; size_of::<LevelTable>() / 16] = [0; _];
    ZEROS.as_ptr() as u64
}

/// The entry of the null handle. Read as a buffer or as an image, its record has no size and points to zeros.
pub(super) static NULL_ENTRY: LazyLock<Entry> = LazyLock::new(|| {
    let entry = Entry::default();
    let zeros = zeros_address();
    write_record(&entry, ImageRecord { address: zeros, level_table: zeros, ..ImageRecord::default() });
    entry
});

fn write_record<T: Pod>(entry: &Entry, record: T) {
    const { assert!(size_of::<T>() < size_of::<Entry>() && size_of::<T>().is_multiple_of(8)) };
    for (word, bytes) in entry[1..].iter().zip(bytemuck::bytes_of(&record).as_chunks().0) {
        word.store(u64::from_ne_bytes(*bytes), Ordering::Relaxed);
    }
}

pub struct ResourceTable {
    entries: Arc<Entries>,
    /// Compressed images that have had an uncompressed view.
    block_images: Mutex<Vec<Weak<Image>>>,
    pub(crate) addresses: Arc<AddressMap>,
    pub(crate) shared_kernels: SharedKernels,
}

struct Entries {
    mapping: MmapRaw,
    handles: Mutex<FreeHandles>,
}

struct FreeHandles {
    released: Vec<Handle>,
    first_unused: u32,
}

impl Entries {
    fn get(&self, handle: Handle) -> &Entry {
        // SAFETY: the mapping holds `CAPACITY` entries, which start as zeros and are only ever written atomically.
        unsafe { &*self.mapping.as_ptr().cast::<Entry>().add((handle % CAPACITY) as usize) }
    }
}

impl ResourceTable {
    pub fn new() -> Result<Self> {
        let bytes = CAPACITY * ENTRY_SIZE;
        let mapping = MmapOptions::new().len(bytes as usize).no_reserve_swap().map_anon();
        let mapping = mapping.map_err(|_| Error::OutOfMemory { bytes: bytes.into(), purpose: "the resource table" })?;
        let handles = Mutex::new(FreeHandles { released: Vec::new(), first_unused: 1 });
        let entries = Entries { mapping: mapping.into(), handles };
        for (word, null) in entries.get(0).iter().zip(&*NULL_ENTRY) {
            word.store(null.load(Ordering::Relaxed), Ordering::Relaxed);
        }
        Ok(Self {
            entries: Arc::new(entries),
            block_images: Mutex::default(),
            addresses: Arc::default(),
            shared_kernels: SharedKernels::default(),
        })
    }

    pub(crate) fn reserve(&self) -> Result<Slot> {
        let mut handles = self.entries.handles.lock();
        let handle = match handles.released.pop() {
            Some(old) => old.wrapping_add(CAPACITY),
            None if handles.first_unused < CAPACITY => {
                handles.first_unused += 1;
                handles.first_unused - 1
            }
            None => {
                let purpose = "more than a million buffers, views and samplers";
                return Err(Error::OutOfMemory { bytes: ENTRY_SIZE.into(), purpose });
            }
        };
        Ok(Slot { entries: self.entries.clone(), handle })
    }

    pub(super) fn address(&self) -> u64 {
        self.entries.mapping.as_ptr() as u64
    }

    /// The key of a live object, or else zero.
    pub(super) fn key(&self, handle: Handle) -> u32 {
        let tag = self.entries.get(handle)[0].load(Ordering::Acquire);
        if tag as u32 == handle { (tag >> 32) as u32 } else { 0 }
    }

    pub(crate) fn watch_blocks(&self, image: &Arc<Image>) {
        let mut images = self.block_images.lock();
        images.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(image));
        images.push(Arc::downgrade(image));
    }

    pub(crate) fn block_images(&self) -> Vec<Arc<Image>> {
        self.block_images.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

/// An object's place in the table, which is null until published and after it is dropped.
pub(crate) struct Slot {
    entries: Arc<Entries>,
    handle: Handle,
}

impl Slot {
    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Whatever the record points to must outlive the slot.
    pub fn publish(&self, key: u32, record: impl Pod) {
        let entry = self.entries.get(self.handle);
        write_record(entry, record);
        entry[0].store(u64::from(key) << 32 | u64::from(self.handle), Ordering::Release);
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.entries.get(self.handle)[0].store(0, Ordering::Release);
        self.entries.handles.lock().released.push(self.handle);
    }
}
