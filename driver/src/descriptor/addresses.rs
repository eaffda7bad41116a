//! Finds memory by its device address. An address that no buffer has given out leads to nothing.
//!
//! Buffers may overlap and die in any order, so an address stands for a place in an allocation and not in one of them.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::{Descriptor, Slot};
use crate::{BufferRange, BufferView, Device, Format, Result};

/// The regions, by their start and size.
#[derive(Default)]
pub(crate) struct AddressMap(RwLock<BTreeMap<(u64, u64), Weak<Region>>>);

/// A whole allocation. The buffers in it whose addresses were taken keep it in the map.
pub(crate) struct Region {
    slot: Slot,
    /// A descriptor has no room for a texel buffer's record, so each one that was described keeps a view here.
    views: Mutex<FxHashMap<ViewKey, Arc<BufferView>>>,
    all: BufferRange,
}

/// An offset, a size and a format.
type ViewKey = (u64, u64, &'static Format);

impl Device {
    /// The region of an allocation, given all its bytes.
    pub(crate) fn region(&self, all: BufferRange) -> Result<Arc<Region>> {
        let (mut regions, key) = (self.resources.addresses.0.write(), (all.address(), all.size()));
        if let Some(region) = regions.get(&key).and_then(Weak::upgrade) {
            return Ok(region);
        }
        let slot = self.resources.reserve()?;
        all.publish(&slot);
        let region = Arc::new(Region { slot, views: Mutex::default(), all });
        regions.retain(|_, region| region.strong_count() > 0);
        regions.insert(key, Arc::downgrade(&region));
        Ok(region)
    }

    /// The region that holds `address`, and the offset there.
    fn find(&self, address: u64) -> Option<(Arc<Region>, u64)> {
        let regions = self.resources.addresses.0.read();
        let mut around =
            regions.range(..=(address, u64::MAX)).rev().filter(|((start, size), _)| address - start < *size);
        around.find_map(|((start, _), region)| Some((region.upgrade()?, address - start)))
    }

    /// The part of `size` bytes at a device address that lies in its allocation.
    pub fn range_at(&self, address: u64, size: u64) -> BufferRange {
        self.find(address).map(|(region, offset)| region.all.range(offset, size)).unwrap_or_default()
    }
}

impl Descriptor {
    pub fn buffer_at(device: &Device, address: u64, size: u64) -> Self {
        let describe = |(region, offset): (Arc<Region>, u64)| {
            Self::bytes_of(region.slot.handle(), offset, size.min(region.all.size() - offset))
        };
        device.find(address).map(describe).unwrap_or_default()
    }

    pub fn texel_buffer_at(device: &Device, address: u64, size: u64, format: &'static Format) -> Result<Self> {
        let Some((region, offset)) = device.find(address) else { return Ok(Self::default()) };
        Ok(Self::texel_buffer(match region.views.lock().entry((offset, size, format)) {
            Entry::Occupied(view) => view.into_mut(),
            Entry::Vacant(place) => place.insert(BufferView::new(device, region.all.range(offset, size), format)?),
        }))
    }
}
