//! Unrolls loops whose number of iterations is known, so that array indices become constants.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::{End, Function, Label, Loop, Node, Op, Region, Value, eval};
use crate::shader::Intrinsic;

/// Instructions that one unrolled loop, with the loops inside it, may grow to.
const BUDGET: usize = 400;
/// The same for a loop that indexes registers, which then leave memory.
const INDEXING_BUDGET: usize = 3000;
/// What an image access counts as: the driver expands it.
const IMAGE_COST: usize = 60;
/// Instructions that unrolling may add to a whole function.
const FUNCTION_BUDGET: usize = 20_000;
/// Steps that the trials of all a function's loops may take.
const TRIAL_BUDGET: usize = 1 << 22;

pub fn unroll(function: &Function) -> Function {
    rewrite(function, |copier| {
        let body = &copier.old.body;
        Unroll { copier, steps: 0 }.region(body);
    })
}

struct Unroll<'a> {
    copier: Copier<'a>,
    steps: usize,
}

impl<'a> Rewrite<'a> for Unroll<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        let Some(iterations) = self.iterations(repeated) else { return self.copy_loop(repeated) };
        let params = self.copier.live_phis(&repeated.params);
        let mut values = Some(self.incoming(&repeated.params, &repeated.initial));
        for _ in 0..iterations {
            let Some(current) = values else { break };
            params.iter().zip(current).for_each(|(&old, new)| self.set(old, new));
            self.region(&repeated.body);
            values = self.next_iteration(repeated);
        }
    }
}

impl Unroll<'_> {
    /// How many times the body starts at most, if the loop is worth unrolling.
    fn iterations(&mut self, repeated: &Loop) -> Option<usize> {
        if self.copier.b.size() > self.copier.old.insts.len() + FUNCTION_BUDGET || self.steps > TRIAL_BUDGET {
            return None;
        }
        let mut trial = Trial {
            copier: &self.copier,
            known: FxHashMap::default(),
            exits: FxHashMap::default(),
            cost: 0,
            steps: 0,
            counters: FxHashSet::default(),
            indexes_registers: false,
        };
        trial.counters.extend(&repeated.params);
        let iterations = trial.repeat(repeated);
        self.steps += trial.steps;
        iterations
    }
}

/// Runs a loop on the values that are constant, taking both sides of any other branch.
struct Trial<'t, 'a> {
    copier: &'t Copier<'a>,
    known: FxHashMap<Value, Option<u64>>,
    /// What the exits so far agree to hand to each block.
    exits: FxHashMap<Label, SmallVec<[Option<u64>; 4]>>,
    /// Instructions that would remain.
    cost: usize,
    steps: usize,
    /// The values that follow from the parameters of the loop on trial.
    counters: FxHashSet<Value>,
    indexes_registers: bool,
}

impl Trial<'_, '_> {
    fn get(&self, value: Value) -> Option<u64> {
        let outside = || self.copier.lookup(value).and_then(|new| self.copier.b.val(new).constant());
        self.known.get(&value).copied().unwrap_or_else(|| self.copier.old.constant(value).or_else(outside))
    }

    fn is_over_budget(&self) -> bool {
        self.cost > if self.indexes_registers { INDEXING_BUDGET } else { BUDGET } || self.steps > 8 * INDEXING_BUDGET
    }

    fn assign(&mut self, phis: &[Value], values: &[Value]) -> bool {
        let constants: Vec<_> = values.iter().map(|&value| self.get(value)).collect();
        let changed = phis.iter().zip(&constants).any(|(phi, constant)| self.known.get(phi) != Some(constant));
        self.known.extend(phis.iter().copied().zip(constants));
        changed
    }

    fn repeat(&mut self, repeated: &Loop) -> Option<usize> {
        self.assign(&repeated.params, &repeated.initial);
        for iterations in 1.. {
            self.steps += 1;
            (!self.is_over_budget()).then_some(())?;
            let reaches_end = self.region(&repeated.body)?;
            match &repeated.body.end {
                End::Repeat(next) if reaches_end => self.assign(&repeated.params, next).then_some(())?,
                _ => return Some(iterations),
            }
        }
        None
    }

    /// Whether control may reach the region's terminator; nothing if the trial has failed.
    fn region(&mut self, region: &Region) -> Option<bool> {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => self.inst(*value)?,
                Node::Block(block) => {
                    self.region(&block.body)?;
                    let Some(results) = self.exits.remove(&block.label) else { return Some(false) };
                    self.known.extend(block.results.iter().copied().zip(results));
                }
            }
        }
        match &region.end {
            End::Exit(label, edge) => {
                let values: SmallVec<_> = self.copier.old[*edge].iter().map(|&value| self.get(value)).collect();
                let agreed = self.exits.entry(*label).or_insert_with(|| values.clone());
                agreed.iter_mut().zip(values).for_each(|(so_far, new)| *so_far = so_far.filter(|_| *so_far == new));
            }
            End::Branch(branch) => match self.get(branch.condition) {
                Some(taken) => _ = self.region(&branch.arms[usize::from(taken == 0)])?,
                None => {
                    self.cost += 4;
                    branch.arms.iter().try_for_each(|arm| self.region(arm).map(drop))?;
                }
            },
            End::Loop(inner) => _ = self.repeat(inner)?,
            End::Repeat(_) | End::Return | End::Unreachable => {}
        }
        Some(true)
    }

    fn inst(&mut self, value: Value) -> Option<()> {
        let old = self.copier.old;
        let inst = &old[value];
        let args: Option<SmallVec<[u64; 3]>> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        let operand = inst.args.first().map_or(inst.ty, |&first| old[first].ty);
        let constant = args.and_then(|args| eval::arithmetic(&inst.op, inst.ty, operand, &args));
        self.known.insert(value, constant);
        if inst.args.iter().any(|arg| self.counters.contains(arg)) {
            self.counters.insert(value);
        }
        self.steps += 1;
        self.cost += match &inst.op {
            _ if constant.is_some() || !self.copier.live.contains(value) => 0,
            Op::Read(_) | Op::Write(_) if self.get(inst.args[0]).is_some() => {
                self.indexes_registers |= self.counters.contains(&inst.args[0]);
                0
            }
            Op::Part(_) => 0,
            Op::Load(_) | Op::Store(_) => 3,
            Op::Intrinsic(Intrinsic::Image(_)) | Op::Barrier => IMAGE_COST,
            _ => 1,
        };
        (!self.is_over_budget()).then_some(())
    }
}
