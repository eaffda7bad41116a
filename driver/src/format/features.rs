//! What the device can do with each format.

use ash::vk::{self, Format as F, FormatFeatureFlags as Can};

use super::{Encoding, Format, Numeric};

impl Format {
    pub fn optimal_features(&self) -> Can {
        if matches!(self.numeric, Numeric::Uscaled | Numeric::Sscaled) {
            return Can::empty();
        }
        let is_sampled = !self.is_wide();
        let is_converted = self.needs_conversion();
        let is_blitted = is_sampled && !is_converted;
        let is_plain = is_blitted && self.is_color() && self.encoding == Encoding::Fields;
        // A tile holds bytes, halves or whole words.
        let is_drawn = is_plain && (self.bytes <= 2 || self.bytes.is_multiple_of(4));
        let is_stored = is_plain && self.bytes.is_power_of_two() && self.numeric != Numeric::Srgb;
        let reconstruction = Can::SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER
            | Can::SAMPLED_IMAGE_YCBCR_CONVERSION_SEPARATE_RECONSTRUCTION_FILTER;
        granted([
            (true, Can::TRANSFER_SRC | Can::TRANSFER_DST),
            (is_sampled, Can::SAMPLED_IMAGE),
            (is_sampled && !self.is_integer(), Can::SAMPLED_IMAGE_FILTER_LINEAR),
            (is_sampled && !self.is_integer() && !is_converted, Can::SAMPLED_IMAGE_FILTER_MINMAX),
            (is_blitted, Can::BLIT_SRC),
            (is_blitted && !self.is_compressed(), Can::BLIT_DST),
            (!self.is_color(), Can::DEPTH_STENCIL_ATTACHMENT),
            (is_drawn, Can::COLOR_ATTACHMENT),
            (is_drawn && !self.is_integer(), Can::COLOR_ATTACHMENT_BLEND),
            (is_stored, Can::STORAGE_IMAGE),
            (self.has_atomics(), Can::STORAGE_IMAGE | Can::STORAGE_IMAGE_ATOMIC),
            (is_converted, Can::MIDPOINT_CHROMA_SAMPLES | Can::COSITED_CHROMA_SAMPLES),
            (self.ycbcr().is_some(), reconstruction),
            (self.is_planar(), Can::DISJOINT),
        ])
    }

    /// The host writes linear images unseen, so they cannot be of a format that is masked on the way in.
    pub fn linear_features(&self) -> Can {
        granted([(self.is_color(), self.optimal_features())])
    }

    pub fn buffer_features(&self) -> Can {
        let as_image = self.linear_features();
        let is_plain = self.is_color() && !self.is_compressed() && !self.needs_conversion();
        granted([
            (is_plain && self.numeric != Numeric::Srgb, Can::VERTEX_BUFFER),
            (is_plain && as_image.intersects(Can::SAMPLED_IMAGE | Can::STORAGE_IMAGE), Can::UNIFORM_TEXEL_BUFFER),
            (as_image.contains(Can::STORAGE_IMAGE), Can::STORAGE_TEXEL_BUFFER),
            (self.has_atomics(), Can::STORAGE_TEXEL_BUFFER_ATOMIC),
        ])
    }

    /// Whether Vulkan samples it only through a Y′CbCr conversion, and only as a 2D image of one level.
    pub fn needs_conversion(&self) -> bool {
        self.ycbcr().is_some()
            || matches!(self.vk, F::R10X6G10X6B10X6A10X6_UNORM_4PACK16 | F::R12X4G12X4B12X4A12X4_UNORM_4PACK16)
    }

    fn has_atomics(&self) -> bool {
        matches!(self.vk, F::R32_UINT | F::R32_SINT | F::R32_SFLOAT | F::R64_UINT | F::R64_SINT)
    }
}

fn granted<const N: usize>(rules: [(bool, vk::FormatFeatureFlags); N]) -> Can {
    rules.iter().filter(|(holds, _)| *holds).fold(Can::empty(), |all, &(_, features)| all | features)
}
