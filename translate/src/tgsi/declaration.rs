//! The syntax of declarations, immediates and properties.

use std::ops::RangeInclusive;

use super::instruction::{ALL_CHANNELS, Channels, File, mask};
use super::scanner::{Fault, Parsed, Scanner};
use super::texture::Target;
use crate::limits::MAX_VALUE_SIZE;
use crate::{Domain, Modes, Place, Spacing, Type};

impl File {
    /// How many registers it may have, counting each declaration of one. A file in a buffer has no limit.
    pub fn max_registers(self) -> Option<u32> {
        match self {
            _ if self.has_two_dimensions() => None,
            Self::Temporary | Self::Address | Self::Immediate => Some(MAX_VALUE_SIZE as u32 / 4),
            _ => Some(1024),
        }
    }
}

pub(super) struct Declaration {
    pub at: usize,
    pub file: File,
    pub range: RangeInclusive<u32>,
    pub channels: Channels,
    pub array: Option<u32>,
    /// That of the first register. The others count up from it.
    pub semantic: Option<(String, u32)>,
    pub interpolation: Interpolation,
    pub place: Place,
    pub target: Option<Target>,
    /// The contents of an immediate.
    pub words: [u32; 4],
}

#[derive(Clone, Copy)]
pub(super) enum Interpolation {
    Constant,
    Linear,
    Perspective,
    /// Constant or perspective, as the shade model says.
    Color,
}

impl Declaration {
    fn new(at: usize, file: File, range: RangeInclusive<u32>) -> Parsed<Self> {
        if range.is_empty() {
            return Err(Fault::new(at, "the range runs backwards"));
        }
        Ok(Self {
            at,
            file,
            range,
            channels: ALL_CHANNELS.into(),
            array: None,
            semantic: None,
            interpolation: Interpolation::Constant,
            place: Place::Default,
            target: None,
            words: [0; 4],
        })
    }

    /// What follows `DCL`.
    pub fn parse(s: &mut Scanner) -> Parsed<Self> {
        let (at, file) = (s.at(), File::parse(s)?);
        if file == File::Immediate {
            return Err(Fault::new(at, "an immediate is declared by its values, without DCL"));
        }
        s.expect("[")?;
        // The number of vertices is left out, and the stage decides which registers have one for each.
        if file.may_have_vertices() && s.eat("]") {
            s.expect("[")?;
        }
        let mut registers = range(s)?;
        if (file.has_two_dimensions() || file.may_have_vertices()) && s.eat("[") {
            registers = range(s)?;
        }
        let mut declaration = Self { channels: mask(s)?, ..Self::new(at, file, registers)? };
        while s.eat(",") {
            declaration.parse_attribute(s)?;
        }
        Ok(declaration)
    }

    fn parse_attribute(&mut self, s: &mut Scanner) -> Parsed<()> {
        let (at, word) = (s.at(), s.word("an attribute", Some)?);
        match (self.file, word) {
            (_, "ARRAY") => self.array = Some(s.enclosed("(", ")")?.ok_or_else(|| s.expected("`(`"))?),
            (_, "LOCAL" | "INVARIANT") | (File::Buffer, "ATOMIC") | (File::Memory, "SHARED") => {}
            // Only transform feedback, which TGSI does not describe, tells the streams' outputs apart.
            (File::Output, "STREAM") => {
                ["(", ",", ",", ","].iter().try_for_each(|mark| s.expect(mark).and_then(|()| s.number().map(drop)))?;
                s.expect(")")?;
            }
            (File::Memory, "GLOBAL" | "PRIVATE" | "INPUT") => {
                return Err(Fault::new(at, format!("{word} memory is not supported")));
            }
            (File::Input | File::Output | File::SystemValue, _) if self.semantic.is_none() => {
                self.semantic = Some((word.to_owned(), s.enclosed("[", "]")?.unwrap_or(0)));
            }
            (File::Input, "CONSTANT") => self.interpolation = Interpolation::Constant,
            (File::Input, "LINEAR") => self.interpolation = Interpolation::Linear,
            (File::Input, "PERSPECTIVE") => self.interpolation = Interpolation::Perspective,
            (File::Input, "COLOR") => self.interpolation = Interpolation::Color,
            (File::Input | File::Output, "CENTER") => self.place = Place::Default,
            (File::Input | File::Output, "CENTROID") => self.place = Place::Centroid,
            (File::Input | File::Output, "SAMPLE") => self.place = Place::Sample,
            (File::View | File::Image, _) if self.target.is_none() && Target::named(word).is_some() => {
                self.target = Target::named(word);
            }
            // The view that is bound decides the format.
            (File::View, "UNORM" | "SNORM" | "SINT" | "UINT" | "FLOAT") | (File::Image, "WR") => {}
            (File::Image, _) if word.starts_with("PIPE_FORMAT_") => {}
            _ => return Err(Fault::new(at, format!("{} takes no attribute `{word}`", self.file.name()))),
        }
        Ok(())
    }

    /// What follows `IMM`, for the immediate with this number.
    pub fn parse_immediate(s: &mut Scanner, number: u32) -> Parsed<Self> {
        let at = s.at();
        if s.enclosed("[", "]")?.is_some_and(|given| given != number) {
            return Err(Fault::new(at, format!("immediates are numbered in order, so this one is {number}")));
        }
        let ty = s.word("FLT32, INT32, UINT32, FLT64, INT64 or UINT64", |word| match word {
            "FLT32" => Some(Type::F32),
            "FLT64" => Some(Type::F64),
            "INT32" | "UINT32" => Some(Type::I32),
            "INT64" | "UINT64" => Some(Type::I64),
            _ => None,
        })?;
        s.expect("{")?;
        let mut declaration = Self::new(at, File::Immediate, number..=number)?;
        let what = format!("a {}-bit {}", ty.bits(), if ty.is_float() { "float" } else { "integer" });
        for (position, words) in declaration.words.chunks_mut(ty.bits() as usize / 32).enumerate() {
            if position > 0 && !s.eat(",") {
                break;
            }
            let bits = s.literal(&what, |text| literal_bits(text, ty))?;
            words.iter_mut().zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, half)| *word = half);
        }
        s.expect("}").map(|()| declaration)
    }
}

/// What follows a `[`.
fn range(s: &mut Scanner) -> Parsed<RangeInclusive<u32>> {
    let first = s.number()?;
    let last = if s.eat("..") { s.number()? } else { first };
    s.expect("]").map(|()| first..=last)
}

/// Hexadecimal gives the bits themselves, of a float too.
fn literal_bits(text: &str, ty: Type) -> Option<u64> {
    let bits = match (text.strip_prefix("0X"), ty) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok()?.into(),
        (None, Type::F32) => text.parse::<f32>().ok()?.to_bits().into(),
        (None, Type::F64) => text.parse::<f64>().ok()?.to_bits().into(),
        (None, _) => text.parse::<i128>().ok()?,
    };
    (-(1 << (ty.bits() - 1))..1 << ty.bits()).contains(&bits).then_some(bits as u64)
}

#[derive(Default)]
pub(super) struct Properties {
    pub origin_is_lower_left: bool,
    pub centers_are_integers: bool,
    pub color_goes_to_all: bool,
    pub position_is_in_window: bool,
    /// Zero times anything is zero.
    pub legacy_math: bool,
    pub clip_distances: Option<u32>,
    pub cull_distances: Option<u32>,
    /// Zeros unless the text fixes it.
    pub workgroup_size: [u32; 3],
    /// What the other properties set.
    pub modes: Modes,
}

impl Properties {
    /// What follows `PROPERTY`.
    pub fn parse(&mut self, s: &mut Scanner) -> Parsed<()> {
        let (at, name) = (s.at(), s.word("a property", Some)?);
        let flag = |s: &mut Scanner| s.number().map(|value| value != 0);
        let one_of = |s: &mut Scanner, names: &[&str]| {
            s.word(&names.join(" or "), |word| names.iter().position(|name| *name == word))
        };
        let tessellation = &mut self.modes.tessellation;
        match name {
            "FS_COORD_ORIGIN" => self.origin_is_lower_left = one_of(s, &["UPPER_LEFT", "LOWER_LEFT"])? == 1,
            "FS_COORD_PIXEL_CENTER" => self.centers_are_integers = one_of(s, &["HALF_INTEGER", "INTEGER"])? == 1,
            "FS_COLOR0_WRITES_ALL_CBUFS" => self.color_goes_to_all = flag(s)?,
            "FS_EARLY_DEPTH_STENCIL" => self.modes.early_fragment_tests = flag(s)?,
            "GS_INPUT_PRIMITIVE" => {
                one_of(s, &["POINTS", "LINES", "TRIANGLES", "LINES_ADJACENCY", "TRIANGLES_ADJACENCY"]).map(drop)?;
            }
            "GS_OUTPUT_PRIMITIVE" => {
                self.modes.output_corners = one_of(s, &["POINTS", "LINE_STRIP", "TRIANGLE_STRIP"])? as u32 + 1;
            }
            "GS_MAX_OUTPUT_VERTICES" | "TCS_VERTICES_OUT" => self.modes.output_vertices = s.number()?,
            "GS_INVOCATIONS" => self.modes.invocations = s.number()?,
            "TES_PRIM_MODE" => {
                tessellation.domain =
                    Some([Domain::Isolines, Domain::Triangles, Domain::Quads][one_of(s, &["1", "4", "7"])?]);
            }
            "TES_SPACING" => {
                let spacings = [Spacing::FractionalOdd, Spacing::FractionalEven, Spacing::Equal];
                tessellation.spacing = Some(spacings[one_of(s, &["0", "1", "2"])?]);
            }
            "TES_VERTEX_ORDER_CW" => tessellation.is_clockwise = Some(flag(s)?),
            "TES_POINT_MODE" => tessellation.makes_points = flag(s)?,
            "VS_WINDOW_SPACE_POSITION" => self.position_is_in_window = flag(s)?,
            "LEGACY_MATH_RULES" | "MUL_ZERO_WINS" => self.legacy_math = flag(s)?,
            "NUM_CLIPDIST_ENABLED" => self.clip_distances = Some(s.number()?),
            "NUM_CULLDIST_ENABLED" => self.cull_distances = Some(s.number()?),
            "CS_FIXED_BLOCK_WIDTH" => self.workgroup_size[0] = s.number()?,
            "CS_FIXED_BLOCK_HEIGHT" => self.workgroup_size[1] = s.number()?,
            "CS_FIXED_BLOCK_DEPTH" => self.workgroup_size[2] = s.number()?,
            "NEXT_SHADER" | "FS_DEPTH_LAYOUT" | "VS_PROHIBIT_UCPS" | "SEPARABLE_PROGRAM" => {
                s.word("a value", Some).map(drop)?;
            }
            "FS_POST_DEPTH_COVERAGE" | "FS_BLEND_EQUATION_ADVANCED" | "LAYER_VIEWPORT_RELATIVE" => {
                if flag(s)? {
                    return Err(Fault::new(at, format!("the property {name} is not supported")));
                }
            }
            _ => return Err(Fault::new(at, format!("there is no property `{name}`"))),
        }
        Ok(())
    }
}
