//! Finds memory by its device address. An address that no buffer has given out leads to nothing.
//!
//! Buffers may overlap and die in any order, so an address stands for a place in an allocation and not in one of them.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::Descriptor;
use crate::{Buffer, BufferRange, BufferView, Device, Error, Format, Memory, Result, VertexBuffer};

/// The regions, by their start and size.
#[derive(Default)]
pub(crate) struct AddressMap(RwLock<BTreeMap<(u64, u64), Weak<Region>>>);

/// A whole allocation, as one buffer. The buffers in it whose addresses were taken keep it in the map.
pub(crate) struct Region {
    all: Arc<Buffer>,
    /// A descriptor has no room for a texel buffer's record, so each one that was described keeps a view here.
    views: Mutex<FxHashMap<ViewKey, Arc<BufferView>>>,
}

/// An offset, a size and a format.
type ViewKey = (u64, u64, &'static Format);

impl AddressMap {
    /// Whether one region has all of `length` bytes at `address`.
    pub fn holds(&self, address: u64, length: u64) -> bool {
        let regions = self.0.read();
        let mut before = regions.range(..=(address, u64::MAX)).rev();
        before.any(|((start, size), region)| {
            (address - start).saturating_add(length) <= *size && region.strong_count() > 0
        })
    }
}

impl Device {
    pub(crate) fn region_of(&self, memory: &Arc<Memory>) -> Result<Arc<Region>> {
        let (mut regions, key) = (self.resources.addresses.0.write(), (memory.as_ptr() as u64, memory.size()));
        if let Some(region) = regions.get(&key).and_then(Weak::upgrade) {
            return Ok(region);
        }
        let region = Arc::new(Region { all: Buffer::new(self, memory.size())?, views: Mutex::default() });
        region.all.bind(memory.clone(), 0)?;
        regions.retain(|_, region| region.strong_count() > 0);
        regions.insert(key, Arc::downgrade(&region));
        Ok(region)
    }

    /// The region that holds `address`, and the offset there.
    fn region_at(&self, address: u64) -> Option<(Arc<Region>, u64)> {
        let regions = self.resources.addresses.0.read();
        let before = regions.range(..=(address, u64::MAX)).rev();
        before
            .filter(|((start, size), _)| address - start < *size)
            .find_map(|((start, _), region)| Some((region.upgrade()?, address - start)))
    }

    /// A buffer that holds a device address and the rest of its allocation, and the offset of the address in it.
    pub fn buffer_at(&self, address: u64) -> Result<(Arc<Buffer>, u64)> {
        let found = self.region_at(address).map(|(region, offset)| (region.all.clone(), offset));
        found.ok_or_else(|| Error::Invalid(format!("no buffer has the device address {address:#x}")))
    }

    /// The part of `size` bytes at a device address that lies in its allocation, if it has one.
    pub fn range_at(&self, address: u64, size: u64) -> BufferRange {
        self.region_at(address).map(|(region, offset)| region.all.range(offset, size)).unwrap_or_default()
    }

    /// Vertices may be bound from before their allocation, as if those below a draw's first were there too. So it
    /// is the last byte that says which allocation is meant.
    pub fn vertices_at(&self, address: u64, size: u64) -> VertexBuffer {
        let last = size.checked_sub(1).and_then(|last| self.region_at(address.checked_add(last)?));
        let early = last.filter(|&(_, offset)| offset + 1 < size).and_then(|(region, offset)| {
            Some(VertexBuffer { range: region.all.range(0, offset + 1), lead: (size - offset - 1).try_into().ok()? })
        });
        early.unwrap_or_else(|| self.range_at(address, size).into())
    }
}

impl Descriptor {
    pub fn buffer_at(device: &Device, address: u64, size: u64) -> Self {
        device.region_at(address).map(|(region, offset)| Self::buffer(&region.all, offset, size)).unwrap_or_default()
    }

    pub fn texel_buffer_at(device: &Device, address: u64, size: u64, format: &'static Format) -> Result<Self> {
        let Some((region, offset)) = device.region_at(address) else { return Ok(Self::default()) };
        Ok(Self::texel_buffer(match region.views.lock().entry((offset, size, format)) {
            Entry::Occupied(view) => view.into_mut(),
            Entry::Vacant(place) => place.insert(BufferView::new(device, region.all.range(offset, size), format)?),
        }))
    }
}
