//! Regions, phi nodes and the choice of emitter for each instruction.

use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValue, IntValue, PhiValue};
use inkwell::{AtomicOrdering, IntPredicate};

use super::{Built, Emitter, Llvm};
use crate::ir::{Block, Branch, End, Label, Loop, Node, Op, Region, Value};

#[derive(Clone)]
pub struct Join<'c> {
    label: Option<Label>,
    target: BasicBlock<'c>,
    phis: Vec<PhiValue<'c>>,
}

/// The switch by which a subgroup gets back to its barrier. It is built last, when all of them are known.
pub struct Resume<'c> {
    from: BasicBlock<'c>,
    point: IntValue<'c>,
    start: BasicBlock<'c>,
    cases: Vec<(IntValue<'c>, BasicBlock<'c>)>,
    /// Where a subgroup goes to let the next one run.
    suspend: BasicBlock<'c>,
}

impl<'c> Emitter<'c> {
    pub fn region(&mut self, region: &Region) -> Built<()> {
        for node in &region.nodes {
            match node {
                Node::Inst(value) => self.inst(*value)?,
                Node::Block(block) => self.block(block)?,
            }
        }
        let operands = region.end.operands(self.function);
        match &region.end {
            End::Exit(label, _) => self.jump(Some(*label), operands),
            End::Repeat(_) => self.jump(None, operands),
            End::Branch(branch) => self.branch(branch),
            End::Loop(repeated) => self.repeat(repeated),
            End::Return => self.builder.build_return(None).map(drop),
            End::Unreachable => self.builder.build_unreachable().map(drop),
        }
    }

    /// Makes a place to jump to: the end of a block, or with no label the start of a loop.
    fn open_join(&mut self, label: Option<Label>, phis: &[Value]) -> Built<BasicBlock<'c>> {
        let (here, target) = (self.current_block(), self.new_block());
        self.builder.position_at_end(target);
        let mut join = Join { label, target, phis: Vec::new() };
        for &value in phis {
            let phi =
                self.builder.build_phi(self.value_type(self.function[value].ty, self.function[value].wide), "")?;
            self.values[value.index()] = Some(phi.as_basic_value());
            join.phis.push(phi);
        }
        self.builder.position_at_end(here);
        self.joins.push(join);
        Ok(target)
    }

    fn jump(&mut self, label: Option<Label>, values: &[Value]) -> Built<()> {
        let join = self.joins.iter().rfind(|join| join.label == label).expect("a jump is inside its target").clone();
        for (phi, &value) in join.phis.iter().zip(values) {
            let incoming = self.get_as(value, phi.as_basic_value().is_vector_value())?;
            phi.add_incoming(&[(&incoming as &dyn BasicValue, self.current_block())]);
        }
        self.builder.build_unconditional_branch(join.target).map(drop)
    }

    fn block(&mut self, block: &Block) -> Built<()> {
        let end = self.open_join(Some(block.label), &block.results)?;
        self.region(&block.body)?;
        self.joins.pop();
        self.builder.position_at_end(end);
        Ok(())
    }

    fn repeat(&mut self, repeated: &Loop) -> Built<()> {
        let start = self.open_join(None, &repeated.params)?;
        self.jump(None, &repeated.initial)?;
        self.builder.position_at_end(start);
        self.region(&repeated.body)?;
        self.joins.pop();
        Ok(())
    }

    fn branch(&mut self, branch: &Branch) -> Built<()> {
        let starts = [self.new_block(), self.new_block()];
        let condition = self.get(branch.condition)?.into_int_value();
        let jump = self.builder.build_conditional_branch(condition, starts[0], starts[1])?;
        if branch.likely {
            let weights =
                [self.context.metadata_string("branch_weights").into(), self.int(2000).into(), self.int(1).into()];
            jump.set_metadata(self.context.metadata_node(&weights), self.context.get_kind_id("prof"))
                .expect("it is a node");
        }
        let was_cold = self.is_cold;
        for ((start, arm), is_cold) in starts.into_iter().zip(&branch.arms).zip([false, branch.likely]) {
            self.builder.position_at_end(start);
            self.is_cold = was_cold || is_cold;
            self.region(arm)?;
        }
        self.is_cold = was_cold;
        Ok(())
    }

    /// Builds a loop over the lanes in which `mask` holds, lowest first.
    pub fn for_each_lane(&self, mask: Llvm<'c>, body: impl FnOnce(IntValue<'c>) -> Built<()>) -> Built<()> {
        let (builder, before, all) = (&self.builder, self.current_block(), self.mask_bits(mask)?.into_int_value());
        let (each, after, none) = (self.new_block(), self.new_block(), all.get_type().const_zero());
        builder.build_conditional_branch(builder.build_int_compare(IntPredicate::NE, all, none, "")?, each, after)?;
        builder.position_at_end(each);
        let phi = builder.build_phi(all.get_type(), "")?;
        let (left, is_never_zero) = (phi.as_basic_value().into_int_value(), self.context.bool_type().const_all_ones());
        let lane = self.intrinsic("llvm.cttz", &[all.get_type().into()], &[left.into(), is_never_zero.into()])?;
        body(builder.build_int_truncate(lane.into_int_value(), self.context.i32_type(), "")?)?;
        let rest = builder.build_and(left, builder.build_int_add(left, all.get_type().const_all_ones(), "")?, "")?;
        phi.add_incoming(&[(&all, before), (&rest, each)]);
        builder.build_conditional_branch(builder.build_int_compare(IntPredicate::NE, rest, none, "")?, each, after)?;
        builder.position_at_end(after);
        Ok(())
    }

    fn inst(&mut self, value: Value) -> Built<()> {
        let inst = &self.function[value];
        let result = match inst.op {
            Op::Part(index) => self.parts[&inst.args[0]][usize::from(index)],
            Op::Load(_) | Op::LoadRows(..) | Op::Gather(_) => {
                let parts = self.load(inst)?;
                self.parts.insert(value, parts);
                return Ok(());
            }
            Op::Store(_) | Op::StoreRows(..) | Op::Scatter(_) => return self.store(inst),
            Op::Atomic(op, _) => self.atomic(op, inst)?,
            Op::Clock => self.intrinsic("llvm.readcyclecounter", &[], &[])?,
            Op::Fence => return self.builder.build_fence(AtomicOrdering::AcquireRelease, false, "").map(drop),
            // One that was not cut has no other subgroup to wait for.
            Op::Barrier => return Ok(()),
            Op::Prefetch => return self.prefetch(inst),
            Op::Call => return self.call(inst),
            Op::Resume { .. } => {
                let (from, start, point) =
                    (self.current_block(), self.new_block(), self.get(inst.args[0])?.into_int_value());
                let suspend = self.joins.last().expect("a resume stands in a block").target;
                self.resume = Some(Resume { from, point, start, cases: Vec::new(), suspend });
                self.builder.position_at_end(start);
                return Ok(());
            }
            Op::ResumePoint(point) => {
                let case = (self.int(point), self.new_block());
                let resume = self.resume.as_mut().expect("a resume point follows the resume");
                resume.cases.push(case);
                self.builder.build_unconditional_branch(resume.suspend)?;
                self.builder.position_at_end(case.1);
                return Ok(());
            }
            Op::MaskBits | Op::LaneBit | Op::ReadLane => self.across_lanes(inst)?,
            _ => self.arithmetic(inst)?,
        };
        self.values[value.index()] = Some(result);
        Ok(())
    }

    pub fn finish_resume(&mut self) -> Built<()> {
        let Some(resume) = self.resume.take() else { return Ok(()) };
        self.builder.position_at_end(resume.from);
        self.builder.build_switch(resume.point, resume.start, &resume.cases).map(drop)
    }
}
