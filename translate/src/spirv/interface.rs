//! Input and output variables: the slots that their scalars take, and the built-ins.

use rspirv::spirv::{BuiltIn, Decoration};

use super::decoration::Decorations;
use super::instruction::Id;
use super::types::{Kind, MatrixLayout, Ty};
use super::{Translator, malformed, require};
use crate::frontend::LaneMask;
use crate::shader::{self, Interpolation, Record, Slot};
use crate::storage::{Input, Place, Port};
use crate::{Access, Error, Result, Stage, Type, Val};

/// A bound on the parts of one variable and on its locations, far above what any device allows.
const MAX_INTERFACE: u32 = 1024;

/// One scalar of an interface variable.
struct Leaf {
    ty: Type,
    signed: bool,
    qualifiers: Qualifiers,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Location {
        location: u32,
        component: u8,
    },
    /// With the scalar's position in the built-in.
    BuiltIn(BuiltIn, u8),
}

/// What a variable or a member passes on to its parts.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    flat: bool,
    linear: bool,
    centroid: bool,
    sample: bool,
    second_color: bool,
    component: u32,
}

/// Hands out locations in declaration order.
#[derive(Default)]
struct Layout {
    leaves: Vec<Leaf>,
    location: Option<u32>,
}

impl Layout {
    fn of(ty: &Ty, decorations: &Decorations) -> Result<Vec<Leaf>> {
        if ty.weight > MAX_INTERFACE as usize {
            return Err(Error::TooLarge(format!("an input or an output has more than {MAX_INTERFACE} parts")));
        }
        let mut layout = Self::default();
        layout.add_decorated(ty, decorations, Qualifiers::default())?;
        Ok(layout.leaves)
    }

    fn add_decorated(&mut self, ty: &Ty, decorations: &Decorations, outer: Qualifiers) -> Result<()> {
        let qualifiers = Qualifiers {
            flat: outer.flat || decorations.has(Decoration::Flat),
            linear: outer.linear || decorations.has(Decoration::NoPerspective),
            centroid: outer.centroid || decorations.has(Decoration::Centroid),
            sample: outer.sample || decorations.has(Decoration::Sample),
            second_color: outer.second_color || decorations.get(Decoration::Index) == Some(1),
            component: decorations.get(Decoration::Component).unwrap_or(0),
        };
        self.location = decorations.get(Decoration::Location).or(self.location);
        let Some(built_in) = decorations.get(Decoration::BuiltIn).and_then(BuiltIn::from_u32) else {
            return self.add(ty, qualifiers);
        };
        for (position, (_, ty)) in ty.leaves(MatrixLayout::default())?.into_iter().enumerate() {
            let position = position.try_into().map_err(|_| malformed("the built-in is too long"))?;
            self.leaves.push(Leaf { ty, signed: false, qualifiers, origin: Origin::BuiltIn(built_in, position) });
        }
        Ok(())
    }

    fn add(&mut self, ty: &Ty, qualifiers: Qualifiers) -> Result<()> {
        match &ty.kind {
            Kind::Scalar { .. } => self.add_vector(ty, 1, qualifiers),
            Kind::Vector(vector) => self.add_vector(&vector.element, vector.len, qualifiers),
            Kind::Matrix(sequence) | Kind::Array(sequence) => {
                (0..sequence.len).try_for_each(|_| self.add(&sequence.element, qualifiers))
            }
            Kind::Struct(members) => {
                members.iter().try_for_each(|member| self.add_decorated(&member.ty, &member.decorations, qualifiers))
            }
            _ => Err(malformed("inputs and outputs hold only numbers")),
        }
    }

    fn add_vector(&mut self, scalar: &Ty, len: u32, qualifiers: Qualifiers) -> Result<()> {
        let (ty, signed) = (scalar.scalar()?, matches!(scalar.kind, Kind::Scalar { signed: true, .. }));
        let words = ty.bits().div_ceil(32);
        let first = self.location.ok_or_else(|| malformed("an input or an output has no location"))?;
        let fits = first < MAX_INTERFACE && qualifiers.component < 4 && qualifiers.component.is_multiple_of(words);
        require(fits, "the location or the component is out of range")?;
        for word in (0..len).map(|index| qualifiers.component + index * words) {
            let origin = Origin::Location { location: first + word / 4, component: (word % 4) as u8 };
            self.leaves.push(Leaf { ty, signed, qualifiers, origin });
        }
        self.location = Some(first + (len * words).div_ceil(4));
        Ok(())
    }
}

impl Leaf {
    fn port(&self, slot: Slot, stage: Stage) -> Port {
        let place = if self.qualifiers.centroid { shader::Place::Centroid } else { shader::Place::Default };
        let interpolation =
            if stage != Stage::Fragment || self.qualifiers.flat || !matches!(self.ty, Type::F16 | Type::F32) {
                Interpolation::Flat
            } else if self.qualifiers.linear || matches!(slot, Slot::PointCoord(_)) {
                Interpolation::Linear(place)
            } else {
                Interpolation::Perspective(place)
            };
        Port { slot, interpolation, signed: self.signed }
    }

    fn slot(&self) -> Result<Slot> {
        Ok(match self.origin {
            Origin::Location { location, component } if self.qualifiers.second_color => {
                Slot::second_color(location, component)
            }
            Origin::Location { location, component } => Slot::Location { location, component },
            Origin::BuiltIn(BuiltIn::Position, component @ 0..4) => Slot::Position(component),
            Origin::BuiltIn(BuiltIn::PointSize, 0) => Slot::PointSize,
            Origin::BuiltIn(BuiltIn::ClipDistance, plane) => Slot::ClipDistance(plane),
            Origin::BuiltIn(BuiltIn::CullDistance, plane) => Slot::CullDistance(plane),
            Origin::BuiltIn(BuiltIn::Layer, 0) => Slot::Layer,
            Origin::BuiltIn(BuiltIn::ViewportIndex, 0) => Slot::ViewportIndex,
            Origin::BuiltIn(BuiltIn::FragDepth, 0) => Slot::FragDepth,
            Origin::BuiltIn(BuiltIn::FragStencilRefEXT, 0) => Slot::StencilReference,
            Origin::BuiltIn(BuiltIn::SampleMask, 0) => Slot::SampleMask,
            Origin::BuiltIn(BuiltIn::PrimitiveId, 0) => Slot::PrimitiveId,
            Origin::BuiltIn(BuiltIn::TessLevelOuter, edge @ 0..4) => Slot::OuterLevel(edge),
            Origin::BuiltIn(BuiltIn::TessLevelInner, axis @ 0..2) => Slot::InnerLevel(axis),
            Origin::BuiltIn(other, _) => {
                return Err(Error::Unsupported(format!("this form of built-in {other:?}")));
            }
        })
    }
}

/// A block may carry the decoration on its members.
fn is_per_patch(ty: &Ty, decorations: &Decorations) -> bool {
    let built_in = decorations.get(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
    let in_members = match &ty.kind {
        Kind::Array(array) => is_per_patch(&array.element, decorations),
        Kind::Struct(members) => members.iter().any(|member| member.decorations.has(Decoration::Patch)),
        _ => false,
    };
    in_members
        || decorations.has(Decoration::Patch)
        || matches!(built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner))
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn output(&mut self, variable: Id, ty: &Ty) -> Result<Place<'b>> {
        require(self.options.stage != Stage::Compute, "a compute shader has no outputs")?;
        if self.options.stage == Stage::TessControl {
            return self.record(variable, ty, Record::OutputVertex, Access::Local);
        }
        let leaves = Layout::of(ty, self.module.decorations.of(variable))?;
        let ports: Vec<[Port; 1]> =
            leaves.iter().map(|leaf| Ok([leaf.port(leaf.slot()?, Stage::Vertex)])).collect::<Result<_>>()?;
        self.spend(ty.weight)?;
        self.capture(variable, ty, &ports)?;
        Ok(self.storage.output(&ty.shape()?, &ports))
    }

    /// A variable in the records of vertices, which is an array with an element for each, or in that of the patch.
    fn record(&mut self, variable: Id, ty: &Ty, of_vertex: Record, access: Access) -> Result<Place<'b>> {
        let decorations = self.module.decorations.of(variable);
        let (record, vertices, ty) = match &ty.kind {
            _ if is_per_patch(ty, decorations) => (Record::Patch, None, ty),
            Kind::Array(vertices) => (of_vertex, Some(vertices.len), &*vertices.element),
            _ => return Err(malformed("the variable should be an array with an element for each vertex")),
        };
        require(
            vertices.is_none_or(|count| (1..=MAX_INTERFACE).contains(&count)),
            "the number of vertices is out of range",
        )?;
        let mut ports = Vec::new();
        for leaf in Layout::of(ty, decorations)? {
            let slot = leaf.slot()?;
            let word = slot.word().ok_or_else(|| malformed(format!("{slot:?} cannot pass between these stages")))?;
            if access == Access::Local {
                self.modes.extend_record(record, word + leaf.ty.bits().div_ceil(32));
            }
            ports.push(Some(leaf.port(slot, self.options.stage)));
        }
        self.spend(ty.weight)?;
        Ok(self.storage.record(record, access, vertices, &ty.shape()?, &ports))
    }

    pub(super) fn input(&mut self, variable: Id, ty: &Ty) -> Result<Place<'b>> {
        let reads_records = matches!(self.options.stage, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry);
        // The built-ins that no earlier stage writes are not arrays.
        let is_given =
            self.module.decorations.of(variable).has(Decoration::BuiltIn) && !matches!(ty.kind, Kind::Array(_));
        if reads_records && !is_given {
            return self.record(variable, ty, Record::InputVertex, Access::ReadOnly);
        }
        let leaves = Layout::of(ty, self.module.decorations.of(variable))?;
        let inputs: Vec<Input> = leaves.iter().map(|leaf| self.source(leaf)).collect::<Result<_>>()?;
        self.modes.sample_shading |= leaves.iter().any(|leaf| {
            leaf.qualifiers.sample
                || matches!(leaf.origin, Origin::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition, _))
        });
        self.spend(ty.weight)?;
        Ok(self.storage.input(&ty.shape()?, &inputs))
    }

    fn source(&self, leaf: &Leaf) -> Result<Input<'b>> {
        let stage = self.options.stage;
        let port = |slot| Ok(Input::Port(leaf.port(slot, stage)));
        match (stage, leaf.origin) {
            (Stage::Compute, Origin::Location { .. }) => Err(malformed("a compute shader has only built-in inputs")),
            (_, Origin::Location { location, component }) => port(Slot::Location { location, component }),
            (Stage::Fragment, Origin::BuiltIn(BuiltIn::ClipDistance, plane)) => port(Slot::ClipDistance(plane)),
            (Stage::Fragment, Origin::BuiltIn(BuiltIn::CullDistance, plane)) => port(Slot::CullDistance(plane)),
            (Stage::Fragment, Origin::BuiltIn(BuiltIn::PointCoord, axis @ 0..2)) => port(Slot::PointCoord(axis)),
            (Stage::Fragment, Origin::BuiltIn(BuiltIn::HelperInvocation, 0)) if leaf.ty == Type::Bool => {
                Ok(Input::IsHelper)
            }
            (_, Origin::BuiltIn(built_in, position)) => match self.built_in_value(built_in, position) {
                Some(value) if value.ty() == leaf.ty => Ok(Input::Value(value)),
                _ => {
                    Err(Error::Unsupported(format!("this form of built-in input {built_in:?} in the {stage:?} stage")))
                }
            },
        }
    }

    fn built_in_value(&self, built_in: BuiltIn, position: u8) -> Option<Val<'b>> {
        use Stage::*;
        use shader::BuiltIn as Given;
        let b = self.b;
        let given = |built_in| self.b.built_in(built_in, position);
        let extent = || b.u32(self.modes.workgroup_size[usize::from(position)]);
        Some(match (self.options.stage, built_in, position) {
            (Vertex, BuiltIn::VertexIndex, 0) => given(Given::VertexIndex),
            (Vertex, BuiltIn::InstanceIndex, 0) => given(Given::InstanceIndex),
            (Vertex, BuiltIn::BaseVertex, 0) => given(Given::BaseVertex),
            (Vertex, BuiltIn::BaseInstance, 0) => given(Given::BaseInstance),
            (Vertex, BuiltIn::DrawIndex, 0) => given(Given::DrawIndex),
            (TessControl | Geometry, BuiltIn::InvocationId, 0) => given(Given::InvocationId),
            (TessControl | TessEvaluation, BuiltIn::PatchVertices, 0) => given(Given::PatchVertices),
            (TessEvaluation, BuiltIn::TessCoord, 0..3) => given(Given::TessCoord),
            (TessControl | TessEvaluation | Geometry | Fragment, BuiltIn::PrimitiveId, 0) => given(Given::PrimitiveId),
            (_, BuiltIn::ViewIndex, 0) if self.options.multiview => given(Given::ViewIndex),
            (Fragment, BuiltIn::FragCoord, 0..4) => given(Given::FragCoord),
            (Fragment, BuiltIn::FrontFacing, 0) => given(Given::FrontFacing),
            (Fragment, BuiltIn::ViewportIndex, 0) => given(Given::ViewportIndex),
            (Fragment, BuiltIn::Layer, 0) => given(Given::Layer),
            (Fragment, BuiltIn::SampleId, 0) => given(Given::SampleId),
            (Fragment, BuiltIn::SamplePosition, 0..2) => given(Given::SamplePosition),
            (Fragment, BuiltIn::SampleMask, 0) => given(Given::SampleMask),
            (Compute, BuiltIn::WorkgroupId, 0..3) => given(Given::WorkgroupId),
            (Compute, BuiltIn::NumWorkgroups, 0..3) => given(Given::NumWorkgroups),
            (Compute, BuiltIn::WorkgroupSize, 0..3) => extent(),
            (Compute, BuiltIn::LocalInvocationId, 0..3) => self.local_id(position),
            (Compute, BuiltIn::LocalInvocationIndex, 0) => self.local_index(),
            (Compute, BuiltIn::GlobalInvocationId, 0..3) => {
                given(Given::WorkgroupId) * extent() + self.local_id(position)
            }
            (Compute, BuiltIn::SubgroupId, 0) => given(Given::SubgroupId),
            (Compute, BuiltIn::NumSubgroups, 0) => b.u32(self.invocations().div_ceil(b.width())),
            (_, BuiltIn::DeviceIndex | BuiltIn::ViewIndex, 0) => b.u32(0),
            (_, BuiltIn::SubgroupSize, 0) => b.u32(b.width()),
            (_, BuiltIn::SubgroupLocalInvocationId, 0) => b.lane(),
            (_, mask, 0..4) => self.ballot_words(self.subgroup_mask(mask)?)[usize::from(position)],
            _ => return None,
        })
    }

    /// Invocations fill the lanes in order, unless each four lanes are to be a square.
    fn local_index(&self) -> Val<'b> {
        let (slot, width) = (self.b.built_in(shader::BuiltIn::LocalInvocationIndex, 0), self.modes.workgroup_size[0]);
        if !self.modes.has_square_quads {
            return slot;
        }
        let within = slot.urem(2 * width);
        slot - within + (within >> 2) * 2 + (within & 1) + ((within >> 1) & 1) * width
    }

    fn local_id(&self, axis: u8) -> Val<'b> {
        if !self.modes.has_square_quads {
            return self.b.built_in(shader::BuiltIn::LocalInvocationId, axis);
        }
        let (earlier, later) = self.modes.workgroup_size.split_at(axis.into());
        self.local_index().udiv(earlier.iter().product::<u32>()).urem(later[0])
    }

    /// An `I64` with a bit for each lane that stands in some order to this one.
    pub(super) fn subgroup_mask(&self, built_in: BuiltIn) -> Option<Val<'b>> {
        Some(self.b.lane_mask(match built_in {
            BuiltIn::SubgroupEqMask => LaneMask::Equal,
            BuiltIn::SubgroupLtMask => LaneMask::Below,
            BuiltIn::SubgroupLeMask => LaneMask::UpTo,
            BuiltIn::SubgroupGtMask => LaneMask::Above,
            BuiltIn::SubgroupGeMask => LaneMask::From,
            _ => return None,
        }))
    }
}
