//! Block compression. An image keeps a decoded copy of its blocks, so that sampling never sees them.

use ash::vk;

use super::Numeric;

/// The width and height of a block, in texels.
pub const BLOCK_SIZE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Bc1,
    Bc2,
    Bc3,
    Bc4 { signed: bool },
    Bc5 { signed: bool },
    Bc6 { signed: bool },
    Bc7,
}

impl Codec {
    pub const fn block_bytes(self) -> u32 {
        match self {
            Self::Bc1 | Self::Bc4 { .. } => 8,
            _ => 16,
        }
    }

    pub fn decoded(self, numeric: Numeric) -> vk::Format {
        match self {
            Self::Bc4 { signed: false } => vk::Format::R8_UNORM,
            Self::Bc4 { signed: true } => vk::Format::R8_SNORM,
            Self::Bc5 { signed: false } => vk::Format::R8G8_UNORM,
            Self::Bc5 { signed: true } => vk::Format::R8G8_SNORM,
            Self::Bc6 { .. } => vk::Format::R16G16B16A16_SFLOAT,
            _ if numeric == Numeric::Srgb => vk::Format::R8G8B8A8_SRGB,
            _ => vk::Format::R8G8B8A8_UNORM,
        }
    }

    /// The other way in which a view may decode the same blocks.
    pub fn twin(self) -> Option<Self> {
        match self {
            Self::Bc4 { signed } => Some(Self::Bc4 { signed: !signed }),
            Self::Bc5 { signed } => Some(Self::Bc5 { signed: !signed }),
            Self::Bc6 { signed } => Some(Self::Bc6 { signed: !signed }),
            _ => None,
        }
    }

    /// Writes the block's four rows of texels, `pitch` bytes apart.
    pub fn decode(self, block: &[u8], texels: &mut [u8], pitch: usize) {
        match self {
            Self::Bc1 => bcdec_rs::bc1(block, texels, pitch),
            Self::Bc2 => bcdec_rs::bc2(block, texels, pitch),
            Self::Bc3 => bcdec_rs::bc3(block, texels, pitch),
            Self::Bc4 { signed } => bcdec_rs::bc4(block, texels, pitch, signed),
            Self::Bc5 { signed } => bcdec_rs::bc5(block, texels, pitch, signed),
            Self::Bc7 => bcdec_rs::bc7(block, texels, pitch),
            Self::Bc6 { signed } => {
                let mut rows = [[[0u16; 3]; 4]; 4];
                bcdec_rs::bc6h_half(block, rows.as_flattened_mut().as_flattened_mut(), 12, signed);
                for (row, line) in rows.iter().zip(texels.chunks_mut(pitch)) {
                    let rgba = row.map(|[r, g, b]| [r, g, b, half::f16::ONE.to_bits()]);
                    line[..size_of_val(&rgba)].copy_from_slice(bytemuck::bytes_of(&rgba));
                }
            }
        }
    }
}
