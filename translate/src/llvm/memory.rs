//! Memory accesses. Widening has settled their bounds.

use inkwell::types::{BasicType, BasicTypeEnum};
use inkwell::values::{BasicValue, InstructionOpcode as Opcode, PointerValue};
use inkwell::{AddressSpace, AtomicOrdering, AtomicRMWBinOp};

use super::values::vector_of;
use super::{Built, Emitter, Llvm};
use crate::ir::{Atomic, Binary, Inst, OVERREAD, Op, Run, Type, Value};

pub const IS_ACCESS: &str = "it is a load or a store";

impl<'c> Emitter<'c> {
    fn pointer_type(&self) -> BasicTypeEnum<'c> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    /// `base + offset` as a pointer, or a vector of them if either is a vector. The offset is signed.
    #[expect(unsafe_code)]
    pub fn pointer(&self, base: Llvm<'c>, offset: Llvm<'c>) -> Built<Llvm<'c>> {
        use inkwell::values::AsValueRef;
        let base = self.cast(Opcode::IntToPtr, base, self.type_like(base, self.pointer_type()))?;
        let byte = inkwell::types::AsTypeRef::as_type_ref(&self.context.i8_type());
        // SAFETY: the operands are a pointer and an integer, or vectors of them, which inkwell's own method cannot take.
        Ok(unsafe {
            let builder = self.builder.as_mut_ptr();
            Llvm::new(inkwell::llvm_sys::core::LLVMBuildGEP2(
                builder,
                byte,
                base.as_value_ref(),
                &mut offset.as_value_ref(),
                1,
                c"".as_ptr(),
            ))
        })
    }

    pub fn displaced(&self, pointer: Llvm<'c>, bytes: u32) -> Built<Llvm<'c>> {
        self.pointer(pointer, self.int(bytes).into())
    }

    /// The pointer that an instruction's `(base, offset)` operands give.
    pub fn operand_pointer(&mut self, inst: &Inst, wide: bool) -> Built<Llvm<'c>> {
        let (base, offset) = (self.get(inst.args[0])?, self.get_as(inst.args[1], wide)?);
        self.pointer(base, offset)
    }

    /// Looks through an added constant, which may have been lifted out of a loop, so that it joins the addressing mode.
    fn row_pointer(&mut self, address: Value) -> Built<PointerValue<'c>> {
        let sum =
            self.function.binary(address, Binary::Add).filter(|&(_, term)| self.function.constant(term).is_some());
        let pointer = match sum {
            Some((base, term)) => {
                let (base, term) = (self.get(base)?, self.get(term)?);
                self.pointer(base, term)?
            }
            _ => {
                let address = self.get(address)?;
                self.displaced(address, 0)?
            }
        };
        Ok(pointer.into_pointer_value())
    }

    pub fn read(&self, ty: impl BasicType<'c>, pointer: PointerValue<'c>) -> Built<Llvm<'c>> {
        let value = self.builder.build_load(ty, pointer, "")?;
        value.as_instruction_value().expect(IS_ACCESS).set_alignment(1).expect(IS_ACCESS);
        Ok(value)
    }

    pub fn write(&self, pointer: PointerValue<'c>, value: Llvm<'c>) -> Built<()> {
        self.builder.build_store(pointer, value)?.set_alignment(1).expect(IS_ACCESS);
        Ok(())
    }

    pub fn load(&mut self, inst: &Inst) -> Built<Vec<Llvm<'c>>> {
        match &inst.op {
            Op::Load(run) => {
                let pointer = self.operand_pointer(inst, false)?;
                let part = |index: u8| {
                    self.displaced(pointer, u32::from(index) * run.ty.bytes()).map(Llvm::into_pointer_value)
                };
                (0..run.count).map(|index| self.read(self.scalar_type(run.ty), part(index)?)).collect()
            }
            Op::LoadRows(run, offsets) => {
                let window = Window::new(*run, offsets, inst.args.len());
                let mut rows = Vec::new();
                for &address in &inst.args {
                    let pointer = self.row_pointer(address)?;
                    rows.push(self.read(vector_of(self.scalar_type(run.ty), window.length), pointer)?);
                }
                let all = self.concat(&rows)?;
                (0..run.count.into())
                    .map(|part| self.shuffle(all, window.elements.iter().map(|first| first + part)))
                    .collect()
            }
            Op::Gather(run) => self.gather(*run, inst),
            op => unreachable!("{op:?} is not a load"),
        }
    }

    pub fn store(&mut self, inst: &Inst) -> Built<()> {
        let run = match &inst.op {
            Op::Store(run) => *run,
            Op::Scatter(run) => return self.scatter(*run, inst),
            Op::StoreRows(run, offsets) => return self.store_rows(*run, offsets, inst),
            op => unreachable!("{op:?} is not a store"),
        };
        let first = self.operand_pointer(inst, false)?;
        for (index, &value) in (0..).zip(&inst.args[3..]) {
            let (pointer, value) = (self.displaced(first, index * run.ty.bytes())?, self.get(value)?);
            self.write(pointer.into_pointer_value(), value)?;
        }
        Ok(())
    }

    fn store_rows(&mut self, run: Run, offsets: &[u64], inst: &Inst) -> Built<()> {
        let (values, addresses) = inst.args[1..].split_at(run.count.into());
        let (width, window) = (self.function.width, Window::new(run, offsets, addresses.len()));
        let mask = self.get_as(inst.args[0], true)?;
        let values = values.iter().map(|&value| self.get_as(value, true)).collect::<Built<Vec<_>>>()?;
        let values = self.concat(&values)?;
        // Lanes that write one place take turns, since the last of them may be inactive.
        for turn in window.turns(run) {
            for (&address, sources) in addresses.iter().zip(turn.chunks(window.length as usize)) {
                let pointer = self.row_pointer(address)?;
                let row = self.shuffle(
                    values,
                    sources.iter().map(|source| source.map_or(0, |(lane, part)| part * width + lane)),
                )?;
                let written =
                    self.shuffle(mask, sources.iter().map(|source| source.map_or(width, |(lane, _)| lane)))?;
                if written == self.constant_like(written, Type::Bool, 1)? {
                    self.write(pointer, row)?;
                } else {
                    let args = [row, pointer.into(), self.int(1).into(), written];
                    self.intrinsic("llvm.masked.store", &[row.get_type(), self.pointer_type()], &args)?;
                }
            }
        }
        Ok(())
    }

    pub fn atomic(&mut self, op: Atomic, inst: &Inst) -> Built<Llvm<'c>> {
        const ORDER: AtomicOrdering = AtomicOrdering::SequentiallyConsistent;
        let pointer = self.operand_pointer(inst, false)?.into_pointer_value();
        let value = self.get(inst.args[3])?.into_int_value();
        let update = match op {
            Atomic::CompareExchange => {
                let expected = self.get(inst.args[4])?.into_int_value();
                return self.builder.build_extract_value(
                    self.builder.build_cmpxchg(pointer, expected, value, ORDER, ORDER)?,
                    0,
                    "",
                );
            }
            Atomic::Exchange => AtomicRMWBinOp::Xchg,
            Atomic::Update(Binary::Add) => AtomicRMWBinOp::Add,
            Atomic::Update(Binary::Sub) => AtomicRMWBinOp::Sub,
            Atomic::Update(Binary::And) => AtomicRMWBinOp::And,
            Atomic::Update(Binary::Or) => AtomicRMWBinOp::Or,
            Atomic::Update(Binary::Xor) => AtomicRMWBinOp::Xor,
            Atomic::Update(Binary::UMin) => AtomicRMWBinOp::UMin,
            Atomic::Update(Binary::UMax) => AtomicRMWBinOp::UMax,
            Atomic::Update(Binary::SMin) => AtomicRMWBinOp::Min,
            Atomic::Update(Binary::SMax) => AtomicRMWBinOp::Max,
            Atomic::Update(_) | Atomic::UpdateFloat(_) => unreachable!("no instruction does {op:?}"),
        };
        Ok(self.builder.build_atomicrmw(update, pointer, value, ORDER)?.into())
    }

    pub fn prefetch(&mut self, inst: &Inst) -> Built<()> {
        if !inst.wide {
            let pointer = self.operand_pointer(inst, false)?;
            let [for_reading, into_every_level, as_data] = [0, 3, 1].map(|option| self.int(option).into());
            self.intrinsic("llvm.prefetch", &[pointer.get_type()], &[pointer, for_reading, into_every_level, as_data])?;
        }
        Ok(())
    }

    pub fn call(&mut self, inst: &Inst) -> Built<()> {
        let target = self.row_pointer(inst.args[0])?;
        let args = [self.get(inst.args[1])?.into(), self.get(inst.args[2])?.into()];
        self.builder.build_indirect_call(self.kernel.get_type(), target, &args, "").map(drop)
    }
}

/// The rows of an access, laid end to end as one vector.
struct Window {
    /// Scalars in a row, rounded up to what whole registers can hold.
    length: u32,
    rows: u32,
    /// Where each lane's run starts.
    elements: Vec<u32>,
}

impl Window {
    fn new(run: Run, offsets: &[u64], rows: usize) -> Self {
        let bytes = offsets.iter().max().map_or(0, |&last| last as u32) + run.bytes();
        let length = bytes.next_power_of_two().min(bytes.next_multiple_of(OVERREAD)) / run.ty.bytes();
        let element = |(lane, &offset): (usize, &u64)| {
            (lane * rows / offsets.len()) as u32 * length + offset as u32 / run.ty.bytes()
        };
        Self { length, rows: rows as u32, elements: offsets.iter().enumerate().map(element).collect() }
    }

    /// For each store that is needed, the lane and part that go to each scalar.
    fn turns(&self, run: Run) -> Vec<Vec<Option<(u32, u32)>>> {
        let mut turns: Vec<Vec<Option<(u32, u32)>>> = Vec::new();
        for (lane, &first) in (0..).zip(&self.elements) {
            for part in 0..u32::from(run.count) {
                let at = (first + part) as usize;
                let turn = turns.iter().take_while(|turn| turn[at].is_some()).count();
                turns.resize(turns.len().max(turn + 1), vec![None; (self.length * self.rows) as usize]);
                turns[turn][at] = Some((lane, part));
            }
        }
        turns
    }
}
