//! The builder simplifies as it goes. Chains of operations must still give what the definitions give, step by step.

use fastrand::Rng;
use scoria_translate::ir::Op;
use scoria_translate::{Access, Buffer, Builder, Type, Val};

use crate::memory::Memory;
use crate::operations::{INTS, OPERATIONS, Operation, TYPES, agree, from_stored, is_nan, sample, stored, to_stored};
use crate::{pick, reference, seeds};

const STEPS: usize = 60;

fn check(seed: u64) {
    let (mut rng, b, mut memory) = (Rng::with_seed(seed), Builder::new(4), Memory::default());
    // With few types and few operations, the patterns that rules look for come up often.
    // With small integers, values often reach the ends of the ranges that the builder works out for them.
    let is_small = rng.bool();
    let others = if is_small { [pick(&mut rng, &INTS); 2] } else { [(); 2].map(|()| pick(&mut rng, &TYPES)) };
    let types = [Type::Bool, others[0], others[1]];
    let is_chosen = |operation: &&Operation| {
        operation.operands.iter().chain([&operation.ty]).all(|ty| types.contains(ty)) && rng.u8(..3) == 0
    };
    let operations: Vec<&Operation> = OPERATIONS.iter().filter(is_chosen).collect();
    let mut known: Vec<(Val, u64)> = Vec::new();
    let mut steps: Vec<(&Op, Type, Vec<u64>, u32, u64)> = Vec::new();
    for _ in (0..STEPS).filter(|_| !operations.is_empty()) {
        let operation = pick(&mut rng, &operations);
        let operand = |&ty: &Type| {
            let recent: Vec<_> = known.iter().rev().filter(|(val, _)| val.ty() == ty).take(3).copied().collect();
            let is_bounded = is_small && ty.is_int();
            let bits = if is_bounded { rng.u64(..8) } else { sample(&mut rng, ty) };
            match rng.u8(..8) {
                0..3 => (b.constant(ty, bits), bits),
                3..7 if !recent.is_empty() => pick(&mut rng, &recent),
                _ => {
                    let input = Buffer::fixed(b.argument()).load(stored(ty), memory.array(stored(ty), &[bits]));
                    (if is_bounded { input.umin(bits + rng.u64(..2)) } else { from_stored(input, ty) }, bits)
                }
            }
        };
        let (args, bits): (Vec<Val>, Vec<u64>) = operation.operands.iter().map(operand).unzip();
        if operation.exposes_nan() && is_nan(operation.operands[0], bits[0]) {
            continue;
        }
        let (result, wanted) = (b.emit(operation.op.clone(), operation.ty, &args), operation.evaluate(&bits));
        let address = memory.reserve(8);
        Buffer::unbounded(b.argument(), Access::Local).store(address, &[to_stored(result)]);
        known.push((result, wanted));
        steps.push((&operation.op, operation.ty, bits, address, wanted));
    }
    let function = b.finish();
    let after = reference::run(&function, 1, &memory);
    for (op, ty, args, address, wanted) in steps {
        let found = after.read(ty, address);
        assert!(
            agree(ty, found, wanted),
            "seed {seed}: {op:?} of {args:x?} stores {found:x} at {address}, not {wanted:x}\n{function}"
        );
    }
}

#[test]
fn simplifying_is_exact() {
    seeds(2000).for_each(check);
}
