//! Formats that keep luma and chroma apart, each of which is read as two or three images of plain formats.

use ash::vk::{Format as F, ImageAspectFlags as Aspect};
use smallvec::{SmallVec, smallvec};

use super::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// Blocks of two texels: luma, blue, luma, red.
    LumaFirst,
    /// Blue, luma, red, luma.
    ChromaFirst,
    TwoPlanes,
    ThreePlanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ycbcr {
    pub arrangement: Arrangement,
    /// The plain formats with one, two and four components of this one's depth.
    pub plain: [F; 3],
    /// How many texels share a chroma sample, across and down.
    pub subsampling: [u32; 2],
}

/// Some of the components, as an image of their own.
#[derive(Clone, Copy)]
pub struct Part {
    /// The plane that holds them.
    pub aspect: Aspect,
    pub format: &'static Format,
    pub subsampling: [u32; 2],
}

impl Ycbcr {
    pub fn is_planar(self) -> bool {
        matches!(self.arrangement, Arrangement::TwoPlanes | Arrangement::ThreePlanes)
    }

    /// Luma, then chroma.
    pub fn parts(self) -> SmallVec<[Part; 3]> {
        let [one, two, four] = self.plain.map(Format::known);
        let luma = |aspect, format| Part { aspect, format, subsampling: [1, 1] };
        let chroma = |aspect, format| Part { aspect, format, subsampling: self.subsampling };
        match self.arrangement {
            Arrangement::LumaFirst | Arrangement::ChromaFirst => {
                smallvec![luma(Aspect::COLOR, two), chroma(Aspect::COLOR, four)]
            }
            Arrangement::TwoPlanes => smallvec![luma(Aspect::PLANE_0, one), chroma(Aspect::PLANE_1, two)],
            Arrangement::ThreePlanes => {
                smallvec![luma(Aspect::PLANE_0, one), chroma(Aspect::PLANE_1, one), chroma(Aspect::PLANE_2, one)]
            }
        }
    }

    /// For red, green and blue: the part that holds it, and which of that part's components it is.
    pub fn sources(self) -> [(usize, usize); 3] {
        match self.arrangement {
            Arrangement::LumaFirst => [(1, 3), (0, 0), (1, 1)],
            Arrangement::ChromaFirst => [(1, 2), (0, 1), (1, 0)],
            Arrangement::TwoPlanes => [(1, 1), (0, 0), (1, 0)],
            Arrangement::ThreePlanes => [(2, 0), (0, 0), (1, 0)],
        }
    }
}
