//! A translated shader, and the intrinsics through which it meets whatever runs it.

mod image;
mod interface;
mod intrinsic;
mod modes;

pub use image::*;
pub use interface::*;
pub use intrinsic::*;
pub use modes::*;
use serde::{Deserialize, Serialize};

use crate::ir::{Access, Function, Op, Run};
use crate::probe::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

/// What a front end produces. [`crate::Builder::inline`] puts it into a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    pub stage: Stage,
    pub function: Function,
    pub modes: Modes,
}

impl Shader {
    /// Every intrinsic that the shader still uses after optimisation, in program order.
    pub fn intrinsics(&self) -> Vec<&Intrinsic> {
        let mut found = Vec::new();
        self.function.for_each_inst(|inst| {
            if let Op::Intrinsic(intrinsic) = &inst.op {
                found.push(intrinsic);
            }
        });
        found
    }

    /// Whether the shader stores to buffers or images, or prints.
    pub fn writes_memory(&self) -> bool {
        let mut writes = self.modes.sites.iter().any(|site| matches!(site.subject, Subject::Print(..)));
        self.function.for_each_inst(|inst| {
            writes |= match &inst.op {
                Op::Store(Run { access, .. }) | Op::Atomic(_, access) => *access == Access::Global,
                Op::Intrinsic(Intrinsic::Image(image)) => image.action.writes(),
                _ => false,
            }
        });
        writes
    }
}
