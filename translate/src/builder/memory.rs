//! Memory accesses.

use super::{Builder, IntoVal, Val, Vals};
use crate::ir::{Access, Atomic, Lanes, OVERREAD, Op, Run, Type, UNBOUNDED};

/// A range of memory, addressed by `I32` byte offsets. Reads outside it give zero, and writes are dropped.
///
/// Widening picks the instructions: one load for a uniform offset, whole vectors for an affine one, else a gather.
/// One long run is much cheaper to gather than its scalars one by one. The [`OVERREAD`] bytes after the
/// range must be readable.
#[derive(Clone, Copy)]
pub struct Buffer<'b> {
    pub base: Val<'b>,
    pub size: Val<'b>,
    pub access: Access,
}

impl<'b> Buffer<'b> {
    /// Memory that is not checked: whoever builds an access answers for its offset, which is signed, in every
    /// active lane, and for offset zero being readable.
    pub fn unbounded(base: Val<'b>, access: Access) -> Self {
        Self { base, size: base.b.u32(UNBOUNDED), access }
    }

    /// A structure that stays the same and stays readable for the whole call.
    pub fn fixed(base: Val<'b>) -> Self {
        Self::unbounded(base, Access::Fixed)
    }

    pub fn load(self, ty: Type, offset: impl IntoVal<'b>) -> Val<'b> {
        self.load_run(ty, 1, offset)[0]
    }

    /// Loads up to 16 consecutive scalars, under one bounds check.
    pub fn load_run(self, ty: Type, count: usize, offset: impl IntoVal<'b>) -> Vals<'b> {
        self.base.b.emit_parts(Op::Load(self.run(ty, count)), std::iter::repeat_n(ty, count), &self.operands(offset))
    }

    /// Stores up to 16 consecutive scalars of one type, under one bounds check.
    pub fn store(self, offset: impl IntoVal<'b>, values: &[Val<'b>]) {
        let args: Vec<Val> = self.operands(offset).iter().chain(values).copied().collect();
        self.base.b.emit(Op::Store(self.run(values[0].ty(), values.len())), Type::Void, &args);
    }

    /// Gives the old value. `operands` is the new value, then the expected one for a compare-exchange.
    pub fn atomic(self, op: Atomic, offset: impl IntoVal<'b>, operands: &[Val<'b>]) -> Val<'b> {
        let args: Vec<Val> = self.operands(offset).iter().chain(operands).copied().collect();
        self.base.b.emit(Op::Atomic(op, self.access), operands[0].ty(), &args)
    }

    /// Hints that a uniform offset will be read soon.
    pub fn prefetch(self, offset: Val<'b>) {
        self.base.b.emit(Op::Prefetch, Type::Void, &[self.base, offset]);
    }

    fn run(self, ty: Type, count: usize) -> Run {
        assert!((1..=16).contains(&count) && ty.bits() >= 8, "cannot access {count} of {ty:?}");
        Run { ty, count: count as u8, access: self.access }
    }

    fn operands(self, offset: impl IntoVal<'b>) -> [Val<'b>; 3] {
        [self.base, offset.into_val(self.base.b, Type::I32), self.size]
    }
}

impl Builder {
    /// The address that the kernel is called with.
    pub fn argument(&self) -> Val<'_> {
        self.emit(Op::Argument, Type::I64, &[])
    }

    /// Constant bytes that are kept with the code.
    pub fn data(&self, bytes: &[u8]) -> Buffer<'_> {
        let padded = [bytes, &[0; OVERREAD as usize]].concat();
        let base = self.emit(Op::Data(padded.into()), Type::I64, &[]);
        Buffer { base, size: self.u32(bytes.len() as u32), access: Access::Fixed }
    }

    /// Reserves memory of the calling thread, aligned to 64 bytes and holding anything at first.
    /// The subgroups of a workgroup share it. A function that reserves too much is refused when it is compiled.
    pub fn scratch(&self, bytes: u32) -> Val<'_> {
        let offset = self.function().scratch_size;
        let end = offset.saturating_add(bytes).checked_next_multiple_of(64);
        self.state.borrow_mut().function.scratch_size = end.unwrap_or(u32::MAX);
        self.emit(Op::Scratch, Type::I64, &[]) + offset
    }

    /// Splits the lanes evenly between uniform addresses, and reads consecutive scalars at each, for inactive lanes too.
    pub fn load_rows<'b>(&'b self, ty: Type, access: Access, rows: &[Val<'b>]) -> Val<'b> {
        let run = Run { ty, count: 1, access };
        self.emit_parts(Op::LoadRows(run, self.row_offsets(ty, rows.len())), [ty], rows)[0]
    }

    /// The reverse of [`Self::load_rows`], for the active lanes in which `condition` holds.
    pub fn store_rows<'b>(&'b self, rows: &[Val<'b>], value: Val<'b>, condition: Val<'b>) {
        let run = Run { ty: value.ty(), count: 1, access: Access::Local };
        let args: Vec<Val> = [condition, value].iter().chain(rows).copied().collect();
        self.emit(Op::StoreRows(run, self.row_offsets(run.ty, rows.len())), Type::Void, &args);
    }

    fn row_offsets(&self, ty: Type, rows: usize) -> Lanes {
        let row_lanes = self.width() / rows as u32;
        (0..self.width()).map(|lane| (lane % row_lanes * ty.bytes()).into()).collect()
    }

    pub fn fence(&self) {
        self.emit(Op::Fence, Type::Void, &[]);
    }

    pub fn barrier(&self) {
        self.emit(Op::Barrier, Type::Void, &[]);
    }

    /// Calls an `extern "C" fn(u64, u64)` once for the subgroup. All three operands must be uniform.
    pub fn call<'b>(&'b self, function: Val<'b>, first: Val<'b>, second: Val<'b>) {
        self.emit(Op::Call, Type::Void, &[function, first, second]);
    }
}
