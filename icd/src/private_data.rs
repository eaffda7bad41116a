//! Values that the application attaches to objects. They are kept with the object, and end with it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use parking_lot::Mutex;

use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, New, Out};

/// A key that is never used again, so a new slot finds no old values.
pub struct PrivateDataSlot(u64);

#[derive(Default)]
pub struct PrivateData(Mutex<BTreeMap<u64, u64>>);

pub fn create_slot(_: &Device, _: &In<vk::PrivateDataSlotCreateInfo>, new: New<PrivateDataSlot>) -> Result {
    static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
    new.create(PrivateDataSlot(NEXT_KEY.fetch_add(1, Ordering::Relaxed)))
}

pub fn set(_: &Device, data: &PrivateData, slot: &PrivateDataSlot, value: u64) -> Result {
    data.0.lock().insert(slot.0, value);
    Ok(())
}

pub fn get(_: &Device, data: &PrivateData, slot: &PrivateDataSlot, value: Out<u64>) {
    value.set(data.0.lock().get(&slot.0).copied().unwrap_or(0));
}
