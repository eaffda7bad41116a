//! Finds the values that something depends on. Copying a function leaves out the rest.

use crate::ir::{Effect, End, Function, Node, Op, Value};

pub struct Liveness(Vec<bool>);

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let mut incoming: Vec<(Value, Value)> = Vec::new();
        let mut results: Vec<&[Value]> = vec![&[]; function.label_count];
        let mut pending = Vec::new();
        let mut is_read = vec![false; function.files.len()];
        function.for_each_inst(|inst| {
            if let Op::Read(file) = inst.op {
                is_read[file.index()] = true;
            }
        });
        let has_effect = |value: Value| match &function[value].op {
            Op::Declare(file) | Op::Write(file) => is_read[file.index()],
            op => op.effect() == Effect::Writes,
        };
        function.body.for_each_region(&mut |region| {
            for node in &region.nodes {
                match node {
                    Node::Inst(value) => pending.extend(has_effect(*value).then_some(*value)),
                    Node::Block(block) => results[block.label.index()] = &block.results,
                }
            }
            let mut feed =
                |phis: &[Value], values: &[Value]| incoming.extend(phis.iter().copied().zip(values.iter().copied()));
            match &region.end {
                End::Exit(label, edge) => feed(results[label.index()], &function[*edge]),
                End::Branch(branch) => pending.push(branch.condition),
                End::Loop(repeated) => {
                    feed(&repeated.params, &repeated.initial);
                    if let End::Repeat(next) = &repeated.body.end {
                        feed(&repeated.params, next);
                    }
                }
                End::Repeat(_) | End::Return | End::Unreachable => {}
            }
        });
        incoming.sort_unstable();

        let mut live = vec![false; function.insts.len()];
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut live[value.index()], true) {
                continue;
            }
            pending.extend(&function[value].args);
            if function[value].op == Op::Phi {
                let from = &incoming[incoming.partition_point(|&(phi, _)| phi < value)..];
                pending.extend(from.iter().take_while(|&&(phi, _)| phi == value).map(|&(_, source)| source));
            }
        }
        Self(live)
    }

    pub fn contains(&self, value: Value) -> bool {
        self.0[value.index()]
    }

    /// The entries of `values` that stand beside a live phi.
    pub fn beside<'a>(&'a self, phis: &'a [Value], values: &'a [Value]) -> impl Iterator<Item = Value> + 'a {
        phis.iter().zip(values).filter(|(phi, _)| self.contains(**phi)).map(|(_, value)| *value)
    }
}
