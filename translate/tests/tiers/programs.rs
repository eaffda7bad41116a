//! Random programs go the way of a compute shader, and must leave in memory what the reference does.

use std::panic::catch_unwind;

use scoria_translate::ir::{Function, OVERREAD};
use scoria_translate::{Builder, Intrinsic, Modes, Shader, Stage, Tier};
use smallvec::smallvec;

use crate::program::Program;
use crate::{Backend, reference, seeds};

/// Optimises a program and wraps it in the loop over its subgroups.
fn workgroup(program: &Program) -> Function {
    let Program { invocations, has_barriers, .. } = *program;
    let shader = Shader::new(Stage::Compute, program.function.clone(), Modes::default()).unwrap();
    let b = Builder::new(program.function.width);
    let shared = b.scratch(4 * invocations + OVERREAD);
    b.each_subgroup(invocations.div_ceil(b.width()), has_barriers, |subgroup| {
        b.when((subgroup * b.width() + b.lane()).ult(invocations), || {
            b.inline(&shader.function, |intrinsic, _| {
                smallvec![if *intrinsic == Intrinsic::SharedMemory { shared } else { subgroup }]
            });
        });
    });
    b.finish()
}

fn fault(program: &Program, backend: Backend) -> Option<String> {
    let wanted = reference::run(&program.function, program.invocations, &program.memory);
    let Ok(found) = catch_unwind(|| backend.run(&workgroup(program), &program.memory)) else {
        return Some("the compiler panics".into());
    };
    let mut bytes = found.bytes().iter().zip(wanted.bytes()).enumerate();
    let (address, (found, wanted)) = bytes.find(|(_, (found, wanted))| found != wanted)?;
    Some(format!("byte {address} is {found:#x}, not {wanted:#x}"))
}

/// Leaves out each statement that the fault does not need.
fn shrink(seed: u64, backend: Backend) -> Program {
    let mut omitted = Vec::new();
    let mut smallest = Program::new(seed, &omitted);
    for statement in smallest.statements.clone() {
        if smallest.statements.contains(&statement) {
            omitted.push(statement);
            let smaller = Program::new(seed, &omitted);
            if fault(&smaller, backend).is_some() { smallest = smaller } else { _ = omitted.pop() }
        }
    }
    smallest
}

fn check(tier: Tier, seed: u64) {
    // With --nocapture, this names a program that crashes.
    eprint!("{seed} ");
    let backend = Backend::for_seed(tier, seed);
    if fault(&Program::new(seed, &[]), backend).is_some() {
        let small = shrink(seed, backend);
        let (fault, width) = (fault(&small, backend).unwrap_or_default(), small.function.width);
        let size = format!("{} invocations at width {width}", small.invocations);
        panic!("seed {seed}, {backend:?}, {size}: {fault}\n{}", small.function);
    }
}

#[test]
fn interpreted() {
    seeds(400).for_each(|seed| check(Tier::Interpret, seed));
}

#[test]
fn native() {
    seeds(60).for_each(|seed| check(Tier::Jit, seed));
}
