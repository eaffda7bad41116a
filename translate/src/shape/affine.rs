//! How a value varies across the lanes, and how arithmetic changes that.

use std::fmt;
use std::rc::Rc;

use crate::ir::{Binary, Value};

/// One wrapping 32-bit number for each lane.
pub type Pattern = Rc<[u32]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The same in all active lanes: one scalar.
    Uniform,
    /// A scalar base, and what each lane adds to it.
    Affine(Affine),
    Varying,
}

/// An `I32` that is `base + offsets[lane] + stride * factors[lane]`, wrapping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    pub offsets: Pattern,
    /// The uniform stride and its factors, as when rows of an image share a subgroup.
    pub rows: Option<(Value, Pattern)>,
    /// The base has this many zeros at its low end.
    pub alignment: u32,
}

impl Shape {
    /// The shape of a value that may be either.
    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Uniform, Self::Uniform) => Self::Uniform,
            (Self::Affine(a), Self::Affine(b)) if a.offsets == b.offsets && a.rows == b.rows => {
                Self::Affine(Affine { alignment: a.alignment.min(b.alignment), ..a.clone() })
            }
            _ => Self::Varying,
        }
    }
}

impl From<Option<Affine>> for Shape {
    fn from(affine: Option<Affine>) -> Self {
        match affine {
            Some(affine) if affine.rows.is_none() && affine.offsets.iter().all(|&offset| offset == 0) => Self::Uniform,
            Some(affine) => Self::Affine(affine),
            None => Self::Varying,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Uniform => "uniform",
            Self::Affine(_) => "affine",
            Self::Varying => "varying",
        })
    }
}

/// In each rule, the result's base is the same operation applied to the operands' bases.
impl Affine {
    pub fn uniform(width: u32, alignment: u32) -> Self {
        Self { offsets: (0..width).map(|_| 0).collect(), rows: None, alignment }
    }

    /// `self + other`, or `self - other` for a `sign` of minus one.
    pub fn add(&self, other: &Self, sign: u32) -> Option<Self> {
        let sum =
            |a: &Pattern, b: &Pattern| a.iter().zip(&**b).map(|(a, b)| a.wrapping_add(b.wrapping_mul(sign))).collect();
        let rows = match (&self.rows, &other.rows) {
            (rows, None) => rows.clone(),
            (None, Some((stride, factors))) => Some((*stride, map(factors, |factor| factor.wrapping_mul(sign)))),
            (Some((stride, a)), Some((same, b))) if stride == same => Some((*stride, sum(a, b))),
            _ => return None,
        };
        Some(Self { offsets: sum(&self.offsets, &other.offsets), rows, alignment: self.alignment.min(other.alignment) })
    }

    pub fn times_uniform(&self, stride: Value) -> Option<Self> {
        let rows = Some((stride, self.offsets.clone()));
        self.rows.is_none().then(|| Self { offsets: map(&self.offsets, |_| 0), rows, alignment: self.alignment })
    }

    pub fn with_constant(&self, op: Binary, constant: u32) -> Option<Self> {
        // Base and offsets then share no bits, so a bitwise operation can treat them apart.
        let is_disjoint =
            self.rows.is_none() && self.offsets.iter().all(|offset| offset.unbounded_shr(self.alignment) == 0);
        let apply = |function: &dyn Fn(u32) -> u32, alignment: u32| Self {
            offsets: map(&self.offsets, function),
            rows: self.rows.as_ref().map(|(stride, factors)| (*stride, map(factors, function))),
            alignment: alignment.min(32),
        };
        let count = constant % 32;
        match op {
            Binary::Mul => Some(apply(&|x| x.wrapping_mul(constant), self.alignment + constant.trailing_zeros())),
            Binary::And if is_disjoint => Some(apply(&|x| x & constant, self.alignment.max(constant.trailing_zeros()))),
            Binary::LShr if is_disjoint => Some(apply(&|x| x >> count, self.alignment.saturating_sub(count))),
            _ => None,
        }
    }
}

fn map(pattern: &Pattern, function: impl Fn(u32) -> u32) -> Pattern {
    pattern.iter().map(|&x| function(x)).collect()
}
