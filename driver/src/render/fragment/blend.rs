//! Combines a shader's colour with the attachment's: blending, logic operations and the write mask.

use std::mem::offset_of;

use ash::vk::{BlendFactor, BlendOp, ColorComponentFlags, LogicOp};
use scoria_translate::{Type, Val, Vals};

use super::advanced_blend::{self, is_advanced};
use super::pixels::Pixels;
use super::{ColorOutput, Uniforms};
use crate::{AttachmentBlend, BlendEquation, Numeric};

type Color<'b> = [Val<'b>; 4];

const ALPHA: usize = 3;

/// Leaves out what has no effect, so that it makes no variant.
pub fn essentials(blend: AttachmentBlend) -> AttachmentBlend {
    let AttachmentBlend { enable, equations: [BlendEquation { op, .. }, _], write_mask, .. } = blend;
    match (enable, is_advanced(op)) {
        (false, _) => AttachmentBlend { write_mask, ..Default::default() },
        (true, false) => AttachmentBlend { advanced: Default::default(), ..blend },
        (true, true) => AttachmentBlend { equations: [BlendEquation { op, ..Default::default() }; 2], ..blend },
    }
}

/// The words that replace `old`. `sources` has the shader's colour and its second colour.
pub fn build<'b>(
    pixels: &Pixels<'b>,
    output: &ColorOutput,
    logic_op: Option<LogicOp>,
    sources: [Color<'b>; 2],
    old: &[Val<'b>],
) -> Vals<'b> {
    let format = output.planes.format;
    let takes_logic_op = format.is_integer() || matches!(format.numeric, Numeric::Unorm | Numeric::Snorm);
    let words = match (logic_op, output.blend.enable.then_some(output.blend.equations)) {
        (Some(op), _) if takes_logic_op => {
            format.pack(sources[0]).into_iter().zip(old).map(|(new, &old)| logic(op, new, old)).collect()
        }
        (None, Some(equations)) if !format.is_integer() => {
            let clamped = |color: Color<'b>| match format.numeric {
                Numeric::Unorm | Numeric::Srgb => color.map(|component| component.clamp(0.0, 1.0)),
                Numeric::Snorm => color.map(|component| component.clamp(-1.0, 1.0)),
                _ => color,
            };
            let constant = clamped(
                [0, 1, 2, 3].map(|index| pixels.uniform(Type::F32, offset_of!(Uniforms, blend_constants), index)),
            );
            let colors = Colors {
                source: clamped(sources[0]),
                second: clamped(sources[1]),
                destination: format.unpack(old),
                constant,
            };
            format.pack(if is_advanced(equations[0].op) {
                advanced_blend::blend(equations[0].op, output.blend.advanced, colors.source, colors.destination)
            } else {
                [0, 1, 2, 3].map(|component| colors.blend(equations[usize::from(component == ALPHA)], component))
            })
        }
        _ => format.pack(sources[0]),
    };
    let (written, present) =
        (format.component_bits(output.blend.write_mask), format.component_bits(ColorComponentFlags::RGBA));
    let masked = |(index, new): (usize, Val<'b>)| match present[index] & !written[index] {
        0 if logic_op.is_none() => new,
        kept => (new & written[index]) | (old[index] & kept),
    };
    words.into_iter().enumerate().map(masked).collect()
}

/// The operation's number is its truth table.
fn logic<'b>(op: LogicOp, new: Val<'b>, old: Val<'b>) -> Val<'b> {
    let terms = [new & old, new & !old, !new & old, !new & !old];
    (0..4).filter(|term| op.as_raw() >> term & 1 != 0).fold(new.like(0), |sum, term| sum | terms[term])
}

struct Colors<'b> {
    source: Color<'b>,
    second: Color<'b>,
    destination: Color<'b>,
    constant: Color<'b>,
}

impl<'b> Colors<'b> {
    fn blend(&self, equation: BlendEquation, component: usize) -> Val<'b> {
        let (mut source, mut destination) = (self.source[component], self.destination[component]);
        match equation.op {
            BlendOp::MIN => return source.min(destination),
            BlendOp::MAX => return source.max(destination),
            BlendOp::SUBTRACT => destination = -destination,
            BlendOp::REVERSE_SUBTRACT => source = -source,
            _ => {}
        }
        match (self.factor(equation.source, component), self.factor(equation.destination, component)) {
            (Some(s), Some(d)) => destination.mul_add(d, source * s),
            (Some(s), None) => source * s,
            (None, Some(d)) => destination * d,
            (None, None) => source.like(0),
        }
    }

    /// Nothing for zero, which must cancel an infinity too.
    fn factor(&self, factor: BlendFactor, component: usize) -> Option<Val<'b>> {
        Some(match factor {
            BlendFactor::SRC_ALPHA_SATURATE if component != ALPHA => {
                self.source[ALPHA].min(1.0 - self.destination[ALPHA])
            }
            BlendFactor::ONE | BlendFactor::SRC_ALPHA_SATURATE => self.source[0].like(1),
            BlendFactor::SRC_COLOR => self.source[component],
            BlendFactor::ONE_MINUS_SRC_COLOR => 1.0 - self.source[component],
            BlendFactor::SRC_ALPHA => self.source[ALPHA],
            BlendFactor::ONE_MINUS_SRC_ALPHA => 1.0 - self.source[ALPHA],
            BlendFactor::DST_COLOR => self.destination[component],
            BlendFactor::ONE_MINUS_DST_COLOR => 1.0 - self.destination[component],
            BlendFactor::DST_ALPHA => self.destination[ALPHA],
            BlendFactor::ONE_MINUS_DST_ALPHA => 1.0 - self.destination[ALPHA],
            BlendFactor::CONSTANT_COLOR => self.constant[component],
            BlendFactor::ONE_MINUS_CONSTANT_COLOR => 1.0 - self.constant[component],
            BlendFactor::CONSTANT_ALPHA => self.constant[ALPHA],
            BlendFactor::ONE_MINUS_CONSTANT_ALPHA => 1.0 - self.constant[ALPHA],
            BlendFactor::SRC1_COLOR => self.second[component],
            BlendFactor::ONE_MINUS_SRC1_COLOR => 1.0 - self.second[component],
            BlendFactor::SRC1_ALPHA => self.second[ALPHA],
            BlendFactor::ONE_MINUS_SRC1_ALPHA => 1.0 - self.second[ALPHA],
            _ => return None,
        })
    }
}
