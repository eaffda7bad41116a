//! What a shader asks of an image.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Binding;
use crate::ir::Atomic;

/// An operation on an image or a texel buffer. Texels are four `I32` words, holding floats or integers as the image does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageAccess {
    pub action: ImageAction,
    pub image: Binding,
    /// The same binding as the image for a combined image sampler.
    pub sampler: Option<Binding>,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// What each operand of the instruction means.
    pub operands: SmallVec<[Operand; 8]>,
}

impl ImageAccess {
    /// Picks one operand out of the instruction's.
    pub fn operand<T: Copy>(&self, args: &[T], wanted: Operand) -> Option<T> {
        self.operands.iter().position(|&operand| operand == wanted).map(|index| args[index])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAction {
    /// Gives a texel; a depth comparison is in its first word. With no `Lod` or gradient, derivatives choose the level.
    Sample,
    /// Gives this component of each of four texels.
    Gather(u8),
    /// Gives a texel of a sampled image, a uniform texel buffer or an input attachment.
    Fetch,
    /// Gives a texel of a storage image or a storage texel buffer.
    Read,
    Write,
    /// Takes `Texel(0)`, and gives the old word. With 64 bits it takes two words, and the expected two after them.
    Atomic(Atomic),
    /// Gives an `I32` for each dimension (two for a cube), then the number of layers or cubes if arrayed.
    Size,
    Levels,
    Samples,
    /// Gives the bits of two floats: the level that would be read, and the level of detail before clamping.
    QueryLod,
}

impl ImageAction {
    pub const fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Buffer,
    /// An input attachment. The front end adds the fragment's position, and gives its view or layer as `Layer`.
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    /// The `I32` element of the image's binding. Always present.
    ImageIndex,
    /// Present with a sampler.
    SamplerIndex,
    /// `F32` with a sampler, already projected, and `I32` without. A storage cube has two, and its face in `Layer`.
    Coord(u8),
    /// Of the coordinates' type.
    Layer,
    Reference,
    Bias,
    /// `F32` with a sampler and `I32` without.
    Lod,
    MinLod,
    GradX(u8),
    GradY(u8),
    /// An `I32` number of texels.
    Offset(u8),
    Sample,
    Texel(u8),
    /// What `CompareExchange` expects.
    Comparator,
}
