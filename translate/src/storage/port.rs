//! Scalars that cross between stages, as 32-bit words. A narrower number is widened, and a wider one takes two words.

use crate::ir::{Op, Type};
use crate::math::packing::reinterpret;
use crate::math::resize_float;
use crate::shader::{self, Interpolation, Intrinsic, Slot};
use crate::{Builder, Val, Vals};

/// Where to evaluate an input, with the operands which that takes.
pub(super) type Position<'a, 'b> = (shader::Place, &'a [Val<'b>]);

/// Where one scalar of an input or output variable meets the interface.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub slot: Slot,
    pub interpolation: Interpolation,
    /// A narrow integer is widened with its sign.
    pub signed: bool,
}

/// Where one scalar of an input variable comes from.
#[derive(Clone, Copy)]
pub enum Input<'b> {
    Port(Port),
    Value(Val<'b>),
    IsHelper,
}

impl<'b> Input<'b> {
    pub(super) fn read(self, b: &'b Builder, ty: Type, position: Option<Position<'_, 'b>>) -> Val<'b> {
        match self {
            Self::Port(port) => port.read(b, ty, position),
            Self::Value(value) => value,
            Self::IsHelper => b.is_helper(),
        }
    }
}

impl Port {
    /// The slot of a scalar's first or second word.
    pub(crate) fn word(self, index: u8) -> Slot {
        match self.slot {
            Slot::Location { location, component } => Slot::Location { location, component: component + index },
            other => other,
        }
    }

    fn read<'b>(self, b: &'b Builder, ty: Type, position: Option<Position<'_, 'b>>) -> Val<'b> {
        let (interpolation, args) = match (self.interpolation, position) {
            (Interpolation::Perspective(_), Some((place, args))) => (Interpolation::Perspective(place), args),
            (Interpolation::Linear(_), Some((place, args))) => (Interpolation::Linear(place), args),
            (declared, _) => (declared, &[][..]),
        };
        let word = |index| b.emit(Op::Intrinsic(Intrinsic::Input(self.word(index), interpolation)), Type::I32, args);
        from_words(ty, &(0..ty.bits().div_ceil(32) as u8).map(word).collect::<Vals>())
    }

    pub(super) fn write(self, value: Val<'_>) {
        for (index, word) in (0..).zip(to_words(value, self.signed)) {
            value.b.emit(Op::Intrinsic(Intrinsic::Output(self.word(index))), Type::Void, &[word]);
        }
    }
}

pub(super) fn from_words<'b>(ty: Type, words: &[Val<'b>]) -> Val<'b> {
    match ty {
        Type::I64 | Type::F64 => reinterpret(words, ty)[0],
        Type::F16 | Type::F32 => resize_float(words[0].bitcast(Type::F32), ty),
        _ => words[0].resize(ty),
    }
}

pub(super) fn to_words(value: Val<'_>, signed: bool) -> Vals<'_> {
    match value.ty() {
        Type::I64 | Type::F64 => reinterpret(&[value], Type::I32),
        Type::F16 | Type::F32 => Vals::from_elem(resize_float(value, Type::F32).to_bits(), 1),
        _ if signed => Vals::from_elem(value.resize_signed(Type::I32), 1),
        _ => Vals::from_elem(value.resize(Type::I32), 1),
    }
}
