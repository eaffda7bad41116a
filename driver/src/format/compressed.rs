//! Block compression. An image keeps a decoded copy of its blocks, so that sampling never sees them.

use ash::vk;

use super::{Numeric, astc, eac};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Bc1,
    Bc2,
    Bc3,
    Bc4 { signed: bool },
    Bc5 { signed: bool },
    Bc6 { signed: bool },
    Bc7,
    Etc2Rgb,
    Etc2Rgba1,
    Etc2Rgba8,
    EacR { signed: bool },
    EacRg { signed: bool },
    Astc { width: u32, height: u32 },
}

impl Codec {
    pub const fn block_bytes(self) -> u32 {
        match self {
            Self::Bc1 | Self::Bc4 { .. } | Self::Etc2Rgb | Self::Etc2Rgba1 | Self::EacR { .. } => 8,
            _ => 16,
        }
    }

    /// The width and height of a block, in texels.
    pub const fn block_size(self) -> [u32; 2] {
        match self {
            Self::Astc { width, height } => [width, height],
            _ => [4, 4],
        }
    }

    pub fn decoded(self, numeric: Numeric) -> vk::Format {
        match self {
            Self::Bc4 { signed: false } => vk::Format::R8_UNORM,
            Self::Bc4 { signed: true } => vk::Format::R8_SNORM,
            Self::Bc5 { signed: false } => vk::Format::R8G8_UNORM,
            Self::Bc5 { signed: true } => vk::Format::R8G8_SNORM,
            Self::Bc6 { .. } => vk::Format::R16G16B16A16_SFLOAT,
            Self::EacR { signed: false } => vk::Format::R16_UNORM,
            Self::EacR { signed: true } => vk::Format::R16_SNORM,
            Self::EacRg { signed: false } => vk::Format::R16G16_UNORM,
            Self::EacRg { signed: true } => vk::Format::R16G16_SNORM,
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
            Self::EacR { signed } => Some(Self::EacR { signed: !signed }),
            Self::EacRg { signed } => Some(Self::EacRg { signed: !signed }),
            _ => None,
        }
    }

    /// Writes the block's rows of texels, `pitch` bytes apart.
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
                let rgb = rows.as_flattened();
                write_rows(texels, pitch, |index| {
                    [rgb[index][0], rgb[index][1], rgb[index][2], half::f16::ONE.to_bits()]
                });
            }
            Self::Etc2Rgb => etc2(texture2ddecoder::decode_etc2_rgb_block, block, texels, pitch),
            Self::Etc2Rgba1 => etc2(texture2ddecoder::decode_etc2_rgba1_block, block, texels, pitch),
            Self::Etc2Rgba8 => etc2(texture2ddecoder::decode_etc2_rgba8_block, block, texels, pitch),
            Self::EacR { signed } => write_rows(texels, pitch, |index| eac::texel(block, index, signed)),
            Self::EacRg { signed } => {
                write_rows(texels, pitch, |index| [0, 8].map(|half| eac::texel(&block[half..], index, signed)));
            }
            Self::Astc { width, height } => {
                let write = |x: u32, y: u32, rgba: [u8; 4]| {
                    texels[y as usize * pitch + 4 * x as usize..][..4].copy_from_slice(&rgba)
                };
                astc::decode(u128::from_le_bytes(bytemuck::pod_read_unaligned(block)), [width, height], write);
            }
        }
    }
}

/// Writes four rows of four texels, which `texel` gives by their index in reading order.
fn write_rows<T: bytemuck::Pod>(texels: &mut [u8], pitch: usize, texel: impl Fn(usize) -> T) {
    for y in 0..4 {
        let row: [T; 4] = std::array::from_fn(|x| texel(4 * y + x));
        texels[y * pitch..][..size_of_val(&row)].copy_from_slice(bytemuck::bytes_of(&row));
    }
}

fn etc2(decode: fn(&[u8], &mut [u32]), block: &[u8], texels: &mut [u8], pitch: usize) {
    let mut colors = [0; 16];
    decode(block, &mut colors);
    write_rows(texels, pitch, |index| match colors[index].to_le_bytes() {
        // A punched-through texel is black too.
        [.., 0] if block.len() == 8 => [0; 4],
        [b, g, r, a] => [r, g, b, a],
    });
}
