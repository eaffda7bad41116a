//! Loops in which each lane walks its own stretch of a buffer, as over the rows of a matrix.
//!
//! The CPU does not foresee the reads of a gather. The next subgroup's stretches mostly follow the last lane's, so they
//! are fetched meanwhile, at the rate at which this subgroup reads.

use rustc_hash::FxHashMap;

use super::Widen;
use super::memory::Place;
use crate::ir::{Access, Binary, End, Function, Value};

const CACHE_LINE: u64 = 64;
/// In each iteration. A longer step is not a walk.
const MAX_LINES: u64 = 4;

/// The loop parameters that grow by a constant, each with its first value and that step.
pub type Counters = FxHashMap<Value, (Value, u64)>;

pub fn counters(function: &Function) -> Counters {
    let mut counters = Counters::default();
    function.body.for_each_region(&mut |region| {
        let End::Loop(repeated) = &region.end else { return };
        let End::Repeat(next) = &repeated.body.end else { return };
        for ((&param, &initial), &next) in repeated.params.iter().zip(&repeated.initial).zip(next) {
            let step = function.with_constant(next, Binary::Add).filter(|&(from, _)| from == param);
            counters.extend(step.map(|(_, step)| (param, (initial, step))));
        }
    });
    counters
}

impl<'a> Widen<'a> {
    /// For a load that is about to be gathered from `offset`.
    pub(super) fn prefetch_walk(&mut self, place: &Place<'a>, offset: Value) -> Option<()> {
        let (old, width) = (self.copier.old, self.copier.b.width());
        let scaled = old.with_constant(offset, Binary::Add).map_or(offset, |(rest, _)| rest);
        let (index, scale) = old.with_constant(scaled, Binary::Mul)?;
        let terms = old.binary(index, Binary::Add).map_or([index; 2], <[Value; 2]>::from);
        let (counter, &(initial, step)) = terms.into_iter().find_map(|term| Some((term, self.counters.get(&term)?)))?;
        let lines = step.checked_mul(scale)?.checked_mul(width.into())?.div_ceil(CACHE_LINE);
        (lines <= MAX_LINES && place.is_shared && place.run.access != Access::Local).then_some(())?;
        let progress = (self.lanes(counter) - self.lanes(initial)) * scale;
        let ahead = (place.offset + progress * (width - 1)).read_lane(width - 1);
        (1..=lines).for_each(|line| place.buffer.prefetch(ahead + line * CACHE_LINE));
        Some(())
    }
}
