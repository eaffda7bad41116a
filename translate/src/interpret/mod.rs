//! Runs widened code at once, sixteen lanes a step, with the constant folder's own evaluator.

mod arithmetic;
mod assemble;
mod lives;
mod memory;
mod registers;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use smallvec::SmallVec;

use self::arithmetic::Kind;
use self::registers::{Operand, ROW_LANES, Registers, Row};
use crate::Cpu;
use crate::ir::{Op, Type};

pub struct Program {
    steps: Vec<Step>,
    /// What [`Step::Other`] refers to.
    others: Vec<Other>,
    /// The first rows of the registers, which hold the constants.
    constants: Vec<Row>,
    /// The constants that are addresses.
    addresses: Vec<(Operand, Op)>,
    row_count: usize,
    width: usize,
    level: Level,
}

/// Operands are row numbers, and targets are step numbers.
#[derive(Clone, Copy)]
enum Step {
    Arithmetic {
        kind: Kind,
        out: u32,
        args: [u32; 3],
    },
    Copy {
        out: u32,
        from: u32,
    },
    Permute {
        out: u32,
        source: u32,
        picks: u32,
    },
    /// `part` is a number of bytes to add, as it is for a gather.
    LoadWord {
        out: u32,
        base: u32,
        offset: u32,
        part: u32,
    },
    GatherWords {
        out: u32,
        base: u32,
        offset: u32,
        part: u32,
    },
    LoadRow {
        out: u32,
        address: u32,
    },
    LoadQuads {
        out: u32,
        addresses: [u32; 4],
    },
    Jump(u32),
    JumpUnless {
        condition: u32,
        target: u32,
    },
    JumpIfEqual {
        value: u32,
        constant: u32,
        target: u32,
    },
    Other(u32),
    Return,
}

/// Any instruction that has no step of its own.
struct Other {
    op: Op,
    /// With no vector operand, one lane is computed for all.
    wide: bool,
    args: SmallVec<[Operand; 4]>,
    results: SmallVec<[Operand; 4]>,
}

impl Program {
    pub fn new(function: &crate::ir::Function, cpu: Cpu) -> Self {
        assemble::assemble(function, cpu.level())
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Gives the number of steps taken, and calls `on_long_run` now and then while there are very many.
    ///
    /// # Safety
    /// As for [`crate::Kernel::run`]; `scratch` must be as large as the function reserved.
    pub unsafe fn run(&self, argument: u64, scratch: u64, on_long_run: &dyn Fn()) -> usize {
        let mut rows = registers::allocate(&self.constants, self.row_count);
        for (operand, op) in &self.addresses {
            let address = match op {
                Op::Data(bytes) => bytes.as_ptr() as u64,
                Op::Argument => argument,
                _ => scratch,
            };
            Registers::new(&mut rows, self.width).fill(*operand, address);
        }
        // SAFETY: the caller vouches for the accesses.
        dispatch!(self.level, simd => unsafe { self.execute(simd, &mut rows, on_long_run) })
    }

    /// # Safety
    /// Every access that the program makes must be valid.
    #[inline(always)]
    unsafe fn execute<S: Simd>(&self, simd: S, rows: &mut [Row], on_long_run: &dyn Fn()) -> usize {
        const LONG_RUN: usize = 1 << 20;
        let (mut registers, mut start, mut taken, mut reported) = (Registers::new(rows, self.width), 0, 0, 0);
        let address = |registers: &Registers, row: u32| registers.get(Operand { row, ty: Type::I64 }, 0);
        loop {
            let mut steps = self.steps[start..].iter();
            let target = loop {
                match *steps.next().expect("a program ends in a jump or a return") {
                    Step::Arithmetic { kind, out, args } => kind.apply(&mut registers, out, args),
                    Step::Copy { out, from } => registers.set_row(out, *registers.row(from)),
                    Step::Permute { out, source, picks } => {
                        let [source, picks] = [
                            u32x16::load_array_ref(simd, &registers.row(source).0),
                            u32x16::load_array_ref(simd, &registers.row(picks).0),
                        ];
                        let bytes = (picks & (ROW_LANES as u32 - 1)) * 0x0404_0404 + 0x0302_0100;
                        registers.set_row(out, Row(source.swizzle_dyn(bytes.to_bytes()).to_array()));
                    }
                    Step::LoadWord { out, base, offset, part } => {
                        let at =
                            memory::offset(address(&registers, base), registers.row(offset).0[0]) + u64::from(part);
                        // SAFETY: the caller vouches for the access.
                        registers.set_row(out, Row([unsafe { memory::read(at) }; ROW_LANES]));
                    }
                    Step::GatherWords { out, base, offset, part } => {
                        let (bases, mut words) = (registers.read(base, Type::I64), *registers.row(offset));
                        for (word, base) in words.0.iter_mut().zip(bases) {
                            // SAFETY: the caller vouches for the access.
                            *word = unsafe { memory::read(memory::offset(base, *word) + u64::from(part)) };
                        }
                        registers.set_row(out, words);
                    }
                    Step::LoadRow { out, address: row } => {
                        // SAFETY: the caller vouches for the access.
                        registers.set_row(out, unsafe { memory::read(address(&registers, row)) })
                    }
                    Step::LoadQuads { out, addresses } => {
                        let mut quads = [[0u32; 4]; 4];
                        for (quad, row) in quads.iter_mut().zip(addresses) {
                            // SAFETY: the caller vouches for the access.
                            *quad = unsafe { memory::read(address(&registers, row)) };
                        }
                        registers.set_row(out, bytemuck::cast(quads));
                    }
                    // SAFETY: the caller vouches for the accesses.
                    Step::Other(index) => unsafe { self.others[index as usize].execute(&mut registers) },
                    Step::Jump(target) => break Some(target),
                    Step::JumpUnless { condition, target } if registers.row(condition).0[0] == 0 => break Some(target),
                    Step::JumpIfEqual { value, constant, target } if registers.row(value).0[0] == constant => {
                        break Some(target);
                    }
                    Step::JumpUnless { .. } | Step::JumpIfEqual { .. } => {}
                    Step::Return => break None,
                }
            };
            taken += self.steps.len() - steps.len() - start;
            let Some(target) = target else { return taken };
            start = target as usize;
            if taken - reported > LONG_RUN {
                on_long_run();
                reported = taken;
            }
        }
    }
}

impl Other {
    /// # Safety
    /// Any access that the instruction makes must be valid.
    #[inline(always)]
    unsafe fn execute(&self, registers: &mut Registers) {
        let (args, width) = (&self.args[..], registers.width);
        match self.op {
            Op::MaskBits => {
                let mut bits = 0;
                for (row, first) in registers.chunks(args[0]) {
                    bits |=
                        u64::from((0..).zip(registers.row(row).0).fold(0, |bits, (lane, word)| bits | word << lane))
                            << first;
                }
                bits &= u64::MAX >> (64 - width);
                registers.fill(self.results[0], bits);
            }
            Op::LaneBit => {
                let bits = registers.get(args[0], 0);
                registers.set_each(self.results[0], |_, lane| bits >> lane & 1);
            }
            Op::ReadLane if self.wide => {
                registers.set_each(self.results[0], |registers, lane| {
                    registers.get(args[0], registers.get(args[1], lane) as usize & (width - 1))
                });
            }
            Op::ReadLane => registers
                .fill(self.results[0], registers.get(args[0], registers.get(args[1], 0) as usize & (width - 1))),
            _ if self.op.is_arithmetic() => self.evaluate(registers),
            // SAFETY: the caller vouches for the access.
            _ => unsafe { self.access(registers) },
        }
    }

    /// Arithmetic that is too rare to have a loop of its own.
    #[inline(always)]
    fn evaluate(&self, registers: &mut Registers) {
        let in_lane = |registers: &Registers, lane: usize| {
            let mut args = [0; 3];
            args.iter_mut().zip(&self.args).for_each(|(bits, &arg)| *bits = registers.get(arg, lane));
            crate::ir::eval::arithmetic(&self.op, self.results[0].ty, self.args[0].ty, &args).expect("it is arithmetic")
        };
        if self.wide {
            registers.set_each(self.results[0], in_lane);
        } else {
            registers.fill(self.results[0], in_lane(registers, 0));
        }
    }
}

/// Whether a lane of this type takes two words.
const fn is_double(ty: Type) -> bool {
    ty.bits() > 32
}
