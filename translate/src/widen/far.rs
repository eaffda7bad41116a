//! Device addresses, which indices may move by more than a 32-bit offset could. Affine ones still give whole vectors.

use super::Widen;
use super::rows::Rows;
use crate::builder::Val;
use crate::ir::{Binary, Convert, Op, Run, Type, Value};
use crate::passes::rewrite::Rewrite;
use crate::shape::Shape;

/// A bound on the work of taking one address apart.
const MAX_TERMS: usize = 16;

/// A uniform `I64`, or a signed `I32` that is uniform or affine, and what it is multiplied by.
type Term = (Value, u64);

impl<'a> Widen<'a> {
    /// The windows that `base + offset` touches, which start at `I64` addresses.
    pub(super) fn far_rows(&mut self, run: Run, base: Value, offset: Value) -> Option<Rows<'a>> {
        let terms = self.terms(vec![(base, 1), (offset, 1)])?;
        let (b, shapes) = (self.copier.b, self.shapes);
        let (mut offsets, mut factors) = (vec![0i32; b.width() as usize], Vec::new());
        for &(value, scale) in &terms {
            let Shape::Affine(affine) = shapes.get(value) else { continue };
            factors.extend(affine.rows.as_ref().map(|(_, factors)| &factors[..]));
            for (sum, own) in offsets.iter_mut().zip(&*affine.offsets) {
                let distance = own.wrapping_sub(affine.offsets[0]).cast_signed();
                *sum = sum.checked_add(distance.checked_mul(scale.cast_signed().try_into().ok()?)?)?;
            }
        }
        Rows::find(run, bytemuck::cast_slice(&offsets), &factors, |lane| {
            let add = |sum, &(value, scale): &Term| sum + self.in_lane(value, lane).resize_signed(Type::I64) * scale;
            terms.iter().fold(b.constant(Type::I64, 0), add)
        })
    }

    /// Takes a sum apart, unless something in it is varying.
    fn terms(&self, mut pending: Vec<Term>) -> Option<Vec<Term>> {
        let (old, mut terms) = (self.copier.old, Vec::new());
        while let Some((value, scale)) = pending.pop() {
            let args = &old[value].args;
            match old[value].op {
                _ if terms.len() + pending.len() > MAX_TERMS => return None,
                _ if *self.shapes.get(value) != Shape::Varying => terms.push((value, scale)),
                _ if old[value].ty != Type::I64 => return None,
                Op::Binary(Binary::Add) => pending.extend([(args[0], scale), (args[1], scale)]),
                Op::Binary(Binary::Mul) => pending.push((args[0], scale.wrapping_mul(old.constant(args[1])?))),
                Op::Convert(Convert::SignExtend) => pending.push((args[0], scale)),
                Op::Convert(Convert::Resize) if self.shapes.ranges[args[0].index()].is_non_negative(Type::I32) => {
                    pending.push((args[0], scale));
                }
                _ => return None,
            }
        }
        Some(terms)
    }

    /// What a uniform or an affine value is in one lane.
    pub(super) fn in_lane(&mut self, old: Value, lane: usize) -> Val<'a> {
        let base = self.val(old);
        let Shape::Affine(affine) = self.shapes.get(old) else { return base };
        let across_rows = affine.rows.as_ref().map(|(stride, factors)| self.val(*stride) * factors[lane]);
        across_rows.map_or(base, |rows| base + rows) + affine.offsets[lane]
    }
}
