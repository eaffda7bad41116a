//! Texel formats: what each one holds, and what the device can do with it.

mod astc;
mod compressed;
mod eac;
mod pack;
mod srgb;
mod table;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};

use ash::vk;
pub(crate) use compressed::Codec;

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
    Compressed(Codec),
    /// Two planes: this depth format, and `S8_UINT`.
    DepthStencil(vk::Format),
}

#[derive(Clone, Copy)]
pub struct Format {
    pub vk: vk::Format,
    /// The size of a texel, or of a compressed block.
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
            _ => self,
        }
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
        self.codec().map_or([1, 1], Codec::block_size)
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

    pub fn optimal_features(&self) -> vk::FormatFeatureFlags {
        use vk::FormatFeatureFlags as Can;
        if matches!(self.numeric, Numeric::Uscaled | Numeric::Sscaled) {
            return Can::empty();
        }
        let is_plain = self.is_color() && self.encoding == Encoding::Fields && self.bytes.is_power_of_two();
        granted([
            (true, Can::SAMPLED_IMAGE | Can::TRANSFER_SRC | Can::TRANSFER_DST | Can::BLIT_SRC),
            (!self.is_integer(), Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::SAMPLED_IMAGE_FILTER_MINMAX),
            (!self.is_compressed(), Can::BLIT_DST),
            (!self.is_color(), Can::DEPTH_STENCIL_ATTACHMENT),
            (is_plain, Can::COLOR_ATTACHMENT),
            (is_plain && !self.is_integer(), Can::COLOR_ATTACHMENT_BLEND),
            (is_plain && self.numeric != Numeric::Srgb, Can::STORAGE_IMAGE),
            (self.has_atomics(), Can::STORAGE_IMAGE_ATOMIC),
        ])
    }

    /// The host writes linear images unseen, so they cannot be of a format that is decoded or masked on the way in.
    pub fn linear_features(&self) -> vk::FormatFeatureFlags {
        granted([(self.is_color() && !self.is_compressed(), self.optimal_features())])
    }

    pub fn buffer_features(&self) -> vk::FormatFeatureFlags {
        use vk::FormatFeatureFlags as Can;
        let as_image = self.linear_features();
        let is_plain = self.is_color() && self.encoding == Encoding::Fields && self.numeric != Numeric::Srgb;
        granted([
            (is_plain, Can::VERTEX_BUFFER),
            (is_plain && !as_image.is_empty(), Can::UNIFORM_TEXEL_BUFFER),
            (as_image.contains(Can::STORAGE_IMAGE), Can::STORAGE_TEXEL_BUFFER),
            (self.has_atomics(), Can::STORAGE_TEXEL_BUFFER_ATOMIC),
        ])
    }

    fn has_atomics(&self) -> bool {
        matches!(self.vk, vk::Format::R32_UINT | vk::Format::R32_SINT | vk::Format::R32_SFLOAT)
    }
}

fn granted<const N: usize>(rules: [(bool, vk::FormatFeatureFlags); N]) -> vk::FormatFeatureFlags {
    rules.iter().filter(|(holds, _)| *holds).fold(vk::FormatFeatureFlags::empty(), |all, &(_, features)| all | features)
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
