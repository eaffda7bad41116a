//! Runs a compute shader without a driver.

use anyhow::{Result, ensure};
use scoria_translate::ir::{OVERREAD, Op};
use scoria_translate::{Buffer, Builder, BuiltIn, Compiler, Cpu, DebugFlags, Intrinsic, Shader, Type, Val, Vals};

use crate::script::{Buffers, Script};

/// Fills the bytes around each buffer, which must be neither seen nor changed.
const CANARY: u8 = 0xcd;
const MARGIN: usize = 4 * OVERREAD as usize;
const BINDINGS: usize = 8;

#[repr(C)]
#[derive(Default)]
struct Argument {
    workgroup: [u32; 4],
    /// The address and the size of each binding, and last of the push constants.
    ranges: [[u64; 2]; BINDINGS + 1],
}

/// Gives the buffers as they are afterwards.
pub fn dispatch(shader: &Shader, cpu: Cpu, script: &Script) -> Result<Buffers> {
    let b = Builder::new(script.width);
    build_workgroup(&b, shader, script.groups);
    let kernel = Compiler::new(cpu, DebugFlags::empty()).compile("test", b.finish())?;

    let contents = script.buffers.iter().chain([(&(BINDINGS as u32), &script.push_constants)]);
    let margin = [CANARY; MARGIN];
    let mut padded: Buffers =
        contents.map(|(&binding, bytes)| (binding, [&margin, &bytes[..], &margin].concat())).collect();
    let mut argument = Argument::default();
    for (&binding, bytes) in &mut padded {
        argument.ranges[binding as usize] =
            [bytes.as_mut_ptr() as u64 + MARGIN as u64, (bytes.len() - 2 * MARGIN) as u64];
    }
    let [columns, rows, layers] = script.groups;
    for index in 0..columns * rows * layers {
        argument.workgroup = [index % columns, index / columns % rows, index / columns / rows, 0];
        // SAFETY: the kernel reads the argument, and checks every other access against the ranges in it.
        unsafe { kernel.run(&raw const argument) };
    }
    for (binding, bytes) in &mut padded {
        ensure!(bytes.starts_with(&margin) && bytes.ends_with(&margin), "buffer {binding} was overrun");
        *bytes = bytes[MARGIN..bytes.len() - MARGIN].to_vec();
    }
    Ok(padded)
}

fn build_workgroup<'b>(b: &'b Builder, shader: &'b Shader, groups: [u32; 3]) {
    let argument = Buffer::fixed(b.argument());
    let range = |binding: Val<'b>| {
        let offset = binding.umin(BINDINGS) * 16 + std::mem::offset_of!(Argument, ranges);
        Vals::from_slice(&[argument.load(Type::I64, offset), argument.load(Type::I32, offset + 8)])
    };
    let size = shader.modes.workgroup_size;
    let invocations: u32 = size.iter().product();
    let shared = b.scratch(shader.modes.shared_size);
    let mut has_barriers = false;
    shader.function.for_each_inst(|inst| has_barriers |= inst.op == Op::Barrier);
    b.each_subgroup(invocations.div_ceil(b.width()), has_barriers, |subgroup| {
        let index = subgroup * b.width() + b.lane();
        let built_in = |built_in, axis: usize| match built_in {
            BuiltIn::WorkgroupId => argument.load(Type::I32, axis * 4),
            BuiltIn::NumWorkgroups => b.u32(groups[axis]),
            BuiltIn::LocalInvocationId => index.udiv(size[..axis].iter().product::<u32>()).urem(size[axis]),
            BuiltIn::LocalInvocationIndex => index,
            BuiltIn::SubgroupId => subgroup,
            other => panic!("a compute shader reads {other:?}"),
        };
        b.when(index.ult(invocations), || {
            b.inline(&shader.function, |intrinsic, args| match *intrinsic {
                Intrinsic::BuiltIn(which, axis) => Vals::from_elem(built_in(which, axis.into()), 1),
                Intrinsic::SharedMemory => Vals::from_elem(shared, 1),
                Intrinsic::Buffer(binding) => range(args[0] + binding.binding),
                Intrinsic::PushConstants => range(b.u32(BINDINGS as u32)),
                ref other => panic!("the runner has no {other:?}"),
            });
        });
    });
}
