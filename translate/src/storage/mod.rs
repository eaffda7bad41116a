//! The registers through which every front end reads and writes.
//!
//! A variable of any [`Shape`] is split into one file for each scalar leaf, whose index runs over the arrays around
//! that leaf. A [`Place`] names part of a variable: an address, which is any `I32` value, picks an array element or
//! a component, a read takes a swizzle and a write takes a mask. An address out of range picks the last element.
//! What was never written reads as zero.
//!
//! A front end places no phi nodes: it writes a temporary on each edge, and `promote` turns registers into values.

mod file;
mod place;
mod port;
pub(crate) mod promote;
mod record;
mod table;

use std::rc::Rc;

use file::{File, OutputFile};
pub use file::{pick, replace};
use place::Node;
pub use place::Place;
pub use port::{Input, Port};
use record::RecordFile;
use table::Table;

use crate::ir::Op;
use crate::{Access, Builder, Intrinsic, Record, Type, Val};

/// How a variable is made of scalars. In order, they are its components, elements and members, depth first.
#[derive(Clone, Debug)]
pub enum Shape {
    /// One register of one or more components.
    Vector(Type, u32),
    Array(Box<Shape>, u32),
    Struct(Vec<Shape>),
}

impl Shape {
    fn scalar_count(&self) -> usize {
        match self {
            Self::Vector(_, components) => *components as usize,
            Self::Array(element, len) => element.scalar_count() * *len as usize,
            Self::Struct(members) => members.iter().map(Self::scalar_count).sum(),
        }
    }
}

/// Declares variables. Each is in scope wherever a value made at the same point would be.
pub struct Storage<'b> {
    b: &'b Builder,
    outputs: Vec<Rc<File<'b>>>,
}

impl<'b> Storage<'b> {
    pub fn new(b: &'b Builder) -> Self {
        Self { b, outputs: Vec::new() }
    }

    /// A variable that is private to the invocation. An address register is a temporary of `I32`s.
    pub fn temporary(&self, shape: &Shape) -> Place<'b> {
        self.declare(shape, |ty, positions| Rc::new(File::Temporary(self.b.registers(ty, positions.len() as u32))))
    }

    /// A variable that holds `values`, one for each scalar, and ignores writes.
    pub fn constant(&self, shape: &Shape, values: &[Val<'b>]) -> Place<'b> {
        self.declare(shape, |_, positions| {
            Rc::new(File::Table(Table::new(positions.iter().map(|&at| values[at]).collect())))
        })
    }

    /// A variable whose scalars are fetched from `inputs` where they are read. It ignores writes.
    pub fn input(&self, shape: &Shape, inputs: &[Input<'b>]) -> Place<'b> {
        self.declare(shape, |ty, positions| Rc::new(File::Input(ty, positions.iter().map(|&at| inputs[at]).collect())))
    }

    /// A variable whose scalars go to `ports` when the shader ends, each to any number of them.
    pub fn output(&mut self, shape: &Shape, ports: &[impl AsRef<[Port]>]) -> Place<'b> {
        let mut files = Vec::new();
        let place = self.declare(shape, |ty, positions| {
            let ports = positions.iter().map(|&position| ports[position].as_ref().into()).collect();
            let file = Rc::new(File::Output(OutputFile::new(self.b, ty, ports)));
            files.push(file.clone());
            file
        });
        self.outputs.extend(files);
        place
    }

    /// A variable that lies in a record, which other invocations see: with `vertices`, an array with one `shape` in
    /// the record of each. A scalar without a port is always zero. It ignores writes unless `access` is `Local`.
    pub fn record(
        &self,
        record: Record,
        access: Access,
        vertices: Option<u32>,
        shape: &Shape,
        ports: &[Option<Port>],
    ) -> Place<'b> {
        let node = Node::split(shape, &[0], &mut |ty, positions| {
            let ports: Vec<_> = positions.iter().map(|&position| ports[position]).collect();
            Rc::new(File::Record(RecordFile::new(self.b, record, access, ty, &ports)))
        });
        Place::whole(self.b, vertices.into_iter().fold(node, |vertex, count| Rc::new(Node::Array(vertex, count))))
    }

    /// Hands over the outputs, except for files that nothing writes. A geometry shader does not end with this.
    pub fn finish(self) {
        self.output_files().filter(|file| file.is_written()).for_each(OutputFile::flush);
    }

    /// Makes a geometry shader's vertex of the outputs.
    pub fn emit_vertex(&self, stream: u8) {
        self.output_files().for_each(OutputFile::flush);
        self.b.emit(Op::Intrinsic(Intrinsic::EmitVertex(stream)), Type::Void, &[]);
    }

    fn output_files(&self) -> impl Iterator<Item = &OutputFile<'b>> {
        self.outputs.iter().filter_map(|file| if let File::Output(output) = &**file { Some(output) } else { None })
    }

    /// `file` is given a leaf's type and the position, among the variable's scalars, of each of its elements.
    fn declare(&self, shape: &Shape, mut file: impl FnMut(Type, &[usize]) -> Rc<File<'b>>) -> Place<'b> {
        Place::whole(self.b, Node::split(shape, &[0], &mut file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Interpolation, Modes, Shader, Slot, Stage};

    #[test]
    fn a_masked_write_at_an_address_is_read_through_a_swizzle() {
        let b = Builder::new(16);
        build(&b);
        let function = Shader::new(Stage::Vertex, b.finish(), Modes::default()).unwrap().function;
        let mut outputs = Vec::new();
        function.for_each_inst(|inst| {
            outputs.extend(matches!(inst.op, Op::Intrinsic(_)).then(|| function.constant(inst.args[0])));
        });
        assert_eq!(outputs, [7, 7, 0, 5].map(Some));
    }

    /// In TGSI: `MOV ADDR[0].x, 1`, `MOV TEMP[ADDR[0].x].yw, (5, 7)`, `MOV OUT[0], TEMP[1].wwxy`.
    fn build(b: &Builder) {
        let register = Shape::Vector(Type::I32, 4);
        let mut storage = Storage::new(b);
        let ports = [0, 1, 2, 3]
            .map(|at| [Port { slot: Slot::Position(at), interpolation: Interpolation::Flat, signed: false }]);
        let output = storage.output(&register, &ports);
        let address = storage.temporary(&register).swizzle(&[0]);
        let temporaries = storage.temporary(&Shape::Array(Box::new(register), 3));

        address.write(&[b.u32(1)]);
        temporaries.at(address.read()[0]).swizzle(&[1, 3]).write(&[b.u32(5), b.u32(7)]);
        output.write(&temporaries.at(b.u32(1)).swizzle(&[3, 3, 0, 1]).read());
        storage.finish();
    }
}
