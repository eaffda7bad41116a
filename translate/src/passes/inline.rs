//! Puts a shader into the function that drives it.

use rustc_hash::FxHashMap;

use super::rewrite::{Copier, Rewrite};
use crate::builder::{Builder, Val, Vals};
use crate::ir::{Function, Op, Type, Value};
use crate::shader::Intrinsic;

impl Builder {
    /// Copies `function` to here, with `lower` building each intrinsic and giving its results.
    pub fn inline<'b>(&'b self, function: &'b Function, lower: impl FnMut(&Intrinsic, &[Val<'b>]) -> Vals<'b>) {
        let mut inliner = Inliner { copier: Copier::new(self, function), lower, parts: FxHashMap::default() };
        self.block(|_| inliner.region(&function.body));
    }
}

struct Inliner<'b, L> {
    copier: Copier<'b>,
    lower: L,
    parts: FxHashMap<Value, Vals<'b>>,
}

impl<'b, L: FnMut(&Intrinsic, &[Val<'b>]) -> Vals<'b>> Rewrite<'b> for Inliner<'b, L> {
    fn copier(&mut self) -> &mut Copier<'b> {
        &mut self.copier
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
            Op::Part(index) if self.parts.contains_key(&inst.args[0]) => {
                let part = self.parts[&inst.args[0]][usize::from(*index)];
                self.set(old, part.bitcast(inst.ty).value);
            }
            _ => self.copy_inst(old),
        }
    }
}
