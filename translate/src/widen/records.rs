//! Finds loads of several members of one array element, which one gather of the whole element can serve.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Effect, Function, Node, OVERREAD, Op, Run, Value};
use crate::passes::live::Liveness;
use crate::shape::{Shape, Shapes};

const WORD: u32 = 4;

/// A load's place among those that it shares a gather with.
#[derive(Clone, Copy)]
pub struct Member {
    /// The first of those loads, which stands for them all.
    pub leader: Value,
    /// The record starts at the offset `element + start`.
    pub element: Value,
    pub start: u32,
    pub words: u8,
    /// Where this load's words begin in the record.
    pub first_word: usize,
}

/// What loads must have in common: a buffer, an offset but for its constant, and the element that this leads to.
type Kinship = (Value, Value, Value, u32);

pub fn find(function: &Function, shapes: &Shapes, live: &Liveness) -> FxHashMap<Value, Member> {
    let mut members = FxHashMap::default();
    // The loads of a record run under one mask, with no store between them.
    let divides = |node: &Node| !matches!(node, Node::Inst(value) if function[*value].op.effect() < Effect::Writes);
    function.body.for_each_region(&mut |region| {
        for stretch in region.nodes.split(divides) {
            let mut records = FxHashMap::<Kinship, Vec<(Value, u32, Run)>>::default();
            for node in stretch {
                if let Node::Inst(load) = *node
                    && let Op::Load(run) = function[load].op
                    && live.contains(load)
                    && let Some((kinship, constant)) = classify(function, shapes, load, run)
                {
                    records.entry(kinship).or_default().push((load, constant, run));
                }
            }
            for ((.., element, _), loads) in records {
                let start = loads.iter().map(|&(_, constant, _)| constant).min().unwrap_or(0);
                let end = loads.iter().map(|&(_, constant, run)| constant + run.bytes()).max().unwrap_or(0);
                if loads.len() > 1 && loads.iter().all(|(.., run)| run.access == loads[0].2.access) {
                    let (leader, words) = (loads[0].0, ((end - start) / WORD) as u8);
                    members.extend(loads.iter().map(|&(load, constant, _)| {
                        let first_word = ((constant - start) / WORD) as usize;
                        (load, Member { leader, element, start, words, first_word })
                    }));
                }
            }
        }
    });
    members
}

/// Offsets do not wrap within an element, so if a member is in bounds then so are those before it.
fn classify(function: &Function, shapes: &Shapes, load: Value, run: Run) -> Option<(Kinship, u32)> {
    let [base, offset, size] = function[load].args[..] else { return None };
    if run.ty.bytes() != WORD || *shapes.get(offset) == Shape::Uniform {
        return None;
    }
    let (element, constant) = function.with_constant(offset, Binary::Add).unwrap_or((offset, 0));
    let alignment = 1 << shapes.ranges[element.index()].trailing_zeros.min(OVERREAD.ilog2());
    let stride = function.with_constant(element, Binary::Mul).map_or(alignment, |(_, stride)| stride);
    let (constant, stride) = (u32::try_from(constant as i32).ok()?, u32::try_from(stride as i32).ok()?);
    // A long element is cut into records that the margin after a buffer can hold.
    let record_of = |at: u32| Some(at - at.checked_rem(stride)? % OVERREAD);
    let record = record_of(constant)?;
    let is_whole = constant.is_multiple_of(WORD) && record_of(constant + run.bytes() - 1) == Some(record);
    is_whole.then_some(((base, size, element, record), constant))
}
