//! Structured control flow and calls. Each construct becomes a block, and a branch to its merge an exit from that.

use std::iter::zip;
use std::rc::Rc;

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::instruction::{Id, Instruction};
use super::item::{Class, Item};
use super::module::{Block, Function};
use super::types::Ty;
use super::{Translator, require};
use crate::ir::Label;
use crate::limits::MAX_NESTING;
use crate::storage::Place;
use crate::{Error, Result, Val};

/// One inlined copy of a function.
pub(super) struct Frame<'m, 'b> {
    pub function: &'m Function,
    /// The blocks at which the enclosing constructs end, innermost last, each with the exit that leads there.
    exits: Vec<(Id, Label)>,
    /// The temporary of each phi.
    phis: FxHashMap<Id, Place<'b>>,
    /// For each edge between two blocks, the phis that it writes and their values.
    edges: FxHashMap<(Id, Id), Vec<(&'m Instruction, Id)>>,
    result: Option<(Rc<Ty>, Place<'b>)>,
    /// What the function returns, if that is an image or a sampler, which no register can hold.
    handle: Option<Item<'b>>,
    function_end: Label,
    shader_end: Label,
}

impl Frame<'_, '_> {
    pub fn exit_to(&self, block: Id) -> Option<Label> {
        self.exits.iter().rev().find(|(end, _)| *end == block).map(|&(_, label)| label)
    }
}

impl<'m, 'b> Translator<'m, 'b> {
    pub(super) fn run_entry_point(&mut self, entry: &Instruction) -> Result<()> {
        let function = self.module.function(entry.id(1)?)?;
        entry.locate(self.b.block(|end| self.inline(function, None, end).map(drop)))
    }

    fn call(&mut self, frame: &Frame<'m, 'b>, inst: &Instruction) -> Result<()> {
        let function = self.module.function(inst.id(0)?)?;
        require(function.parameters.len() == inst.operands.len() - 1, "the number of arguments is wrong")?;
        for (&parameter, argument) in zip(&function.parameters, inst.ids(1)) {
            self.items.insert(parameter, self.item(argument)?.clone());
        }
        let ty = self.ty(inst.result_type)?;
        let place = self.temporary(&ty)?;
        match self.inline(function, Some((ty, place.clone())), frame.shader_end)? {
            _ if !self.b.is_reachable() => Ok(()),
            Some(handle) => self.define_item(inst, handle).map(drop),
            None => self.define(inst, &place.read()).map(drop),
        }
    }

    /// Gives the handle that the function returns, if it does.
    fn inline(
        &mut self,
        function: &'m Function,
        result: Option<(Rc<Ty>, Place<'b>)>,
        shader_end: Label,
    ) -> Result<Option<Item<'b>>> {
        self.spend(function.instructions().count() + function.parameters.len())?;
        self.b.block(|function_end| {
            let (phis, edges) = Default::default();
            let mut frame =
                Frame { function, exits: Vec::new(), phis, edges, result, handle: None, function_end, shader_end };
            function.variables.iter().try_for_each(|inst| inst.locate(self.variable(inst)))?;
            for block in &function.blocks {
                block.phis.iter().try_for_each(|phi| phi.locate(self.declare_phi(&mut frame, block, phi)))?;
            }
            self.walk(&mut frame, Some(function.blocks[0].label))?;
            // The variables go out of scope here, and so must every pointer to them.
            for id in function.instructions().map(|inst| inst.result).chain(function.parameters.iter().copied()) {
                self.items.remove(&id);
            }
            Ok(frame.handle)
        })
    }

    fn declare_phi(&mut self, frame: &mut Frame<'m, 'b>, block: &Block, phi: &'m Instruction) -> Result<()> {
        self.spend(phi.operands.len())?;
        frame.phis.insert(phi.result, self.temporary(&*self.ty(phi.result_type)?)?);
        for position in (0..phi.operands.len()).step_by(2) {
            frame.edges.entry((phi.id(position + 1)?, block.label)).or_default().push((phi, phi.id(position)?));
        }
        Ok(())
    }

    /// Translates from a block on, until control has left the innermost construct.
    pub(super) fn walk(&mut self, frame: &mut Frame<'m, 'b>, start: Option<Id>) -> Result<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(Error::TooLarge(format!("control flow and calls nest more than {MAX_NESTING} deep")));
        }
        let (mut next, mut steps) = (start, 0);
        while let Some(label) = next.filter(|_| self.b.is_reachable()) {
            steps += 1;
            require(steps <= frame.function.blocks.len(), "control flow has a cycle that is not a structured loop")?;
            let block = frame.function.block(label)?;
            next = match &block.merge {
                Some(merge) if merge.op == Op::LoopMerge => merge.locate(self.repeat(frame, block, merge))?,
                _ => self.block(frame, block)?,
            };
        }
        self.nesting -= 1;
        Ok(())
    }

    /// Builds `body` so that a branch to the block `end` leaves it.
    pub(super) fn construct(
        &mut self,
        frame: &mut Frame<'m, 'b>,
        end: Id,
        body: impl FnOnce(&mut Self, &mut Frame<'m, 'b>) -> Result<()>,
    ) -> Result<()> {
        self.b.block(|label| {
            frame.exits.push((end, label));
            let result = body(self, frame);
            frame.exits.pop();
            result
        })
    }

    fn repeat(&mut self, frame: &mut Frame<'m, 'b>, header: &'m Block, merge: &Instruction) -> Result<Option<Id>> {
        let (end, continuing) = (merge.id(0)?, merge.id(1)?);
        let body = |this: &mut Self, frame: &mut Frame<'m, 'b>| {
            let next = this.block(frame, header)?;
            this.walk(frame, next)
        };
        let mut result = Ok(());
        self.b.repeat(|done| {
            frame.exits.push((end, done));
            result = self.construct(frame, header.label, |this, frame| {
                this.construct(frame, continuing, body)?;
                this.walk(frame, Some(continuing).filter(|&continuing| continuing != header.label))
            });
            frame.exits.pop();
        });
        result.map(|()| self.arrive(frame, end))
    }

    /// Translates a block, with its selection if it heads one. Gives the block that follows in the same construct.
    fn block(&mut self, frame: &mut Frame<'m, 'b>, block: &'m Block) -> Result<Option<Id>> {
        for phi in &block.phis {
            phi.locate(self.define(phi, &frame.phis[&phi.result].read()))?;
        }
        for inst in &block.body {
            self.spend(1 + inst.operands.len())?;
            self.note_line(inst);
            inst.locate(match inst.op {
                Op::FunctionCall => self.call(frame, inst),
                _ => self.instruction(inst),
            })?;
            // What follows a call that never returns has no value that another block could use.
            if !self.b.is_reachable() {
                return Ok(None);
            }
        }
        self.spend(1 + block.terminator.operands.len())?;
        block.terminator.locate(match block.merge.as_ref().filter(|merge| merge.op == Op::SelectionMerge) {
            Some(merge) => self.select(frame, block, merge.id(0)?),
            None => self.terminate(frame, block),
        })
    }

    fn select(&mut self, frame: &mut Frame<'m, 'b>, header: &'m Block, end: Id) -> Result<Option<Id>> {
        self.construct(frame, end, |this, frame| {
            if header.terminator.op == Op::BranchConditional {
                return this.fork(frame, header);
            }
            let next = this.terminate(frame, header)?;
            this.walk(frame, next)
        })?;
        Ok(self.arrive(frame, end))
    }

    fn terminate(&mut self, frame: &mut Frame<'m, 'b>, block: &'m Block) -> Result<Option<Id>> {
        let inst = &block.terminator;
        match inst.op {
            Op::Branch => return self.go_to(frame, block.label, inst.id(0)?),
            Op::BranchConditional => return self.branch(frame, block),
            Op::Switch => self.switch(frame, block)?,
            Op::ReturnValue => {
                if let handle @ Item::Handle(_) = self.item(inst.id(0)?)? {
                    frame.handle = Some(handle.clone());
                } else if let Some((ty, place)) = &frame.result {
                    place.write(&self.scalars_for(inst.id(0)?, ty)?);
                }
                self.b.exit(frame.function_end);
            }
            Op::Return | Op::Unreachable => self.b.exit(frame.function_end),
            Op::Kill | Op::TerminateInvocation => {
                self.demote()?;
                self.b.exit(frame.shader_end);
            }
            other => return Err(Error::Unsupported(format!("instruction Op{other:?}"))),
        }
        Ok(None)
    }

    /// A branch that heads no selection. One side usually breaks or continues, and then the other need not nest.
    fn branch(&mut self, frame: &mut Frame<'m, 'b>, block: &'m Block) -> Result<Option<Id>> {
        let inst = &block.terminator;
        let (condition, if_true, if_false) = (self.scalar(inst.id(0)?, Class::Boolean)?, inst.id(1)?, inst.id(2)?);
        let depth = |target: Id| frame.exits.iter().rposition(|&(end, _)| end == target);
        let (leaves, far, near) = match (depth(if_true), depth(if_false)) {
            _ if if_true == if_false => return self.go_to(frame, block.label, if_true),
            (None, None) => return self.fork(frame, block).map(|()| None),
            (Some(outer), inner) if inner.is_none_or(|inner| outer < inner) => (condition, if_true, if_false),
            _ => (!condition, if_false, if_true),
        };
        self.when(leaves, |this| this.go_to(frame, block.label, far).map(drop))?;
        self.go_to(frame, block.label, near)
    }

    /// Translates both sides of a conditional branch to their ends.
    fn fork(&mut self, frame: &mut Frame<'m, 'b>, block: &'m Block) -> Result<()> {
        let inst = &block.terminator;
        let (if_true, if_false) = (inst.id(1)?, inst.id(2)?);
        let condition = self.scalar(inst.id(0)?, Class::Boolean)? | (if_true == if_false);
        let mut result = Ok(());
        self.b.either(condition, false, |taken| {
            if result.is_ok() {
                result = self
                    .go_to(frame, block.label, if taken { if_true } else { if_false })
                    .and_then(|next| self.walk(frame, next));
            }
        });
        result
    }

    pub(super) fn when(&mut self, condition: Val<'b>, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut result = Ok(());
        self.b.when(condition, || result = then(self));
        result
    }

    /// Follows an edge. Gives its target, unless that ends a construct.
    pub(super) fn go_to(&mut self, frame: &Frame<'m, 'b>, from: Id, to: Id) -> Result<Option<Id>> {
        self.write_phis(frame, from, to)?;
        Ok(self.arrive(frame, to))
    }

    fn arrive(&self, frame: &Frame<'m, 'b>, block: Id) -> Option<Id> {
        let exit = frame.exit_to(block).inspect(|&label| self.b.exit(label));
        exit.is_none().then_some(block)
    }

    pub(super) fn write_phis(&mut self, frame: &Frame<'m, 'b>, from: Id, to: Id) -> Result<()> {
        for &(phi, value) in frame.edges.get(&(from, to)).into_iter().flatten() {
            let ty = self.ty(phi.result_type)?;
            frame.phis[&phi.result].write(&phi.locate(self.scalars_for(value, &ty))?);
        }
        Ok(())
    }
}
