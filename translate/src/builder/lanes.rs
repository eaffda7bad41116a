//! Operations across the lanes of a subgroup. Each four lanes are a quad: two pixels, then the two below them.

use super::{Builder, IntoVal, Val};
use crate::ir::{Op, Type};

impl Builder {
    /// This lane's `I32` index. Arithmetic on it and constants folds to a constant for each lane.
    pub fn lane(&self) -> Val<'_> {
        self.per_lane(Type::I32, u64::from)
    }

    /// A constant for each lane.
    pub fn per_lane(&self, ty: Type, bits: impl Fn(u32) -> u64) -> Val<'_> {
        self.emit(Op::Lanes((0..self.width()).map(|lane| bits(lane) & ty.ones()).collect()), ty, &[])
    }

    /// The index of the lowest active lane.
    pub(crate) fn first_lane(&self) -> Val<'_> {
        self.bool(true).ballot().trailing_zeros().resize(Type::I32)
    }
}

impl<'b> Val<'b> {
    /// A uniform `I64` with a bit for each active lane in which this holds.
    pub fn ballot(self) -> Self {
        self.b.emit(Op::Ballot, Type::I64, &[self])
    }

    /// Whether this holds in some active lane. Uniform, so a branch on it is a real one.
    pub fn any(self) -> Self {
        self.ballot().differs(0)
    }

    pub fn all(self) -> Self {
        (!self).ballot().equals(0)
    }

    /// Whether this lane's bit of a uniform integer is set.
    pub fn lane_bit(self) -> Self {
        self.b.emit(Op::LaneBit, Type::Bool, &[self])
    }

    /// The value in another lane. Uniform if `lane` is.
    pub fn read_lane(self, lane: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::ReadLane, self.ty(), &[self, lane.into_val(self.b, Type::I32)])
    }

    /// The value in the lowest active lane.
    pub fn read_first(self) -> Self {
        self.read_lane(self.b.first_lane())
    }

    /// The value in active lanes, and `fallback` in the others, for [`Self::read_lane`] to see.
    pub fn fill_inactive(self, fallback: impl IntoVal<'b>) -> Self {
        self.b.emit(Op::FillInactive, self.ty(), &[self, self.like(fallback)])
    }

    /// The difference across the quad along x (axis 0) or y (axis 1): in this lane's row or column if `fine`,
    /// else in the first.
    pub fn derivative(self, axis: u32, fine: bool) -> Self {
        let step = 1u32 << axis;
        let start = self.b.lane() & !(if fine { step } else { 3 });
        self.read_lane(start | step) - self.read_lane(start)
    }
}
