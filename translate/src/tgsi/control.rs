//! Control flow. Each construct becomes a block, and `BRK`, `CONT` and `RET` exits from one.

use std::cell::Cell;

use super::Translator;
use super::instruction::Instruction;
use super::opcode::Opcode;
use super::program::Statement;
use super::scanner::Parsed;
use crate::ir::Label;
use crate::limits::{MAX_NESTING, check_size};
use crate::{Stage, Type, Val};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    /// With the type of the number that is compared with zero.
    If(Type),
    Else,
    EndIf,
    BeginLoop,
    EndLoop,
    Break,
    Continue,
    Switch,
    Case,
    Default,
    EndSwitch,
    BeginSubroutine,
    EndSubroutine,
    Call,
    Return,
    End,
    Nothing,
    /// With a source, only if a channel of it is negative.
    Kill,
    Demote,
    ReadHelper,
}

impl Flow {
    /// Whether it may stand only at one place of a construct.
    pub fn is_structure(self) -> bool {
        use Flow::*;
        matches!(self, Else | EndIf | EndLoop | Case | Default | EndSwitch | BeginSubroutine | EndSubroutine)
    }
}

/// Where the instructions that leave a construct lead.
#[derive(Clone, Copy)]
struct Scope<'a> {
    on_break: Option<Label>,
    on_continue: Option<Label>,
    on_return: Label,
    shader_end: Label,
    depth: usize,
    /// Counts the statements translated, of which calls can make any number.
    spent: &'a Cell<usize>,
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn run_main(&self) -> Parsed<()> {
        self.b.block(|end| {
            let spent = &Cell::new(0);
            let scope = Scope { on_break: None, on_continue: None, on_return: end, shader_end: end, depth: 0, spent };
            self.run(&self.program.main, scope)
        })
    }

    fn run(&self, statements: &[Statement], outer: Scope) -> Parsed<()> {
        let scope = Scope { depth: outer.depth + 1, ..outer };
        statements.iter().try_for_each(|statement| {
            let inst = &statement.inst;
            scope.spent.set(scope.spent.get() + 1);
            check_size(self.b.effort(), self.b.size().max(scope.spent.get())).map_err(|error| inst.fault(error))?;
            if outer.depth > MAX_NESTING {
                return Err(inst.fault(format!("calls recurse, or nest more than {MAX_NESTING} deep")));
            }
            self.note_line(inst);
            match inst.opcode {
                Opcode::Flow(flow) => self.flow(statement, flow, scope),
                _ => self.instruction(inst),
            }
        })
    }

    fn flow(&self, statement: &Statement, flow: Flow, scope: Scope) -> Parsed<()> {
        let (b, inst) = (self.b, &statement.inst);
        let mut result = Ok(());
        match flow {
            Flow::If(ty) => b.either(self.scalar(&inst.sources[0], ty, 0)?.differs(0), false, |taken| {
                let arm = if taken { Some(statement) } else { statement.arms.first() };
                if let Some(arm) = arm.filter(|_| result.is_ok()) {
                    result = self.run(&arm.body, scope);
                }
            }),
            Flow::BeginLoop => b.repeat(|done| {
                let inner = |next| Scope { on_break: Some(done), on_continue: Some(next), ..scope };
                result = b.block(|next| self.run(&statement.body, inner(next)));
            }),
            Flow::Switch => b.block(|done| self.switch(statement, Scope { on_break: Some(done), ..scope }))?,
            Flow::Break => b.exit(scope.on_break.ok_or_else(|| inst.fault("it is in no loop or switch"))?),
            Flow::Continue => b.exit(scope.on_continue.ok_or_else(|| inst.fault("it is in no loop"))?),
            Flow::Return => b.exit(scope.on_return),
            Flow::Call => self.call(inst, scope)?,
            Flow::Kill => {
                self.require_stage(inst, Stage::Fragment)?;
                b.when(self.kills(inst)?, || {
                    b.demote();
                    b.exit(scope.shader_end);
                });
            }
            Flow::Demote => self.require_stage(inst, Stage::Fragment).map(|()| b.demote())?,
            Flow::ReadHelper => {
                self.require_stage(inst, Stage::Fragment)?;
                self.define(inst, &[b.is_helper()])?;
            }
            _ => {}
        }
        result
    }

    fn kills(&self, inst: &Instruction) -> Parsed<Val<'b>> {
        let Some(source) = inst.sources.first() else { return Ok(self.b.bool(true)) };
        Ok(self.vector(source, Type::F32)?.iter().fold(self.b.bool(false), |any, channel| any | channel.lt(0.0)))
    }

    fn call(&self, inst: &Instruction, scope: Scope) -> Parsed<()> {
        let label = inst.label.ok_or_else(|| inst.fault("it needs the number of a BGNSUB, as in `CAL :7`"))?;
        let body = self.program.subroutines.get(&label);
        let body = body.ok_or_else(|| inst.fault(format!("instruction {label}, counted from 0, is not a BGNSUB")))?;
        self.b.block(|on_return| self.run(body, Scope { on_break: None, on_continue: None, on_return, ..scope }))
    }

    /// Each case runs if the selector matches it or one before it: an invocation that broke out is no longer there.
    fn switch(&self, statement: &Statement, scope: Scope) -> Parsed<()> {
        let selector = self.scalar(&statement.inst.sources[0], Type::I32, 0)?;
        let test = |arm: &Statement| {
            arm.inst.sources.first().map(|value| Ok(selector.equals(self.scalar(value, Type::I32, 0)?))).transpose()
        };
        let tests: Vec<Option<Val>> = statement.arms.iter().map(test).collect::<Parsed<_>>()?;
        let unmatched = tests.iter().flatten().fold(self.b.bool(true), |none, &matches| none & !matches);
        let (mut enters, mut result) = (self.b.bool(false), Ok(()));
        for (arm, matches) in statement.arms.iter().zip(tests) {
            enters = enters | matches.unwrap_or(unmatched);
            self.b.when(enters, || result = self.run(&arm.body, scope));
            if result.is_err() {
                break;
            }
        }
        result
    }
}
