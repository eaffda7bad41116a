//! Texel formats, and what each one holds.

mod astc;
mod compressed;
mod eac;
mod features;
mod pack;
mod srgb;
mod table;
#[cfg(test)]
mod tests;
mod ycbcr;

use std::hash::{Hash, Hasher};

use ash::vk;
pub(crate) use compressed::Codec;
pub(crate) use ycbcr::{Part, Ycbcr};

use crate::{Error, Result};

/// How the bits of a component are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    /// Also the unsigned floats of 10 and 11 bits.
    Float,
    /// Alpha is `Unorm`.
    Srgb,
}

/// Where one component lies in a texel, counted from the lowest bit of the first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    pub bits: u32,
}

impl Field {
    const fn word(self) -> usize {
        self.offset as usize / 32
    }

    const fn shift(self) -> u32 {
        self.offset % 32
    }

    /// The largest unsigned value.
    const fn max(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Fields,
    SharedExponent,
    /// Components of 64 bits, which are only ever moved. The fields are the first words.
    Wide,
    Ycbcr(Ycbcr),
    Compressed(Codec),
    /// Two planes: this depth format, and `S8_UINT`.
    DepthStencil(vk::Format),
}

#[derive(Clone, Copy)]
pub struct Format {
    pub vk: vk::Format,
    /// The size of a texel or of a block, in all planes together.
    pub bytes: u32,
    pub numeric: Numeric,
    /// Red, green, blue and alpha. Depth and stencil are red. A compressed format has those of its decoded texels.
    pub fields: [Option<Field>; 4],
    pub aspects: vk::ImageAspectFlags,
    encoding: Encoding,
}

impl Format {
    pub fn of(format: vk::Format) -> Option<&'static Self> {
        Self::at(table::index(format)?)
    }

    /// As [`Self::of`], with an error that names the format.
    pub fn supported(format: vk::Format) -> Result<&'static Self> {
        Self::of(format).ok_or_else(|| Error::Unsupported(format!("the format {format:?}")))
    }

    /// Every supported format.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        table::FORMATS.iter().flatten()
    }

    pub(crate) fn known(format: vk::Format) -> &'static Self {
        Self::of(format).expect("the format is in the table")
    }

    /// A small number that [`Self::at`] turns back into the format.
    pub(crate) fn index(&self) -> usize {
        table::index(self.vk).expect("the format is in the table")
    }

    pub(crate) fn at(index: usize) -> Option<&'static Self> {
        table::FORMATS.get(index)?.as_ref()
    }

    /// The format in which one aspect is stored. Depth wins if both are named.
    pub fn plane(&'static self, aspect: vk::ImageAspectFlags) -> &'static Self {
        match self.encoding {
            Encoding::DepthStencil(_) if aspect == vk::ImageAspectFlags::STENCIL => Self::known(vk::Format::S8_UINT),
            Encoding::DepthStencil(depth) => Self::known(depth),
            _ => self.planar_parts().find(|part| part.aspect == aspect).map_or(self, |part| part.format),
        }
    }

    /// The formats of a multi-planar format's planes. Any other has none.
    pub fn plane_formats(&self) -> impl Iterator<Item = &'static Self> {
        self.planar_parts().map(|part| part.format)
    }

    pub(crate) fn planar_parts(&self) -> impl Iterator<Item = Part> + use<> {
        self.ycbcr().filter(|ycbcr| ycbcr.is_planar()).into_iter().flat_map(Ycbcr::parts)
    }

    pub fn is_planar(&self) -> bool {
        self.ycbcr().is_some_and(Ycbcr::is_planar)
    }

    pub(crate) fn ycbcr(&self) -> Option<Ycbcr> {
        match self.encoding {
            Encoding::Ycbcr(ycbcr) => Some(ycbcr),
            _ => None,
        }
    }

    /// Whether the components have 64 bits.
    pub fn is_wide(&self) -> bool {
        self.encoding == Encoding::Wide
    }

    /// Counts from red to the last component that the format has.
    pub fn component_count(&self) -> usize {
        self.fields.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }

    /// The number of 32-bit words that hold a texel.
    pub fn word_count(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// Whether shaders see the components as integers.
    pub fn is_integer(&self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    pub fn is_color(&self) -> bool {
        self.aspects == vk::ImageAspectFlags::COLOR
    }

    pub fn is_compressed(&self) -> bool {
        self.codec().is_some()
    }

    /// The width and height of a block, in texels.
    pub fn block_size(&self) -> [u32; 2] {
        match self.encoding {
            Encoding::Compressed(codec) => codec.block_size(),
            Encoding::Ycbcr(ycbcr) if !ycbcr.is_planar() => ycbcr.subsampling,
            _ => [1, 1],
        }
    }

    /// How many blocks cover a width and a height of texels.
    pub fn blocks(&self, texels: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| texels[axis].div_ceil(self.block_size()[axis]))
    }

    pub(crate) fn codec(&self) -> Option<Codec> {
        match self.encoding {
            Encoding::Compressed(codec) => Some(codec),
            _ => None,
        }
    }

    /// The format of the texels that sampling reads: for a compressed format, those of its decoded copy.
    pub(crate) fn decoded(&'static self) -> &'static Self {
        self.codec().map_or(self, |codec| Self::known(codec.decoded(self.numeric)))
    }

    /// For each word of a texel, the bits that belong to the given components.
    pub fn component_bits(&self, components: vk::ColorComponentFlags) -> [u32; 4] {
        let mut words = [0; 4];
        for (component, field) in self.fields.iter().enumerate() {
            if let Some(field) = field.filter(|_| components.as_raw() >> component & 1 != 0) {
                words[field.word()] |= field.max() << field.shift();
            }
        }
        words
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.vk == other.vk
    }
}

impl Eq for Format {}

impl Hash for Format {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.vk.hash(state);
    }
}

impl std::fmt::Debug for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.vk.fmt(f)
    }
}
