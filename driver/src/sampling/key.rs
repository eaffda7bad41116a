//! What sampling code knows of a view and a sampler: keys, which it is specialised on, and records, which it reads
//! when it runs.

use ash::vk;
use bitfield_struct::bitfield;
use bytemuck::{Pod, Zeroable};

use crate::{Format, MAX_ANISOTROPY, SamplerInfo};

/// The lowest bits of every key. A key of zero stands for no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Buffer = 1,
    Image,
    Sampler,
}

impl Kind {
    pub fn matches(self, key: u32) -> bool {
        key & 3 == self as u32
    }
}

#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct ImageKey {
    #[bits(2, default = Kind::Image as u8)]
    _kind: u8,
    #[bits(10)]
    format_index: usize,
    /// Three bits for each component: one of the texel's four, then zero, then one.
    #[bits(12)]
    sources: u32,
    pub has_mips: bool,
    /// The texels are the blocks of a compressed image, whose decoded copy a write makes stale.
    pub exposes_blocks: bool,
    pub has_min_lod: bool,
    /// As a storage image, the view is its first companion.
    pub is_sliced: bool,
    /// It has a Y′CbCr conversion.
    pub converts: bool,
    pub blends_chroma: bool,
    #[bits(2)]
    _unused: u8,
}

impl ImageKey {
    pub fn of(format: &'static Format, mapping: vk::ComponentMapping) -> Self {
        const ZERO: u32 = 4;
        const ONE: u32 = 5;
        // A decoded copy may have an alpha that its compressed format lacks.
        let stored = |component: u32| if component == 3 && format.fields[3].is_none() { ONE } else { component };
        let sources = (0..).zip([mapping.r, mapping.g, mapping.b, mapping.a]).map(|(component, swizzle)| {
            let source = match swizzle {
                vk::ComponentSwizzle::ZERO => ZERO,
                vk::ComponentSwizzle::ONE => ONE,
                vk::ComponentSwizzle::R => stored(0),
                vk::ComponentSwizzle::G => stored(1),
                vk::ComponentSwizzle::B => stored(2),
                vk::ComponentSwizzle::A => stored(3),
                _ => stored(component),
            };
            source << (3 * component)
        });
        Self::new().with_format_index(format.decoded().index()).with_sources(sources.sum())
    }

    pub fn format(self) -> &'static Format {
        Format::at(self.format_index()).expect("a key is made from a format")
    }

    pub fn swizzle<T: Copy>(self, [r, g, b, a]: [T; 4], zero: T, one: T) -> [T; 4] {
        std::array::from_fn(|component| [r, g, b, a, zero, one][self.sources() as usize >> (3 * component) & 7])
    }
}

#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct SamplerKey {
    #[bits(2, default = Kind::Sampler as u8)]
    _kind: u8,
    pub mag_linear: bool,
    pub min_linear: bool,
    /// The range of detail reaches past the first level.
    pub uses_mips: bool,
    pub blends_mips: bool,
    pub anisotropic: bool,
    pub unnormalized: bool,
    pub border_white: bool,
    pub border_opaque: bool,
    /// Three bits for each axis.
    #[bits(9)]
    address_modes: u32,
    #[bits(3)]
    compare_op: u32,
    #[bits(2)]
    reduction_mode: u32,
    pub border_custom: bool,
    pub has_cube_seams: bool,
    #[bits(6)]
    _unused: u8,
}

impl SamplerKey {
    /// Leaves out what cannot matter, so that more samplers share code.
    pub fn of(info: &SamplerInfo) -> Self {
        use vk::BorderColor as Border;
        let uses_mips = info.max_lod > 0.0 && !info.unnormalized;
        let min_linear = if uses_mips { info.min_filter } else { info.mag_filter } == vk::Filter::LINEAR;
        let has_border = info.address_modes.contains(&vk::SamplerAddressMode::CLAMP_TO_BORDER);
        let white = matches!(info.border_color, Border::FLOAT_OPAQUE_WHITE | Border::INT_OPAQUE_WHITE);
        let black = matches!(info.border_color, Border::FLOAT_OPAQUE_BLACK | Border::INT_OPAQUE_BLACK);
        let custom = matches!(info.border_color, Border::FLOAT_CUSTOM_EXT | Border::INT_CUSTOM_EXT);
        Self::new()
            .with_mag_linear(info.mag_filter == vk::Filter::LINEAR)
            .with_min_linear(min_linear)
            .with_uses_mips(uses_mips)
            .with_blends_mips(uses_mips && info.mipmap_mode == vk::SamplerMipmapMode::LINEAR)
            .with_anisotropic(!info.unnormalized && info.max_anisotropy.is_some_and(|max| max > 1.0))
            .with_unnormalized(info.unnormalized)
            .with_border_white(has_border && white)
            .with_border_opaque(has_border && (white || black))
            .with_border_custom(has_border && custom)
            .with_has_cube_seams(info.has_cube_seams)
            .with_address_modes(info.address_modes.iter().rfold(0, |bits, mode| bits << 3 | mode.as_raw() as u32 & 7))
            .with_reduction_mode(info.reduction.as_raw() as u32 & 3)
            .with_compare_op(info.compare.unwrap_or_default().as_raw() as u32 & 7)
    }

    pub fn address_mode(self, axis: usize) -> vk::SamplerAddressMode {
        vk::SamplerAddressMode::from_raw((self.address_modes() >> (3 * axis) & 7) as i32)
    }

    /// Whether a filter averages, and does not take the least or the greatest.
    pub fn averages(self) -> bool {
        self.reduction() == vk::SamplerReductionMode::WEIGHTED_AVERAGE
    }

    pub fn reduction(self) -> vk::SamplerReductionMode {
        vk::SamplerReductionMode::from_raw(self.reduction_mode() as i32)
    }

    pub fn compare(self) -> vk::CompareOp {
        vk::CompareOp::from_raw(self.compare_op() as i32)
    }
}

/// The sizes are those of the view's first level. Only a 3D view has a depth above one, and it has one layer.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ImageRecord {
    pub address: u64,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    pub row_pitch: u32,
    pub slice_pitch: u32,
    /// The address of a [`LevelTable`].
    pub level_table: u64,
}

impl ImageRecord {
    /// A texel buffer.
    pub fn row(address: u64, width: u32) -> Self {
        Self { address, width, height: 1, depth: 1, layers: 1, levels: 1, samples: 1, ..Self::default() }
    }
}

/// What a record has no room for. Each array of levels fills one vector, so that a lane finds its level's entry by a
/// permutation and not a gather.
#[derive(Default)]
#[repr(C, align(64))]
pub struct LevelTable {
    /// From the record's address.
    pub offset: [u32; 16],
    pub row_pitch: [u32; 16],
    pub slice_pitch: [u32; 16],
    /// The highest index along each axis.
    pub last: [[u32; 16]; 3],
    /// The address of the image's field of that name, and the bit to set in it when blocks are written.
    pub stale_levels: u64,
    pub first_level_bit: u32,
    /// Counted from the view's first level.
    pub min_lod: f32,
    /// The view's chroma, or its range of slices. Their addresses count from the view's, so that zeros are safe.
    pub companions: [ImageRecord; 2],
    /// From the coordinates of luma to those of chroma.
    pub chroma_shift: [f32; 2],
    /// Of a Y′CbCr conversion.
    pub matrix: [[f32; 4]; 3],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SamplerRecord {
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub max_anisotropy: f32,
    pub custom_border: [u32; 4],
}

impl SamplerRecord {
    pub fn of(info: &SamplerInfo) -> Self {
        let max_anisotropy = info.max_anisotropy.unwrap_or(1.0).clamp(1.0, MAX_ANISOTROPY);
        let SamplerInfo { lod_bias, min_lod, max_lod, custom_border, .. } = *info;
        Self { lod_bias, min_lod, max_lod, max_anisotropy, custom_border }
    }
}
