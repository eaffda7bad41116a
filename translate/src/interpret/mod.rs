//! Runs widened code at once, sixteen lanes a step, with the constant folder's own evaluator.

mod arithmetic;
mod assemble;
mod memory;
mod registers;

use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use self::arithmetic::Kind;
use self::registers::{Operand, Registers, Row};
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
    Arithmetic { kind: Kind, out: u32, args: [u32; 3] },
    Copy { out: u32, from: u32 },
    Jump(u32),
    JumpUnless { condition: u32, target: u32 },
    JumpIfEqual { value: u32, constant: u32, target: u32 },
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
        let mut registers = Registers::new(&self.constants, self.row_count, self.width);
        for (operand, op) in &self.addresses {
            let address = match op {
                Op::Data(bytes) => bytes.as_ptr() as u64,
                Op::Argument => argument,
                _ => scratch,
            };
            registers.fill(*operand, address);
        }
        // SAFETY: the caller vouches for the accesses.
        dispatch!(self.level, _ => unsafe { self.execute(&mut registers, on_long_run) })
    }

    /// # Safety
    /// Every access that the program makes must be valid.
    #[inline(always)]
    unsafe fn execute(&self, registers: &mut Registers, on_long_run: &dyn Fn()) -> usize {
        const LONG_RUN: usize = 1 << 20;
        let (mut next, mut taken, mut reported) = (0, 0, 0);
        loop {
            let step = self.steps[next];
            (next, taken) = (next + 1, taken + 1);
            match step {
                Step::Arithmetic { kind, out, args } => kind.apply(&mut registers.rows, out, args),
                Step::Copy { out, from } => registers.rows[out as usize] = registers.rows[from as usize],
                Step::Jump(target) => {
                    next = target as usize;
                    if taken - reported > LONG_RUN {
                        on_long_run();
                        reported = taken;
                    }
                }
                Step::JumpUnless { condition, target } if registers.rows[condition as usize].0[0] == 0 => {
                    next = target as usize
                }
                Step::JumpIfEqual { value, constant, target } if registers.rows[value as usize].0[0] == constant => {
                    next = target as usize
                }
                Step::JumpUnless { .. } | Step::JumpIfEqual { .. } => {}
                Step::Other(index) => {
                    // SAFETY: the caller vouches for the accesses.
                    unsafe { self.others[index as usize].execute(registers) };
                    taken += 4;
                }
                Step::Return => return taken,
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
                let bits = registers.words(args[0]).iter().rev().fold(0, |bits, &lane| bits << 1 | u64::from(lane));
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
    #[inline(never)]
    fn evaluate(&self, registers: &mut Registers) {
        let in_lane = |registers: &Registers, lane: usize| {
            let args: SmallVec<[u64; 3]> = self.args.iter().map(|&arg| registers.get(arg, lane)).collect();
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
