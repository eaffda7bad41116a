//! Puts a shader into the function that drives it.

use rustc_hash::FxHashMap;

use super::rewrite::{Copier, Rewrite};
use crate::builder::{Builder, Val, Vals};
use crate::ir::{Function, Op, Type, Value};
use crate::shader::Intrinsic;

impl Builder {
    /// Copies `function` to here, with `lower` building each intrinsic and giving its results.
    ///
    /// A function for fewer lanes runs as several subgroups side by side, and must then take no ballots.
    pub fn inline<'b>(&'b self, function: &'b Function, lower: impl FnMut(&Intrinsic, &[Val<'b>]) -> Vals<'b>) {
        let scratch = self.scratch(function.scratch_size).value;
        let mut inliner = Inliner { copier: Copier::new(self, function), scratch, lower, parts: FxHashMap::default() };
        self.block(|_| inliner.region(&function.body));
    }
}

struct Inliner<'b, L> {
    copier: Copier<'b>,
    /// The memory that stands for the function's own scratch memory.
    scratch: Value,
    lower: L,
    parts: FxHashMap<Value, Vals<'b>>,
}

impl<'b, L: FnMut(&Intrinsic, &[Val<'b>]) -> Vals<'b>> Rewrite<'b> for Inliner<'b, L> {
    fn copier(&mut self) -> &mut Copier<'b> {
        &mut self.copier
    }

    fn get(&mut self, old: Value) -> Value {
        let Copier { b, old: function, .. } = self.copier;
        match &function[old].op {
            Op::Lanes(lanes) if lanes.len() != b.width() as usize => {
                b.per_lane(function[old].ty, |lane| lanes[lane as usize % lanes.len()]).value
            }
            Op::Scratch => self.scratch,
            _ => self.copier.get(old),
        }
    }

    fn inst(&mut self, old: Value) {
        let inst = &self.copier.old[old];
        match &inst.op {
            Op::Intrinsic(intrinsic) => {
                let args: Vals = inst.args.iter().map(|&arg| self.val(arg)).collect();
                let results = (self.lower)(intrinsic, &args);
                if inst.ty == Type::Void {
                    self.parts.insert(old, results);
                } else {
                    self.set(old, results[0].bitcast(inst.ty).value);
                }
            }
            Op::ReadLane if self.copier.b.width() != self.copier.old.width => {
                let (within, source) = (self.copier.old.width - 1, self.val(inst.args[0]));
                let lane = (self.val(inst.args[1]) & within) | (source.b.lane() & !within);
                self.set(old, source.read_lane(lane).value);
            }
            Op::Part(index) if self.parts.contains_key(&inst.args[0]) => {
                let part = self.parts[&inst.args[0]][usize::from(*index)];
                self.set(old, part.bitcast(inst.ty).value);
            }
            _ => self.copy_inst(old),
        }
    }
}
