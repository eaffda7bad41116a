//! Runs a shader without a driver.
//!
//! A graphics shader runs as one subgroup. Its inputs are buffer 6 and its outputs buffer 7: four words for
//! each location, and for each word a value for each lane. A discarded fragment has no outputs. An image access gives
//! its last four operands. Each vertex that a geometry shader emits moves its outputs on by one location.
//! The records of input vertices are buffer 6, of output vertices buffer 7 and of the patch buffer 5, each from the
//! first word of location 0 and two locations long. The invocation is the lane.

use anyhow::{Result, ensure};
use scoria_translate::ir::{OVERREAD, Op};
use scoria_translate::{
    Access, Buffer, Builder, BuiltIn, Compiler, Cpu, DebugFlags, Intrinsic, Record, Shader, Slot, Stage, Tier, Type,
    Val, Vals,
};

use crate::script::{Buffers, Script};

/// Fills the bytes around each buffer, which must be neither seen nor changed.
const CANARY: u8 = 0xcd;
const MARGIN: usize = 4 * OVERREAD as usize;
const BINDINGS: usize = 8;
const PATCH: u32 = 5;
const INPUTS: u32 = 6;
const OUTPUTS: u32 = 7;

#[repr(C)]
#[derive(Default)]
struct Argument {
    workgroup: [u32; 4],
    /// The address and the size of each binding, and last of the push constants.
    ranges: [[u64; 2]; BINDINGS + 1],
}

/// Gives the buffers as they are afterwards.
pub fn dispatch(shader: &Shader, cpu: Cpu, tier: Tier, script: &Script) -> Result<Buffers> {
    let b = Builder::new(script.width);
    match shader.stage {
        Stage::Compute => build_workgroup(&b, shader, script.groups),
        _ => build_subgroup(&b, shader),
    }
    let kernel = Compiler::new(cpu, DebugFlags::empty()).with_tier(tier).compile("test", b.finish())?;

    let margin = [CANARY; MARGIN];
    let pad = |bytes: &[u8]| [&margin, bytes, &margin].concat();
    let mut padded: Buffers = script.buffers.iter().map(|(&binding, bytes)| (binding, pad(bytes))).collect();
    let addresses = script.addresses.iter().flat_map(|binding| padded[binding][MARGIN..].as_ptr().addr().to_le_bytes());
    let push_constants: Vec<u8> = script.push_constants.iter().copied().chain(addresses).collect();
    padded.insert(BINDINGS as u32, pad(&push_constants));
    let mut argument = Argument::default();
    for (&binding, bytes) in &mut padded {
        argument.ranges[binding as usize] =
            [bytes.as_mut_ptr() as u64 + MARGIN as u64, (bytes.len() - 2 * MARGIN) as u64];
    }
    let [columns, rows, layers] = script.groups;
    for index in 0..columns * rows * layers {
        argument.workgroup = [index % columns, index / columns % rows, index / columns / rows, 0];
        // SAFETY: the kernel reads the argument, and checks every other access against the ranges in it, except
        // through addresses, with which the files stay within their buffers.
        unsafe { kernel.run(&raw const argument) };
    }
    for (binding, bytes) in &mut padded {
        ensure!(bytes.starts_with(&margin) && bytes.ends_with(&margin), "buffer {binding} was overrun");
        *bytes = bytes[MARGIN..bytes.len() - MARGIN].to_vec();
    }
    Ok(padded)
}

fn buffer(binding: Val<'_>) -> Buffer<'_> {
    let argument = Buffer::fixed(binding.b.argument());
    let offset = binding.umin(BINDINGS) * 16 + std::mem::offset_of!(Argument, ranges);
    Buffer { base: argument.load(Type::I64, offset), size: argument.load(Type::I32, offset + 8), access: Access::Local }
}

/// The intrinsics of every stage.
fn resource<'b>(b: &'b Builder, intrinsic: &Intrinsic, args: &[Val<'b>]) -> Vals<'b> {
    let binding = match intrinsic {
        Intrinsic::Buffer(binding) => args[0] + binding.binding,
        Intrinsic::PushConstants => b.u32(BINDINGS as u32),
        Intrinsic::Image(_) => return args[args.len() - 4..].iter().map(|operand| operand.to_bits()).collect(),
        other => panic!("the runner has no {other:?}"),
    };
    Vals::from_slice(&[buffer(binding).base, buffer(binding).size])
}

fn build_subgroup<'b>(b: &'b Builder, shader: &'b Shader) {
    let offset = |slot| match slot {
        Slot::Location { location, component } => (b.lane() + (location * 4 + u32::from(component)) * b.width()) * 4,
        _ => b.u32(1 << 30),
    };
    let (is_helper, emitted) = (b.var(b.bool(false)), b.var(b.u32(0)));
    let record = |record, vertex: Val<'b>| {
        let (binding, start) = match record {
            Record::InputVertex => (INPUTS, vertex * 32),
            Record::OutputVertex => (OUTPUTS, vertex * 32),
            Record::Patch => (PATCH, b.u32(0)),
        };
        let first_word = Slot::Location { location: 0, component: 0 }.word().unwrap();
        let Buffer { base, size, .. } = buffer(b.u32(binding));
        Vals::from_slice(&[base, size, start - 4 * first_word])
    };
    b.inline(&shader.function, |intrinsic, args| {
        match *intrinsic {
            Intrinsic::Input(slot, _) => return buffer(b.u32(INPUTS)).load_run(Type::I32, 1, offset(slot)),
            Intrinsic::IsHelper => return Vals::from_elem(is_helper.get(), 1),
            Intrinsic::Output(slot) => b.when(!is_helper.get(), || {
                buffer(b.u32(OUTPUTS)).store(offset(slot) + emitted.get() * (16 * b.width()), args)
            }),
            Intrinsic::Record(which) => return record(which, args[0]),
            Intrinsic::BuiltIn(BuiltIn::InvocationId, _) => return Vals::from_elem(b.lane(), 1),
            Intrinsic::EmitVertex(_) => emitted.set(emitted.get() + 1),
            Intrinsic::EndPrimitive(_) => {}
            Intrinsic::Demote => is_helper.set(true),
            _ => return resource(b, intrinsic, args),
        }
        Vals::new()
    });
}

fn build_workgroup<'b>(b: &'b Builder, shader: &'b Shader, groups: [u32; 3]) {
    let size = shader.modes.workgroup_size;
    let invocations: u32 = size.iter().product();
    let shared = b.scratch(shader.modes.shared_size);
    let mut has_barriers = false;
    shader.function.for_each_inst(|inst| has_barriers |= inst.op == Op::Barrier);
    b.each_subgroup(invocations.div_ceil(b.width()), has_barriers, |subgroup| {
        let index = subgroup * b.width() + b.lane();
        let built_in = |built_in, axis: usize| match built_in {
            BuiltIn::WorkgroupId => Buffer::fixed(b.argument()).load(Type::I32, axis * 4),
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
                _ => resource(b, intrinsic, args),
            });
        });
    });
}
