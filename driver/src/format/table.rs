//! The one table of formats. Vulkan numbers the formats that share a layout consecutively, so a row gives the first
//! of them, the layout, and the numeric class of each.

use std::sync::LazyLock;

use ash::vk::{self, Format as F, ImageAspectFlags as Aspect};

use super::Numeric::{self, Float, Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};
use super::ycbcr::Arrangement::{self, ChromaFirst, LumaFirst, ThreePlanes, TwoPlanes};
use super::{Codec, Encoding, Field, Format, Ycbcr};

/// The first and last of each run of format numbers.
const RUNS: [(F, F); 5] = [
    (F::UNDEFINED, F::ASTC_12X12_SRGB_BLOCK),
    (F::A4R4G4B4_UNORM_PACK16, F::A4B4G4R4_UNORM_PACK16),
    (F::A1B5G5R5_UNORM_PACK16_KHR, F::A8_UNORM_KHR),
    (F::G8B8G8R8_422_UNORM, F::G16_B16_R16_3PLANE_444_UNORM),
    (F::G8_B8R8_2PLANE_444_UNORM, F::G16_B16R16_2PLANE_444_UNORM),
];

/// Room for all of those.
const COUNT: usize = 256;

#[rustfmt::skip]
const ASTC_BLOCKS: [(u32, u32); 14] =
    [(4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8), (10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12)];

/// For each depth of Y′CbCr: the first of its run, its two-plane 4:4:4 format, its bits, and its plain formats.
#[rustfmt::skip]
const YCBCR_DEPTHS: [(F, F, u32, [F; 3]); 4] = [
    (F::G8B8G8R8_422_UNORM, F::G8_B8R8_2PLANE_444_UNORM, 8, [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM]),
    (F::G10X6B10X6G10X6R10X6_422_UNORM_4PACK16, F::G10X6_B10X6R10X6_2PLANE_444_UNORM_3PACK16, 10,
        [F::R10X6_UNORM_PACK16, F::R10X6G10X6_UNORM_2PACK16, F::R10X6G10X6B10X6A10X6_UNORM_4PACK16]),
    (F::G12X4B12X4G12X4R12X4_422_UNORM_4PACK16, F::G12X4_B12X4R12X4_2PLANE_444_UNORM_3PACK16, 12,
        [F::R12X4_UNORM_PACK16, F::R12X4G12X4_UNORM_2PACK16, F::R12X4G12X4B12X4A12X4_UNORM_4PACK16]),
    (F::G16B16G16R16_422_UNORM, F::G16_B16R16_2PLANE_444_UNORM, 16, [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM]),
];

/// The arrangement and the subsampling of each format in such a run.
#[rustfmt::skip]
const YCBCR_RUN: [(Arrangement, [u32; 2]); 7] = [
    (LumaFirst, [2, 1]), (ChromaFirst, [2, 1]), (ThreePlanes, [2, 2]), (TwoPlanes, [2, 2]), (ThreePlanes, [2, 1]),
    (TwoPlanes, [2, 1]), (ThreePlanes, [1, 1]),
];

pub(super) static FORMATS: LazyLock<[Option<Format>; COUNT]> = LazyLock::new(|| {
    const NARROW: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb];
    const PACKED: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
    const MEDIUM: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
    const WIDE: &[Numeric] = &[Uint, Sint, Float];
    let rows: &[(F, Format, &[Numeric])] = &[
        // R4G4 is left out, as on other CPU drivers: where it is offered, Zink draws luminance-alpha textures wrongly.
        (F::R4G4B4A4_UNORM_PACK16, packed("RGBA", &[4, 4, 4, 4]), &[Unorm]),
        (F::B4G4R4A4_UNORM_PACK16, packed("BGRA", &[4, 4, 4, 4]), &[Unorm]),
        (F::R5G6B5_UNORM_PACK16, packed("RGB", &[5, 6, 5]), &[Unorm]),
        (F::B5G6R5_UNORM_PACK16, packed("BGR", &[5, 6, 5]), &[Unorm]),
        (F::R5G5B5A1_UNORM_PACK16, packed("RGBA", &[5, 5, 5, 1]), &[Unorm]),
        (F::B5G5R5A1_UNORM_PACK16, packed("BGRA", &[5, 5, 5, 1]), &[Unorm]),
        (F::A1R5G5B5_UNORM_PACK16, packed("ARGB", &[1, 5, 5, 5]), &[Unorm]),
        (F::A1B5G5R5_UNORM_PACK16_KHR, packed("ABGR", &[1, 5, 5, 5]), &[Unorm]),
        (F::A4R4G4B4_UNORM_PACK16, packed("ARGB", &[4, 4, 4, 4]), &[Unorm]),
        (F::A4B4G4R4_UNORM_PACK16, packed("ABGR", &[4, 4, 4, 4]), &[Unorm]),
        (F::A8_UNORM_KHR, array("A", 8), &[Unorm]),
        (F::R8_UNORM, array("R", 8), NARROW),
        (F::R8G8_UNORM, array("RG", 8), NARROW),
        (F::R8G8B8_UNORM, array("RGB", 8), NARROW),
        (F::B8G8R8_UNORM, array("BGR", 8), NARROW),
        (F::R8G8B8A8_UNORM, array("RGBA", 8), NARROW),
        (F::B8G8R8A8_UNORM, array("BGRA", 8), NARROW),
        (F::A8B8G8R8_UNORM_PACK32, array("RGBA", 8), NARROW),
        (F::A2R10G10B10_UNORM_PACK32, packed("ARGB", &[2, 10, 10, 10]), PACKED),
        (F::A2B10G10R10_UNORM_PACK32, packed("ABGR", &[2, 10, 10, 10]), PACKED),
        (F::R16_UNORM, array("R", 16), MEDIUM),
        (F::R16G16_UNORM, array("RG", 16), MEDIUM),
        (F::R16G16B16_UNORM, array("RGB", 16), MEDIUM),
        (F::R16G16B16A16_UNORM, array("RGBA", 16), MEDIUM),
        (F::R32_UINT, array("R", 32), WIDE),
        (F::R32G32_UINT, array("RG", 32), WIDE),
        (F::R32G32B32_UINT, array("RGB", 32), WIDE),
        (F::R32G32B32A32_UINT, array("RGBA", 32), WIDE),
        (F::R64_UINT, wide(1), WIDE),
        (F::R64G64_UINT, wide(2), WIDE),
        (F::R64G64B64_UINT, wide(3), WIDE),
        (F::R64G64B64A64_UINT, wide(4), WIDE),
        (F::R10X6_UNORM_PACK16, array("R", 10), &[Unorm]),
        (F::R10X6G10X6_UNORM_2PACK16, array("RG", 10), &[Unorm]),
        (F::R10X6G10X6B10X6A10X6_UNORM_4PACK16, array("RGBA", 10), &[Unorm]),
        (F::R12X4_UNORM_PACK16, array("R", 12), &[Unorm]),
        (F::R12X4G12X4_UNORM_2PACK16, array("RG", 12), &[Unorm]),
        (F::R12X4G12X4B12X4A12X4_UNORM_4PACK16, array("RGBA", 12), &[Unorm]),
        (F::B10G11R11_UFLOAT_PACK32, packed("BGR", &[10, 11, 11]), &[Float]),
        (F::E5B9G9R9_UFLOAT_PACK32, shared_exponent(), &[Float]),
        (F::D16_UNORM, with_aspects(Aspect::DEPTH, array("R", 16)), &[Unorm]),
        (F::X8_D24_UNORM_PACK32, with_aspects(Aspect::DEPTH, packed("XR", &[8, 24])), &[Unorm]),
        (F::D32_SFLOAT, with_aspects(Aspect::DEPTH, array("R", 32)), &[Float]),
        (F::S8_UINT, with_aspects(Aspect::STENCIL, array("R", 8)), &[Uint]),
        (F::D16_UNORM_S8_UINT, with_stencil(F::D16_UNORM, 16), &[Unorm]),
        (F::D24_UNORM_S8_UINT, with_stencil(F::X8_D24_UNORM_PACK32, 24), &[Unorm]),
        (F::D32_SFLOAT_S8_UINT, with_stencil(F::D32_SFLOAT, 32), &[Float]),
        (F::BC1_RGB_UNORM_BLOCK, compressed(Codec::Bc1, array("RGB", 8)), &[Unorm, Srgb]),
        (F::BC1_RGBA_UNORM_BLOCK, compressed(Codec::Bc1, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::BC2_UNORM_BLOCK, compressed(Codec::Bc2, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::BC3_UNORM_BLOCK, compressed(Codec::Bc3, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::BC4_UNORM_BLOCK, compressed(Codec::Bc4 { signed: false }, array("R", 8)), &[Unorm]),
        (F::BC4_SNORM_BLOCK, compressed(Codec::Bc4 { signed: true }, array("R", 8)), &[Snorm]),
        (F::BC5_UNORM_BLOCK, compressed(Codec::Bc5 { signed: false }, array("RG", 8)), &[Unorm]),
        (F::BC5_SNORM_BLOCK, compressed(Codec::Bc5 { signed: true }, array("RG", 8)), &[Snorm]),
        (F::BC6H_UFLOAT_BLOCK, compressed(Codec::Bc6 { signed: false }, array("RGB", 16)), &[Float]),
        (F::BC6H_SFLOAT_BLOCK, compressed(Codec::Bc6 { signed: true }, array("RGB", 16)), &[Float]),
        (F::BC7_UNORM_BLOCK, compressed(Codec::Bc7, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::ETC2_R8G8B8_UNORM_BLOCK, compressed(Codec::Etc2Rgb, array("RGB", 8)), &[Unorm, Srgb]),
        (F::ETC2_R8G8B8A1_UNORM_BLOCK, compressed(Codec::Etc2Rgba1, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::ETC2_R8G8B8A8_UNORM_BLOCK, compressed(Codec::Etc2Rgba8, array("RGBA", 8)), &[Unorm, Srgb]),
        (F::EAC_R11_UNORM_BLOCK, compressed(Codec::EacR { signed: false }, array("R", 16)), &[Unorm]),
        (F::EAC_R11_SNORM_BLOCK, compressed(Codec::EacR { signed: true }, array("R", 16)), &[Snorm]),
        (F::EAC_R11G11_UNORM_BLOCK, compressed(Codec::EacRg { signed: false }, array("RG", 16)), &[Unorm]),
        (F::EAC_R11G11_SNORM_BLOCK, compressed(Codec::EacRg { signed: true }, array("RG", 16)), &[Snorm]),
    ];
    let astc_rows = (F::ASTC_4X4_UNORM_BLOCK.as_raw()..).step_by(2).zip(ASTC_BLOCKS).map(|(raw, (width, height))| {
        (F::from_raw(raw), compressed(Codec::Astc { width, height }, array("RGBA", 8)), &[Unorm, Srgb][..])
    });
    let ycbcr_rows = YCBCR_DEPTHS.into_iter().flat_map(|(first, full, bits, plain)| {
        let run = (first.as_raw()..).map(F::from_raw).zip(YCBCR_RUN).chain([(full, (TwoPlanes, [1, 1]))]);
        run.map(move |(vk, (arrangement, subsampling))| {
            (vk, ycbcr(bits, Ycbcr { arrangement, plain, subsampling }), &[Unorm][..])
        })
    });
    let mut formats = [None; COUNT];
    for (first, layout, classes) in rows.iter().copied().chain(astc_rows).chain(ycbcr_rows) {
        for (vk, &numeric) in (first.as_raw()..).map(F::from_raw).zip(classes) {
            formats[index(vk).expect("every row is in a run")] = Some(Format { vk, numeric, ..layout });
        }
    }
    formats
});

pub(super) fn index(format: vk::Format) -> Option<usize> {
    let mut start = 0;
    for (first, last) in RUNS {
        if (first..=last).contains(&format) {
            return Some((start + format.as_raw() - first.as_raw()) as usize);
        }
        start += last.as_raw() - first.as_raw() + 1;
    }
    None
}

/// Components from the lowest bit up. A letter other than R, G, B and A stands for bits that hold no component.
fn fields(components: impl Iterator<Item = (char, u32)>) -> Format {
    let (mut fields, mut offset) = ([None; 4], 0);
    for (letter, bits) in components {
        if let Some(component) = "RGBA".find(letter) {
            fields[component] = Some(Field { offset, bits });
        }
        offset += bits;
    }
    let (aspects, encoding) = (Aspect::COLOR, Encoding::Fields);
    Format { vk: F::UNDEFINED, bytes: offset / 8, numeric: Unorm, fields, aspects, encoding }
}

/// Components of one size, in the order of their addresses. Each is in the highest bits of whole bytes.
fn array(order: &str, bits: u32) -> Format {
    fields(order.chars().flat_map(|letter| [('X', bits.next_multiple_of(8) - bits), (letter, bits)]))
}

fn wide(components: usize) -> Format {
    Format { encoding: Encoding::Wide, ..array(&"RGBAXXXX"[..2 * components], 32) }
}

fn ycbcr(bits: u32, ycbcr: Ycbcr) -> Format {
    Format { encoding: Encoding::Ycbcr(ycbcr), ..array(if ycbcr.is_planar() { "RGB" } else { "RGBX" }, bits) }
}

/// Components of one word, from the highest bit down, as in the format's name.
fn packed(order: &str, bits: &[u32]) -> Format {
    fields(order.chars().rev().zip(bits.iter().rev().copied()))
}

fn shared_exponent() -> Format {
    Format { encoding: Encoding::SharedExponent, ..packed("EBGR", &[5, 9, 9, 9]) }
}

fn with_aspects(aspects: Aspect, layout: Format) -> Format {
    Format { aspects, ..layout }
}

fn with_stencil(depth: F, bits: u32) -> Format {
    let layout = Format { encoding: Encoding::DepthStencil(depth), ..packed("SR", &[8, bits]) };
    with_aspects(Aspect::DEPTH | Aspect::STENCIL, layout)
}

fn compressed(codec: Codec, decoded: Format) -> Format {
    Format { bytes: codec.block_bytes(), encoding: Encoding::Compressed(codec), ..decoded }
}
