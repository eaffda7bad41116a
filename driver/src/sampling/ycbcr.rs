//! Y′CbCr: luma and chroma are each filtered at their own resolution, and the result is converted.

use std::mem::offset_of;

use scoria_translate::{Type, Val, Vals};
use smallvec::SmallVec;

use super::LevelTable;
use super::sample::Sampling;
use crate::format::{Part, Ycbcr};

impl<'b> Sampling<'_, 'b> {
    /// Red, green and blue, as the image has them.
    pub(super) fn reconstruct(&self, ycbcr: Ycbcr) -> Vals<'b> {
        let shift = self.texture.table().load_run(Type::F32, 2, offset_of!(LevelTable, chroma_shift));
        let coords = [self.coords[0] + shift[0], self.coords[1] + shift[1], self.coords[2]];
        let blends = self.texture.key.blends_chroma();
        let key = self.key.with_mag_linear(blends).with_min_linear(blends);
        let chroma = |(index, part): (usize, &Part)| {
            Sampling { texture: self.texture.companion(index, part.format), key, coords, ..*self }.filter()
        };
        let parts = ycbcr.parts();
        let filtered: SmallVec<[Vals; 3]> =
            std::iter::once(self.filter()).chain(parts[1..].iter().enumerate().map(chroma)).collect();
        // A depth comparison leaves one component.
        ycbcr.sources().iter().map(|&(part, component)| filtered[part][component % filtered[part].len()]).collect()
    }

    /// Expands the range of a swizzled texel, and changes its colour model.
    pub(super) fn convert(&self, texel: &[Val<'b>]) -> Vals<'b> {
        let matrix = self.texture.table().load_run(Type::F32, 12, offset_of!(LevelTable, matrix));
        let product = |row: &[Val<'b>]| (0..3).fold(row[3], |sum, column| texel[column].mul_add(row[column], sum));
        matrix.chunks(4).map(product).chain([texel[3]]).collect()
    }
}
