//! Turns branches with cheap arms into selects.

use super::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::{Binary, Block, Effect, End, Function, Inst, Node, Op, Region, Unary, Values};

/// What both arms together may cost: about the price of testing a mask and sometimes mispredicting.
const MAX_COST: usize = 16;

pub fn flatten(function: &Function) -> Function {
    rewrite(function, |copier| {
        let body = &copier.old.body;
        Flatten(copier).region(body);
    })
}

struct Flatten<'a>(Copier<'a>);

impl<'a> Rewrite<'a> for Flatten<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.0
    }

    fn block(&mut self, block: &'a Block) {
        if self.joining_cost(&block.body, block, true).is_none_or(|cost| cost > MAX_COST) {
            self.copy_block(block);
            return;
        }
        let merged = self.select_results(&block.body, block);
        for (old, new) in self.0.live_phis(&block.results).into_iter().zip(merged) {
            self.set(old, new);
        }
    }
}

impl<'a> Flatten<'a> {
    /// The cost of running every path of a region, if all end at `block` and may run for any lane.
    /// What comes before the first branch runs anyway, and is free if it `leads`.
    fn joining_cost(&self, region: &Region, block: &Block, leads: bool) -> Option<usize> {
        let mut total = 0;
        for node in &region.nodes {
            total += match node {
                Node::Inst(value) if leads || !self.0.live.contains(*value) => 0,
                Node::Inst(value) => cost(&self.0.old[*value])?,
                Node::Block(inner) => self.joining_cost(&inner.body, inner, false)?,
            };
            if total > MAX_COST {
                return None;
            }
        }
        match &region.end {
            End::Exit(label, _) if *label == block.label => Some(total),
            End::Branch(branch) if !branch.likely => {
                branch.arms.iter().try_fold(total + 1, |sum, arm| Some(sum + self.joining_cost(arm, block, false)?))
            }
            _ => None,
        }
    }

    fn select_results(&mut self, region: &'a Region, block: &Block) -> Values {
        self.nodes(&region.nodes);
        let Copier { b, old, .. } = self.0;
        match &region.end {
            End::Exit(_, edge) => self.incoming(&block.results, &old[*edge]),
            End::Branch(branch) => {
                let condition = self.val(branch.condition);
                let [taken, other] = branch.arms.each_ref().map(|arm| self.select_results(arm, block));
                taken.into_iter().zip(other).map(|(x, y)| condition.select(b.val(x), b.val(y)).value).collect()
            }
            _ => unreachable!("joining_cost accepts only exits and branches"),
        }
    }
}

fn cost(inst: &Inst) -> Option<usize> {
    match inst.op {
        _ if inst.op.effect() != Effect::Pure => None,
        Op::Part(_) => Some(0),
        Op::Load(_) | Op::Unary(Unary::Sqrt) | Op::Binary(Binary::Div) => Some(6),
        Op::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem) => Some(12),
        _ => Some(1),
    }
}
