//! Applies a formula to an instruction's operands. A 64-bit number takes a pair of channels, `xy` or `zw`.

use std::iter::zip;

use super::Translator;
use super::formulas::{PRODUCTS, let_zero_win};
use super::instruction::{ALL_CHANNELS, Channels, Instruction, Operand};
use super::scanner::Parsed;
use crate::math::packing::reinterpret;
use crate::{Type, Val, Vals, math};

/// Opcodes that take their operands alike.
pub(super) struct Family {
    pub layout: Layout,
    /// The type of each source. The last holds for any further ones.
    pub sources: &'static [Type],
    pub formulas: &'static [(&'static str, Formula)],
}

#[derive(Clone, Copy)]
pub(super) enum Formula {
    One(for<'b> fn(Val<'b>) -> Val<'b>),
    Two(for<'b> fn(Val<'b>, Val<'b>) -> Val<'b>),
    Three(for<'b> fn(Val<'b>, Val<'b>, Val<'b>) -> Val<'b>),
    Four(for<'b> fn(Val<'b>, Val<'b>, Val<'b>, Val<'b>) -> Val<'b>),
    /// Takes so many sources, and so many channels of each. Its results repeat to fill four channels.
    Vector(usize, usize, for<'b> fn(&[Vals<'b>]) -> Vals<'b>),
}

/// Which element of the sources each channel of the result comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Channels,
    /// All come from the first.
    Replicated,
    /// Two elements, with 64-bit results. Those of a 32-bit source are in `x` and `y`.
    Pairs,
    /// Two elements. Those of 32 bits are in `x` and `z`.
    SpacedPairs,
    /// Two elements, with 32-bit results in `x` and `y`.
    Narrowed,
}

impl Formula {
    pub fn source_count(self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Two(_) => 2,
            Self::Three(_) => 3,
            Self::Four(_) => 4,
            Self::Vector(sources, ..) => sources,
        }
    }

    /// Gives a result for each element of the sources, unless the formula is of whole vectors.
    fn apply<'b>(self, s: &[Vals<'b>]) -> Vals<'b> {
        let elements = 0..s[0].len();
        match self {
            Self::One(formula) => elements.map(|at| formula(s[0][at])).collect(),
            Self::Two(formula) => elements.map(|at| formula(s[0][at], s[1][at])).collect(),
            Self::Three(formula) => elements.map(|at| formula(s[0][at], s[1][at], s[2][at])).collect(),
            Self::Four(formula) => elements.map(|at| formula(s[0][at], s[1][at], s[2][at], s[3][at])).collect(),
            Self::Vector(.., formula) => formula(s),
        }
    }
}

impl Layout {
    fn elements(self, mask: &[usize]) -> Channels {
        match self {
            Self::Channels => mask.into(),
            Self::Replicated => Channels::from_elem(0, 1),
            Self::Pairs | Self::SpacedPairs | Self::Narrowed => Channels::from_slice(&[0, 1]),
        }
    }

    /// Picks the results for the channels of a mask, given those for [`Self::elements`].
    fn place<'b>(self, results: &[Val<'b>], mask: &[usize]) -> Vals<'b> {
        match self {
            Self::Channels => results.into(),
            _ if results[0].ty().bits() == 64 => spread(&reinterpret(results, Type::I32), mask),
            // Mesa puts two 32-bit results in any two channels.
            Self::SpacedPairs | Self::Narrowed if mask.len() == 2 => results.into(),
            Self::SpacedPairs => mask.iter().map(|channel| results[channel / 2]).collect(),
            Self::Replicated | Self::Pairs | Self::Narrowed => spread(results, mask),
        }
    }
}

/// The values for the channels of a mask, when `values` repeat to fill four.
pub(super) fn spread<'b>(values: &[Val<'b>], mask: &[usize]) -> Vals<'b> {
    mask.iter().map(|channel| values[channel % values.len()]).collect()
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn arithmetic(&self, inst: &Instruction, family: &Family, formula: Formula) -> Parsed<()> {
        let (destination, layout) = (&inst.destinations[0], family.layout);
        let elements = match formula {
            Formula::Vector(_, channels, _) => ALL_CHANNELS[..channels].into(),
            _ => layout.elements(&destination.channels),
        };
        let read = |(position, source): (usize, &Operand)| {
            let ty = family.sources[position.min(family.sources.len() - 1)];
            let is_spaced = layout == Layout::SpacedPairs && ty.bits() == 32;
            self.read(source, ty, if is_spaced { &[0, 2] } else { &elements })
        };
        let mut sources = inst.sources.iter().enumerate().map(read).collect::<Parsed<Vec<Vals>>>()?;
        if let [left, right, ..] = &mut sources[..]
            && self.program.properties.legacy_math
            && PRODUCTS.contains(&inst.name)
        {
            let_zero_win(left, right);
        }
        let results = saturated(inst, &formula.apply(&sources));
        match formula {
            Formula::Vector(..) => self.write(destination, &spread(&results, &destination.channels)),
            _ => self.write(destination, &layout.place(&results, &destination.channels)),
        }
    }

    pub(super) fn split_exponent(&self, inst: &Instruction) -> Parsed<()> {
        let [significand, exponent] = math::split_exponent(self.scalar(&inst.sources[0], Type::F64, 0)?);
        zip(&inst.destinations, [significand, exponent]).try_for_each(|(destination, part)| {
            self.write(destination, &spread(&reinterpret(&[part], Type::I32), &destination.channels))
        })
    }

    /// Gives an instruction its 32-bit results, which repeat to fill four channels.
    pub(super) fn define(&self, inst: &Instruction, results: &[Val<'b>]) -> Parsed<()> {
        let destination = &inst.destinations[0];
        self.write(destination, &saturated(inst, &spread(results, &destination.channels)))
    }
}

pub(super) fn saturated<'b>(inst: &Instruction, results: &[Val<'b>]) -> Vals<'b> {
    let saturate = |result: Val<'b>| match result.ty() {
        Type::I32 if inst.saturate => result.bitcast(Type::F32).clamp(0.0, 1.0),
        Type::F32 | Type::F64 if inst.saturate => result.clamp(0.0, 1.0),
        _ => result,
    };
    results.iter().copied().map(saturate).collect()
}
