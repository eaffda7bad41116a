//! The walker under every pass: it copies a function through a builder, and a pass overrides the part it changes.

use super::live::Liveness;
use crate::builder::{Builder, Val};
use crate::ir::{Block, Branch, Edge, End, File, Function, Label, Loop, Node, Op, Region, Value, Values};

/// How the names of an old function map to those of the function being built.
pub struct Copier<'a> {
    pub b: &'a Builder,
    pub old: &'a Function,
    pub live: Liveness,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<(&'a Block, Label)>>,
    files: Vec<Option<File>>,
}

impl<'a> Copier<'a> {
    pub fn new(b: &'a Builder, old: &'a Function) -> Self {
        Self {
            b,
            old,
            live: Liveness::of(old),
            values: vec![None; old.insts.len()],
            blocks: vec![None; old.label_count],
            files: vec![None; old.files.len()],
        }
    }

    pub fn lookup(&self, old: Value) -> Option<Value> {
        self.values[old.index()]
    }

    pub fn get(&mut self, old: Value) -> Value {
        let inst = &self.old[old];
        *self.values[old.index()].get_or_insert_with(|| {
            assert!(inst.op.is_global(), "{old:?} is used before it is defined");
            self.b.emit_values(inst.op.clone(), inst.ty, Values::new())
        })
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.values[old.index()] = Some(new);
    }

    /// The live ones among some old phis.
    pub fn live_phis(&self, phis: &[Value]) -> Values {
        self.live.beside(phis, phis).collect()
    }

    fn target(&self, label: Label) -> (&'a Block, Label) {
        self.blocks[label.index()].expect("an exit is inside its block")
    }
}

pub trait Rewrite<'a> {
    fn copier(&mut self) -> &mut Copier<'a>;

    fn get(&mut self, old: Value) -> Value {
        self.copier().get(old)
    }

    fn set(&mut self, old: Value, new: Value) {
        self.copier().set(old, new);
    }

    fn inst(&mut self, old: Value) {
        self.copy_inst(old);
    }

    fn block(&mut self, block: &'a Block) {
        self.copy_block(block);
    }

    fn exit(&mut self, label: Label, edge: Edge) {
        self.copy_exit(label, edge, Values::new());
    }

    fn branch(&mut self, branch: &'a Branch) {
        let (b, condition) = (self.copier().b, self.get(branch.condition));
        b.branch(condition, branch.likely, |taken| self.region(&branch.arms[usize::from(!taken)]));
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        self.copy_loop(repeated);
    }

    /// Values that a pass carries around a loop besides the loop's own: they come from here before each iteration.
    fn carried(&mut self, _repeated: &'a Loop) -> Vec<(Value, bool)> {
        Vec::new()
    }

    /// Receives the parameters that [`Self::carried`] became.
    fn receive_carried(&mut self, _repeated: &'a Loop, _params: &[Value]) {}

    fn val(&mut self, old: Value) -> Val<'a> {
        let new = self.get(old);
        self.copier().b.val(new)
    }

    /// Leaves `Repeat` and `Return` to whoever owns the region.
    fn region(&mut self, region: &'a Region) {
        self.nodes(&region.nodes);
        if self.copier().b.is_reachable() {
            match &region.end {
                End::Exit(label, edge) => self.exit(*label, *edge),
                End::Branch(branch) => self.branch(branch),
                End::Loop(repeated) => self.repeat(repeated),
                End::Repeat(_) | End::Return | End::Unreachable => {}
            }
        }
    }

    fn nodes(&mut self, nodes: &'a [Node]) {
        for node in nodes {
            match node {
                Node::Inst(value) if self.copier().live.contains(*value) => self.inst(*value),
                Node::Inst(_) => {}
                Node::Block(block) => {
                    self.block(block);
                    if !self.copier().b.is_reachable() {
                        return;
                    }
                }
            }
        }
    }

    fn copy_inst(&mut self, old: Value) {
        let Copier { b, old: function, .. } = *self.copier();
        let inst = &function[old];
        let files = &mut self.copier().files;
        let op = match inst.op {
            Op::Declare(file) => return files[file.index()] = Some(b.declare(function[file]).file),
            Op::Read(file) => Op::Read(files[file.index()].expect("a file is declared first")),
            Op::Write(file) => Op::Write(files[file.index()].expect("a file is declared first")),
            ref op => op.clone(),
        };
        let mut args = Values::from_slice(&inst.args);
        args.iter_mut().for_each(|arg| *arg = self.get(*arg));
        self.set(old, b.emit_values(op, inst.ty, args));
    }

    /// Gives the results for the extra values that were passed to [`Self::copy_exit`].
    fn copy_block(&mut self, block: &'a Block) -> Values {
        let b = self.copier().b;
        let label = b.open_block();
        self.copier().blocks[block.label.index()] = Some((block, label));
        self.region(&block.body);
        let mut results = b.close_block(label).unwrap_or_default().into_iter();
        for (old, new) in self.copier().live_phis(&block.results).into_iter().zip(&mut results) {
            self.set(old, new);
        }
        results.collect()
    }

    fn copy_exit(&mut self, label: Label, edge: Edge, extra: Values) {
        let Copier { b, old, .. } = *self.copier();
        let (block, new_label) = self.copier().target(label);
        let mut values = self.incoming(&block.results, &old[edge]);
        values.extend(extra);
        b.exit_with(new_label, values);
    }

    /// The new values that go to the live ones among `phis`.
    fn incoming(&mut self, phis: &[Value], values: &[Value]) -> Values {
        let live: Values = self.copier().live.beside(phis, values).collect();
        live.into_iter().map(|value| self.get(value)).collect()
    }

    /// The values with which a loop's body, just copied, goes round again.
    fn next_iteration(&mut self, repeated: &'a Loop) -> Option<Values> {
        match &repeated.body.end {
            End::Repeat(next) if self.copier().b.is_reachable() => Some(self.incoming(&repeated.params, next)),
            _ => None,
        }
    }

    fn copy_loop(&mut self, repeated: &'a Loop) {
        let Copier { b, old, .. } = *self.copier();
        let params = self.copier().live_phis(&repeated.params);
        let mut initial = self.incoming(&repeated.params, &repeated.initial);
        let mut wide: Vec<bool> = params.iter().map(|&param| old[param].wide).collect();
        for (value, is_wide) in self.carried(repeated) {
            initial.push(value);
            wide.push(is_wide);
        }
        b.loop_with(initial, &wide, |new_params| {
            params.iter().zip(new_params).for_each(|(&old, &new)| self.set(old, new));
            self.receive_carried(repeated, &new_params[params.len()..]);
            self.region(&repeated.body);
            let Some(mut next) = self.next_iteration(repeated) else { return new_params.into() };
            next.extend(self.carried(repeated).into_iter().map(|(value, _)| value));
            next
        });
    }
}

impl<'a> Rewrite<'a> for Copier<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        self
    }
}

/// Builds the function that replaces `old`. `pass` walks `old.body`.
pub fn rewrite(old: &Function, pass: impl FnOnce(Copier<'_>)) -> Function {
    let b = Builder::replacing(old);
    pass(Copier::new(&b, old));
    b.finish()
}

/// Copies a function unchanged, but for what the builder and liveness remove.
pub fn clean(old: &Function) -> Function {
    rewrite(old, |mut copier| copier.region(&copier.old.body))
}
