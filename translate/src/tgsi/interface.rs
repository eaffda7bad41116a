//! Semantics: the slots that inputs and outputs take, and the system values.

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

use super::Translator;
use super::declaration::{self, Declaration};
use super::instruction::{File, Instruction};
use super::registers::{modified, word};
use super::scanner::{Fault, Parsed};
use crate::frontend::LaneMask;
use crate::math::packing::reinterpret;
use crate::storage::{Input, Port};
use crate::{BuiltIn, Interpolation, Place, Record, Slot, Stage, Type, Val, Vals};

/// The semantics that are plain varyings, each with its first location and its number of indices.
const VARYINGS: [(&str, u32, u32); 7] = [
    ("GENERIC", 0, 256),
    ("TEXCOORD", 256, 8),
    ("COLOR", 264, 2),
    ("BCOLOR", 266, 2),
    ("FOG", 268, 1),
    ("NORMAL", 269, 1),
    ("CLIPVERTEX", 270, 1),
];

const COLOR_ATTACHMENTS: u32 = 8;
/// Clip and cull distances together.
const DISTANCES: u32 = 8;

/// The location of a varying, such as `TEXCOORD[3]`. That of `GENERIC[n]` is `n`.
pub fn location(semantic: &str, index: u32) -> Option<u32> {
    let (_, first, count) = VARYINGS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(semantic))?;
    (index < *count).then(|| first + index)
}

/// One channel of one declared register.
#[derive(Clone, Copy)]
pub(super) struct Channel<'p> {
    declaration: &'p Declaration,
    register: u32,
    /// Empty if there is none.
    pub semantic: &'p str,
    pub index: u32,
    pub component: u8,
}

type Ports = SmallVec<[Port; 1]>;

impl Channel<'_> {
    fn varying(self) -> Option<Slot> {
        location(self.semantic, self.index).map(|location| Slot::Location { location, component: self.component })
    }

    fn unknown(self, stage: Stage) -> Fault {
        let Self { declaration, semantic, index, .. } = self;
        let place = format!("{} in a {stage} shader", declaration.file.name());
        let reason = match semantic {
            "" => format!("{place} needs a semantic"),
            _ => format!("{place} has no semantic {semantic}[{index}]"),
        };
        Fault::new(declaration.at, reason)
    }
}

fn flat(slot: Slot) -> Port {
    Port { slot, interpolation: Interpolation::Flat, signed: false }
}

/// Gives something for each channel of a range of registers: `unused` for those that no declaration covers.
fn each_channel<T: Clone>(
    declarations: &[&Declaration],
    range: &RangeInclusive<u32>,
    unused: T,
    make: impl Fn(Channel) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut made = vec![None; range.clone().count() * 4];
    for &declaration in declarations {
        let (semantic, first) = declaration.semantic.as_ref().map_or(("", 0), |(name, index)| (name, *index));
        for (step, register) in (0..).zip(declaration.range.clone()) {
            for component in 0..4 {
                // Mesa uses channels that its masks leave out, so a mask only decides between two declarations.
                let entry = &mut made[(register - range.start()) as usize * 4 + component];
                if entry.is_none() || declaration.channels.contains(&component) {
                    let (index, component) = (first.saturating_add(step), component as u8);
                    *entry = Some(make(Channel { declaration, register, semantic, index, component })?);
                }
            }
        }
    }
    Ok(made.into_iter().map(|entry| entry.unwrap_or_else(|| unused.clone())).collect())
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn inputs(&self, declarations: &[&Declaration], range: &RangeInclusive<u32>) -> Parsed<Vec<Input<'b>>> {
        let input = |channel: Channel| self.input(channel).ok_or_else(|| channel.unknown(self.program.stage));
        each_channel(declarations, range, Input::Value(self.b.u32(0)), input)
    }

    pub(super) fn outputs(&self, declarations: &[&Declaration], range: &RangeInclusive<u32>) -> Parsed<Vec<Ports>> {
        each_channel(declarations, range, Ports::new(), |channel| {
            let slots = self.output_slots(channel).ok_or_else(|| channel.unknown(self.program.stage))?;
            Ok(slots.into_iter().map(flat).collect())
        })
    }

    pub(super) fn record_ports(
        &self,
        record: Record,
        declarations: &[&Declaration],
        range: &RangeInclusive<u32>,
    ) -> Parsed<Vec<Option<Port>>> {
        each_channel(declarations, range, None, |channel| {
            Ok(self.record_slot(record, channel).ok_or_else(|| channel.unknown(self.program.stage))?.map(flat))
        })
    }

    fn input(&self, channel: Channel) -> Option<Input<'b>> {
        let Channel { declaration, register, component, .. } = channel;
        let port = |slot, interpolation| Some(Input::Port(Port { slot, interpolation, signed: false }));
        match (declaration.file, self.program.stage, channel.semantic, component) {
            (File::Input, Stage::Vertex, ..) => {
                port(Slot::Location { location: register, component }, Interpolation::Flat)
            }
            (_, Stage::Fragment, "PCOORD", 0..2) => {
                port(Slot::PointCoord(component), Interpolation::Linear(Place::Default))
            }
            (File::Input, Stage::Fragment, "CLIPDIST", _) if channel.index < DISTANCES / 4 => {
                let interpolated = |slot| port(slot, Interpolation::Perspective(Place::Default));
                self.distance(channel).map_or(Some(Input::Value(self.b.u32(0))), interpolated)
            }
            (File::Input, Stage::Fragment, ..) if channel.varying().is_some() => {
                port(channel.varying()?, self.interpolation(declaration))
            }
            _ => {
                let values = self.system_value(channel)?;
                Some(Input::Value(values.get(usize::from(component)).copied().map_or(self.b.u32(0), word)))
            }
        }
    }

    fn interpolation(&self, declaration: &Declaration) -> Interpolation {
        use declaration::Interpolation::{Color, Constant, Linear, Perspective};
        let place = if declaration.place == Place::Centroid { Place::Centroid } else { Place::Default };
        match declaration.interpolation {
            Color if self.options.flat_colors => Interpolation::Flat,
            Constant => Interpolation::Flat,
            Linear => Interpolation::Linear(place),
            Perspective | Color => Interpolation::Perspective(place),
        }
    }

    /// The first channels of a system value. The others are zero.
    fn system_value(&self, channel: Channel) -> Option<Vals<'b>> {
        use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex};
        let b = self.b;
        let given = |built_in| b.built_in(built_in, 0);
        let several = |built_in, count: u8| (0..count).map(|component| b.built_in(built_in, component)).collect();
        let lanes = |which| reinterpret(&[b.lane_mask(which)], Type::I32);
        Some(match (self.program.stage, channel.semantic) {
            (Vertex, "VERTEXID") => smallvec![given(BuiltIn::VertexIndex)],
            (Vertex, "VERTEXID_NOBASE") => smallvec![given(BuiltIn::VertexIndex) - given(BuiltIn::BaseVertex)],
            (Vertex, "INSTANCEID") => smallvec![given(BuiltIn::InstanceIndex) - given(BuiltIn::BaseInstance)],
            (Vertex, "BASEVERTEX") => smallvec![given(BuiltIn::BaseVertex)],
            (Vertex, "BASEINSTANCE") => smallvec![given(BuiltIn::BaseInstance)],
            (Vertex, "DRAWID") => smallvec![given(BuiltIn::DrawIndex)],
            (TessControl | Geometry, "INVOCATIONID") => smallvec![given(BuiltIn::InvocationId)],
            (TessControl | TessEvaluation, "VERTICESIN") => smallvec![given(BuiltIn::PatchVertices)],
            (TessEvaluation, "TESSCOORD") => several(BuiltIn::TessCoord, 3),
            (Fragment, "POSITION") => self.window_position(several(BuiltIn::FragCoord, 4)),
            (Fragment, "FACE") if channel.declaration.file == File::Input => {
                smallvec![given(BuiltIn::FrontFacing).select(b.f32(1.0), -1.0), b.u32(0), b.u32(0), b.f32(1.0)]
            }
            (Fragment, "FACE") => smallvec![given(BuiltIn::FrontFacing), b.u32(0), b.u32(0), b.u32(1)],
            (Fragment, "PCOORD") => smallvec![b.u32(0), b.u32(0), b.u32(0), b.f32(1.0)],
            (TessControl | TessEvaluation | Geometry | Fragment, "PRIM_ID") => smallvec![given(BuiltIn::PrimitiveId)],
            (Fragment, "LAYER") => smallvec![given(BuiltIn::Layer)],
            (Fragment, "VIEWPORT_INDEX") => smallvec![given(BuiltIn::ViewportIndex)],
            (Fragment, "SAMPLEID") => smallvec![given(BuiltIn::SampleId)],
            (Fragment, "SAMPLEPOS") => several(BuiltIn::SamplePosition, 2),
            (Fragment, "SAMPLEMASK") => smallvec![given(BuiltIn::SampleMask)],
            (Fragment, "HELPER_INVOCATION") => smallvec![b.is_helper()],
            (Compute, "THREAD_ID") => several(BuiltIn::LocalInvocationId, 3),
            (Compute, "BLOCK_ID") => several(BuiltIn::WorkgroupId, 3),
            (Compute, "GRID_SIZE") => several(BuiltIn::NumWorkgroups, 3),
            (Compute, "BLOCK_SIZE") => self.modes.workgroup_size.iter().map(|&size| b.u32(size)).collect(),
            (_, "SUBGROUP_SIZE") => smallvec![b.u32(b.width())],
            (_, "SUBGROUP_INVOCATION") => smallvec![b.lane()],
            (_, "SUBGROUP_EQ_MASK") => lanes(LaneMask::Equal),
            (_, "SUBGROUP_LT_MASK") => lanes(LaneMask::Below),
            (_, "SUBGROUP_LE_MASK") => lanes(LaneMask::UpTo),
            (_, "SUBGROUP_GT_MASK") => lanes(LaneMask::Above),
            (_, "SUBGROUP_GE_MASK") => lanes(LaneMask::From),
            _ => return None,
        })
    }

    /// Moves a fragment's position to the conventions that the properties ask for.
    fn window_position(&self, mut position: Vals<'b>) -> Vals<'b> {
        if self.program.properties.origin_is_lower_left {
            position[1] = self.target_size()[1] - position[1];
        }
        if self.program.properties.centers_are_integers {
            position[..2].iter_mut().for_each(|axis| *axis = *axis - 0.5);
        }
        position
    }

    /// Clip distances come first, and cull distances after them.
    fn distance(&self, channel: Channel) -> Option<Slot> {
        let properties = &self.program.properties;
        let clipping = properties.clip_distances.unwrap_or(properties.cull_distances.map_or(DISTANCES, |_| 0));
        let plane = channel.index * 4 + u32::from(channel.component);
        match plane.checked_sub(clipping) {
            None => Some(Slot::ClipDistance(plane as u8)),
            Some(plane) => (plane < properties.cull_distances?).then_some(Slot::CullDistance(plane as u8)),
        }
    }

    /// The slot of a vertex's channel. Gives nothing for an unknown semantic, and no slot for one that has no effect.
    pub(super) fn vertex_slot(&self, channel: Channel) -> Option<Option<Slot>> {
        let first = |slot: Slot| (channel.component == 0).then_some(slot);
        Some(match (channel.semantic, channel.index) {
            ("POSITION", 0) => Some(Slot::Position(channel.component)),
            ("PSIZE", 0) => first(Slot::PointSize),
            ("LAYER", 0) => first(Slot::Layer),
            ("VIEWPORT_INDEX", 0) => first(Slot::ViewportIndex),
            ("PRIM_ID", 0) if self.program.stage == Stage::Geometry => first(Slot::PrimitiveId),
            ("CLIPDIST", index) if index < DISTANCES / 4 => self.distance(channel),
            ("EDGEFLAG", 0) => None,
            _ => Some(channel.varying()?),
        })
    }

    /// Gives nothing for an unknown semantic, and no slots for a channel that has no effect.
    fn output_slots(&self, channel: Channel) -> Option<Vec<Slot>> {
        let Channel { index, component, .. } = channel;
        let only = |wanted: u8, slot: Slot| Vec::from_iter((component == wanted).then_some(slot));
        let color = |location| Slot::Location { location, component };
        Some(match (self.program.stage, channel.semantic, index) {
            (Stage::Vertex | Stage::TessEvaluation | Stage::Geometry, ..) => Vec::from_iter(self.vertex_slot(channel)?),
            (Stage::Fragment, "STENCIL", 0) => only(1, Slot::StencilReference),
            (Stage::Fragment, "COLOR", 0) if self.program.properties.color_goes_to_all => {
                (0..COLOR_ATTACHMENTS).map(color).collect()
            }
            (Stage::Fragment, "COLOR", 1) => vec![color(1), Slot::SecondColor(component)],
            (Stage::Fragment, "COLOR", 0..COLOR_ATTACHMENTS) => vec![color(index)],
            (Stage::Fragment, "POSITION", 0) => only(2, Slot::FragDepth),
            (Stage::Fragment, "SAMPLEMASK", 0) => only(0, Slot::SampleMask),
            _ => return None,
        })
    }

    /// Turns a position in the window into the one that a viewport over the whole target puts there.
    pub(super) fn leave_window_space(&self) {
        let is_position = |output: &&Declaration| output.semantic.as_ref().is_some_and(|(name, _)| name == "POSITION");
        let register = self.program.declarations_of(File::Output).find(is_position).map(|output| *output.range.start());
        let place = register
            .and_then(|register| Some(self.files.find(File::Output, register)?.register(None, self.b.u32(register))));
        if let Some(place) = place.filter(|_| self.program.properties.position_is_in_window) {
            let (window, size) = (reinterpret(&place.read(), Type::F32), self.target_size());
            let w = 1.0 / window[3];
            let [x, y] = [0, 1].map(|axis| window[axis] * 2.0 / size[axis] - 1.0);
            place.write(&[x * w, y * w, window[2] * w, w].map(Val::to_bits));
        }
    }

    pub(super) fn interpolate(&self, inst: &Instruction, position: Place) -> Parsed<()> {
        self.require_stage(inst, Stage::Fragment)?;
        let input = &inst.sources[0];
        if input.file != File::Input {
            return Err(input.fault("is not an input, and cannot be interpolated"));
        }
        let operands = match position {
            Place::Sample => self.read(&inst.sources[1], Type::I32, &[0])?,
            Place::Offset => self.read(&inst.sources[1], Type::F32, &[0, 1])?,
            Place::Default | Place::Centroid => Vals::new(),
        };
        let words = self.place(input)?.swizzle(&input.channels).interpolate(position, &operands);
        self.define(inst, &words.iter().map(|word| modified(input, word.bitcast(Type::F32))).collect::<Vals>())
    }
}
