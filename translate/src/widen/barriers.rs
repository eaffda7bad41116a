//! A workgroup runs on one thread. Its subgroups take turns, each running from one barrier to the next.
//!
//! Cutting gives each value that lives across a barrier a slot in its subgroup's frame: stored where it is defined,
//! and loaded after the barrier. No register then crosses a barrier, so a plain jump resumes there.

use rustc_hash::FxHashMap;

use super::mask_bits;
use crate::builder::{Buffer, Builder, Val, Var};
use crate::error::Result;
use crate::ir::{Access, End, Function, Inst, Node, Op, Region, Type, Value};
use crate::limits::{self, MAX_VALUES_AT_BARRIERS};
use crate::passes::rewrite::{Copier, Rewrite, rewrite};

/// Where a subgroup resumes once it has ended.
const FINISHED: u32 = u32::MAX;

impl Builder {
    /// Runs `body` for each subgroup of a workgroup. Barriers may stand only in here, and `has_barriers` says if any do.
    pub fn each_subgroup<'b>(&'b self, subgroups: u32, has_barriers: bool, body: impl FnOnce(Val<'b>)) {
        let each = |body: &mut dyn FnMut(Val<'b>)| match subgroups {
            1 => body(self.u32(0)),
            _ => self.for_range(self.u32(0), subgroups, 1, |index| body(index.umin(subgroups - 1))),
        };
        let mut body = Some(body);
        let mut run = |subgroup: Val<'b>| _ = body.take().map(|body| body(subgroup));
        if !has_barriers || subgroups == 1 {
            return each(&mut run);
        }
        let points = self.scratch(subgroups * 4);
        let point_of = |subgroup: Val<'b>| Buffer::unbounded(points + (subgroup * 4).resize(Type::I64), Access::Local);
        each(&mut |subgroup| point_of(subgroup).store(0, &[self.u32(0)]));
        self.repeat(|done| {
            let common_bits = self.var(self.u32(FINISHED));
            each(&mut |subgroup| {
                let saved = point_of(subgroup);
                let point = saved.load(Type::I32, 0);
                self.when(point.differs(FINISHED), || {
                    self.emit(Op::Resume { subgroups }, Type::Void, &[point, subgroup, saved.base]);
                    run(subgroup);
                    saved.store(0, &[self.u32(FINISHED)]);
                });
                common_bits.set(common_bits.get() & saved.load(Type::I32, 0));
            });
            self.exit_if(common_bits.get().equals(FINISHED), done);
        });
    }
}

/// Gives nothing for a function with no subgroups that take turns.
pub fn cut(function: &Function) -> Result<Option<Function>> {
    let mut lives = Lives {
        function,
        now: 0,
        started: false,
        spans: FxHashMap::default(),
        in_scope: Vec::new(),
        barriers: Vec::new(),
        held: 0,
        parts: FxHashMap::default(),
    };
    lives.region(&function.body, &[]);
    limits::check(lives.held, MAX_VALUES_AT_BARRIERS, "values are in scope at its barriers")?;
    Ok(lives.started.then(|| {
        rewrite(function, |copier| {
            let Copier { b, old, .. } = copier;
            b.pin_code();
            Cut { copier, lives: &lives, slots: FxHashMap::default(), saved_point: None, points: 0 }.region(&old.body);
        })
    }))
}

/// When each value after the `Resume` is defined and last needed, counting in program order.
struct Lives<'f> {
    function: &'f Function,
    now: usize,
    started: bool,
    spans: FxHashMap<Value, (usize, usize)>,
    in_scope: Vec<Value>,
    /// The time of each barrier, and the values in scope there.
    barriers: Vec<(usize, Vec<Value>)>,
    /// How many values that makes. Past the limit, no more barriers are kept.
    held: usize,
    /// The parts of each instruction with several results. They count as defined with it.
    parts: FxHashMap<Value, Vec<Value>>,
}

impl Lives<'_> {
    fn define(&mut self, values: &[Value]) {
        if self.started {
            self.spans.extend(values.iter().map(|&value| (value, (self.now, self.now))));
            self.in_scope.extend(values);
        }
    }

    fn uses(&mut self, values: &[Value]) {
        self.now += 1;
        for value in values {
            self.spans.entry(*value).and_modify(|(_, last)| *last = self.now);
        }
    }

    fn region(&mut self, region: &Region, params: &[Value]) {
        let outer = self.in_scope.len();
        self.define(params);
        for node in &region.nodes {
            match node {
                Node::Inst(value) => self.inst(*value),
                Node::Block(block) => {
                    self.region(&block.body, &[]);
                    self.define(&block.results);
                }
            }
        }
        self.uses(region.end.operands(self.function));
        if let End::Loop(repeated) = &region.end {
            let start = self.now;
            self.now += 1;
            self.region(&repeated.body, &repeated.params);
            // What a loop uses from outside, it needs again on each iteration.
            let used: Vec<Value> = self.in_scope.iter().copied().filter(|value| self.spans[value].1 > start).collect();
            self.uses(&used);
        } else {
            region.end.regions().iter().for_each(|arm| self.region(arm, &[]));
        }
        self.in_scope.truncate(outer);
    }

    fn inst(&mut self, value: Value) {
        let inst = &self.function[value];
        self.uses(&inst.args);
        match inst.op {
            Op::Resume { .. } => self.started = true,
            Op::Barrier => {
                self.held += self.in_scope.len();
                if self.held <= MAX_VALUES_AT_BARRIERS {
                    self.barriers.push((self.now, self.in_scope.clone()));
                }
            }
            Op::Part(_) => {
                let whole = inst.args[0];
                self.parts.entry(whole).or_default().push(value);
                if let Some(&(defined, _)) = self.spans.get(&whole) {
                    self.define(&[value]);
                    self.barriers
                        .iter_mut()
                        .filter(|(time, _)| *time > defined)
                        .for_each(|(_, scope)| scope.push(value));
                }
            }
            _ => self.define(&[value]),
        }
    }

    fn across(&self, barrier: usize) -> impl Iterator<Item = Value> {
        let (time, in_scope) = &self.barriers[barrier];
        in_scope.iter().copied().filter(|value| self.spans[value].1 > *time && self.function[*value].ty != Type::Void)
    }
}

#[derive(Clone, Copy)]
struct Slot<'a> {
    frame: Val<'a>,
    offset: u32,
    var: Var<'a>,
}

struct Cut<'a, 'l> {
    copier: Copier<'a>,
    lives: &'l Lives<'l>,
    slots: FxHashMap<Value, Slot<'a>>,
    saved_point: Option<Buffer<'a>>,
    points: u32,
}

impl<'a> Rewrite<'a> for Cut<'a, '_> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn get(&mut self, old: Value) -> Value {
        self.slots.get(&old).map_or_else(|| self.copier.get(old), |slot| slot.var.get().value)
    }

    fn set(&mut self, old: Value, new: Value) {
        let Some(slot) = self.slots.get(&old) else { return self.copier.set(old, new) };
        slot.var.set(self.copier.b.val(new));
        slot.store(&self.copier.old[old], self.copier.b.val(new));
    }

    fn inst(&mut self, value: Value) {
        let Copier { b, old, .. } = self.copier;
        match old[value].op {
            Op::Part(_) => return,
            Op::Resume { subgroups } => {
                let subgroup = self.val(old[value].args[1]);
                self.lay_out_frames(subgroup, subgroups);
                self.saved_point = Some(Buffer::unbounded(self.val(old[value].args[2]), Access::Local));
            }
            Op::Barrier => {
                self.points += 1;
                self.saved_point.expect("a barrier follows the resume").store(0, &[b.u32(self.points)]);
                b.emit(Op::ResumePoint(self.points), Type::Void, &[]);
                for live in self.lives.across(self.points as usize - 1) {
                    self.slots[&live].var.set(self.slots[&live].load(&old[live]));
                }
                return;
            }
            _ => {}
        }
        self.copy_inst(value);
        self.lives.parts.get(&value).into_iter().flatten().for_each(|&part| self.copy_inst(part));
    }
}

impl<'a> Cut<'a, '_> {
    fn lay_out_frames(&mut self, subgroup: Val<'a>, subgroups: u32) {
        let Copier { b, old, .. } = self.copier;
        let size = |value: Value| {
            if old[value].wide && old[value].ty != Type::Bool { old[value].ty.bytes() * b.width() } else { 8 }
        };
        let mut crossing: Vec<Value> =
            (0..self.lives.barriers.len()).flat_map(|barrier| self.lives.across(barrier)).collect();
        crossing.sort_unstable_by_key(|&value| (std::cmp::Reverse(size(value)), value));
        crossing.dedup();
        let frame_size = crossing.iter().map(|&value| size(value)).sum::<u32>().next_multiple_of(64);
        let frame = b.scratch(frame_size.saturating_mul(subgroups)) + (subgroup * frame_size).resize(Type::I64);
        let mut offset = 0;
        for value in crossing {
            self.slots.insert(value, Slot { frame, offset, var: b.zeroed_var(old[value].ty, old[value].wide) });
            offset += size(value);
        }
    }
}

impl<'a> Slot<'a> {
    fn store(self, inst: &Inst, value: Val<'a>) {
        let frame = Buffer::unbounded(self.frame, Access::Local);
        match (inst.ty, inst.wide) {
            (Type::Bool, true) => frame.store(self.offset, &[mask_bits(value)]),
            (Type::Bool, false) => frame.store(self.offset, &[value.resize(Type::I64)]),
            (_, true) => value.b.store_rows(&[self.frame + self.offset], value, value.b.bool(true)),
            (_, false) => frame.store(self.offset, &[value]),
        }
    }

    fn load(self, inst: &Inst) -> Val<'a> {
        let frame = Buffer::unbounded(self.frame, Access::Local);
        match (inst.ty, inst.wide) {
            (Type::Bool, true) => frame.load(Type::I64, self.offset).lane_bit(),
            (Type::Bool, false) => frame.load(Type::I64, self.offset).differs(0),
            (ty, true) => self.frame.b.load_rows(ty, Access::Local, &[self.frame + self.offset]),
            (ty, false) => frame.load(ty, self.offset),
        }
    }
}
