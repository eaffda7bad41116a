//! Files that lie in the records through which the tessellation and geometry stages share vertices and patches.

use super::port::{Port, from_words, to_words};
use super::table::Table;
use crate::ir::Op;
use crate::{Access, Buffer, Builder, Intrinsic, Record, Type, Val};

/// An offset beyond every array of records.
const NOWHERE: u32 = 1 << 31;

/// Its index runs over the elements in one vertex, then over the vertices.
pub(super) struct RecordFile<'b> {
    record: Record,
    access: Access,
    ty: Type,
    signed: bool,
    /// The byte offset of each element in its record.
    offsets: Table<'b>,
    elements: usize,
}

impl<'b> RecordFile<'b> {
    pub fn new(b: &'b Builder, record: Record, access: Access, ty: Type, ports: &[Option<Port>]) -> Self {
        let offset =
            |port: &Option<Port>| b.u32(port.and_then(|port| port.slot.word()).map_or(NOWHERE, |word| 4 * word));
        let offsets = Table::new(ports.iter().map(offset).collect());
        Self { record, access, ty, signed: ports[0].is_some_and(|port| port.signed), offsets, elements: ports.len() }
    }

    pub fn read(&self, index: Val<'b>) -> Val<'b> {
        let (buffer, offset) = self.locate(index);
        from_words(self.ty, &buffer.load_run(Type::I32, self.ty.bits().div_ceil(32) as usize, offset))
    }

    pub fn write(&self, index: Val<'b>, value: Val<'b>) {
        if self.access == Access::Local {
            let (buffer, offset) = self.locate(index);
            buffer.store(offset, &to_words(value, self.signed));
        }
    }

    fn locate(&self, index: Val<'b>) -> (Buffer<'b>, Val<'b>) {
        let (vertex, element) = (index.udiv(self.elements), index.urem(self.elements));
        let op = Op::Intrinsic(Intrinsic::Record(self.record));
        let parts = index.b.emit_parts(op, [Type::I64, Type::I32, Type::I32], &[vertex]);
        (Buffer { base: parts[0], size: parts[1], access: self.access }, parts[2] + self.offsets.get(element))
    }
}
