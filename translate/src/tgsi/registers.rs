//! The register files as variables of the storage, and the reads and writes of operands.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Translator;
use super::declaration::Declaration;
use super::instruction::{ALL_CHANNELS, Channels, File, Index, Operand};
use super::records::MAX_VERTICES;
use super::resource::Resource;
use super::scanner::{Fault, Parsed};
use crate::math::packing::reinterpret;
use crate::probe::{Array, Checks};
use crate::storage::{Place, Shape};
use crate::{Access, Buffer, Record, Type, Val, Vals, math};

/// Bytes in a register.
const REGISTER_SIZE: u32 = 16;

#[derive(Default)]
pub(super) struct Files<'b> {
    /// By the first register.
    variables: BTreeMap<(File, u32), Variable<'b>>,
    /// The first register of each `ARRAY`.
    arrays: BTreeMap<(File, u32), u32>,
}

/// An array of registers, or one such array for each vertex.
pub(super) struct Variable<'b> {
    range: RangeInclusive<u32>,
    has_vertices: bool,
    place: Place<'b>,
}

impl<'b> Files<'b> {
    /// The variable that holds a register.
    pub fn find(&self, file: File, register: u32) -> Option<&Variable<'b>> {
        let (_, variable) = self.variables.range((file, 0)..=(file, register)).next_back()?;
        variable.range.contains(&register).then_some(variable)
    }
}

impl<'b> Variable<'b> {
    pub fn register(&self, vertex: Option<Val<'b>>, register: Val<'b>) -> Place<'b> {
        let registers = vertex.map_or_else(|| self.place.clone(), |vertex| self.place.at(vertex));
        registers.at(register - *self.range.start())
    }
}

/// The channels of a register that an operand's swizzle puts in these.
pub(super) fn swizzled(operand: &Operand, channels: &[usize]) -> Channels {
    channels.iter().map(|&channel| operand.channels[channel]).collect()
}

/// Loads some of the four words at an offset, under one bounds check that covers no others.
pub(super) fn load_words<'b>(buffer: Buffer<'b>, offset: Val<'b>, channels: &[usize]) -> Vals<'b> {
    let (first, last) = channels.iter().fold((3, 0), |(first, last), &at| (at.min(first), at.max(last)));
    let words = buffer.load_run(Type::I32, last - first + 1, offset + first * 4);
    channels.iter().map(|channel| words[channel - first]).collect()
}

/// Takes the absolute value, then negates, if the operand says so.
pub(super) fn modified<'b>(operand: &Operand, value: Val<'b>) -> Val<'b> {
    let value = match operand.absolute {
        true if value.ty().is_float() => value.abs(),
        true => math::signed_abs(value),
        false => value,
    };
    if operand.negate { -value } else { value }
}

/// The word that stands for a 32-bit number or a `Bool`.
pub(super) fn word(value: Val<'_>) -> Val<'_> {
    if value.ty() == Type::Bool { value.resize_signed(Type::I32) } else { value.to_bits() }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn declare(&mut self) -> Parsed<()> {
        let stage = self.program.stage;
        for file in [File::Temporary, File::Address, File::Immediate, File::Input, File::SystemValue, File::Output] {
            let mut declarations: Vec<_> = self.program.declarations_of(file).collect();
            declarations.sort_by_key(|declaration| *declaration.range.start());
            let arrays = declarations.iter().filter_map(|array| Some(((file, array.array?), *array.range.start())));
            self.files.arrays.extend(arrays);
            // Declarations share a variable if they overlap, or if an address may lead from one to another.
            let is_whole = self.program.indexed_files.contains(&file);
            let mut rest = &declarations[..];
            while let Some(head) = rest.first() {
                let (mut range, mut count) = (head.range.clone(), 1);
                while let Some(next) = rest.get(count).filter(|next| {
                    range.contains(next.range.start()) || (is_whole && next.record(stage) == head.record(stage))
                }) {
                    (range, count) = (*range.start()..=*range.end().max(next.range.end()), count + 1);
                }
                let group;
                (group, rest) = rest.split_at(count);
                let variable = self.variable(group, range)?;
                self.files.variables.insert((file, *variable.range.start()), variable);
            }
        }
        Ok(())
    }

    fn variable(&mut self, group: &[&Declaration], range: RangeInclusive<u32>) -> Parsed<Variable<'b>> {
        let (file, record, shape) = (group[0].file, group[0].record(self.program.stage), shape(&range));
        let has_vertices = record.is_some_and(|record| record != Record::Patch);
        let place = match (file, record) {
            (_, Some(record)) => {
                let ports = self.record_ports(record, group, &range)?;
                let access = if file == File::Output { Access::Local } else { Access::ReadOnly };
                for word in ports.iter().flatten().filter_map(|port| port.slot.word()).filter(|_| file == File::Output)
                {
                    self.modes.extend_record(record, word + 1);
                }
                self.storage.record(record, access, has_vertices.then_some(MAX_VERTICES), &shape, &ports)
            }
            (File::Immediate, _) => {
                let words = group.iter().flat_map(|immediate| immediate.words);
                self.storage.constant(&shape, &words.map(|word| self.b.u32(word)).collect::<Vec<_>>())
            }
            (File::Input | File::SystemValue, _) => self.storage.input(&shape, &self.inputs(group, &range)?),
            (File::Output, _) => self.storage.output(&shape, &self.outputs(group, &range)?),
            _ => self.storage.temporary(&shape),
        };
        Ok(Variable { range, has_vertices, place })
    }

    pub(super) fn index(&self, index: &Index) -> Parsed<Val<'b>> {
        let address = index.address.as_ref().map(|address| self.scalar(address, Type::I32, 0));
        Ok(address.transpose()?.unwrap_or(self.b.u32(0)) + index.offset)
    }

    pub(super) fn place(&self, operand: &Operand) -> Parsed<Place<'b>> {
        let Operand { file, index, .. } = operand;
        let near = match (&index.address, index.array) {
            (None, _) => u32::try_from(index.offset).ok(),
            (Some(_), None) => u32::try_from(index.offset)
                .ok()
                .filter(|&offset| self.files.find(*file, offset).is_some())
                .or_else(|| self.program.declarations_of(*file).next().map(|any| *any.range.start())),
            (Some(_), Some(id)) => {
                let missing = || Fault::new(operand.at, format!("{} has no ARRAY({id})", file.name()));
                Some(*self.files.arrays.get(&(*file, id)).ok_or_else(missing)?)
            }
        };
        let variable = near.and_then(|near| self.files.find(*file, near));
        let variable = variable.ok_or_else(|| operand.fault("is not declared"))?;
        let vertex = match (&operand.vertex, variable.has_vertices) {
            (Some(vertex), true) => Some(self.index(vertex)?),
            (None, false) => None,
            (None, true) => return Err(operand.fault("belongs to a vertex, whose number must come first")),
            (Some(_), false) => return Err(operand.fault("belongs to no vertex, and so takes one index")),
        };
        let (register, range) = (self.index(index)?, &variable.range);
        if self.checks == Checks::On {
            let array = match file {
                File::Input | File::SystemValue => Array::Input,
                File::Output => Array::Output,
                _ => Array::Private,
            };
            self.b.check_index(array, register - *range.start(), range.end() - range.start() + 1);
        }
        Ok(variable.register(vertex, register))
    }

    /// Reads numbers of a type from a source. `elements` counts in those, so in pairs of channels for 64 bits.
    pub(super) fn read(&self, source: &Operand, ty: Type, elements: &[usize]) -> Parsed<Vals<'b>> {
        let size = ty.bits() as usize / 32;
        let channels: Channels = elements.iter().flat_map(|element| element * size..(element + 1) * size).collect();
        let channels = swizzled(source, &channels);
        let words = match source.file {
            File::Null => Vals::from_elem(self.b.u32(0), channels.len()),
            File::Constant => {
                let buffer = self.buffer(Resource::Constants, source, &source.dimension, Access::Fixed)?;
                load_words(buffer, self.index(&source.index)? * REGISTER_SIZE, &channels)
            }
            File::Temporary | File::Address | File::Immediate | File::Input | File::SystemValue | File::Output => {
                self.place(source)?.swizzle(&channels).read()
            }
            _ => return Err(source.fault("is a resource, where a value belongs")),
        };
        Ok(reinterpret(&words, ty).into_iter().map(|value| modified(source, value)).collect())
    }

    pub(super) fn scalar(&self, source: &Operand, ty: Type, element: usize) -> Parsed<Val<'b>> {
        Ok(self.read(source, ty, &[element])?[0])
    }

    pub(super) fn vector(&self, source: &Operand, ty: Type) -> Parsed<Vals<'b>> {
        self.read(source, ty, &ALL_CHANNELS)
    }

    /// Takes a value for each channel of the mask.
    pub(super) fn write(&self, destination: &Operand, values: &[Val<'b>]) -> Parsed<()> {
        match destination.file {
            File::Null => {}
            File::Temporary | File::Address | File::Output => {
                let words: Vals = values.iter().copied().map(word).collect();
                self.place(destination)?.swizzle(&destination.channels).write(&words);
            }
            _ => return Err(destination.fault("cannot be written")),
        }
        Ok(())
    }
}

fn shape(range: &RangeInclusive<u32>) -> Shape {
    Shape::Array(Box::new(Shape::Vector(Type::I32, 4)), range.end() - range.start() + 1)
}
