//! What comes into a stage and goes out of it.

use serde::{Deserialize, Serialize};

/// Where the tessellation and geometry stages find what other invocations write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Record {
    /// One vertex of the primitive or patch that comes in. It is never written: `Access::ReadOnly`.
    InputVertex,
    /// One control point of a tessellation control shader, which reads and writes it as `Access::Local`.
    OutputVertex,
    /// The levels and per-patch variables, which that shader writes and the next one reads. It ignores the vertex.
    Patch,
}

/// One 32-bit word of the interface between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    Location {
        location: u32,
        component: u8,
    },
    /// See [`Slot::second_color`].
    SecondColor(u8),
    Position(u8),
    PointSize,
    ClipDistance(u8),
    CullDistance(u8),
    PointCoord(u8),
    /// A place on a line, for the code around a fragment shader.
    LineCoord(u8),
    Layer,
    ViewportIndex,
    FragDepth,
    StencilReference,
    SampleMask,
    /// As a geometry shader writes it.
    PrimitiveId,
    OuterLevel(u8),
    InnerLevel(u8),
}

impl Slot {
    /// A component of the second colour of dual-source blending.
    pub fn second_color(location: u32, component: u8) -> Self {
        Self::SecondColor(location.saturating_mul(4).saturating_add(component.into()).try_into().unwrap_or(u8::MAX))
    }

    /// The index of the slot's word in a [`Record`], if it can be in one. An array's elements follow each other.
    pub const fn word(self) -> Option<u32> {
        Some(match self {
            Self::Position(index @ 0..4) | Self::OuterLevel(index @ 0..4) => index as u32,
            Self::InnerLevel(index @ 0..2) => 4 + index as u32,
            Self::PointSize => 4,
            Self::Layer => 5,
            Self::ViewportIndex => 6,
            Self::PrimitiveId => 7,
            Self::ClipDistance(index @ 0..8) => 8 + index as u32,
            Self::CullDistance(index @ 0..8) => 16 + index as u32,
            Self::Location { location, component } => 24 + 4 * location + component as u32,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interpolation {
    /// Also every input of a stage other than the fragment stage.
    Flat,
    Perspective(Place),
    Linear(Place),
}

/// Where in the pixel an input is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// The centre, or the current sample when the shader runs for each sample.
    Default,
    Centroid,
    /// `(I32 sample index)`.
    Sample,
    /// `(F32 x, F32 y)` from the centre.
    Offset,
}

/// The built-in inputs that a front end cannot work out from the others and the lane index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BuiltIn {
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    FragCoord,
    FrontFacing,
    PrimitiveId,
    Layer,
    ViewportIndex,
    InvocationId,
    PatchVertices,
    /// Three components.
    TessCoord,
    SampleId,
    SamplePosition,
    SampleMask,
    WorkgroupId,
    NumWorkgroups,
    LocalInvocationId,
    LocalInvocationIndex,
    SubgroupId,
}

impl BuiltIn {
    pub const fn ty(self) -> crate::Type {
        match self {
            Self::FragCoord | Self::SamplePosition | Self::TessCoord => crate::Type::F32,
            Self::FrontFacing => crate::Type::Bool,
            _ => crate::Type::I32,
        }
    }
}
