//! Turns code for one invocation into code for a subgroup: vectors, masks and uniform branches only.
//!
//! Every region runs with at least one lane active. Arithmetic runs on all lanes; only effects are masked.

mod atomics;
mod barriers;
mod control;
mod far;
mod files;
mod instructions;
mod memory;
mod records;
mod rows;
mod walks;
mod window;

use self::instructions::Widen;
use crate::ir::{Function, Op, Type};
use crate::limits::{self, MAX_SCRATCH_SIZE};
use crate::passes::rewrite::{Rewrite, clean, rewrite};
use crate::passes::{optimize, to_ssa, verified};
use crate::shape::Shapes;
use crate::{Result, Val};

/// An optimised function, with the shape of each value. It prints as its IR.
pub struct Shaped {
    function: Function,
    shapes: Shapes,
}

impl Shaped {
    pub fn new(function: &Function) -> Result<Self> {
        let function = optimize(function)?;
        Ok(Self { shapes: Shapes::of(&function), function })
    }

    pub fn widen(&self) -> Result<Function> {
        let tidy = |function: &Function| to_ssa(function).map(|function| verified("clean", clean(&function)));
        let mut wide = tidy(&rewrite(&self.function, |copier| {
            let body = &copier.old.body;
            Widen::new(copier, &self.shapes).region(body);
        }))?;
        if let Some(cut) = barriers::cut(&wide)? {
            wide = tidy(&cut)?;
        }
        limits::check(wide.scratch_size as usize, MAX_SCRATCH_SIZE as usize, "bytes of arrays")?;
        Ok(wide)
    }
}

impl std::fmt::Display for Shaped {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.function.annotated(|value| Some(self.shapes.get(value).to_string())))
    }
}

fn mask_bits(mask: Val<'_>) -> Val<'_> {
    mask.b.emit(Op::MaskBits, Type::I64, &[mask])
}

fn is_empty(mask: Val<'_>) -> Val<'_> {
    mask_bits(mask).equals(0)
}

fn is_full(mask: Val<'_>) -> Val<'_> {
    mask_bits(mask).equals(u64::MAX >> (64 - mask.b.width()))
}
