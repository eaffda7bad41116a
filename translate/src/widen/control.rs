//! Control flow under masks. See [`crate::shape`] for which exits park their lanes.

use super::{Widen, is_empty};
use crate::builder::{Val, Var};
use crate::ir::{Block, Branch, Edge, End, Label, Loop, Region, Type, Value, Values};
use crate::passes::rewrite::{Copier, Rewrite};
use crate::shape::{Shape, arm_order};

pub enum Frame<'a> {
    Block(Join<'a>),
    /// The first arm of a divergent branch, and the label after which the second runs.
    Arm(Label),
}

#[derive(Clone)]
pub struct Join<'a> {
    block: &'a Block,
    label: Label,
    /// The lanes that have come to the block's end.
    arrived: Var<'a>,
    results: Vec<(Value, Var<'a>)>,
}

impl<'a> Widen<'a> {
    pub(super) fn widen_block(&mut self, block: &'a Block) {
        let Copier { b, old, .. } = self.copier;
        let (flow, entered) = (self.shapes.block(block.label), self.mask);
        let var_for =
            |result: Value| (result, b.zeroed_var(old[result].ty, *self.shapes.get(result) == Shape::Varying));
        let results: Vec<_> = self.copier.live_phis(&block.results).into_iter().map(var_for).collect();
        let arrived = b.zeroed_var(Type::Bool, true);
        let label = b.open_block();
        self.frames.push(Frame::Block(Join { block, label, arrived, results: results.clone() }));
        self.region(&block.body);
        self.frames.pop();
        b.close_block(label);
        self.mask = if flow.loses_lanes { arrived.get() } else { entered };
        if flow.loses_lanes && flow.collects {
            self.leave_if_empty();
        }
        results.into_iter().for_each(|(result, var)| self.set(result, var.get().value));
    }

    pub(super) fn widen_exit(&mut self, label: Label, edge: Edge) {
        let Copier { b, old, .. } = self.copier;
        let join = self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Block(join) if join.block.label == label => Some(join.clone()),
            _ => None,
        });
        let (join, flow) = (join.expect("an exit is inside its block"), self.shapes.exit(edge));
        let values: Values = self.copier.live.beside(&join.block.results, &old[edge]).collect();
        for ((result, var), value) in join.results.into_iter().zip(values) {
            let value = self.shaped_like(result, value);
            let is_blended = flow.merges && *self.shapes.get(result) == Shape::Varying;
            var.set(if is_blended { self.mask.select(value, var.get()) } else { value });
        }
        join.arrived.set(if flow.merges { join.arrived.get() | self.mask } else { self.mask });
        b.exit(if flow.parks { self.next_waiting().expect("lanes that park are collected") } else { join.label });
    }

    /// Where to go when no lane is left here: the nearest place at which others may wait.
    fn next_waiting(&self) -> Option<Label> {
        self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Block(join) => self.shapes.block(join.block.label).collects.then_some(join.label),
            Frame::Arm(label) => Some(*label),
        })
    }

    /// If lanes wait nowhere, those that left went into an endless loop, so none did.
    fn leave_if_empty(&mut self) {
        if let Some(waiting) = self.next_waiting() {
            self.copier.b.exit_if(is_empty(self.mask), waiting);
        }
    }

    pub(super) fn widen_branch(&mut self, branch: &'a Branch) {
        let (b, condition, mask) = (self.copier.b, self.lanes(branch.condition), self.mask);
        if self.is_uniform(branch.condition) {
            return b.branch(condition.value, branch.likely, |taken| {
                self.mask = mask;
                self.region(&branch.arms[usize::from(!taken)]);
            });
        }
        let arm_mask = |arm: usize| mask & if arm == 0 { condition } else { !condition };
        let [first, second] = arm_order(&branch.arms);
        let after_first = b.open_block();
        self.frames.push(Frame::Arm(after_first));
        self.divergent_arm(&branch.arms[first], arm_mask(first));
        self.frames.pop();
        b.close_block(after_first);
        self.divergent_arm(&branch.arms[second], arm_mask(second));
    }

    fn divergent_arm(&mut self, arm: &'a Region, mask: Val<'a>) {
        self.mask = mask;
        let only_parks = arm.nodes.is_empty() && matches!(arm.end, End::Exit(_, edge) if self.shapes.exit(edge).parks);
        if !only_parks {
            self.leave_if_empty();
        }
        if self.copier.b.is_reachable() {
            self.region(arm);
        }
    }

    pub(super) fn widen_loop(&mut self, repeated: &'a Loop) {
        let b = self.copier.b;
        let params = self.copier.live_phis(&repeated.params);
        let carries_mask = self.shapes.loses_lanes(repeated);
        let mut wide: Vec<bool> = params.iter().map(|&param| *self.shapes.get(param) == Shape::Varying).collect();
        wide.extend(carries_mask.then_some(true));
        let incoming = |this: &mut Self, values: &[Value]| {
            let live: Values = this.copier.live.beside(&repeated.params, values).collect();
            let mut new: Values =
                params.iter().zip(live).map(|(&param, value)| this.shaped_like(param, value).value).collect();
            new.extend(carries_mask.then_some(this.mask.value));
            new
        };
        b.loop_with(incoming(self, &repeated.initial), &wide, |new_params| {
            params.iter().zip(new_params).for_each(|(&old, &new)| self.set(old, new));
            if carries_mask {
                self.mask = b.val(new_params[params.len()]);
            }
            self.region(&repeated.body);
            match &repeated.body.end {
                End::Repeat(next) if b.is_reachable() => incoming(self, next),
                _ => new_params.into(),
            }
        });
    }
}
