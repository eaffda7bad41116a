//! Instructions that belong to one stage.

use rspirv::spirv::Op;

use super::instruction::Instruction;
use super::{Translator, malformed};
use crate::{Result, Stage};

impl Translator<'_, '_> {
    pub(super) fn stage_instruction(&mut self, inst: &Instruction) -> Result<bool> {
        match inst.op {
            Op::DemoteToHelperInvocation => self.demote()?,
            Op::IsHelperInvocationEXT => {
                return self.only_in(Stage::Fragment).and_then(|()| self.define(inst, &[self.b.is_helper()]));
            }
            Op::EmitVertex => self.only_in(Stage::Geometry).map(|()| self.storage.emit_vertex())?,
            Op::EndPrimitive => self.only_in(Stage::Geometry).map(|()| self.b.end_primitive())?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn demote(&self) -> Result<()> {
        self.only_in(Stage::Fragment).map(|()| self.b.demote())
    }

    fn only_in(&self, stage: Stage) -> Result<()> {
        if self.options.stage == stage {
            Ok(())
        } else {
            Err(malformed(format!("only a {stage:?} shader may do this")))
        }
    }
}
