//! Where a shader's resources are bound. Each kind is one array, whose elements are the registers of its file.

use super::Translator;
use super::instruction::{File, Index, Operand};
use super::scanner::{Fault, Parsed};
use crate::frontend::Element;
use crate::{Access, Binding, Buffer, Intrinsic, Stage, Type, Vals};

/// How many resources of each kind a stage has.
pub const MAX_RESOURCES: u32 = 32;

/// Where in the push constants the render target's width and height are, as two floats. Only shaders with
/// `FS_COORD_ORIGIN LOWER_LEFT` or `VS_WINDOW_SPACE_POSITION` read them.
pub const TARGET_SIZE_OFFSET: u32 = 0;

/// A kind of resource. Its value is its binding number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// `CONST[n][..]` and `CONSTBUF[n]`.
    Constants = 0,
    /// `SVIEW[n]`, which `SAMP[n]` implies for `TEX` and its kin.
    Views = 1,
    /// `SAMP[n]`.
    Samplers = 2,
    /// `IMAGE[n]`.
    Images = 3,
    /// `BUFFER[n]`.
    Buffers = 4,
    /// `HWATOMIC[n][..]`.
    Counters = 5,
    /// The attachment that `FBFETCH` reads for `COLOR[n]`.
    Colors = 6,
}

impl Resource {
    /// The stages of a draw have separate resources, and so a set each.
    pub const fn binding(self, stage: Stage) -> Binding {
        let set = match stage {
            Stage::Vertex | Stage::Compute => 0,
            Stage::Fragment => 1,
            Stage::Geometry => 2,
            Stage::TessControl => 3,
            Stage::TessEvaluation => 4,
        };
        Binding { set, binding: self as u32 }
    }
}

impl<'b> Translator<'_, 'b> {
    /// `index` is one of the operand's two.
    pub(super) fn element(&self, kind: Resource, operand: &Operand, index: &Index) -> Parsed<Element<'b>> {
        if index.address.is_none() && !(0..MAX_RESOURCES as i32).contains(&index.offset) {
            let (file, number) = (operand.file.name(), index.offset);
            return Err(Fault::new(operand.at, format!("{file}[{number}] is beyond the {MAX_RESOURCES} of a stage")));
        }
        Ok(Element { binding: kind.binding(self.program.stage), index: self.index(index)? })
    }

    /// The resource that an operand names, which must be of this file.
    pub(super) fn named(&self, kind: Resource, operand: &Operand, file: File) -> Parsed<Element<'b>> {
        if operand.file != file {
            return Err(operand.fault(&format!("stands where a {} register belongs", file.name())));
        }
        self.element(kind, operand, &operand.index)
    }

    pub(super) fn buffer(
        &self,
        kind: Resource,
        operand: &Operand,
        index: &Index,
        access: Access,
    ) -> Parsed<Buffer<'b>> {
        let element = self.element(kind, operand, index)?;
        Ok(self.b.bound_buffer(Intrinsic::Buffer(element.binding), &[element.index], access))
    }

    pub(super) fn target_size(&self) -> Vals<'b> {
        self.b.bound_buffer(Intrinsic::PushConstants, &[], Access::Fixed).load_run(Type::F32, 2, TARGET_SIZE_OFFSET)
    }
}
