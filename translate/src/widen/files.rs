//! Register files that stayed in memory, because an index into them is not constant.

use super::{Widen, memory, rows};
use crate::builder::{Buffer, Val};
use crate::ir::{Access, File, Run, Type, Value};

impl<'a> Widen<'a> {
    fn stored_run(&self, file: File) -> Run {
        let ty = self.copier.old[file].ty;
        Run { ty: if ty == Type::Bool { Type::I32 } else { ty }, count: 1, access: Access::Local }
    }

    /// A file in memory holds a vector for each register.
    pub(super) fn declare(&mut self, file: File) {
        let (b, run, (subgroup, subgroups)) = (self.copier.b, self.stored_run(file), self.subgroup);
        let register_size = run.bytes() * b.width();
        let size = self.copier.old[file].len * register_size;
        let base = b.scratch(size.saturating_mul(subgroups)) + (subgroup * size).resize(Type::I64);
        b.for_range(b.u32(0), size, register_size, |offset| {
            b.store_rows(&[base + offset.resize(Type::I64)], b.constant(run.ty, 0), b.bool(true));
        });
        self.files.insert(file, base);
    }

    pub(super) fn read(&mut self, file: File, index: Value) -> Val<'a> {
        let stored = self.register(file, index).load()[0];
        if self.copier.old[file].ty == Type::Bool { stored.differs(0) } else { stored }
    }

    pub(super) fn write(&mut self, file: File, index: Value, value: Value) {
        let value = self.lanes(value);
        self.register(file, index).store(&[if value.ty() == Type::Bool { value.resize(Type::I32) } else { value }]);
    }

    fn register(&mut self, file: File, index: Value) -> memory::Place<'a> {
        let (b, run) = (self.copier.b, self.stored_run(file));
        let start = self.lanes(index) * (run.bytes() * b.width());
        let rows = self.is_uniform(index).then(|| rows::Rows::contiguous(run, start)).flatten();
        memory::Place {
            run,
            buffer: Buffer::unbounded(self.files[&file], run.access),
            is_shared: true,
            offset: start + b.lane() * run.bytes(),
            bounds: memory::Bounds::Proven,
            spread: rows.map_or(memory::Spread::Sparse, memory::Spread::Rows),
            mask: self.mask,
        }
    }
}
