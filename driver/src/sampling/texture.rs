//! A view as generated code sees it: the sizes and pitches of its levels, and the words of its texels.

use std::mem::offset_of;

use scoria_translate::{Access, Buffer, Builder, Type, Val, Vals};

use super::{ImageKey, ImageRecord, LevelTable};
use crate::Format;

/// Loads a field of a texture's record.
macro_rules! record_fields {
    ($($field:ident: $ty:ident),*) => {$(
        pub fn $field(&self) -> Val<'b> {
            self.record.load(Type::$ty, offset_of!(ImageRecord, $field))
        }
    )*};
}

#[derive(Clone, Copy)]
pub struct Texture<'b> {
    pub b: &'b Builder,
    pub key: ImageKey,
    pub format: &'static Format,
    record: Buffer<'b>,
    /// The record of the view that this is a companion of.
    owner: Option<Buffer<'b>>,
}

/// One level for each lane.
#[derive(Clone, Copy)]
pub struct Level<'b> {
    /// Never zero, so that an index clamped to it is safe in the null record too.
    pub size: [Val<'b>; 3],
    start: Val<'b>,
    /// The bytes from one texel to the next along each axis. Layers and samples lie along the third.
    pitches: [Val<'b>; 3],
}

impl<'b> Level<'b> {
    /// The byte offset of a texel, whose indices must be in range.
    pub fn offset(&self, [x, y, slice]: [Val<'b>; 3]) -> Val<'b> {
        self.start + slice * self.pitches[2] + x * self.pitches[0] + y * self.pitches[1]
    }
}

impl<'b> Texture<'b> {
    pub fn new(key: ImageKey, record: Val<'b>) -> Self {
        let format = key.format().ycbcr().map_or(key.format(), |ycbcr| ycbcr.parts()[0].format);
        Self { b: record.b, key, format, record: Buffer::fixed(record), owner: None }
    }

    /// One of [`LevelTable::companions`].
    pub fn companion(&self, index: usize, format: &'static Format) -> Self {
        let record = self.table().base + (offset_of!(LevelTable, companions) + index * size_of::<ImageRecord>());
        Self { format, record: Buffer::fixed(record), owner: Some(self.record), ..*self }
    }

    /// The view's [`LevelTable`].
    pub fn table(&self) -> Buffer<'b> {
        Buffer::fixed(self.owner.unwrap_or(self.record).load(Type::I64, offset_of!(ImageRecord, level_table)))
    }

    /// The finest level that may be read, if that is not the first.
    pub fn min_lod(&self) -> Option<Val<'b>> {
        self.key.has_min_lod().then(|| self.table().load(Type::F32, offset_of!(LevelTable, min_lod)))
    }

    record_fields!(row_pitch: I32, slice_pitch: I32);
    record_fields!(width: I32, height: I32, depth: I32, layers: I32, levels: I32, samples: I32);

    pub fn first_level(&self) -> Level<'b> {
        Level {
            size: [self.width(), self.height(), self.depth()].map(|size| size.umax(1)),
            start: self.b.u32(0),
            pitches: [self.b.u32(self.format.bytes), self.row_pitch(), self.slice_pitch()],
        }
    }

    /// An index past the last level gives the last.
    pub fn level(&self, index: Val<'b>) -> Level<'b> {
        if !self.key.has_mips() || index.constant() == Some(0) {
            return self.first_level();
        }
        let index = index.umin(self.levels() - 1);
        let look_up = |array| {
            let copies = vec![self.table().base + array; self.b.width().div_ceil(16) as usize];
            self.b.load_rows(Type::I32, Access::Fixed, &copies).read_lane(index)
        };
        Level {
            size: [0, 1, 2].map(|axis| look_up(offset_of!(LevelTable, last) + axis * size_of::<[u32; 16]>()) + 1),
            start: look_up(offset_of!(LevelTable, offset)),
            pitches: [
                self.b.u32(self.format.bytes),
                look_up(offset_of!(LevelTable, row_pitch)),
                look_up(offset_of!(LevelTable, slice_pitch)),
            ],
        }
    }

    pub fn texels(&self, access: Access) -> Buffer<'b> {
        let address = |record: Buffer<'b>| record.load(Type::I64, offset_of!(ImageRecord, address));
        Buffer::unbounded(
            self.owner.map_or(address(self.record), |owner| address(owner) + address(self.record)),
            access,
        )
    }

    /// Asks for what lies to the right of a block's first and last rows. The CPU does not foresee such short runs.
    pub fn prefetch_beside(&self, offset: Val<'b>) {
        const CACHE_LINE: u32 = 64;
        const LEFT_CORNERS: [u32; 2] = [0, 10];
        for lane in (0..self.b.width()).filter(|lane| LEFT_CORNERS.contains(&(lane % 16))) {
            self.texels(Access::ReadOnly).prefetch(offset.read_lane(lane) + CACHE_LINE);
        }
    }

    /// The words of a texel that the kernel does not write.
    pub fn load(&self, offset: Val<'b>) -> Vals<'b> {
        self.texels(Access::ReadOnly).load_run(Type::I32, self.format.word_count(), offset)
    }

    /// The words of a texel and of the next in memory, in one gather where that is cheaper than two.
    pub fn load_pair(&self, offset: Val<'b>) -> [Vals<'b>; 2] {
        let (bytes, count) = (self.format.bytes, self.format.word_count());
        match bytes {
            1 | 2 => {
                let both = self.load(offset)[0];
                [both, both >> (8 * bytes)].map(|word| Vals::from_slice(&[word]))
            }
            4 | 8 => {
                let both = self.texels(Access::ReadOnly).load_run(Type::I32, 2 * count, offset);
                [Vals::from_slice(&both[..count]), Vals::from_slice(&both[count..])]
            }
            _ => [self.load(offset), self.load(offset + bytes)],
        }
    }

    /// Completes the first components of a texel to four, and swizzles them.
    pub fn present(&self, components: &[Val<'b>]) -> Vals<'b> {
        let literal = |one| self.format.literal(self.b, one);
        let all = std::array::from_fn(|index| components.get(index).copied().unwrap_or_else(|| literal(index == 3)));
        self.key.swizzle(all, literal(false), literal(true)).into()
    }
}
