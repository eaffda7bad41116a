//! Instructions that belong to one stage.

use rspirv::spirv::{Decoration, Op};

use super::instruction::{Id, Instruction};
use super::types::{Kind, Ty};
use super::{Translator, feedback, malformed};
use crate::frontend::ImageType;
use crate::{Binding, Dimension, InputAttachments, Result, Stage};

impl Translator<'_, '_> {
    pub(super) fn stage_instruction(&mut self, inst: &Instruction) -> Result<bool> {
        match inst.op {
            Op::DemoteToHelperInvocation => self.demote()?,
            Op::IsHelperInvocationEXT => {
                return self.only_in(Stage::Fragment).and_then(|()| self.define(inst, &[self.b.is_helper()]));
            }
            Op::EmitVertex | Op::EmitStreamVertex => self.storage.emit_vertex(self.stream(inst)?),
            Op::EndPrimitive | Op::EndStreamPrimitive => self.b.end_primitive(self.stream(inst)?),
            // Fragments that overlap run one after the other anyway.
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => self.only_in(Stage::Fragment)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn demote(&self) -> Result<()> {
        self.only_in(Stage::Fragment).map(|()| self.b.demote())
    }

    fn stream(&self, inst: &Instruction) -> Result<u8> {
        self.only_in(Stage::Geometry)?;
        if inst.operands.is_empty() { Ok(0) } else { feedback::stream(self.constant(inst.id(0)?)?) }
    }

    /// Notes a variable that holds input attachments.
    pub(super) fn note_input_attachments(&mut self, variable: Id, binding: Binding, ty: &Ty) -> Result<()> {
        let (count, image) = match &ty.kind {
            Kind::Array(array) => (if array.len == 0 { u32::MAX } else { array.len }, &*array.element),
            _ => (1, ty),
        };
        if let Kind::Image(ImageType { dimension: Dimension::Subpass, .. }) = image.kind {
            let declaration = self.module.global(image.id);
            let texel = self.ty(declaration.ok_or_else(|| malformed("the image has no type"))?.id(0)?)?;
            let first_index = self.module.decorations.of(variable).get(Decoration::InputAttachmentIndex);
            let is_float = texel.scalar()?.is_float();
            self.modes.input_attachments.push(InputAttachments { binding, first_index, count, is_float });
        }
        Ok(())
    }

    fn only_in(&self, stage: Stage) -> Result<()> {
        if self.options.stage == stage {
            Ok(())
        } else {
            Err(malformed(format!("only a {stage:?} shader may do this")))
        }
    }
}
