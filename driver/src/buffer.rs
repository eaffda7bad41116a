//! Buffers, checked ranges of them, and views that give them a format.

use std::sync::{Arc, OnceLock};

use ash::vk;
use bytemuck::Pod;

use crate::descriptor::{BufferRecord, Handle, Region, Slot};
use crate::memory::Placement;
use crate::sampling::{ImageKey, ImageRecord, Kind};
use crate::{Device, Error, Format, Memory, Result};

/// So many of the largest texels span the offsets that generated code can form.
pub const MAX_TEXEL_BUFFER_ELEMENTS: u32 = 1 << 27;

pub struct Buffer {
    size: u64,
    padding: u64,
    slot: Slot,
    placement: OnceLock<Placement>,
    /// Set once its address has been given out.
    region: OnceLock<Option<Arc<Region>>>,
}

impl Buffer {
    pub fn new(device: &Device, size: u64) -> Result<Arc<Self>> {
        Self::padded(device, size, 0)
    }

    /// A buffer that asks for `padding` bytes of memory beyond its size.
    pub fn padded(device: &Device, size: u64, padding: u64) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            size,
            padding,
            slot: device.resources.reserve()?,
            placement: OnceLock::new(),
            region: OnceLock::new(),
        }))
    }

    /// The bytes of memory that the buffer needs.
    pub fn footprint(&self) -> u64 {
        self.size + self.padding
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn bind(&self, memory: Arc<Memory>, offset: u64) -> Result<()> {
        let placement = Placement::new(memory, offset, self.size)?;
        let record = BufferRecord { address: placement.address(), size: self.size };
        self.placement.set(placement).map_err(|_| Error::Invalid("the buffer is already bound to memory".into()))?;
        self.slot.publish(Kind::Buffer as u32, record);
        Ok(())
    }

    /// The part of `size` bytes at `offset` that lies in the buffer, so `vk::WHOLE_SIZE` means the rest.
    /// A buffer without memory has only empty ranges.
    pub fn range(&self, offset: u64, size: u64) -> BufferRange {
        let placement = self.placement.get().cloned();
        BufferRange { size: if placement.is_some() { self.size } else { 0 }, placement }.range(offset, size)
    }

    /// The address of its first byte, by which [`Device::range_at`] then finds it. Zero without memory.
    pub fn device_address(&self, device: &Device) -> u64 {
        let Some(placement) = self.placement.get() else { return 0 };
        self.region
            .get_or_init(|| device.region_of(placement.memory()).inspect_err(|error| log::error!("{error}")).ok());
        placement.address()
    }

    /// The whole buffer.
    pub fn all(&self) -> BufferRange {
        self.range(0, vk::WHOLE_SIZE)
    }

    pub(crate) fn handle(&self) -> Handle {
        self.slot.handle()
    }
}

/// Bytes of a buffer, which stay valid for as long as the range lives.
#[derive(Clone, Default)]
pub struct BufferRange {
    placement: Option<Placement>,
    size: u64,
}

impl BufferRange {
    /// Readable even if the range is empty.
    pub fn address(&self) -> u64 {
        self.placement.as_ref().map_or_else(crate::descriptor::zeros_address, Placement::address)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The part of `size` bytes at `offset` that lies in this range.
    pub fn range(&self, offset: u64, size: u64) -> Self {
        let offset = offset.min(self.size);
        Self { placement: self.placement.as_ref().map(|at| at.advanced(offset)), size: size.min(self.size - offset) }
    }

    /// Gives nothing if the value does not lie wholly in the range.
    pub fn read<T: Pod>(&self, offset: u64) -> Option<T> {
        // SAFETY: the bytes are in live device memory, and any bits are a `T`.
        self.pointer::<T>(offset).map(|pointer| unsafe { pointer.read_unaligned() })
    }

    /// Writes nothing if the value does not lie wholly in the range.
    pub fn write<T: Pod>(&self, offset: u64, value: T) {
        if let Some(pointer) = self.pointer::<T>(offset) {
            // SAFETY: the bytes are in live device memory, to which no Rust reference points.
            unsafe { pointer.write_unaligned(value) }
        }
    }

    fn pointer<T>(&self, offset: u64) -> Option<*mut T> {
        (offset.saturating_add(size_of::<T>() as u64) <= self.size).then(|| (self.address() + offset) as *mut T)
    }
}

/// What vertex attributes are read from.
#[derive(Clone)]
pub struct VertexBuffer {
    pub range: BufferRange,
    /// How many bytes, all out of bounds, come before the range.
    pub lead: u32,
}

impl From<BufferRange> for VertexBuffer {
    fn from(range: BufferRange) -> Self {
        Self { range, lead: 0 }
    }
}

/// A texel buffer.
pub struct BufferView {
    slot: Slot,
    /// Dropped after the slot that points into it.
    _range: BufferRange,
}

impl BufferView {
    pub fn new(device: &Device, range: BufferRange, format: &'static Format) -> Result<Arc<Self>> {
        if format.buffer_features().is_empty() {
            return Err(Error::Unsupported(format!("a texel buffer of {format:?}")));
        }
        let texels = (range.size / u64::from(format.bytes)).min(MAX_TEXEL_BUFFER_ELEMENTS.into()) as u32;
        let key = ImageKey::of(format, vk::ComponentMapping::default());
        let slot = device.resources.reserve()?;
        slot.publish(key.into_bits(), ImageRecord::row(range.address(), texels));
        Ok(Arc::new(Self { slot, _range: range }))
    }

    pub(crate) fn handle(&self) -> Handle {
        self.slot.handle()
    }
}
