//! Boxes of bytes in buffers and images, checked once and then shared out between threads.

use std::marker::PhantomData;
use std::ops::Range;

use ash::vk;
use scoria_translate::trace;

use crate::image::{Plane, subrange};
use crate::{BufferRange, Device, Error, Image, Result};

/// The least and the most bytes that one task moves. The least is a whole number of texels of any size.
const TASK_BYTES: (u64, u64) = (48 << 10, 48 << 12);
/// Enough to even out the load.
const TASKS_PER_THREAD: u64 = 8;

/// A box of texels, or of blocks, in one level. Slices are the depth of a 3D image and the layers of any other.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Bounds {
    /// From Vulkan's terms, which count texels. A negative offset becomes one that no image has.
    pub fn new(
        image: &Image,
        layers: &vk::ImageSubresourceLayers,
        offset: vk::Offset3D,
        extent: vk::Extent3D,
    ) -> Result<Self> {
        let slices = if image.info.is_3d() {
            (offset.z as u32, extent.depth)
        } else {
            let layers = subrange("layer", layers.base_array_layer, layers.layer_count, image.info.layers)?;
            (layers.start, layers.len() as u32)
        };
        let [x, y] = image.info.format.blocks([offset.x as u32, offset.y as u32]);
        let [width, height] = image.info.format.blocks([extent.width, extent.height]);
        Ok(Self { level: layers.mip_level, origin: [x, y, slices.0], size: [width, height, slices.1] })
    }

    /// All of one level of a plane.
    pub fn whole(image: &Image, plane: &Plane, level: u32) -> Self {
        let layout = &plane.levels[level as usize];
        Self { level, origin: [0; 3], size: [layout.width, layout.height, layout.slices / image.info.samples] }
    }
}

/// Bytes that may be read and written for `'a`.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    address: u64,
    size: u64,
    owner: PhantomData<&'a ()>,
}

impl<'a> Span<'a> {
    pub fn of(range: &'a BufferRange) -> Self {
        Self { address: range.address(), size: range.size(), owner: PhantomData }
    }

    /// # Safety
    /// Whatever regions are made of it lie in valid memory.
    pub unsafe fn unbounded(address: u64) -> Self {
        Self { address, size: u64::MAX - address, owner: PhantomData }
    }
}

/// Slices of rows of bytes, all in memory that lives for `'a`.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    address: u64,
    /// The bytes in a row, the rows in a slice, and the slices.
    pub size: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
    owner: PhantomData<&'a ()>,
}

/// A part of one row.
pub struct Piece {
    pub bytes: Range<u64>,
    pub row: u64,
    pub slice: u64,
}

impl Piece {
    pub fn len(&self) -> usize {
        (self.bytes.end - self.bytes.start) as usize
    }
}

impl<'a> Region<'a> {
    /// Each sample of a layer is a slice of the region.
    pub fn of_image(image: &'a Image, plane: &Plane, bounds: Bounds) -> Result<Self> {
        let level = &plane.levels[image.levels(bounds.level, 1)?.start as usize];
        let limits = Bounds::whole(image, plane, bounds.level).size;
        if (0..3).any(|axis| bounds.origin[axis].saturating_add(bounds.size[axis]) > limits[axis]) {
            let Bounds { level, origin, size } = bounds;
            return Err(Error::Invalid(format!(
                "a region of {size:?} at {origin:?} leaves level {level}, of {limits:?}"
            )));
        }
        let scale = |[x, y, z]: [u32; 3]| [x * plane.format.bytes, y, z * image.info.samples].map(u64::from);
        let [x, y, z] = scale(bounds.origin);
        let (row_pitch, slice_pitch) = (level.row_pitch, level.slice_pitch);
        let address = image.address(plane)? + level.offset + x + y * row_pitch + z * slice_pitch;
        Ok(Self { address, size: scale(bounds.size), row_pitch, slice_pitch, owner: PhantomData })
    }

    /// Starts at the start of the span.
    pub fn of_buffer(span: Span<'a>, size: [u64; 3], row_pitch: u64, slice_pitch: u64) -> Result<Self> {
        let reach = |count: u64, pitch: u64| count.saturating_sub(1).saturating_mul(pitch);
        let end = size[0].saturating_add(reach(size[1], row_pitch)).saturating_add(reach(size[2], slice_pitch));
        if end > span.size {
            return Err(Error::Invalid(format!("a region needs {end} bytes of a buffer that has {} left", span.size)));
        }
        Ok(Self { address: span.address, size, row_pitch, slice_pitch, owner: PhantomData })
    }

    /// The first `bytes` of a span, as one row.
    pub fn of_bytes(span: Span<'a>, bytes: u64) -> Result<Self> {
        Self::of_buffer(span, [bytes, 1, 1], 0, 0)
    }

    /// The first byte of a piece, all of which may be read and written.
    pub fn pointer(&self, piece: &Piece) -> *mut u8 {
        assert!(piece.bytes.end <= self.size[0] && piece.row < self.size[1] && piece.slice < self.size[2]);
        (self.address + piece.bytes.start + piece.row * self.row_pitch + piece.slice * self.slice_pitch) as *mut u8
    }

    /// Covers the region with pieces, on every thread if there are many. `cost` is the work for each byte, a copy's
    /// being one.
    pub fn for_each_piece(&self, device: &Device, cost: u64, visit: impl Fn(Piece) + Sync) {
        let [bytes, rows, slices] = self.size;
        let share = bytes * rows * slices / (device.pool.threads() as u64 * TASKS_PER_THREAD);
        let task_bytes = share.next_multiple_of(TASK_BYTES.0).clamp(TASK_BYTES.0, TASK_BYTES.1);
        let per_row = bytes.div_ceil(task_bytes);
        let count = per_row * rows * slices;
        let per_task = ((task_bytes * cost).min(TASK_BYTES.1) / (bytes * cost).max(1)).max(1);
        device.pool.for_each(count.div_ceil(per_task) as usize, |task| {
            let _span = trace::span("bytes", per_task * bytes.min(task_bytes));
            for index in (task as u64 * per_task..count).take(per_task as usize) {
                let (start, line) = (index % per_row * task_bytes, index / per_row);
                visit(Piece { bytes: start..bytes.min(start + task_bytes), row: line % rows, slice: line / rows });
            }
        });
    }
}
