//! Rectangles of pixels, and the tiles that they touch.

use ash::vk;

pub const TILE_SIZE: i32 = 64;

/// Pixels from `start` up to but not including `end`, in x and y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

impl From<vk::Rect2D> for Rect {
    fn from(vk::Rect2D { offset, extent }: vk::Rect2D) -> Self {
        let end = [offset.x.saturating_add_unsigned(extent.width), offset.y.saturating_add_unsigned(extent.height)];
        Self { start: [offset.x, offset.y], end }
    }
}

impl Rect {
    pub const fn sized(width: i32, height: i32) -> Self {
        Self { start: [0; 2], end: [width, height] }
    }

    pub fn intersect(self, other: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis].max(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].min(other.end[axis])),
        }
    }

    pub fn is_empty(self) -> bool {
        self.start[0] >= self.end[0] || self.start[1] >= self.end[1]
    }

    pub fn span(self, axis: usize) -> std::ops::Range<i32> {
        self.start[axis]..self.end[axis]
    }

    /// The part that lies in the tile at `origin`, measured from there.
    pub fn in_tile(self, origin: [i32; 2]) -> Self {
        let shifted =
            |corner: [i32; 2]| [0, 1].map(|axis| corner[axis].saturating_sub(origin[axis]).clamp(0, TILE_SIZE));
        Self { start: shifted(self.start), end: shifted(self.end) }
    }

    /// The tiles that these pixels touch.
    pub fn tiles(self) -> Self {
        Self {
            start: self.start.map(|pixel| pixel / TILE_SIZE),
            end: self.end.map(|pixel| (pixel + TILE_SIZE - 1) / TILE_SIZE),
        }
    }
}
